//! Shows the notifications that are owed, carries out their buttons, and takes them down.

use std::collections::HashSet;
use std::io::Write;
use std::time::Duration;

use super::config::may_ring;
use super::ledger::Ledger;
use super::notification::{Button, DesktopError, Notification};
use super::service::{Handle, Service};
use super::{Bell, test_ring};
use crate::commands::{Answerable, Context, ContextFactory, Delay};
use crate::features::sync::background;
use crate::model::{Arrival, Outcome, Tickler, Via};
use crate::store::presence::{Presence, Role};
use crate::store::{StoreWatcher, TICK};
use crate::util::error::{Error, ErrorKind, Result, inline_hints};
use crate::util::stdio;

/// More ticklers than this at once share one notification.
const MAX_SEPARATE: usize = 5;
const SNOOZE: &str = "10m";

/// How long to wait for another process that is ringing, perhaps on a slow desktop.
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);

/// A notification that is on the screen.
struct Shown {
    handle: Handle,
    /// What it is about, with how often each had rung by then.
    arrivals: Vec<(Arrival, u32)>,
}

/// The notifications of one process. It is connected to the service only while it has some.
#[derive(Default)]
struct Ringer {
    service: Option<Service>,
    shown: Vec<Shown>,
}

/// `tickler ring`: rings what is owed, says so with an empty line, and stays for the buttons.
pub fn ring(new_context: ContextFactory) -> Result<()> {
    let context = new_context()?;
    let mut watcher = StoreWatcher::default();
    let mut ringer = Ringer::default();
    let presence = Presence::announce(&context.store, Role::Notification);
    let rung = ringer.ring(&context, &mut watcher);
    // The process that started this one may be gone.
    let _ = stdio::print(|out| writeln!(out));
    while ringer.service.is_some() && !presence.is_dismissed() {
        std::thread::sleep(TICK);
        ringer.follow_up(&new_context()?, &mut watcher);
    }
    ringer.take_down(|_| true);
    rung
}

/// Rings each tickler as it comes due, until `presence` is dismissed.
pub fn keep_ringing(new_context: ContextFactory, presence: &Presence) {
    let mut watcher = StoreWatcher::default();
    let mut ringer = Ringer::default();
    let mut bell = Bell::default();
    while !presence.is_dismissed() {
        // The caller reports a store that cannot be read. A desktop that is absent is no error.
        if let Ok(context) = new_context() {
            ringer.follow_up(&context, &mut watcher);
            test_ring::answer_request(&context);
            if may_ring(&context.config)
                && let Ok(snapshot) = watcher.poll(&context.store, &context.clock)
                && bell.should_try(&context, snapshot.ticklers())
            {
                let _ = ringer.ring(&context, &mut watcher);
            }
        }
        std::thread::sleep(TICK);
    }
    ringer.take_down(|_| true);
}

impl Ringer {
    /// Shows what is owed, and only then records it.
    fn ring(&mut self, context: &Context, watcher: &mut StoreWatcher) -> Result<()> {
        let Context { store, clock, .. } = context;
        let Some(_lock) = Ledger::lock(store, LOCK_TIMEOUT)? else {
            return Ok(());
        };
        let ticklers = watcher.read(store, clock)?.ticklers();
        let mut ledger = Ledger::load(store);
        let mut owed = ledger.owed(ticklers, clock);
        owed.sort_by_key(|tickler| tickler.due());
        let group_size = if owed.len() > MAX_SEPARATE {
            owed.len()
        } else {
            1
        };
        for group in owed.chunks(group_size) {
            let handle = self.show(&match group {
                [only] => Notification::of(only, clock),
                many => Notification::of_many(many),
            })?;
            let arrivals = group
                .iter()
                .map(|tickler| (tickler.arrival(), ledger.record(tickler, clock)))
                .collect();
            self.shown.push(Shown { handle, arrivals });
            ledger.save(store, ticklers)?;
        }
        Ok(())
    }

    fn show(&mut self, notification: &Notification) -> Result<Handle, DesktopError> {
        match &mut self.service {
            Some(service) => service.show(notification),
            none => none.insert(Service::connect()?).show(notification),
        }
    }

    /// Carries out the buttons that were pressed, and takes down what is no longer news.
    fn follow_up(&mut self, context: &Context, watcher: &mut StoreWatcher) {
        let Some(service) = &mut self.service else {
            return;
        };
        for (handle, button) in service.take_presses() {
            let pressed = self.shown.iter().find(|shown| shown.handle == handle);
            if let Some([(arrival, _)]) = pressed.map(|shown| &shown.arrivals[..])
                && let Err(error) = press(button, arrival, &context.with_via(Via::Desktop))
            {
                // The person believes that the press has worked, unless they are told.
                let _ = service.show(&Notification::plain(
                    "The reminder was not changed",
                    &inline_hints(&error.cause().to_string()),
                ));
            }
        }
        self.shown.retain(|shown| service.is_open(&shown.handle));
        if let Ok(snapshot) = watcher.poll(&context.store, &context.clock) {
            let open = snapshot
                .ticklers()
                .iter()
                .filter(|tickler| tickler.awaits_person(context.clock.now));
            let open: HashSet<Arrival> = open.map(Tickler::arrival).collect();
            let ledger = Ledger::load(&context.store);
            let is_news = |(arrival, count): &(Arrival, u32)| {
                open.contains(arrival) && ledger.count(arrival) <= *count
            };
            self.take_down(|shown| !shown.arrivals.iter().any(is_news));
        }
        if self.shown.is_empty() {
            self.service = None;
        }
    }

    fn take_down(&mut self, is_over: impl Fn(&Shown) -> bool) {
        for shown in self.shown.extract_if(.., |shown| is_over(shown)) {
            if let Some(service) = &mut self.service {
                service.close(&shown.handle);
            }
        }
    }
}

/// Carries out a button. If its reminder has been dealt with or moved since, nothing happens.
fn press(button: Button, arrival: &Arrival, context: &Context) -> Result<()> {
    let Some(reminder) = Answerable::find(context, button == Button::Snooze, |tickler| {
        tickler.arrival() == *arrival
    })?
    else {
        return Ok(());
    };
    match button {
        Button::Done => background::start_after(context, &reminder.finish(Outcome::Done, None)?),
        Button::Snooze => background::start_after(
            context,
            &reminder.snooze(Delay::parse(SNOOZE, &context.clock)?, None, None)?,
        ),
    }
    Ok(())
}

impl From<DesktopError> for Error {
    fn from(error: DesktopError) -> Self {
        Self::new(ErrorKind::Outside, error)
    }
}

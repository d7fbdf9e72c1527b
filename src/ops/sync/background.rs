//! Syncing that nobody asked for, and telling when it has stopped working.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{account, in_turn, sync, take_turn};
use crate::caldav::Account;
use crate::ops::request::Sync;
use crate::ops::{Context, Reply, World};
use crate::platform;
use crate::support::error::Result;
use crate::support::files::Revision;

const MINUTE: Duration = Duration::from_secs(60);
const FAILURE_BORNE: SignedDuration = SignedDuration::from_hours(24);

#[derive(Deserialize, Serialize)]
struct Failing {
    since: Timestamp,
    cause: String,
}

pub(super) fn remember(context: &Context, result: &Result<Reply>) {
    let file = context.store.side_file(".sync.failing");
    let cause = match result {
        Ok(reply) if reply.verdict() == crate::ops::Verdict::Success => return file.remove(),
        Ok(reply) => reply.faults.join(" "),
        Err(error) => error.to_string(),
    };
    let since =
        file.load::<Failing>().map_or(context.clock.now, |failing| failing.since.min(context.clock.now));
    // The failure itself has been reported, or will come again.
    let _ = file.save(&Failing { since, cause });
}

pub fn fault(context: &Context) -> Option<String> {
    if let Err(problem) = Account::read(context.config.sync.as_ref()?) {
        return Some(format!("{}. Nothing is synced.", context.config.blame(&problem)));
    }
    let Failing { since, cause } = context.store.side_file(".sync.failing").load()?;
    (context.clock.since(since) >= FAILURE_BORNE).then(|| {
        format!(
            "Sync has failed since {}, so reminders made elsewhere may be missing ({cause}).",
            context.clock.local.show(since)
        )
    })
}

fn is_automatic(context: &Context) -> bool {
    context.config.sync.as_ref().is_some_and(|section| Account::read(section).is_ok_and(|it| it.is_automatic))
}

/// Starts `tickler sync --background`, and does not wait for it.
pub fn start(context: &Context) {
    let Some(program) = is_automatic(context).then(std::env::current_exe).and_then(|it| it.ok()) else {
        return;
    };
    let mut command = Command::new(program);
    command.args(["sync", "--background"]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if let Ok(mut child) = platform::spawn_detached(&mut command) {
        // A server lives long, and must not collect dead children.
        std::thread::spawn(move || child.wait());
    }
}

/// For a hook, which runs before every prompt.
pub fn start_if_stale(context: &Context) {
    let tried = context.store.side_file(".sync.tried");
    if is_automatic(context) && !tried.was_written_within(MINUTE) && tried.touch().is_ok() {
        start(context);
    }
}

/// One runs and one waits: that one will see every change that a third would.
pub fn run(world: World) -> Result<()> {
    let context = world()?;
    let Some(waiting) = context.store.side_file(".sync.next.flock").lock(Duration::ZERO)? else {
        return Ok(());
    };
    let _turn = take_turn(&context)?;
    drop(waiting);
    match account(&context) {
        Ok(account) => in_turn(&world()?, &account, &Sync::default(), &|_, _| {}).map(drop),
        Err(error) => {
            remember(&context, &Err(error));
            Ok(())
        }
    }
}

/// What went wrong, if anything. It stops no sending.
pub fn before_sending(context: &Context) -> Option<String> {
    is_automatic(context)
        .then(|| sync(context, &Sync::default(), &|_, _| {}).err())
        .flatten()
        .map(|error| format!("{error}."))
}

/// For `deliver --watch`: each minute, and soon after a change.
pub fn keep_up(world: World, report: impl Fn(Option<String>)) -> ! {
    let mut last: Option<(Instant, Option<Revision>)> = None;
    loop {
        if let Ok(context) = world() {
            let revision = Revision::of(context.store.path());
            if last.is_none_or(|(at, seen)| at.elapsed() >= MINUTE || seen != revision) {
                report(before_sending(&context));
                last = Some((Instant::now(), revision));
            }
        }
        std::thread::sleep(Duration::from_secs(2));
    }
}

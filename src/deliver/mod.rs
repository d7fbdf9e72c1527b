//! `deliver`: sends what is due, and only then claims it. A crash between the two repeats a message,
//! and never loses one. The store is not locked during a send.

mod command;
mod courier;
mod http;
mod message;
mod ntfy;
mod route;
mod telegram;
mod watch;

use std::sync::Mutex;
use std::thread;

use crate::model::channel::Channel;
use crate::model::tickler::{self, Tickler, new_id};
use crate::ops::{Context, Outcome, Reply};
use crate::settings::Config;
use crate::store::{SendLog, Snapshot};
use crate::support::error::{Error, Result};
use crate::support::text::quote;
use crate::time::Clock;
use courier::{Courier, Round};
use route::Route;
pub use watch::watch;

/// One round on every channel, side by side, so that a dead one holds up no other.
pub fn once(context: &Context) -> Result<Reply> {
    let Context { store, clock, .. } = context;
    let config = Config::load(store.path())?;
    let (routes, mistakes) = Route::all(&config);
    let Some(_lock) = store.try_delivery_lock()? else { return Ok(already_running(clock)) };
    let (snapshot, log) = (store.read(clock)?, Mutex::new(SendLog::load(store)));

    let mut all = Round { broken: !mistakes.is_empty(), faults: mistakes, ..Round::default() };
    thread::scope(|scope| {
        let start = |route| {
            let (queue, log) = (queue_for(route, &snapshot, clock), &log);
            scope.spawn(move || Courier::default().round(route, queue, log))
        };
        for worker in routes.iter().map(start).collect::<Vec<_>>() {
            all.absorb(worker.join().unwrap_or_else(|_| Round::crashed()));
        }
    });
    all.broken |= all.sent.is_empty() && all.unsent == 0 && snapshot.document.may_hide_a_reminder();
    Ok(all
        .into_reply(clock)
        .with_notes(unserved(&config, &snapshot, clock))
        .with_faults(context.faults(&snapshot)))
}

/// Touches neither the store nor the log, so it works beside a running `deliver --watch`.
pub fn test(context: &Context, name: &str) -> Result<Reply> {
    let config = Config::load(context.store.path())?;
    let channel = Channel::named(name);
    let Some((_, destination)) = config.senders().find(|(its, _)| **its == channel) else {
        let (name, path) = (quote(name), config.path.display());
        return Err(Error::input("test", format!("{name} is not a configured channel; add it to {path}")));
    };
    let mut tickler = Tickler::new(new_id(), "A test from tickler".to_owned(), context.clock.now);
    tickler.body = format!("Reminders for {channel} will arrive like this one.");
    tickler.notify = channel.clone();
    let failure = Route::new(&channel, destination?, &config).send(&tickler, &context.clock).err();
    let outcome = Outcome::Tested { channel: channel.to_string(), sent: failure.is_none() };
    Ok(Reply::new(&context.clock, outcome, Vec::new()).with_faults(failure.map(|failure| failure.cause)))
}

fn already_running(clock: &Clock) -> Reply {
    let note = "Another `tickler deliver` is already running, so the sending is left to it.";
    Reply::new(clock, Outcome::Deferred, Vec::new()).with_notes([note.to_owned()])
}

fn queue_for(route: &Route, snapshot: &Snapshot, clock: &Clock) -> Vec<Tickler> {
    let is_due = |tickler: &&Tickler| tickler.notify == route.channel && tickler.is_ready(clock);
    let mut queue: Vec<Tickler> = snapshot.document.ticklers.iter().filter(is_due).cloned().collect();
    tickler::sort(&mut queue);
    queue
}

/// Says what `deliver` is not going to send.
fn unserved(config: &Config, snapshot: &Snapshot, clock: &Clock) -> Option<String> {
    let is_left = |tickler: &&Tickler| {
        tickler.notify.is_push() && !config.channels.contains_key(&tickler.notify) && tickler.is_ready(clock)
    };
    let path = config.path.display();
    match snapshot.document.ticklers.iter().filter(is_left).count() {
        0 => config.channels.is_empty().then(|| format!("No channel is configured in {path}.")),
        count => Some(format!(
            "{count} due tickler(s) are left to their own poller: their channel is not in {path}."
        )),
    }
}

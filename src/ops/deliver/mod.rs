//! `deliver`: reads answers, sends what is due, and only then claims it. A crash between the last two
//! repeats a message, and never loses one. The store is not locked during a send.

mod answers;
mod board;
mod courier;
mod lane;
mod ledger;
mod listeners;
mod outbox;

use std::time::Duration;

use super::sync::background;
use super::{Context, Outcome, Reply, World};
use crate::channels::{Message, Routes};
use crate::model::channel::Channel;
use crate::store::{Lock, TICK};
use crate::support::error::{Error, Result};
use crate::support::novelty::Novelty;
use crate::support::text::quote;
use courier::{Courier, Mode};
pub(super) use ledger::Ledger;
pub(super) use outbox::{is_late, obstacles};

const FIRST_SYNC_PATIENCE: Duration = Duration::from_secs(15);

fn delivery_lock(context: &Context, patience: Duration) -> Result<Option<Lock>> {
    context.store.side_file(".deliver.flock").lock(patience)
}

fn already_running(context: &Context) -> Reply {
    let note = "Another `tickler deliver` is already running, so the sending is left to it.";
    Reply::new(&context.clock, Outcome::Deferred, Vec::new()).with_notes([note.to_owned()])
}

/// One try at each message. The channels work side by side, so that a dead one holds up no other.
pub fn once(world: World) -> Result<Reply> {
    let context = world()?;
    let routes = Routes::of(context.config.readable()?);
    context.store.read(&context.clock)?;
    let Some(_lock) = delivery_lock(&context, Duration::ZERO)? else { return Ok(already_running(&context)) };
    let unsynced = background::before_sending(&context);
    let mut courier = Courier::new(world, &context, Mode::Once);
    let troubles = loop {
        let troubles = courier.step()?;
        if courier.is_idle() {
            break troubles;
        }
        courier.wait(Duration::from_millis(20));
    };
    let snapshot = context.store.read(&context.clock)?;
    let mut round = courier.take_round();
    round.broken |= !routes.mistakes().is_empty()
        || (round.sent.is_empty() && round.unsent == 0 && snapshot.may_hide_a_reminder());
    let unserved = outbox::unserved(&context, &routes, &snapshot.document.ticklers);
    Ok(round.into_reply(&context.clock).with_notes(unserved).with_faults(troubles).with_faults(unsynced))
}

/// Returns only if it cannot start. `report` hears of each message that is sent, and of each trouble
/// when it begins.
pub fn watch(world: World, report: impl Fn(&Reply)) -> Result<Reply> {
    let context = world()?;
    let routes = Routes::of(context.config.readable()?);
    if routes.usable().next().is_none() && !routes.mistakes().is_empty() {
        let outcome = Outcome::Delivered { unsent: 0, broken: true };
        return Ok(Reply::new(&context.clock, outcome, Vec::new()).with_faults(routes.mistakes()));
    }
    let Some(_watching) = context.store.side_file(".watch.flock").lock(Duration::ZERO)? else {
        return Ok(already_running(&context));
    };
    // A single pass ends soon, and somebody must be watching afterwards.
    let _lock = delivery_lock(&context, Duration::MAX)?;
    let (mut courier, mut known) = (Courier::new(world, &context, Mode::Watch), Novelty::default());
    let (tell, syncs) = std::sync::mpsc::channel();
    std::thread::spawn(move || background::keep_up(world, |failure| _ = tell.send(failure)));
    // What was done elsewhere while this machine was off must not be sent.
    let mut unsynced = syncs.recv_timeout(FIRST_SYNC_PATIENCE).ok().flatten();
    loop {
        unsynced = syncs.try_iter().last().unwrap_or(unsynced);
        let mut troubles = courier.step().unwrap_or_else(|error| vec![error.to_string()]);
        troubles.extend(unsynced.clone());
        let mut round = courier.take_round();
        round.faults.extend(known.news(troubles));
        if !(round.sent.is_empty() && round.faults.is_empty()) {
            report(&round.into_reply(&world().map_or_else(|_| context.clock.clone(), |now| now.clock)));
        }
        courier.wait(TICK);
    }
}

/// Touches neither the store nor the ledger, so it works beside a running `deliver --watch`.
pub fn test(context: &Context, name: &str) -> Result<Reply> {
    let (routes, clock) = (Routes::of(context.config.readable()?), &context.clock);
    let channel = if name == "push" {
        super::labels::known_channel(context, "test", name)?
    } else {
        Channel::named(name)
    };
    let Some((_, route)) = routes.senders().find(|(its, _)| **its == channel) else {
        let (name, path) = (quote(name), context.config.path.display());
        return Err(Error::input("test", format!("{name} is not a configured channel; add it to {path}")));
    };
    let mut message = Message::notice(
        "A test from tickler".to_owned(),
        format!("Reminders for {channel} will arrive like this one."),
        clock,
    );
    message.tickler.notify = channel.clone();
    let failure = route?.run(|service| service.send(&message, clock)).err();
    let outcome = Outcome::Tested { channel: channel.to_string(), sent: failure.is_none() };
    Ok(Reply::new(clock, outcome, Vec::new()).with_faults(failure.map(|failure| failure.cause)))
}

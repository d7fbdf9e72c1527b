//! `check`: what is due now, for an agent or for a channel's poller.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::filter::Selection;
use super::labels::known_channel;
use super::page::{Room, with_last_notes};
use super::request::{Check, Scope};
use super::{Context, Outcome, Page, Reply};
use crate::model::change::Via;
use crate::model::channel::Channel;
use crate::model::tickler::{self, Tickler};
use crate::store::{Follower, Snapshot};
use crate::support::error::{Error, Result};

pub fn check(
    context: &Context,
    follower: &mut Follower,
    request: &Check,
    page: Option<&dyn Page>,
) -> Result<Reply> {
    let selection = Selection::within(&request.scope, context)?;
    let look = |snapshot: &Snapshot| due_on(&Channel::Agent, context, snapshot, &selection, page);
    let reply = look(follower.read(&context.store, &context.clock)?);
    if request.mark_fired == Some(false) || reply.ticklers.iter().all(|tickler| tickler.nag.is_none()) {
        return Ok(reply);
    }
    // What is due is shown even if the fires cannot be recorded.
    let unrecorded = |error| format!("The nags' fires were not recorded, so they will come again: {error}.");
    Ok(fire_nags(context, look).unwrap_or_else(|error| reply.with_faults([unrecorded(error)])))
}

/// Another check may have taken those fires, so it looks again under the lock.
fn fire_nags(context: &Context, look: impl Fn(&Snapshot) -> Reply) -> Result<Reply> {
    let (mut transaction, now) = (context.begin()?, context.clock.now);
    let mut reply = look(transaction.snapshot());
    for shown in reply.ticklers.iter_mut().filter(|tickler| tickler.nag.is_some()) {
        shown.fire(now);
        if let Some(mut stored) = transaction.get(&shown.id).cloned() {
            stored.fire(now);
            transaction.put(stored);
        }
    }
    let committed = transaction.commit(Via::Tickler, "fire", &mut [])?;
    Ok(Reply { faults: context.faults(&committed.snapshot), has_changed: committed.has_changed, ..reply })
}

/// A check of a store that was read already. It marks nothing.
pub fn dry_check(context: &Context, snapshot: &Snapshot, page: &dyn Page) -> Reply {
    due_on(&Channel::Agent, context, snapshot, &Selection::default(), Some(page))
}

/// What is waiting to be sent on a push channel. It marks nothing: the sender claims what it has sent.
pub fn poll(context: &Context, scope: &Scope, channel: Option<&str>) -> Result<Reply> {
    let selection = Selection::within(scope, context)?;
    let snapshot = context.store.read(&context.clock)?;
    let mut wanted = channel.map_or_else(Channel::poller, Channel::named);
    if !wanted.is_push() {
        return Err(Error::input("channel", "agent is no push channel; a plain check gives its ticklers"));
    }
    // A stored channel is never judged against the config, but a misspelt one must not read as "nothing due".
    if !snapshot.document.ticklers.iter().any(|tickler| tickler.notify == wanted) {
        wanted = known_channel(context, "channel", wanted.name())?;
    }
    Ok(due_on(&wanted, context, &snapshot, &selection, None))
}

fn due_on(
    channel: &Channel,
    context: &Context,
    snapshot: &Snapshot,
    selection: &Selection,
    page: Option<&dyn Page>,
) -> Reply {
    let (clock, all) = (&context.clock, &snapshot.document.ticklers);
    let due: Vec<&Tickler> = all
        .iter()
        .filter(|tickler| tickler.is_ready_on(channel, clock) && selection.holds(tickler))
        .collect();
    let total = due.len();
    let mut reply = Reply::new(
        clock,
        Outcome::Checked { doubt: total == 0 && snapshot.may_hide_a_reminder() },
        Vec::new(),
    )
    .with_notes(selection.exhausted_note(all, clock.now))
    .with_notes(selection.notes(all, clock.now))
    .with_faults(context.faults(snapshot));

    // A fired nag goes to the back, so each has its turn. What was due last is what the reader has not seen.
    let (mut nags, mut plain): (Vec<&Tickler>, Vec<&Tickler>) =
        due.iter().partition(|tickler| tickler.nag.is_some());
    nags.sort_by_key(|nag| (nag.last_fired_at, nag.due));
    plain.sort_by_key(|tickler| Reverse(tickler.due));
    Room::on(page, &reply).share(&mut plain, 3, &mut nags);
    let shown: HashSet<&str> = nags.into_iter().chain(plain).map(|tickler| tickler.id.as_str()).collect();
    let mut ticklers: Vec<Tickler> =
        due.into_iter().filter(|tickler| shown.contains(tickler.id.as_str())).map(with_last_notes).collect();
    tickler::sort(&mut ticklers);
    if let Some(page) = page.filter(|_| total > ticklers.len()) {
        let (count, advice) = (total - ticklers.len(), page.advice());
        reply.notes.insert(
            0,
            format!("{count} more are due and were left out; their nags have not fired. {advice}"),
        );
    }
    Reply { total, ticklers, ..reply }
}

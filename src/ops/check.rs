//! `check`: what is due now, for an agent or for a channel's poller.

use std::cmp::Reverse;

use super::details::known_channel;
use super::filter::Selection;
use super::{Context, Filter, Outcome, Page, Reply};
use crate::model::channel::Channel;
use crate::model::tickler::{self, Tickler};
use crate::store::{Follower, Snapshot};
use crate::support::error::{Error, Result};

#[derive(Default)]
pub struct Check {
    pub filter: Filter,
    pub mark_fired: bool,
    pub page: Option<Page>,
}

pub fn check(context: &Context, follower: &mut Follower, request: &Check) -> Result<Reply> {
    let Context { store, clock, .. } = context;
    let selection = request.filter.read(clock)?;
    let look = |snapshot: &Snapshot| due_on(&Channel::Agent, context, snapshot, &selection, request.page);
    let (reply, firing) = look(follower.read(store, clock)?);
    if !request.mark_fired || firing.is_empty() {
        return Ok(reply);
    }
    // Another check may have taken those fires, so look again under the lock.
    let mut transaction = store.begin(clock)?;
    let (mut reply, firing) = look(transaction.snapshot());
    for index in firing {
        transaction.document_mut().ticklers[index].fire(clock.now);
    }
    reply.faults = context.faults(&transaction.commit()?);
    reply.ticklers.iter_mut().filter(|tickler| tickler.nag.is_some()).for_each(|nag| nag.fire(clock.now));
    Ok(reply)
}

/// A check of a store that was read already. It marks nothing.
pub fn dry_check(context: &Context, snapshot: &Snapshot, page: Page) -> Result<Reply> {
    Ok(due_on(&Channel::Agent, context, snapshot, &Filter::default().read(&context.clock)?, Some(page)).0)
}

/// What is waiting to be sent on a push channel. It marks nothing: the sender claims what it has sent.
pub fn poll(context: &Context, filter: &Filter, channel: Option<&str>) -> Result<Reply> {
    let selection = filter.read(&context.clock)?;
    let snapshot = context.store.read(&context.clock)?;
    let wanted = channel.map_or_else(Channel::poller, Channel::named);
    if !wanted.is_push() {
        return Err(Error::input("channel", "agent is no push channel; a plain check gives its ticklers"));
    }
    // A stored channel is never judged against the config, but a misspelt one must not read as "nothing due".
    if !snapshot.document.ticklers.iter().any(|tickler| tickler.notify == wanted) {
        known_channel(context, "channel", wanted.name())?;
    }
    Ok(due_on(&wanted, context, &snapshot, &selection, None).0)
}

/// Also gives the places in the store of the nags that are in the reply.
fn due_on(
    channel: &Channel,
    context: &Context,
    snapshot: &Snapshot,
    selection: &Selection,
    page: Option<Page>,
) -> (Reply, Vec<usize>) {
    let (clock, all) = (&context.clock, &snapshot.document.ticklers);
    let is_due =
        |tickler: &Tickler| tickler.notify == *channel && tickler.is_ready(clock) && selection.holds(tickler);
    let mut places: Vec<usize> = (0..all.len()).filter(|&index| is_due(&all[index])).collect();
    let total = places.len();
    if let Some(page) = page {
        // A fired nag makes way for the next check; what was due last is what the reader has not seen.
        places.sort_by_key(|&index| (all[index].nag.is_none(), Reverse(all[index].due)));
        places.truncate(page.holds(places.iter().map(|&index| &all[index])));
    }
    let mut ticklers: Vec<Tickler> = places.iter().map(|&index| all[index].clone()).collect();
    tickler::sort(&mut ticklers);
    let left_out = (total > ticklers.len()).then(|| {
        format!(
            "{} more are due and were left out; their nags have not fired. Check again after dealing with these, \
             or page through tickler_list with status \"pending\" and offset.",
            total - ticklers.len()
        )
    });
    let outcome = Outcome::Checked { doubt: total == 0 && snapshot.document.may_hide_a_reminder() };
    let reply = Reply { total, ..Reply::new(clock, outcome, ticklers) }
        .with_notes(left_out)
        .with_notes(selection.exhausted_note(all, clock.now))
        .with_notes(selection.notes(all, clock.now))
        .with_faults(context.faults(snapshot));
    places.retain(|&index| all[index].nag.is_some());
    (reply, places)
}

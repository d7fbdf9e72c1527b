//! `check`: what is due now, for an agent or for a channel's poller.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::SignedDuration;

use super::channel_choice::choose_channel;
use super::context::Context;
use super::filter::Filter;
use super::paging::{Page, Pager, with_last_notes};
use super::reply::{Reply, ReplyKind};
use crate::error::{Error, Field, InputError, Result};
use crate::fault::Fault;
use crate::model::{self, Channel, Tickler, Via};
use crate::notice::{Counted, LeftOut, Notice};
use crate::store::change_log::Operation;
use crate::store::sync_deletions::Reader;
use crate::store::{Snapshot, StoreWatcher};

/// On a full page, the ticklers without a nag get at least one part in this many.
const SHARE_WITHOUT_NAGS: usize = 3;

/// A request for what is due.
#[derive(Debug)]
pub struct Check {
    pub filter: Filter,
    /// Whether each nag that is shown uses up a fire.
    pub marks_fired: bool,
}

/// Returns the agent's ticklers that are due.
pub fn check(
    context: &Context,
    watcher: &mut StoreWatcher,
    request: &Check,
    page: Option<&dyn Page>,
) -> Result<Reply> {
    let snapshot = watcher.read(&context.store, &context.clock)?;
    let mut reply = due_on(&Channel::Agent, context, snapshot, &request.filter, page);
    if !request.marks_fired {
        return Ok(reply);
    }
    if reply.ticklers.iter().any(|tickler| tickler.nag.is_some()) {
        // What is due is shown even if the fires cannot be recorded.
        reply = fire_nags(context, &request.filter, page)
            .unwrap_or_else(|error| reply.with_faults([Fault::FiresNotRecorded(error)]));
    }
    context.mark_deletions_read(Reader::Check, &reply.notices);
    Ok(reply)
}

/// Checks again under the lock, since another check may have taken the fires meanwhile.
fn fire_nags(context: &Context, filter: &Filter, page: Option<&dyn Page>) -> Result<Reply> {
    let mut transaction = context.begin()?;
    let mut reply = due_on(
        &Channel::Agent,
        context,
        transaction.snapshot(),
        filter,
        page,
    );
    for shown in reply
        .ticklers
        .iter_mut()
        .filter(|tickler| tickler.nag.is_some())
    {
        shown.fire(context.clock.now);
        // The tickler that is shown lacks its older notes, so the stored one is changed.
        if let Some(stored) = transaction.get(&shown.id) {
            transaction.put(Tickler {
                fires: shown.fires.clone(),
                ..stored.clone()
            });
        }
    }
    let committed = transaction.commit(Via::Tickler, Operation::Fire)?;
    reply.faults = context.faults(&committed.snapshot);
    Ok(reply)
}

/// Checks a store that has been read already, and marks nothing.
pub fn dry_check(context: &Context, snapshot: &Snapshot, page: &dyn Page) -> Reply {
    due_on(
        &Channel::Agent,
        context,
        snapshot,
        &Filter::default(),
        Some(page),
    )
}

/// Returns what is waiting to be sent on a push channel. It marks nothing: the poller claims what
/// it has sent.
pub fn poll(context: &Context, filter: &Filter, mut channel: Channel) -> Result<Reply> {
    let snapshot = context.store.read(&context.clock)?;
    if !channel.is_push() {
        return Err(Error::input(Field::Channel, InputError::AgentIsNotPushed));
    }
    // A channel that a tickler has needs no config, but a misspelt one must not read as "nothing
    // due".
    if !snapshot
        .ticklers()
        .iter()
        .any(|tickler| tickler.channel == channel)
    {
        channel = choose_channel(channel.name(), Field::Channel, &context.config)?;
    }
    Ok(due_on(&channel, context, &snapshot, filter, None))
}

fn due_on(
    channel: &Channel,
    context: &Context,
    snapshot: &Snapshot,
    filter: &Filter,
    page: Option<&dyn Page>,
) -> Reply {
    let clock = &context.clock;
    let all = snapshot.ticklers();
    let mut due: Vec<&Tickler> = all
        .iter()
        .filter(|tickler| {
            tickler.channel == *channel && tickler.is_ready(clock) && filter.matches(tickler)
        })
        .collect();
    let kind = ReplyKind::Checked {
        is_in_doubt: due.is_empty() && snapshot.may_hide_a_reminder(),
    };
    let mut reply = Reply::new(clock, kind, Vec::new())
        .with_notices(filter.exhausted_notice(all, clock.now))
        .with_notices(filter.notices(all, clock.now))
        .with_faults(context.faults(snapshot));
    reply.total = due.len();
    if !channel.is_push() {
        reply
            .notices
            .extend(context.deletion_notices(snapshot, Reader::Check, page.is_some()));
        reply.notices.extend(unsent_notice(context, all));
    }

    if page.is_some() {
        keep_one_page(&mut due, Pager::new(page, &reply));
    }
    if due.len() < reply.total {
        reply.notices.insert(
            0,
            Notice::LeftOut(LeftOut::FromCheck(reply.total - due.len())),
        );
    }
    reply.ticklers = due.into_iter().map(with_last_notes).collect();
    model::sort(&mut reply.ticklers);
    reply
}

/// Counts the pushed ticklers that are still unsent an hour after their time.
pub fn unsent_notice(context: &Context, all: &[Tickler]) -> Option<Notice> {
    let Context { clock, config, .. } = context;
    let unsent = all.iter().filter(|tickler| {
        tickler.is_unsent_for(
            SignedDuration::from_hours(1),
            clock,
            config.delivery.quiet_hours,
        )
    });
    Notice::counted(unsent.count(), Counted::UnsentForAnHour)
}

fn keep_one_page(due: &mut Vec<&Tickler>, mut pager: Pager) {
    let (mut nags, mut others): (Vec<&Tickler>, Vec<&Tickler>) =
        due.iter().partition(|tickler| tickler.nag.is_some());
    // A nag that has fired goes to the back, so that each has its turn.
    nags.sort_by_key(|tickler| (tickler.fires.last_at, tickler.due()));
    // What came due last is what the reader is least likely to have seen.
    others.sort_by_key(|tickler| Reverse(tickler.due()));
    pager.keep_fitting_of_both(&mut others, SHARE_WITHOUT_NAGS, &mut nags);
    let kept: HashSet<&str> = nags
        .into_iter()
        .chain(others)
        .map(|tickler| tickler.id.as_str())
        .collect();
    due.retain(|tickler| kept.contains(tickler.id.as_str()));
}

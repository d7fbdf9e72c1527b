//! `check`: what is due now, for an agent or for a channel's poller.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::changes::check_length;
use super::check_notices::{missed_notices, passed_slots_notice, unsent_notice, upcoming};
use super::{
    Context, Filter, Page, Pager, Reply, ReplyKind, choose_channel, late_runs, waiting_reports,
    with_last_notes,
};
use crate::error::{Error, Field, InputError, Result, WithField};
use crate::fault::Fault;
use crate::model::{self, Channel, Lease, Tickler, Via};
use crate::notice::{Counted, LeftOut, Notice};
use crate::store::change_log::Operation;
use crate::store::sync_deletions::Reader;
use crate::store::{Snapshot, StoreWatcher};
use crate::time::{Clock, Duration};

/// On a full page, the ticklers without a nag get at least one part in this many.
const SHARE_WITHOUT_NAGS: usize = 3;
/// A page has this many notices of one kind at most. Missed ticklers beyond that wait for the next
/// check.
const NOTICES_OF_A_KIND: usize = 6;
const REPORTS_ON_A_PAGE: usize = 2;
const MAX_HOLDER_CHARS: usize = 100;

/// A request for what is due.
#[derive(Debug, Default)]
pub struct Check {
    pub filter: Filter,
    /// Whether each nag that is shown uses up a fire, and whatever is said only once counts as
    /// said.
    pub marks_fired: bool,
    pub lease: Option<LeaseRequest>,
    pub limit: Option<usize>,
}

/// An agent's request to have the due ticklers to itself for a while.
#[derive(Debug)]
pub struct LeaseRequest {
    pub holder: String,
    pub length: Duration,
}

/// Returns the agent's ticklers that are due. A process that checks again and again keeps a
/// `watcher`.
pub fn check(
    context: &Context,
    watcher: Option<&mut StoreWatcher>,
    request: &Check,
    page: Option<&dyn Page>,
) -> Result<Reply> {
    let lease = request
        .lease
        .as_ref()
        .map(|lease| lease.starting_now(&context.clock))
        .transpose()?;
    let snapshot = match watcher {
        Some(watcher) => watcher.read(&context.store, &context.clock)?,
        None => &context.store.read_current(&context.clock)?,
    };
    let mut reply = due_for_agent(context, snapshot, request, page);
    let has_nag = reply.ticklers.iter().any(|tickler| tickler.nag.is_some());
    if lease.is_some() && !reply.ticklers.is_empty() {
        reply = check_and_mark(context, request, lease, page)?;
    } else if request.marks_fired && (has_nag || missed_ids(&reply).next().is_some()) {
        // What is due is shown even if the fires cannot be recorded.
        reply = check_and_mark(context, request, None, page)
            .unwrap_or_else(|error| reply.with_faults([Fault::FiresNotRecorded(error)]));
    }
    if request.spends_notices(context) {
        context.mark_deletions_read(Reader::Check, &reply.notices);
        reply.close_reported_runs(context);
    }
    Ok(reply)
}

impl Check {
    /// Whether what is said only once counts as said. Nobody reads what a run's own agent is told.
    fn spends_notices(&self, context: &Context) -> bool {
        self.marks_fired && !context.environment.is_in_run
    }
}

impl LeaseRequest {
    fn starting_now(&self, clock: &Clock) -> Result<Lease> {
        check_length(&self.holder, MAX_HOLDER_CHARS).with_field(Field::Claim)?;
        let until = self
            .length
            .after(clock.now, &clock.local)
            .ok_or(InputError::AfterYear9999)
            .with_field(Field::Lease)?;
        Ok(Lease {
            holder: self.holder.clone(),
            until,
        })
    }
}

/// Checks again under the lock, since another check may have taken the fires or the ticklers
/// meanwhile. A tickler that gets a `lease` uses up no fire, so that it is due for all when the
/// lease ends.
fn check_and_mark(
    context: &Context,
    request: &Check,
    lease: Option<Lease>,
    page: Option<&dyn Page>,
) -> Result<Reply> {
    let mut transaction = context.begin()?;
    let mut reply = due_for_agent(context, transaction.snapshot(), request, page);
    for shown in &mut reply.ticklers {
        match &lease {
            Some(lease) => shown.fires.lease = Some(Box::new(lease.clone())),
            None if shown.nag.is_some() => shown.fire(context.clock.now),
            None => continue,
        }
        // The tickler that is shown lacks its older notes, so the stored one is changed.
        if let Some(stored) = transaction.get(&shown.id) {
            transaction.put(Tickler {
                fires: shown.fires.clone(),
                ..stored.clone()
            });
        }
    }
    for id in missed_ids(&reply).filter(|_| request.spends_notices(context)) {
        if let Some(mut missed) = transaction.get(id).cloned() {
            missed.fires.is_miss_reported = true;
            transaction.put(missed);
        }
    }
    let committed = transaction.commit(Via::Tickler, Operation::Fire)?;
    reply.faults.extend(committed.snapshot.write_faults());
    // Other machines are to learn of a lease.
    reply.has_changed = lease.is_some() && committed.has_changed;
    Ok(reply)
}

fn missed_ids(reply: &Reply) -> impl Iterator<Item = &String> {
    reply.notices.iter().flat_map(|notice| match notice {
        Notice::Missed { ids, .. } => &ids[..],
        _ => &[],
    })
}

/// Checks a store that has been read already, and marks nothing.
pub fn dry_check(context: &Context, snapshot: &Snapshot, page: &dyn Page) -> Reply {
    due_for_agent(context, snapshot, &Check::default(), Some(page))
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
        channel = choose_channel(channel.name(), Field::Channel, context)?;
    }
    let is_due = |tickler: &&Tickler| {
        tickler.channel == channel && tickler.is_ready(&context.clock) && filter.matches(tickler)
    };
    let due: Vec<&Tickler> = snapshot.ticklers().iter().filter(is_due).collect();
    let mut reply = empty_reply(context, &snapshot, filter, due.len());
    reply.ticklers = due.into_iter().map(with_last_notes).collect();
    model::sort(&mut reply.ticklers);
    Ok(reply)
}

/// Returns the reply of any check that has found `total` ticklers, without them.
fn empty_reply(context: &Context, snapshot: &Snapshot, filter: &Filter, total: usize) -> Reply {
    let clock = &context.clock;
    let kind = ReplyKind::Checked {
        is_in_doubt: total == 0 && snapshot.may_hide_a_reminder(),
    };
    let reply = Reply::new(clock, kind, Vec::new())
        .with_notices(filter.exhausted_notice(snapshot.ticklers(), clock.now))
        .with_notices(filter.notices(snapshot.ticklers(), clock.now))
        .with_faults(context.faults(snapshot));
    Reply { total, ..reply }
}

fn due_for_agent(
    context: &Context,
    snapshot: &Snapshot,
    request: &Check,
    page: Option<&dyn Page>,
) -> Reply {
    let clock = &context.clock;
    let all = snapshot.ticklers();
    let filter = &request.filter;
    let (mut due, claimed_by_others) = select_due(all, request, clock);
    let most_notices = if page.is_some() {
        NOTICES_OF_A_KIND
    } else {
        usize::MAX
    };
    let most_reports = if page.is_some() {
        REPORTS_ON_A_PAGE
    } else {
        usize::MAX
    };
    let mut reports = waiting_reports(context);
    let passed_slots = due
        .iter()
        .filter_map(|tickler| passed_slots_notice(tickler, clock));
    let mut reply = empty_reply(context, snapshot, filter, due.len())
        .with_notices(
            missed_notices(all.iter(), filter)
                .into_iter()
                .take(most_notices),
        )
        .with_notices(context.deletion_notices(snapshot, Reader::Check, page.is_some()))
        .with_notices(unsent_notice(all, clock))
        .with_notices(Notice::counted(claimed_by_others, Counted::Claimed))
        .with_notices(passed_slots.take(most_notices))
        .with_faults(late_runs(context, all))
        .with_reports(reports.drain(..most_reports.min(reports.len())))
        .with_notices(Notice::counted(reports.len(), Counted::ReportsWaiting));

    let mut pager = Pager::new(page, &reply);
    due.truncate(request.limit.unwrap_or(usize::MAX));
    if request.lease.is_some() {
        pager.keep_fitting(&mut due);
    } else if page.is_some() {
        keep_one_page(&mut due, &mut pager);
    }
    if due.len() < reply.total {
        reply.notices.insert(
            0,
            Notice::LeftOut(LeftOut::FromCheck(reply.total - due.len())),
        );
    }
    reply.ticklers = due.into_iter().map(with_last_notes).collect();
    reply.set_upcoming(upcoming(all, filter, clock), &mut pager);
    reply
}

/// Returns what is due, with the caller's own claims first, then by priority, and then the oldest
/// first. It also returns how many are left out because another agent has claimed them.
fn select_due<'a>(all: &'a [Tickler], request: &Check, clock: &Clock) -> (Vec<&'a Tickler>, usize) {
    let holder = request.lease.as_ref().map(|lease| &lease.holder);
    let mut due = Vec::new();
    let mut claimed_by_others = 0;
    for tickler in all
        .iter()
        .filter(|tickler| tickler.is_overdue(clock.now) && request.filter.matches(tickler))
    {
        match tickler.lease(clock.now) {
            Some(lease) if Some(&lease.holder) == holder => due.push(tickler),
            Some(_) => claimed_by_others += 1,
            None if tickler.has_failed_run()
                || (!tickler.channel.is_push() && tickler.is_ready(clock)) =>
            {
                due.push(tickler)
            }
            None => {}
        }
    }
    due.sort_by_key(|tickler| {
        (
            tickler.lease(clock.now).is_none(),
            tickler.priority,
            tickler.due(),
        )
    });
    (due, claimed_by_others)
}

/// `due` must be in the order of its priorities. A lower one gets only the room that the higher
/// ones leave.
fn keep_one_page(due: &mut Vec<&Tickler>, pager: &mut Pager) {
    let mut kept: HashSet<&str> = HashSet::new();
    for group in due.chunk_by(|a, b| a.priority == b.priority) {
        let (mut nags, mut others): (Vec<&Tickler>, Vec<&Tickler>) =
            group.iter().partition(|tickler| tickler.nag.is_some());
        // A nag that has fired goes to the back, so that each has its turn.
        nags.sort_by_key(|tickler| (tickler.fires.last_at, tickler.due()));
        // What came due last is what the reader is least likely to have seen.
        others.sort_by_key(|tickler| Reverse(tickler.due()));
        pager.keep_fitting_of_both(&mut others, SHARE_WITHOUT_NAGS, &mut nags);
        let is_cut = nags.len() + others.len() < group.len();
        kept.extend(
            nags.into_iter()
                .chain(others)
                .map(|tickler| tickler.id.as_str()),
        );
        if is_cut {
            break;
        }
    }
    due.retain(|tickler| kept.contains(tickler.id.as_str()));
}

//! `check`: what is due now, for an agent or for a channel's poller.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt;
use std::fmt::Formatter;

use serde_json::{Value, json};

use super::changes::check_length;
use super::check_notices::{passed_slots_notice, unsent_notice, upcoming};
use super::feature::Acknowledge;
use super::schedule::ScheduleError;
use super::{
    ChannelChoiceError, Context, Filter, choose_channel, missed_series, unanswered_notice,
};
use crate::commands::{claimed_notice, missed_notice};
use crate::language::Duration;
use crate::model::{self, ActionKind, Channel, Claim, Recipient, Tickler, TicklerId, Via};
use crate::render::page::{PageLimits, text_was_cut_notice};
use crate::render::paging::{Page, Pager, with_last_notes};
use crate::render::text::{coming_line, write_lines};
use crate::render::{CommandResult, ExitStatus, Form, Reply, Text, View};
use crate::store::Snapshot;
use crate::store::change_log::Operation;
use crate::time::Clock;
use crate::util::error::{Error, Field, Result, WithField};
use crate::util::notice::Notice;
use crate::util::warning::Warning;

/// On a full page, the ticklers without a nag get at least one part in this many.
const SHARE_WITHOUT_NAGS: usize = 3;

/// A page has this many notices of one kind at most. Missed ticklers beyond that wait for the next
/// check.
const NOTICES_OF_A_KIND: usize = 6;
const MAX_HOLDER_CHARS: usize = 100;

#[derive(Debug, Default)]
pub struct Check {
    pub filter: Filter,
    /// Whether each nag that is shown uses up a fire, and whatever is said only once counts as
    /// said.
    pub marks_fired: bool,
    pub claim: Option<ClaimRequest>,
    pub limit: Option<usize>,
}

/// An agent's request to have the due ticklers to itself for a while.
#[derive(Debug)]
pub struct ClaimRequest {
    pub holder: String,
    pub length: Duration,
}

#[derive(Default)]
pub struct Checked {
    /// Nothing is due, but an unusable record or a conflict copy might hold something.
    is_in_doubt: bool,
    /// The ticklers whose heads-up has come.
    upcoming: Vec<Tickler>,
    once: ShownOnce,
}

/// What a check reports only once.
#[derive(Default)]
struct ShownOnce {
    missed: Vec<TicklerId>,
    acknowledgements: Vec<Acknowledge>,
}

/// Shows as many of the `upcoming` ticklers as `pager` still has room for, and counts the rest.
pub fn set_upcoming(reply: &mut Reply<Checked>, mut upcoming: Vec<Tickler>, pager: &mut Pager) {
    let total = upcoming.len();
    pager.keep_fitting(&mut upcoming);
    reply.notices.extend(Notice::counted(
        total - upcoming.len(),
        "more are coming, and were left out; the agenda has them.",
    ));
    reply.result.upcoming = upcoming;
}

impl CommandResult for Checked {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        if self.is_in_doubt {
            writeln!(
                out,
                "Cannot tell whether anything is due: a record is unusable, or a conflict copy is \
                 unmerged."
            )?;
        } else if text.reply.ticklers.is_empty() {
            writeln!(out, "No past-due ticklers.")?;
        } else {
            writeln!(
                out,
                "{} past-due tickler(s):\n{}",
                text.reply.total,
                text.entries()
            )?;
        }
        write_lines(out, &self.upcoming, |tickler| {
            coming_line(tickler, &text.reply.clock)
        })
    }

    fn form(&self) -> Form {
        Form::Due
    }

    fn upcoming(&self) -> &[Tickler] {
        &self.upcoming
    }

    fn json(&self, clock: &Clock) -> Value {
        let views: Vec<View> = self
            .upcoming
            .iter()
            .map(|tickler| View::new(tickler, clock))
            .collect();
        if views.is_empty() {
            Value::Null
        } else {
            json!({ "upcoming": views })
        }
    }

    fn cut_to(&mut self, limits: &PageLimits) -> Option<Notice> {
        let mut was_cut = false;
        for tickler in &mut self.upcoming {
            was_cut |= limits.cut_tickler(tickler);
        }
        was_cut.then(text_was_cut_notice)
    }

    fn exit_status(&self, reply: &Reply) -> ExitStatus {
        if self.is_in_doubt {
            ExitStatus::Error
        } else {
            ExitStatus::attention_if(reply.total > 0)
        }
    }
}

/// Returns the agent's ticklers that are due.
pub fn check(
    context: &Context,
    request: &Check,
    page: Option<&dyn Page>,
) -> Result<Reply<Checked>> {
    let claim = request
        .claim
        .as_ref()
        .map(|claim| claim.starting_now(&context.clock))
        .transpose()?;
    let snapshot = &context.store.read_active(&context.clock)?;
    let mut reply = due_for_agent(context, snapshot, request, page);
    let is_corrected =
        snapshot.time_effects.is_unsaved && !snapshot.time_effects.corrected.is_empty();
    let has_nag = reply.ticklers.iter().any(is_paced_by_checks);
    if claim.is_some() && !reply.ticklers.is_empty() {
        reply = check_and_mark(context, request, claim, page)?;
    } else if request.marks_fired
        && (has_nag || !reply.result.once.missed.is_empty() || is_corrected)
    {
        // What is due is shown even if the fires cannot be recorded.
        reply = check_and_mark(context, request, None, page).unwrap_or_else(|error| {
            reply.with_warnings([Warning::new(format!(
                "The nags' fires were not recorded, so they will come again: {error}."
            ))])
        });
    }
    if request.spends_notices(context) {
        for acknowledge in reply.result.once.acknowledgements.drain(..) {
            acknowledge(&context.store);
        }
    }
    Ok(reply)
}

impl Check {
    /// Whether what is said only once counts as said. Nobody reads what a run's own agent is told.
    fn spends_notices(&self, context: &Context) -> bool {
        self.marks_fired && context.environment.run.is_none()
    }
}

impl ClaimRequest {
    fn starting_now(&self, clock: &Clock) -> Result<Claim> {
        check_length(&self.holder, MAX_HOLDER_CHARS).with_field(Field::Claim)?;
        let until = self
            .length
            .after(clock.now, &clock.local)
            .ok_or(ScheduleError::AfterYear9999)
            .with_field(Field::Lease)?;
        Ok(Claim {
            holder: self.holder.clone(),
            until,
        })
    }
}

/// Checks again under the lock, since another check may have taken the fires or the ticklers in the
/// meantime. A tickler that gets a `claim` uses up no fire, so that it is due for all when the
/// claim ends.
fn check_and_mark(
    context: &Context,
    request: &Check,
    claim: Option<Claim>,
    page: Option<&dyn Page>,
) -> Result<Reply<Checked>> {
    let mut transaction = context.begin()?;
    let mut reply = due_for_agent(context, transaction.snapshot(), request, page);
    for shown in &mut reply.ticklers {
        match &claim {
            Some(claim) => shown.progress.fires.claim = Some(Box::new(claim.clone())),
            None if is_paced_by_checks(shown) => shown.fire(context.clock.now),
            None => continue,
        }
        // The tickler that is shown lacks its older notes, so the stored one is changed.
        if let Some(mut stored) = transaction.get(&shown.id).cloned() {
            stored.progress.fires.clone_from(&shown.progress.fires);
            transaction.put(stored);
        }
    }
    for id in reply
        .result
        .once
        .missed
        .iter()
        .filter(|_| request.spends_notices(context))
    {
        if let Some(mut missed) = transaction.get(id).cloned() {
            missed.progress.fires.is_miss_reported = true;
            transaction.put(missed);
        }
    }
    if transaction.snapshot().time_effects.is_unsaved {
        transaction.force_write();
    }
    let committed = transaction.commit(Via::Tickler, Operation::Fire)?;
    reply.warnings.extend(committed.snapshot.write_warnings());
    // Other machines are to learn of a claim.
    reply.has_changed = claim.is_some() && committed.has_changed;
    Ok(reply)
}

/// Whether a check uses up a fire of the tickler's nag. The nag of one that is pushed too belongs
/// to the phone.
fn is_paced_by_checks(tickler: &Tickler) -> bool {
    tickler.delivery.nag().is_some() && tickler.channel().is_agent()
}

/// Checks a store that has been read already, and marks nothing.
pub fn dry_check(context: &Context, snapshot: &Snapshot, page: &dyn Page) -> Reply<Checked> {
    due_for_agent(context, snapshot, &Check::default(), Some(page))
}

/// Returns what is waiting to be sent on a push channel. It marks nothing: the poller records what
/// it has sent.
pub fn poll(context: &Context, filter: &Filter, mut channel: Channel) -> Result<Reply<Checked>> {
    let snapshot = context.store.read(&context.clock)?;
    if channel.is_agent() {
        return Err(Error::input(
            Field::Channel,
            ChannelChoiceError::AgentIsNotPushed,
        ));
    }
    // A channel that a tickler has needs no config, but a misspelled one must not read as "nothing
    // due".
    if !snapshot
        .ticklers()
        .iter()
        .any(|tickler| *tickler.channel() == channel)
    {
        channel = choose_channel(channel.name(), Field::Channel, context)?;
    }
    let is_due = |tickler: &&Tickler| {
        let action = tickler.due_action(Recipient::Sender(None), &context.clock);
        action.is_some_and(|action| {
            *action.channel == channel && matches!(action.kind, ActionKind::Send | ActionKind::Run)
        }) && filter.matches(tickler)
    };
    let due: Vec<&Tickler> = snapshot.ticklers().iter().filter(is_due).collect();
    let mut reply = empty_reply(context, &snapshot, filter, due.len());
    reply.ticklers = due.into_iter().map(with_last_notes).collect();
    model::sort(&mut reply.ticklers);
    Ok(reply)
}

/// Returns the reply of any check that has found `total` ticklers, without them.
fn empty_reply(
    context: &Context,
    snapshot: &Snapshot,
    filter: &Filter,
    total: usize,
) -> Reply<Checked> {
    let clock = &context.clock;
    let result = Checked {
        is_in_doubt: total == 0 && snapshot.may_hide_a_reminder(),
        ..Checked::default()
    };
    let reply = Reply::new(clock, result, Vec::new())
        .with_notices(filter.exhausted_notice(snapshot.ticklers(), clock.now))
        .with_notices(filter.notices(snapshot.ticklers(), clock))
        .with_warnings(context.warnings(snapshot));
    Reply { total, ..reply }
}

fn due_for_agent(
    context: &Context,
    snapshot: &Snapshot,
    request: &Check,
    page: Option<&dyn Page>,
) -> Reply<Checked> {
    let clock = &context.clock;
    let all = snapshot.ticklers();
    let filter = &request.filter;
    let (mut due, claimed_by_others) = select_due(all, request, clock);
    let most_notices = if page.is_some() {
        NOTICES_OF_A_KIND
    } else {
        usize::MAX
    };
    let (mut notices, mut warnings, mut acknowledgements) = (Vec::new(), Vec::new(), Vec::new());
    for feature in context.features {
        let report = feature.check_report(context, snapshot, page.is_some());
        notices.extend(report.notices);
        warnings.extend(report.warnings);
        acknowledgements.extend(report.acknowledge);
    }
    let mut missed = missed_series(all.iter(), filter);
    missed.truncate(most_notices);

    let passed_slots = due
        .iter()
        .filter_map(|tickler| passed_slots_notice(tickler, clock));
    let mut reply = empty_reply(context, snapshot, filter, due.len())
        .with_notices(
            missed
                .iter()
                .filter_map(|series| missed_notice(series, clock)),
        )
        .with_notices(unsent_notice(all, clock))
        .with_notices(unanswered_notice(all, filter, clock.now))
        .with_notices(claimed_notice(claimed_by_others))
        .with_notices(passed_slots.take(most_notices));
    reply.notices.splice(..0, notices);
    reply.warnings.splice(..0, warnings);
    reply.result.once = ShownOnce {
        missed: missed
            .iter()
            .flatten()
            .map(|tickler| tickler.id.clone())
            .collect(),
        acknowledgements,
    };

    let mut pager = Pager::new(page, &reply);
    due.truncate(request.limit.unwrap_or(usize::MAX));
    if request.claim.is_some() {
        pager.keep_fitting(&mut due);
    } else if page.is_some() {
        keep_one_page(&mut due, &mut pager);
    }
    reply.notices.splice(
        ..0,
        Notice::counted(
            reply.total - due.len(),
            "more are due and were left out; their nags have not fired. Check again after dealing \
             with these, or page through tickler_list with status \"pending\".",
        ),
    );
    reply.ticklers = due.into_iter().map(with_last_notes).collect();
    set_upcoming(&mut reply, upcoming(all, filter, clock), &mut pager);
    reply
}

/// Returns what is due, with the caller's own claims first, then by priority, and then the oldest
/// first. It also returns how many are left out because another agent has claimed them.
fn select_due<'a>(all: &'a [Tickler], request: &Check, clock: &Clock) -> (Vec<&'a Tickler>, usize) {
    let holder = request.claim.as_ref().map(|claim| &claim.holder);
    let mut due = Vec::new();
    let mut claimed_by_others = 0;
    for tickler in all
        .iter()
        .filter(|tickler| tickler.is_overdue(clock.now) && request.filter.matches(tickler))
    {
        match tickler.progress.claim(clock.now) {
            Some(claim) if Some(&claim.holder) == holder => due.push(tickler),
            Some(_) => claimed_by_others += 1,
            None if tickler.is_due_to(ActionKind::Show, Recipient::Check, clock) => {
                due.push(tickler)
            }
            None => {}
        }
    }
    due.sort_by_key(|tickler| {
        (
            tickler.progress.claim(clock.now).is_none(),
            tickler.content.priority,
            tickler.due(),
        )
    });
    (due, claimed_by_others)
}

/// Keeps the ticklers that fit on the page. `due` must be sorted by priority, and a lower priority
/// gets only the room that the higher ones leave.
fn keep_one_page(due: &mut Vec<&Tickler>, pager: &mut Pager) {
    let mut kept: HashSet<&TicklerId> = HashSet::new();
    for group in due.chunk_by(|a, b| a.content.priority == b.content.priority) {
        let (mut nags, mut others): (Vec<&Tickler>, Vec<&Tickler>) = group
            .iter()
            .partition(|tickler| is_paced_by_checks(tickler));
        // A nag that has fired goes to the back, so that each has its turn.
        nags.sort_by_key(|tickler| (tickler.progress.fires.last_at, tickler.due()));
        // What came due last is what the reader is least likely to have seen.
        others.sort_by_key(|tickler| Reverse(tickler.due()));
        pager.keep_fitting_of_both(&mut others, SHARE_WITHOUT_NAGS, &mut nags);
        let is_cut = nags.len() + others.len() < group.len();
        kept.extend(nags.into_iter().chain(others).map(|tickler| &tickler.id));
        if is_cut {
            break;
        }
    }
    due.retain(|tickler| kept.contains(&tickler.id));
}

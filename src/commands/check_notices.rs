//! What a check and a conversation's start say beside what is due.

use indexmap::IndexMap;
use jiff::{SignedDuration, Timestamp};

use super::Filter;
use crate::commands::successors::slots_have_passed_notice;
use crate::model::{self, ActionKind, Recipient, Tickler, TicklerId};
use crate::recur::OnMiss;
use crate::render::paging::with_last_notes;
use crate::render::tickler::due_for_person;
use crate::time::Clock;
use crate::util::notice::Notice;

/// Returns the ticklers whose heads-up has come, the soonest first.
pub fn upcoming(all: &[Tickler], filter: &Filter, clock: &Clock) -> Vec<Tickler> {
    let coming = all.iter().filter(|tickler| {
        tickler.is_due_to(ActionKind::Warn, Recipient::Check, clock) && filter.matches(tickler)
    });
    let mut coming: Vec<Tickler> = coming.map(with_last_notes).collect();
    model::sort(&mut coming);
    coming
}

/// Returns the missed ticklers that no check has named, with those of one series together.
pub fn missed_series<'a>(
    ticklers: impl Iterator<Item = &'a Tickler>,
    filter: &Filter,
) -> Vec<Vec<&'a Tickler>> {
    let mut by_series: IndexMap<&TicklerId, Vec<&Tickler>> = IndexMap::default();
    for tickler in
        ticklers.filter(|tickler| tickler.progress.is_unreported_miss() && filter.matches(tickler))
    {
        by_series
            .entry(tickler.series_or_own_id())
            .or_default()
            .push(tickler);
    }
    by_series.into_values().collect()
}

/// Says how many later slots have passed while `tickler` was overdue, if any have.
pub(super) fn passed_slots_notice(tickler: &Tickler, clock: &Clock) -> Option<Notice> {
    let are_owed = tickler.series()?.on_miss == OnMiss::CatchUp;
    let count = tickler.timing.slots_passed_by(clock.now).count();
    (count > 0).then(|| slots_have_passed_notice(tickler.label(), count, are_owed))
}

/// Counts the pushed ticklers that were sent and are still pending, except for those that the agent
/// is shown.
pub fn unanswered_notice(all: &[Tickler], filter: &Filter, now: Timestamp) -> Option<Notice> {
    let sent = all.iter().filter(|tickler| {
        tickler.is_sent_and_unanswered(now)
            && !tickler.delivery.is_both()
            && filter.matches(tickler)
    });
    Notice::counted(
        sent.count(),
        "pushed tickler(s) [was|were] sent, and [has|have] not been answered. The agenda has [it|them].",
    )
}

/// Counts the pushed ticklers that are still unsent an hour after their time.
pub fn unsent_notice(all: &[Tickler], clock: &Clock) -> Option<Notice> {
    let unsent = all.iter().filter(|tickler| {
        tickler.is_unsent_for(SignedDuration::from_hours(1), clock) && !tickler.channel().is_run()
    });
    Notice::counted(
        unsent.count(),
        "pushed tickler(s) [is|are] still unsent an hour after [its|their] time. `tickler doctor` says why.",
    )
}

/// Says that a one-off, or occurrences of one series, have expired.
pub fn missed_notice(missed: &[&Tickler], clock: &Clock) -> Option<Notice> {
    let last = missed.iter().max_by_key(|tickler| tickler.due())?;
    let (name, due) = (last.label(), due_for_person(last, clock));
    Some(Notice::new(
        match missed
            .iter()
            .map(|tickler| 1 + tickler.progress.passed_slots)
            .sum()
        {
            1 if last.timing.expires.is_some() => {
                format!("{name} was missed: it was due {due}, and has expired.")
            }
            1 => format!(
                "{name} was missed: it was due {due}, and was not sent before its next time."
            ),
            count => format!("{name} was missed {count} times, and was last due {due}."),
        },
    ))
}

pub fn claimed_notice(count: usize) -> Option<Notice> {
    Notice::counted(
        count,
        "due tickler(s) [is|are] claimed by other agents, and [comes|come] back if a claim ends.",
    )
}

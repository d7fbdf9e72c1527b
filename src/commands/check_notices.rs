//! What a check and a conversation's start say beside what is due.

use indexmap::IndexMap;
use jiff::SignedDuration;

use super::Filter;
use crate::model::{self, Tickler};
use crate::notice::{Counted, Notice};
use crate::time::Clock;

/// Returns the ticklers whose heads-up has come, the soonest first.
pub fn upcoming(all: &[Tickler], filter: &Filter, clock: &Clock) -> Vec<Tickler> {
    let coming = all
        .iter()
        .filter(|tickler| tickler.is_upcoming(clock) && filter.matches(tickler));
    let mut coming: Vec<Tickler> = coming.map(super::with_last_notes).collect();
    model::sort(&mut coming);
    coming
}

/// Names the missed ticklers that no check has named, with one notice for each series.
pub fn missed_notices<'a>(
    ticklers: impl Iterator<Item = &'a Tickler>,
    filter: &Filter,
) -> Vec<Notice> {
    let mut by_series: IndexMap<&str, Vec<&Tickler>, hashbrown::DefaultHashBuilder> =
        IndexMap::default();
    for tickler in
        ticklers.filter(|tickler| tickler.is_unreported_miss() && filter.matches(tickler))
    {
        by_series
            .entry(tickler.series_id().unwrap_or(&tickler.id))
            .or_default()
            .push(tickler);
    }
    let notice = |missed: Vec<&Tickler>| {
        let last = missed.iter().max_by_key(|tickler| tickler.due())?;
        Some(Notice::Missed {
            last: last.label(),
            due: last.due(),
            ids: missed.iter().map(|tickler| tickler.id.clone()).collect(),
        })
    };
    by_series.into_values().filter_map(notice).collect()
}

/// Says how many later slots have passed while `tickler` was overdue, if any have.
pub(super) fn passed_slots_notice(tickler: &Tickler, clock: &Clock) -> Option<Notice> {
    let are_owed = tickler.series()?.catch_up;
    let count = tickler.slots_passed_by(clock.now).len();
    (count > 0).then(|| Notice::SlotsHavePassed {
        tickler: tickler.label(),
        count,
        are_owed,
    })
}

/// Counts the pushed ticklers that are still unsent an hour after their time.
pub fn unsent_notice(all: &[Tickler], clock: &Clock) -> Option<Notice> {
    let unsent = all.iter().filter(|tickler| {
        tickler.is_unsent_for(SignedDuration::from_hours(1), clock) && !tickler.channel.is_run()
    });
    Notice::counted(unsent.count(), Counted::UnsentForAnHour)
}

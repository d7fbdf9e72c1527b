//! What is overdue and what is coming. The agenda, the overview and the digest are all built on
//! this.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use super::Filter;
use crate::model::{ActionKind, Recipient, Tickler};
use crate::render::tickler::due_for_person;
use crate::time::Clock;
use crate::util::notice::Notice;

const MAX_OCCURRENCES_OF_A_SERIES: usize = 10_000;

/// The parts of an overview, in their order.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Section {
    Overdue,
    /// Today and the days after it. An all-day tickler is here for the whole of its day.
    Coming,
    Later,
    /// No time will bring the tickler up, until it is resumed.
    Paused,
    Someday,
}

impl Section {
    /// Returns the section of an outstanding tickler, when those up to `last_day` count as coming.
    pub fn of(tickler: &Tickler, last_day: Date, clock: &Clock) -> Self {
        let is_coming = |at| clock.local.wall(at).date() <= last_day;
        if tickler.is_still_open() {
            Self::Overdue
        } else if tickler.timing.is_undated() {
            Self::Someday
        } else if tickler.timing.is_paused_when_due(clock.now) {
            Self::Paused
        } else if tickler.is_late(clock) {
            Self::Overdue
        } else if tickler
            .next_action(Recipient::Agenda, clock)
            .is_some_and(|action| is_coming(action.at))
        {
            Self::Coming
        } else {
            Self::Later
        }
    }
}

/// Returns a pending tickler as an agenda shows it, followed by its later occurrences, as far as
/// they match `filter` and fall by `last_day`.
pub(super) fn entries(
    tickler: &Tickler,
    filter: &Filter,
    last_day: Date,
    notices: &mut Vec<Notice>,
    clock: &Clock,
) -> Vec<Tickler> {
    if tickler.is_still_open() {
        return Vec::from_iter(filter.matches(tickler).then(|| tickler.clone()));
    }
    let is_in_range = |entry: &Tickler| day_of(entry, clock).is_some_and(|day| day <= last_day);
    let Some(first) = first_entry(tickler, clock).filter(is_in_range) else {
        return Vec::new();
    };
    let mut entries = projected(&first, filter, is_in_range, notices, clock);
    entries.splice(..0, filter.matches(&first).then_some(first));
    entries
}

pub(super) fn day_of(entry: &Tickler, clock: &Clock) -> Option<Date> {
    Some(
        clock
            .local
            .wall(entry.timing.shown_due(clock).instant()?)
            .date(),
    )
}

/// Returns a pending tickler as an agenda shows it, unless no time will bring it up.
pub(super) fn first_entry(tickler: &Tickler, clock: &Clock) -> Option<Tickler> {
    let shown = tickler
        .next_action(Recipient::Agenda, clock)
        .filter(|action| action.kind == ActionKind::Show)?;
    let mut first = tickler.clone();
    // What was overdue when a pause began is shown at its end.
    if let Some(pause) = tickler
        .timing
        .pause_at(clock.now)
        .filter(|_| tickler.due() < shown.at)
    {
        first.timing.schedule.move_to(pause.from.into());
    }
    Some(first)
}

/// Returns the occurrences after the pending `tickler` that match `filter`, as long as each
/// `is_in_range`. A notice says if there are too many.
pub(super) fn projected(
    tickler: &Tickler,
    filter: &Filter,
    is_in_range: impl Fn(&Tickler) -> bool,
    notices: &mut Vec<Notice>,
    clock: &Clock,
) -> Vec<Tickler> {
    let start = filter
        .due_from
        .as_ref()
        .map_or(Timestamp::MIN, |from| from.at);
    let mut later: Vec<Tickler> = tickler
        .occurrences_from(start, clock.now)
        .take_while(|entry| {
            is_in_range(entry)
                && !entry.timing.is_paused_when_due(clock.now)
                && filter.matches(entry)
        })
        .take(MAX_OCCURRENCES_OF_A_SERIES + 1)
        .collect();
    if let Some(next) = later
        .drain(MAX_OCCURRENCES_OF_A_SERIES.min(later.len())..)
        .next()
    {
        notices.push(Notice::new(format!(
            "{} goes on from {}; only its first {MAX_OCCURRENCES_OF_A_SERIES} occurrences are \
             counted.",
            tickler.label(),
            due_for_person(&next, clock)
        )));
    }
    later
}

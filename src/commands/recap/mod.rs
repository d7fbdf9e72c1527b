//! `recap`: what was finished recently, and what is being left undone.

mod display;

use std::iter::repeat_n;

use indexmap::IndexMap;
use jiff::Timestamp;

use super::{Context, List};
use crate::language::When;
use crate::model::{self, Label, Outcome, Tickler, TicklerId};
use crate::render::Reply;
use crate::render::paging::{Page, Pager};
use crate::util::error::Result;
use crate::util::notice::Notice;

/// How far a recap looks back unless it is asked otherwise.
pub const DEFAULT_RECAP: &str = "1 week";

/// A tickler that was snoozed this often is being put off.
const SNOOZES_OF_PUTTING_OFF: u32 = 3;

/// A page names this many of each kind beside what was finished.
const ENTRIES_ON_A_PAGE: usize = 12;
const OUTCOMES_ON_A_PAGE: usize = 31;

pub struct RecapRequest {
    pub since: When,
    pub list: List,
}

/// What a recap shows beside the ticklers that were finished.
#[derive(Debug)]
pub struct Recap {
    pub since: Timestamp,
    pub overdue: Vec<Tickler>,
    /// The pending ticklers that were snoozed three times or more.
    pub put_off: Vec<Tickler>,
    pub undated: usize,
    pub paused: usize,
    pub strips: Vec<Strip>,
}

/// How the occurrences of one series ended, the oldest first.
#[derive(Debug)]
pub struct Strip {
    /// The series' latest finished occurrence.
    pub series: Label,
    pub outcomes: Vec<Outcome>,
}

/// Returns what was finished from `since` on, in the order in which it was finished.
pub fn recap(
    context: &Context,
    request: &RecapRequest,
    page: Option<&dyn Page>,
) -> Result<Reply<Recap>> {
    let Context { store, clock, .. } = context;
    let List { filter, window } = &request.list;
    let since = request.since.at;
    let snapshot = store.read_with_archive_since(since, clock)?;
    let warnings = context.warnings(&snapshot);
    let (mut pending, mut finished): (Vec<Tickler>, Vec<Tickler>) = snapshot
        .document
        .ticklers
        .into_iter()
        .filter(|tickler| filter.matches(tickler))
        .partition(Tickler::is_pending);
    finished.retain(|tickler| tickler.finished_at() >= since);
    finished.sort_by_key(|tickler| (tickler.finished_at(), tickler.due()));
    model::sort(&mut pending);

    let those = |is_wanted: &dyn Fn(&Tickler) -> bool| -> Vec<Tickler> {
        pending
            .iter()
            .filter(|tickler| is_wanted(tickler))
            .cloned()
            .collect()
    };
    let mut recap = Recap {
        since,
        overdue: those(&|tickler| tickler.is_overdue(clock.now)),
        put_off: those(&|tickler| tickler.timing.snooze_count() >= SNOOZES_OF_PUTTING_OFF),
        undated: pending
            .iter()
            .filter(|tickler| tickler.timing.is_undated())
            .count(),
        paused: pending
            .iter()
            .filter(|tickler| tickler.timing.is_paused(clock.now))
            .count(),
        strips: strips(&finished),
    };
    let left_out = if page.is_some() {
        recap.cut_to_a_page()
    } else {
        0
    };
    let mut reply = Reply::new(clock, recap, Vec::new())
        .with_notices(request.since.guesses.iter().copied().map(Notice::from))
        .with_notices(Notice::counted(
            left_out,
            "more are overdue, put off or in a series, and were left out; narrow it by tag or \
             project.",
        ))
        .with_warnings(warnings);
    reply.total = finished.len();
    window.apply(&mut finished);
    Pager::new(page, &reply).keep_fitting(&mut finished);
    reply
        .notices
        .extend(window.notice(finished.len(), reply.total));
    reply.ticklers = finished;
    Ok(reply)
}

impl Recap {
    /// Returns how many entries were cut.
    fn cut_to_a_page(&mut self) -> usize {
        let lengths = [self.overdue.len(), self.put_off.len(), self.strips.len()];
        self.overdue.truncate(ENTRIES_ON_A_PAGE);
        self.put_off.truncate(ENTRIES_ON_A_PAGE);
        self.strips.truncate(ENTRIES_ON_A_PAGE);
        for strip in &mut self.strips {
            strip
                .outcomes
                .drain(..strip.outcomes.len().saturating_sub(OUTCOMES_ON_A_PAGE));
        }
        lengths
            .iter()
            .map(|length| length.saturating_sub(ENTRIES_ON_A_PAGE))
            .sum()
    }
}

fn strips(finished: &[Tickler]) -> Vec<Strip> {
    let mut by_series: IndexMap<&TicklerId, Vec<&Tickler>> = IndexMap::default();
    for tickler in finished.iter().filter(|tickler| tickler.series().is_some()) {
        by_series
            .entry(tickler.series_or_own_id())
            .or_default()
            .push(tickler);
    }
    let strip = |mut occurrences: Vec<&Tickler>| {
        occurrences.sort_by_key(|tickler| tickler.slot_time());
        Some(Strip {
            series: occurrences.last()?.label(),
            outcomes: occurrences
                .iter()
                .flat_map(|tickler| {
                    tickler.progress.state.outcome().into_iter().chain(repeat_n(
                        Outcome::Missed,
                        tickler.progress.passed_slots as usize,
                    ))
                })
                .collect(),
        })
    };
    by_series.into_values().filter_map(strip).collect()
}

//! The overview: every outstanding tickler, in the section where a person looks for it. The review and
//! the agenda in a chat show it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use jiff::ToSpan;
use jiff::civil::Date;
use serde::Serialize;
use serde_json::{Value, json};

use super::look_ahead::{self, Section, day_of};
use super::{Context, Filter, agenda};
use crate::model::Tickler;
use crate::render::terminal::TicklerTable;
use crate::render::{CommandResult, Form, Reply, Text};
use crate::time::Clock;
use crate::util::error::Result;

/// A series that falls more often than this on one day is one row for that day.
const MAX_ROWS_OF_A_SERIES_IN_A_DAY: usize = 3;

pub struct OverviewRequest {
    pub filter: Filter,
    /// How many days after today count as coming.
    pub days: i64,
    /// The most rows that a section shows.
    pub rows: usize,
}

/// The result of an overview. The reply's ticklers are its rows, section by section.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    today: Date,
    /// Where each of the reply's ticklers stands.
    places: Vec<Place>,
    /// How many rows each section has, be they shown or not.
    totals: BTreeMap<Section, usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    section: Section,
    /// How many later occurrences of the same day the row stands for.
    more_that_day: usize,
}

impl CommandResult for Overview {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        write!(out, "{}", TicklerTable::for_pipe(text.reply))
    }

    fn form(&self) -> Form {
        Form::Agenda
    }

    fn json(&self, _clock: &Clock) -> Value {
        json!(self)
    }
}

/// Returns the outstanding ticklers that match, with the occurrences of the coming days.
pub fn overview(context: &Context, request: &OverviewRequest) -> Result<Reply<Overview>> {
    let clock = &context.clock;
    let last_day = clock
        .today()
        .saturating_add(i32::from(agenda::checked_days(request.days)?).days());
    let snapshot = context.store.read(clock)?;
    let mut sections: BTreeMap<Section, Vec<(Tickler, usize)>> = BTreeMap::new();
    for tickler in snapshot
        .ticklers()
        .iter()
        .filter(|tickler| tickler.is_outstanding() && request.filter.matches(tickler))
    {
        let section = Section::of(tickler, last_day, clock);
        let mut coming = Vec::new();
        if section <= Section::Coming {
            coming =
                look_ahead::entries(tickler, &request.filter, last_day, &mut Vec::new(), clock);
        }
        if section != Section::Coming {
            coming.retain(|entry| entry.provenance.is_projected);
            let first = look_ahead::first_entry(tickler, clock).unwrap_or_else(|| tickler.clone());
            sections.entry(section).or_default().push((first, 0));
        }
        sections
            .entry(Section::Coming)
            .or_default()
            .extend(folded(&coming, clock));
    }

    let totals = sections
        .iter()
        .map(|(&section, rows)| (section, rows.len()))
        .collect();
    let (mut ticklers, mut places) = (Vec::new(), Vec::new());
    for (section, mut rows) in sections {
        if section == Section::Overdue {
            // What came due last is what the reader is least likely to have seen.
            rows.sort_by_key(|(tickler, _)| (tickler.content.priority, Reverse(tickler.due())));
        } else {
            rows.sort_by_cached_key(|(tickler, _)| tickler.timing.shown_due(clock));
        }
        for (tickler, more_that_day) in rows.into_iter().take(request.rows) {
            ticklers.push(tickler);
            places.push(Place {
                section,
                more_that_day,
            });
        }
    }
    let result = Overview {
        today: clock.today(),
        places,
        totals,
    };
    Ok(Reply::new(clock, result, ticklers)
        .with_awaited(snapshot.ticklers())
        .with_warnings(context.warnings(&snapshot)))
}

/// Returns the rows for the occurrences of one series, each with how many more it stands for.
fn folded(occurrences: &[Tickler], clock: &Clock) -> Vec<(Tickler, usize)> {
    let days = occurrences.chunk_by(|a, b| day_of(a, clock) == day_of(b, clock));
    days.flat_map(|day| {
        let shown = if day.len() > MAX_ROWS_OF_A_SERIES_IN_A_DAY {
            1
        } else {
            day.len()
        };
        day[..shown]
            .iter()
            .map(move |entry| (entry.clone(), day.len() - shown))
    })
    .collect()
}

//! `agenda`: what is overdue, and every occurrence in the coming days.

use std::fmt;
use std::fmt::Formatter;

use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::{Value, json};

use super::PAUSED_WITH_NO_END;
use super::context::Context;
use super::list::List;
use crate::error::{Field, InputError, Result, WithField};
use crate::model::{ActionKind, Recipient, Tickler};
use crate::notice::Notice;
use crate::render::paging::{Page, Pager};
use crate::render::terminal::TicklerTable;
use crate::render::{CommandResult, Form, Reply, Text};
use crate::time::Clock;

/// An agenda covers a week unless it is asked otherwise.
pub const DEFAULT_AGENDA_DAYS: i64 = 7;
const MAX_DAYS: u16 = 366;
const MAX_OCCURRENCES_OF_A_SERIES: usize = 10_000;

/// On a full page, what is coming gets at least one part in this many.
const SHARE_OF_COMING: usize = 2;

/// A request for the agenda.
pub struct Agenda {
    /// How many days after today are covered.
    pub days: i64,
    pub list: List,
}

/// The result of `agenda`, which covers so many days after today.
pub struct Days(u16);

impl CommandResult for Days {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        match self.0 {
            _ if !text.reply.ticklers.is_empty() => {
                write!(out, "{}", TicklerTable::for_pipe(text.reply))
            }
            0 => writeln!(out, "Nothing is overdue, or due today."),
            7 => writeln!(out, "Nothing is overdue, or due in the coming week."),
            days => writeln!(
                out,
                "Nothing is overdue, or due in the coming {days} day(s)."
            ),
        }
    }

    fn form(&self) -> Form {
        Form::Agenda
    }

    fn json(&self, clock: &Clock) -> Value {
        json!({ "today": clock.today() })
    }
}

/// Returns what is overdue and what is coming, by due.
pub fn agenda(context: &Context, request: &Agenda, page: Option<&dyn Page>) -> Result<Reply<Days>> {
    let clock = &context.clock;
    let List { filter, window } = &request.list;
    let days = u16::try_from(request.days)
        .ok()
        .filter(|&days| days <= MAX_DAYS)
        .ok_or(InputError::OutOfRange {
            value: request.days,
            max: MAX_DAYS.into(),
        })
        .with_field(Field::Days)?;
    let last_day = clock.today().saturating_add(i32::from(days).days());
    let snapshot = context.store.read(clock)?;

    let mut entries: Vec<Tickler> = snapshot
        .ticklers()
        .iter()
        .flat_map(|tickler| occurrences_until(tickler, last_day, clock))
        .filter(|entry| filter.matches(entry))
        .collect();
    entries.sort_by_cached_key(|entry| (entry.due() > clock.now, entry.shown_due(clock)));
    let is_left_out = |tickler: &&Tickler| {
        tickler.is_pending() && tickler.after_pauses(clock.now).is_none() && filter.matches(tickler)
    };
    let paused = snapshot.ticklers().iter().filter(is_left_out).count();
    let mut reply = Reply::new(clock, Days(days), Vec::new())
        .with_notices(filter.notices(snapshot.ticklers(), clock))
        .with_notices(Notice::counted(paused, PAUSED_WITH_NO_END))
        .with_faults(context.faults(&snapshot));
    reply.total = entries.len();
    window.apply(&mut entries);

    let (mut overdue, mut coming): (Vec<&Tickler>, Vec<&Tickler>) =
        entries.iter().partition(|entry| entry.due() <= clock.now);
    let overdue_count = overdue.len();
    let coming_count = coming.len();
    // What came due last is what the reader is least likely to have seen.
    overdue.reverse();
    Pager::new(page, &reply).keep_fitting_of_both(&mut coming, SHARE_OF_COMING, &mut overdue);
    if overdue.len() < overdue_count {
        reply.notices.push(Notice::new(format!(
            "{overdue_count} are overdue, and only the last {} are shown.",
            overdue.len()
        )));
    }
    reply.notices.extend(Notice::counted(
        coming_count - coming.len(),
        "more are coming and were left out; ask again with after.",
    ));
    reply.ticklers = overdue.into_iter().rev().chain(coming).cloned().collect();
    Ok(reply)
}

/// Returns a pending tickler and the later occurrences of its series, as far as they are due by
/// `last_day`.
fn occurrences_until(tickler: &Tickler, last_day: Date, clock: &Clock) -> Vec<Tickler> {
    let is_in_range = |entry: &Tickler| {
        entry
            .shown_due(clock)
            .instant()
            .is_some_and(|due| clock.local.wall(due).date() <= last_day)
    };
    let Some(shown) = tickler
        .next_action(Recipient::Agenda, clock)
        .filter(|action| action.kind == ActionKind::Show)
    else {
        return Vec::new();
    };
    let mut first = tickler.clone();
    // What was overdue when a pause began is shown at its end.
    if let Some(pause) = tickler
        .pause_at(clock.now)
        .filter(|_| tickler.due() < shown.at)
    {
        first.schedule.move_to(pause.from.into());
    }
    if !is_in_range(&first) {
        return Vec::new();
    }
    let later = tickler
        .later_occurrences(shown.at.max(clock.now))
        .take(MAX_OCCURRENCES_OF_A_SERIES);
    std::iter::once(first)
        .chain(later.take_while(|entry| is_in_range(entry) && !entry.is_paused_when_due(clock.now)))
        .collect()
}

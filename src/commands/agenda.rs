//! `agenda`: what is overdue, and every occurrence in the coming days.

use std::fmt;
use std::fmt::Formatter;

use jiff::ToSpan;
use jiff::civil::{Date, DateTime, Time};
use serde_json::{Value, json};

use super::{Context, List, look_ahead, paused_with_no_end_notice};
use crate::model::Tickler;
use crate::render::paging::{Page, Pager};
use crate::render::terminal::TicklerTable;
use crate::render::{CommandResult, Form, Reply, Text};
use crate::time::{Clock, DATE_FORMAT};
use crate::util::error::{Field, InputError, Result, WithField};
use crate::util::notice::Notice;

/// An agenda covers a week unless it is asked otherwise.
pub const DEFAULT_AGENDA_DAYS: i64 = 7;
const MAX_DAYS: u16 = 366;

/// On a full page, what is coming gets at least one part in this many.
const SHARE_OF_COMING: usize = 2;

pub struct Agenda {
    /// How many days are covered after today, or from the start that the filter gives.
    pub days: i64,
    pub list: List,
}

/// The result of `agenda`, which covers so many days after today.
pub struct Days {
    days: u16,
    /// The first day, unless the agenda starts with what is overdue.
    from: Option<Date>,
}

impl CommandResult for Days {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        if !text.reply.ticklers.is_empty() {
            return write!(out, "{}", TicklerTable::for_pipe(text.reply));
        }
        match (self.from.map(|day| day.strftime(DATE_FORMAT)), self.days) {
            (Some(day), 0 | 1) => writeln!(out, "Nothing is due on {day}."),
            (Some(day), days) => writeln!(out, "Nothing is due in the {days} days from {day}."),
            (None, 0) => writeln!(out, "Nothing is overdue, or due today."),
            (None, 7) => writeln!(out, "Nothing is overdue, or due in the coming week."),
            (None, days) => writeln!(
                out,
                "Nothing is overdue, or due in the coming {}.",
                text.counted(days.into(), "day(s)")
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
    let days = checked_days(request.days)?;
    let from = filter
        .due_from
        .as_ref()
        .map(|from| clock.local.wall(from.at));
    let last_day = match from {
        Some(from) => from.date().saturating_add(
            (i32::from(days) - i32::from(days > 0 && from.time() == Time::MIN)).days(),
        ),
        None => clock.today().saturating_add(i32::from(days).days()),
    };
    let snapshot = context.store.read(clock)?;
    let mut notices = Vec::new();
    let mut entries: Vec<Tickler> = snapshot
        .ticklers()
        .iter()
        .flat_map(|tickler| look_ahead::entries(tickler, filter, last_day, &mut notices, clock))
        .collect();
    entries.sort_by_cached_key(|entry| (entry.due() > clock.now, entry.timing.shown_due(clock)));
    let is_left_out = |tickler: &&Tickler| {
        tickler.is_pending()
            && tickler.timing.after_pauses(clock.now).is_none()
            && filter.matches(tickler)
    };
    let paused = snapshot.ticklers().iter().filter(is_left_out).count();
    let mut reply = Reply::new(
        clock,
        Days {
            days,
            from: from.map(DateTime::date),
        },
        Vec::new(),
    )
    .with_notices(notices)
    .with_notices(filter.notices(snapshot.ticklers(), clock))
    .with_notices(paused_with_no_end_notice(paused))
    .with_warnings(context.warnings(&snapshot));
    reply.total = entries.len();
    window.apply(&mut entries);
    if page.is_none() {
        return Ok(Reply {
            ticklers: entries,
            ..reply
        });
    }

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

/// Rejects more days than an agenda covers.
pub(super) fn checked_days(days: i64) -> Result<u16> {
    u16::try_from(days)
        .ok()
        .filter(|&days| days <= MAX_DAYS)
        .ok_or(InputError::OutOfRange {
            value: days,
            max: MAX_DAYS.into(),
        })
        .with_field(Field::Days)
}

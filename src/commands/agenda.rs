//! `agenda`: what is overdue, and every occurrence in the coming days.

use jiff::ToSpan;
use jiff::civil::Date;

use super::context::Context;
use super::list::List;
use super::paging::{Page, Pager};
use super::reply::{Reply, ReplyKind};
use crate::error::{Field, InputError, Result, WithField};
use crate::model::{self, Tickler};
use crate::notice::{LeftOut, Notice};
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

/// Returns what is overdue and what is coming, by due.
pub fn agenda(context: &Context, request: &Agenda, page: Option<&dyn Page>) -> Result<Reply> {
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
    model::sort(&mut entries);
    let mut reply = Reply::new(clock, ReplyKind::Agenda { days }, Vec::new())
        .with_notices(filter.notices(snapshot.ticklers(), clock.now))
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
        reply.notices.push(Notice::LeftOut(LeftOut::Overdue {
            total: overdue_count,
            shown: overdue.len(),
        }));
    }
    if coming.len() < coming_count {
        reply.notices.push(Notice::LeftOut(LeftOut::Coming(
            coming_count - coming.len(),
        )));
    }
    reply.ticklers = overdue.into_iter().rev().chain(coming).cloned().collect();
    Ok(reply)
}

/// Returns a pending tickler and the later occurrences of its series, as far as they are due by
/// `last_day`.
fn occurrences_until(tickler: &Tickler, last_day: Date, clock: &Clock) -> Vec<Tickler> {
    let is_in_range = |entry: &Tickler| clock.local.wall(entry.due()).date() <= last_day;
    if !tickler.is_pending() || !is_in_range(tickler) {
        return Vec::new();
    }
    let mut entries = vec![tickler.clone()];
    if let Some(occurrence) = tickler.occurrence() {
        let slots = occurrence
            .series()
            .slots_following(occurrence.slot(), tickler.due().max(clock.now));
        entries.extend(
            slots
                .take(MAX_OCCURRENCES_OF_A_SERIES)
                .map_while(|slot| tickler.on_slot(slot))
                .take_while(is_in_range),
        );
    }
    entries
}

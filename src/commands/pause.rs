//! `pause` and `resume`: keeps ticklers from coming due for a while.

use std::fmt;
use std::fmt::Formatter;

use jiff::Timestamp;

use super::changes::add_note;
use super::snooze::in_future;
use super::{Context, Delay, Scheduler, Selection};
use crate::language::Phrase;
use crate::model::{Label, Pause, Priority, Tickler};
use crate::render::text::write_lines;
use crate::render::tickler::due_for_person;
use crate::render::{CommandResult, Form, Reply, Text, tickler as words};
use crate::store::Transaction;
use crate::store::change_log::Operation;
use crate::time::{Clock, Zone};
use crate::util::error::{Error, Field, Result, WithField};
use crate::util::notice::Notice;

/// Counts the ticklers that no time will bring back, unless there are none.
pub fn paused_with_no_end_notice(count: usize) -> Option<Notice> {
    let words =
        "tickler(s) [is|are] paused with no end. `tickler resume --all` brings [it|them] back.";
    let notice = Notice::counted(count, words)?;
    Some(notice.with_aside_for_agents("As a tool call, that is snooze with pause false."))
}

#[derive(Debug)]
pub struct PauseRequest {
    /// Whether named ticklers stand for everything, and so are treated as a filter's would be.
    pub is_sweeping: bool,
    pub selection: Selection,
    /// The start, if it is not now.
    pub from: Option<Phrase>,
    /// The end, or the length. Without it, the pause lasts until it is resumed.
    pub until: Option<Delay>,
    /// The zone to read the times in, if not the local one.
    pub zone: Option<Zone>,
    pub note: Option<String>,
}

pub fn pause(context: &Context, request: &PauseRequest) -> Result<Reply<Paused>> {
    let now = context.clock.now;
    let mut scheduler = Scheduler::new(&context.clock);
    let pause = resolve(request, &mut scheduler)?;
    let mut transaction = context.begin()?;
    let mut ticklers = find_pending(&request.selection, &mut transaction)?;
    let is_sweeping = request.is_sweeping || matches!(request.selection, Selection::Matching(_));
    if is_sweeping {
        ticklers.retain(|tickler| {
            let Some(notice) = held_past_due(tickler, pause, &context.clock) else {
                return true;
            };
            scheduler.notices.push(notice);
            !is_deadline(tickler)
        });
    }
    for tickler in &mut ticklers {
        if is_sweeping {
            scheduler
                .notices
                .extend(series_held(tickler, pause, &context.clock));
        }
        let replaced = tickler.timing.pauses.iter().filter(|other| {
            other.overlaps(pause) && !other.is_over(now) && other.until != pause.until
        });
        scheduler.notices.extend(replaced.copied().map(|other| {
            Notice::new(format!(
                "This replaces the pause {}.",
                words::pause(other, &context.clock)
            ))
        }));
        keeping_finished_slots(tickler, &transaction, |tickler| tickler.pause(pause, now));
        scheduler
            .notices
            .extend(add_note(tickler, request.note.as_deref(), now)?);
        transaction.put(tickler.clone());
    }
    let reply = context.commit(transaction, Operation::Pause, Paused(pause), ticklers)?;
    Ok(reply.with_notices(scheduler.notices))
}

/// Whether a one-off matters so much that only its own id or name may pause it past its due.
fn is_deadline(tickler: &Tickler) -> bool {
    tickler.content.priority == Priority::High || !tickler.timing.warn.is_empty()
}

/// Names a one-off that `pause` would hold past its due, and says what becomes of it.
fn held_past_due(tickler: &Tickler, pause: Pause, clock: &Clock) -> Option<Notice> {
    tickler
        .due()
        .instant()
        .filter(|&due| tickler.series().is_none() && pause.covers(due.max(clock.now)))?;
    let opening = format!(
        "{} is due {}",
        tickler.label(),
        due_for_person(tickler, clock)
    );
    Some(Notice::new(if is_deadline(tickler) {
        format!(
            "{opening}, and is not paused, since it has high priority or a heads-up; to pause it, \
             name it."
        )
    } else {
        format!("{opening}, and is held until the pause ends.")
    }))
}

/// Names a series that loses or delays an occurrence in `pause`.
fn series_held(tickler: &Tickler, pause: Pause, clock: &Clock) -> Option<Notice> {
    let series = tickler.series()?;
    let later = tickler.occurrences_from(pause.from, clock.now).take(1);
    let first = std::iter::once(tickler.clone())
        .chain(later)
        .find(|occurrence| {
            occurrence
                .due()
                .instant()
                .is_some_and(|due| pause.covers(due.max(clock.now)))
        })?;
    let (name, due) = (tickler.label(), due_for_person(&first, clock));
    Some(Notice::new(
        if series.is_frequent() && pause.until.is_some() {
            format!("{name} skips its occurrences from {due} until the pause ends.")
        } else {
            format!("{name} is due {due}, and is held until the pause ends.")
        },
    ))
}

/// Ends the current pause of the selected ticklers. Only if none of them is paused now does
/// it cancel the pauses that are to come, so that an early return from one holiday leaves the next.
pub fn resume(context: &Context, selection: &Selection) -> Result<Reply<Resumed>> {
    let now = context.clock.now;
    let mut transaction = context.begin()?;
    let mut ticklers = find_pending(selection, &mut transaction)?;
    let is_any_paused = ticklers.iter().any(|tickler| tickler.timing.is_paused(now));
    let is_ended = |pause: Pause| pause.covers(now) || !is_any_paused;
    let mut notices = Vec::new();
    ticklers.retain_mut(|tickler| {
        let has_one_to_end = tickler.next_pause(now).is_some_and(is_ended);
        keeping_finished_slots(tickler, &transaction, |tickler| {
            tickler.end_pauses(is_ended, now)
        });
        notices.extend(tickler.next_pause(now).map(|later| {
            Notice::new(format!(
                "The pause {} stays; resume again to cancel it.",
                words::pause(later, &context.clock)
            ))
        }));
        has_one_to_end
    });
    for tickler in &ticklers {
        transaction.put(tickler.clone());
    }
    let reply = context.commit(transaction, Operation::Resume, Resumed, ticklers)?;
    Ok(reply.with_notices(notices))
}

/// Makes a change that may give slots back to a series. A dose that was taken early must not be
/// one of them.
fn keeping_finished_slots(
    tickler: &mut Tickler,
    transaction: &Transaction,
    change: impl FnOnce(&mut Tickler),
) {
    let before = tickler.slot_time();
    change(tickler);
    if tickler.slot_time() < before {
        tickler.pass_finished_slots(transaction.snapshot().ticklers());
    }
}

/// Returns the selected ticklers, which must be pending. An empty selection is an error, because it
/// is most likely a typo.
fn find_pending(selection: &Selection, transaction: &mut Transaction) -> Result<Vec<Tickler>> {
    let ticklers = selection.find(transaction)?;
    match ticklers.iter().find(|tickler| !tickler.is_pending()) {
        Some(finished) => Err(Error::input(
            Field::Id,
            PauseError::NotPending(finished.label()),
        )),
        None if ticklers.is_empty() => Err(Error::not_found(PauseError::NothingMatches)),
        None => Ok(ticklers),
    }
}

fn resolve(request: &PauseRequest, scheduler: &mut Scheduler) -> Result<Pause> {
    let clock = scheduler.clock;
    let zone = request.zone.as_ref().unwrap_or(&clock.local);
    let from = match &request.from {
        Some(phrase) => scheduler.resolve(phrase, zone, Field::From)?.at,
        None => clock.now,
    };
    let until: Option<Timestamp> = match &request.until {
        None => None,
        Some(Delay::By(length)) => length.after(from, zone),
        Some(Delay::Until { phrase, field }) => {
            let when = scheduler.resolve_due(phrase, zone, field.clone())?;
            when.map(|when| in_future(when, phrase.text(), clock))
                .transpose()
                .with_field(field.clone())?
                .map(|when| when.at)
        }
    };
    match until {
        Some(until) if until <= from => Err(Error::input(
            Field::Until,
            PauseError::PauseEndsBeforeStart {
                from,
                until,
                zone: zone.clone(),
            },
        )),
        _ => Ok(Pause { from, until }),
    }
}

/// Why nothing was paused or resumed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum PauseError {
    #[error("no pending tickler matches\nhint: list the ticklers to see their tags and projects")]
    NothingMatches,
    #[error("{} is finished\nhint: name a pending tickler", .0.in_full())]
    NotPending(Label),
    #[error(
        "the pause would end at {}, before it starts at {}\nhint: give a later end",
        .zone.show(*.until), .zone.show(*.from)
    )]
    PauseEndsBeforeStart {
        from: Timestamp,
        until: Timestamp,
        zone: Zone,
    },
}

pub struct Paused(pub Pause);

impl CommandResult for Paused {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        writeln!(
            out,
            "Paused {} {}.",
            text.counted(text.reply.total, "tickler(s)"),
            words::pause(self.0, &text.reply.clock)
        )?;
        write_next_dues(out, text)
    }

    fn form(&self) -> Form {
        Form::Changed
    }
}

pub struct Resumed;

impl CommandResult for Resumed {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        if text.reply.ticklers.is_empty() {
            return writeln!(out, "None of them was paused; nothing changed.");
        }
        writeln!(
            out,
            "Resumed {}.",
            text.counted(text.reply.total, "tickler(s)")
        )?;
        write_next_dues(out, text)
    }

    fn form(&self) -> Form {
        Form::Changed
    }
}

/// Says when each tickler that was paused or resumed is next heard of.
fn write_next_dues(out: &mut Formatter, text: &Text) -> fmt::Result {
    write_lines(out, &text.reply.ticklers, |tickler| {
        let due = if tickler.timing.is_paused_when_due(text.reply.clock.now)
            && !tickler.timing.is_undated()
        {
            "when the pause ends".to_owned()
        } else {
            text.entry(tickler).due()
        };
        format!("  {}: due {due}", text.name(tickler))
    })
}

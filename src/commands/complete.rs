//! `complete`: finishes ticklers, and adds the next occurrence of each series.

use std::fmt;
use std::fmt::Formatter;

use jiff::{SignedDuration, Timestamp};

use super::changes::add_note;
use super::context::Context;
use super::successors;
use super::targets::Targets;
use crate::error::{Error, Result};
use crate::model::{Due, Label, Outcome, Tickler};
use crate::notice::Notice;
use crate::render::{CommandResult, Form, Reply, Text};
use crate::store::Transaction;
use crate::store::change_log::Operation;
use crate::support::text::quote;
use crate::time::{Clock, DATE_FORMAT};

/// A second completion of a series by its name within this time is taken for a repeat of the first.
const REPEATED_WITHIN: SignedDuration = SignedDuration::from_hours(1);

/// A request to finish ticklers.
#[derive(Debug)]
pub struct Complete {
    pub targets: Targets,
    pub outcome: Outcome,
    pub note: Option<String>,
}

/// Finishes the ticklers that the request names.
pub fn complete(context: &Context, request: &Complete) -> Result<Reply<Completed>> {
    let mut transaction = context.begin()?;
    let mut ticklers = request.targets.find(&mut transaction)?;
    for tickler in ticklers
        .iter_mut()
        .filter(|tickler| !request.targets.has_id_of(tickler))
    {
        if let Some(earlier) =
            meant_by_name(tickler, transaction.snapshot().ticklers(), &context.clock)?
        {
            *tickler = earlier.clone();
        }
    }
    complete_found(
        context,
        transaction,
        ticklers,
        request.outcome,
        request.note.as_deref(),
    )
}

/// A name finds a series' pending occurrence. If that is on a later day, the person most likely
/// means the one before it.
///
/// This returns that one if it is today's and still open to an answer. It refuses if that one has
/// just been completed, since a second `done pill` would take tomorrow's.
fn meant_by_name<'a>(
    pending: &Tickler,
    all: &'a [Tickler],
    clock: &Clock,
) -> Result<Option<&'a Tickler>> {
    let day_of = |at: Timestamp| pending.zone(clock).wall(at).date();
    let Some(next_due) = pending.due().instant() else {
        return Ok(None);
    };
    let finished = all
        .iter()
        .filter(|other| !other.is_pending() && pending.shares_series_with(other));
    let Some(last) = finished
        .max_by_key(|other| other.finished_at())
        .filter(|_| day_of(next_due) > day_of(clock.now))
    else {
        return Ok(None);
    };
    let is_recent = clock.since(last.finished_at()).abs() <= REPEATED_WITHIN;
    if last.can_be_answered() {
        return Ok(
            (is_recent || last.due().instant().map(day_of) == Some(day_of(clock.now)))
                .then_some(last),
        );
    }
    if is_recent {
        return Err(Error::refused(CompleteError::JustCompleted {
            next: pending.label(),
            day: day_of(next_due),
        }));
    }
    Ok(None)
}

/// Like [`complete`], for ticklers that the caller has found in `transaction`.
pub fn complete_found(
    context: &Context,
    mut transaction: Transaction,
    ticklers: Vec<Tickler>,
    outcome: Outcome,
    note: Option<&str>,
) -> Result<Reply<Completed>> {
    let clock = &context.clock;
    let is_about_several = ticklers.len() > 1;
    let mut shown = Vec::new();
    let mut notices = Vec::new();
    for mut tickler in ticklers {
        // A request that is repeated must not repeat its note.
        let last_note = tickler.log.last().map(|note| note.text.as_str());
        if tickler.is_pending() || last_note != note.map(str::trim) {
            notices.extend(add_note(&mut tickler, note, context.clock.now)?);
        }
        if tickler.is_pending() {
            shown.extend(successors::finish(
                &mut transaction,
                tickler,
                outcome,
                &mut notices,
            ));
        } else if let Some(earlier) = tickler
            .state
            .outcome()
            .filter(|_| tickler.can_be_answered())
        {
            notices.push(Notice::answered_late(
                tickler.label(),
                tickler.due(),
                earlier,
                clock,
            ));
            notices.extend(successors::continuation_notice(
                &tickler,
                transaction.document(),
                clock,
            ));
            tickler.finish(outcome, context.clock.now);
            transaction.put(tickler.clone());
            shown.push(tickler);
        } else {
            notices.push(Notice::already_complete(
                is_about_several.then(|| tickler.label()),
                note.is_some(),
            ));
            notices.extend(successors::continuation_notice(
                &tickler,
                transaction.document(),
                clock,
            ));
            transaction.put(tickler.clone());
            shown.push(tickler);
        }
    }
    let operation = if outcome == Outcome::Skipped {
        Operation::Skip
    } else {
        Operation::Complete
    };
    let reply = context.commit(transaction, operation, Completed, shown)?;
    Ok(reply.with_notices(notices))
}

/// Why nothing was finished.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CompleteError {
    #[error(
        "{} was finished within the hour, and is next due on {}; to finish that one too, give its \
         id, {}",
        quote(&.next.title), .day.strftime(DATE_FORMAT), .next.id.as_argument()
    )]
    JustCompleted { next: Label, day: jiff::civil::Date },
}

impl Notice {
    fn already_complete(tickler: Option<Label>, has_new_note: bool) -> Self {
        let subject = tickler.map_or_else(|| "It".to_owned(), |tickler| tickler.to_string());
        let nothing = if has_new_note {
            "nothing else"
        } else {
            "nothing"
        };
        Self::new(format!(
            "{subject} was already complete; {nothing} changed."
        ))
    }

    fn answered_late(tickler: Label, due: Due, earlier: Outcome, clock: &Clock) -> Self {
        Self::new(format!(
            "{tickler} was due {}, and had been recorded as {}.",
            due.show(&clock.local),
            earlier.name()
        ))
    }
}

/// The result of `complete`. Each finished tickler is followed by its successor.
pub struct Completed;

impl CommandResult for Completed {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        for group in text.reply.ticklers.chunk_by(|_, next| next.is_pending()) {
            let finished = &group[0];
            let verb = if finished.state.is_skipped() {
                "Skipped"
            } else {
                "Marked complete"
            };
            writeln!(out, "{verb}: {}", text.name(finished))?;
            text.write_successors(out, &group[1..])?;
        }
        Ok(())
    }

    fn form(&self) -> Form {
        Form::Changed
    }
}

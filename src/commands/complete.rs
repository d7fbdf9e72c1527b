//! `complete`: finishes ticklers, and adds the next occurrence of each series.

use std::fmt;
use std::fmt::Formatter;

use jiff::{SignedDuration, Timestamp};

use super::changes::add_note;
use super::{Context, Targets, successors};
use crate::language::When;
use crate::model::{Label, Outcome, Tickler};
use crate::render::tickler::due_for_person;
use crate::render::{CommandResult, Form, Reply, Text};
use crate::store::Transaction;
use crate::store::change_log::Operation;
use crate::time::Clock;
use crate::util::error::{Error, Result};
use crate::util::notice::Notice;
use crate::util::text::quote;

/// A second skip of a series by its name within this time is treated as a repeat of the first.
const REPEATED_WITHIN: SignedDuration = SignedDuration::from_hours(1);

/// A name means an occurrence that is not due yet only if that is this many times nearer than an
/// unanswered one.
const NEARER_THAN_OPEN: i32 = 3;

#[derive(Debug)]
pub struct Complete {
    pub targets: Targets,
    pub outcome: Outcome,
    /// When they were finished, if not now.
    pub at: Option<When>,
    pub note: Option<String>,
}

pub fn complete(context: &Context, request: &Complete) -> Result<Reply<Completed>> {
    let mut transaction = context.begin()?;
    let mut ticklers = request.targets.find(&mut transaction)?;
    for tickler in ticklers
        .iter_mut()
        .filter(|tickler| !request.targets.has_id_of(tickler))
    {
        if let Some(earlier) = meant_by_name(
            tickler,
            transaction.snapshot().ticklers(),
            request,
            &context.clock,
        )? {
            *tickler = earlier.clone();
        }
    }
    let at = request
        .at
        .as_ref()
        .map_or(context.clock.now, |when| when.at);
    let guesses = request
        .at
        .iter()
        .flat_map(|when| when.guesses.iter().copied().map(Notice::from));
    Ok(complete_found(
        context,
        transaction,
        ticklers,
        request.outcome,
        at,
        request.note.as_deref(),
    )?
    .with_notices(guesses))
}

/// Returns the earlier occurrence that a person means by a series' name, if the pending one is not
/// due yet.
///
/// This returns the earlier one if it is open to an answer and the due is not much nearer. It
/// refuses if the series' last completion is nearer than its due, since a second `done drops` would
/// take tonight's dose.
fn meant_by_name<'a>(
    pending: &Tickler,
    all: &'a [Tickler],
    request: &Complete,
    clock: &Clock,
) -> Result<Option<&'a Tickler>> {
    let at = request.at.as_ref().map_or(clock.now, |when| when.at);
    let Some(due) = pending
        .due()
        .instant()
        .filter(|&due| due > at && pending.series().is_some())
    else {
        return Ok(None);
    };
    let distance = |other: Timestamp| at.duration_until(other).abs();
    let still_open = all
        .iter()
        .filter(|other| pending.shares_series_with(other) && other.is_still_open());
    if let Some(latest) = still_open.max_by_key(|other| other.due()) {
        return Ok(Some(latest));
    }
    let finished = all.iter().filter(|other| {
        !other.is_pending()
            && other.progress.state.outcome() != Some(Outcome::Superseded)
            && pending.shares_series_with(other)
    });
    let time_of = |other: &Tickler| {
        other
            .due()
            .instant()
            .filter(|_| other.progress.can_be_answered())
            .unwrap_or(other.finished_at())
    };
    let nearest = finished.min_by_key(|other| distance(time_of(other)));
    // A successor is made when the occurrence before it is finished, which may be in the archive by
    // now.
    let made_at = pending
        .provenance
        .created_at
        .filter(|_| pending.series_id() != Some(&pending.id));
    if let Some(open) = nearest.filter(|nearest| nearest.progress.can_be_answered()) {
        return Ok(
            Some(open).filter(|open| distance(time_of(open)) / NEARER_THAN_OPEN <= distance(due))
        );
    }
    let Some(last_at) = nearest
        .map(time_of)
        .or(made_at)
        .filter(|&last_at| distance(last_at) <= distance(due))
    else {
        return Ok(None);
    };
    if request.outcome == Outcome::Skipped && distance(last_at) > REPEATED_WITHIN {
        return Ok(None);
    }
    Err(Error::refused(CompleteError::JustCompleted {
        next: pending.label(),
        last: clock.local.show(last_at),
        due: due_for_person(pending, clock),
    }))
}

pub fn complete_found(
    context: &Context,
    mut transaction: Transaction,
    ticklers: Vec<Tickler>,
    outcome: Outcome,
    at: Timestamp,
    note: Option<&str>,
) -> Result<Reply<Completed>> {
    let clock = &context.clock;
    let is_about_several = ticklers.len() > 1;
    let mut shown = Vec::new();
    let mut notices = Vec::new();
    for mut tickler in ticklers {
        // A request that is repeated must not repeat its note.
        let last_note = tickler.progress.log.last().map(|note| note.text.as_str());
        if tickler.is_pending() || last_note != note.map(str::trim) {
            notices.extend(add_note(&mut tickler, note, context.clock.now)?);
        }
        if tickler.is_pending() {
            shown.extend(successors::finish(
                &mut transaction,
                tickler,
                outcome,
                at,
                &mut notices,
            ));
        } else if let Some(earlier) = tickler
            .progress
            .state
            .outcome()
            .filter(|_| tickler.progress.can_be_answered())
        {
            notices.push(Notice::new(format!(
                "{tickler} was due {}, and had been recorded as {}.",
                tickler.due().show_briefly(clock),
                earlier.name(),
                tickler = tickler.label()
            )));
            notices.extend(successors::continuation_notice(
                &tickler,
                transaction.document(),
                clock,
            ));
            tickler.finish(outcome, at);
            if let Some(mut next) = transaction.document().continuation_of(&tickler).cloned() {
                next.progress.unanswered_before = next.progress.unanswered_before.saturating_sub(1);
                transaction.put(next);
            }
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
        "{} was last finished {last}, and is not due again until {due}\n\
         hint: to finish that one too, give its id, {}",
        quote(&next.title), next.id.as_argument()
    )]
    JustCompleted {
        next: Label,
        last: String,
        due: String,
    },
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
}

/// The result of `complete`. Each finished tickler is followed by its successor.
pub struct Completed;

impl CommandResult for Completed {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        for group in text.reply.ticklers.chunk_by(|_, next| next.is_pending()) {
            let finished = &group[0];
            let verb = if finished.progress.state.is_skipped() {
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

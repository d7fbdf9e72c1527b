//! `skip --on`: leaves one later day out of a series.

use std::fmt;
use std::fmt::Formatter;

use super::changes::add_note;
use super::{Context, Scheduler, Targets, successors};
use crate::language::{Phrase, Precision};
use crate::model::{Label, Outcome};
use crate::recur::Slot;
use crate::render::text::write_lines;
use crate::render::{CommandResult, Form, Reply, Text};
use crate::store::change_log::Operation;
use crate::time::DATE_FORMAT;
use crate::util::error::{Error, Field, Result, WithField};

/// Takes the slots on `day` out of each series that `targets` name. If the pending occurrence is
/// one of them, it is skipped.
pub fn skip_day(
    context: &Context,
    targets: &Targets,
    day: &Phrase,
    note: Option<&str>,
) -> Result<Reply<DaySkipped>> {
    let clock = &context.clock;
    let mut scheduler = Scheduler::new(clock);
    let mut transaction = context.begin()?;
    let mut shown = Vec::new();
    let mut lines = Vec::new();
    for mut tickler in targets.find(&mut transaction)? {
        let refuse = |error: SkipDayError| Error::input(Field::On, error);
        let name = tickler.label();
        let occurrence = tickler
            .occurrence()
            .filter(|occurrence| tickler.is_pending() && !occurrence.series().rule.after_done)
            .ok_or_else(|| refuse(SkipDayError::NoFixedDays(name.clone())))?;
        let series = occurrence.series();
        let when = day
            .resolve(&series.rule.zone, clock)
            .with_field(Field::On)?;
        scheduler.note_guesses(&when);
        let is_meant = |&slot: &Slot| {
            series.instant_of(slot) >= occurrence.slot_time()
                && (when.precision != Precision::TimeOfDay
                    || series.instant_of(slot) == Some(when.at))
        };
        let mut slots: Vec<Slot> = series
            .slots_on(when.date())
            .into_iter()
            .filter(is_meant)
            .collect();
        let shown_day = if when.precision == Precision::TimeOfDay {
            when.zone.show(when.at)
        } else {
            when.date().strftime(DATE_FORMAT).to_string()
        };
        if slots.is_empty() {
            return Err(refuse(SkipDayError::NoSlot(name, shown_day)));
        }
        let is_pending_one = slots
            .extract_if(.., |slot| *slot == occurrence.slot())
            .count()
            > 0;
        if let Some(occurrence) = tickler.timing.occurrence_mut() {
            occurrence.add_exceptions(&slots);
        }
        scheduler
            .notices
            .extend(add_note(&mut tickler, note, clock.now)?);
        lines.push(format!("Left out: {name} on {shown_day}"));
        if is_pending_one {
            shown.extend(successors::finish(
                &mut transaction,
                tickler,
                Outcome::Skipped,
                clock.now,
                &mut scheduler.notices,
            ));
        } else {
            transaction.put(tickler.clone());
            shown.push(tickler);
        }
    }
    Ok(context
        .commit(transaction, Operation::Skip, DaySkipped(lines), shown)?
        .with_notices(scheduler.notices))
}

#[derive(Debug, thiserror::Error)]
enum SkipDayError {
    #[error("{0} is not a pending series with fixed days\nhint: skip it without a day")]
    NoFixedDays(Label),
    #[error("{0} has no upcoming occurrence on {1}\nhint: the agenda shows its days")]
    NoSlot(Label, String),
}

/// The result of `skip --on`: a line for each series.
pub struct DaySkipped(pub Vec<String>);

impl CommandResult for DaySkipped {
    fn write(&self, out: &mut Formatter, _text: &Text) -> fmt::Result {
        write_lines(out, &self.0, String::clone)
    }

    fn form(&self) -> Form {
        Form::Saved
    }
}

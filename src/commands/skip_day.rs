//! Leaves later occurrences out of a series, as `skip --on` does.

use std::fmt;
use std::fmt::Formatter;

use jiff::Timestamp;

use super::changes::add_note;
use super::{Context, Scheduler, Targets, successors};
use crate::commands::Proposal;
use crate::language::{Phrase, Precision};
use crate::model::{Label, Outcome, Tickler, TicklerId};
use crate::recur::Slot;
use crate::render::text::write_lines;
use crate::render::{CommandResult, Form, Reply, Text};
use crate::store::change_log::Operation;
use crate::store::{Target, Transaction};
use crate::time::DATE_FORMAT;
use crate::util::error::{Error, Field, Result, WithField};
use crate::util::notice::Notice;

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
        let slots: Vec<Slot> = series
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
        scheduler
            .notices
            .extend(add_note(&mut tickler, note, clock.now)?);
        lines.push(format!("Left out: {name} on {shown_day}"));
        shown.extend(take_out(
            &mut transaction,
            tickler,
            slots,
            &mut scheduler.notices,
        ));
    }
    Ok(context
        .commit(transaction, Operation::Skip, DaySkipped(lines), shown)?
        .with_notices(scheduler.notices))
}

/// Takes `occurrences` out of the series whose pending tickler is `id`.
pub fn skip_occurrences(
    context: &Context,
    id: &TicklerId,
    occurrences: &[Tickler],
) -> Result<Reply<DaySkipped>> {
    let mut transaction = context.begin()?;
    let tickler = transaction.find(Target::Id(id))?.into_tickler()?;
    let days = occurrences
        .iter()
        .filter_map(Tickler::slot_time)
        .map(|at| context.clock.day_or_time(at));
    let line = match &days.collect::<Vec<_>>()[..] {
        [first, between @ .., last] => format!(
            "Left out: {}, {} times from {first} to {last}",
            tickler.label(),
            between.len() + 2
        ),
        one => format!("Left out: {} on {}", tickler.label(), one.concat()),
    };
    let slots = occurrences
        .iter()
        .filter_map(|later| Some(later.occurrence()?.slot()))
        .collect();
    let mut notices = Vec::new();
    let shown = take_out(&mut transaction, tickler, slots, &mut notices);
    Ok(context
        .commit(transaction, Operation::Skip, DaySkipped(vec![line]), shown)?
        .with_notices(notices))
}

/// Replaces a later `occurrence` of the series whose pending tickler is `id` with a one-off at `to`.
pub fn move_occurrence(
    context: &Context,
    id: &TicklerId,
    occurrence: &Tickler,
    to: Timestamp,
) -> Result<Reply<()>> {
    let mut transaction = context.begin()?;
    let tickler = transaction.find(Target::Id(id))?.into_tickler()?;
    let mut one_off = occurrence.clone().into_one_off(TicklerId::random());
    one_off.postpone(to.into());
    let mut notices = context.review(Proposal {
        run_options: Default::default(),
        before: Some(&tickler),
        after: &one_off,
        names_channel: false,
    })?;
    take_out(
        &mut transaction,
        tickler,
        Vec::from_iter(occurrence.occurrence().map(|later| later.slot())),
        &mut notices,
    );
    transaction.put(one_off.clone());
    Ok(context
        .commit(transaction, Operation::Edit, (), vec![one_off])?
        .with_notices(notices))
}

/// Takes `slots` out of the series of `tickler`, and returns the ticklers to show.
fn take_out(
    transaction: &mut Transaction,
    mut tickler: Tickler,
    mut slots: Vec<Slot>,
    notices: &mut Vec<Notice>,
) -> Vec<Tickler> {
    let mut is_pending_one = false;
    if let Some(occurrence) = tickler.timing.occurrence_mut() {
        is_pending_one = slots
            .extract_if(.., |slot| *slot == occurrence.slot())
            .count()
            > 0;
        occurrence.add_exceptions(&slots);
    }
    if is_pending_one {
        let now = transaction.clock().now;
        return successors::finish(transaction, tickler, Outcome::Skipped, now, notices);
    }
    transaction.put(tickler.clone());
    vec![tickler]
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

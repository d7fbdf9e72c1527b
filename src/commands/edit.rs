//! `edit` and `note`: changes what was named, and leaves the rest.

use jiff::civil::Time;

use super::changes::{Changes, add_note};
use super::context::Context;
use super::patch::Patch;
use super::reply::{Reply, ReplyKind};
use super::scheduling::Scheduler;
use super::series;
use crate::error::{Error, Field, InputError, Result};
use crate::model::{Channel, Tickler};
use crate::notice::Notice;
use crate::recur::Rule;
use crate::store::change_log::Operation;
use crate::store::{Document, Target, condition_state};
use crate::time::{Precision, When};

/// A request to change one tickler.
#[derive(Debug)]
pub struct Edit {
    /// An id, a key, or words of a title.
    pub target: String,
    pub changes: Changes,
}

/// Changes one tickler.
pub fn edit(context: &Context, request: &Edit) -> Result<Reply> {
    let Context { store, clock, .. } = context;
    let changes = &request.changes;
    let mut scheduler = Scheduler::new(clock);
    let mut transaction = context.begin()?;
    let before = transaction
        .find(Target::IdOrName(&request.target))?
        .into_tickler()?;

    let mut tickler = before.clone();
    changes.apply_text(&mut tickler)?;
    if !changes.channel.is_keep() {
        set_channel(
            &mut tickler,
            changes.channel.value().cloned().unwrap_or_default(),
        );
    }
    changes.apply_nag(&mut tickler)?;
    if changes.due.is_some() || changes.zone.is_some() || !changes.recur.is_keep() {
        series::ensure_can_reopen(&before, transaction.document())?;
        reschedule(&mut tickler, changes, &mut scheduler)?;
    }
    scheduler.set_end_and_advance(&mut tickler, changes)?;
    changes.apply_condition(&mut tickler)?;
    scheduler
        .notices
        .extend(add_note(&mut tickler, changes.note.as_deref(), clock.now)?);
    changes.remember_typed_due(&mut tickler);
    if !changes.key.is_keep() || !changes.project.is_keep() {
        ensure_key_is_free(&tickler, transaction.document())?;
    }

    if tickler == before {
        scheduler.notices.push(Notice::Unchanged);
    } else if tickler.is_pending() {
        scheduler.review_series(&tickler);
        if !changes.condition.is_keep() && condition_state::is_untested(store, &tickler, clock) {
            scheduler
                .notices
                .push(Notice::ConditionsUntested(tickler.label()));
        }
    } else {
        scheduler.notices.push(Notice::StaysDone);
    }
    let ticklers = series::save_and_advance(&mut transaction, tickler, &mut scheduler.notices);
    let reply = context.commit(transaction, Operation::Edit, ReplyKind::Edited, ticklers)?;
    Ok(reply.with_notices(scheduler.notices))
}

/// Whoever picks a tickler's channel on this machine vouches for its text, but not for the
/// conversation that it names.
fn set_channel(tickler: &mut Tickler, channel: Channel) {
    tickler.set_channel(channel);
    if tickler.bookkeeping.source.take().is_some() {
        tickler.origin = None;
    }
}

fn ensure_key_is_free(tickler: &Tickler, document: &Document) -> Result<()> {
    match document
        .ticklers
        .iter()
        .find(|other| tickler.shares_key_with(other))
    {
        Some(holder) => Err(Error::input(
            Field::Key,
            InputError::KeyTaken(holder.label()),
        )),
        None => Ok(()),
    }
}

fn reschedule(tickler: &mut Tickler, changes: &Changes, scheduler: &mut Scheduler) -> Result<()> {
    let was_pending = tickler.is_pending();
    if matches!(changes.recur, Patch::Clear) {
        tickler.end_series();
    }
    if scheduler.schedule_repeat(tickler, changes)? {
        scheduler.review_due(tickler);
    } else if !move_or_change_rule(tickler, changes, scheduler)? {
        return Ok(());
    }
    // Whoever gives a new time wants to hear of the tickler then.
    if tickler.is_exhausted() {
        tickler.fires.nag_count = 0;
    }
    if !was_pending {
        scheduler.notices.push(Notice::Reopened);
    }
    Ok(())
}

/// Returns whether `changes` gave a new due or a new rule.
fn move_or_change_rule(
    tickler: &mut Tickler,
    changes: &Changes,
    scheduler: &mut Scheduler,
) -> Result<bool> {
    let present_rule = tickler.series().map(|series| series.rule.clone());
    let rule = scheduler.rule(changes, present_rule.as_ref())?;
    match (scheduler.due(changes, rule.as_ref())?, rule) {
        (Some(due), rule) => {
            let first = at_hour_of_series(tickler, &due, rule.as_ref()).unwrap_or(due);
            scheduler.schedule(tickler, &first, rule)?;
            scheduler.review_due(tickler);
        }
        (None, None) if changes.zone.is_some() => {
            return Err(Error::input(Field::Zone, InputError::ZoneAlone));
        }
        (None, Some(rule)) if Some(&rule) != present_rule.as_ref() => {
            let has_new_pattern = changes
                .recur
                .value()
                .is_some_and(|recur| recur.pattern.is_some());
            change_rule(tickler, rule, has_new_pattern, scheduler)?;
        }
        (None, _) => return Ok(false),
    }
    Ok(true)
}

/// "Move it to Thursday" keeps a series at its hour. Returns `None` if `due` has a time of its own,
/// or the series has none.
fn at_hour_of_series(tickler: &Tickler, due: &When, rule: Option<&Rule>) -> Option<When> {
    let hour = tickler.series()?.start.time();
    let series_is_all_day = tickler.schedule.all_day() && hour == Time::MIN;
    if series_is_all_day || !due.is_all_day() {
        return None;
    }
    When::from_wall(due.date().to_datetime(hour), &rule?.zone)
}

/// With no new due, the series starts again from this occurrence's slot. A snooze does not become
/// the series' time of day, but it still holds for this occurrence.
fn change_rule(
    tickler: &mut Tickler,
    mut rule: Rule,
    has_new_pattern: bool,
    scheduler: &mut Scheduler,
) -> Result<()> {
    let mut first = When::exactly(tickler.due(), &rule.zone);
    let mut snoozed_until = None;
    if let Some(occurrence) = tickler.occurrence() {
        let series = occurrence.series();
        first = When::from_wall(series.wall_of(occurrence.slot()), &rule.zone).unwrap_or(first);
        snoozed_until = occurrence.snoozed_until();
        if !has_new_pattern && !rule.after_done {
            rule.pattern = series.pattern_from(occurrence.slot());
        }
    }
    if tickler.schedule.all_day() && first.wall_in(&rule.zone).time() == Time::MIN {
        first.precision = Precision::Day;
    }
    scheduler.schedule(tickler, &first, Some(rule))?;
    if let Some(until) = snoozed_until {
        tickler.schedule.move_to(until.max(tickler.due()));
    }
    Ok(())
}

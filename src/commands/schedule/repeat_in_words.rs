//! Gives a tickler the series that its due describes in words.

use jiff::civil::{Date, DateTime};

use super::{ScheduleError, Scheduler, repeats_current_rule};
use crate::commands::Changes;
use crate::language::{DAYS_SEARCHED, Guess, Phrase, Precision, Recurrence, When};
use crate::model::Tickler;
use crate::recur::{Pattern, Rule, RuleError, Series, Slot};
use crate::util::error::{Error, Field, Result, WithField};
use crate::util::notice::Notice;

/// Two rules agree if this many of their first slots do.
const SLOTS_COMPARED: usize = 60;

impl Scheduler<'_> {
    /// Starts the series that the due of `changes` describes. Returns false if the due is not a
    /// repeat.
    pub fn schedule_repeat(&mut self, tickler: &mut Tickler, changes: &Changes) -> Result<bool> {
        let current = tickler.series().map(|series| series.rule.clone());
        let recur = changes.recur.value().cloned().unwrap_or_default();
        let named_zone = changes
            .zone
            .as_ref()
            .map(|named| &named.zone)
            .or(recur.zone.as_ref());
        let zone = named_zone
            .or(current.as_ref().map(|rule| &rule.zone))
            .unwrap_or(&self.clock.local);
        let Some(recurrence) = changes
            .due
            .as_ref()
            .and_then(|due| due.recurrence(zone, self.clock))
        else {
            return Ok(false);
        };
        let mut recurrence = recurrence.with_field(Field::Due)?;
        recurrence.zone = self
            .storable_zone(Some(&recurrence.zone))
            .with_field(Field::SeriesZone)?;
        if recur.after_done == Some(false) && recurrence.after_done {
            return Err(RuleError::WordsDisagree.into());
        }
        recurrence.after_done |= recur.after_done == Some(true);
        let mut lead = recurrence
            .lead
            .clone()
            .or(current.and_then(|rule| rule.lead));
        recur.lead.apply(&mut lead);
        let rule = Rule::from_recurrence(&recurrence)?.with_lead(lead);

        let (series, slot) = begin(rule.clone(), &recurrence)
            .ok_or(ScheduleError::NoSlotFromThen)
            .with_field(Field::Due)?;
        let last_day = last_day(&series, slot, &recurrence)?;
        let mut first = When::from_wall(series.wall_of(slot), &rule.zone)
            .ok_or(ScheduleError::NoSlotFromThen)
            .with_field(Field::Due)?;
        if recurrence.is_all_day() {
            first.precision = Precision::Day;
        }
        if recur.pattern.is_some() || recur.interval.is_some() || recur.zone.is_some() {
            let by_fields = self.rule(changes, Some(&rule))?;
            ensure_agreement(&series, slot, by_fields, &first)?;
        }
        if last_day.is_some() && !recur.ends.is_keep() {
            return Err(Error::input(Field::Ends, RuleError::WordsDisagree));
        }

        if let Some(phrase) = changes.due.as_ref().filter(|_| named_zone.is_none()) {
            self.note_other_zone(phrase, &first);
        }
        if repeats_current_rule(tickler, &series, changes) && recurrence.count.is_none() {
            recurrence.guesses.clear();
        } else {
            self.schedule(tickler, Some(&first), Some(rule))?;
        }
        if let Some(occurrence) = tickler.timing.occurrence_mut() {
            occurrence.set_last_day(last_day.or(occurrence.series().ends));
            occurrence.add_exceptions(&series.except);
        }
        let is_phase_guessed = recurrence.has_open_phase()
            && tickler
                .series()
                .is_some_and(|started| started.anchor == series.anchor)
            && !changes.due.as_ref().is_some_and(Phrase::names_its_start);
        recurrence
            .guesses
            .extend(is_phase_guessed.then_some(Guess::CountedFrom {
                first: first.date(),
            }));
        self.notices
            .extend(recurrence.guesses.into_iter().map(Notice::from));
        Ok(true)
    }
}

/// Starts the series, and returns its first slot that is not excepted.
fn begin(rule: Rule, recurrence: &Recurrence) -> Option<(Series, Slot)> {
    let mut from = recurrence.earliest;
    // A plain yearly rule takes its date from its start.
    if let (Pattern::Yearly, &[month], &[day]) = (
        &rule.pattern,
        recurrence.days.months.as_slice(),
        recurrence.days.month_days.as_slice(),
    ) {
        let mut days = from.series(jiff::Span::new().days(1)).take(DAYS_SEARCHED);
        from = days.find(|wall| wall.month() == month && wall.day() == day)?;
    }
    let (mut series, first) = Series::begin(rule, &When::from_wall(from, &recurrence.zone)?)?;
    series.except = recurrence
        .except_dates
        .iter()
        .flat_map(|&date| series.slots_on(date))
        .collect();
    let slot = slots_from(&series, first).find(|slot| !series.except.contains(slot))?;
    Some((series, slot))
}

fn slots_from(series: &Series, first: Slot) -> impl Iterator<Item = Slot> {
    let later = series
        .instant_of(first)
        .into_iter()
        .flat_map(move |at| series.slots_following(first, at));
    std::iter::once(first).chain(later)
}

/// Returns the series' last day. A plain rule has no count, so it ends on the day of its last
/// occurrence.
fn last_day(series: &Series, first: Slot, recurrence: &Recurrence) -> Result<Option<Date>> {
    match recurrence.count {
        Some(_) if series.rule.after_done => Err(RuleError::CountAfterDone.into()),
        Some(count) if !matches!(series.rule.pattern, Pattern::Rrule(_)) => {
            let last = slots_from(series, first).take(count as usize).last();
            Ok(last.map(|slot| series.wall_of(slot).date()))
        }
        _ => Ok(recurrence.last_day),
    }
}

fn ensure_agreement(
    series: &Series,
    slot: Slot,
    by_fields: Option<Rule>,
    first: &When,
) -> Result<()> {
    let walls = |series: &Series, slot: Slot| -> Vec<DateTime> {
        let plain = Series {
            except: Vec::new(),
            ..series.clone()
        };
        slots_from(&plain, slot)
            .take(SLOTS_COMPARED)
            .map(|slot| plain.wall_of(slot))
            .collect()
    };
    match by_fields.and_then(|rule| Series::begin(rule, first)) {
        Some((other, other_slot))
            if other.rule.zone == series.rule.zone
                && walls(&other, other_slot) == walls(series, slot) =>
        {
            Ok(())
        }
        _ => Err(RuleError::WordsDisagree.into()),
    }
}

//! What a new due or a new rule does to a tickler that has one already.

use jiff::civil::{Date, Time};

use super::{Changes, Patch, ScheduleError, Scheduler, repeats_current_rule};
use crate::commands::DueChange;
use crate::commands::schedule::reopened_notice;
use crate::commands::successors::moved_past_slots_notice;
use crate::language::{Phrase, Precision, When};
use crate::model::Tickler;
use crate::recur::{Rule, Series};
use crate::time::{Clock, DATE_FORMAT, Zone};
use crate::util::error::{Error, Field, Result, WithField};
use crate::util::notice::Notice;

impl Scheduler<'_> {
    /// Gives the tickler the due and the rule that `changes` ask for.
    pub fn reschedule(
        &mut self,
        tickler: &mut Tickler,
        changes: &Changes,
        due_change: DueChange,
    ) -> Result<()> {
        let was_pending = tickler.is_pending();
        if matches!(changes.recur, Patch::Clear) {
            tickler.timing.end_series();
        }
        if due_change == DueChange::MoveOccurrence && tickler.series().is_some() {
            self.move_occurrence(tickler, changes)?;
        } else {
            let before = tickler.timing.schedule.clone();
            let has_moved = if self.schedule_repeat(tickler, changes)? {
                tickler.timing.schedule != before
            } else {
                self.move_or_change_rule(tickler, changes, due_change)?
            };
            if !has_moved {
                return Ok(());
            }
            self.review_due(tickler);
        }
        // A new time means that the user wants to be reminded then, even by an exhausted nag.
        if tickler.is_exhausted() {
            tickler.progress.fires.nag_count = 0;
        }
        if !was_pending {
            self.notices.push(reopened_notice());
        }
        Ok(())
    }

    fn move_occurrence(&mut self, tickler: &mut Tickler, changes: &Changes) -> Result<()> {
        let Some(phrase) = &changes.due else {
            return Ok(());
        };
        let zone = changes
            .zone
            .as_ref()
            .map_or(tickler.timing.zone(self.clock), |named| &named.zone)
            .clone();
        let due = self
            .resolve_keeping(
                phrase,
                &zone,
                Kept::of_arrival(tickler, &zone, self.clock),
                Field::Due,
            )?
            .ok_or(ScheduleError::SomedayInSeries)
            .with_field(Field::Due)?;
        tickler.postpone(due.at.into());
        tickler.progress.fires.warned_at = None;
        self.notices
            .extend(moved_past_slots_notice(tickler, self.clock));
        self.review_due(tickler);
        Ok(())
    }

    /// Returns whether `changes` gave a new due or a new rule.
    fn move_or_change_rule(
        &mut self,
        tickler: &mut Tickler,
        changes: &Changes,
        due_change: DueChange,
    ) -> Result<bool> {
        let current_rule = tickler.series().map(|series| series.rule.clone());
        let rule = self.rule(changes, current_rule.as_ref())?;
        let kept = self
            .kept_by(tickler)
            .filter(|_| due_change != DueChange::Replace);
        match (&changes.due, rule) {
            (Some(phrase), rule) => {
                let zone = self.zone_of_due(changes, rule.as_ref());
                let due = self.resolve_keeping(phrase, &zone, kept, Field::Due)?;
                let asked = due
                    .as_ref()
                    .zip(rule.clone())
                    .and_then(|(due, rule)| Series::begin(rule, due));
                if asked.is_some_and(|(asked, _)| {
                    repeats_current_rule(tickler, &asked, changes)
                        && asked.start.time() == kept.and_then(|kept| kept.hour).unwrap_or_default()
                }) && !tickler.timing.is_snoozed()
                {
                    return Ok(false);
                }
                if current_rule.is_some() && changes.recur.is_keep() {
                    self.notices.push(Notice::about_arguments(
                        "The whole series moved. To move one occurrence, undo this and give \
                         --only.",
                    ));
                }
                self.schedule(tickler, due.as_ref(), rule)?;
            }
            (None, None) if changes.zone.is_some() => {
                return Err(Error::input(Field::Zone, ScheduleError::ZoneAlone));
            }
            (None, Some(rule)) if Some(&rule) != current_rule.as_ref() => {
                let has_new_pattern = changes
                    .recur
                    .value()
                    .is_some_and(|recur| recur.pattern.is_some());
                self.change_rule(tickler, rule, has_new_pattern)?;
            }
            (None, _) => return Ok(false),
        }
        Ok(true)
    }

    /// Returns the day and the hour that a new due keeps if it names none. A series keeps its own
    /// hour, and not that of a snooze.
    fn kept_by(&self, tickler: &Tickler) -> Option<Kept> {
        if let Some(occurrence) = tickler.occurrence() {
            let hour = occurrence.series().start.time();
            let is_all_day = occurrence.is_in_all_day_series();
            return Some(Kept {
                day: occurrence.date(),
                hour: (!is_all_day).then_some(hour),
            });
        }
        Kept::of_arrival(tickler, &self.clock.local, self.clock).filter(|_| tickler.is_pending())
    }

    /// Like [`Self::resolve_due`], but "make it 3pm" keeps a day that is after today, and "move it
    /// to Thursday" keeps the hour.
    pub fn resolve_keeping(
        &mut self,
        phrase: &Phrase,
        zone: &Zone,
        kept: Option<Kept>,
        field: Field,
    ) -> Result<Option<When>> {
        let Some(Kept { day, hour }) = kept else {
            return self.resolve_due(phrase, zone, field);
        };
        let keeps_day = day > zone.wall(self.clock.now).date() && phrase.is_time_of_day_alone();
        if keeps_day {
            let when = phrase
                .on_day(day)
                .resolve(zone, self.clock)
                .with_field(field)?;
            self.note_other_zone(phrase, &when);
            self.note_guesses(&when);
            self.notices.push(Notice::new(format!(
                "Kept the day, {}; for another, name it.",
                day.strftime(DATE_FORMAT)
            )));
            return Ok(Some(when));
        }
        let due = self.resolve_due(phrase, zone, field)?;
        let (Some(new_day), Some(hour)) = (due.as_ref().filter(|due| due.is_all_day()), hour)
        else {
            return Ok(due);
        };
        Ok(When::from_wall(new_day.date().to_datetime(hour), &new_day.zone).or(due))
    }

    /// Restarts the series from this occurrence's slot under a new rule. A snooze still applies to
    /// this occurrence, but does not become the series' time of day.
    fn change_rule(
        &mut self,
        tickler: &mut Tickler,
        mut rule: Rule,
        has_new_pattern: bool,
    ) -> Result<()> {
        let due = tickler
            .timing
            .schedule
            .due()
            .instant()
            .ok_or(ScheduleError::SomedayInSeries)
            .with_field(Field::Due)?;
        let mut first = When::exactly(due, &rule.zone);
        let mut snoozed_until = None;
        if let Some(occurrence) = tickler.occurrence() {
            let series = occurrence.series();
            first = When::from_wall(series.wall_of(occurrence.slot()), &rule.zone).unwrap_or(first);
            snoozed_until = occurrence.snoozed_until();
            if !has_new_pattern && !rule.after_done {
                rule.pattern = series.pattern_from(occurrence.slot());
            }
        }
        if tickler.timing.schedule.all_day() && first.wall_in(&rule.zone).time() == Time::MIN {
            first.precision = Precision::Day;
        }
        self.schedule(tickler, Some(&first), Some(rule))?;
        if let Some(until) = snoozed_until {
            tickler
                .timing
                .schedule
                .move_to(tickler.timing.schedule.due().max(until.into()));
        }
        Ok(())
    }
}

/// The parts of a tickler's current time that a new due may leave unsaid.
#[derive(Clone, Copy)]
pub struct Kept {
    day: Date,
    /// `None` for an all-day tickler.
    hour: Option<Time>,
}

impl Kept {
    /// Returns the day and the hour of the tickler's current due in `zone`. An hour that nobody
    /// chose gives way to the morning if it is a quiet one.
    pub fn of_arrival(tickler: &Tickler, zone: &Zone, clock: &Clock) -> Option<Self> {
        let due = tickler.timing.schedule.due().instant()?;
        let wall = zone.wall(due);
        if let Some(day) = tickler
            .timing
            .whole_day(clock)
            .filter(|_| tickler.due() == due)
        {
            return Some(Self { day, hour: None });
        }
        let is_unwelcome = tickler.timing.is_due_counted && clock.after_quiet_hours(due) > due;
        Some(Self {
            day: wall.date(),
            hour: Some(if is_unwelcome {
                clock.day_parts.morning
            } else {
                wall.time()
            }),
        })
    }
}

//! What a new due or a new rule does to a tickler that has one already.

use jiff::civil::{Date, Time};

use super::{Changes, Patch, ScheduleError, Scheduler};
use crate::commands::DueChange;
use crate::error::{Error, Field, Result, WithField};
use crate::model::Tickler;
use crate::notice::Notice;
use crate::recur::Rule;
use crate::time::{DATE_FORMAT, Phrase, Precision, When};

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
            tickler.end_series();
        }
        if due_change == DueChange::MoveOccurrence && tickler.series().is_some() {
            self.move_occurrence(tickler, changes)?;
        } else if self.schedule_repeat(tickler, changes)? {
            self.review_due(tickler);
        } else if !self.move_or_change_rule(tickler, changes, due_change)? {
            return Ok(());
        }
        // Whoever gives a new time wants to hear of the tickler then.
        if tickler.is_exhausted() {
            tickler.fires.nag_count = 0;
        }
        if !was_pending {
            self.notices.push(Notice::reopened());
        }
        Ok(())
    }

    fn move_occurrence(&mut self, tickler: &mut Tickler, changes: &Changes) -> Result<()> {
        let rule = tickler.series().map(|series| series.rule.clone());
        let (Some(present), Some(phrase)) = (tickler.due().instant(), &changes.due) else {
            return Ok(());
        };
        let wall = tickler.zone(self.clock).wall(present);
        let kept = Kept {
            day: wall.date(),
            hour: (!tickler.is_all_day(self.clock)).then(|| wall.time()),
        };
        let due = self
            .due_keeping(phrase, changes, rule.as_ref(), Some(kept))?
            .ok_or(ScheduleError::SomedayInSeries)
            .with_field(Field::Due)?;
        tickler.postpone(due.at.into());
        tickler.fires.warned_at = None;
        let passed = tickler.slots_passed_by(due.at);
        if !passed.is_empty() && tickler.series().is_some_and(|series| !series.catch_up) {
            self.notices
                .push(Notice::moved_past_slots(passed, self.clock));
        }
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
        let present_rule = tickler.series().map(|series| series.rule.clone());
        let rule = self.rule(changes, present_rule.as_ref())?;
        let kept = self
            .kept_by(tickler)
            .filter(|_| due_change != DueChange::Replace);
        match (&changes.due, rule) {
            (Some(phrase), rule) => {
                let due = self.due_keeping(phrase, changes, rule.as_ref(), kept)?;
                if present_rule.is_some() && changes.recur.is_keep() {
                    self.notices.push(Notice::new(
                        "The whole series moved. To move one occurrence, undo this and give \
                         --only (only).",
                    ));
                }
                self.schedule(tickler, due.as_ref(), rule)?;
                self.review_due(tickler);
            }
            (None, None) if changes.zone.is_some() => {
                return Err(Error::input(Field::Zone, ScheduleError::ZoneAlone));
            }
            (None, Some(rule)) if Some(&rule) != present_rule.as_ref() => {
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
        let wall = self.clock.local.wall(
            tickler
                .schedule
                .due()
                .instant()
                .filter(|_| tickler.is_pending())?,
        );
        Some(
            match tickler
                .whole_day(self.clock)
                .filter(|_| tickler.due() == tickler.schedule.due())
            {
                Some(day) => Kept { day, hour: None },
                None => Kept {
                    day: wall.date(),
                    hour: Some(wall.time()),
                },
            },
        )
    }

    /// Like [`Self::due`], but "make it 3pm" keeps a day that is after today, and "move it to
    /// Thursday" keeps the hour.
    fn due_keeping(
        &mut self,
        phrase: &Phrase,
        changes: &Changes,
        rule: Option<&Rule>,
        kept: Option<Kept>,
    ) -> Result<Option<When>> {
        let Some(Kept { day, hour }) = kept else {
            return self.due(phrase, changes, rule);
        };
        let zone = rule.map_or(&self.clock.local, |rule| &rule.zone);
        let keeps_day = day > zone.wall(self.clock.now).date() && phrase.is_time_of_day_alone();
        if let Some(start_of_day) = zone.start_of_day(day).filter(|_| keeps_day) {
            let clock = self.clock.at(start_of_day);
            let mut on_that_day = Scheduler::new(&clock);
            let due = on_that_day.due(phrase, changes, rule)?;
            self.notices.append(&mut on_that_day.notices);
            self.notices.push(Notice::kept_day(day));
            return Ok(due);
        }
        let due = self.due(phrase, changes, rule)?;
        let (Some(new_day), Some(hour)) = (due.as_ref().filter(|due| due.is_all_day()), hour)
        else {
            return Ok(due);
        };
        self.notices.push(Notice::kept_hour(hour));
        Ok(When::from_wall(new_day.date().to_datetime(hour), zone).or(due))
    }

    /// With no new due, the series starts again from this occurrence's slot. A snooze does not
    /// become the series' time of day, but it still holds for this occurrence.
    fn change_rule(
        &mut self,
        tickler: &mut Tickler,
        mut rule: Rule,
        has_new_pattern: bool,
    ) -> Result<()> {
        let due = tickler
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
        if tickler.schedule.all_day() && first.wall_in(&rule.zone).time() == Time::MIN {
            first.precision = Precision::Day;
        }
        self.schedule(tickler, Some(&first), Some(rule))?;
        if let Some(until) = snoozed_until {
            tickler
                .schedule
                .move_to(tickler.schedule.due().max(until.into()));
        }
        Ok(())
    }
}

/// The parts of a tickler's present time that a new due may leave unsaid.
#[derive(Clone, Copy)]
struct Kept {
    day: Date,
    /// `None` for an all-day tickler.
    hour: Option<Time>,
}

impl Notice {
    fn kept_day(day: Date) -> Self {
        Self::new(format!(
            "Kept the day, {}; for another, name it.",
            day.strftime(DATE_FORMAT)
        ))
    }

    fn kept_hour(hour: Time) -> Self {
        Self::new(format!(
            "Kept the time of day, {}; for another, name it.",
            hour.strftime("%H:%M")
        ))
    }
}

//! When a tickler is due.

use jiff::Timestamp;
use jiff::civil::Date;

use super::{Due, Occurrence, Pause, Schedule, Wait};
use crate::language::Duration;
use crate::recur::Series;
use crate::time::{Clock, Zone};

/// Everything that determines when a tickler comes due, warns and expires.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timing {
    pub schedule: Schedule,
    /// Whether the due is relative, as in `in 3 hours`, so that nobody chose its time of day.
    pub is_due_counted: bool,
    pub snoozes: Option<Box<Snoozes>>,
    pub wait: Option<Box<Wait>>,
    /// How long before the due each heads-up comes.
    pub warn: Vec<Duration>,
    /// How long after the due the tickler expires.
    pub expires: Option<Box<Duration>>,
    pub pauses: Vec<Pause>,
}

/// How often a tickler has been put off since it was given its due.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snoozes {
    pub count: u32,
    /// The due before the first snooze. For an occurrence, that is its scheduled time.
    pub first_due: Due,
}

impl Timing {
    /// Returns when the tickler comes due: at the time that its [`Schedule`] gives, or at the end
    /// of the pause which that falls in.
    pub fn due(&self) -> Due {
        match self.schedule.due() {
            Due::At(at) => Due::At(self.after_pauses(at).unwrap_or(at)),
            Due::Someday => Due::Someday,
        }
    }

    /// Whether the tickler has no date yet.
    pub fn is_undated(&self) -> bool {
        matches!(self.schedule, Schedule::Undated)
    }

    /// Returns the tickler's place in its series, unless it is a one-off.
    pub fn occurrence(&self) -> Option<&Occurrence> {
        match &self.schedule {
            Schedule::Once { .. } | Schedule::Undated => None,
            Schedule::Series(occurrence) => Some(occurrence),
        }
    }

    pub fn occurrence_mut(&mut self) -> Option<&mut Occurrence> {
        match &mut self.schedule {
            Schedule::Once { .. } | Schedule::Undated => None,
            Schedule::Series(occurrence) => Some(occurrence),
        }
    }

    pub fn series(&self) -> Option<&Series> {
        self.occurrence().map(Occurrence::series)
    }

    /// Returns the zone in which the tickler's days are counted.
    pub fn zone<'a>(&'a self, clock: &'a Clock) -> &'a Zone {
        self.series()
            .map_or(&clock.local, |series| &series.rule.zone)
    }

    /// Returns the day that the tickler is due on, if it has a day and no time. A pause that ends
    /// with a day defers a tickler to that day as a whole.
    pub fn whole_day(&self, clock: &Clock) -> Option<Date> {
        let due = self.due().instant()?;
        if self.schedule.due() != due {
            return clock.local.day_starting_at(due);
        }
        let by_zone = || self.zone(clock).day_starting_at(due);
        self.schedule
            .all_day()
            .then(|| self.schedule.own_date().or_else(by_zone))?
    }

    pub fn is_all_day(&self, clock: &Clock) -> bool {
        self.whole_day(clock).is_some()
    }

    /// Returns the instant to show as the due. An all-day tickler shows the start of its own date,
    /// in whatever zone it is read.
    pub fn shown_due(&self, clock: &Clock) -> Due {
        let start_of_day = self
            .whole_day(clock)
            .and_then(|day| clock.local.start_of_day(day));
        start_of_day.map_or(self.due(), Due::At)
    }

    /// Returns how often the tickler has been put off.
    pub fn snooze_count(&self) -> u32 {
        self.snoozes.as_ref().map_or(0, |snoozes| snoozes.count)
    }

    /// Returns the instant of the tickler's slot, unless it is a one-off.
    pub fn slot_time(&self) -> Option<Timestamp> {
        self.occurrence()?.slot_time()
    }
}

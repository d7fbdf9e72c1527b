//! When a tickler comes due.

use jiff::Timestamp;
use jiff::civil::{Date, Time};

use super::{Due, TicklerId};
use crate::language::When;
use crate::recur::{OnMiss, Series, Slot};
use crate::time::Zone;

/// When a tickler comes due.
#[derive(Clone, Debug, PartialEq)]
pub enum Schedule {
    /// A one-off. A snooze simply moves it.
    Once {
        at: Timestamp,
        /// Whether it was given a day and no time.
        all_day: bool,
        /// The day that it was given, which holds in any zone. A record that a person wrote may
        /// lack it.
        date: Option<Date>,
    },
    Series(Box<Occurrence>),
    /// It has no date yet, and is never due.
    Undated,
}

impl Default for Schedule {
    fn default() -> Self {
        Self::once(Timestamp::UNIX_EPOCH.into(), false)
    }
}

impl Schedule {
    pub fn once(due: Due, all_day: bool) -> Self {
        match due {
            Due::At(at) => Self::Once {
                at,
                all_day,
                date: None,
            },
            Due::Someday => Self::Undated,
        }
    }

    /// Creates the schedule of a one-off for a time that was understood.
    pub fn at(when: &When) -> Self {
        let mut schedule = Self::once(when.at.into(), false);
        schedule.set_all_day(when.is_all_day(), &when.zone);
        schedule
    }

    /// Returns when the tickler comes due if no pause defers it.
    pub fn due(&self) -> Due {
        match self {
            Self::Undated => Due::Someday,
            Self::Once { at, .. } => Due::At(*at),
            Self::Series(occurrence) => Due::At(occurrence.due()),
        }
    }

    /// Whether the tickler was given a day and no time.
    pub fn all_day(&self) -> bool {
        match self {
            Self::Once { all_day, .. } => *all_day,
            Self::Series(occurrence) => occurrence.all_day,
            Self::Undated => false,
        }
    }

    /// Returns the day that an all-day one-off was given, if that is recorded.
    pub fn own_date(&self) -> Option<Date> {
        match self {
            Self::Once { date, .. } => *date,
            Self::Series(_) | Self::Undated => None,
        }
    }

    /// Sets whether the current due is a day with no time. A one-off records which day that is in
    /// `zone`.
    pub fn set_all_day(&mut self, value: bool, zone: &Zone) {
        match self {
            Self::Once { at, all_day, date } => {
                *all_day = value;
                *date = zone.day_starting_at(*at).filter(|_| value);
            }
            Self::Series(occurrence) => occurrence.all_day = value,
            Self::Undated => {}
        }
    }

    /// Returns this schedule's series, if any, with the due of `other`.
    pub fn with_due_of(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Series(occurrence), _) => {
                let mut combined = Self::Series(Box::new(Occurrence {
                    all_day: other.all_day(),
                    ..Occurrence::clone(occurrence)
                }));
                combined.move_to(other.due());
                combined
            }
            (_, Self::Series(_)) => Self::once(other.due(), other.all_day()),
            _ => other.clone(),
        }
    }

    /// Moves a one-off, or snoozes an occurrence and leaves its slot alone. An occurrence cannot be
    /// undated.
    pub fn move_to(&mut self, due: Due) {
        match (&mut *self, due) {
            (Self::Series(occurrence), Due::At(at)) => occurrence.move_to(at),
            (Self::Series(_), Due::Someday) => {}
            (Self::Once { at, .. }, _) if due == *at => {}
            (Self::Once { .. } | Self::Undated, _) => *self = Self::once(due, self.all_day()),
        }
    }
}

/// One occurrence of a series. It has three times: its slot, the scheduled time that a lead brings
/// forward from the slot, and the time that it may be snoozed until.
#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    /// The id that all occurrences of the series share, which is that of the first.
    pub series_id: TicklerId,
    /// Whether the occurrence was given a day and no time.
    pub all_day: bool,
    // These four are private because each follows from those before it.
    series: Series,
    slot: Slot,
    scheduled_time: Timestamp,
    snoozed_until: Option<Timestamp>,
}

impl Occurrence {
    /// Creates the occurrence on `slot` that comes due at `due`. It is snoozed if that is not its
    /// scheduled time.
    pub fn new(series_id: TicklerId, series: Series, slot: Slot, due: Timestamp) -> Self {
        let scheduled_time = series.scheduled_time(slot).unwrap_or(due);
        let mut occurrence = Self {
            series_id,
            all_day: false,
            series,
            slot,
            scheduled_time,
            snoozed_until: None,
        };
        occurrence.move_to(due);
        occurrence
    }

    pub fn series(&self) -> &Series {
        &self.series
    }

    /// Whether the series is one of whole days. An occurrence that is snoozed to a day is all-day
    /// too, but its series keeps its time of day.
    pub fn is_in_all_day_series(&self) -> bool {
        self.all_day && self.series.start.time() == Time::MIN
    }

    /// Returns the occurrence's place in its series.
    pub fn slot(&self) -> Slot {
        self.slot
    }

    /// Returns the instant of the slot, which is what the occurrence is a reminder of.
    pub fn slot_time(&self) -> Option<Timestamp> {
        self.series.instant_of(self.slot)
    }

    /// Returns when the occurrence comes due if it is not snoozed.
    pub fn scheduled_time(&self) -> Timestamp {
        self.scheduled_time
    }

    /// Returns the time that the occurrence was moved to, if it was moved.
    pub fn snoozed_until(&self) -> Option<Timestamp> {
        self.snoozed_until
    }

    pub fn due(&self) -> Timestamp {
        self.snoozed_until.unwrap_or(self.scheduled_time)
    }

    /// Returns the date of the slot, in the series' zone.
    pub fn date(&self) -> Date {
        self.series.wall_of(self.slot).date()
    }

    pub fn set_last_day(&mut self, ends: Option<Date>) {
        self.series.ends = ends;
    }

    /// Sets what the series does when an occurrence is missed.
    pub fn set_on_miss(&mut self, on_miss: OnMiss) {
        self.series.on_miss = on_miss;
    }

    /// Takes `slots` out of the series.
    pub fn add_exceptions(&mut self, slots: &[Slot]) {
        self.series.except.retain(|slot| !slots.contains(slot));
        self.series.except.extend(slots);
    }

    /// Carries the series into another zone, in which it keeps its wall times. A snooze keeps its
    /// instant.
    pub fn travel_to(&mut self, zone: Zone) {
        let from = self.series.rule.zone.clone();
        self.series.travel_to(zone);
        self.slot = self.series.slot_after_travel(self.slot, &from);
        self.scheduled_time = self
            .series
            .scheduled_time(self.slot)
            .unwrap_or(self.scheduled_time);
    }

    fn move_to(&mut self, due: Timestamp) {
        self.snoozed_until = (due != self.scheduled_time).then_some(due);
    }
}

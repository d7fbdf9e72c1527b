//! A time that was understood.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};

use crate::time::Zone;

/// An instant, along with how it was given.
#[derive(Clone, Debug)]
pub struct When {
    pub at: Timestamp,
    /// The zone that the time was read in.
    pub zone: Zone,
    pub precision: Precision,
    /// The choices that were made between two readings. The user must be told about each.
    pub guesses: Vec<Guess>,
    /// The wall time as it was given, even if a clock change skips it.
    pub(super) wall: DateTime,
}

/// How exactly a time was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    /// A day with no time, which stands for 00:00.
    Day,
    TimeOfDay,
    /// A count from the current time, such as `in 3 days`.
    FromNow,
}

/// A choice between two readings of a phrase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guess {
    /// `next sunday` may be either of two days.
    Date { taken: Date, other: Date },
    /// `at 9` may be twelve hours earlier or later.
    HalfOfDay { taken: Time },
    /// `monday at midnight` was read as the night after that day, not the night before it.
    NightAfter { date: Date, time: Time },
    /// `tonight` was said after the usual hour, and was read as one hour from now.
    DayPartHasBegun { usual: Time },
    /// `tomorrow` was said soon after midnight, when people often mean the day that has just begun.
    AfterMidnight { today: Date },
    /// `Dec 24` was said a few days after that date, and was read as the next one.
    NextYear { passed: Date },
    /// The English reading was taken, and the user's language has another.
    InEnglish { other: DateTime },
    /// `every other friday` does not say which Fridays, and was counted from the first to come.
    CountedFrom { first: Date },
    /// A word was one slip from this word of time.
    Spelling { word: &'static str },
}

impl When {
    /// Wraps an instant that is already known.
    pub fn exactly(at: Timestamp, zone: &Zone) -> Self {
        Self {
            at,
            zone: zone.clone(),
            precision: Precision::TimeOfDay,
            guesses: Vec::new(),
            wall: zone.wall(at),
        }
    }

    /// Places a wall time in `zone`. Returns `None` past the year 9999.
    pub fn from_wall(wall: DateTime, zone: &Zone) -> Option<Self> {
        Some(Self {
            wall,
            ..Self::exactly(zone.instant(wall)?, zone)
        })
    }

    /// Returns the wall time in `zone`. In its own zone, that is the wall time as it was given.
    pub fn wall_in(&self, zone: &Zone) -> DateTime {
        if *zone == self.zone {
            self.wall
        } else {
            zone.wall(self.at)
        }
    }

    /// Returns the date in the zone that the time was read in.
    pub fn date(&self) -> Date {
        self.wall.date()
    }

    /// Whether only a day was given.
    pub fn is_all_day(&self) -> bool {
        self.precision == Precision::Day
    }
}

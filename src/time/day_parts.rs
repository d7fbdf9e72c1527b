//! The hours that "morning" and the like stand for.

use std::ops::Range;

use jiff::civil::{Time, time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DayPart {
    Morning,
    Afternoon,
    Evening,
    Night,
    EndOfDay,
}

impl DayPart {
    /// Returns the hours of the clock that may be called by this name.
    pub fn hours(self) -> Range<i8> {
        match self {
            Self::Morning => 0..12,
            Self::Afternoon => 12..19,
            Self::Evening | Self::Night | Self::EndOfDay => 17..24,
        }
    }
}

/// The time that each part of the day means when no hour is given. The config can change them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DayParts {
    pub morning: Time,
    pub afternoon: Time,
    pub evening: Time,
    pub night: Time,
    pub end_of_day: Time,
}

impl Default for DayParts {
    fn default() -> Self {
        Self {
            morning: time(9, 0, 0, 0),
            afternoon: time(14, 0, 0, 0),
            evening: time(18, 0, 0, 0),
            night: time(20, 0, 0, 0),
            end_of_day: time(17, 0, 0, 0),
        }
    }
}

impl DayParts {
    pub fn time_of(&self, part: DayPart) -> Time {
        match part {
            DayPart::Morning => self.morning,
            DayPart::Afternoon => self.afternoon,
            DayPart::Evening => self.evening,
            DayPart::Night => self.night,
            DayPart::EndOfDay => self.end_of_day,
        }
    }
}

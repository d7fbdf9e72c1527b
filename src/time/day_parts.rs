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
    /// The hours of the clock that may be called so.
    pub fn hours(self) -> Range<i8> {
        match self {
            Self::Morning => 0..12,
            Self::Afternoon => 12..19,
            Self::Evening | Self::Night | Self::EndOfDay => 17..24,
        }
    }
}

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
        let [morning, afternoon, evening, night, end_of_day] =
            [9, 14, 18, 20, 17].map(|hour| time(hour, 0, 0, 0));
        Self { morning, afternoon, evening, night, end_of_day }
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

//! Instants, zones, durations and times in words. The present is always an argument.

mod day_parts;
mod duration;
mod number;
mod phrase;
mod scanner;
pub mod stored;
mod zone;

use jiff::civil::{Date, Weekday};
use jiff::{SignedDuration, Timestamp};

use crate::support::error::Parsed;
pub use day_parts::{DayPart, DayParts};
pub use duration::Duration;
pub use phrase::{Precision, When};
pub use stored::Stamp;
pub use zone::{HostRules, Zone, Zones};

/// The present, the local zone and the user's hours, read once for each request.
#[derive(Clone, Debug)]
pub struct Clock {
    pub now: Timestamp,
    pub local: Zone,
    pub zones: Zones,
    pub day_parts: DayParts,
}

impl Clock {
    pub fn today(&self) -> Date {
        self.local.wall(self.now).date()
    }

    /// The same clock at another moment.
    pub fn at(&self, now: Timestamp) -> Self {
        Self { now, ..self.clone() }
    }

    /// Negative for what is still to come.
    pub fn since(&self, then: Timestamp) -> SignedDuration {
        self.now.duration_since(then)
    }

    /// An IANA zone, or `local`.
    pub fn zone_named(&self, name: &str) -> Parsed<Zone> {
        if name.trim().eq_ignore_ascii_case("local") { Ok(self.local.clone()) } else { self.zones.get(name) }
    }
}

/// An instant as the file and JSON replies have it: UTC, with milliseconds.
pub fn stamp(at: Timestamp) -> String {
    format!("{at:.3}")
}

/// Reads an instant that states its own offset.
pub fn parse_instant(text: &str) -> Option<Timestamp> {
    text.trim().parse().ok().map(whole_milliseconds)
}

/// Drops what the file cannot hold, so that an instant equals itself after a save.
pub fn whole_milliseconds(at: Timestamp) -> Timestamp {
    if at.subsec_nanosecond() % 1_000_000 == 0 {
        return at;
    }
    Timestamp::from_millisecond(at.as_millisecond()).unwrap_or(at)
}

/// `at` plus `length`, within the years that can be told.
pub fn later(at: Timestamp, length: SignedDuration) -> Timestamp {
    at.saturating_add(length).unwrap_or(at)
}

const WEEKDAYS: [(&str, Weekday); 7] = [
    ("monday", Weekday::Monday),
    ("tuesday", Weekday::Tuesday),
    ("wednesday", Weekday::Wednesday),
    ("thursday", Weekday::Thursday),
    ("friday", Weekday::Friday),
    ("saturday", Weekday::Saturday),
    ("sunday", Weekday::Sunday),
];

/// The weekday whose English name starts with `word`, which has two letters or more.
pub fn weekday_named(word: &str) -> Option<Weekday> {
    let word = word.to_ascii_lowercase();
    let word = if word == "weds" { "wed" } else { &word };
    WEEKDAYS.iter().find(|(name, _)| word.len() >= 2 && name.starts_with(word)).map(|&(_, day)| day)
}

//! Instants, zones, durations and times in words. The present is always an argument.

mod duration;
mod phrase;
mod scanner;
mod zone;

use jiff::Timestamp;
use jiff::civil::{Date, Weekday};

pub use duration::Duration;
pub use phrase::{Precision, When};
pub use zone::{Zone, Zones};

/// The present and the local zone, read once for each request.
#[derive(Clone, Debug)]
pub struct Clock {
    pub now: Timestamp,
    pub local: Zone,
    pub zones: Zones,
}

impl Clock {
    pub fn today(&self) -> Date {
        self.local.wall(self.now).date()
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
    Timestamp::from_millisecond(at.as_millisecond()).unwrap_or(at)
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

//! Instants, zones, durations and times in words. The present is always an argument.

mod duration;
mod phrase;
mod scanner;
mod zone;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Weekday};
use jiff::tz::Offset;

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

/// Reads what [`stamp`] wrote, and nothing else. A check reads hundreds, and the general parser was a
/// twentieth of its time.
fn read_stamp(text: &str) -> Option<Timestamp> {
    const SHAPE: &[u8; 24] = b"0000-00-00T00:00:00.000Z";
    let bytes: &[u8; 24] = text.as_bytes().try_into().ok()?;
    if !bytes
        .iter()
        .zip(SHAPE)
        .all(|(byte, shape)| byte == shape || (*shape == b'0' && byte.is_ascii_digit()))
    {
        return None;
    }
    let number = |from: usize, to: usize| {
        bytes[from..to].iter().fold(0, |sum, digit| sum * 10 + i16::from(digit - b'0'))
    };
    let [month, day, hour, minute, second] = [5, 8, 11, 14, 17].map(|from| number(from, from + 2) as i8);
    let wall =
        DateTime::new(number(0, 4), month, day, hour, minute, second, i32::from(number(20, 23)) * 1_000_000);
    Offset::UTC.to_timestamp(wall.ok()?).ok()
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

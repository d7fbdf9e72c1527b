//! Instants as files and JSON replies have them: in UTC, to the millisecond.

use std::time::{Duration, SystemTime};

use jiff::{SignedDuration, Timestamp};

/// Formats an instant as `2027-01-05T09:00:00.000Z`.
pub fn format_instant(at: Timestamp) -> String {
    format!("{at:.3}")
}

/// Parses an instant that states its own offset.
pub fn parse_instant(text: &str) -> Option<Timestamp> {
    text.trim().parse().ok().map(whole_milliseconds)
}

/// Drops the precision that a file cannot hold, so that an instant equals itself after a save.
pub fn whole_milliseconds(at: Timestamp) -> Timestamp {
    if at.subsec_nanosecond() % 1_000_000 == 0 {
        return at;
    }
    Timestamp::from_millisecond(at.as_millisecond()).unwrap_or(at)
}

/// Returns the last instant before `at` that can be stored. It makes an exclusive bound inclusive.
pub fn just_before(at: Timestamp) -> Timestamp {
    saturating_add(at, SignedDuration::from_millis(-1))
}

/// Returns the first instant after `at` that can be stored.
pub fn just_after(at: Timestamp) -> Timestamp {
    saturating_add(at, SignedDuration::from_millis(1))
}

/// Adds `length` to `at`, stopping at the first or last instant that can be represented.
pub fn saturating_add(at: Timestamp, length: SignedDuration) -> Timestamp {
    at.saturating_add(length).unwrap_or(at)
}

pub fn system_time(at: Timestamp) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(at.as_millisecond().max(0).unsigned_abs())
}

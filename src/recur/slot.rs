//! Where in its series an occurrence stands.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::json;
use crate::time::{parse_instant, stamp};

/// What an occurrence was scheduled for. A snooze leaves it alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    /// At the series' wall time. It is no instant, so that new zone rules cannot make it another slot.
    Day(Date),
    /// For a series that falls at several times of day.
    Instant(Timestamp),
}

impl std::fmt::Display for Slot {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Day(date) => date.fmt(out),
            Self::Instant(at) => out.write_str(&stamp(*at)),
        }
    }
}

impl Serialize for Slot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Slot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::from_text(deserializer, |text| {
            let slot = if text.ends_with('Z') {
                parse_instant(text).map(Self::Instant)
            } else {
                text.parse().ok().map(Self::Day)
            };
            slot.ok_or_else(|| "it is neither a date nor an instant".to_owned())
        })
    }
}

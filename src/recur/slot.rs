//! Where in its series an occurrence stands.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::time::{format_instant, parse_instant};
use crate::util::json;

/// The time that a series gives to one occurrence. A snooze leaves it alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    /// A day, at the series' wall time. It is not an instant, so that new zone rules cannot make it
    /// another slot.
    Day(Date),
    /// An instant, for a series that falls at several times of day.
    Instant(Timestamp),
}

impl Serialize for Slot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Day(date) => serializer.collect_str(date),
            Self::Instant(at) => serializer.serialize_str(&format_instant(*at)),
        }
    }
}

impl<'de> Deserialize<'de> for Slot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::deserialize_text(deserializer, "a date or an instant", |text| {
            if text.ends_with('Z') {
                parse_instant(text).map(Self::Instant)
            } else {
                text.parse().ok().map(Self::Day)
            }
        })
    }
}

//! An instant as the file has it: `2027-01-05T09:00:00.000Z`.

use std::fmt;
use std::fmt::Formatter;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::Due;
use crate::time::parse_instant;
use crate::util::json;

/// An instant that serializes in UTC, with milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StoredInstant(Timestamp);

impl From<Timestamp> for StoredInstant {
    fn from(at: Timestamp) -> Self {
        Self(at)
    }
}

impl From<StoredInstant> for Timestamp {
    fn from(stored: StoredInstant) -> Self {
        stored.0
    }
}

impl Serialize for StoredInstant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for StoredInstant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::deserialize_text(deserializer, "an instant", |text| {
            parse_instant(text).map(Self)
        })
    }
}

/// What files and replies have as the due of an undated tickler: the start of December 9999 in UTC.
const SOMEDAY: Timestamp = Timestamp::constant(253_399_622_400, 0);

impl From<Due> for StoredInstant {
    fn from(due: Due) -> Self {
        Self(due.instant().unwrap_or(SOMEDAY))
    }
}

impl From<StoredInstant> for Due {
    fn from(stored: StoredInstant) -> Self {
        if stored.0 == SOMEDAY {
            Self::Someday
        } else {
            Self::At(stored.0)
        }
    }
}

impl fmt::Display for StoredInstant {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{:.3}", self.0)
    }
}

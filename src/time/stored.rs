//! Instants in a file: UTC, with milliseconds. The two functions are for `#[serde(with)]`.

use std::num::NonZeroU64;

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimePrinter;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::whole_milliseconds;

pub fn serialize<S: Serializer>(at: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    static PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(3));
    let mut text = String::with_capacity(32);
    PRINTER.print_timestamp(at, &mut text).map_err(ser::Error::custom)?;
    serializer.serialize_str(&text)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    Timestamp::deserialize(deserializer).map(whole_milliseconds)
}

/// When something happened to a record. A record has six, and an optional `Timestamp` is three times the size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(NonZeroU64);

impl Stamp {
    pub fn of(at: Timestamp) -> Self {
        Self(NonZeroU64::MIN.saturating_add(at.as_millisecond().abs_diff(Timestamp::MIN.as_millisecond())))
    }

    pub fn at(self) -> Timestamp {
        let millisecond = Timestamp::MIN.as_millisecond().saturating_add_unsigned(self.0.get() - 1);
        Timestamp::from_millisecond(millisecond).unwrap_or(Timestamp::MAX)
    }
}

impl std::fmt::Debug for Stamp {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.at().fmt(out)
    }
}

impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(&self.at(), serializer)
    }
}

impl<'de> Deserialize<'de> for Stamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Timestamp::deserialize(deserializer).map(Self::of)
    }
}

#[test]
fn a_stamp_keeps_its_instant_and_its_order() {
    let instants = ["1969-12-31T23:59:59.999Z", "1970-01-01T00:00:00Z", "2027-01-05T09:00:07.123Z"];
    let instants = instants.map(|text| text.parse().unwrap());
    let instants = [&[Timestamp::MIN][..], &instants, &[whole_milliseconds(Timestamp::MAX)]].concat();
    let stamps: Vec<Stamp> = instants.iter().copied().map(Stamp::of).collect();
    assert!(stamps.is_sorted_by(|a, b| a < b));
    assert_eq!(stamps.into_iter().map(Stamp::at).collect::<Vec<_>>(), instants);
}

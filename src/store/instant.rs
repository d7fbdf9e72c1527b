//! An instant as the file has it: `2027-01-05T09:00:00.000Z`.
//!
//! Records are mostly instants, so this one form is printed and parsed directly, and any other is
//! left to jiff. With jiff alone, the benchmark is more than 5% slower.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::json;
use crate::time::{format_instant, whole_milliseconds};

const TEMPLATE: [u8; 24] = *b"0000-00-00T00:00:00.000Z";
const YEAR: Range<usize> = 0..4;
const MONTH: Range<usize> = 5..7;
const DAY: Range<usize> = 8..10;
const HOUR: Range<usize> = 11..13;
const MINUTE: Range<usize> = 14..16;
const SECOND: Range<usize> = 17..19;
const MILLISECOND: Range<usize> = 20..23;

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
        let filled = fill_template(self.0);
        match filled.as_ref().and_then(|bytes| str::from_utf8(bytes).ok()) {
            Some(text) => serializer.serialize_str(text),
            None => serializer.serialize_str(&format_instant(self.0)),
        }
    }
}

impl<'de> Deserialize<'de> for StoredInstant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::deserialize_text(deserializer, "an instant", |text| {
            parse_template(text)
                .or_else(|| text.parse().ok().map(whole_milliseconds))
                .map(Self)
        })
    }
}

/// Returns `None` for a negative year, which the template has no room for.
fn fill_template(at: Timestamp) -> Option<[u8; 24]> {
    let utc = Offset::UTC.to_datetime(at);
    let numbers = [
        (YEAR, utc.year()),
        (MONTH, utc.month().into()),
        (DAY, utc.day().into()),
        (HOUR, utc.hour().into()),
        (MINUTE, utc.minute().into()),
        (SECOND, utc.second().into()),
        (MILLISECOND, utc.millisecond()),
    ];
    let mut text = TEMPLATE;
    for (place, number) in numbers {
        let mut number = u16::try_from(number).ok()?;
        for digit in text[place].iter_mut().rev() {
            *digit = b'0' + (number % 10) as u8;
            number /= 10;
        }
    }
    Some(text)
}

pub(super) fn parse_template(text: &str) -> Option<Timestamp> {
    let text: [u8; 24] = text.as_bytes().try_into().ok()?;
    let shape = text.map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    if shape != TEMPLATE {
        return None;
    }
    let number = |place: Range<usize>| {
        text[place]
            .iter()
            .fold(0, |number, digit| number * 10 + i16::from(digit - b'0'))
    };
    let utc = DateTime::new(
        number(YEAR),
        number(MONTH) as i8,
        number(DAY) as i8,
        number(HOUR) as i8,
        number(MINUTE) as i8,
        number(SECOND) as i8,
        i32::from(number(MILLISECOND)) * 1_000_000,
    );
    Offset::UTC.to_timestamp(utc.ok()?).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::testing::seeded;

    const NEARLY_AN_INSTANT: &str = concat!(
        r"[0-9]{4}-[01][0-9]-[0-3][0-9][Tt ]",
        r"[0-2][0-9]:[0-6][0-9]:[0-6][0-9](\.[0-9]{1,5})?(Z|Z|\+01)"
    );

    fn any_instant() -> impl Strategy<Value = Timestamp> {
        let first = Timestamp::MIN.as_millisecond();
        let last = Timestamp::MAX.as_second() * 1000;
        prop_oneof![first..=last, -2000..2000_i64, Just(first), Just(last)]
            .prop_map(|millisecond| Timestamp::from_millisecond(millisecond).unwrap())
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn an_instant_is_written_as_jiff_would_and_reads_back(at in any_instant()) {
            let written = json!(StoredInstant(at));
            prop_assert_eq!(&written, &format_instant(at));
            prop_assert_eq!(StoredInstant::deserialize(written).unwrap().0, at);
        }

        #[test]
        fn any_text_is_read_as_jiff_would(text in prop_oneof![NEARLY_AN_INSTANT, ".{0,26}"]) {
            let read = StoredInstant::deserialize(json!(text))
                .ok()
                .map(Timestamp::from);
            prop_assert_eq!(read, text.parse().ok().map(whole_milliseconds));
        }
    }
}

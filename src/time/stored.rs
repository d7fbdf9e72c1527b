//! Instants in a file: UTC, with milliseconds. The two functions are for `#[serde(with)]`.

use std::num::NonZeroU64;
use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{stamp, whole_milliseconds};
use crate::support::json;

/// Records are mostly instants, and jiff's general printer and parser took over a quarter of an import.
/// Whatever does not fit this form is left to them.
const FORM: [u8; 24] = *b"0000-00-00T00:00:00.000Z";
const BLANKS: [Range<usize>; 7] = [0..4, 5..7, 8..10, 11..13, 14..16, 17..19, 20..23];

fn fill_in(at: Timestamp) -> Option<[u8; 24]> {
    let (utc, mut form) = (Offset::UTC.to_datetime(at), FORM);
    let [month, day, hour, minute, second] =
        [utc.month(), utc.day(), utc.hour(), utc.minute(), utc.second()].map(i16::from);
    for (blank, number) in
        BLANKS.into_iter().zip([utc.year(), month, day, hour, minute, second, utc.millisecond()])
    {
        let mut number = u16::try_from(number).ok()?;
        for digit in form[blank].iter_mut().rev() {
            (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
        }
    }
    Some(form)
}

fn read_off(text: &str) -> Option<Timestamp> {
    let form: [u8; 24] = text.as_bytes().try_into().ok()?;
    (form.map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }) == FORM).then_some(())?;
    let [year, month, day, hour, minute, second, millisecond] =
        BLANKS.map(|blank| form[blank].iter().fold(0, |number, digit| number * 10 + i16::from(digit - b'0')));
    let [month, day, hour, minute, second] =
        [month, day, hour, minute, second].map(|two_digits| two_digits as i8);
    let utc = DateTime::new(year, month, day, hour, minute, second, i32::from(millisecond) * 1_000_000);
    Offset::UTC.to_timestamp(utc.ok()?).ok()
}

pub fn serialize<S: Serializer>(at: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    match fill_in(*at).as_ref().and_then(|form| str::from_utf8(form).ok()) {
        Some(text) => serializer.serialize_str(text),
        None => serializer.serialize_str(&stamp(*at)),
    }
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    let in_general =
        |text: &str| text.parse().map(whole_milliseconds).map_err(|error: jiff::Error| error.to_string());
    json::from_text(deserializer, |text| read_off(text).map_or_else(|| in_general(text), Ok))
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
        deserialize(deserializer).map(Self::of)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn any_instant() -> impl Strategy<Value = Timestamp> {
        let (first, last) = (Timestamp::MIN.as_millisecond(), Timestamp::MAX.as_second() * 1000);
        prop_oneof![first..=last, -2000..2000_i64, Just(first), Just(last)]
            .prop_map(|millisecond| Timestamp::from_millisecond(millisecond).unwrap())
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn a_stamp_is_written_as_jiff_would_and_keeps_its_instant_and_order(at in any_instant(), other in any_instant()) {
            let written = serde_json::json!(Stamp::of(at));
            prop_assert_eq!(&written, &stamp(at));
            prop_assert_eq!(Stamp::deserialize(written).unwrap().at(), at);
            prop_assert_eq!(Stamp::of(at).cmp(&Stamp::of(other)), at.cmp(&other));
        }

        #[test]
        fn any_text_is_read_as_jiff_would(
            text in r"[0-9]{4}-[01][0-9]-[0-3][0-9][Tt ][0-2][0-9]:[0-6][0-9]:[0-6][0-9](\.[0-9]{1,5})?(Z|Z|\+01)|.{0,26}",
        ) {
            prop_assert_eq!(deserialize(serde_json::json!(text)).ok(), text.parse().ok().map(whole_milliseconds));
        }
    }
}

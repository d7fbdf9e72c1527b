//! A positive length of time as the user wrote it: `90m`, `3 days`, `half an hour`, `P3D`.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::lexicon::Meaning;
use super::tokens::{Cursor, check_length, tokenize};
use super::{TimeError, TimeErrorKind, grammar, tokens};
use crate::time::{Language, Length, LengthError, Term, Unit, Zone};
use crate::util::json;

/// A positive length of time. It is stored and shown as it was typed.
#[derive(Clone, Debug, PartialEq)]
pub struct Duration {
    length: Length,
    typed: String,
}

impl Duration {
    pub fn parse(text: &str) -> Result<Self, TimeError> {
        let length = parse_length(text).map_err(|cause| TimeError::NotADuration {
            text: text.to_owned(),
            cause,
        })?;
        Ok(Self {
            length,
            typed: text.trim().to_owned(),
        })
    }

    /// Like [`Self::parse`], but also reads `2 more days` and `another hour`.
    pub(super) fn parse_spoken(text: &str) -> Option<Self> {
        Self::parse(text).ok().or_else(|| {
            let mut tokens = tokenize(text, Language::English);
            let count = tokens.len();
            tokens.retain(|token| token.lengths_of(Meaning::More).next().is_none());
            let is_another = tokens.first()?.text == "another";
            let rest = tokens::join(&tokens[usize::from(is_another)..]);
            if is_another {
                Self::parse_period(&rest)
            } else {
                Self::parse(&rest).ok().filter(|_| tokens.len() < count)
            }
        })
    }

    /// Reads what follows `every`: `10 minutes`, or `hour`.
    pub(super) fn parse_period(text: &str) -> Option<Self> {
        Self::parse(text).ok().or_else(|| {
            let tokens = tokenize(text, Language::English);
            let mut cursor = Cursor::new(&tokens);
            let unit = cursor.take_value(|meaning| match meaning {
                Meaning::Unit(unit) => Some(unit),
                _ => None,
            })?;
            Self::of_length(Length::one(unit).ok().filter(|_| cursor.is_at_end())?)
        })
    }

    pub fn of_minutes(minutes: u16) -> Option<Self> {
        Self::of_length(
            Length::sum(&[Term {
                amount: minutes.into(),
                unit: Unit::Minute,
            }])
            .ok()?,
        )
    }

    /// Returns `None` unless `length` is at least a second.
    pub(super) fn of_length(length: Length) -> Option<Self> {
        Self::parse(&length.spelling()).ok()
    }

    /// Returns the text that the duration was parsed from.
    pub fn as_typed(&self) -> &str {
        &self.typed
    }

    /// Adds the duration to `start`, by the calendar of `zone`. Returns `None` past the year 9999.
    pub fn after(&self, start: Timestamp, zone: &Zone) -> Option<Timestamp> {
        self.length.after(start, zone)
    }

    /// Subtracts the duration from `end`, by the calendar of `zone`.
    pub fn before(&self, end: Timestamp, zone: &Zone) -> Option<Timestamp> {
        self.length.negated().after(end, zone)
    }

    /// Whether the two durations are equally long, however each was written.
    pub fn is_as_long_as(&self, other: &Self) -> bool {
        self.length == other.length
    }

    /// Whether the duration has no hours, minutes or seconds.
    pub fn is_whole_days(&self) -> bool {
        self.length.is_whole_days()
    }

    /// Returns the elapsed time if no clock changes and a month has 30 days.
    pub fn nominal(&self) -> SignedDuration {
        self.length.nominal()
    }
}

fn parse_length(text: &str) -> Result<Length, TimeErrorKind> {
    check_length(text)?;
    let tokens = tokenize(text, Language::English);
    let mut cursor = Cursor::new(&tokens);
    if cursor.literal("-").is_some() {
        return Err(TimeErrorKind::Length(LengthError::NotPositive));
    }
    cursor.literal("+");
    match grammar::length::length(&mut cursor) {
        Some(length) if cursor.is_at_end() => length,
        _ => Err(TimeErrorKind::NoNumberAndUnit),
    }
}

impl Serialize for Duration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.typed)
    }
}

impl<'de> Deserialize<'de> for Duration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::deserialize_text(deserializer, "a duration", |text| Self::parse(text).ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{at, zone};

    fn minutes(text: &str) -> i64 {
        Duration::parse(text).unwrap().nominal().as_mins()
    }

    #[test]
    fn spellings() {
        for text in [
            "90m",
            "90M",
            "1.5h",
            "1h30m",
            "1h 30m",
            " 1 hour and 30 minutes ",
            "an hour and a half",
            "PT1H30M",
        ] {
            assert_eq!(minutes(text), 90, "{text}");
        }
        assert_eq!(
            ["half an hour", ".5H", "3 days", "1W", "P1W"].map(minutes),
            [30, 30, 4320, 10080, 10080]
        );
    }

    #[test]
    fn refusals() {
        for text in [
            "",
            "0m",
            "0.0d",
            "-1h",
            "3",
            "h",
            "1h30",
            "1,5h",
            "1x",
            "1h1h",
            "1m1h",
            "1e3m",
            "1.5 months",
            "P",
            "P1DT",
        ] {
            assert!(
                matches!(Duration::parse(text), Err(TimeError::NotADuration { .. })),
                "{text}"
            );
        }
        assert_eq!(
            parse_length(&format!("{}w", "9".repeat(40))),
            Err(TimeErrorKind::Length(LengthError::LengthTooLarge))
        );
    }

    #[test]
    fn only_whole_days_keep_the_wall_time() {
        let after = |text, start| {
            Duration::parse(text)
                .unwrap()
                .after(at(start), &zone("America/New_York"))
                .unwrap()
        };
        assert_eq!(after("1d", "2027-03-13T14:00Z"), at("2027-03-14T13:00Z"));
        assert_eq!(after("1w", "2027-11-01T13:00Z"), at("2027-11-08T14:00Z"));
        assert_eq!(after("24h", "2027-03-13T14:00Z"), at("2027-03-14T14:00Z"));
        assert_eq!(after("1.5d", "2027-03-13T14:00Z"), at("2027-03-15T02:00Z"));
        assert_eq!(after("10m", "2027-11-07T06:30Z"), at("2027-11-07T06:40Z"));
    }
}

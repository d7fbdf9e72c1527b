//! Lengths of time: `90m`, `1h30m`, `3 days`, `half an hour`, `P3D`.

use jiff::civil::Date;
use jiff::{SignedDuration, Span, Timestamp};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::scanner::{Scanner, normalise};
use super::{Zone, number};
use crate::support::error::Parsed;
use crate::support::json;
use crate::support::text::quote;

const DAY_MS: i64 = 86_400_000;
/// Keeps every sum of terms far inside the integers that hold it.
const LONGEST_TERM_MS: f64 = 1000.0 * 366.0 * DAY_MS as f64;

/// A positive length of time, and how it was spelt.
#[derive(Clone, Debug, PartialEq)]
pub struct Duration {
    length: Length,
    typed: String,
}

impl Serialize for Duration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.typed)
    }
}

impl<'de> Deserialize<'de> for Duration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::from_text(deserializer, Self::parse)
    }
}

impl Duration {
    pub fn parse(text: &str) -> Parsed<Self> {
        let read = || {
            let normal = normalise(text)?;
            let mut scanner = Scanner { rest: &normal };
            if scanner.eat("-") {
                return Err("it must be more than zero".to_owned());
            }
            scanner.eat("+");
            match Length::scan(&mut scanner) {
                Some(length) if scanner.rest.is_empty() => length,
                _ => Err("it needs a number and a unit (m, h, d or w)".to_owned()),
            }
        };
        let length = read().map_err(|cause| {
            format!("cannot read {} as a duration: {cause}. Try 30m, 1h30m, 3d or \"2 weeks\"", quote(text))
        })?;
        Ok(Self { length, typed: text.trim().to_owned() })
    }

    pub fn as_typed(&self) -> &str {
        &self.typed
    }

    /// `None` past the year 9999.
    pub fn after(&self, start: Timestamp, zone: &Zone) -> Option<Timestamp> {
        self.length.after(start, zone)
    }

    pub fn before(&self, end: Timestamp, zone: &Zone) -> Option<Timestamp> {
        self.length.backwards().after(end, zone)
    }

    /// Whether it is as long as `other`, however each was spelt.
    pub fn is_as_long_as(&self, other: &Self) -> bool {
        self.length == other.length
    }

    pub fn is_whole_days(&self) -> bool {
        self.length.is_whole_days()
    }

    /// The length when no clock changes, and a month has 30 days.
    pub fn nominal(&self) -> SignedDuration {
        let Length { months, days, milliseconds } = self.length;
        SignedDuration::from_millis((months * 30 + days) * DAY_MS + milliseconds)
    }
}

/// Months and whole days go by the calendar and keep the wall time. The rest is elapsed time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Length {
    months: i64,
    days: i64,
    milliseconds: i64,
}

impl Length {
    pub const DAY: Self = Self { months: 0, days: 1, milliseconds: 0 };

    /// `None` if no length starts here.
    pub fn scan(scanner: &mut Scanner) -> Option<Parsed<Self>> {
        scanner.attempt(iso_terms).or_else(|| scanner.attempt(spelt_terms)).map(|terms| Self::sum(&terms))
    }

    fn sum(terms: &[(f64, Unit)]) -> Parsed<Self> {
        if !terms.is_sorted_by(|(_, a), (_, b)| a > b) {
            return Err("its units must each come once, the largest first".to_owned());
        }
        let mut length = Self::default();
        for &(amount, unit) in terms {
            let milliseconds = amount * unit.milliseconds() as f64;
            if milliseconds > LONGEST_TERM_MS {
                return Err("it is longer than 1,000 years".to_owned());
            }
            let whole =
                |per_unit: f64| Some(amount * per_unit).filter(|n| n.fract() == 0.0).map(|n| n as i64);
            let uneven = "months differ in length, so they must be whole";
            match unit {
                Unit::Year => length.months += whole(12.0).ok_or(uneven)?,
                Unit::Month => length.months += whole(1.0).ok_or(uneven)?,
                Unit::Week if amount.fract() == 0.0 => length.days += amount as i64 * 7,
                Unit::Day if amount.fract() == 0.0 => length.days += amount as i64,
                _ => length.milliseconds += milliseconds.round() as i64,
            }
        }
        if length == Self::default() {
            return Err("it must be more than zero".to_owned());
        }
        Ok(length)
    }

    pub fn backwards(self) -> Self {
        Self { months: -self.months, days: -self.days, milliseconds: -self.milliseconds }
    }

    pub fn is_whole_days(self) -> bool {
        self.milliseconds == 0
    }

    pub fn date_after(self, date: Date) -> Option<Date> {
        date.checked_add(Span::new().try_months(self.months).ok()?.try_days(self.days).ok()?).ok()
    }

    pub fn after(self, start: Timestamp, zone: &Zone) -> Option<Timestamp> {
        // Going through the wall time would take a start in a repeated hour back to the first one.
        let moved = if self.months == 0 && self.days == 0 {
            start
        } else {
            let wall = zone.wall(start);
            zone.instant(self.date_after(wall.date())?.to_datetime(wall.time()))?
        };
        moved.checked_add(SignedDuration::from_millis(self.milliseconds)).ok()
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

impl Unit {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "s" | "sec" | "secs" | "second" | "seconds" => Self::Second,
            "m" | "min" | "mins" | "minute" | "minutes" => Self::Minute,
            "h" | "hr" | "hrs" | "hour" | "hours" => Self::Hour,
            "d" | "day" | "days" => Self::Day,
            "w" | "wk" | "wks" | "week" | "weeks" => Self::Week,
            "mo" | "mos" | "month" | "months" => Self::Month,
            "y" | "yr" | "yrs" | "year" | "years" => Self::Year,
            _ => return None,
        })
    }

    fn milliseconds(self) -> i64 {
        match self {
            Self::Second => 1000,
            Self::Minute => 60_000,
            Self::Hour => 3_600_000,
            Self::Day => DAY_MS,
            Self::Week => 7 * DAY_MS,
            Self::Month => 30 * DAY_MS,
            Self::Year => 365 * DAY_MS,
        }
    }
}

fn decimal(scanner: &mut Scanner) -> Option<f64> {
    scanner.attempt(|s| {
        Some(s.take_while(|c| c.is_ascii_digit() || c == '.')).filter(|run| !run.ends_with('.'))?.parse().ok()
    })
}

/// `3`, `1.5`, `3/4`, `twenty-five`, `half an`, `a couple of`, `a few`.
pub(super) fn amount(scanner: &mut Scanner) -> Option<f64> {
    const WORDS: [(&[&str], f64); 7] = [
        (&["half an", "half a", "a half", "half"], 0.5),
        (&["a quarter of an", "quarter of an", "a quarter", "quarter"], 0.25),
        (&["three quarters of an", "three-quarters of an"], 0.75),
        (&["a couple of", "a couple", "couple of", "couple", "a pair of"], 2.0),
        (&["a few", "few"], 3.0),
        (&["a dozen"], 12.0),
        (&["an", "a"], 1.0),
    ];
    let fraction = |s: &mut Scanner| {
        let (above, below): (f64, f64) = (s.number(1..=1)?, s.need("/").and_then(|()| s.number(1..=1))?);
        s.next_keyword(&["of an", "of a", "an"]);
        (above < below).then_some(above / below)
    };
    scanner
        .attempt(fraction)
        .or_else(|| decimal(scanner))
        .or_else(|| WORDS.into_iter().find(|(words, _)| scanner.keyword(words)).map(|(_, amount)| amount))
        .or_else(|| number::spelt(scanner).map(f64::from))
}

fn term(scanner: &mut Scanner) -> Option<(f64, Unit)> {
    let half = |s: &mut Scanner| if s.next_keyword(&["and a half"]) { 0.5 } else { 0.0 };
    let amount = amount(scanner)? + half(scanner);
    scanner.next_keyword(&["more"]);
    scanner.eat(" ");
    if scanner.keyword(&["fortnights", "fortnight"]) {
        return Some((amount * 2.0, Unit::Week));
    }
    let unit = scanner.word(Unit::named)?;
    Some((amount + half(scanner), unit))
}

fn spelt_terms(scanner: &mut Scanner) -> Option<Vec<(f64, Unit)>> {
    let mut terms = vec![term(scanner)?];
    while let Some(next) = scanner.attempt(|s| {
        s.eat_any(", ");
        s.eat("and ");
        term(s)
    }) {
        terms.push(next);
    }
    scanner.boundary().map(|()| terms)
}

/// ISO 8601, where `m` is months before the `t` and minutes after it.
fn iso_terms(scanner: &mut Scanner) -> Option<Vec<(f64, Unit)>> {
    const DATE: &[(&str, Unit)] =
        &[("y", Unit::Year), ("m", Unit::Month), ("w", Unit::Week), ("d", Unit::Day)];
    const TIME: &[(&str, Unit)] = &[("h", Unit::Hour), ("m", Unit::Minute), ("s", Unit::Second)];
    let part = |scanner: &mut Scanner, units: &[(&str, Unit)]| -> Vec<(f64, Unit)> {
        let found = units.iter().filter_map(|&(letter, unit)| {
            scanner.attempt(|s| decimal(s).filter(|_| s.eat(letter))).map(|amount| (amount, unit))
        });
        found.collect()
    };
    scanner.need("p")?;
    let mut terms = part(scanner, DATE);
    if scanner.eat("t") {
        terms.extend(Some(part(scanner, TIME)).filter(|time| !time.is_empty())?);
    }
    scanner.boundary().filter(|()| !terms.is_empty()).map(|()| terms)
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
        assert_eq!(["half an hour", ".5H", "3 days", "1W", "P1W"].map(minutes), [30, 30, 4320, 10080, 10080]);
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
            assert!(Duration::parse(text).unwrap_err().contains("Try 30m"), "{text}");
        }
        assert!(Duration::parse(&format!("{}w", "9".repeat(40))).unwrap_err().contains("1,000 years"));
    }

    #[test]
    fn only_whole_days_keep_the_wall_time() {
        let after =
            |text, start| Duration::parse(text).unwrap().after(at(start), &zone("America/New_York")).unwrap();
        assert_eq!(after("1d", "2027-03-13T14:00Z"), at("2027-03-14T13:00Z"));
        assert_eq!(after("1w", "2027-11-01T13:00Z"), at("2027-11-08T14:00Z"));
        assert_eq!(after("24h", "2027-03-13T14:00Z"), at("2027-03-14T14:00Z"));
        assert_eq!(after("1.5d", "2027-03-13T14:00Z"), at("2027-03-15T02:00Z"));
        assert_eq!(after("10m", "2027-11-07T06:30Z"), at("2027-11-07T06:40Z"));
    }
}

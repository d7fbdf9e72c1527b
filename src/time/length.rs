//! Arithmetic on lengths of time that mix calendar units with elapsed time.

use jiff::civil::Date;
use jiff::{SignedDuration, Span, Timestamp};

use super::zone::Zone;

const DAY_MS: i64 = 86_400_000;

/// A limit of 1,000 years on each term keeps their sum far inside the integers that hold it.
const MAX_TERM_MS: f64 = 1000.0 * 366.0 * DAY_MS as f64;

/// The units of a length, from the smallest to the largest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

impl Unit {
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

/// An amount of one unit, such as the `30m` of `1h30m`.
#[derive(Clone, Copy)]
pub struct Term {
    pub amount: f64,
    pub unit: Unit,
}

impl Term {
    /// Returns the number of days, if the term is whole days or weeks.
    pub fn days(self) -> Option<i16> {
        let length = Length::sum(&[self]).ok()?;
        length
            .days
            .try_into()
            .ok()
            .filter(|_| length.months == 0 && length.is_whole_days())
    }
}

/// A length of time. Months and whole days go by the calendar and keep the wall time, and the rest
/// is elapsed time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Length {
    months: i64,
    days: i64,
    milliseconds: i64,
}

impl Length {
    /// Adds up terms, which must name each unit at most once, the largest first.
    pub fn sum(terms: &[Term]) -> Result<Self, LengthError> {
        if !terms.is_sorted_by(|first, second| first.unit > second.unit) {
            return Err(LengthError::UnitsOutOfOrder);
        }
        let mut length = Self::default();
        for &Term { amount, unit } in terms {
            let milliseconds = amount * unit.milliseconds() as f64;
            if milliseconds > MAX_TERM_MS {
                return Err(LengthError::LengthTooLarge);
            }
            let is_whole = amount.fract() == 0.0;
            match unit {
                Unit::Year => length.months += whole_months(amount * 12.0)?,
                Unit::Month => length.months += whole_months(amount)?,
                Unit::Week if is_whole => length.days += amount as i64 * 7,
                Unit::Day if is_whole => length.days += amount as i64,
                _ => length.milliseconds += milliseconds.round() as i64,
            }
        }
        if length == Self::default() {
            return Err(LengthError::NotPositive);
        }
        Ok(length)
    }

    pub fn one(unit: Unit) -> Result<Self, LengthError> {
        Self::sum(&[Term { amount: 1.0, unit }])
    }

    /// Returns the same length, counted into the past.
    pub fn negated(self) -> Self {
        Self {
            months: -self.months,
            days: -self.days,
            milliseconds: -self.milliseconds,
        }
    }

    /// Whether the length has no hours, minutes or seconds.
    pub fn is_whole_days(self) -> bool {
        self.milliseconds == 0
    }

    /// Spells the length, if it is positive, in the way that a duration is typed.
    pub fn spelling(self) -> String {
        let seconds = self.milliseconds / 1000;
        let terms = [
            (self.months, "mo"),
            (self.days, "d"),
            (seconds / 3600, "h"),
            (seconds / 60 % 60, "m"),
            (seconds % 60, "s"),
        ];
        let named = terms
            .into_iter()
            .filter(|&(amount, _)| amount > 0)
            .map(|(amount, unit)| format!("{amount}{unit}"));
        named.collect()
    }

    /// Returns the elapsed time if no clock changes and a month has 30 days.
    pub fn nominal(self) -> SignedDuration {
        SignedDuration::from_millis((self.months * 30 + self.days) * DAY_MS + self.milliseconds)
    }

    /// Adds the months and days to `date`. Returns `None` past the year 9999.
    pub fn date_after(self, date: Date) -> Option<Date> {
        let span = Span::new().try_months(self.months).ok()?;
        date.checked_add(span.try_days(self.days).ok()?).ok()
    }

    /// Adds the length to `start`, by the calendar of `zone`. Returns `None` past the year 9999.
    pub fn after(self, start: Timestamp, zone: &Zone) -> Option<Timestamp> {
        // A start in a repeated hour would come back from a wall time as the first of the two, so
        // the wall time is used only when there are days to add.
        let moved = if self.months == 0 && self.days == 0 {
            start
        } else {
            let wall = zone.wall(start);
            zone.instant(self.date_after(wall.date())?.to_datetime(wall.time()))?
        };
        moved
            .checked_add(SignedDuration::from_millis(self.milliseconds))
            .ok()
    }
}

fn whole_months(months: f64) -> Result<i64, LengthError> {
    if months.fract() == 0.0 {
        Ok(months as i64)
    } else {
        Err(LengthError::FractionalMonths)
    }
}

/// Why some terms are not a valid length of time.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LengthError {
    #[error("it must be more than zero")]
    NotPositive,
    #[error("each unit may appear only once, largest first")]
    UnitsOutOfOrder,
    #[error("it is longer than 1,000 years")]
    LengthTooLarge,
    #[error("months must be whole, because they differ in length")]
    FractionalMonths,
}

//! Reads a stretch of whole days, such as `friday`, `next week` or `january`.

use std::ops::RangeInclusive;

use jiff::ToSpan;
use jiff::civil::{Date, Time};

use super::lexicon::Meaning;
use super::phrase::not_a_time;
use super::tokens::{Cursor, check_length, tokenize};
use super::{Phrase, Precision, TimeError, TimeErrorKind, When};
use crate::time::{Clock, DayPart, Language};

/// One or more whole days.
pub struct Span {
    pub start: When,
    pub days: i64,
    /// The times of day that were named too, as by `tonight` or `at 2pm`.
    pub hours: Option<RangeInclusive<Time>>,
    /// Whether only an hour was named, which may be on any day.
    pub is_any_day: bool,
}

impl Span {
    /// Parses a week, a weekend, a month, or the day of any time. A span that has already begun
    /// starts today.
    pub fn parse(text: &str, clock: &Clock) -> Result<Self, TimeError> {
        check_length(text).map_err(|cause| not_a_time(text, cause))?;
        match Self::of_period(text, clock) {
            Some(span) => Ok(span),
            None => Self::of_phrase(&Phrase::parse(text, clock)?, clock),
        }
    }

    /// Like [`Self::parse`], in the languages of [`Phrase::parse_own`].
    pub fn parse_own(text: &str, clock: &Clock) -> Option<Self> {
        check_length(text).ok()?;
        Self::of_period(text, clock).or_else(|| {
            Self::of_phrase(
                &Phrase::parse_own(text, clock).filter(|phrase| phrase.parts.now.is_none())?,
                clock,
            )
            .ok()
        })
    }

    pub fn last_day(&self) -> Date {
        self.start.date().saturating_add((self.days - 1).days())
    }

    fn of_period(text: &str, clock: &Clock) -> Option<Self> {
        let today = clock.today();
        let (first, last) = [Language::English, clock.language]
            .into_iter()
            .find_map(|language| period(text, language, today))?;
        Self::of_days(first.max(today), last, clock)
    }

    fn of_phrase(phrase: &Phrase, clock: &Clock) -> Result<Self, TimeError> {
        let when = phrase.resolve(&clock.local, clock)?;
        let mut span = Self::of_days(when.date(), when.date(), clock)
            .ok_or_else(|| not_a_time(phrase.text(), TimeErrorKind::OutOfRange))?;
        let time = when.wall_in(&clock.local).time();
        span.hours = match (phrase.parts.time, phrase.parts.day_part.map(DayPart::hours)) {
            (Some(_), _) => Some(time..=time),
            (None, hours) => hours.map(|hours| {
                jiff::civil::time(hours.start, 0, 0, 0)
                    ..=jiff::civil::time(hours.end - 1, 59, 59, 0)
            }),
        };
        span.is_any_day = phrase.is_time_of_day_alone();
        span.start.guesses = when.guesses;
        Ok(span)
    }

    fn of_days(first: Date, last: Date, clock: &Clock) -> Option<Self> {
        let start = When {
            precision: Precision::Day,
            ..When::from_wall(first.into(), &clock.local)?
        };
        Some(Self {
            start,
            days: first.duration_until(last).as_hours() / 24 + 1,
            hours: None,
            is_any_day: false,
        })
    }
}

/// Returns the first and the last day of `this week`, `next weekend`, `next month` or `november`.
fn period(text: &str, language: Language, today: Date) -> Option<(Date, Date)> {
    let tokens = tokenize(text, language);
    let mut cursor = Cursor::new(&tokens);
    cursor.take_any(&[Meaning::In, Meaning::On, Meaning::Over, Meaning::Purpose]);
    cursor.take(Meaning::The);
    let mut is_next = cursor.take(Meaning::Next);
    cursor.take_any(&[Meaning::This, Meaning::Current]);
    let noun = cursor.take_value(|meaning| {
        matches!(
            meaning,
            Meaning::WeekNoun | Meaning::Weekend | Meaning::MonthNoun | Meaning::Month(_)
        )
        .then_some(meaning)
    })?;
    is_next |= cursor.take(Meaning::Next);
    if !cursor.is_at_end() {
        return None;
    }
    let ahead = i8::from(is_next);
    let monday = today
        .checked_add((7 * ahead - today.weekday().to_monday_zero_offset()).days())
        .ok()?;
    let sunday = monday.checked_add(6.days()).ok()?;
    let month = match noun {
        Meaning::WeekNoun => return Some((monday, sunday)),
        Meaning::Weekend => return Some((sunday.yesterday().ok()?, sunday)),
        Meaning::Month(month) => Date::new(
            today.year() + i16::from(month < today.month() + ahead),
            month,
            1,
        )
        .ok()?,
        _ => today.first_of_month().checked_add(ahead.months()).ok()?,
    };
    Some((month, month.last_of_month()))
}

//! Reads a stretch of whole days, such as `friday`, `next week` or `january`.

use std::ops::RangeInclusive;

use jiff::ToSpan;
use jiff::civil::{Date, Time};

use super::lexicon::Meaning;
use super::phrase::not_a_time;
use super::tokens::{Cursor, check_length, tokenize};
use super::{Duration, Phrase, Precision, TimeError, TimeErrorKind, When};
use crate::time::{Clock, DayPart, Language};

/// One or more whole days.
#[derive(Clone)]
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
        Self::of_one(text, clock).or_else(|| Self::of_range(text, clock))
    }

    fn of_one(text: &str, clock: &Clock) -> Option<Self> {
        Self::of_period(text, clock).or_else(|| {
            let phrase = Phrase::parse_own(text, clock)
                .filter(|phrase| phrase.parts.now.is_none() && Duration::parse(text).is_err())?;
            Self::of_phrase(&phrase, clock).ok()
        })
    }

    /// Reads `for the next 2 weeks`, `the rest of today`, `after 8 tonight`, `until friday`, `from the 13th to
    /// the 20th` or `15-19 feb`.
    fn of_range(text: &str, clock: &Clock) -> Option<Self> {
        let tokens = tokenize(text, Language::English);
        let (today, mut cursor) = (clock.today(), Cursor::new(&tokens));
        let rest = |cursor: Cursor| {
            cursor
                .rest()
                .first()
                .map_or("", |token| &text[token.span.start..])
        };
        let with_hour =
            |text: &str| Self::of_phrase(&Phrase::parse_spoken(text, clock)?, clock).ok();
        let is_lasting = cursor.take_any(&[Meaning::Lasting, Meaning::Over, Meaning::In]);
        cursor.take(Meaning::The);
        if cursor.literal("rest").is_some() {
            cursor.require(Meaning::Of)?;
            cursor.take(Meaning::The);
            return if cursor.would_match(|cursor| {
                cursor
                    .require(Meaning::DayNoun)
                    .filter(|()| cursor.is_at_end())
            }) {
                Self::of_days(today, today, clock)
            } else {
                Self::of_one(rest(cursor), clock)
            };
        }
        if cursor.take_any(&[Meaning::Next, Meaning::Coming]) || is_lasting {
            let end = Duration::parse(rest(cursor))
                .ok()
                .filter(Duration::is_whole_days)?
                .after(clock.now, &clock.local)?;
            return Self::of_days(today, clock.local.wall(end).date().yesterday().ok()?, clock);
        }
        let mut cursor = Cursor::new(&tokens);
        let is_after = cursor.take(Meaning::AfterTheHour);
        if is_after || cursor.take(Meaning::BeforeTheHour) {
            let mut span = with_hour(rest(cursor))?;
            let Some(hours) = span.hours.take() else {
                let day = span.start.date();
                return if is_after {
                    Self::of_days(
                        span.last_day().tomorrow().ok()?,
                        day.checked_add(1.year()).ok()?,
                        clock,
                    )
                } else {
                    Self::of_days(today, day.yesterday().ok()?, clock)
                };
            };
            span.hours = Some(if is_after {
                *hours.start()..=Time::MAX
            } else {
                Time::MIN..=hours.start().saturating_sub(1.second())
            });
            return if span.is_any_day {
                Some(Self {
                    hours: span.hours,
                    ..Self::of_days(today, today, clock)?
                })
            } else {
                Some(span)
            };
        }
        if cursor.literal("to").is_none() && cursor.take(Meaning::Through) {
            return Self::of_days(today, Self::of_one(rest(cursor), clock)?.last_day(), clock);
        }
        let mut cursor = Cursor::new(&tokens);
        cursor.take(Meaning::RangeStart);
        let first = tokens.len() - cursor.rest().len();
        (first + 1..tokens.len()).find_map(|index| {
            let mut after = Cursor::new(&tokens[index..]);
            after
                .take_any(&[Meaning::Through, Meaning::And])
                .then_some(())?;
            // `monday and friday` is a list, unless `between` came before.
            (first > 0 || !Cursor::new(&tokens[index..]).is_before(&[Meaning::And]))
                .then_some(())?;
            let (from, to) = (
                &text[tokens[first].span.start..tokens[index - 1].span.end],
                rest(after),
            );
            let whole_days = |text: &str, clock: &Clock| {
                Self::of_one(text, clock).filter(|span| span.hours.is_none())
            };
            // A bare number is a day of the month that the other end names.
            let day_number = |text: &str| {
                text.trim_start_matches("the ")
                    .trim_end_matches(char::is_alphabetic)
                    .parse::<i8>()
                    .ok()
            };
            let (start, last) = match (day_number(from), day_number(to)) {
                (Some(day), None) => {
                    let last = whole_days(to, clock)?.last_day();
                    (last.with().day(day).build().ok()?, last)
                }
                (None, Some(day)) => {
                    let start = whole_days(from, clock)?.start.date();
                    (start, start.with().day(day).build().ok()?)
                }
                _ => {
                    let start = whole_days(from, clock)?.start;
                    (
                        start.date(),
                        whole_days(to, &clock.at(start.at.max(clock.now)))?.last_day(),
                    )
                }
            };
            Self::of_days(start, last, clock).filter(|_| start <= last)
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

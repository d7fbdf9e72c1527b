//! Reads a stretch of whole days, such as `friday`, `next week` or `january`.

use jiff::ToSpan;
use jiff::civil::Date;

use super::lexicon::Meaning;
use super::phrase::not_a_time;
use super::tokens::{Cursor, check_length, tokenize};
use super::{Clock, Language, Phrase, Precision, TimeError, TimeErrorKind, When};

/// One or more whole days.
pub struct Span {
    pub start: When,
    pub days: i64,
}

impl Span {
    /// Reads a week, a weekend or a month, or else the day that any time falls on. What is left of
    /// one that has begun starts today.
    pub fn parse(text: &str, clock: &Clock) -> Result<Self, TimeError> {
        check_length(text).map_err(|cause| not_a_time(text, cause))?;
        let today = clock.today();
        let period = [Language::English, clock.language]
            .into_iter()
            .find_map(|language| period(text, language, today));
        let (first, last, guesses) = match period {
            Some((first, last)) => (first.max(today), last, Vec::new()),
            None => {
                let when = Phrase::parse(text, clock)?.resolve(&clock.local, clock)?;
                (when.date(), when.date(), when.guesses)
            }
        };
        let start = When::from_wall(first.into(), &clock.local)
            .ok_or_else(|| not_a_time(text, TimeErrorKind::OutOfRange))?;
        Ok(Self {
            start: When {
                precision: Precision::Day,
                guesses,
                ..start
            },
            days: first.duration_until(last).as_hours() / 24 + 1,
        })
    }
}

/// Returns the first and the last day of `this week`, `next weekend`, `next month` or `november`.
fn period(text: &str, language: Language, today: Date) -> Option<(Date, Date)> {
    let tokens = tokenize(text, language);
    let mut cursor = Cursor::new(&tokens);
    cursor.take_any(&[Meaning::In, Meaning::On, Meaning::Over]);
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

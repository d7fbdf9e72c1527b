//! Reads a time that is meant to be in the past, such as the start of a recap.

use jiff::ToSpan;
use jiff::civil::Date;

use super::lexicon::Meaning;
use super::parts::Day;
use super::phrase::not_a_time;
use super::tokens::{Cursor, check_length, tokenize};
use super::{Duration, Phrase, TimeError, TimeErrorKind, When};
use crate::time::{Clock, Language};

/// A phrase is read as if it had been said this many days ago, until it gives a time in the past.
/// These reach the last such hour, weekday, day of a month and date.
const DAYS_BACK: [i32; 7] = [0, 1, 7, 28, 62, 365, 366];

/// Returns the start of the time that `text` looks back over. `monday` is the last Monday, `last
/// week` starts on the Monday before this week's, and `3 days` starts three days ago.
pub fn look_back(text: &str, clock: &Clock) -> Result<When, TimeError> {
    check_length(text).map_err(|cause| not_a_time(text, cause))?;
    let zone = &clock.local;
    let first_day = [Language::English, clock.language]
        .into_iter()
        .find_map(|language| first_day_of(text, language, clock.today()));
    let start = match (first_day, Duration::parse(text)) {
        (Some(day), _) => zone.start_of_day(day),
        (None, Ok(length)) => length.before(clock.now, zone),
        (None, Err(_)) => return latest_reading(&Phrase::parse(text, clock)?, clock),
    };
    start
        .map(|at| When::exactly(at, zone))
        .ok_or_else(|| not_a_time(text, TimeErrorKind::OutOfRange))
}

/// Returns the last time that `text` stands for which is not still to come: `6pm`, `monday`, `2
/// hours ago`.
pub fn past_time(text: &str, clock: &Clock) -> Result<When, TimeError> {
    latest_reading(&Phrase::parse(text, clock)?, clock)
        .or_else(|error| look_back(text, clock).map_err(|_| error))
}

/// Reads `this week`, `last month`, `last friday` or `november`.
fn first_day_of(text: &str, language: Language, today: Date) -> Option<Date> {
    let tokens = tokenize(text, language);
    let mut cursor = Cursor::new(&tokens);
    cursor.take(Meaning::The);
    let is_last = cursor.take(Meaning::Last);
    let is_this = !is_last && cursor.take_any(&[Meaning::This, Meaning::Current]);
    let back = i8::from(is_last);
    let names_period = is_last || is_this;
    let day = cursor.take_value(|meaning| match meaning {
        Meaning::WeekNoun if names_period => today
            .checked_sub((today.weekday().to_monday_zero_offset() + 7 * back).days())
            .ok(),
        Meaning::MonthNoun if names_period => {
            today.first_of_month().checked_sub(back.months()).ok()
        }
        Meaning::YearNoun if names_period => today.first_of_year().checked_sub(back.years()).ok(),
        Meaning::Weekday(weekday) if is_last => today.nth_weekday(-1, weekday).ok(),
        Meaning::Month(month) => {
            let is_to_come = month > today.month() - back;
            Date::new(today.year() - i16::from(is_to_come), month, 1).ok()
        }
        _ => None,
    })?;
    cursor.is_at_end().then_some(day)
}

pub(super) fn latest_reading(phrase: &Phrase, clock: &Clock) -> Result<When, TimeError> {
    let parts = &phrase.parts;
    let counts_from_today = parts.shift.is_some()
        || parts.weeks_from_this.is_some()
        || matches!(parts.day, Some(Day::FromToday(_)));
    let tries = if counts_from_today {
        &DAYS_BACK[..1]
    } else {
        &DAYS_BACK[..]
    };
    for &days in tries {
        let Ok(then) = clock.now.checked_sub((24 * days).hours()) else {
            break;
        };
        let when = phrase.resolve(&clock.local, &clock.at(then))?;
        if when.at <= clock.now {
            return Ok(when);
        }
    }
    Err(not_a_time(phrase.text(), TimeErrorKind::NotInThePast))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{NOW, at, clock, seeded};

    #[test]
    fn a_time_is_the_last_of_its_name() {
        for (text, start) in [
            ("monday", "2026-12-21T00:00Z"),
            ("friday", "2026-12-25T00:00Z"),
            ("last friday", "2026-12-18T00:00Z"),
            ("this week", "2026-12-21T00:00Z"),
            ("last week", "2026-12-14T00:00Z"),
            ("this month", "2026-12-01T00:00Z"),
            ("last month", "2026-11-01T00:00Z"),
            ("last year", "2025-01-01T00:00Z"),
            ("march", "2026-03-01T00:00Z"),
            ("yesterday", "2026-12-24T00:00Z"),
            ("3d", "2026-12-22T12:00Z"),
            ("2 weeks ago", "2026-12-11T12:00Z"),
            ("5pm", "2026-12-24T17:00Z"),
            ("the 28th", "2026-11-28T00:00Z"),
            ("Jan 5", "2026-01-05T00:00Z"),
            ("2026-10-01", "2026-10-01T00:00Z"),
        ] {
            assert_eq!(
                look_back(text, &clock(NOW, "UTC")).unwrap().at,
                at(start),
                "{text}"
            );
        }
        for text in [
            "tomorrow",
            "in 3 days",
            "next week",
            "2030-01-01",
            "someday",
        ] {
            assert!(look_back(text, &clock(NOW, "UTC")).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn no_text_looks_ahead(text in "((last|this|week|may|monday|3|d|ago|the) ){0,4}.{0,3}") {
            let clock = clock(NOW, "Pacific/Chatham");
            prop_assert!(
                look_back(&text, &clock)
                    .ok()
                    .is_none_or(|when| when.at <= clock.now)
            );
        }
    }
}

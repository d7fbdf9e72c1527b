//! Dates, in digits or with the month's name.

use jiff::civil::{ISOWeekDate, Weekday};

use super::rule::{self, Context, Matched};
use super::{clock_time, number};
use crate::language::error::TimeErrorKind;
use crate::language::lexicon::Meaning;
use crate::language::parts::{Day, Part, calendar_date};
use crate::language::tokens::Cursor;
use crate::time::Language;

/// Parses `2027-01-05`, `2027/1/5`, `20270105`, `2027-W01-2` or `2027-005`, and any `T09:00` after
/// it.
pub fn iso_date_time(cursor: &mut Cursor, _: &Context) -> Matched<Vec<Part>> {
    let day = cursor
        .attempt(year_first)
        .or_else(|| cursor.attempt(compact))
        .or_else(|| cursor.attempt(week_date))?;
    if !cursor.runs_into(&['t', 'z']) {
        cursor.boundary()?;
    }
    let mut parts = vec![day.map(Part::Day), Ok(Part::NumericDate)];
    if let Some(time) = cursor.attempt(clock_time::iso_time) {
        parts.push(time.map(Part::Time));
    }
    Some(parts.into_iter().collect())
}

fn separator(cursor: &mut Cursor) -> Option<&'static str> {
    ["-", "/", "."]
        .into_iter()
        .find(|mark| cursor.joined_literal(mark).is_some())
}

fn year_first(cursor: &mut Cursor) -> Matched<Day> {
    let year = cursor.number(4..=4)?;
    let mark = separator(cursor)?;
    if let Some(day) = cursor.joined()?.number(3..=3) {
        return (mark == "-").then(|| day_of_year(year, day));
    }
    let month = cursor.number(1..=2).or_else(|| month_name(cursor))?;
    cursor.joined_literal(mark)?;
    Some(Day::full(year, month, cursor.joined()?.number(1..=2)?))
}

fn compact(cursor: &mut Cursor) -> Matched<Day> {
    let (year, rest) = cursor.digits(7..=8)?.split_at(4);
    // Any other run of digits is more likely a mistake than a date in a far century.
    let year = year
        .parse()
        .ok()
        .filter(|year| (1900..3000).contains(year))?;
    if rest.len() == 3 {
        return Some(day_of_year(year, rest.parse().ok()?));
    }
    let (month, day) = rest.split_at(2);
    Some(Day::full(year, month.parse().ok()?, day.parse().ok()?))
}

fn day_of_year(year: i16, day: i16) -> Result<Day, TimeErrorKind> {
    let date = calendar_date(year, 1, 1)?.with().day_of_year(day).build();
    date.map(Day::Full)
        .map_err(|_| TimeErrorKind::NoSuchDayOfYear { year, day })
}

fn week_date(cursor: &mut Cursor) -> Matched<Day> {
    let year = cursor.number(4..=4)?;
    let has_dashes = cursor.joined_literal("-").is_some();
    cursor.joined_literal("w")?;
    let (week, day) = if has_dashes {
        let week = cursor.joined()?.digits(2..=2)?;
        cursor.joined_literal("-")?;
        (week, cursor.joined()?.digits(1..=1)?)
    } else {
        cursor.joined()?.digits(3..=3)?.split_at(2)
    };
    let week = week.parse().ok()?;
    let weekday = Weekday::from_monday_one_offset(day.parse().ok()?).ok()?;
    let date =
        ISOWeekDate::new(year, week, weekday).map_err(|_| TimeErrorKind::NoSuchWeek { year, week });
    Some(date.map(|date| Day::Full(date.date())))
}

/// Parses `25.12.2027`, `25.12.`, `12/25/2027`, `25-12-2027`, `12/25`.
pub fn numeric_date(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    let first: i8 = cursor.number(1..=2)?;
    let mark = separator(cursor)?;
    let second: i8 = cursor.joined()?.number(1..=2)?;
    let has_second_mark = cursor.joined_literal(mark).is_some();
    let year = if has_second_mark && cursor.is_joined() {
        cursor.digits(1..=4)
    } else {
        None
    };
    cursor.boundary()?;
    // Without a year, `9.30` may be a time and `9-17` a range.
    let is_date_without_year =
        (mark == "/" && !has_second_mark) || (mark == "." && has_second_mark);
    let year = match year {
        None if !is_date_without_year => return None,
        None => None,
        Some(year) if year.len() < 4 => return Some(Err(TimeErrorKind::ShortYear)),
        Some(year) => Some(year.parse().ok()?),
    };
    // Wherever dots are the custom, the day comes first. Otherwise the numbers must settle the
    // order.
    let day = if mark == "." || first > 12 || first == second {
        day_with_year(year, second, first)
    } else if second > 12 {
        day_with_year(year, first, second)
    } else if context.clock.language != Language::English {
        day_with_year(year, second, first)
    } else {
        Err(TimeErrorKind::AmbiguousDayAndMonth)
    };
    Some(day.map(|day| vec![Part::Day(day), Part::NumericDate]))
}

fn day_with_year(year: Option<i16>, month: i8, day: i8) -> Result<Day, TimeErrorKind> {
    match year {
        Some(year) => Day::full(year, month, day),
        None => Ok(Day::InYear { month, day }),
    }
}

/// Parses `Jan 5`, `March the 3rd`, `5th of Jan`, `05-Jan-2027`, `march first`, `15th`, `the 15`.
pub fn spelled_date(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    // In German `um 15.`, the dot ends the sentence.
    let is_hour = context.expects_time
        && cursor.would_match(|cursor| {
            cursor.digits(1..=2)?;
            cursor.joined_literal(".")?;
            cursor.is_at_end().then_some(())
        });
    if is_hour {
        return None;
    }
    // `next March 3` is the same day as `March 3`.
    cursor.take(Meaning::Next);
    let day = if context.expects_day {
        cursor.attempt(spelled_day).or_else(|| bare_day(cursor))?
    } else {
        spelled_day(cursor)?
    };
    Some(day.map(|day| vec![Part::Day(day)]))
}

/// Parses a month's name with a day, or an ordinal alone.
pub fn spelled_day(cursor: &mut Cursor) -> Matched<Day> {
    let month_and_day = cursor
        .attempt(month_then_day)
        .or_else(|| cursor.attempt(day_then_month));
    let Some((month, day)) = month_and_day else {
        let day = number::ordinal(cursor)?;
        cursor.boundary()?;
        return Some(Ok(Day::InMonth(day)));
    };
    let year = cursor.attempt(|cursor| {
        separator(cursor)?;
        year(cursor.joined()?)
    });
    Some(day_with_year(year, month, day))
}

fn bare_day(cursor: &mut Cursor) -> Matched<Day> {
    let day = number::cardinal(cursor)?;
    cursor.boundary()?;
    Some(Ok(Day::InMonth(day)))
}

/// Parses a year that stands apart from its day and month.
pub fn lone_year(cursor: &mut Cursor, _: &Context) -> Matched<Vec<Part>> {
    cursor.take(Meaning::Of);
    rule::one(Part::Year(year(cursor)?))
}

/// Parses four digits that can be a year.
pub fn year(cursor: &mut Cursor) -> Option<i16> {
    // The range keeps a time such as `1700` from passing for a year.
    let year = cursor
        .number(4..=4)
        .filter(|year| (1970..3000).contains(year))?;
    cursor.boundary()?;
    Some(year)
}

fn month_then_day(cursor: &mut Cursor) -> Option<(i8, i8)> {
    let month = month_name(cursor)?;
    cursor.skip_symbols(".-/");
    cursor.take(Meaning::The);
    let day = day_number(cursor)?;
    if !cursor.runs_into(&['/']) {
        cursor.boundary()?;
    }
    Some((month, day))
}

fn day_then_month(cursor: &mut Cursor) -> Option<(i8, i8)> {
    let day = day_number(cursor)?;
    cursor.skip_symbols(".-/");
    cursor.take(Meaning::Of);
    let month = month_name(cursor)?;
    // A dot before a space ends the month's abbreviation. Any other dot leads to the year.
    cursor.attempt(|cursor| {
        cursor.joined_literal(".")?;
        cursor.spaced().map(drop)
    });
    Some((month, day))
}

fn day_number(cursor: &mut Cursor) -> Option<i8> {
    number::ordinal(cursor).or_else(|| number::cardinal(cursor))
}

/// Returns the number of the month that is named, from 1.
pub fn month_name(cursor: &mut Cursor) -> Option<i8> {
    cursor.take_value(|meaning| match meaning {
        Meaning::Month(month) => Some(month),
        _ => None,
    })
}

//! The ways to write a day.

use jiff::civil::{Date, ISOWeekDate, Weekday};

use super::day_in_month::{Month, Pick};
use crate::support::error::Parsed;
use crate::time::number;
use crate::time::scanner::Scanner;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Day {
    Full(Date),
    /// Its year is a part of its own, or else the next that fits.
    InYear {
        month: i8,
        day: i8,
    },
    InMonth(i8),
    FromToday(i8),
    Picked(Pick, Month),
}

pub fn calendar_date(year: i16, month: i8, day: i8) -> Parsed<Date> {
    Date::new(year, month, day).map_err(|_| format!("the year {year} has no day {day} in month {month}"))
}

/// `2027-01-05`, `2027/1/5`, `20270105`, `2027-W01-2`, `2027-005`.
pub fn year_first(s: &mut Scanner) -> Option<Parsed<Day>> {
    let date = s.attempt(separated).or_else(|| s.attempt(compact)).or_else(|| s.attempt(week_date))?;
    if !s.rest.starts_with(['t', 'z']) {
        s.boundary()?;
    }
    Some(date.map(Day::Full))
}

fn separator(s: &mut Scanner) -> Option<&'static str> {
    ["-", "/", "."].into_iter().find(|mark| s.eat(mark))
}

fn separated(s: &mut Scanner) -> Option<Parsed<Date>> {
    let year = s.number(4..=4)?;
    let mark = separator(s)?;
    if let Some(day) = s.number(3..=3) {
        return (mark == "-").then(|| ordinal_date(year, day));
    }
    let month = s.number(1..=2).or_else(|| month_name(s))?;
    s.need(mark)?;
    Some(calendar_date(year, month, s.number(1..=2)?))
}

fn compact(s: &mut Scanner) -> Option<Parsed<Date>> {
    let (year, rest) = s.digits(7..=8)?.split_at(4);
    // Any other run of digits is more likely a mistake than a date in a far century.
    let year = year.parse().ok().filter(|year| (1900..3000).contains(year))?;
    Some(match rest.len() {
        3 => ordinal_date(year, rest.parse().ok()?),
        _ => calendar_date(year, rest[..2].parse().ok()?, rest[2..].parse().ok()?),
    })
}

fn ordinal_date(year: i16, day: i16) -> Parsed<Date> {
    calendar_date(year, 1, 1)?
        .with()
        .day_of_year(day)
        .build()
        .map_err(|_| format!("the year {year} has no day {day}"))
}

fn week_date(s: &mut Scanner) -> Option<Parsed<Date>> {
    let year = s.number(4..=4)?;
    let (week, day) = if s.eat("-w") {
        let week = s.digits(2..=2)?;
        s.need("-")?;
        (week, s.digits(1..=1)?)
    } else {
        s.need("w")?;
        s.digits(3..=3)?.split_at(2)
    };
    let weekday = Weekday::from_monday_one_offset(day.parse().ok()?).ok()?;
    let date = ISOWeekDate::new(year, week.parse().ok()?, weekday);
    Some(date.map(|date| date.date()).map_err(|_| format!("the year {year} has no week {week}")))
}

/// `25.12.2027`, `25.12.`, `12/25/2027`, `25-12-2027`, `12/25`. With dots the day comes first, as it
/// does wherever dots are the custom. Otherwise the numbers themselves must settle the order.
pub fn year_last(s: &mut Scanner) -> Option<Parsed<Day>> {
    let first: i8 = s.number(1..=2)?;
    let mark = separator(s)?;
    let second: i8 = s.number(1..=2)?;
    let closed = s.eat(mark);
    let year = if closed { s.digits(1..=4) } else { None };
    s.boundary()?;
    // Without a year, `9.30` may be a time and `9-17` a range.
    if year.is_none() && !matches!((mark, closed), ("/", false) | (".", true)) {
        return None;
    }
    if year.is_some_and(|year| year.len() < 4) {
        return Some(Err("the year needs all four digits".to_owned()));
    }
    let (month, day) = match (first, second) {
        _ if mark == "." || first > 12 || first == second => (second, first),
        (_, 13..) => (first, second),
        _ => return Some(Err("the day and the month could be either way round; name the month".to_owned())),
    };
    Some(match year {
        Some(year) => calendar_date(year.parse().ok()?, month, day).map(Day::Full),
        None => Ok(Day::InYear { month, day }),
    })
}

/// `Jan 5`, `March the 3rd`, `5 January`, `5th of Jan`, `05-Jan-2027`, `march first`, `15th`; and
/// `15` if it comes `after_the`.
pub fn spelt(s: &mut Scanner, after_the: bool) -> Option<Parsed<Day>> {
    let Some((month, day)) = s.attempt(month_then_day).or_else(|| s.attempt(day_then_month)) else {
        let day = number::ordinal(s).or_else(|| number::cardinal(s).filter(|_| after_the))?;
        s.boundary()?;
        return Some(Ok(Day::InMonth(day)));
    };
    let joined_year = s.attempt(|s| separator(s).and_then(|_| year(s)));
    Some(match joined_year {
        Some(year) => calendar_date(year, month, day).map(Day::Full),
        None => Ok(Day::InYear { month, day }),
    })
}

/// A year on its own. The range keeps a time such as `1700` from passing for one.
pub fn year(s: &mut Scanner) -> Option<i16> {
    s.number(4..=4).filter(|year| (1970..3000).contains(year) && s.boundary().is_some())
}

fn month_then_day(s: &mut Scanner) -> Option<(i8, i8)> {
    let month = month_name(s)?;
    s.eat_any(" .-/");
    s.eat("the ");
    let day = day_number(s)?;
    if !s.rest.starts_with('/') {
        s.boundary()?;
    }
    Some((month, day))
}

fn day_then_month(s: &mut Scanner) -> Option<(i8, i8)> {
    let day = day_number(s)?;
    s.eat_any(" .-/");
    s.eat("of ");
    let month = month_name(s)?;
    s.eat(". ");
    Some((month, day))
}

fn day_number(s: &mut Scanner) -> Option<i8> {
    number::ordinal(s).or_else(|| number::cardinal(s))
}

pub fn month_name(s: &mut Scanner) -> Option<i8> {
    s.word(|word| {
        (1..).zip(MONTHS).find(|(_, name)| word.len() >= 3 && name.starts_with(word)).map(|(n, _)| n)
    })
}

//! Settles a phrase's day, and owns up to what was a guess.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::date::{Day, calendar_date};
use super::day_word::Which;
use super::parts::Parts;
use super::resolve::OUT_OF_RANGE;
use crate::support::error::Parsed;

pub struct Settled {
    pub date: Date,
    /// Another day that may have been meant.
    pub other: Option<Date>,
}

/// `None` if the phrase names no day. `is_ahead` tells whether its time is still to come on a day.
pub fn settle(parts: &Parts, today: Date, is_ahead: &dyn Fn(Date) -> bool) -> Parsed<Option<Settled>> {
    let sure = |date: Date| Settled { date, other: None };
    let settled = match (named(parts, today)?, parts.week, parts.weekday) {
        (Some(_), Some(_), _) => return Err("it gives more than one day".to_owned()),
        (Some(date), None, _) => {
            check_weekday(parts, date)?;
            Some(sure(date))
        }
        (None, Some(0), None) => return Err("\"this week\" names no one day; add a weekday".to_owned()),
        (None, Some(weeks), weekday) => {
            let weekday = weekday.map_or(Weekday::Monday, |(weekday, _)| weekday);
            let days = i16::from(weeks) * 7
                + i16::from(weekday.to_monday_zero_offset() - today.weekday().to_monday_zero_offset());
            // To some, "next weekend" is the one that is coming.
            let is_weekend = weeks == 1 && parts.weekday == Some((Weekday::Saturday, Which::Stretch));
            let date = today.checked_add(days.days()).ok();
            date.map(|date| Settled {
                date,
                other: date.checked_sub(1.week()).ok().filter(|&other| is_weekend && other > today),
            })
        }
        (None, None, Some((weekday, which))) => by_weekday(weekday, which, today, is_ahead),
        (None, None, None) => return Ok(None),
    };
    Ok(Some(settled.ok_or(OUT_OF_RANGE)?))
}

fn by_weekday(
    weekday: Weekday,
    which: Which,
    today: Date,
    is_ahead: &dyn Fn(Date) -> bool,
) -> Option<Settled> {
    let next = today.nth_weekday(1, weekday).ok()?;
    let after_next = next.checked_add(1.week()).ok()?;
    let is_today = today.weekday() == weekday;
    let is_this_week = weekday.to_monday_zero_offset() > today.weekday().to_monday_zero_offset();
    let (date, other) = match which {
        Which::Coming if is_today && is_ahead(today) => (today, None),
        Which::This | Which::Stretch if is_today => (today, None),
        Which::Stretch if weekday == Weekday::Saturday && today.weekday() == Weekday::Sunday => {
            (today, Some(next))
        }
        Which::Stretch if !is_this_week => (next, Some(today)),
        Which::Next if is_this_week => (next, Some(after_next)),
        Which::AfterNext => (after_next, after_next.checked_add(1.week()).ok().filter(|_| is_this_week)),
        _ => (next, None),
    };
    Some(Settled { date, other })
}

fn named(parts: &Parts, today: Date) -> Parsed<Option<Date>> {
    // Eight years reach the next 29 February even across 2100.
    let next = |fits: &dyn Fn(Date) -> bool| today.series(1.day()).take(8 * 366).find(|&date| fits(date));
    let date = match (parts.day, parts.year) {
        (None, None) => return Ok(None),
        (Some(Day::InYear { month, day }), Some(year)) => calendar_date(year, month, day)?,
        (Some(Day::Picked(pick, month)), year) => {
            pick.find(month, year, today).ok_or("that month has no such day")?
        }
        (Some(Day::Full(_)), Some(_)) => return Err("it gives more than one year".to_owned()),
        (_, Some(_)) => return Err("a year needs a month and a day".to_owned()),
        (Some(Day::Full(date)), None) => date,
        (Some(Day::InYear { month, day }), None) => next(&|date| (date.month(), date.day()) == (month, day))
            .ok_or_else(|| format!("no year has a day {day} in month {month}"))?,
        (Some(Day::InMonth(day)), None) => {
            next(&|date| date.day() == day).ok_or_else(|| format!("no month has a day {day}"))?
        }
        (Some(Day::FromToday(days)), None) => today.checked_add(days.days()).map_err(|_| OUT_OF_RANGE)?,
    };
    Ok(Some(date))
}

pub fn check_weekday(parts: &Parts, date: Date) -> Parsed<()> {
    match parts.weekday {
        Some((weekday, _)) if weekday != date.weekday() => {
            Err(format!("{date} is a {:?}, not a {weekday:?}", date.weekday()))
        }
        _ => Ok(()),
    }
}

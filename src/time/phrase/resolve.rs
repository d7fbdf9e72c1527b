//! Turns the parts of a phrase into one instant, or says how they clash.

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::clock_time::ClockTime;
use super::date::{Day, calendar_date};
use super::parts::{HalfDay, Parts, Shift, Which};
use super::{Precision, When};
use crate::support::error::Parsed;
use crate::time::Zone;

const OUT_OF_RANGE: &str = "it lies outside the years 1 to 9999";

/// A time of day. `24:00` belongs to the day before its date.
#[derive(Clone, Copy)]
struct TimeOfDay {
    time: Time,
    days_later: i8,
}

pub fn resolve(parts: &Parts, default_zone: &Zone, now: Timestamp) -> Parsed<When> {
    let zone =
        parts.offset.map(Zone::fixed).or_else(|| parts.zone.clone()).unwrap_or_else(|| default_zone.clone());
    let when = match (time_of_day(parts)?, parts.now, parts.shift) {
        (None, Some(()), _) | (None, _, Some(Shift::FromNow(_))) => from_now(parts, &zone, now)?,
        (Some(_), Some(()), _) => return Err("it says both \"now\" and a time of day".to_owned()),
        (time, ..) => on_a_day(parts, time, &zone, now)?,
    };
    if when.wall.year() < 1 || when.at < Timestamp::constant(-62_135_596_800, 0) {
        return Err(OUT_OF_RANGE.to_owned());
    }
    match (parts.offset, &parts.zone) {
        // RFC 9557: `Z` with a zone's name says nothing about the offset there.
        (Some(offset), Some(named)) if !offset.is_zero() && named.wall(when.at) != when.wall => {
            Err(format!("{} does not have the offset {offset} at that time", named.name()))
        }
        _ => Ok(when),
    }
}

fn from_now(parts: &Parts, zone: &Zone, now: Timestamp) -> Parsed<When> {
    let at = match parts.shift {
        Some(Shift::FromNow(length) | Shift::FromDay(length)) => {
            length.after(now, zone).ok_or(OUT_OF_RANGE)?
        }
        None => now,
    };
    let still_today = parts.day == Some(Day::FromToday(0)) && zone.wall(at).date() == zone.wall(now).date();
    if (parts.day.is_some() && !still_today) || parts.year.is_some() {
        return Err("it counts from now and also names a day".to_owned());
    }
    check_weekday(parts, zone.wall(at).date())?;
    Ok(When { precision: Precision::FromNow, ..When::exactly(at, zone) })
}

fn on_a_day(parts: &Parts, time: Option<TimeOfDay>, zone: &Zone, now: Timestamp) -> Parsed<When> {
    let today = zone.wall(now).date();
    let precision = if time.is_some() { Precision::TimeOfDay } else { Precision::Day };
    let TimeOfDay { time: wall_time, days_later } =
        time.unwrap_or(TimeOfDay { time: Time::MIN, days_later: 0 });
    let on = |date: Date| {
        let when = When::from_wall(date.checked_add(days_later.days()).ok()?.to_datetime(wall_time), zone)?;
        Some(When { precision, ..when })
    };
    let is_ahead = |date: Date| on(date).is_some_and(|when| when.at > now);
    let mut days = today.series(1.day()).take(8);

    let date = match (named_date(parts, today)?, parts.shift, parts.weekday) {
        (Some(_), Some(Shift::FromNow(_)), _) => {
            return Err("it counts from now and also names a day".to_owned());
        }
        (Some(date), ..) => Some(date),
        (None, Some(Shift::FromNow(length)), _) if length.is_whole_days() => length.date_after(today),
        (None, Some(Shift::FromNow(_)), _) => {
            return Err("it counts from now and also gives a time of day".to_owned());
        }
        (None, _, Some((weekday, which))) => days.find(|&date| {
            date.weekday() == weekday
                && match which {
                    Which::Coming => is_ahead(date),
                    Which::This => true,
                    Which::Next => date > today,
                }
        }),
        (None, None, None) if time.is_some() => days.find(|&date| is_ahead(date)),
        (None, ..) => return Err("it names no day or time".to_owned()),
    };
    let date = date.ok_or(OUT_OF_RANGE)?;
    check_weekday(parts, date)?;
    let date = match parts.shift {
        Some(Shift::FromDay(length)) if length.is_whole_days() => length.date_after(date),
        Some(Shift::FromDay(_)) => return Err("only whole days can be counted from another day".to_owned()),
        _ => Some(date),
    };
    Ok(date.and_then(on).ok_or(OUT_OF_RANGE)?)
}

fn named_date(parts: &Parts, today: Date) -> Parsed<Option<Date>> {
    // Eight years reach the next 29 February even across 2100.
    let next = |fits: &dyn Fn(Date) -> bool| today.series(1.day()).take(8 * 366).find(|&date| fits(date));
    let date = match (parts.day, parts.year) {
        (None, None) => return Ok(None),
        (Some(Day::InYear { month, day }), Some(year)) => calendar_date(year, month, day)?,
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

fn check_weekday(parts: &Parts, date: Date) -> Parsed<()> {
    match parts.weekday {
        Some((weekday, _)) if weekday != date.weekday() => {
            Err(format!("{date} is a {:?}, not a {weekday:?}", date.weekday()))
        }
        _ => Ok(()),
    }
}

fn time_of_day(parts: &Parts) -> Parsed<Option<TimeOfDay>> {
    const END_OF_DAY: TimeOfDay = TimeOfDay { time: Time::MIN, days_later: 1 };
    let names_a_day = parts.day.is_some() || parts.weekday.is_some() || parts.shift.is_some();
    let time = match (parts.time, parts.half_day) {
        (None, None) => return Ok(None),
        (None, Some(_)) => return Err("it needs an hour, as in \"tomorrow 9am\"".to_owned()),
        (Some(ClockTime::Midnight), None) if names_a_day => {
            return Err("midnight could start or end that day; say 00:00 or 23:59".to_owned());
        }
        (Some(ClockTime::Midnight | ClockTime::EndOfDay), None | Some(HalfDay::Evening)) => {
            return Ok(Some(END_OF_DAY));
        }
        (Some(ClockTime::BareHour(time)), None) => {
            return Err(format!("it could be {0}am or {0}pm; say which", time.hour()));
        }
        (Some(ClockTime::Certain(time) | ClockTime::Plain(time)), None) => Some(time),
        (Some(ClockTime::Certain(time)), Some(half)) => within(half, [time]),
        (Some(ClockTime::Plain(time) | ClockTime::BareHour(time)), Some(half)) => {
            within(half, [time].into_iter().chain(time.checked_add(SignedDuration::from_hours(12))))
        }
        (Some(ClockTime::Midnight | ClockTime::EndOfDay), Some(_)) => None,
    };
    Ok(Some(TimeOfDay { time: time.ok_or("the hour does not lie in that part of the day")?, days_later: 0 }))
}

fn within(half: HalfDay, readings: impl IntoIterator<Item = Time>) -> Option<Time> {
    let hours = match half {
        HalfDay::Morning => 0..12,
        HalfDay::Afternoon => 12..19,
        HalfDay::Evening => 17..24,
    };
    readings.into_iter().find(|time| hours.contains(&time.hour()))
}

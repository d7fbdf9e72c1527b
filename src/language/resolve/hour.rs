//! Computes which time of day a phrase gives.

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::Time;

use crate::language::error::TimeErrorKind;
use crate::language::parts::{ClockTime, Parts};
use crate::time::{DayPart, DayParts};

/// The distance between the two readings of an hour with no am or pm.
pub const HALF_A_DAY: SignedDuration = SignedDuration::from_hours(12);

/// The length of a day on which no clock changes.
pub const A_DAY: SignedDuration = SignedDuration::from_hours(24);

/// Few reminders are meant for these hours of the morning.
const SMALL_HOURS: Range<i8> = 1..7;

/// The time of day that was taken.
#[derive(Clone, Copy)]
pub struct ResolvedHour {
    /// Counted from the start of the day that was named. `24:00` and `1am tonight` run into the
    /// next.
    pub since_midnight: SignedDuration,
    pub ambiguity: Option<Ambiguity>,
}

/// How else a time of day could be read.
#[derive(Clone, Copy, PartialEq)]
pub enum Ambiguity {
    /// It may mean twelve hours earlier or later.
    HalfOfDay,
    /// As `HalfOfDay`, but the reading that comes first is still to be picked.
    WhicheverComesFirst,
    /// It may mean the other end of the day that was named.
    EndOfDay,
}

impl ResolvedHour {
    fn certain(time: Time) -> Self {
        Self {
            since_midnight: Time::MIN.duration_until(time),
            ambiguity: None,
        }
    }

    fn plus(self, length: SignedDuration) -> Self {
        Self {
            since_midnight: self.since_midnight + length,
            ..self
        }
    }

    fn guessed(self, ambiguity: Ambiguity) -> Self {
        Self {
            ambiguity: Some(ambiguity),
            ..self
        }
    }
}

pub fn resolve(parts: &Parts, day_parts: &DayParts) -> Result<Option<ResolvedHour>, TimeErrorKind> {
    let hour = match (parts.time, parts.day_part) {
        (None, None) => return Ok(None),
        (None, Some(day_part)) => ResolvedHour::certain(day_parts.time_of(day_part)),
        (Some(time), None) => without_day_part(time, parts),
        (Some(time), Some(day_part)) => {
            in_day_part(time, day_part).ok_or(TimeErrorKind::HourOutsideDayPart)?
        }
    };
    Ok(Some(hour.plus(SignedDuration::from_mins(
        parts.minutes_from_hour.into(),
    ))))
}

fn midnight() -> ResolvedHour {
    ResolvedHour::certain(Time::MIN).plus(A_DAY)
}

fn without_day_part(clock_time: ClockTime, parts: &Parts) -> ResolvedHour {
    let has_day = parts.names_a_day() || parts.shift.is_some() || parts.repeat.is_some();
    if let (ClockTime::BareHour(time) | ClockTime::Plain(time), Some(likely)) =
        (clock_time, parts.likely_day_part)
        && time.hour() < 12
        && !parts.has_numeric_date
        && let Some(hour) = in_day_part(clock_time, likely).filter(|hour| hour.ambiguity.is_none())
    {
        return hour.guessed(Ambiguity::HalfOfDay);
    }
    match clock_time {
        ClockTime::Midnight if has_day => midnight().guessed(Ambiguity::EndOfDay),
        ClockTime::Midnight | ClockTime::EndOfDay => midnight(),
        ClockTime::Certain(time) | ClockTime::Padded(time) => ResolvedHour::certain(time),
        ClockTime::BareHour(time) => {
            let as_given = ResolvedHour::certain(time);
            if !has_day && time.hour() != 12 {
                as_given.guessed(Ambiguity::WhicheverComesFirst)
            } else if SMALL_HOURS.contains(&time.hour()) {
                as_given.plus(HALF_A_DAY).guessed(Ambiguity::HalfOfDay)
            } else {
                as_given.guessed(Ambiguity::HalfOfDay)
            }
        }
        ClockTime::Plain(time) | ClockTime::WithHourMark(time) => {
            let as_given = ResolvedHour::certain(time);
            if !SMALL_HOURS.contains(&time.hour()) || parts.has_numeric_date {
                as_given
            } else if has_day
                && !parts.has_24_hour_habit
                && matches!(clock_time, ClockTime::Plain(_))
            {
                as_given.plus(HALF_A_DAY).guessed(Ambiguity::HalfOfDay)
            } else if has_day || matches!(clock_time, ClockTime::WithHourMark(_)) {
                as_given.guessed(Ambiguity::HalfOfDay)
            } else {
                as_given.guessed(Ambiguity::WhicheverComesFirst)
            }
        }
    }
}

/// Picks the reading of `clock_time` that lies in `day_part`.
fn in_day_part(clock_time: ClockTime, day_part: DayPart) -> Option<ResolvedHour> {
    let readings = match clock_time {
        ClockTime::Midnight | ClockTime::EndOfDay => {
            return matches!(day_part, DayPart::Evening | DayPart::Night).then(midnight);
        }
        ClockTime::Certain(time) => vec![time],
        ClockTime::Plain(time)
        | ClockTime::Padded(time)
        | ClockTime::WithHourMark(time)
        | ClockTime::BareHour(time) => {
            if time.hour() > 12 {
                vec![time]
            } else {
                vec![time, time.wrapping_add(HALF_A_DAY)]
            }
        }
    };
    let reading_in = |hours: Range<i8>| {
        let time = readings.iter().find(|time| hours.contains(&time.hour()))?;
        Some(ResolvedHour::certain(*time))
    };
    reading_in(day_part.hours()).or_else(|| match day_part {
        // The hours after midnight belong to the night before.
        DayPart::Night => Some(reading_in(0..5)?.plus(A_DAY).guessed(Ambiguity::EndOfDay)),
        DayPart::Afternoon | DayPart::Evening if readings.len() == 2 => {
            Some(reading_in(13..24)?.guessed(Ambiguity::HalfOfDay))
        }
        _ => None,
    })
}

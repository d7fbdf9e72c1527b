//! Settles a phrase's time of day, and owns up to what was a guess.

use jiff::SignedDuration;
use jiff::civil::Time;

use super::clock_time::ClockTime;
use super::parts::Parts;
use crate::support::error::Parsed;
use crate::time::{Clock, DayPart};

const HALF_A_DAY: SignedDuration = SignedDuration::from_hours(12);

#[derive(Clone, Copy)]
pub struct Hour {
    /// From the start of the day that was named. `24:00` and `1am tonight` run into the next.
    pub into_day: SignedDuration,
    pub doubt: Doubt,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    None,
    /// It may have meant twelve hours sooner or later.
    OtherHalf,
    /// Whichever of its two readings comes first.
    Soonest,
    /// It may have meant the day's other end.
    OtherDay,
}

/// `None` if the phrase gives no time of day.
pub fn settle(parts: &Parts, clock: &Clock) -> Parsed<Option<Hour>> {
    let has_day = parts.names_a_day() || parts.shift.is_some();
    let (into_day, doubt) = match (parts.time, parts.day_part) {
        (None, None) => return Ok(None),
        (None, Some(part)) => (since_midnight(clock.day_parts.time_of(part)), Doubt::None),
        (Some(ClockTime::Midnight), None) if has_day => (HALF_A_DAY * 2, Doubt::OtherDay),
        (Some(ClockTime::Midnight | ClockTime::EndOfDay), None | Some(DayPart::Evening | DayPart::Night)) => {
            (HALF_A_DAY * 2, Doubt::None)
        }
        (Some(ClockTime::Midnight | ClockTime::EndOfDay), Some(_)) => return Err(misfit()),
        (Some(ClockTime::Certain(time)), Some(part)) => in_part(part, &[time])?,
        (
            Some(
                ClockTime::Plain(time)
                | ClockTime::Padded(time)
                | ClockTime::WithH(time)
                | ClockTime::BareHour(time),
            ),
            Some(part),
        ) => in_part(part, &[time, time.wrapping_add(HALF_A_DAY)][..if time.hour() > 12 { 1 } else { 2 }])?,
        (Some(ClockTime::Certain(time) | ClockTime::Padded(time)), None) => {
            (since_midnight(time), Doubt::None)
        }
        (Some(ClockTime::BareHour(time)), None) => match time.hour() {
            12 => (since_midnight(time), Doubt::OtherHalf),
            _ if !has_day => (since_midnight(time), Doubt::Soonest),
            1..=6 => (since_midnight(time) + HALF_A_DAY, Doubt::OtherHalf),
            _ => (since_midnight(time), Doubt::OtherHalf),
        },
        (Some(ClockTime::Plain(time) | ClockTime::WithH(time)), None) => {
            let is_settled = !(1..=6).contains(&time.hour()) || parts.has_numeric_date;
            let is_24_hour = has_day || matches!(parts.time, Some(ClockTime::WithH(_)));
            let doubt = if is_settled {
                Doubt::None
            } else if is_24_hour {
                Doubt::OtherHalf
            } else {
                Doubt::Soonest
            };
            (since_midnight(time), doubt)
        }
    };
    Ok(Some(Hour { into_day: into_day + SignedDuration::from_mins(parts.minutes_off.into()), doubt }))
}

fn since_midnight(time: Time) -> SignedDuration {
    Time::MIN.duration_until(time)
}

fn misfit() -> String {
    "the hour does not lie in that part of the day".to_owned()
}

fn in_part(part: DayPart, readings: &[Time]) -> Parsed<(SignedDuration, Doubt)> {
    let within = |hours: std::ops::Range<i8>| {
        readings.iter().copied().find(|time| hours.contains(&time.hour())).map(since_midnight)
    };
    if let Some(time) = within(part.hours()) {
        return Ok((time, Doubt::None));
    }
    let stretched = match part {
        // The small hours belong to the night before.
        DayPart::Night => within(0..5).map(|time| (time + HALF_A_DAY * 2, Doubt::OtherDay)),
        DayPart::Afternoon | DayPart::Evening if readings.len() == 2 => {
            within(13..24).map(|time| (time, Doubt::OtherHalf))
        }
        _ => None,
    };
    stretched.ok_or_else(misfit)
}

//! Turns the parts of a phrase into one instant, or says how they clash.

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::date::Day;
use super::parts::Parts;
use super::shift::{Shift, Step};
use super::which_day::{self, Settled, check_weekday};
use super::which_hour::{self, Doubt, Hour};
use super::{Precision, When};
use crate::support::error::Parsed;
use crate::time::{Clock, Zone};

pub const OUT_OF_RANGE: &str = "it lies outside the years 1 to 9999";
const COUNTS_AND_NAMES: &str = "it counts from now and also names a day";
const HALF_A_DAY: SignedDuration = SignedDuration::from_hours(12);

pub fn resolve(parts: &Parts, default_zone: &Zone, clock: &Clock) -> Parsed<When> {
    let zone =
        parts.offset.map(Zone::fixed).or_else(|| parts.zone.clone()).unwrap_or_else(|| default_zone.clone());
    let reading = Reading { parts, zone: &zone, now: clock.now, today: zone.wall(clock.now).date() };
    let hour = which_hour::settle(parts, clock)?;
    let when = match (hour, parts.now, parts.shift) {
        (Some(_), Some(()), _) => return Err("it says both \"now\" and a time of day".to_owned()),
        (None, Some(()), _) | (None, _, Some(Shift { is_from_rest: false, .. })) => {
            reading.counted_from_now()?
        }
        (_, _, Some(Shift { step, is_from_rest: true })) => {
            reading.counted_from(reading.on_a_day(hour)?, step)?
        }
        _ => reading.on_a_day(hour)?,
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

struct Reading<'a> {
    parts: &'a Parts,
    zone: &'a Zone,
    now: Timestamp,
    today: Date,
}

impl Reading<'_> {
    fn counted_from_now(&self) -> Parsed<When> {
        let Self { parts, zone, today, .. } = *self;
        let mut when = When { precision: Precision::FromNow, ..When::exactly(self.now, zone) };
        if let Some(Shift { step, .. }) = parts.shift {
            when = self.counted_from(when, step)?;
        }
        let date = when.wall.date();
        let still_today = parts.day == Some(Day::FromToday(0)) && date == today;
        if (parts.day.is_some() && !still_today) || parts.year.is_some() || parts.week.is_some() {
            return Err(COUNTS_AND_NAMES.to_owned());
        }
        check_weekday(parts, date)?;
        Ok(when)
    }

    fn counted_from(&self, base: When, step: Step) -> Parsed<When> {
        let (zone, is_day) = (self.zone, base.precision == Precision::Day);
        let moved = match step {
            Step::Length(length) if !length.is_whole_days() && is_day => {
                return Err(
                    "only whole days can be counted from another day; give that day a time".to_owned()
                );
            }
            Step::Length(length) if !length.is_whole_days() => {
                length.after(base.at, zone).map(|at| When::exactly(at, zone))
            }
            _ => step
                .date_after(base.wall.date())
                .and_then(|date| When::from_wall(date.to_datetime(base.wall.time()), zone)),
        };
        let moved = moved.ok_or(OUT_OF_RANGE)?;
        Ok(When { at: moved.at, wall: moved.wall, ..base })
    }

    fn at(&self, date: Date, into_day: SignedDuration) -> Option<When> {
        When::from_wall(date.to_datetime(Time::MIN).checked_add(into_day).ok()?, self.zone)
    }

    fn on_a_day(&self, hour: Option<Hour>) -> Parsed<When> {
        let Hour { mut into_day, doubt } =
            hour.unwrap_or(Hour { into_day: SignedDuration::ZERO, doubt: Doubt::None });
        let is_ahead = |date: Date, into_day| self.at(date, into_day).is_some_and(|when| when.at > self.now);
        if let Some(when) = self.within_the_part_of_today(into_day) {
            return Ok(when);
        }
        let Settled { date, other } = match self.named_day(&|date| is_ahead(date, into_day))? {
            Some(settled) => settled,
            None if hour.is_none() => return Err("it names no day or time".to_owned()),
            None => {
                if doubt == Doubt::Soonest
                    && !is_ahead(self.today, into_day)
                    && is_ahead(self.today, into_day + HALF_A_DAY)
                {
                    into_day += HALF_A_DAY;
                }
                let date = self.today.series(1.day()).take(3).find(|&date| is_ahead(date, into_day));
                Settled { date: date.ok_or(OUT_OF_RANGE)?, other: None }
            }
        };
        let mut when = self.at(date, into_day).ok_or(OUT_OF_RANGE)?;
        if hour.is_none() {
            when.precision = Precision::Day;
        }
        let (taken, day_form) = (when.wall, "%a %Y-%m-%d");
        if let Some(other) = other {
            when.guesses.push(format!(
                "Took that for {}; for {}, give that date.",
                date.strftime(day_form),
                other.strftime(day_form)
            ));
        }
        when.guesses.extend(match doubt {
            Doubt::None => None,
            Doubt::OtherHalf | Doubt::Soonest => {
                let other = taken.time().wrapping_add(HALF_A_DAY);
                Some(format!(
                    "Took the hour for {}; for {}, say {}.",
                    taken.strftime("%H:%M"),
                    other.strftime("%H:%M"),
                    other.strftime("%-I:%M%P")
                ))
            }
            Doubt::OtherDay => Some(format!(
                "Took that for the night after {0}; for the night before it, say \"{1} {2}\".",
                date.strftime(day_form),
                date,
                taken.strftime("%H:%M")
            )),
        });
        Ok(when)
    }

    fn named_day(&self, is_ahead: &dyn Fn(Date) -> bool) -> Parsed<Option<Settled>> {
        let Some(Shift { step, is_from_rest: false }) = self.parts.shift else {
            return which_day::settle(self.parts, self.today, is_ahead);
        };
        if self.parts.day.is_some() || self.parts.year.is_some() || self.parts.week.is_some() {
            return Err(COUNTS_AND_NAMES.to_owned());
        }
        if !step.is_whole_days() {
            return Err("it counts from now and also gives a time of day".to_owned());
        }
        let date = step.date_after(self.today).ok_or(OUT_OF_RANGE)?;
        check_weekday(self.parts, date)?;
        Ok(Some(Settled { date, other: None }))
    }

    /// `tonight`, said at 21:00, is in an hour.
    fn within_the_part_of_today(&self, into_day: SignedDuration) -> Option<When> {
        let Self { parts, zone, now, today } = *self;
        let part = parts.day_part.filter(|_| parts.time.is_none() && parts.shift.is_none())?;
        let is_about_today = match parts.day {
            Some(day) => day == Day::FromToday(0) && check_weekday(parts, today).is_ok(),
            // "In the morning", said at ten, is tomorrow's.
            None if parts.weekday.is_none() => part != crate::time::DayPart::Morning,
            None => {
                check_weekday(parts, today).is_ok()
                    && parts.weekday.is_some_and(|(_, which)| which == super::day_word::Which::This)
            }
        };
        let usual = self.at(today, into_day).filter(|usual| usual.at <= now)?;
        if !is_about_today
            || parts.week.is_some()
            || parts.year.is_some()
            || zone.wall(now).hour() >= part.hours().end
        {
            return None;
        }
        let mut when = When::exactly(now.checked_add(SignedDuration::from_hours(1)).ok()?, zone);
        when.guesses.push(format!(
            "{} has passed, so took that for in an hour; for another time, name it.",
            usual.wall.strftime("%H:%M")
        ));
        Some(when)
    }
}

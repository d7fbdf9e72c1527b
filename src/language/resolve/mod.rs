//! Turns the parts of a phrase into one instant, or says how they contradict each other.

mod day;
mod hour;
pub mod repeat;

pub use day::DAYS_SEARCHED;
use day::{ResolvedDay, check_weekday};
use hour::{Ambiguity, HALF_A_DAY, ResolvedHour};
use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::error::TimeErrorKind;
use super::parts::{Day, Parts, Shift, ShiftBase, Step, WhichWeekday};
use super::when::{Guess, Precision, When};
use crate::time::{Clock, DayPart, Zone};

/// Before this hour, many people have not yet slept, and say `tomorrow` for today.
const END_OF_NIGHT: i8 = 4;
const START_OF_YEAR_ONE: Timestamp = Timestamp::constant(-62_135_596_800, 0);

/// Resolves `parts` against the clock. They are read in `default_zone`, unless they name a zone.
pub fn resolve(parts: &Parts, default_zone: &Zone, clock: &Clock) -> Result<When, TimeErrorKind> {
    if parts.repeat.is_some() {
        return Err(TimeErrorKind::Repeats);
    }
    let zone = zone_of(parts, default_zone);
    match parts.someday {
        Some(()) if parts.names_a_time() => return Err(TimeErrorKind::SomedayWithTime),
        Some(()) => return Err(TimeErrorKind::Someday),
        None => {}
    }
    let resolver = Resolver {
        parts,
        zone: &zone,
        now: clock.now,
        today: zone.wall(clock.now).date(),
    };
    let mut when = resolver.resolve(hour::resolve(parts, &clock.day_parts)?)?;
    if parts.day == Some(Day::FromToday(1)) && zone.wall(clock.now).hour() < END_OF_NIGHT {
        when.guesses.push(Guess::AfterMidnight {
            today: resolver.today,
        });
    }
    if let Some(passed) = day::just_passed(parts, resolver.today) {
        when.guesses.push(Guess::NextYear { passed });
    }
    if when.wall.year() < 1 || when.at < START_OF_YEAR_ONE {
        return Err(TimeErrorKind::OutOfRange);
    }
    // By RFC 9557, `Z` before a zone's name says nothing about the offset there.
    if let (Some(offset), Some(named)) = (parts.offset, &parts.zone)
        && !offset.is_zero()
        && named.wall(when.at) != when.wall
    {
        return Err(TimeErrorKind::OffsetNotInZone {
            zone: named.name().to_owned(),
            offset,
        });
    }
    Ok(when)
}

fn zone_of(parts: &Parts, default_zone: &Zone) -> Zone {
    match (parts.offset, &parts.zone) {
        (Some(offset), _) => Zone::fixed(offset),
        (None, Some(named)) => named.clone(),
        (None, None) => default_zone.clone(),
    }
}

struct Resolver<'a> {
    parts: &'a Parts,
    zone: &'a Zone,
    now: Timestamp,
    today: Date,
}

impl Resolver<'_> {
    fn resolve(&self, hour: Option<ResolvedHour>) -> Result<When, TimeErrorKind> {
        let says_now = self.parts.now.is_some();
        match self.parts.shift {
            _ if says_now && hour.is_some() => Err(TimeErrorKind::NowWithTimeOfDay),
            _ if says_now => self.counted_from_now(),
            Some(Shift {
                from: ShiftBase::Now,
                ..
            }) if hour.is_none() => self.counted_from_now(),
            Some(Shift {
                from: ShiftBase::RestOfPhrase,
                step,
            }) => self.shifted(self.on_a_day(hour)?, step),
            _ => self.on_a_day(hour),
        }
    }

    fn counted_from_now(&self) -> Result<When, TimeErrorKind> {
        let parts = self.parts;
        let mut when = When {
            precision: Precision::FromNow,
            ..When::exactly(self.now, self.zone)
        };
        if let Some(shift) = parts.shift {
            when = self.shifted(when, shift.step)?;
        }
        // `today in 2 hours` names a day, but agrees with the count.
        let is_still_today = parts.day == Some(Day::TODAY) && when.date() == self.today;
        if (parts.day.is_some() && !is_still_today)
            || parts.year.is_some()
            || parts.weeks_from_this.is_some()
        {
            return Err(TimeErrorKind::CountWithDay);
        }
        check_weekday(parts, when.date())?;
        Ok(when)
    }

    fn shifted(&self, base: When, step: Step) -> Result<When, TimeErrorKind> {
        let moved = match step {
            Step::Length(length) if !length.is_whole_days() => {
                if base.is_all_day() {
                    return Err(TimeErrorKind::HoursFromWholeDay);
                }
                length
                    .after(base.at, self.zone)
                    .map(|at| When::exactly(at, self.zone))
            }
            _ => day::after_step(base.date(), step)
                .and_then(|date| When::from_wall(date.to_datetime(base.wall.time()), self.zone)),
        };
        let moved = moved.ok_or(TimeErrorKind::OutOfRange)?;
        Ok(When {
            at: moved.at,
            wall: moved.wall,
            ..base
        })
    }

    fn on_a_day(&self, hour: Option<ResolvedHour>) -> Result<When, TimeErrorKind> {
        let mut since_midnight = hour.map_or(SignedDuration::ZERO, |hour| hour.since_midnight);
        let ambiguity = hour.and_then(|hour| hour.ambiguity);
        if let Some(when) = self.within_current_day_part(since_midnight) {
            return Ok(when);
        }
        let day = match self.named_day(since_midnight)? {
            Some(day) => day,
            None if hour.is_none() => return Err(TimeErrorKind::NoDayOrTime),
            None => {
                if ambiguity == Some(Ambiguity::WhicheverComesFirst)
                    && !self.is_ahead(self.today, since_midnight)
                    && self.is_ahead(self.today, since_midnight + HALF_A_DAY)
                {
                    since_midnight += HALF_A_DAY;
                }
                self.first_day_ahead(since_midnight)?
            }
        };
        let mut when = self
            .at(day.date, since_midnight)
            .ok_or(TimeErrorKind::OutOfRange)?;
        if hour.is_none() {
            when.precision = Precision::Day;
        }
        if let Some(other) = day.alternative {
            when.guesses.push(Guess::Date {
                taken: day.date,
                other,
            });
        }
        let time = when.wall.time();
        when.guesses
            .extend(ambiguity.map(|ambiguity| match ambiguity {
                Ambiguity::HalfOfDay | Ambiguity::WhicheverComesFirst => {
                    Guess::HalfOfDay { taken: time }
                }
                Ambiguity::EndOfDay => Guess::NightAfter {
                    date: day.date,
                    time,
                },
            }));
        Ok(when)
    }

    /// Returns the day that the phrase names or counts to, if it does either.
    fn named_day(
        &self,
        since_midnight: SignedDuration,
    ) -> Result<Option<ResolvedDay>, TimeErrorKind> {
        let parts = self.parts;
        let Some(Shift {
            step,
            from: ShiftBase::Now,
        }) = parts.shift
        else {
            return day::resolve(parts, self.today, self.is_ahead(self.today, since_midnight));
        };
        if parts.day.is_some() || parts.year.is_some() || parts.weeks_from_this.is_some() {
            return Err(TimeErrorKind::CountWithDay);
        }
        if matches!(step, Step::Length(length) if !length.is_whole_days()) {
            return Err(TimeErrorKind::CountWithTimeOfDay);
        }
        let date = day::after_step(self.today, step).ok_or(TimeErrorKind::OutOfRange)?;
        check_weekday(parts, date)?;
        Ok(Some(ResolvedDay::certain(date)))
    }

    fn first_day_ahead(
        &self,
        since_midnight: SignedDuration,
    ) -> Result<ResolvedDay, TimeErrorKind> {
        let mut days = self.today.series(1.day()).take(3);
        let date = days.find(|&date| self.is_ahead(date, since_midnight));
        date.map(ResolvedDay::certain)
            .ok_or(TimeErrorKind::OutOfRange)
    }

    /// Handles a part of the day that has begun: `tonight`, said at 21:00, means in an hour.
    fn within_current_day_part(&self, since_midnight: SignedDuration) -> Option<When> {
        let parts = self.parts;
        let day_part = parts.day_part?;
        let says_more = parts.time.is_some()
            || parts.shift.is_some()
            || parts.weeks_from_this.is_some()
            || parts.year.is_some();
        let usual = self.at(self.today, since_midnight)?;
        let has_begun = usual.at <= self.now;
        let has_ended = self.zone.wall(self.now).hour() >= day_part.hours().end;
        if says_more || !self.is_about_today(day_part) || !has_begun || has_ended {
            return None;
        }
        let in_an_hour = self.now.checked_add(SignedDuration::from_hours(1)).ok()?;
        let mut when = When::exactly(in_an_hour, self.zone);
        when.guesses.push(Guess::DayPartHasBegun {
            usual: usual.wall.time(),
        });
        Some(when)
    }

    fn is_about_today(&self, day_part: DayPart) -> bool {
        let weekday_fits = check_weekday(self.parts, self.today).is_ok();
        match (self.parts.day, self.parts.weekday) {
            (Some(day), _) => day == Day::TODAY && weekday_fits,
            (None, Some((_, which))) => which == WhichWeekday::This && weekday_fits,
            // `in the morning`, said at ten, means tomorrow's.
            (None, None) => day_part != DayPart::Morning,
        }
    }

    fn at(&self, date: Date, since_midnight: SignedDuration) -> Option<When> {
        let wall = date
            .to_datetime(Time::MIN)
            .checked_add(since_midnight)
            .ok()?;
        When::from_wall(wall, self.zone)
    }

    fn is_ahead(&self, date: Date, since_midnight: SignedDuration) -> bool {
        self.at(date, since_midnight)
            .is_some_and(|when| when.at > self.now)
    }
}

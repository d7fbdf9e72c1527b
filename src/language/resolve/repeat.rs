//! Ties the clauses of a repeat to a zone and a present.

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::{SignedDuration, ToSpan};

use super::hour::{self, A_DAY, Ambiguity};
use super::{Shift, ShiftBase};
use crate::language::Duration;
use crate::language::error::{PartKind, TimeErrorKind};
use crate::language::parts::{ClockTime, Parts, Step};
use crate::language::repeat::{End, Recurrence, Repeat, RepeatDays};
use crate::language::when::{Guess, Precision};
use crate::time::{Clock, Length, LengthError, Term, Unit, Zone};

/// A rule with a count must be walked from its start, so a longer course ends with a day.
const MAX_DOSES: u32 = 1000;

/// Resolves a repeat. `parts` give its time of day, and `repeat` all the rest.
pub fn resolve(
    parts: &Parts,
    repeat: &Repeat,
    default_zone: &Zone,
    clock: &Clock,
) -> Result<Recurrence, TimeErrorKind> {
    let zone = super::zone_of(parts, default_zone);
    let (interval, unit) = period(repeat)?;
    let mut recurrence = Recurrence {
        earliest: zone.wall(clock.now),
        zone,
        interval,
        unit,
        days: days(repeat, unit)?,
        times: Vec::new(),
        except_dates: Vec::new(),
        last_day: None,
        count: None,
        after_done: repeat.after_done,
        cycle: repeat.cycle,
        lead: parts.shift.and_then(lead),
        guesses: Vec::new(),
    };
    set_times(&mut recurrence, parts, repeat, clock)?;
    let start = start_date(&mut recurrence, parts, repeat, clock)?;
    let first_day = start.unwrap_or(recurrence.earliest.date());
    recurrence.earliest = earliest(&recurrence, start).ok_or(TimeErrorKind::OutOfRange)?;

    // `starting in april until march` means the March after that April.
    let at_start = clock.at(recurrence
        .zone
        .start_of_day(first_day)
        .ok_or(TimeErrorKind::OutOfRange)?
        .max(clock.now));
    for parts in &repeat.except_dates {
        let date = super::resolve(parts, &recurrence.zone, &at_start)?.date();
        recurrence.except_dates.push(date);
    }
    let doses = match repeat.end {
        Some(End::After(length)) => doses(&recurrence, length),
        _ => None,
    };
    match &repeat.end {
        Some(End::After(_)) if doses.is_some() => recurrence.count = doses,
        Some(End::On(parts)) => {
            let base = if parts.shift.is_some() || parts.weekday.is_some() {
                clock
            } else {
                &at_start
            };
            let when = super::resolve(parts, &recurrence.zone, base)?;
            if when.precision == Precision::TimeOfDay {
                return Err(TimeErrorKind::RepeatDoesNotFit);
            }
            recurrence.last_day = Some(when.date());
            recurrence.guesses.extend(when.guesses);
        }
        Some(End::After(length)) if length.is_whole_days() => {
            let from = recurrence.earliest.date().min(
                first_day
                    .tomorrow()
                    .map_err(|_| TimeErrorKind::OutOfRange)?,
            );
            let last_day = length.date_after(from).and_then(|end| end.yesterday().ok());
            recurrence.last_day = Some(last_day.ok_or(TimeErrorKind::OutOfRange)?);
        }
        Some(End::After(length)) => recurrence.count = Some(count_within(&recurrence, *length)?),
        Some(End::Count(count)) => recurrence.count = Some(*count),
        None => {}
    }
    Ok(recurrence)
}

/// Returns how often the repeat falls. Where the phrase does not say, its days do.
fn period(repeat: &Repeat) -> Result<(i16, Unit), TimeErrorKind> {
    let days = &repeat.days;
    let is_by_month = days.is_by_month();
    let implied = match (is_by_month, days.months.is_empty()) {
        (true, true) => Unit::Month,
        (true, false) => Unit::Year,
        (false, _) if !days.weekdays.is_empty() => Unit::Week,
        (false, _) => Unit::Day,
    };
    let (count, unit) = match (repeat.period, repeat.interval) {
        (Some(_), Some(2..)) => return Err(TimeErrorKind::Repeated(PartKind::Repeat)),
        (Some(period), _) => period,
        (None, interval) => (interval.unwrap_or(1), implied),
    };
    let fits = match unit {
        Unit::Second => false,
        _ if repeat.cycle.is_some() => unit <= Unit::Day && days.is_empty() && !repeat.after_done,
        // A rule can pick by position among one kind of day only.
        _ if !days.nth_workdays.is_empty() => {
            unit >= Unit::Month && days.month_days.is_empty() && days.nth_weekdays.is_empty()
        }
        Unit::Minute | Unit::Hour | Unit::Day => days.nth_weekdays.is_empty(),
        Unit::Week => !is_by_month,
        Unit::Month => days.weekdays.is_empty(),
        Unit::Year => days.weekdays.is_empty() && is_by_month != days.months.is_empty(),
    };
    // `every friday the 13th` is rarer than a number that was meant for something else.
    if !fits || (is_by_month && !days.weekdays.is_empty()) {
        return Err(TimeErrorKind::RepeatDoesNotFit);
    }
    if count < 1 {
        return Err(TimeErrorKind::Length(LengthError::NotPositive));
    }
    Ok((count, unit))
}

/// Returns the days that are named, less those that are excepted.
fn days(repeat: &Repeat, unit: Unit) -> Result<RepeatDays, TimeErrorKind> {
    let except = &repeat.except_days;
    let mut days = repeat.days.clone();
    if repeat.is_on_workdays && days.is_empty() && unit <= Unit::Day {
        days.weekdays = Weekday::Monday.cycle_forward().take(5).collect();
    }
    let can_drop_weekdays = unit <= Unit::Day || !days.weekdays.is_empty();
    if except.is_by_month() || !(except.weekdays.is_empty() || can_drop_weekdays) {
        return Err(TimeErrorKind::RepeatDoesNotFit);
    }
    let week = Weekday::Monday.cycle_forward().take(7);
    days.weekdays = without(days.weekdays, week, &except.weekdays)?;
    days.months = without(days.months, 1..=12, &except.months)?;
    Ok(days)
}

/// Takes `excepted` from `named`, or from `all` if nothing is named.
fn without<T: PartialEq>(
    mut named: Vec<T>,
    all: impl Iterator<Item = T>,
    excepted: &[T],
) -> Result<Vec<T>, TimeErrorKind> {
    if excepted.is_empty() {
        return Ok(named);
    }
    if named.is_empty() {
        named.extend(all);
    }
    named.retain(|item| !excepted.contains(item));
    if named.is_empty() {
        return Err(TimeErrorKind::RepeatDoesNotFit);
    }
    Ok(named)
}

fn set_times(
    recurrence: &mut Recurrence,
    parts: &Parts,
    repeat: &Repeat,
    clock: &Clock,
) -> Result<(), TimeErrorKind> {
    if parts.range_end.is_some() && parts.time.is_none() {
        return Err(TimeErrorKind::RangeWithoutStart);
    }
    let mut guesses = Vec::new();
    let mut time_of =
        |time: Option<ClockTime>, minutes_from_hour: i8| -> Result<Option<Time>, TimeErrorKind> {
            let parts = Parts {
                time,
                minutes_from_hour,
                ..parts.clone()
            };
            let Some(hour) = hour::resolve(&parts, &clock.day_parts)? else {
                return Ok(None);
            };
            let taken = Time::MIN.wrapping_add(hour.since_midnight);
            if hour.ambiguity == Some(Ambiguity::HalfOfDay) {
                guesses.push(Guess::HalfOfDay { taken });
            }
            Ok(Some(taken))
        };
    let mut times = Vec::from_iter(time_of(parts.time, parts.minutes_from_hour)?);
    for &time in &repeat.further_times {
        times.extend(time_of(Some(time), 0)?);
    }
    if recurrence.unit < Unit::Day {
        match (times.as_slice(), parts.range_end) {
            (&[start], Some(end)) => {
                let end = time_of(Some(end), 0)?.unwrap_or(start);
                times = steps(start, end, step(recurrence));
                // The hours are now named, so the rule goes by days.
                recurrence.unit = Unit::Day;
                recurrence.interval = 1;
            }
            ([], _) => {}
            ([_], None) if parts.time.is_some() => {}
            _ => return Err(TimeErrorKind::RepeatDoesNotFit),
        }
    }
    times.sort_unstable();
    times.dedup();
    recurrence.times = times;
    recurrence.guesses = guesses;
    Ok(())
}

/// Returns the elapsed time between the occurrences of a rule that goes by hours or minutes.
fn step(recurrence: &Recurrence) -> SignedDuration {
    let minutes = if recurrence.unit == Unit::Hour { 60 } else { 1 };
    SignedDuration::from_mins(minutes * i64::from(recurrence.interval))
}

/// Returns the times from `start` to `end`, both included. The range may run past midnight.
fn steps(start: Time, end: Time, step: SignedDuration) -> Vec<Time> {
    let mut length = start.duration_until(end);
    if length <= SignedDuration::ZERO {
        length += A_DAY;
    }
    let offsets = (0..)
        .map(|count| step * count)
        .take_while(|&offset| offset <= length);
    offsets.map(|offset| start.wrapping_add(offset)).collect()
}

/// Counts a course that has several doses a day. It may begin in the middle of a day, so its last
/// day alone would cut it short.
fn doses(recurrence: &Recurrence, length: Length) -> Option<u32> {
    if !length.is_whole_days()
        || !recurrence.days.is_empty()
        || recurrence.after_done
        || recurrence.cycle.is_some()
    {
        return None;
    }
    let days = u32::try_from(length.nominal().as_hours() / 24).ok()?;
    let count = match (recurrence.unit, recurrence.interval, recurrence.times.len()) {
        (Unit::Minute | Unit::Hour, ..) => count_within(recurrence, length).ok()?,
        (Unit::Day, 1, times @ 2..) => days.checked_mul(times.try_into().ok()?)?,
        _ => return None,
    };
    (count <= MAX_DOSES).then_some(count)
}

/// Returns the lead that `20 minutes before` asks for.
fn lead(shift: Shift) -> Option<Duration> {
    match shift {
        Shift {
            step: Step::Length(length),
            from: ShiftBase::RestOfPhrase,
        } => Duration::of_length(length.negated()),
        _ => None,
    }
}

/// Returns how many occurrences `every 15 minutes for 2 hours` has.
fn count_within(recurrence: &Recurrence, length: Length) -> Result<u32, TimeErrorKind> {
    let count = length.nominal().as_secs() / step(recurrence).as_secs();
    let count = u32::try_from(count)
        .ok()
        .filter(|&count| count > 0 && recurrence.unit < Unit::Day);
    count.ok_or(TimeErrorKind::RepeatDoesNotFit)
}

/// Returns the day that follows `starting`, or any other day that the phrase names.
fn start_date(
    recurrence: &mut Recurrence,
    parts: &Parts,
    repeat: &Repeat,
    clock: &Clock,
) -> Result<Option<Date>, TimeErrorKind> {
    let is_dated = parts.day.is_some()
        || parts.weekday.is_some()
        || parts.weeks_from_this.is_some()
        || (parts.shift.is_some() && recurrence.lead.is_none())
        || parts.year.is_some()
        || parts.now.is_some();
    if parts.someday.is_some() {
        return Err(TimeErrorKind::SomedayWithTime);
    }
    if is_dated {
        return Err(TimeErrorKind::RepeatDoesNotFit);
    }
    let Some(start) = &repeat.start else {
        return Ok(None);
    };
    if start.weeks_from_this == Some(0) && start.weekday.is_none() {
        return Ok(Some(recurrence.earliest.date()));
    }
    let when = super::resolve(start, &recurrence.zone, clock)?;
    let date = when.date();
    recurrence.guesses.extend(when.guesses);
    Ok(Some(date))
}

/// Returns the wall time that the first occurrence is looked for from.
fn earliest(recurrence: &Recurrence, start: Option<Date>) -> Option<DateTime> {
    let now = recurrence.earliest;
    let today = now.date();
    let first_time = recurrence.times.first().copied().unwrap_or(Time::MIN);
    let time_ahead = recurrence
        .times
        .iter()
        .copied()
        .find(|&time| time > now.time());
    let this_minute = today.at(now.hour(), now.minute(), 0, 0);
    match (start, time_ahead) {
        (Some(start), _) if start != today || recurrence.is_all_day() => {
            Some(start.to_datetime(first_time))
        }
        (_, Some(time)) => Some(today.to_datetime(time)),
        // The rent that is due on every 1st is due today, if today is a 1st.
        _ if recurrence.is_all_day() && recurrence.days.is_by_month() => Some(today.into()),
        _ if recurrence.unit < Unit::Day => {
            let from = recurrence
                .times
                .first()
                .map_or(this_minute, |&time| today.to_datetime(time));
            from.series(step(recurrence).as_mins().minutes())
                .find(|&wall| wall > now)
        }
        _ if recurrence.days.is_empty() && recurrence.cycle.is_none() => {
            let period = Term {
                amount: recurrence.interval.into(),
                unit: recurrence.unit,
            };
            Some(
                Length::sum(&[period])
                    .ok()?
                    .date_after(today)?
                    .to_datetime(first_time),
            )
        }
        _ => Some(today.tomorrow().ok()?.to_datetime(first_time)),
    }
}

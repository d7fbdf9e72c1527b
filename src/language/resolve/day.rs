//! Computes which day a phrase names.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use crate::language::error::{PartKind, TimeErrorKind};
use crate::language::parts::{Among, Day, Month, NthDay, Parts, Step, WhichWeekday, calendar_date};

/// Eight years reach the next 29 February, even across 2100.
pub const DAYS_SEARCHED: usize = 8 * 366;

/// A February with five Fridays can be 28 years away.
const MONTHS_SEARCHED: usize = 400;

const DAYS_JUST_PASSED: usize = 31;

pub struct ResolvedDay {
    pub date: Date,
    /// Another day that may have been meant.
    pub alternative: Option<Date>,
}

impl ResolvedDay {
    /// Wraps a day that took no guess.
    pub fn certain(date: Date) -> Self {
        Self {
            date,
            alternative: None,
        }
    }
}

/// Returns the day that `parts` name, if any. `is_ahead_today` tells whether their time of day is
/// still to come today.
pub fn resolve(
    parts: &Parts,
    today: Date,
    is_ahead_today: bool,
) -> Result<Option<ResolvedDay>, TimeErrorKind> {
    let resolved = match (
        named_date(parts, today)?,
        parts.weeks_from_this,
        parts.weekday,
    ) {
        (Some(_), Some(_), _) => return Err(TimeErrorKind::Repeated(PartKind::Day)),
        (Some(date), None, _) => {
            check_weekday(parts, date)?;
            Some(ResolvedDay::certain(date))
        }
        (None, Some(0), None) => return Err(TimeErrorKind::ThisWeekWithoutWeekday),
        (None, Some(weeks), weekday) => in_week(weeks, weekday, today),
        (None, None, Some((weekday, which))) => by_weekday(weekday, which, today, is_ahead_today),
        (None, None, None) => return Ok(None),
    };
    resolved.map(Some).ok_or(TimeErrorKind::OutOfRange)
}

/// Rejects a phrase whose weekday is not that of `date`.
pub fn check_weekday(parts: &Parts, date: Date) -> Result<(), TimeErrorKind> {
    match parts.weekday {
        Some((given, _)) if given != date.weekday() => {
            Err(TimeErrorKind::WrongWeekday { date, given })
        }
        _ => Ok(()),
    }
}

/// Returns the day that is `step` away from `date`, ignoring any hours in the step.
pub fn after_step(date: Date, step: Step) -> Option<Date> {
    match step {
        Step::Length(length) => length.date_after(date),
        Step::Weekdays(count, weekday) => date.nth_weekday(count.into(), weekday).ok(),
        Step::Workdays(count) => date
            .series(count.signum().days())
            .skip(1)
            .filter(|day| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday))
            .nth(usize::from(count.unsigned_abs()) - 1),
    }
}

/// Finds a day in a week that starts on Monday. With no weekday, it is that Monday.
fn in_week(
    weeks_from_this: i8,
    weekday: Option<(Weekday, WhichWeekday)>,
    today: Date,
) -> Option<ResolvedDay> {
    let wanted = weekday.map_or(Weekday::Monday, |(weekday, _)| weekday);
    let within_week = wanted.to_monday_zero_offset() - today.weekday().to_monday_zero_offset();
    let date = today
        .checked_add((weeks_from_this * 7 + within_week).days())
        .ok()?;
    // To some people, `next weekend` is the one that is coming.
    let is_next_weekend =
        weeks_from_this == 1 && weekday == Some((Weekday::Saturday, WhichWeekday::Period));
    let week_before = date.checked_sub(1.week()).ok();
    Some(ResolvedDay {
        date,
        alternative: week_before.filter(|&earlier| is_next_weekend && earlier > today),
    })
}

fn by_weekday(
    weekday: Weekday,
    which: WhichWeekday,
    today: Date,
    is_ahead_today: bool,
) -> Option<ResolvedDay> {
    let next = today.nth_weekday(1, weekday).ok()?;
    let after_next = next.checked_add(1.week()).ok()?;
    let is_today = today.weekday() == weekday;
    let is_later_this_week =
        weekday.to_monday_zero_offset() > today.weekday().to_monday_zero_offset();
    let weekend_has_begun = weekday == Weekday::Saturday && today.weekday() == Weekday::Sunday;
    let (date, alternative) = match which {
        WhichWeekday::Coming if is_today && is_ahead_today => (today, None),
        WhichWeekday::This | WhichWeekday::Period if is_today => (today, None),
        WhichWeekday::Period if weekend_has_begun => (today, Some(next)),
        WhichWeekday::Period if !is_later_this_week => (next, Some(today)),
        WhichWeekday::Next if is_later_this_week => (next, Some(after_next)),
        WhichWeekday::AfterNext if is_later_this_week => {
            (after_next, after_next.checked_add(1.week()).ok())
        }
        WhichWeekday::AfterNext => (after_next, None),
        _ => (next, None),
    };
    Some(ResolvedDay { date, alternative })
}

fn named_date(parts: &Parts, today: Date) -> Result<Option<Date>, TimeErrorKind> {
    let mut coming_days = today.series(1.day()).take(DAYS_SEARCHED);
    let date = match (parts.day, parts.year) {
        (None, None) => return Ok(None),
        (Some(Day::InYear { month, day }), Some(year)) => calendar_date(year, month, day)?,
        (Some(Day::Nth(nth, month)), year) => {
            nth_day(nth, month, year, today).ok_or(TimeErrorKind::NoSuchDayInMonth)?
        }
        (Some(Day::Full(_)), Some(_)) => return Err(TimeErrorKind::Repeated(PartKind::Year)),
        (_, Some(_)) => return Err(TimeErrorKind::YearWithoutDate),
        (Some(Day::Full(date)), None) => date,
        (Some(Day::InYear { month, day }), None) => coming_days
            .find(|date| date.month() == month && date.day() == day)
            .ok_or(TimeErrorKind::NotInAnyYear { month, day })?,
        (Some(Day::InMonth(day)), None) => coming_days
            .find(|date| date.day() == day)
            .ok_or(TimeErrorKind::NotInAnyMonth { day })?,
        (Some(Day::FromToday(days)), None) => today
            .checked_add(days.days())
            .map_err(|_| TimeErrorKind::OutOfRange)?,
    };
    Ok(Some(date))
}

fn nth_day(nth: NthDay, month: Month, year: Option<i16>, today: Date) -> Option<Date> {
    let this_month = today.first_of_month();
    let mut coming = this_month
        .series(1.month())
        .take(MONTHS_SEARCHED)
        .filter_map(|month| nth_day_of(month, nth))
        .filter(|&date| date >= today);
    let first_of_month = match (month, year) {
        (Month::Named(month), Some(year)) => Date::new(year, month, 1),
        (_, Some(_)) => return None,
        (Month::Named(month), None) => return coming.find(|date| date.month() == month),
        (Month::Coming, None) => return coming.next(),
        (Month::FromThis(months), None) => this_month.checked_add(months.months()),
        (
            Month::InYear {
                month,
                years_from_this,
            },
            None,
        ) => Date::new(today.year() + i16::from(years_from_this), month, 1),
    };
    nth_day_of(first_of_month.ok()?, nth)
}

fn nth_day_of(month: Date, NthDay { nth, among }: NthDay) -> Option<Date> {
    match among {
        Among::Weekday(weekday) => month.nth_weekday_of_month(nth, weekday).ok(),
        Among::AllDays if nth < 0 => month
            .with()
            .day(month.days_in_month() + 1 + nth)
            .build()
            .ok(),
        Among::AllDays => month.with().day(nth).build().ok(),
        Among::Workdays => {
            let outside = match nth.signum() {
                1 => month.yesterday(),
                -1 => month.last_of_month().tomorrow(),
                _ => return None,
            };
            after_step(outside.ok()?, Step::Workdays(nth.into()))
                .filter(|date| date.month() == month.month())
        }
    }
}

/// Returns the date that a day and a month would be if it had not passed a few days ago.
pub fn just_passed(parts: &Parts, today: Date) -> Option<Date> {
    let (Some(Day::InYear { month, day }), None) = (parts.day, parts.year) else {
        return None;
    };
    let mut recent = today.series((-1).days()).skip(1).take(DAYS_JUST_PASSED);
    recent.find(|date| date.month() == month && date.day() == day)
}

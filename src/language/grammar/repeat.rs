//! The clauses of a repeat: `every 3 days`, `starting monday`, `until may`, `except sundays`.

use super::rule::{Context, Matched, Rule};
use super::{length, number, range, repeat_days, spoken_time};
use crate::language::Cycle;
use crate::language::error::TimeErrorKind;
use crate::language::lexicon::Meaning;
use crate::language::parts::{ClockTime, Day, Month, NthDay, Part, Parts};
use crate::language::repeat::{Clause, End, RepeatDays};
use crate::language::tokens::{self, Cursor};
use crate::time::{Length, LengthError, Unit};

/// In a phrase that repeats, these are tried before the rules for a single time.
pub const RULES: [Rule; 11] = [
    opening,
    after_done,
    work_hours,
    edge_of_month,
    further_time,
    count,
    start,
    end,
    lasting,
    except,
    days,
];

const MAX_BOUND_PARTS: usize = 4;

/// Parses the opening of a repeat: `daily`, `every 3 days`, `every other friday`, `mondays`.
pub fn opening(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    cursor.take(Meaning::Repeating);
    let start = *cursor;
    let is_unclear = cursor
        .attempt(|cursor| {
            number::cardinal(cursor);
            cursor.require(Meaning::UnclearCadence)
        })
        // No rule can count working days, unless they make whole weeks.
        .or_else(|| {
            cursor.attempt(|cursor| {
                every_workdays(cursor)
                    .filter(|count| count % 5 != 0)
                    .map(drop)
            })
        });
    if is_unclear.is_some() {
        let words = &start.rest()[..start.rest().len() - cursor.rest().len()];
        return Some(Err(TimeErrorKind::UnclearRepeat(tokens::join(words))));
    }
    let parts = cursor
        .attempt(|cursor| {
            Some(clauses([Clause::Period(
                every_workdays(cursor)? / 5,
                Unit::Week,
            )]))
        })
        .or_else(|| cursor.attempt(every))
        .or_else(|| cursor.attempt(alternate))
        .or_else(|| cursor.attempt(plural_days))
        .or_else(|| cursor.attempt(plural_day_part))
        .or_else(|| cursor.attempt(cycle))
        .or_else(|| cursor.attempt(workdays_of_the_month))
        .or_else(|| cursor.attempt(|cursor| times_on_weekdays(cursor, context)))
        .or_else(|| one_word(cursor))?;
    Some(Ok(parts))
}

fn clauses<const N: usize>(clauses: [Clause; N]) -> Vec<Part> {
    clauses.into_iter().map(Part::Repeat).collect()
}

fn one(clause: Clause) -> Matched<Vec<Part>> {
    Some(Ok(clauses([clause])))
}

fn one_word(cursor: &mut Cursor) -> Option<Vec<Part>> {
    cursor.take_value(|meaning| match meaning {
        Meaning::Cadence(count, unit) => Some(clauses([Clause::Period(count, unit)])),
        Meaning::EachDayPart(part) => Some(vec![Part::Repeat(Clause::Always), Part::DayPart(part)]),
        _ => None,
    })
}

/// Parses `every 5 business days`, and returns the count.
fn every_workdays(cursor: &mut Cursor) -> Option<i16> {
    cursor.require(Meaning::Every)?;
    let count = interval(cursor).filter(|&count| count > 1)?;
    cursor.require(Meaning::Workday)?;
    // `every second working day of the month` counts within the month.
    (!cursor.is_before(&[Meaning::Of])).then_some(count)
}

/// Parses `alternate fridays`, `alternate days`.
fn alternate(cursor: &mut Cursor) -> Option<Vec<Part>> {
    cursor.require(Meaning::Alternate)?;
    cursor.attempt(|cursor| period(cursor, 2)).or_else(|| {
        Some(clauses([
            Clause::Interval(2),
            Clause::Days(repeat_days::weekdays(cursor)?),
        ]))
    })
}

/// Parses `tuesday nights`.
fn plural_day_part(cursor: &mut Cursor) -> Option<Vec<Part>> {
    let days = repeat_days::weekdays(cursor)?;
    cursor.take_value(|meaning| match meaning {
        Meaning::EachDayPart(part) => Some(vec![
            Part::Repeat(Clause::Days(days.clone())),
            Part::DayPart(part),
        ]),
        _ => None,
    })
}

/// Parses `tuesdays and fridays`, `weekdays`, `2nd and last fridays`.
fn plural_days(cursor: &mut Cursor) -> Option<Vec<Part>> {
    repeat_days::starts_with_plural(*cursor).then_some(())?;
    Some(clauses([Clause::Days(repeat_days::days(cursor)?)]))
}

/// Parses `for 21 days then 7 days off`, `3 weeks on, 1 week off`.
fn cycle(cursor: &mut Cursor) -> Option<Vec<Part>> {
    cursor.take(Meaning::Lasting);
    let days_on = length::term(cursor)?.days()?;
    cursor.take(Meaning::On);
    cursor.skip_symbols(",/");
    cursor.take(Meaning::Then);
    let days_off = length::term(cursor)?.days()?;
    cursor.require(Meaning::Off)?;
    Some(clauses([Clause::Cycle(Cycle { days_on, days_off })]))
}

/// Parses `last business day of the month`, which is said of every month far more often than of
/// one.
fn workdays_of_the_month(cursor: &mut Cursor) -> Option<Vec<Part>> {
    let days = repeat_days::within_month(cursor)
        .filter(|days| !days.nth_workdays.is_empty() && days.months.is_empty())?;
    Some(clauses([Clause::Days(days)]))
}

/// Parses `at 9am and 5pm on monday and thursday`, which repeats although it has no `every`.
fn times_on_weekdays(cursor: &mut Cursor, context: &Context) -> Option<Vec<Part>> {
    cursor.take(Meaning::At);
    let mut parts = vec![Part::Time(spoken_time::clock_time(cursor, true)?.ok()?)];
    while let Some(time) = cursor.attempt(|cursor| {
        repeat_days::separator(cursor)?;
        cursor.take(Meaning::At);
        spoken_time::clock_time(cursor, false)?.ok()
    }) {
        parts.push(Part::Repeat(Clause::FurtherTime(time)));
    }
    cursor.take(Meaning::On);
    let days = repeat_days::weekdays(cursor).filter(|days| {
        days.weekdays.len() > 1 && parts.len() > 1 && context.earlier.time.is_none()
    })?;
    parts.push(Part::Repeat(Clause::Days(days)));
    Some(parts)
}

/// Parses `every 3 days`, `every other friday`, `every morning`, `of each month`, `once a week`.
fn every(cursor: &mut Cursor) -> Option<Vec<Part>> {
    cursor.take(Meaning::Of);
    if cursor.take(Meaning::OncePer) {
        return period(cursor, 1);
    }
    cursor.require(Meaning::Every)?;
    // `every 2nd friday of the month` names a day, and does not count weeks.
    if let Some(days) = cursor.attempt(repeat_days::within_month) {
        return Some(clauses([Clause::Days(days)]));
    }
    if let Some(days) = cursor.attempt(repeat_days::numbered_days) {
        return Some(clauses([Clause::Days(days)]));
    }
    let counted = cursor.attempt(|cursor| {
        let count = interval(cursor)?;
        cursor
            .attempt(|cursor| period(cursor, count))
            .or_else(|| {
                let days = repeat_days::weekdays(cursor)?;
                Some(clauses([Clause::Interval(count), Clause::Days(days)]))
            })
            .or_else(|| day_part(cursor, Clause::Period(count, Unit::Day)))
    });
    counted
        .or_else(|| cursor.attempt(|cursor| period(cursor, 1)))
        .or_else(|| cursor.attempt(listed_days))
        .or_else(|| day_part(cursor, Clause::Always))
}

/// Parses the days after `every`. A month with no day is its first, and a number alone is not a
/// day.
fn listed_days(cursor: &mut Cursor) -> Option<Vec<Part>> {
    let is_bare_number = starts_with_cardinal(*cursor);
    let mut days = repeat_days::days(cursor).filter(|_| !is_bare_number)?;
    if !days.is_by_month() && days.weekdays.is_empty() {
        days.month_days.push(1);
    }
    Some(clauses([Clause::Days(days)]))
}

fn starts_with_cardinal(cursor: Cursor) -> bool {
    cursor.would_match(number::cardinal) && !cursor.would_match(number::ordinal)
}

/// Parses `other`, `3`, `third`.
fn interval(cursor: &mut Cursor) -> Option<i16> {
    if cursor.take(Meaning::Other) {
        return Some(2);
    }
    // `every first friday` is not an interval of one.
    let ordinal = cursor
        .attempt(|cursor| number::ordinal(cursor).filter(|&nth| nth > 1))
        .map(i16::from);
    ordinal
        .or_else(|| cursor.number(1..=4))
        .or_else(|| number::spelled(cursor).map(i16::from))
}

fn period(cursor: &mut Cursor, count: i16) -> Option<Vec<Part>> {
    // A longer phrase may start with a unit, as Spanish `días laborables` does.
    if cursor.is_before(&[Meaning::Workday]) {
        return None;
    }
    let (length, unit) = cursor.take_value(|meaning| match meaning {
        Meaning::Unit(unit) => Some((1, unit)),
        Meaning::Period(length, unit) => Some((length, unit)),
        _ => None,
    })?;
    cursor.boundary()?;
    Some(clauses([Clause::Period(count.checked_mul(length)?, unit)]))
}

fn day_part(cursor: &mut Cursor, clause: Clause) -> Option<Vec<Part>> {
    let part = cursor.take_value(|meaning| match meaning {
        Meaning::DayPart(part) | Meaning::EachDayPart(part) => Some(part),
        _ => None,
    })?;
    Some(vec![Part::Repeat(clause), Part::DayPart(part)])
}

/// Parses the days that follow or lead up to a rule: `on monday`, `the 1st and 15th`, `in
/// november`.
fn days(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    if context.earlier.repeat.is_some() {
        cursor.take(Meaning::And);
    }
    let start = *cursor;
    let days = repeat_days::days(cursor)?;
    // A number alone is a day only where a word says so.
    let is_bare_number = starts_with_cardinal(start) && days.months.is_empty();
    let is_announced = context.expects_day
        || (cursor.is_before(&[Meaning::Of])
            && !context.expects_time
            && !super::is_day_part(*cursor));
    if is_bare_number && !is_announced {
        return None;
    }
    one(Clause::Days(days))
}

fn after_done(cursor: &mut Cursor, _: &Context) -> Matched<Vec<Part>> {
    cursor.require(Meaning::AfterDone)?;
    one(Clause::AfterDone)
}

/// Parses `during work hours`, which lasts from the user's morning to the end of their day.
fn work_hours(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    cursor.require(Meaning::WorkHours)?;
    let hours = &context.clock.day_parts;
    Some(Ok(vec![
        Part::Time(ClockTime::Certain(hours.morning)),
        Part::RangeEnd(ClockTime::Certain(hours.end_of_day)),
        Part::Repeat(Clause::OnWorkdays),
    ]))
}

/// Parses the `at the end` of `each month at the end`.
fn edge_of_month(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    let period = context.earlier.repeat.as_ref()?.period;
    if !matches!(period, Some((_, Unit::Month)))
        || cursor.is_before(&[Meaning::StartOf, Meaning::EndOf])
        || !(context.expects_time || context.expects_day)
    {
        return None;
    }
    let day = cursor.take_value(|meaning| match meaning {
        Meaning::EdgeOfMonth(day) => Some(day),
        _ => None,
    })?;
    one(Clause::Days(RepeatDays {
        month_days: vec![day],
        ..RepeatDays::default()
    }))
}

/// Parses the `and 5pm` of `at 9am and 5pm`.
fn further_time(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    context.earlier.time?;
    let is_announced = cursor.take(Meaning::And) | cursor.take(Meaning::At) || context.expects_time;
    let time = spoken_time::clock_time(cursor, is_announced)?;
    Some(time.map(|time| clauses([Clause::FurtherTime(time)])))
}

/// Parses `5 times`, `for 10 occurrences`, `up to 7x`, `twice`.
fn count(cursor: &mut Cursor, _: &Context) -> Matched<Vec<Part>> {
    cursor.take_any(&[Meaning::Lasting, Meaning::AtMost]);
    if cursor.take(Meaning::Twice) {
        return one(Clause::End(End::Count(2)));
    }
    let count = cursor
        .number(1..=5)
        .or_else(|| number::spelled(cursor)?.try_into().ok())?;
    cursor.require(Meaning::Times)?;
    // `4 times a day` is a rate, and does not end the series.
    if cursor.would_match(|cursor| {
        cursor.literal("a").or_else(|| cursor.literal("per"))?;
        cursor
            .take_if(|meaning| matches!(meaning, Meaning::Unit(_)))
            .then_some(())
    }) {
        return None;
    }
    if count == 0 {
        return Some(Err(TimeErrorKind::Length(LengthError::NotPositive)));
    }
    one(Clause::End(End::Count(count)))
}

/// Parses `starting monday`, `from jan 1`, `starting at 9am`.
fn start(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    if cursor.would_match(|cursor| range::range(cursor, context)) {
        return None;
    }
    cursor.require(Meaning::Starting)?;
    let expects_time = cursor.take(Meaning::At);
    if let Some(time) = cursor.attempt(|cursor| spoken_time::clock_time(cursor, expects_time)) {
        return Some(time.map(|time| vec![Part::Time(time)]));
    }
    one(Clause::Start(day(cursor, context)?))
}

/// Parses `until march 25th`, `ending friday`.
fn end(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    cursor.require(Meaning::Until)?;
    // The hour of `every hour until 5pm` must not be mistaken for the one at which the repeat
    // starts.
    if let Some(time) = cursor.attempt(|cursor| spoken_time::clock_time(cursor, false)) {
        return Some(time.map(|time| vec![Part::RangeEnd(time)]));
    }
    one(Clause::End(End::On(day(cursor, context)?)))
}

/// Parses `for 2 months`, `for the next year`.
fn lasting(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    cursor.require(Meaning::Lasting)?;
    let length = cursor.attempt(length::length).or_else(|| {
        cursor.take_value(|meaning| match meaning {
            Meaning::Unit(unit) => Some(Length::one(unit).map_err(Into::into)),
            _ => None,
        })
    })?;
    // In `walk every day for 30 minutes`, the length is that of the walk.
    let period = context
        .earlier
        .repeat
        .as_ref()
        .and_then(|repeat| repeat.period);
    let is_within_days = period.is_some_and(|(_, unit)| unit < Unit::Day);
    let length = length
        .ok()
        .filter(|length| length.is_whole_days() || is_within_days)?;
    one(Clause::End(End::After(length)))
}

/// Parses `except sundays`, `except in august`, `except dec 25 and jan 1`.
fn except(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    cursor.require(Meaning::Except)?;
    let mut parts = vec![Part::Repeat(exception(cursor, context)?)];
    while let Some(next) = cursor.attempt(|cursor| {
        repeat_days::separator(cursor)?;
        exception(cursor, context)
    }) {
        parts.push(Part::Repeat(next));
    }
    Some(Ok(parts))
}

fn exception(cursor: &mut Cursor, context: &Context) -> Option<Clause> {
    cursor.take(Meaning::On);
    cursor.take(Meaning::The);
    let whole = |days: &RepeatDays| days.month_days.is_empty();
    let days = cursor.attempt(|cursor| repeat_days::days(cursor).filter(whole));
    days.map(Clause::ExceptDays)
        .or_else(|| day(cursor, context).map(Clause::ExceptDate))
}

/// Reads as many parts as name one day. A month's name alone is its first day.
fn day(cursor: &mut Cursor, context: &Context) -> Option<Box<Parts>> {
    let mut parts = Parts::default();
    let mut has_part = false;
    for _ in 0..MAX_BOUND_PARTS {
        let longer = cursor.attempt(|cursor| {
            let mut longer = parts.clone();
            for part in super::read_next(cursor, &parts, super::Form::Single, context.clock).ok()? {
                let is_about_day = matches!(
                    part,
                    Part::Day(_)
                        | Part::NumericDate
                        | Part::Year(_)
                        | Part::Weekday(..)
                        | Part::WeeksFromThis(_)
                        | Part::Shift(_)
                        | Part::Now
                );
                // In `starting may 3 on mondays`, the weekday belongs to the rule.
                let is_late_weekday = matches!(part, Part::Weekday(..)) && parts.day.is_some();
                (is_about_day && !is_late_weekday).then_some(())?;
                longer.add(part).ok()?;
            }
            Some(longer)
        });
        let Some(longer) = longer else { break };
        parts = longer;
        has_part = true;
    }
    if !has_part {
        let first = NthDay::of_all(1);
        parts.day = Some(Day::Nth(
            first,
            Month::Named(super::date::month_name(cursor)?),
        ));
        parts.year = cursor.attempt(super::date::year);
    }
    Some(Box::new(parts))
}

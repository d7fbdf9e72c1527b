//! Times that are counted: `in 3 days`, `a week before March 3`, `in 3 business days`, `2 sundays
//! from now`.

use super::rule::{Context, Matched};
use super::{length, number};
use crate::language::TimeErrorKind;
use crate::language::lexicon::Meaning;
use crate::language::parts::{Day, Part, Shift, ShiftBase, Step};
use crate::language::tokens::Cursor;
use crate::time::{Length, Unit};

/// The words after a length that say where it counts from.
pub const DIRECTIONS: [Meaning; 4] = [
    Meaning::FromNow,
    Meaning::From,
    Meaning::Before,
    Meaning::Ago,
];
const MAX_COUNTED_DAYS: f64 = 9999.0;

/// Reads any of the forms of this module.
pub fn shift(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    if cursor.take(Meaning::NextWorkday) {
        let shift = Shift {
            step: Step::Workdays(1),
            from: ShiftBase::RestOfPhrase,
        };
        return Some(Ok(vec![Part::Day(Day::TODAY), Part::Shift(shift)]));
    }
    if let Some(parts) = cursor.attempt(|cursor| evening_before(cursor, context)) {
        return Some(Ok(parts));
    }
    let shift = cursor
        .attempt(same_time_ahead)
        .or_else(|| counted(cursor, context))?;
    Some(shift.map(|shift| vec![Part::Shift(shift)]))
}

/// Parses `the night before`.
fn evening_before(cursor: &mut Cursor, context: &Context) -> Option<Vec<Part>> {
    let part = cursor.take_value(|meaning| match meaning {
        Meaning::DayPart(part) if context.expects_day => Some(part),
        _ => None,
    })?;
    cursor.require(Meaning::Before)?;
    let step = Step::Length(Length::one(Unit::Day).ok()?.negated());
    Some(vec![
        Part::Shift(Shift {
            step,
            from: ShiftBase::RestOfPhrase,
        }),
        Part::DayPart(part),
    ])
}

/// Parses `this time next week`, which is a week from now, whereas `next week` is its Monday.
fn same_time_ahead(cursor: &mut Cursor) -> Matched<Shift> {
    cursor.require(Meaning::SameTime)?;
    let unit = cursor.take_value(|meaning| match meaning {
        Meaning::OneAhead(unit) => Some(unit),
        _ => None,
    })?;
    Some(
        Length::one(unit)
            .map_err(TimeErrorKind::from)
            .map(|length| Shift {
                step: Step::Length(length),
                from: ShiftBase::Now,
            }),
    )
}

fn counted(cursor: &mut Cursor, context: &Context) -> Matched<Shift> {
    // Spanish `medio día` is noon, and not half a day.
    if cursor.is_before(&[Meaning::Noon, Meaning::Midnight]) {
        return None;
    }
    let is_forwards = cursor.take(Meaning::Within);
    cursor.take(Meaning::Roughly);
    // In `the day after friday`, the article stands for an amount of one.
    let is_the_day = context.expects_day && cursor.take(Meaning::DayNoun);
    let step = if is_the_day {
        Length::one(Unit::Day).map(Step::Length).map_err(Into::into)
    } else if let Some(step) = cursor.attempt(counted_days) {
        Ok(step)
    } else {
        length::length(cursor)?.map(Step::Length)
    };
    // An apostrophe ends the unit in `three days' time`.
    cursor.skip_symbols("'");
    let direction = cursor.take_value(|meaning| match meaning {
        Meaning::FromNow | Meaning::From => Some(meaning),
        Meaning::Before | Meaning::Ago if !is_forwards => Some(meaning),
        _ => None,
    });
    // `a week on thursday` counts from that day.
    let is_on_weekday = |cursor: &mut Cursor| {
        cursor.require(Meaning::On)?;
        let mut ahead = *cursor;
        ahead
            .take_if(|meaning| matches!(meaning, Meaning::Weekday(_)))
            .then_some(Meaning::From)
    };
    let is_whole_weeks = !is_forwards
        && matches!(&step, Ok(Step::Length(length)) if length.nominal().as_hours() % (7 * 24) == 0 && length.is_whole_days());
    let direction = direction
        .or_else(|| cursor.attempt(|cursor| is_on_weekday(cursor).filter(|_| is_whole_weeks)));
    let from = match direction {
        Some(Meaning::From | Meaning::Before) => ShiftBase::RestOfPhrase,
        _ if is_the_day => return None,
        // What follows `at` is never a duration.
        None if context.expects_time && !is_forwards => return None,
        _ => ShiftBase::Now,
    };
    let is_backwards = matches!(direction, Some(Meaning::Before | Meaning::Ago));
    Some(step.map(|step| Shift {
        step: if is_backwards { negated(step) } else { step },
        from,
    }))
}

/// Parses `3 business days`, or the `2 sundays` of `2 sundays from now`.
fn counted_days(cursor: &mut Cursor) -> Option<Step> {
    let amount = number::amount(cursor)?;
    if amount.fract() != 0.0 || !(1.0..=MAX_COUNTED_DAYS).contains(&amount) {
        return None;
    }
    let count = amount as i16;
    if cursor.spaced()?.take(Meaning::Workday) {
        return Some(Step::Workdays(count));
    }
    let weekday = cursor.take_value(|meaning| match meaning {
        Meaning::CountedWeekday(weekday) => Some(weekday),
        _ => None,
    })?;
    // Without a direction, `9 friday` is an hour and a day.
    cursor
        .is_before(&DIRECTIONS)
        .then_some(Step::Weekdays(count, weekday))
}

fn negated(step: Step) -> Step {
    match step {
        Step::Length(length) => Step::Length(length.negated()),
        Step::Workdays(count) => Step::Workdays(-count),
        Step::Weekdays(count, weekday) => Step::Weekdays(-count, weekday),
    }
}

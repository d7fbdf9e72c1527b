//! The lists of days in a repeat: `mon thru wed`, `1st and 15th`, `last friday`, `aug 20 and 30`.

use jiff::civil::Weekday;

use super::{date, day_word, number};
use crate::language::lexicon::Meaning;
use crate::language::repeat::RepeatDays;
use crate::language::tokens::Cursor;
use crate::time::Unit;

/// February may have no more.
const MIN_WORKDAYS_IN_MONTH: i8 = 20;

/// Reads any of the forms of this module.
pub fn days(cursor: &mut Cursor) -> Option<RepeatDays> {
    cursor
        .attempt(within_month)
        .or_else(|| cursor.attempt(nth_weekdays))
        .or_else(|| cursor.attempt(nth_workdays))
        .or_else(|| weekdays(cursor))
        .or_else(|| cursor.attempt(month_then_days))
        .or_else(|| cursor.attempt(month_days))
        .or_else(|| cursor.attempt(months))
}

/// Whether the days that come next are in the plural, which by itself says that they repeat.
pub fn starts_with_plural(mut cursor: Cursor) -> bool {
    list(&mut cursor, position);
    cursor.take_if(Meaning::is_plural_days)
}

/// Parses the separator between the items of a list.
pub fn separator(cursor: &mut Cursor) -> Option<()> {
    let has_mark = cursor
        .literal(",")
        .or_else(|| cursor.literal("/"))
        .is_some();
    (cursor.take(Meaning::And) || has_mark).then_some(())
}

fn list<T>(cursor: &mut Cursor, item: impl Fn(&mut Cursor) -> Option<T>) -> Option<Vec<T>> {
    let mut items = vec![cursor.attempt(&item)?];
    while let Some(next) = cursor.attempt(|cursor| {
        separator(cursor)?;
        cursor.take(Meaning::The);
        item(cursor)
    }) {
        items.push(next);
    }
    Some(items)
}

/// Parses `monday`, `tuesdays and fridays`, `mon wed fri`, `sat thru tue`, `weekdays`.
pub fn weekdays(cursor: &mut Cursor) -> Option<RepeatDays> {
    let mut weekdays = list(cursor, weekday_run)?.concat();
    while let Some(more) = list(cursor, weekday_run) {
        weekdays.extend(more.concat());
    }
    Some(RepeatDays {
        weekdays,
        ..RepeatDays::default()
    })
}

fn weekday_run(cursor: &mut Cursor) -> Option<Vec<Weekday>> {
    if cursor.take_any(&[Meaning::Workday, Meaning::EachWorkday]) {
        return Some(Weekday::Monday.cycle_forward().take(5).collect());
    }
    if cursor.take_any(&[Meaning::Weekend, Meaning::EachWeekend]) {
        return Some(vec![Weekday::Saturday, Weekday::Sunday]);
    }
    let first = weekday(cursor)?;
    let last = cursor.attempt(|cursor| {
        cursor.require(Meaning::Through)?;
        weekday(cursor)
    });
    let count = last.unwrap_or(first).since(first).unsigned_abs() + 1;
    Some(first.cycle_forward().take(count.into()).collect())
}

fn weekday(cursor: &mut Cursor) -> Option<Weekday> {
    let plural = cursor.take_value(|meaning| match meaning {
        Meaning::EachWeekday(weekday) => Some(weekday),
        _ => None,
    });
    plural.or_else(|| day_word::weekday_name(cursor))
}

/// Parses `2nd`, `last`, `2nd to last`.
fn position(cursor: &mut Cursor) -> Option<i8> {
    let ordinal = number::ordinal(cursor);
    if cursor.take(Meaning::Last) {
        return Some(-ordinal.unwrap_or(1));
    }
    ordinal
}

/// Parses `last friday`, `first and third friday and second tuesday`.
fn nth_weekdays(cursor: &mut Cursor) -> Option<RepeatDays> {
    let groups = list(cursor, |cursor| {
        let positions = list(cursor, position)
            .filter(|all| all.iter().all(|nth| (1..=5).contains(&nth.abs())))?;
        let weekdays = list(cursor, weekday)?;
        let pairs = positions
            .iter()
            .flat_map(|&nth| weekdays.iter().map(move |&weekday| (nth, weekday)));
        Some(pairs.collect::<Vec<_>>())
    })?;
    Some(RepeatDays {
        nth_weekdays: groups.concat(),
        ..RepeatDays::default()
    })
}

/// Parses `last business day`, `first and last working day`.
fn nth_workdays(cursor: &mut Cursor) -> Option<RepeatDays> {
    let nth_workdays = list(cursor, position).filter(|all| {
        all.iter()
            .all(|nth| (1..=MIN_WORKDAYS_IN_MONTH).contains(&nth.abs()))
    })?;
    cursor.require(Meaning::Workday)?;
    Some(RepeatDays {
        nth_workdays,
        ..RepeatDays::default()
    })
}

/// Parses days by number after `every`, as in Portuguese `todo dia 15 às 9h`.
pub fn numbered_days(cursor: &mut Cursor) -> Option<RepeatDays> {
    let leads_to_date = cursor.is_before(&[Meaning::On]);
    cursor.require(Meaning::Unit(Unit::Day))?;
    let month_days = list(cursor, month_day)?;
    let is_hour = day_word::is_day_part(*cursor) || cursor.is_before(&[Meaning::HourWord]);
    let is_count = cursor
        .clone()
        .take_if(|meaning| matches!(meaning, Meaning::Unit(_)));
    let is_date = (leads_to_date || cursor.is_before(&[Meaning::At])) && !is_hour && !is_count;
    is_date.then(|| RepeatDays {
        month_days,
        ..RepeatDays::default()
    })
}

/// Days that say which month they are counted in: `2nd friday of the month`, `20th and 30th of
/// aug`.
pub fn within_month(cursor: &mut Cursor) -> Option<RepeatDays> {
    let mut days = cursor
        .attempt(nth_weekdays)
        .or_else(|| cursor.attempt(nth_workdays))
        .or_else(|| month_days(cursor))?;
    let has_preposition = cursor.take_any(&[Meaning::Of, Meaning::In]);
    if has_preposition && cursor.take(Meaning::TheMonth) {
        return Some(days);
    }
    days.months = list(cursor, date::month_name)?;
    Some(days)
}

/// Parses `1st and 15th`, `last day`, `end`.
fn month_days(cursor: &mut Cursor) -> Option<RepeatDays> {
    let edge = cursor.take_value(|meaning| match meaning {
        Meaning::StartOf => Some(vec![1]),
        Meaning::EndOf => Some(vec![-1]),
        _ => None,
    });
    let month_days = match edge {
        Some(edge) if cursor.is_before(&[Meaning::Every]) || cursor.take(Meaning::TheMonth) => edge,
        Some(_) => return None,
        None => list(cursor, month_day)?,
    };
    cursor.take(Meaning::DayNoun);
    Some(RepeatDays {
        month_days,
        ..RepeatDays::default()
    })
}

fn month_day(cursor: &mut Cursor) -> Option<i8> {
    if cursor.would_match(|cursor| super::spoken_time::clock_time(cursor, false)) {
        return None;
    }
    let day = position(cursor).or_else(|| number::cardinal(cursor))?;
    cursor.boundary()?;
    let is_count = cursor.is_before(&[Meaning::Times]);
    ((1..=31).contains(&day.abs()) && !is_count).then_some(day)
}

/// Parses `march 9`, `aug 20 and 30`.
fn month_then_days(cursor: &mut Cursor) -> Option<RepeatDays> {
    let month = date::month_name(cursor)?;
    cursor.joined_literal(".");
    cursor.take(Meaning::The);
    Some(RepeatDays {
        months: vec![month],
        month_days: list(cursor, month_day)?,
        ..RepeatDays::default()
    })
}

/// Parses `in november`, `in june and july`.
fn months(cursor: &mut Cursor) -> Option<RepeatDays> {
    cursor.take(Meaning::In);
    let months = list(cursor, date::month_name)?;

    Some(RepeatDays {
        months,
        ..RepeatDays::default()
    })
}

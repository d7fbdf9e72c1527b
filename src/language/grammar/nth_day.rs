//! Days that are counted within a month or a year: `last friday of january`, `20th of next month`,
//! `end of month`, `next year`.

use super::rule::{self, Context, Matched};
use super::{date, day_word, number};
use crate::language::lexicon::Meaning;
use crate::language::parts::{Among, Day, Month, NthDay, Part, WhichWeekday};
use crate::language::tokens::Cursor;

const FIRST: NthDay = NthDay::of_all(1);
const MIDDLE: NthDay = NthDay::of_all(15);
const LAST: NthDay = NthDay::of_all(-1);

/// Reads any of the forms of this module.
pub fn nth_day(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    if let Some(parts) = cursor.attempt(month_then_day) {
        return Some(Ok(parts));
    }
    let day = cursor
        .attempt(|cursor| day_then_month(cursor, context))
        .or_else(|| cursor.attempt(edge_of_period))
        .or_else(|| cursor.attempt(whole_period))?;
    rule::one(Part::Day(day))
}

/// Parses `next month on the 20th`, `next month on saturday the 20th`.
fn month_then_day(cursor: &mut Cursor) -> Option<Vec<Part>> {
    let month = relative_month(cursor)?;
    cursor.skip_symbols(",");
    cursor.take(Meaning::On);
    let weekday =
        day_word::weekday_name(cursor).map(|weekday| Part::Weekday(weekday, WhichWeekday::Coming));
    cursor.take(Meaning::The);
    let day = Part::Day(Day::Nth(NthDay::of_all(number::ordinal(cursor)?), month));
    Some(weekday.into_iter().chain([day]).collect())
}

/// Parses `second tuesday of march`, `last day of the month`, `20th of next month`.
fn day_then_month(cursor: &mut Cursor, context: &Context) -> Option<Day> {
    let mut position = number::ordinal(cursor);
    if position.is_none() && !context.expects_time {
        position = cursor.number(1..=2);
    }
    let nth = if cursor.take(Meaning::Last) {
        -position.unwrap_or(1)
    } else {
        position?
    };
    let says_day = cursor.take(Meaning::DayNoun);
    let among = if cursor.take(Meaning::Workday) {
        Among::Workdays
    } else {
        day_word::weekday_name(cursor).map_or(Among::AllDays, Among::Weekday)
    };
    let has_preposition = cursor.take_any(&[Meaning::Of, Meaning::In]);
    let month = month(cursor)?;
    let needs_no_preposition = among == Among::AllDays && matches!(month, Month::FromThis(_));
    // `5th of March` is a plain date, which another rule reads.
    let is_plain_date =
        nth > 0 && !says_day && among == Among::AllDays && matches!(month, Month::Named(_));
    if is_plain_date || !(has_preposition || needs_no_preposition) {
        return None;
    }
    Some(Day::Nth(NthDay { nth, among }, month))
}

/// Parses `end of month`, `start of next year`, `mid march`.
fn edge_of_period(cursor: &mut Cursor) -> Option<Day> {
    if cursor.take(Meaning::EndOfMonth) {
        return Some(Day::Nth(LAST, Month::FromThis(0)));
    }
    if cursor.take(Meaning::EndOfYear) {
        return Some(Day::Nth(
            LAST,
            Month::InYear {
                month: 12,
                years_from_this: 0,
            },
        ));
    }
    let edge = cursor.take_value(|meaning| match meaning {
        Meaning::StartOf => Some(FIRST),
        Meaning::MiddleOf => Some(MIDDLE),
        Meaning::EndOf => Some(LAST),
        _ => None,
    })?;
    cursor.literal("-");
    let month = cursor
        .attempt(month)
        .or_else(|| cursor.attempt(|cursor| month_at_edge_of_year(cursor, edge)))
        .or_else(|| cursor.take(Meaning::MonthNoun).then_some(Month::Coming))?;
    Some(Day::Nth(edge, month))
}

fn month_at_edge_of_year(cursor: &mut Cursor, edge: NthDay) -> Option<Month> {
    cursor.take_any(&[Meaning::The, Meaning::This]);
    let is_next = cursor.take(Meaning::Next);
    cursor.require(Meaning::YearNoun)?;
    match edge {
        // This year's start has passed, so the next one is meant.
        FIRST => Some(Month::InYear {
            month: 1,
            years_from_this: 1,
        }),
        LAST => Some(Month::InYear {
            month: 12,
            years_from_this: is_next.into(),
        }),
        _ => None,
    }
}

/// Parses `next month`, `next year`, `next march` and `in march`, which mean the first day.
fn whole_period(cursor: &mut Cursor) -> Option<Day> {
    if let Some(month) = cursor.attempt(relative_month) {
        return (month != Month::FromThis(0)).then_some(Day::Nth(FIRST, month));
    }
    let is_next_year = cursor.take(Meaning::NextYear);
    let is_next = cursor.take(Meaning::Next);
    if is_next_year || (is_next && cursor.take(Meaning::YearNoun)) {
        return Some(Day::Nth(
            FIRST,
            Month::InYear {
                month: 1,
                years_from_this: 1,
            },
        ));
    }
    if !is_next {
        cursor.require(Meaning::In)?;
    }
    // `next March 3` names its own day.
    if cursor.would_match(date::spelled_day) {
        return None;
    }
    Some(Day::Nth(FIRST, Month::Named(date::month_name(cursor)?)))
}

fn month(cursor: &mut Cursor) -> Option<Month> {
    cursor
        .attempt(relative_month)
        .or_else(|| cursor.take(Meaning::TheMonth).then_some(Month::Coming))
        .or_else(|| date::month_name(cursor).map(Month::Named))
}

fn relative_month(cursor: &mut Cursor) -> Option<Month> {
    cursor.take(Meaning::The);
    cursor.take_value(|meaning| match meaning {
        Meaning::MonthsFromThis(months) => Some(Month::FromThis(months)),
        _ => None,
    })
}

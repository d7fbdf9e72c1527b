//! Days, weeks and parts of a day that go by a word: `tomorrow`, `next friday`, `next week`,
//! `tonight`.

use jiff::civil::Weekday;

use super::rule::{self, Context, Matched};
use crate::language::lexicon::Meaning;
use crate::language::parts::{Day, Part, WhichWeekday};
use crate::language::tokens::{Cursor, Token};
use crate::time::DayPart;

/// Parses `now`, `someday`, `today`, `the day after tomorrow`.
pub fn near_day(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    // German `morgen` is tomorrow, but after a day it is the morning.
    if context.earlier.names_a_day() && is_day_part(*cursor) {
        return None;
    }
    let part = cursor.take_value(|meaning| match meaning {
        Meaning::Now => Some(Part::Now),
        Meaning::Someday => Some(Part::Someday),
        Meaning::DaysFromToday(days) => Some(Part::Day(Day::FromToday(days))),
        _ => None,
    })?;
    rule::one(part)
}

/// Whether the name of a part of the day comes next.
pub fn is_day_part(mut cursor: Cursor) -> bool {
    day_part_name(&mut cursor).is_some()
}

fn day_part_name(cursor: &mut Cursor) -> Option<DayPart> {
    cursor.take_value(|meaning| match meaning {
        Meaning::DayPart(part) => Some(part),
        _ => None,
    })
}

/// Parses a weekday's name, with the dot of its abbreviation.
pub fn weekday_name(cursor: &mut Cursor) -> Option<Weekday> {
    let weekday = cursor.take_value(|meaning| match meaning {
        Meaning::Weekday(weekday) => Some(weekday),
        _ => None,
    })?;
    cursor.joined_literal(".");
    Some(weekday)
}

/// Parses `friday`, `this friday`, `next friday`, `friday after next`.
pub fn weekday(cursor: &mut Cursor, _: &Context) -> Matched<Vec<Part>> {
    let qualifier = cursor.take_value(|meaning| match meaning {
        Meaning::Next => Some(WhichWeekday::Next),
        Meaning::Coming => Some(WhichWeekday::Coming),
        Meaning::This => Some(WhichWeekday::This),
        _ => None,
    });
    let mut which = qualifier.unwrap_or(WhichWeekday::Coming);
    let weekday = weekday_name(cursor)?;
    if which == WhichWeekday::Coming && cursor.take(Meaning::AfterNext) {
        which = WhichWeekday::AfterNext;
    } else if !cursor.would_match(weeks_from_this) && cursor.take(Meaning::NextBehind) {
        which = WhichWeekday::Next;
    }
    rule::one(Part::Weekday(weekday, which))
}

/// Parses `next week`, `of this week`, `this weekend`, `end of next week`, `the week after next`.
pub fn week(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    if context.earlier.weekday.is_some() {
        cursor.take_any(&[Meaning::Of, Meaning::In]);
    }
    // Spanish `fin de semana` is the weekend, and not the end of the week.
    let is_end = !cursor.is_before(&[Meaning::Weekend]) && cursor.take(Meaning::EndOf);
    let is_start = !is_end && cursor.take_any(&[Meaning::StartOf, Meaning::Early]);
    cursor.take(Meaning::Over);
    cursor.take(Meaning::The);
    if let Some(weeks) = weeks_from_this(cursor) {
        let friday = is_end.then_some(Part::Weekday(Weekday::Friday, WhichWeekday::Period));
        return Some(Ok(friday
            .into_iter()
            .chain([Part::WeeksFromThis(weeks)])
            .collect()));
    }
    let is_next = cursor.take_any(&[Meaning::Next, Meaning::Following]);
    let is_this = !is_next && cursor.take_any(&[Meaning::Coming, Meaning::This, Meaning::Current]);
    let weekday = if !is_end && cursor.take(Meaning::Weekend) {
        Some(Weekday::Saturday)
    } else if cursor.take(Meaning::EndOfWeek) {
        Some(Weekday::Friday)
    } else {
        cursor.require(Meaning::WeekNoun)?;
        is_end.then_some(Weekday::Friday)
    };

    let mut parts = Vec::new();
    parts.extend(weekday.map(|weekday| Part::Weekday(weekday, WhichWeekday::Period)));
    if is_next || cursor.take(Meaning::NextBehind) {
        parts.push(Part::WeeksFromThis(1));
    } else if cursor.take(Meaning::AfterNext) {
        parts.push(Part::WeeksFromThis(2));
    } else if is_this && weekday.is_none() && !is_start {
        parts.push(Part::WeeksFromThis(0));
    }
    (!parts.is_empty()).then_some(Ok(parts))
}

fn weeks_from_this(cursor: &mut Cursor) -> Option<i8> {
    cursor.take_value(|meaning| match meaning {
        Meaning::WeeksFromThis(weeks) => Some(weeks),
        _ => None,
    })
}

/// Parses `first thing`, which means the morning. It is tried before the dates, which would read
/// `first` as a day.
pub fn first_thing(cursor: &mut Cursor, _: &Context) -> Matched<Vec<Part>> {
    cursor.require(Meaning::FirstThing)?;
    // `first thing monday morning` says it twice, which is not a contradiction.
    if cursor.has_later(Meaning::DayPart(DayPart::Morning)) {
        return Some(Ok(Vec::new()));
    }
    rule::one(Part::DayPart(DayPart::Morning))
}

/// Parses `in the morning`, `this evening`, `tonight`, `end of day`, `end of` before a day.
pub fn day_part(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    let is_today = cursor.is_before(&[Meaning::Tonight]) || cursor.take(Meaning::This);
    if !is_day_part(*cursor) {
        cursor.take_any(&[Meaning::InThe, Meaning::In]);
    }
    let day_part = day_part_name(cursor).or_else(|| end_of_named_day(cursor, context))?;
    // The `of` belongs to the time only before a day, as in `the morning of the 3rd`.
    cursor.attempt(|cursor| {
        cursor.require(Meaning::Of)?;
        let follows = cursor
            .rest()
            .first()
            .is_none_or(|token| !token.is_unknown_word());
        follows.then_some(())
    });

    let mut parts = Vec::new();
    if is_today && context.earlier.day != Some(Day::TODAY) {
        parts.push(Part::Day(Day::TODAY));
    }
    parts.push(Part::DayPart(day_part));
    Some(Ok(parts))
}

/// Parses the `pm` of `tuesday pm`.
pub fn half_of_day(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    let earlier = context.earlier;
    if !earlier.names_days() || earlier.time.is_some() || earlier.lone_number.is_some() {
        return None;
    }
    let part = cursor.take_value(|meaning| match meaning {
        Meaning::Am => Some(DayPart::Morning),
        Meaning::Pm => Some(DayPart::Afternoon),
        _ => None,
    })?;
    // Before a word, these letters may be anything, as in `monday PM review`.
    let is_last = cursor.rest().first().is_none_or(Token::is_symbol)
        || cursor.is_before(&[Meaning::Connective]);
    is_last.then(|| Ok(vec![Part::DayPart(part)]))
}

/// Parses the `end of` in `end of tomorrow`. The day is left for the next rule.
fn end_of_named_day(cursor: &mut Cursor, context: &Context) -> Option<DayPart> {
    cursor.require(Meaning::EndOf)?;
    let day_follows = cursor.would_match(|cursor| near_day(cursor, context))
        || cursor.would_match(|cursor| weekday(cursor, context));
    day_follows.then_some(DayPart::EndOfDay)
}

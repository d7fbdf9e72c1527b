//! Turns tokens into parts. Parts may come in any order, but every token must belong to one.
//!
//! The rules speak only of meanings, digits and punctuation, so they hold for any lexicon. Their
//! comments give examples in English.

mod clock_time;
mod date;
mod day_word;
pub mod length;
mod nth_day;
mod number;
mod rule;
mod shift;
mod spoken_time;
mod zone;

use rule::{Context, Matched, Rule};

use super::clock::Clock;
use super::error::Cause;
use super::lexicon::Meaning;
use super::parts::{Day, Part, Parts};
use super::tokens::{self, Cursor, Token};

/// The first rule that matches is used, so a rule stands before any that would take only its start.
const RULES: [Rule; 17] = [
    date::iso_date_time,
    day_word::first_thing,
    spoken_time::minutes_from_hour,
    spoken_time::with_hour_mark,
    nth_day::nth_day,
    shift::shift,
    spoken_time::marked_time,
    date::numeric_date,
    date::spelt_date,
    spoken_time::expected_time,
    date::lone_year,
    day_word::near_day,
    day_word::weekday,
    day_word::week,
    day_word::day_part,
    zone::zone,
    lone_number,
];

/// Reads all of `tokens` as one time.
pub fn parse(tokens: &[Token], clock: &Clock) -> Result<Parts, Cause> {
    let mut parts = Parts::default();
    let mut cursor = Cursor::new(tokens);
    cursor.take(Meaning::Deadline);
    let mut unplaced = tokens;
    while !cursor.is_at_end() && !is_final_stop(cursor, tokens) {
        read_next(&mut cursor, &mut parts, clock)?;
        cursor.skip_symbols(",");
        let (read, rest) = unplaced.split_at(unplaced.len() - cursor.rest().len());
        parts.places.extend(span_of(read));
        unplaced = rest;
    }
    parts.places.extend(span_of(unplaced));
    explain_lone_number(&mut parts)?;
    Ok(parts)
}

fn span_of(tokens: &[Token]) -> Option<std::ops::Range<usize>> {
    Some(tokens.first()?.span.start..tokens.last()?.span.end)
}

/// Whether only the full stop of a sentence is left. After a digit, a dot may be half of a date.
fn is_final_stop(cursor: Cursor, tokens: &[Token]) -> bool {
    match tokens {
        [.., before, last] => {
            cursor.rest().len() == 1
                && last.text == "."
                && !(last.is_joined && before.text.ends_with(char::is_numeric))
        }
        _ => false,
    }
}

/// Reads the words that lead up to a part, and then the part.
fn read_next(cursor: &mut Cursor, parts: &mut Parts, clock: &Clock) -> Result<(), Cause> {
    let start = *cursor;
    let mut expects_time = cursor.take(Meaning::At);
    if cursor.take(Meaning::Hedge) {
        let is_last_word = cursor.rest().iter().all(|token| token.text == ".");
        if is_last_word && !expects_time {
            return Ok(());
        }
        expects_time |= cursor.take(Meaning::At) || spoken_time::is_bare_hour(*cursor);
    }
    let has_on = cursor.take(Meaning::On);
    let has_the = cursor.take(Meaning::The);
    let context = Context {
        earlier: parts,
        expects_time,
        expects_day: has_on || has_the,
        clock,
    };
    let matched = RULES
        .iter()
        .find_map(|rule| cursor.attempt(|cursor| rule(cursor, &context)));
    let new_parts = matched.ok_or_else(|| not_understood(start))??;
    let has_time = new_parts.iter().any(|part| matches!(part, Part::Time(_)));
    for part in new_parts {
        parts.add(part)?;
    }
    if has_time && let Some(offset) = zone::offset_after_time(cursor, parts) {
        parts.add(Part::Offset(offset?))?;
    }
    Ok(())
}

fn lone_number(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    if context.earlier.lone_number.is_some() {
        return None;
    }
    let number = number::cardinal(cursor)?;
    cursor.boundary()?;
    rule::one(Part::LoneNumber(number))
}

/// The number is an hour in `8 tonight` and `9 tomorrow`, and a day in `15 at 8:00`.
fn explain_lone_number(parts: &mut Parts) -> Result<(), Cause> {
    let Some(number) = parts.lone_number else {
        return Ok(());
    };
    let day_is_a_word = match parts.day {
        Some(day) => matches!(day, Day::FromToday(_)),
        None => parts.weekday.is_some(),
    };
    match (parts.time, number) {
        (None, 1..=12) if day_is_a_word || parts.day_part.is_some() => {
            parts.add(Part::Time(clock_time::bare_hour(number)?))
        }
        (Some(_), 13..=31) if !parts.names_a_day() && parts.shift.is_none() => {
            parts.add(Part::Day(Day::InMonth(number)))
        }
        _ => Err(Cause::NotUnderstood(number.to_string())),
    }
}

fn not_understood(cursor: Cursor) -> Cause {
    match zone::abbreviation(cursor) {
        Some(word) => Cause::AmbiguousZone(word.to_owned()),
        None => Cause::NotUnderstood(tokens::join(cursor.rest())),
    }
}

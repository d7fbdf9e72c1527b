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
mod range;
mod repeat;
mod repeat_days;
mod rule;
mod shift;
mod spoken_time;
mod zone;

pub use day_word::is_day_part;
use rule::{Context, Matched, Rule};

use super::error::TimeErrorKind;
use super::lexicon::Meaning;
use super::parts::{Day, Part, Parts};
use super::repeat::Clause;
use super::tokens::{self, Cursor, Token};
use crate::time::Clock;

/// The first rule that matches is used, so a rule stands before any that would take only its start.
const RULES: [Rule; 21] = [
    date::iso_date_time,
    day_word::first_thing,
    spoken_time::minutes_from_hour,
    range::range,
    spoken_time::with_hour_mark,
    spoken_time::hour_then_minutes,
    nth_day::nth_day,
    shift::shift,
    spoken_time::marked_time,
    date::numeric_date,
    date::spelled_date,
    spoken_time::expected_time,
    spoken_time::digits_after_day,
    date::lone_year,
    day_word::near_day,
    day_word::weekday,
    day_word::week,
    day_word::day_part,
    day_word::half_of_day,
    zone::zone,
    lone_number,
];

/// Whether a text is read as one time, or as a repeat. `on monday` differs between the two.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Single,
    Repeating,
}

/// Reads all of `tokens` as one time, or else as a repeat.
pub fn parse(tokens: &[Token], clock: &Clock) -> Result<Parts, TimeErrorKind> {
    let mut after_deadline = Cursor::new(tokens);
    // `by 20 next month` names a day, and `by 5` an hour.
    if after_deadline.take(Meaning::Deadline)
        && let Ok(parts) = parse_as(Form::Single, after_deadline.rest(), clock)
    {
        return Ok(parts);
    }
    let start = if Cursor::new(tokens).is_before(&[Meaning::Hedge]) {
        tokens
    } else {
        after_deadline.rest()
    };
    parse_as(Form::Single, start, clock).or_else(|cause| {
        let repeats =
            (0..tokens.len()).any(|index| starts_repeat(Cursor::new(&tokens[index..]), clock));
        if repeats {
            parse_as(Form::Repeating, tokens, clock)
        } else {
            Err(cause)
        }
    })
}

fn parse_as(form: Form, tokens: &[Token], clock: &Clock) -> Result<Parts, TimeErrorKind> {
    let mut parts = Parts::default();
    let mut cursor = Cursor::new(tokens);

    while !cursor.is_at_end() && !is_final_stop(cursor, tokens) {
        for part in read_next(&mut cursor, &parts, form, clock)? {
            parts.add(part)?;
        }
        cursor.skip_symbols(",");
    }
    explain_lone_number(&mut parts)?;
    Ok(parts)
}

/// Whether the words at `cursor` make a phrase a repeat.
pub fn starts_repeat(cursor: Cursor, clock: &Clock) -> bool {
    let context = Context {
        earlier: &Parts::default(),
        expects_time: false,
        expects_day: false,
        clock,
    };
    cursor.would_match(|cursor| repeat::opening(cursor, &context))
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

/// Reads the words that lead up to a part, and then the part. `earlier` holds the parts directly
/// before.
pub fn read_next(
    cursor: &mut Cursor,
    earlier: &Parts,
    form: Form,
    clock: &Clock,
) -> Result<Vec<Part>, TimeErrorKind> {
    let start = *cursor;
    let mut context = Context {
        earlier,
        expects_time: false,
        expects_day: false,
        clock,
    };
    if earlier.names_a_day() && earlier.time.is_none() {
        cursor.attempt(dash_before_time);
    }
    if !starts_with_own_lead(*cursor, &context, form) {
        context.expects_time = cursor.take(Meaning::At);
        if cursor.take(Meaning::Hedge) {
            let is_last_word = cursor.rest().iter().all(|token| token.text == ".");
            if is_last_word && !context.expects_time {
                return Ok(Vec::new());
            }
            context.expects_time |= cursor.take(Meaning::At) || spoken_time::is_bare_hour(*cursor);
        }
        cursor.take(Meaning::Link);
        let has_on = cursor.take(Meaning::On);
        let has_the = cursor.take(Meaning::The);
        context.expects_day = has_on || has_the;
    }
    let repeat_rules = if form == Form::Repeating {
        &repeat::RULES[..]
    } else {
        &[]
    };
    let matched = repeat_rules
        .iter()
        .chain(&RULES)
        .find_map(|rule| cursor.attempt(|cursor| rule(cursor, &context)));
    let mut parts = matched.ok_or_else(|| not_understood(start))??;

    if parts
        .iter()
        .any(|part| matches!(part, Part::Time(_) | Part::Repeat(Clause::FurtherTime(_))))
    {
        let mut so_far = earlier.clone();
        for part in &parts {
            so_far.add(part.clone())?;
        }
        parts.extend(zone::after_time(cursor, &so_far, clock).transpose()?);
    }
    Ok(parts)
}

/// Parses the dash of `6 jan 2027 - 6:37am`, which only sets the time of day apart.
fn dash_before_time(cursor: &mut Cursor) -> Option<()> {
    cursor.literal("-").or_else(|| cursor.literal("–"))?;
    cursor
        .would_match(|cursor| spoken_time::clock_time(cursor, false))
        .then_some(())
}

/// Whether a rule starts here whose first word could be mistaken for a lead, as in German `am
/// Morgen`.
fn starts_with_own_lead(cursor: Cursor, context: &Context, form: Form) -> bool {
    let starts = |rule: Rule| cursor.would_match(|cursor| rule(cursor, context));
    day_word::is_day_part(cursor)
        || (cursor.is_before(&[Meaning::Within]) && starts(shift::shift))
        || (cursor.is_before(&[Meaning::RangeStart]) && starts(range::range))
        || (form == Form::Repeating
            && (cursor.is_before(&[Meaning::Starting, Meaning::WorkHours])
                || starts(repeat::opening)))
}

fn lone_number(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    if context.earlier.lone_number.is_some() {
        return None;
    }
    let number = number::cardinal(cursor)?;
    cursor.boundary()?;
    rule::one(Part::LoneNumber(number))
}

/// Decides what a lone number is: an hour in `8 tonight` and `9 tomorrow`, or a day in `15 at 8:00`
/// and `friday 8 at 16:00`.
pub fn explain_lone_number(parts: &mut Parts) -> Result<(), TimeErrorKind> {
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
        (Some(_), 1..=31) if parts.weekday.is_some() && parts.day.is_none() => {
            parts.add(Part::Day(Day::InMonth(number)))
        }
        _ => Err(TimeErrorKind::NotUnderstood(number.to_string())),
    }
}

fn not_understood(cursor: Cursor) -> TimeErrorKind {
    match zone::abbreviation(cursor) {
        Some(word) => TimeErrorKind::AmbiguousZone(word.to_owned()),
        None => TimeErrorKind::NotUnderstood(tokens::join(cursor.rest())),
    }
}

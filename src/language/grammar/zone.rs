//! Zones and offsets within a phrase.

use jiff::tz::Offset;

use super::clock_time;
use super::rule::{self, Context, Matched};
use crate::language::error::TimeErrorKind;
use crate::language::lexicon::Meaning;
use crate::language::parts::{ClockTime, Day, Part, Parts};
use crate::language::tokens::{Cursor, tokenize};
use crate::time::{Clock, Zone};

/// How the abbreviations of zones end, as in `CST`, `EDT` and `CET`.
const ABBREVIATION_ENDINGS: [&str; 6] = ["st", "dt", "et", "pt", "ct", "mt"];
const MAX_ABBREVIATION_CHARS: usize = 5;

/// Parses a zone by its name, or an offset from UTC.
pub fn zone(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    cursor
        .attempt(|cursor| named(cursor, context))
        .or_else(|| {
            rule::one(Part::Zone(
                cursor.attempt(|cursor| time_of_place(cursor, context.clock))?,
            ))
        })
        .or_else(|| universal(cursor))
}

/// Parses `Europe/Berlin`, `in Europe/Berlin`, `[Europe/Berlin]`, `local time`.
fn named(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    if cursor.take(Meaning::FloatingZone) {
        return rule::one(Part::Zone(context.clock.zones.floating()));
    }
    cursor.take(Meaning::In);
    if cursor.take(Meaning::LocalZone) {
        return rule::one(Part::Zone(context.clock.local.clone()));
    }
    let in_square_brackets = cursor.literal("[").is_some();
    let in_round_brackets = !in_square_brackets && cursor.literal("(").is_some();
    let name = cursor.take_run(|c| c.is_ascii_alphanumeric() || "/_+-".contains(c));
    if in_square_brackets {
        cursor.joined_literal("]")?;
    }
    if in_round_brackets {
        cursor.joined_literal(")")?;
    }
    if !name.starts_with(char::is_alphabetic) || !(name.contains('/') || in_square_brackets) {
        return None;
    }
    let zone = context
        .clock
        .zones
        .get(&name)
        .map_err(TimeErrorKind::UnknownZone);
    Some(zone.map(|zone| vec![Part::Zone(zone)]))
}

/// Parses `Z`, `UTC`, `GMT+0100`.
fn universal(cursor: &mut Cursor) -> Matched<Vec<Part>> {
    let mut offset = Ok(Offset::UTC);
    if cursor.literal("z").is_none() {
        cursor.require(Meaning::Utc)?;
        if let Some(given) = cursor.attempt(|cursor| clock_time::offset(cursor.joined()?, 1)) {
            offset = given;
        }
    }
    cursor.attempt(name_after_offset);
    Some(offset.map(|offset| vec![Part::Offset(offset)]))
}

/// Parses the offset or the abbreviation that directly follows a time of day, which is already
/// among `parts`.
pub fn after_time(cursor: &mut Cursor, parts: &Parts, clock: &Clock) -> Matched<Part> {
    if let Some(offset) = offset_after_time(cursor, parts) {
        return Some(offset.map(Part::Offset));
    }
    if let Some(zone) = cursor.attempt(|cursor| time_of_place(cursor, clock)) {
        return Some(Ok(Part::Zone(zone)));
    }
    let name = cursor.attempt(|cursor| {
        // French `et` and `est` are words, in whichever language the time is read.
        let word = tokenize(&cursor.rest().first()?.text, clock.language);
        if Cursor::new(&word).take(Meaning::NotAZone) {
            return None;
        }
        cursor.take_value(|meaning| match meaning {
            Meaning::ZoneName(name) => Some(name),
            _ => None,
        })
    })?;
    Some(
        clock
            .zones
            .get(name)
            .map(Part::Zone)
            .map_err(TimeErrorKind::UnknownZone),
    )
}

/// Parses `london time`, `new york time`.
fn time_of_place(cursor: &mut Cursor, clock: &Clock) -> Option<Zone> {
    let mut words = Vec::new();
    while !cursor.take(Meaning::TimeNoun) {
        words.push(cursor.word().filter(|_| words.len() < 3)?);
    }
    clock.zones.by_place(&words.join(" "))
}

fn offset_after_time(cursor: &mut Cursor, parts: &Parts) -> Matched<Offset> {
    // In `tomorrow 9:00-10:00` the second number ends a range. After a full date it is an offset.
    if cursor.runs_into(&['-']) && !matches!(parts.day, Some(Day::Full(_))) {
        return None;
    }
    let offset = cursor
        .attempt(|cursor| clock_time::offset(cursor, 2))
        .or_else(|| mail_zone(cursor, parts))?;
    cursor.attempt(name_after_offset);
    Some(offset)
}

/// Parses the zone abbreviations that RFC 2822 defines, which apply only in its own date format.
fn mail_zone(cursor: &mut Cursor, parts: &Parts) -> Matched<Offset> {
    let on_24_hour_clock = matches!(parts.time, Some(ClockTime::Plain(_) | ClockTime::Padded(_)));
    if !(on_24_hour_clock && parts.weekday.is_some() && parts.year.is_some()) {
        return None;
    }
    cursor.take_value(|meaning| match meaning {
        Meaning::MailZone(hours) => Offset::from_hours(hours).ok().map(Ok),
        _ => None,
    })
}

/// Skips the bracketed zone name that RFC 2822 and JavaScript put after an offset.
fn name_after_offset(cursor: &mut Cursor) -> Option<()> {
    cursor.spaced()?.literal("(")?;
    let first_word = cursor.word()?;
    let mut is_name = first_word.len() <= MAX_ABBREVIATION_CHARS;
    while cursor.literal(")").is_none() {
        is_name = cursor.is_before(&[Meaning::TimeNoun]);
        cursor.word()?;
    }
    is_name.then_some(())
}

/// Returns the next word if it looks like a zone's abbreviation.
pub fn abbreviation<'a>(mut cursor: Cursor<'a>) -> Option<&'a str> {
    cursor.literal("(");
    if cursor.is_before(&[Meaning::NotAZone]) {
        return None;
    }
    let word = cursor.word()?;
    let has_ending = ABBREVIATION_ENDINGS
        .iter()
        .any(|ending| word.ends_with(ending));
    (has_ending && word.len() < MAX_ABBREVIATION_CHARS).then_some(word)
}

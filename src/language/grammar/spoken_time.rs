//! Times of day as they are said: `9am`, `three twenty`, `half past 3`, `15h30`, `at 1430`.

use super::clock_time::{self, Digits};
use super::rule::{Context, Matched};
use super::{date, day_word, length, number, rule, shift};
use crate::language::error::TimeErrorKind;
use crate::language::lexicon::Meaning;
use crate::language::parts::{ClockTime, Day, Part};
use crate::language::tokens::Cursor;
use crate::time::Unit;

/// Whether a number with nothing to mark it as a time of day is treated as one.
#[derive(Clone, Copy, PartialEq)]
enum BareNumber {
    IsTime,
    IsNotTime,
}

/// Parses a time that its own spelling marks as one: `9am`, `17:00`, `noon`.
pub fn marked_time(cursor: &mut Cursor, _: &Context) -> Matched<Vec<Part>> {
    Some(time(cursor, BareNumber::IsNotTime)?.map(|time| vec![Part::Time(time)]))
}

/// Parses any number after `at`. It is tried after the dates, so that `at 5 jan` is a day.
pub fn expected_time(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    if !context.expects_time {
        return None;
    }
    Some(time(cursor, BareNumber::IsTime)?.map(|time| vec![Part::Time(time)]))
}

/// Reads one time of day in any spelling. A bare number counts if a word such as `at` announced it.
pub fn clock_time(cursor: &mut Cursor, is_announced: bool) -> Matched<ClockTime> {
    let bare_number = if is_announced {
        BareNumber::IsTime
    } else {
        BareNumber::IsNotTime
    };
    cursor
        .attempt(hour_and_word)
        .or_else(|| time(cursor, bare_number))
}

/// Parses the hour first, as other languages have it: `9 Uhr 30`, `tres y media`, `midi moins
/// cinq`.
pub fn hour_then_minutes(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    let with_word = cursor.attempt(hour_and_word);
    let has_word = with_word.is_some();
    let is_marked = has_word || cursor.is_before(&[Meaning::Noon, Meaning::Midnight]);
    if has_word && !context.expects_time && cursor.is_before(&[Meaning::FromNow]) {
        return None;
    }
    let mut hour = with_word.or_else(|| time(cursor, BareNumber::IsTime))?;
    let minutes = cursor.attempt(minutes_behind);
    let (minutes, is_fraction) = minutes.or(has_word.then_some((0, false)))?;
    let added_hours = if has_word {
        None
    } else {
        cursor.attempt(am_or_pm)
    };
    if let (Some(added_hours), Ok(ClockTime::BareHour(time))) = (added_hours, &hour) {
        hour = on_12_hour_clock(Digits::new(time.hour(), 0), added_hours);
    }
    let is_time = is_marked
        || is_fraction
        || added_hours.is_some()
        || context.expects_time
        || day_word::is_day_part(*cursor);
    is_time.then(|| hour.map(|hour| vec![Part::MinutesFromHour(minutes), Part::Time(hour)]))
}

/// Parses a number with its word for the hour, and any minutes: `15 Uhr`, `quinze heures trente`.
fn hour_and_word(cursor: &mut Cursor) -> Matched<ClockTime> {
    let is_padded = cursor.starts_with(&['0']);
    let mut digits = cursor
        .attempt(clock_time::with_colons)
        .or_else(|| without_colons(cursor))?;
    // A single letter, as in `5h`, is written on the 24-hour clock.
    let is_letter = cursor.is_before(&[Meaning::HourMark]);
    cursor.require(Meaning::HourWord)?;
    let minute = cursor.attempt(|cursor| {
        let starts_date =
            cursor.would_match(date::spelled_day) || cursor.would_match(length::length);
        let minute = number::cardinal(cursor).filter(|_| !starts_date)?;
        cursor.boundary().map(|()| minute)
    });
    if let Some(minute) = minute {
        digits = Digits::new(digits.hour, minute);
    }
    let is_open = !is_padded && !is_letter && (1..=12).contains(&digits.hour);
    Some(digits.on_24_hour_clock(if is_open {
        ClockTime::Plain
    } else {
        ClockTime::Padded
    }))
}

/// Returns the minutes that follow an hour, and whether they were a half or a quarter.
fn minutes_behind(cursor: &mut Cursor) -> Option<(i8, bool)> {
    let sign = cursor.take_value(|meaning| match meaning {
        Meaning::PlusMinutes => Some(1),
        Meaning::MinusMinutes => Some(-1),
        _ => None,
    })?;
    let fraction = cursor.attempt(|cursor| {
        cursor.take_any(&[Meaning::One, Meaning::The, Meaning::Cardinal(1)]);
        cursor.take_value(|meaning| match meaning {
            Meaning::HalfAfter => Some(30),
            Meaning::Quarter => Some(15),
            _ => None,
        })
    });
    if let Some(minutes) = fraction {
        return Some((sign * minutes, true));
    }
    // In a repeat's `9h et 17h`, the second number is an hour of its own.
    if cursor.would_match(hour_and_word) || cursor.would_match(clock_time::with_colons) {
        return None;
    }
    let minutes = number::cardinal(cursor).filter(|minutes| (1..60).contains(minutes))?;
    cursor.take(Meaning::MinuteNoun);
    Some((sign * minutes, false))
}

/// Whether a number follows that can only be an hour, as in `around 3` but not `around 3 days`.
pub fn is_bare_hour(cursor: Cursor) -> bool {
    !cursor.would_match(length::length)
        && cursor.would_match(|cursor| time(cursor, BareNumber::IsTime))
}

/// Parses `half past 3`, `a quarter to noon`, `20 minutes past 3pm`, `half three`.
pub fn minutes_from_hour(cursor: &mut Cursor, _: &Context) -> Matched<Vec<Part>> {
    if let Some((minutes, hour)) = cursor.attempt(short_of_hour) {
        return Some(hour.map(|hour| vec![Part::MinutesFromHour(-minutes), Part::Time(hour)]));
    }
    cursor.take(Meaning::One);
    let is_half = cursor.take(Meaning::Half);
    let is_quarter = !is_half && cursor.take(Meaning::Quarter);
    let minutes = if is_half {
        30
    } else if is_quarter {
        15
    } else {
        number::cardinal(cursor).filter(|minutes| (1..60).contains(minutes))?
    };
    let has_unit = cursor.take(Meaning::MinuteNoun);
    // After a unit, `before` and `after` count from a whole phrase, which the shift rule reads.
    let direction = cursor.take_value(|meaning| match meaning {
        Meaning::Past => Some(1),
        Meaning::AfterTheHour if !has_unit => Some(1),
        Meaning::To if !is_half => Some(-1),
        Meaning::BeforeTheHour if !is_half && !has_unit => Some(-1),
        _ => None,
    });
    let sign = direction.or(is_half.then_some(1))?;
    // Dutch `tien voor half vier` counts from the half hour.
    if let Some((short, hour)) = cursor.attempt(short_of_hour).filter(|_| minutes < 30) {
        return Some(hour.map(|hour| {
            vec![
                Part::MinutesFromHour(sign * minutes - short),
                Part::Time(hour),
            ]
        }));
    }
    let hour = clock_time(cursor, true)?;
    // `9 to 5` is more likely a range than 4:51.
    let is_range = sign < 0 && !has_unit && minutes < 12 && ![5, 10].contains(&minutes);
    if is_range || hour.as_ref().is_ok_and(|hour| !hour.is_on_the_hour()) {
        return None;
    }
    Some(hour.map(|hour| vec![Part::MinutesFromHour(sign * minutes), Part::Time(hour)]))
}

/// Parses German `halb vier`, 30 minutes before four. Returns those minutes and the hour.
fn short_of_hour(cursor: &mut Cursor) -> Option<(i8, Result<ClockTime, TimeErrorKind>)> {
    let minutes = cursor.take_value(|meaning| match meaning {
        Meaning::ShortOfHour(minutes) => Some(minutes),
        _ => None,
    })?;
    let hour = number::cardinal(cursor).filter(|hour| (1..=12).contains(hour))?;
    cursor.take(Meaning::HourWord);
    Some((minutes, clock_time::bare_hour(hour)))
}

/// Parses `17.30` and `0645`, which are times of day directly after a day.
pub fn digits_after_day(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    let has_form = cursor.would_match(|cursor| {
        cursor.digits(1..=2)?;
        cursor.joined_literal(".")?;
        cursor.joined()?.digits(2..=2)
    }) || (cursor.starts_with(&['0'])
        && cursor.would_match(|cursor| cursor.digits(4..=4)));
    if !has_form || context.earlier.time.is_some() || !context.earlier.names_days() {
        return None;
    }
    rule::one(Part::Time(time(cursor, BareNumber::IsTime)?.ok()?))
}

/// Parses `15h30`, `at 20h`, `friday 19h`. Alone, `15h` is a duration and `1h30` is ambiguous.
pub fn with_hour_mark(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    let is_padded = cursor.starts_with(&['0']);
    let hour: i8 = cursor.number(1..=2)?;
    cursor.joined()?.require(Meaning::HourMark)?;
    let minute = cursor.joined().and_then(|cursor| cursor.number(2..=2));
    if context.expects_time && minute.is_some() && cursor.is_joined() {
        cursor.take(Meaning::Unit(Unit::Minute));
    }
    cursor.boundary()?;
    if cursor.is_before(&shift::DIRECTIONS) || cursor.would_match(minutes_behind) {
        return None;
    }
    let names_a_day = context.earlier.names_a_day();
    let names_another_day = names_a_day && context.earlier.day != Some(Day::TODAY);
    let looks_like_a_time = minute.is_some() && (hour > 2 || is_padded || names_a_day);
    if !(context.expects_time || names_another_day || looks_like_a_time) {
        return None;
    }
    let spelling = if minute.is_some() && !is_padded {
        ClockTime::WithHourMark
    } else {
        ClockTime::Padded
    };
    let time = Digits::new(hour, minute.unwrap_or(0)).on_24_hour_clock(spelling);
    Some(time.map(|time| vec![Part::Time(time)]))
}

fn time(cursor: &mut Cursor, bare_number: BareNumber) -> Matched<ClockTime> {
    if cursor.take(Meaning::Noon) {
        return Some(Digits::new(12, 0).to_time().map(ClockTime::Certain));
    }
    if cursor.take(Meaning::Midnight) {
        return Some(Ok(ClockTime::Midnight));
    }
    let is_padded = cursor.starts_with(&['0']);
    let with_colons = cursor.attempt(clock_time::with_colons);
    let digits = with_colons.or_else(|| without_colons(cursor))?;
    let says_o_clock = cursor.take(Meaning::OClock);
    let says_ish = cursor.take(Meaning::Ish);
    // In German `13:30 am Freitag`, `am` is a preposition.
    let is_preposition =
        !cursor.is_joined() && cursor.is_before(&[Meaning::On]) && cursor.rest().len() > 1;
    if !is_preposition && let Some(added_hours) = cursor.attempt(am_or_pm) {
        cursor.boundary()?;
        return Some(on_12_hour_clock(digits, added_hours));
    }
    clock_time::end_of_time(cursor)?;
    let is_marked = with_colons.is_some()
        || says_o_clock
        || says_ish
        || cursor.is_before(&[Meaning::DayPartFollows]);
    if !is_marked && bare_number == BareNumber::IsNotTime {
        return None;
    }
    let spelling = if is_padded {
        ClockTime::Padded
    } else if with_colons.is_some() {
        ClockTime::Plain
    } else if (1..=12).contains(&digits.hour) {
        ClockTime::BareHour
    } else {
        ClockTime::Certain
    };
    Some(digits.on_24_hour_clock(spelling))
}

fn on_12_hour_clock(digits: Digits, added_hours: i8) -> Result<ClockTime, TimeErrorKind> {
    if !(1..=12).contains(&digits.hour) {
        return Err(TimeErrorKind::HourOutsideAmPm);
    }
    digits
        .with_hour(digits.hour % 12 + added_hours)
        .to_time()
        .map(ClockTime::Certain)
}

/// Parses `9`, `9.30`, `930`, `1430`, `3 15`, `nine`, `three oh five`, `ten thirty`.
fn without_colons(cursor: &mut Cursor) -> Option<Digits> {
    if let Some(both) = cursor.number::<i16>(3..=4) {
        return Some(Digits::new((both / 100) as i8, (both % 100) as i8));
    }
    if let Some(hour) = cursor.number(1..=2) {
        return Some(Digits::new(
            hour,
            cursor.attempt(minutes_in_digits).unwrap_or(0),
        ));
    }
    let hour = number::spelled(cursor)?;
    Some(Digits::new(
        hour,
        cursor.attempt(minutes_in_words).unwrap_or(0),
    ))
}

fn minutes_in_digits(cursor: &mut Cursor) -> Option<i8> {
    if cursor.joined_literal(".").is_some() {
        return cursor.joined()?.number(2..=2);
    }
    // In `at 3 15 Jan` and `at 3 15/1`, the second number starts a date.
    if cursor.would_match(date::spelled_day) {
        return None;
    }
    let minute = cursor.number(2..=2)?;
    (!cursor.runs_into(&['/', '-', '.', ':'])).then_some(minute)
}

fn minutes_in_words(cursor: &mut Cursor) -> Option<i8> {
    cursor.skip_symbols("-");
    if cursor.take(Meaning::LeadingZero) {
        number::spelled(cursor).filter(|&minute| minute < 10)
    } else {
        number::spelled(cursor).filter(|&minute| minute >= 10)
    }
}

/// Returns the hours that `am` or `pm` adds.
fn am_or_pm(cursor: &mut Cursor) -> Option<i8> {
    let is_joined = cursor.is_joined();
    cursor.take(Meaning::InThe);
    cursor.take_value(|meaning| match meaning {
        Meaning::Am => Some(0),
        Meaning::JoinedAm if is_joined => Some(0),
        Meaning::Pm => Some(12),
        _ => None,
    })
}

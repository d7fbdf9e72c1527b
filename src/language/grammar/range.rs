//! Ranges of hours. A range stands for its start, and bounds a repeat that goes by hours.

use super::rule::{Context, Matched};
use super::spoken_time::clock_time;
use super::{clock_time, date};
use crate::language::lexicon::Meaning;
use crate::language::parts::{ClockTime, Day, Part};
use crate::language::tokens::Cursor;

/// Parses `from 3pm to 5pm`, `3-5pm`, `between 9 and 17:00`.
pub fn range(cursor: &mut Cursor, context: &Context) -> Matched<Vec<Part>> {
    let has_lead = cursor.take(Meaning::RangeStart);
    let is_start_marked = cursor.would_match(|cursor| clock_time(cursor, false));
    // In `6 jan 2027 - 6:37am`, the first number is the year.
    if !has_lead && context.earlier.day.is_some() && cursor.would_match(date::year) {
        return None;
    }
    let start = clock_time(cursor, true)?.ok()?;
    // In French `vendredi 15 à 16h`, it is the day of the month.
    if !has_lead
        && !is_start_marked
        && context.earlier.weekday.is_some()
        && cursor.is_before(&[Meaning::At])
    {
        return None;
    }
    // A minus sign starts an offset after a full date, and after a space, as in `9:00 -05:00`.
    let is_offset = cursor.would_match(|cursor| clock_time::offset(cursor, 2))
        && (!cursor.is_joined() || matches!(context.earlier.day, Some(Day::Full(_))));
    let is_joined_up = cursor.take(Meaning::Through) || (has_lead && cursor.take(Meaning::And));
    // In French `le 2 à 5h`, the first number is a day.
    if is_offset || context.expects_day || !is_joined_up || cursor.would_match(date::spelled_day) {
        return None;
    }
    let is_end_marked = cursor.would_match(|cursor| clock_time(cursor, false));
    let end = clock_time(cursor, true)?.ok()?;
    let is_hour = |time: ClockTime| matches!(time, ClockTime::BareHour(_));
    let is_bare_but_likely = has_lead && (is_hour(start) || is_hour(end));
    if !(is_start_marked || is_end_marked || is_bare_but_likely) {
        return None;
    }
    Some(Ok(vec![
        Part::Time(start_before(start, end)),
        Part::RangeEnd(end),
    ]))
}

/// Returns the start of a range such as `3-5pm`: the last such hour before its end.
fn start_before(start: ClockTime, end: ClockTime) -> ClockTime {
    let (ClockTime::BareHour(hour) | ClockTime::Plain(hour), ClockTime::Certain(end)) =
        (start, end)
    else {
        return start;
    };
    let later = hour.wrapping_add(jiff::SignedDuration::from_hours(12));
    let is_later = hour.hour() < 12 && later < end;
    ClockTime::Certain(if is_later { later } else { hour })
}

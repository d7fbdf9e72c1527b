//! Times of day as they are said: `9am`, `three twenty`, `half past 3`, `15h30`, `at 1430`.

use super::clock_time::{self, ClockTime, Digits};
use super::parts::{Found, LeadIn, Parts};
use crate::support::error::Parsed;
use crate::time::number;
use crate::time::scanner::Scanner;

pub fn scan(parts: &mut Parts, s: &mut Scanner, lead_in: LeadIn) -> Found {
    Some(time(s, lead_in.at)?.and_then(|time| parts.set_time(time, s)))
}

/// Whether a time follows that only an `at` would let through: `around 3`, but not `about 3 days`.
pub fn is_lone_hour(mut s: Scanner) -> bool {
    crate::time::duration::Length::scan(&mut s.clone()).is_none() && time(&mut s, true).is_some()
}

/// `half past 3`, `a quarter to noon`, `20 minutes past 3pm`, `half three`.
pub fn around_the_hour(parts: &mut Parts, s: &mut Scanner) -> Found {
    s.eat("a ");
    let is_half = s.phrase(&["half"]);
    let is_quarter = !is_half && s.phrase(&["quarter"]);
    let minutes = match (is_half, is_quarter) {
        (true, _) => 30,
        (_, true) => 15,
        _ => number::cardinal(s).filter(|minutes| (1..60).contains(minutes))?,
    };
    s.eat(" ");
    let has_unit = s.phrase(&["minutes", "minute", "mins", "min"]);
    // With a unit, "before" and "after" count from a whole phrase, which is a shift's business.
    let sign = if s.phrase(&["past"]) || (!has_unit && s.phrase(&["after"])) {
        1
    } else if !is_half && (s.phrase(&["to", "till", "til"]) || (!has_unit && s.phrase(&["before"]))) {
        -1
    } else {
        is_half.then_some(1)?
    };
    let hour = time(s, true)?;
    // `9 to 5` and `10 to 11am` are more likely ranges.
    let is_range = sign < 0 && !is_quarter && !has_unit && minutes < 12 && ![5, 10].contains(&minutes);
    if is_range || hour.as_ref().is_ok_and(|hour| !hour.is_on_the_hour()) {
        return None;
    }
    parts.minutes_off = sign * minutes;
    Some(hour.and_then(|hour| parts.set_time(hour, s)))
}

/// `15h30`, `at 20h`, `friday 19h`. A bare `15h` is a duration, and `1h30` may be either.
pub fn with_h(parts: &mut Parts, s: &mut Scanner, lead_in: LeadIn) -> Found {
    let is_padded = s.rest.starts_with('0');
    let hour: i8 = s.number(1..=2)?;
    s.need("h")?;
    let minute = s.number(2..=2);
    s.boundary()?;
    let is_counted = s.clone().next_keyword(&["from", "after", "before", "later", "ago", "hence"]);
    let follows_a_day = parts.names_a_day() && parts.day != Some(super::date::Day::FromToday(0));
    let is_time =
        lead_in.at || follows_a_day || (minute.is_some() && (hour > 2 || is_padded || parts.names_a_day()));
    if !is_time || is_counted {
        return None;
    }
    let kind = if minute.is_some() && !is_padded { ClockTime::WithH } else { ClockTime::Padded };
    let time = Digits { hour, minute: minute.unwrap_or(0), ..Digits::default() }.on_24_hour_clock(kind);
    Some(time.and_then(|time| parts.set_time(time, s)))
}

/// A number alone is a time only `after_at`.
fn time(s: &mut Scanner, after_at: bool) -> Option<Parsed<ClockTime>> {
    if s.keyword(&[
        "noonish",
        "noon",
        "midday",
        "mid-day",
        "mid day",
        "12 noon",
        "12:00 noon",
        "lunchtime",
        "lunch",
    ]) {
        return Some(Digits { hour: 12, ..Digits::default() }.time().map(ClockTime::Certain));
    }
    if s.keyword(&["midnight", "12 midnight"]) {
        return Some(Ok(ClockTime::Midnight));
    }
    let is_padded = s.rest.starts_with('0');
    let with_colons = s.attempt(clock_time::with_colons);
    let digits = with_colons.or_else(|| without_colons(s))?;
    let is_marked = s.next_keyword(&["o'clock", "oclock", "o clock"]) | s.next_keyword(&["ish", "-ish"]);
    if let Some(half_day) = am_or_pm(s) {
        s.boundary()?;
        if !(1..=12).contains(&digits.hour) {
            return Some(Err("with am or pm the hour runs from 1 to 12".to_owned()));
        }
        return Some(Digits { hour: digits.hour % 12 + half_day, ..digits }.time().map(ClockTime::Certain));
    }
    clock_time::end(s)?;
    let is_in_a_part = s.clone().next_keyword(&[
        "in the",
        "at night",
        "tonight",
        "this morning",
        "this afternoon",
        "this evening",
    ]);
    let kind = match with_colons {
        None if !(after_at || is_marked || is_in_a_part) => return None,
        _ if is_padded => ClockTime::Padded,
        Some(_) => ClockTime::Plain,
        None if (1..=12).contains(&digits.hour) => ClockTime::BareHour,
        None => ClockTime::Certain,
    };
    Some(digits.on_24_hour_clock(kind))
}

/// `9`, `9.30`, `930`, `1430`, `3 15`, `nine`, `three oh five`, `ten thirty`.
fn without_colons(s: &mut Scanner) -> Option<Digits> {
    if let Some(both) = s.number::<i16>(3..=4) {
        return Some(Digits { hour: (both / 100) as i8, minute: (both % 100) as i8, ..Digits::default() });
    }
    let in_digits = s.number(1..=2);
    let hour = in_digits.or_else(|| number::spelt(s))?;
    let minute = s.attempt(|s| match in_digits {
        Some(_) if s.eat(".") => s.number(2..=2),
        // In `at 3 15 Jan` the second number is the day.
        Some(_) => s
            .need(" ")
            .filter(|()| super::date::spelt(&mut s.clone(), false).is_none())
            .and_then(|()| s.number(2..=2))
            .filter(|_| !s.rest.starts_with(['/', '-', '.', ':'])),
        None if s.eat_any(" -") && s.phrase(&["oh", "o", "zero", "ou"]) => {
            number::spelt(s).filter(|&minute| minute < 10)
        }
        None => number::spelt(s).filter(|&minute| minute >= 10),
    });
    Some(Digits { hour, minute: minute.unwrap_or(0), ..Digits::default() })
}

/// The hours that it adds.
fn am_or_pm(s: &mut Scanner) -> Option<i8> {
    s.attempt(|s| {
        // A lone `a` after a space starts `a week from monday`.
        let is_joined = !s.eat(" ");
        s.phrase(&["in the"]);
        if s.keyword(&["am", "a.m.", "a.m", "a m"]) || (is_joined && s.keyword(&["a"])) {
            return Some(0);
        }
        s.keyword(&["pm", "p.m.", "p.m", "p m", "p"]).then_some(12)
    })
}

//! Zones and offsets within a phrase.

use jiff::tz::Offset;

use super::clock_time::{self, ClockTime};
use super::date::Day;
use super::parts::{Found, Parts, set};
use crate::support::error::Parsed;
use crate::time::Clock;
use crate::time::scanner::Scanner;

pub fn scan(parts: &mut Parts, s: &mut Scanner, clock: &Clock) -> Found {
    s.attempt(|s| named(parts, s, clock)).or_else(|| s.attempt(|s| universal(parts, s)))
}

/// `Europe/Berlin`, `in Europe/Berlin`, `[Europe/Berlin]`, `local time`.
fn named(parts: &mut Parts, s: &mut Scanner, clock: &Clock) -> Found {
    s.eat("in ");
    if s.keyword(&["local time", "local", "my time"]) {
        return Some(set(&mut parts.zone, clock.local.clone(), "zone"));
    }
    let closing = [("[", "]"), ("(", ")")].into_iter().find(|(open, _)| s.eat(open)).map(|(_, close)| close);
    let name = s.take_while(|c| c.is_ascii_alphanumeric() || "/_+-".contains(c));
    s.need(closing.unwrap_or_default())?;
    let is_name = name.starts_with(char::is_alphabetic) && (name.contains('/') || closing == Some("]"));
    is_name.then(|| clock.zones.get(name).and_then(|zone| set(&mut parts.zone, zone, "zone")))
}

/// `Z`, `UTC`, `GMT+0100`.
fn universal(parts: &mut Parts, s: &mut Scanner) -> Found {
    let offset = if s.keyword(&["z"]) {
        None
    } else {
        s.keyword(&["utc", "gmt", "ut"]).then(|| s.attempt(|s| clock_time::offset(s, 1)))?
    };
    Some(offset.unwrap_or(Ok(Offset::UTC)).and_then(|offset| set_offset(parts, offset, s)))
}

pub fn offset_after_time(parts: &mut Parts, s: &mut Scanner) -> Parsed<()> {
    let on_24_hour_clock = matches!(parts.time, Some(ClockTime::Plain(_) | ClockTime::Padded(_)));
    let rfc_2822 = on_24_hour_clock && parts.weekday.is_some() && parts.year.is_some();
    // In `tomorrow 9:00-10:00` the second number ends a range. After a full date it is an offset.
    if s.rest.starts_with('-') && !matches!(parts.day, Some(Day::Full(_))) {
        return Ok(());
    }
    let offset = s.attempt(|s| {
        s.eat(" ");
        s.attempt(|s| clock_time::offset(s, 2))
            .or_else(|| s.word(clock_time::rfc_2822_offset).filter(|_| rfc_2822).map(Ok))
    });
    offset.map_or(Ok(()), |offset| set_offset(parts, offset?, s))
}

/// RFC 2822 and JavaScript follow an offset with the zone's name in brackets.
fn set_offset(parts: &mut Parts, offset: Offset, s: &mut Scanner) -> Parsed<()> {
    s.attempt(|s| {
        s.need(" (")?;
        let name = s.take_while(|c| c.is_alphabetic() || c == ' ');
        s.need(")").filter(|()| name.len() <= 5 || name.ends_with(" time"))
    });
    set(&mut parts.offset, offset, "offset")
}

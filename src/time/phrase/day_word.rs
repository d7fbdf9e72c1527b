//! Days, weeks and parts of a day that go by a word: `tomorrow`, `next friday`, `next week`, `tonight`.

use jiff::civil::Weekday;

use super::date::Day;
use super::parts::{Found, Parts, set};
use crate::time::scanner::Scanner;
use crate::time::{DayPart, weekday_named};

#[derive(Clone, Copy, PartialEq)]
pub enum Which {
    /// The next such moment, which may be later today.
    Coming,
    /// Today, if it is that day.
    This,
    /// Never today.
    Next,
    /// The one after `Next`.
    AfterNext,
    /// The weekend or the end of the week, which may have begun already.
    Stretch,
}

pub fn scan(parts: &mut Parts, s: &mut Scanner) -> Found {
    None.or_else(|| s.attempt(|s| near_day(parts, s)))
        .or_else(|| s.attempt(|s| weekday(parts, s)))
        .or_else(|| s.attempt(|s| week(parts, s)))
        .or_else(|| s.attempt(|s| part_of_day(parts, s)))
}

fn near_day(parts: &mut Parts, s: &mut Scanner) -> Found {
    if s.keyword(&["now", "right now", "just now", "immediately", "asap", "right away"]) {
        return Some(set(&mut parts.now, (), "\"now\""));
    }
    let days: [(&[&str], i8); 5] = [
        (&["day before yesterday"], -2),
        (&["yesterday"], -1),
        (&["today"], 0),
        (
            &[
                "tomorrow",
                "tomorrows",
                "tommorow",
                "tomorow",
                "tommorrow",
                "tmrw",
                "tmr",
                "next day",
                "following day",
            ],
            1,
        ),
        (&["day after tomorrow"], 2),
    ];
    let (_, days) = days.into_iter().find(|(words, _)| s.keyword(words))?;
    Some(parts.set_day(Day::FromToday(days)))
}

pub fn weekday_name(s: &mut Scanner) -> Option<Weekday> {
    let weekday = s.word(|word| weekday_named(word).filter(|_| word.len() >= 3))?;
    s.eat(".");
    Some(weekday)
}

fn weekday(parts: &mut Parts, s: &mut Scanner) -> Found {
    let which = if s.phrase(&["next"]) {
        Which::Next
    } else if s.phrase(&["this coming", "this upcoming", "coming", "upcoming"]) || !s.phrase(&["this"]) {
        Which::Coming
    } else {
        Which::This
    };
    let weekday = weekday_name(s)?;
    let which =
        if which == Which::Coming && s.next_keyword(&["after next"]) { Which::AfterNext } else { which };
    Some(set(&mut parts.weekday, (weekday, which), "weekday"))
}

/// `next week`, `of this week`, `this weekend`, `end of next week`, `the week after next`.
fn week(parts: &mut Parts, s: &mut Scanner) -> Found {
    if parts.weekday.is_some() {
        s.phrase(&["of", "in"]);
    }
    let is_end = s.phrase(&["end of"]);
    let is_start = !is_end && s.phrase(&["start of", "beginning of", "early"]);
    s.phrase(&["over"]);
    s.phrase(&["the"]);
    let is_next = s.phrase(&["next", "following"]);
    let is_this = !is_next && s.phrase(&["this coming", "this", "current", "coming"]);
    let day = if s.keyword(&["weekend"]) && !is_end {
        Some(Weekday::Saturday)
    } else if s.keyword(&["eow"]) {
        Some(Weekday::Friday)
    } else {
        s.keyword(&["week"]).then_some(is_end.then_some(Weekday::Friday))?
    };
    let weeks = match (is_next, is_this) {
        (true, _) => Some(1),
        _ if s.next_keyword(&["after next"]) => Some(2),
        (_, true) if day.is_none() && !is_start => Some(0),
        _ if day.is_some() => None,
        _ => return None,
    };
    let weekday = day.map_or(Ok(()), |day| set(&mut parts.weekday, (day, Which::Stretch), "weekday"));
    Some(weekday.and_then(|()| weeks.map_or(Ok(()), |weeks| set(&mut parts.week, weeks, "week"))))
}

/// It is read before any date, which would take `first` for a day of the month.
pub fn first_thing(parts: &mut Parts, s: &mut Scanner) -> Found {
    s.keyword(&["first thing"]).then_some(())?;
    // In `first thing monday morning`, the last word says it.
    let is_said_again = s.rest.contains("morning");
    Some(if is_said_again { Ok(()) } else { set(&mut parts.day_part, DayPart::Morning, "part of the day") })
}

fn part_of_day(parts: &mut Parts, s: &mut Scanner) -> Found {
    let today = s.rest.starts_with("toni") || s.phrase(&["this"]);
    s.phrase(&["in the", "in"]);
    let words: [(&[&str], DayPart); 5] = [
        (&["morning"], DayPart::Morning),
        (&["afternoon"], DayPart::Afternoon),
        (&["evening"], DayPart::Evening),
        (&["night", "tonight", "tonite"], DayPart::Night),
        (&["end of the day", "end of day", "eod", "close of business", "cob"], DayPart::EndOfDay),
    ];
    let part = match words.into_iter().find(|(words, _)| s.keyword(words)) {
        Some((_, part)) => part,
        // `end of tomorrow`: the day follows.
        None => s.phrase(&["end of"]).then_some(DayPart::EndOfDay).filter(|_| is_one_day(*s))?,
    };
    s.next_keyword(&["of"]);
    let day =
        if today && parts.day != Some(Day::FromToday(0)) { parts.set_day(Day::FromToday(0)) } else { Ok(()) };
    Some(day.and_then(|()| set(&mut parts.day_part, part, "part of the day")))
}

fn is_one_day(mut s: Scanner) -> bool {
    let mut scratch = Parts::default();
    s.attempt(|s| near_day(&mut scratch, s)).or_else(|| weekday(&mut scratch, &mut s)).is_some()
}

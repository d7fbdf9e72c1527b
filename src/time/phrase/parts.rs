//! Splits a phrase into its parts, using up every character.

use jiff::civil::Weekday;
use jiff::tz::Offset;

use super::clock_time::{self, ClockTime};
use super::date::{self, Day};
use super::day_word::{self, Which};
use super::shift::{self, Shift};
use super::{day_in_month, spoken_time, zone_word};
use crate::support::error::Parsed;
use crate::support::text::quote;
use crate::time::scanner::Scanner;
use crate::time::{Clock, DayPart, Zone};

/// Words that soften a time or lead up to it, and change nothing in it.
const HEDGES: &[&str] =
    &["about", "around", "approximately", "approx", "roughly", "sharp", "exactly", "or so"];

#[derive(Default)]
pub struct Parts {
    pub now: Option<()>,
    pub shift: Option<Shift>,
    pub day: Option<Day>,
    pub year: Option<i16>,
    pub weekday: Option<(Weekday, Which)>,
    /// Weeks from this one.
    pub week: Option<i8>,
    pub time: Option<ClockTime>,
    /// What `a quarter to` adds to the time, in minutes.
    pub minutes_off: i8,
    pub day_part: Option<DayPart>,
    pub offset: Option<Offset>,
    pub zone: Option<Zone>,
    /// The day was in digits alone, as machines write it.
    pub has_numeric_date: bool,
    /// A number that only the other parts can explain.
    pub lone_number: Option<i8>,
}

/// What stood before a part.
#[derive(Clone, Copy)]
pub struct LeadIn {
    /// `at`, which promises a time of day.
    pub at: bool,
    /// `on` or `the`, which promise a day.
    pub on: bool,
}

/// `None` if no such part starts at the cursor.
pub type Found = Option<Parsed<()>>;

impl Parts {
    pub fn scan(text: &str, clock: &Clock) -> Parsed<Self> {
        let mut parts = Self::default();
        let mut s = Scanner {
            rest: text.strip_suffix('.').filter(|t| !t.ends_with(char::is_numeric)).unwrap_or(text),
        };
        s.phrase(&["by", "for", "until", "till"]);
        while !s.rest.is_empty() {
            let start = s.rest;
            let mut at = s.phrase(&["at"]) || s.eat("@");
            s.eat(" ");
            let is_hedged = s.phrase(HEDGES);
            if is_hedged && !at && s.rest.is_empty() {
                break;
            }
            at |= is_hedged && (s.phrase(&["at"]) || spoken_time::is_lone_hour(s));
            let on = s.phrase(&["on"]) | s.phrase(&["the"]);
            parts.scan_one(&mut s, LeadIn { at, on }, clock).ok_or_else(|| not_understood(start))??;
            s.eat_any(", ");
        }
        parts.explain_lone_number()?;
        Ok(parts)
    }

    pub fn is_full_date(&self) -> bool {
        let dated =
            matches!((self.day, self.year), (Some(Day::Full(_)), _) | (Some(Day::InYear { .. }), Some(_)));
        dated && self.shift.is_none()
    }

    pub fn names_a_day(&self) -> bool {
        self.day.is_some() || self.weekday.is_some() || self.week.is_some()
    }

    /// Takes `5:45` for the 24-hour clock, as a file or a mail header means it.
    pub fn settle_the_clock(&mut self) {
        self.has_numeric_date = true;
    }

    fn scan_one(&mut self, s: &mut Scanner, lead_in: LeadIn, clock: &Clock) -> Found {
        let nothing = LeadIn { at: false, on: false };
        None.or_else(|| s.attempt(|s| self.iso_date_time(s)))
            .or_else(|| s.attempt(|s| day_word::first_thing(self, s)))
            .or_else(|| s.attempt(|s| spoken_time::around_the_hour(self, s)))
            .or_else(|| s.attempt(|s| spoken_time::with_h(self, s, lead_in)))
            .or_else(|| s.attempt(|s| day_in_month::scan(self, s, lead_in)))
            .or_else(|| s.attempt(|s| shift::scan(self, s, lead_in)))
            .or_else(|| s.attempt(|s| spoken_time::scan(self, s, nothing)))
            .or_else(|| s.attempt(|s| self.other_date(s, lead_in)))
            .or_else(|| s.attempt(|s| spoken_time::scan(self, s, lead_in)))
            .or_else(|| s.attempt(|s| date::year(s).map(|year| set(&mut self.year, year, "year"))))
            .or_else(|| s.attempt(|s| day_word::scan(self, s)))
            .or_else(|| s.attempt(|s| zone_word::scan(self, s, clock)))
            .or_else(|| s.attempt(|s| self.lone_number(s)))
    }

    fn iso_date_time(&mut self, s: &mut Scanner) -> Found {
        let day = date::year_first(s)?.and_then(|day| self.set_day(day));
        self.has_numeric_date = true;
        match s.attempt(|s| s.need("t").and_then(|()| clock_time::iso(s))) {
            Some(time) => Some(day.and(time).and_then(|time| self.set_time(time, s))),
            None => Some(day),
        }
    }

    fn other_date(&mut self, s: &mut Scanner, lead_in: LeadIn) -> Found {
        let numeric = s.attempt(date::year_last);
        self.has_numeric_date |= numeric.is_some();
        let day = numeric.or_else(|| s.attempt(|s| date::spelt(s, lead_in.on)))?;
        Some(day.and_then(|day| self.set_day(day)))
    }

    fn lone_number(&mut self, s: &mut Scanner) -> Found {
        let number = crate::time::number::cardinal(s)
            .filter(|_| s.boundary().is_some() && self.lone_number.is_none())?;
        self.lone_number = Some(number);
        Some(Ok(()))
    }

    /// In `8 tonight` and `9 tomorrow` it is an hour, and in `15 at 8:00` a day.
    fn explain_lone_number(&mut self) -> Parsed<()> {
        let Some(number) = self.lone_number else { return Ok(()) };
        let has_word_for_day =
            matches!(self.day, Some(Day::FromToday(_))) || (self.day.is_none() && self.weekday.is_some());
        match (self.time, number) {
            (None, 1..=12) if has_word_for_day || self.day_part.is_some() => {
                self.time = Some(ClockTime::bare_hour(number)?)
            }
            (Some(_), 13..=31) if !self.names_a_day() && self.shift.is_none() => {
                self.day = Some(Day::InMonth(number))
            }
            _ => return Err(not_understood(&number.to_string())),
        }
        Ok(())
    }

    pub fn set_day(&mut self, day: Day) -> Parsed<()> {
        set(&mut self.day, day, "day")
    }

    /// Takes the offset that follows the time, too.
    pub fn set_time(&mut self, time: ClockTime, s: &mut Scanner) -> Parsed<()> {
        set(&mut self.time, time, "time of day")?;
        zone_word::offset_after_time(self, s)
    }
}

pub fn set<T>(slot: &mut Option<T>, value: T, what: &str) -> Parsed<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(format!("it gives more than one {what}")),
    }
}

fn not_understood(rest: &str) -> String {
    let word = rest.split(' ').next().unwrap_or(rest).trim_matches(['(', ')']);
    let is_zone_abbreviation = (2..=4).contains(&word.len())
        && ["st", "dt", "et", "pt", "ct", "mt"].iter().any(|end| word.ends_with(end))
        && !["last", "past", "just", "get"].contains(&word);
    if is_zone_abbreviation {
        format!("{} means different zones to different people; name one such as America/Chicago", quote(word))
    } else {
        format!("{} is not understood; say \"in 3 days\", \"tomorrow 9am\" or \"Jan 5 17:00\"", quote(rest))
    }
}

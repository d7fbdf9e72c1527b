//! Splits a phrase into its parts, using up every character.

use jiff::civil::Weekday;
use jiff::tz::Offset;

use super::clock_time::{self, ClockTime};
use super::date::{self, Day};
use crate::support::error::Parsed;
use crate::support::text::quote;
use crate::time::duration::Length;
use crate::time::scanner::Scanner;
use crate::time::{Zone, Zones, weekday_named};

#[derive(Default)]
pub struct Parts {
    pub now: Option<()>,
    pub shift: Option<Shift>,
    pub day: Option<Day>,
    pub year: Option<i16>,
    pub weekday: Option<(Weekday, Which)>,
    pub time: Option<ClockTime>,
    pub half_day: Option<HalfDay>,
    pub offset: Option<Offset>,
    pub zone: Option<Zone>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shift {
    FromNow(Length),
    /// `a week from monday`.
    FromDay(Length),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Which {
    /// The next such moment, which may be later today.
    Coming,
    /// Today, if it is that day.
    This,
    /// Never today.
    Next,
}

#[derive(Clone, Copy, PartialEq)]
pub enum HalfDay {
    Morning,
    Afternoon,
    Evening,
}

/// `None` if no such part starts at the cursor.
type Found = Option<Parsed<()>>;

impl Parts {
    pub fn scan(text: &str, zones: &Zones) -> Parsed<Self> {
        let mut parts = Self::default();
        let mut s = Scanner {
            rest: text.strip_suffix('.').filter(|t| !t.ends_with(char::is_numeric)).unwrap_or(text),
        };
        while !s.rest.is_empty() {
            let start = s.rest;
            let after_at = s.keyword(&["at"]) || s.eat("@");
            s.keyword(&["on"]);
            s.next_keyword(&["the"]);
            s.eat(" ");
            parts.scan_one(&mut s, after_at, zones).ok_or_else(|| not_understood(start))??;
            s.eat_any(", ");
        }
        Ok(parts)
    }

    pub fn is_full_date(&self) -> bool {
        let dated =
            matches!((self.day, self.year), (Some(Day::Full(_)), _) | (Some(Day::InYear { .. }), Some(_)));
        dated && self.shift.is_none()
    }

    fn scan_one(&mut self, s: &mut Scanner, after_at: bool, zones: &Zones) -> Found {
        None.or_else(|| s.attempt(|s| self.iso_date_time(s)))
            .or_else(|| s.attempt(|s| self.shift(s)))
            .or_else(|| s.attempt(|s| self.time_of_day(s, false)))
            .or_else(|| s.attempt(|s| self.other_date(s)))
            .or_else(|| s.attempt(|s| self.time_of_day(s, after_at)))
            .or_else(|| s.attempt(|s| self.year(s, after_at)))
            .or_else(|| s.attempt(|s| self.day_word(s)))
            .or_else(|| s.attempt(|s| self.weekday(s)))
            .or_else(|| s.attempt(|s| self.half_day(s)))
            .or_else(|| s.attempt(|s| self.named_zone(s, zones)))
            .or_else(|| s.attempt(|s| self.universal_time(s)))
    }

    fn iso_date_time(&mut self, s: &mut Scanner) -> Found {
        let day = date::year_first(s)?.and_then(|day| set(&mut self.day, day, "day"));
        match s.attempt(|s| s.need("t").and_then(|()| clock_time::iso(s))) {
            Some(time) => Some(day.and(time).and_then(|time| self.set_time(time, s))),
            None => Some(day),
        }
    }

    fn other_date(&mut self, s: &mut Scanner) -> Found {
        let day = s.attempt(date::year_last).or_else(|| date::spelt(s))?;
        Some(day.and_then(|day| set(&mut self.day, day, "day")))
    }

    /// In `at 2030` the number is a time of day, in a form that is too easily misread.
    fn year(&mut self, s: &mut Scanner, after_at: bool) -> Found {
        date::year(s).filter(|_| !after_at).map(|year| set(&mut self.year, year, "year"))
    }

    fn time_of_day(&mut self, s: &mut Scanner, after_at: bool) -> Found {
        Some(clock_time::spoken(s, after_at)?.and_then(|time| self.set_time(time, s)))
    }

    /// Takes the offset that follows the time, too.
    fn set_time(&mut self, time: ClockTime, s: &mut Scanner) -> Parsed<()> {
        set(&mut self.time, time, "time of day")?;
        let on_24_hour_clock = matches!(time, ClockTime::Plain(_));
        let rfc_2822 = on_24_hour_clock && self.weekday.is_some() && self.year.is_some();
        // In `tomorrow 9:00-10:00` the second number ends a range. After a full date it is an offset.
        if s.rest.starts_with('-') && !matches!(self.day, Some(Day::Full(_))) {
            return Ok(());
        }
        let offset = s.attempt(|s| {
            s.eat(" ");
            s.attempt(|s| clock_time::offset(s, 2))
                .or_else(|| s.word(clock_time::rfc_2822_offset).filter(|_| rfc_2822).map(Ok))
        });
        offset.map_or(Ok(()), |offset| self.set_offset(offset?, s))
    }

    /// RFC 2822 and JavaScript follow an offset with the zone's name in brackets.
    fn set_offset(&mut self, offset: Offset, s: &mut Scanner) -> Parsed<()> {
        s.attempt(|s| {
            s.need(" (")?;
            let name = s.take_while(|c| c.is_alphabetic() || c == ' ');
            s.need(")").filter(|()| name.len() <= 5 || name.ends_with(" time"))
        });
        set(&mut self.offset, offset, "offset")
    }

    fn shift(&mut self, s: &mut Scanner) -> Found {
        let forwards = s.eat("in ") || s.eat("after ") || s.eat("+");
        s.eat(" ");
        let length = Length::scan(s)?;
        let shift: fn(Length) -> Shift = if s.next_keyword(&["from now", "later", "time"]) {
            Shift::FromNow
        } else if s.next_keyword(&["from", "after"]) {
            Shift::FromDay
        } else if !forwards && s.next_keyword(&["ago"]) {
            |length| Shift::FromNow(length.backwards())
        } else {
            Shift::FromNow
        };
        Some(length.and_then(|length| set(&mut self.shift, shift(length), "length of time")))
    }

    fn day_word(&mut self, s: &mut Scanner) -> Found {
        if s.keyword(&["now", "right now", "immediately"]) {
            return Some(set(&mut self.now, (), "\"now\""));
        }
        let days: [(&[&str], i8); 4] = [
            (&["yesterday"], -1),
            (&["today"], 0),
            (&["tomorrow", "tmrw", "tmr"], 1),
            (&["day after tomorrow"], 2),
        ];
        let (_, days) = days.into_iter().find(|(words, _)| s.keyword(words))?;
        Some(set(&mut self.day, Day::FromToday(days), "day"))
    }

    fn weekday(&mut self, s: &mut Scanner) -> Found {
        let which = if s.eat("next ") {
            Which::Next
        } else if s.eat("this coming ") || s.eat("coming ") || !s.eat("this ") {
            Which::Coming
        } else {
            Which::This
        };
        let weekday = s.word(|word| weekday_named(word).filter(|_| word.len() >= 3))?;
        s.eat(".");
        Some(set(&mut self.weekday, (weekday, which), "weekday"))
    }

    fn half_day(&mut self, s: &mut Scanner) -> Found {
        let today = s.rest.starts_with("tonight") || s.eat("this ");
        s.eat("in the ");
        let half_day = s.word(|word| match word {
            "morning" => Some(HalfDay::Morning),
            "afternoon" => Some(HalfDay::Afternoon),
            "evening" | "night" | "tonight" => Some(HalfDay::Evening),
            _ => None,
        })?;
        let day = if today { set(&mut self.day, Day::FromToday(0), "day") } else { Ok(()) };
        Some(day.and_then(|()| set(&mut self.half_day, half_day, "part of the day")))
    }

    /// `Europe/Berlin`, `in Europe/Berlin`, `[Europe/Berlin]`.
    fn named_zone(&mut self, s: &mut Scanner, zones: &Zones) -> Found {
        s.eat("in ");
        let closing =
            [("[", "]"), ("(", ")")].into_iter().find(|(open, _)| s.eat(open)).map(|(_, close)| close);
        let name = s.take_while(|c| c.is_ascii_alphanumeric() || "/_+-".contains(c));
        s.need(closing.unwrap_or_default())?;
        let is_name = name.starts_with(char::is_alphabetic) && (name.contains('/') || closing == Some("]"));
        is_name.then(|| zones.get(name).and_then(|zone| set(&mut self.zone, zone, "zone")))
    }

    /// `Z`, `UTC`, `GMT+0100`.
    fn universal_time(&mut self, s: &mut Scanner) -> Found {
        let offset = if s.keyword(&["z"]) {
            None
        } else {
            s.keyword(&["utc", "gmt", "ut"]).then(|| s.attempt(|s| clock_time::offset(s, 1)))?
        };
        Some(offset.unwrap_or(Ok(Offset::UTC)).and_then(|offset| self.set_offset(offset, s)))
    }
}

fn set<T>(slot: &mut Option<T>, value: T, what: &str) -> Parsed<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(format!("it gives more than one {what}")),
    }
}

fn not_understood(rest: &str) -> String {
    let word = rest.split(' ').next().unwrap_or(rest);
    let is_zone_abbreviation = (2..=4).contains(&word.len())
        && ["st", "dt", "et", "pt", "ct", "mt"].iter().any(|end| word.ends_with(end))
        && !["last", "past", "just", "get"].contains(&word);
    if is_zone_abbreviation {
        format!("{} means different zones to different people; name one such as America/Chicago", quote(word))
    } else if ["next week", "next month", "next year"].iter().any(|vague| rest.starts_with(vague)) {
        format!("{} names no one day; say \"in a week\", \"in a month\" or \"next monday\"", quote(rest))
    } else {
        format!("{} is not understood; say \"in 3 days\", \"tomorrow 9am\" or \"Jan 5 17:00\"", quote(rest))
    }
}

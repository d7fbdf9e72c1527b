//! Times of day and offsets in digits.

use jiff::civil::Time;
use jiff::tz::Offset;

use crate::support::error::Parsed;
use crate::time::scanner::Scanner;

#[derive(Clone, Copy, PartialEq)]
pub enum ClockTime {
    /// With am or pm, or in ISO 8601.
    Certain(Time),
    /// `5:30`: the 24-hour clock, unless "evening" or the like says otherwise.
    Plain(Time),
    /// `05:30`, which the zero settles.
    Padded(Time),
    /// `5h30`.
    WithH(Time),
    /// `at 5`, `five thirty`: a guess, unless a word such as "evening" settles it.
    BareHour(Time),
    /// `24:00`.
    EndOfDay,
    Midnight,
}

impl ClockTime {
    pub fn bare_hour(hour: i8) -> Parsed<Self> {
        Digits { hour, ..Digits::default() }.time().map(Self::BareHour)
    }

    pub fn is_on_the_hour(self) -> bool {
        match self {
            Self::Certain(time)
            | Self::Plain(time)
            | Self::Padded(time)
            | Self::WithH(time)
            | Self::BareHour(time) => time.minute() == 0,
            Self::EndOfDay | Self::Midnight => true,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Digits {
    pub hour: i8,
    pub minute: i8,
    pub second: i8,
    pub millisecond: i32,
}

impl Digits {
    pub fn time(self) -> Parsed<Time> {
        // jiff has no leap seconds.
        let second = if self.second == 60 { 59 } else { self.second };
        Time::new(self.hour, self.minute, second, self.millisecond * 1_000_000)
            .map_err(|_| "no clock shows that time".to_owned())
    }

    pub fn on_24_hour_clock(self, kind: fn(Time) -> ClockTime) -> Parsed<ClockTime> {
        match self {
            Self { hour: 24, minute: 0, second: 0, millisecond: 0 } => Ok(ClockTime::EndOfDay),
            _ => self.time().map(kind),
        }
    }
}

/// What follows the `T` of ISO 8601: `09`, `0930`, `093000.5` or the same with colons.
pub fn iso(s: &mut Scanner) -> Option<Parsed<ClockTime>> {
    let digits = s.attempt(with_colons).or_else(|| {
        let run = s.digits(2..=6).filter(|run| run.len() % 2 == 0)?;
        let pair = |index: usize| run.get(index..index + 2).and_then(|pair| pair.parse().ok()).unwrap_or(0);
        let millisecond = if run.len() == 6 { fraction(s) } else { 0 };
        Some(Digits { hour: pair(0), minute: pair(2), second: pair(4), millisecond })
    })?;
    end(s).map(|()| digits.on_24_hour_clock(ClockTime::Certain))
}

pub fn with_colons(s: &mut Scanner) -> Option<Digits> {
    let next_pair = |s: &mut Scanner| s.need(":").and_then(|()| s.number(2..=2));
    let (hour, minute) = (s.number(1..=2)?, next_pair(s)?);
    let (second, millisecond) = s.attempt(|s| Some((next_pair(s)?, fraction(s)))).unwrap_or_default();
    Some(Digits { hour, minute, second, millisecond })
}

fn fraction(s: &mut Scanner) -> i32 {
    let run = s.attempt(|s| (s.eat(".") || s.eat(",")).then(|| s.digits(1..=12))?);
    run.and_then(|run| format!("{run:0<3.3}").parse().ok()).unwrap_or(0)
}

pub fn end(s: &Scanner) -> Option<()> {
    if s.rest.starts_with('z') { Some(()) } else { s.boundary() }
}

/// `+05:30`, `+0530`, `-07`; also `+2` where `shortest` is 1.
pub fn offset(s: &mut Scanner, shortest: usize) -> Option<Parsed<Offset>> {
    let sign = if s.eat("-") { -1 } else { s.need("+").map(|()| 1)? };
    let (hours, minutes): (i32, i32) = match s.number::<i32>(4..=4) {
        Some(both) => (both / 100, both % 100),
        None => {
            (s.number(shortest..=2)?, s.attempt(|s| s.need(":").and_then(|()| s.number(2..=2))).unwrap_or(0))
        }
    };
    s.boundary()?;
    let offset = Offset::from_seconds(sign * (hours * 3600 + minutes * 60)).ok();
    Some(offset.filter(|_| hours <= 18 && minutes < 60).ok_or_else(|| "no place has that offset".to_owned()))
}

/// The names that RFC 2822 gives a fixed meaning. Outside its format they are ambiguous.
pub fn rfc_2822_offset(word: &str) -> Option<Offset> {
    let hours = match word {
        "edt" => -4,
        "est" | "cdt" => -5,
        "cst" | "mdt" => -6,
        "mst" | "pdt" => -7,
        "pst" => -8,
        _ => return None,
    };
    Offset::from_hours(hours).ok()
}

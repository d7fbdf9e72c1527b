//! Times of day and offsets in digits.

use jiff::civil::Time;
use jiff::tz::Offset;

use super::rule::Matched;
use crate::language::error::TimeErrorKind;
use crate::language::parts::ClockTime;
use crate::language::tokens::Cursor;

const MAX_OFFSET_HOURS: i32 = 18;

/// The numbers of a time of day, before they are checked.
#[derive(Clone, Copy, Default)]
pub struct Digits {
    pub hour: i8,
    minute: i8,
    second: i8,
    millisecond: i32,
}

impl Digits {
    /// Takes an hour and a minute, with no seconds.
    pub fn new(hour: i8, minute: i8) -> Self {
        Self {
            hour,
            minute,
            ..Self::default()
        }
    }

    /// Returns the same minutes and seconds in another hour.
    pub fn with_hour(self, hour: i8) -> Self {
        Self { hour, ..self }
    }

    /// Checks the numbers. A leap second becomes the second before it, since jiff has none.
    pub fn to_time(self) -> Result<Time, TimeErrorKind> {
        let second = if self.second == 60 { 59 } else { self.second };
        Time::new(self.hour, self.minute, second, self.millisecond * 1_000_000)
            .map_err(|_| TimeErrorKind::NoSuchClockTime)
    }

    /// Like [`Self::to_time`], but allows `24:00`. Any other time is wrapped by `spelling`.
    pub fn on_24_hour_clock(
        self,
        spelling: fn(Time) -> ClockTime,
    ) -> Result<ClockTime, TimeErrorKind> {
        match self {
            Self {
                hour: 24,
                minute: 0,
                second: 0,
                millisecond: 0,
            } => Ok(ClockTime::EndOfDay),
            _ => self.to_time().map(spelling),
        }
    }
}

/// Creates a time of day from a number that stood alone.
pub fn bare_hour(hour: i8) -> Result<ClockTime, TimeErrorKind> {
    Digits::new(hour, 0).to_time().map(ClockTime::BareHour)
}

/// Parses the `T` of ISO 8601 and what follows it: `T09`, `T0930`, `T093000.5`, `T09:30`.
pub fn iso_time(cursor: &mut Cursor) -> Matched<ClockTime> {
    cursor.joined_literal("t")?;
    let digits = cursor
        .joined()?
        .attempt(with_colons)
        .or_else(|| compact(cursor))?;
    end_of_time(cursor)?;
    Some(digits.on_24_hour_clock(ClockTime::Certain))
}

fn compact(cursor: &mut Cursor) -> Option<Digits> {
    let run = cursor.digits(2..=6).filter(|run| run.len() % 2 == 0)?;
    let pair = |start: usize| -> Option<i8> { run.get(start..start + 2)?.parse().ok() };
    let millisecond = if run.len() == 6 {
        milliseconds(cursor)
    } else {
        0
    };
    Some(Digits {
        hour: pair(0)?,
        minute: pair(2).unwrap_or(0),
        second: pair(4).unwrap_or(0),
        millisecond,
    })
}

/// Parses `9:30`, `09:30:15`, `09:30:15.250`.
pub fn with_colons(cursor: &mut Cursor) -> Option<Digits> {
    let hour = cursor.number(1..=2)?;
    let mut digits = Digits::new(hour, pair_after_colon(cursor)?);
    if let Some(second) = cursor.attempt(pair_after_colon) {
        digits.second = second;
        digits.millisecond = milliseconds(cursor);
    }
    Some(digits)
}

fn pair_after_colon(cursor: &mut Cursor) -> Option<i8> {
    cursor.joined_literal(":")?;
    cursor.joined()?.number(2..=2)
}

/// Parses the fraction of a second, after a dot or a comma.
fn milliseconds(cursor: &mut Cursor) -> i32 {
    let fraction = cursor.attempt(|cursor| {
        cursor
            .joined_literal(".")
            .or_else(|| cursor.joined_literal(","))?;
        let digits = cursor.joined()?.digits(1..=12)?;
        // This pads or cuts the fraction to three digits.
        format!("{digits:0<3.3}").parse().ok()
    });
    fraction.unwrap_or(0)
}

/// Succeeds where a time of day may end: at a boundary, or before the `Z` of UTC.
pub fn end_of_time(cursor: &Cursor) -> Option<()> {
    if cursor.runs_into(&['z']) {
        Some(())
    } else {
        cursor.boundary()
    }
}

/// Parses `+05:30`, `+0530`, `-07`. The hours need at least `min_hour_digits`.
pub fn offset(cursor: &mut Cursor, min_hour_digits: usize) -> Matched<Offset> {
    let sign = match cursor.literal("-") {
        Some(()) => -1,
        None => cursor.literal("+").map(|()| 1)?,
    };
    let (hours, minutes): (i32, i32) = match cursor.joined()?.number::<i32>(4..=4) {
        Some(both) => (both / 100, both % 100),
        None => {
            let hours = cursor.number(min_hour_digits..=2)?;
            (hours, cursor.attempt(pair_after_colon).unwrap_or(0).into())
        }
    };
    cursor.boundary()?;
    if hours > MAX_OFFSET_HOURS || minutes >= 60 {
        return Some(Err(TimeErrorKind::NoSuchOffset));
    }
    Some(
        Offset::from_seconds(sign * (hours * 3600 + minutes * 60))
            .map_err(|_| TimeErrorKind::NoSuchOffset),
    )
}

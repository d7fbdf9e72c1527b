//! Times as people and models write them. A phrase is split into [`parts`], which may come in any
//! order, and the parts are then [`resolve`]d against the present. Whatever is left over, said twice
//! or at odds with the rest refuses the whole phrase. Each kind of part has a file.

mod clock_time;
mod date;
mod day_in_month;
mod day_word;
mod parts;
mod resolve;
mod shift;
mod spoken_time;
#[cfg(test)]
mod tests;
mod which_day;
mod which_hour;
mod zone_word;

use jiff::Timestamp;
use jiff::civil::DateTime;

use super::scanner::normalise;
use super::{Clock, Zone, parse_instant};
use crate::support::error::Parsed;
use crate::support::text::quote;
use parts::Parts;

/// A time that was understood.
#[derive(Clone, Debug)]
pub struct When {
    pub at: Timestamp,
    /// The zone that it was read in.
    pub zone: Zone,
    pub precision: Precision,
    /// For each guess that was made, a sentence that names the other reading.
    pub guesses: Vec<String>,
    /// As given, even if a clock change skips it.
    wall: DateTime,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    /// A day with no time, which stands for 00:00.
    Day,
    TimeOfDay,
    FromNow,
}

impl When {
    /// Reads `text` in `zone`, unless it names its own.
    pub fn parse(text: &str, zone: &Zone, clock: &Clock) -> Parsed<Self> {
        read(text, clock, |parts| resolve::resolve(&parts, zone, clock))
    }

    /// Reads a time from a file. It must be a full date: "tomorrow" would mean another day each day.
    pub fn parse_stored(text: &str, clock: &Clock) -> Parsed<Timestamp> {
        parse_instant(text).map_or_else(|| read_full_date(text, clock).map(|when| when.at), Ok)
    }

    /// Reads a wall time from a file, for a field whose zone is given elsewhere.
    pub fn parse_stored_wall(text: &str, clock: &Clock) -> Parsed<DateTime> {
        text.parse().or_else(|_| read_full_date(text, clock).map(|when| when.wall))
    }

    pub fn exactly(at: Timestamp, zone: &Zone) -> Self {
        Self {
            at,
            zone: zone.clone(),
            precision: Precision::TimeOfDay,
            guesses: Vec::new(),
            wall: zone.wall(at),
        }
    }

    pub fn from_wall(wall: DateTime, zone: &Zone) -> Option<Self> {
        Some(Self { wall, ..Self::exactly(zone.instant(wall)?, zone) })
    }

    pub fn wall_in(&self, zone: &Zone) -> DateTime {
        if *zone == self.zone { self.wall } else { zone.wall(self.at) }
    }
}

/// Nobody reads the note on a guess in a file, so one is refused.
fn read_full_date(text: &str, clock: &Clock) -> Parsed<When> {
    read(text, clock, |mut parts| {
        if !parts.is_full_date() {
            return Err("a stored time needs a day, a month and a year".to_owned());
        }
        parts.settle_the_clock();
        let when = resolve::resolve(&parts, &clock.local, clock)?;
        if when.guesses.is_empty() { Ok(when) } else { Err("it can be read in two ways".to_owned()) }
    })
}

fn read(text: &str, clock: &Clock, resolve: impl FnOnce(Parts) -> Parsed<When>) -> Parsed<When> {
    normalise(text).and_then(|normal| Parts::scan(&normal, clock)).and_then(resolve).map_err(|cause| {
        format!(
            "cannot read {} as a time: {cause}. A form that always works is \"2027-01-05 09:00\"",
            quote(text)
        )
    })
}

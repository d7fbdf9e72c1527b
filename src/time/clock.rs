//! The current time as one request sees it.

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::day_parts::DayParts;
use super::zone::{Zone, Zones};
use super::{DATE_AND_TIME_FORMAT, DATE_FORMAT, Language, QuietHours, UnknownZone};

/// The current time, the local zone and the user's hours. It is read once for each request.
#[derive(Clone, Debug)]
pub struct Clock {
    pub now: Timestamp,
    pub local: Zone,
    /// The zone that the person is in, while they are away from the local one.
    pub away: Option<Zone>,
    pub zones: Zones,
    pub day_parts: DayParts,
    pub quiet_hours: QuietHours,
    /// The user's language. English is understood beside it.
    pub language: Language,
}

/// A clock for reading a time's form, where the current time plays no part.
impl Default for Clock {
    fn default() -> Self {
        Self {
            now: Timestamp::UNIX_EPOCH,
            local: Zone::fixed(Offset::UTC),
            away: None,
            zones: Zones::default(),
            day_parts: DayParts::default(),
            quiet_hours: QuietHours::Never,
            language: Language::English,
        }
    }
}

impl Clock {
    pub fn today(&self) -> Date {
        self.local.wall(self.now).date()
    }

    /// Whether the current time is within the quiet hours.
    pub fn is_quiet(&self) -> bool {
        self.after_quiet_hours(self.now) > self.now
    }

    /// Returns the end of the quiet hours that `at` falls in, or `at` itself if it falls in none.
    pub fn after_quiet_hours(&self, at: Timestamp) -> Timestamp {
        self.quiet_hours
            .delay(at, self.away.as_ref().unwrap_or(&self.local))
    }

    /// Describes everything but the current time that affects when a tickler is due, as a cache
    /// key.
    pub fn settings(&self) -> String {
        let Self {
            now: _,
            local,
            away,
            zones,
            day_parts,
            quiet_hours,
            language: _,
        } = self;
        format!(
            "{}{} {} {} {day_parts:?} {quiet_hours:?}",
            local.name(),
            away.as_ref().map_or("", Zone::name),
            local.wall(Timestamp::UNIX_EPOCH),
            zones.source()
        )
    }

    /// Returns the clock of a person who is in `zone`. Floating series and quiet hours follow it.
    pub fn away_in(self, zone: Zone) -> Self {
        Self {
            zones: self.zones.with_local(&zone),
            away: Some(zone),
            ..self
        }
    }

    /// Returns the same clock, with the zone where the person is as the local one.
    pub fn for_chat(&self) -> Self {
        Self {
            local: self.away.clone().unwrap_or_else(|| self.local.clone()),
            ..self.clone()
        }
    }

    /// Returns the same clock, set to another moment.
    pub fn at(&self, now: Timestamp) -> Self {
        Self {
            now,
            ..self.clone()
        }
    }

    /// Returns the time since `then`, which is negative if `then` is still to come.
    pub fn since(&self, then: Timestamp) -> SignedDuration {
        self.now.duration_since(then)
    }

    /// Shows an instant with no zone, and the start of a day as that day.
    pub fn day_or_time(&self, at: Timestamp) -> String {
        match self.local.day_starting_at(at) {
            Some(day) => day.strftime(DATE_FORMAT).to_string(),
            None => self
                .local
                .wall(at)
                .strftime(DATE_AND_TIME_FORMAT)
                .to_string(),
        }
    }

    /// Looks up an IANA zone, or the local zone by the name `local`.
    pub fn zone_named(&self, name: &str) -> Result<Zone, UnknownZone> {
        if name.trim().eq_ignore_ascii_case("local") {
            return Ok(self.local.clone());
        }
        self.zones.get(name)
    }
}

//! When a pushed tickler is sent, and when that send may be recorded.

use jiff::civil::Time;
use jiff::{SignedDuration, Timestamp};

use super::tickler::Tickler;
use crate::time::{Clock, Zone};

/// The hours in which only those messages are sent whose time somebody chose.
#[derive(Clone, Copy, Debug, Default)]
pub enum QuietHours {
    #[default]
    Never,
    /// The hours may run over midnight.
    Daily { from: Time, until: Time },
}

impl QuietHours {
    /// Returns the end of the quiet hours that `at` falls in, or `at` itself if it falls in none.
    pub fn delay(self, at: Timestamp, zone: &Zone) -> Timestamp {
        self.end_after(at, zone).map_or(at, |end| end.max(at))
    }

    /// Whether it is quiet at present.
    pub fn apply_now(self, clock: &Clock) -> bool {
        self.delay(clock.now, &clock.local) > clock.now
    }

    fn end_after(self, at: Timestamp, zone: &Zone) -> Option<Timestamp> {
        let Self::Daily { from, until } = self else {
            return None;
        };
        let wall = zone.wall(at);
        let time = wall.time();
        let is_quiet = if from < until {
            from <= time && time < until
        } else {
            from <= time || time < until
        };
        if !is_quiet {
            return None;
        }
        let last_day = if time < until {
            wall.date()
        } else {
            wall.date().tomorrow().ok()?
        };
        zone.instant(last_day.to_datetime(until))
    }
}

/// Why a send is not recorded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClaimObstacle {
    Missing,
    Finished,
    NotPushed,
    Exhausted,
    AlreadySent,
    /// The tickler has changed since the sender read it.
    Stale,
    NotDue,
}

impl Tickler {
    /// Returns the earliest that a phone should ring for the tickler: its due, or the morning if it
    /// has only a day.
    pub fn ringing_time(&self, clock: &Clock) -> Timestamp {
        if !self.is_all_day(clock) {
            return self.due();
        }
        let zone = self.zone(clock);
        let morning = zone
            .wall(self.due())
            .date()
            .to_datetime(clock.day_parts.morning);
        zone.instant(morning).unwrap_or(self.due())
    }

    /// Whether the tickler's next message falls at a time that nobody chose: a nag's repeat, a day
    /// with no time, or the moment when a condition held.
    pub fn obeys_quiet_hours(&self, clock: &Clock) -> bool {
        let met_at = self
            .condition
            .as_ref()
            .and_then(|condition| condition.met_at);
        self.fires.last_at.is_some() || self.is_all_day(clock) || met_at == Some(self.due())
    }

    /// Returns when `deliver` sends the tickler's next message, which may be in the past.
    pub fn send_time(&self, clock: &Clock, quiet: QuietHours) -> Option<Timestamp> {
        if !self.channel.is_push() {
            return None;
        }
        let at = self.next_fire(clock)?.max(self.ringing_time(clock));
        Some(if self.obeys_quiet_hours(clock) {
            quiet.delay(at, &clock.local)
        } else {
            at
        })
    }

    /// Whether the tickler is pushed, and still unsent `length` after its time.
    pub fn is_unsent_for(&self, length: SignedDuration, clock: &Clock, quiet: QuietHours) -> bool {
        self.send_time(clock, quiet)
            .is_some_and(|at| clock.since(at) >= length)
    }

    /// Records that the tickler was sent. `is_as_read` tells whether it is still the version that
    /// the sender read.
    pub fn claim(&mut self, is_as_read: bool, clock: &Clock) -> Result<(), ClaimObstacle> {
        if !self.is_pending() {
            return Err(ClaimObstacle::Finished);
        }
        if !self.channel.is_push() {
            return Err(ClaimObstacle::NotPushed);
        }
        if self.is_exhausted() {
            return Err(ClaimObstacle::Exhausted);
        }
        if self.has_had_last_fire() {
            return Err(ClaimObstacle::AlreadySent);
        }
        if !is_as_read {
            return Err(ClaimObstacle::Stale);
        }
        if !self.is_ready(clock) {
            return Err(ClaimObstacle::NotDue);
        }
        self.fire(clock.now);
        Ok(())
    }
}

//! When a pushed tickler is sent, and when that send may be recorded.

use jiff::{SignedDuration, Timestamp};

use super::tickler::Tickler;
use crate::time::Clock;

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
        let morning = self.whole_day(clock).and_then(|day| {
            self.zone(clock)
                .instant(day.to_datetime(clock.day_parts.morning))
        });
        morning.map_or(self.due(), |morning| morning.max(self.due()))
    }

    /// Whether the tickler's next message falls at a time that nobody chose: a nag's repeat, a day
    /// with no time, the end of a pause, or the moment when a condition held.
    pub fn obeys_quiet_hours(&self, clock: &Clock) -> bool {
        self.fires.last_at.is_some() || !self.has_chosen_time(clock)
    }

    fn has_chosen_time(&self, clock: &Clock) -> bool {
        self.due() == self.schedule.due()
            && !self.is_all_day(clock)
            && !self.is_timed_by_condition(clock)
    }

    /// Returns the earliest that a person hears of this arrival, whether or not they have yet.
    pub(super) fn first_send_time(&self, clock: &Clock) -> Timestamp {
        let at = self.ringing_time(clock);
        if self.channel.is_push() && !self.has_chosen_time(clock) {
            return clock.after_quiet_hours(at);
        }
        at
    }

    /// Returns when `deliver` sends the tickler's next message, which may be in the past.
    pub fn send_time(&self, clock: &Clock) -> Option<Timestamp> {
        if !self.channel.is_push() {
            return None;
        }
        let at = self.next_fire(clock)?.max(self.ringing_time(clock));
        Some(if self.obeys_quiet_hours(clock) {
            clock.after_quiet_hours(at)
        } else {
            at
        })
    }

    /// Whether the tickler is pushed, and still unsent `length` after its time.
    pub fn is_unsent_for(&self, length: SignedDuration, clock: &Clock) -> bool {
        self.send_time(clock)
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

//! The hour at which a pushed tickler rings, and when a send may be recorded.

use jiff::{SignedDuration, Timestamp};

use super::Tickler;
use crate::time::Clock;

/// Why a send is not recorded, as a whole sentence.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum MarkError {
    #[error("No tickler has that id.")]
    Missing,
    #[error("It is done.")]
    Finished,
    #[error("It is an agent's tickler, not a pushed one.")]
    NotPushed,
    #[error("Its nag is exhausted.")]
    Exhausted,
    #[error("It was already sent.")]
    AlreadySent,
    #[error("The token is stale: it has changed since it was read.")]
    Stale,
    #[error("It is not due.")]
    NotDue,
}

impl Tickler {
    /// Returns the earliest that a phone should ring for the tickler: its due, or the morning if it
    /// has only a day.
    pub fn ringing_time(&self, clock: &Clock) -> Option<Timestamp> {
        let morning = self.timing.whole_day(clock).and_then(|day| {
            self.timing
                .zone(clock)
                .instant(day.to_datetime(clock.day_parts.morning))
        });
        morning.max(self.due().instant())
    }

    /// Whether the tickler's next message falls at a time that nobody chose: a nag's repeat, a day
    /// with no time, the end of a pause, or the moment when a condition held.
    pub(super) fn obeys_quiet_hours(&self, clock: &Clock) -> bool {
        (self.progress.fires.last_at.is_some() && !self.has_had_last_fire())
            || !self.has_chosen_time(clock)
    }

    fn has_chosen_time(&self, clock: &Clock) -> bool {
        self.due() == self.timing.schedule.due()
            && !self.timing.is_all_day(clock)
            && !self.timing.is_timed_by_condition(clock)
    }

    /// Returns the earliest that a person hears of this arrival, whether or not they have yet.
    pub(super) fn first_send_time(&self, clock: &Clock) -> Option<Timestamp> {
        let at = self.ringing_time(clock)?;
        let must_wait = !self.channel().is_agent() && !self.has_chosen_time(clock);
        Some(if must_wait {
            clock.after_quiet_hours(at)
        } else {
            at
        })
    }

    /// Records that the tickler was sent. `is_as_read` tells whether it is still the version that
    /// the sender read.
    pub fn mark_sent(&mut self, is_as_read: bool, clock: &Clock) -> Result<(), MarkError> {
        if !self.is_pending() {
            return Err(MarkError::Finished);
        }
        if self.channel().is_agent() {
            return Err(MarkError::NotPushed);
        }
        let is_owed = self.is_unsent_for(SignedDuration::ZERO, clock);
        if self.has_had_last_fire() && !is_owed {
            return Err(if self.is_exhausted() {
                MarkError::Exhausted
            } else {
                MarkError::AlreadySent
            });
        }
        if !is_as_read {
            return Err(MarkError::Stale);
        }
        if !is_owed {
            return Err(MarkError::NotDue);
        }
        self.fire(clock.now);
        Ok(())
    }
}

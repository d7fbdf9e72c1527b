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

    /// Whether the tickler is for a person. A run, a cue and an agent's own follow-up are not, but
    /// the end of a job is.
    pub fn is_for_person(&self) -> bool {
        let wait = self.timing.wait.as_ref();
        let is_own_work = self
            .provenance
            .origin
            .as_ref()
            .is_some_and(|origin| origin.is_own_work);
        let is_follow_up =
            (is_own_work || self.provenance.is_for_usage_limit()) && self.channel().is_agent();
        !self.channel().is_run()
            && wait.is_none_or(|wait| wait.cue().is_none())
            && (!is_follow_up || wait.is_some_and(|wait| wait.job().is_some()))
    }

    /// Whether a notification of this arrival is still worth showing.
    pub fn awaits_person(&self, now: Timestamp) -> bool {
        self.progress.awaits_answer() && self.due() <= now && !self.timing.is_paused(now)
    }

    /// Whether the tickler's next message falls at a time that nobody chose: a nag's repeat, a day
    /// with no time, the end of a pause, or the moment when a condition held.
    pub(super) fn obeys_quiet_hours(&self, clock: &Clock) -> bool {
        (self.progress.fires.last_at.is_some() && !self.has_had_last_fire())
            || !self.has_chosen_time(clock)
    }

    pub(super) fn has_chosen_time(&self, clock: &Clock) -> bool {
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

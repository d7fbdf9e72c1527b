//! When it is too late for a tickler, and what then becomes of it.

use jiff::Timestamp;

use super::{Outcome, Tickler};
use crate::time::Clock;

/// After downtime, this many occurrences of a series are each recorded as missed. Later ones are
/// only mentioned in a log.
const MAX_MISSED_IN_A_ROW: usize = 31;

impl Tickler {
    /// Returns when a pending tickler is finished as missed, if it ever is. The time counts from
    /// when a person could first have heard of the tickler.
    pub fn expiry(&self, clock: &Clock) -> Option<Timestamp> {
        let expires = self.expires.as_ref().filter(|_| self.is_pending())?;
        self.after_pauses(self.due().instant()?)?;
        expires.after(self.first_send_time(clock)?, self.zone(clock))
    }

    /// Whether the tickler was missed, and no check has said so.
    pub fn is_unreported_miss(&self) -> bool {
        self.state.outcome() == Some(Outcome::Missed) && !self.fires.is_miss_reported
    }

    /// Finishes a tickler that has expired, and returns the occurrences that follow it: those that
    /// were missed too, and then the pending one.
    pub(super) fn miss(&mut self, clock: &Clock) -> Vec<Self> {
        let mut later: Vec<Self> = Vec::new();
        loop {
            let is_last_recorded = later.len() + 1 == MAX_MISSED_IN_A_ROW;
            let last = later.last_mut().unwrap_or(self);
            let Some(expiry) = last.expiry(clock).filter(|&expiry| expiry <= clock.now) else {
                return later;
            };
            last.finish(Outcome::Missed, expiry);
            last.mark_updated(expiry, last.bookkeeping.updated_at);
            let next = if is_last_recorded {
                last.skip_expired_slots(clock)
            } else {
                last.successor(expiry)
            };
            match next {
                Some(next) => later.push(next),
                None => return later,
            }
        }
    }

    /// Returns the successor on a slot that is too recent to have expired.
    fn skip_expired_slots(&mut self, clock: &Clock) -> Option<Self> {
        self.add_note(
            self.finished_at(),
            "Later occurrences may have been missed too, and are not recorded.",
        );
        let since = self.expires.as_ref()?.before(clock.now, self.zone(clock))?;
        self.successor_from(since.max(self.due().instant()?), self.finished_at())
    }
}

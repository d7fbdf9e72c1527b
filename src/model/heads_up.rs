//! The warnings that come before a tickler is due.

use jiff::Timestamp;

use super::Tickler;
use crate::support::digest::hash;
use crate::time::Clock;

impl Tickler {
    /// Whether a check shows the tickler as coming: the time of a heads-up has come, and its due
    /// has not.
    pub fn is_upcoming(&self, clock: &Clock) -> bool {
        self.latest_heads_up(self.due(), clock).is_some() && clock.now < self.due()
    }

    /// Returns the time of the heads-up that is to be sent now. After downtime, that is only the
    /// latest.
    pub fn unsent_heads_up(&self, clock: &Clock) -> Option<Timestamp> {
        if self.warn.is_empty() || !self.channel.is_push() || self.fires.last_at.is_some() {
            return None;
        }
        let at = self.latest_heads_up(self.ringing_time(clock), clock)?;
        let must_wait = self.is_all_day(clock) && clock.is_quiet();
        // A time that a wrong clock left in the future must not silence the heads-ups until then.
        let warned_at = self
            .fires
            .warned_at
            .filter(|&warned_at| warned_at <= clock.now);
        (clock.now < self.due() && warned_at < Some(at) && !must_wait).then_some(at)
    }

    /// Returns a key that tells the heads-up at `at` from every other message.
    pub fn heads_up_key(&self, at: Timestamp) -> String {
        hash(&format!(
            "{} {} heads-up {}",
            self.arrival(),
            self.channel,
            at.as_millisecond()
        ))
    }

    /// Returns the last of the heads-ups before `end` whose time has come.
    fn latest_heads_up(&self, end: Timestamp, clock: &Clock) -> Option<Timestamp> {
        let is_held_back = || self.is_paused(clock.now) || self.is_paused(self.due());
        if self.warn.is_empty() || !self.is_pending() || self.is_undated() || is_held_back() {
            return None;
        }
        let times = self
            .warn
            .iter()
            .filter_map(|length| length.before(end, self.zone(clock)));
        times.filter(|&at| at <= clock.now).max()
    }
}

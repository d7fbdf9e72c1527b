//! When a tickler fires, and how often it has. To fire is to be sent, or for a nag to be shown by a
//! check.

use jiff::{SignedDuration, Timestamp};

use super::Lease;
use super::channel::Channel;
use super::tickler::Tickler;
use crate::recur::Nag;
use crate::support::digest::hash;
use crate::time::Clock;

/// A fire that is further ahead than this was recorded by a wrong clock.
const MAX_CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(1);
const REFERENCE_CHARS: usize = 24;

/// What has been sent or shown of a tickler. Changing only this is not a change to the tickler.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fires {
    pub last_at: Option<Timestamp>,
    /// How many of its nag's fires the tickler has used.
    pub nag_count: u32,
    /// The [arrival](Tickler::arrival) that was pushed because no agent dealt with it.
    pub escalated_for: Option<String>,
    /// The heads-ups up to this time have been sent, or need not be.
    pub warned_at: Option<Timestamp>,
    /// Whether a check has said that the tickler was missed.
    pub is_miss_reported: bool,
    pub lease: Option<Box<Lease>>,
}

impl Tickler {
    /// Returns how often the tickler's nag may fire, if it has a nag with a limit.
    pub fn nag_max(&self) -> Option<u32> {
        Some(self.nag.as_ref()?.max?.get())
    }

    /// Whether the tickler's nag has used all its fires.
    pub fn is_exhausted(&self) -> bool {
        self.nag_max()
            .is_some_and(|max| self.fires.nag_count >= max)
    }

    /// Whether the tickler will not fire again: its nag is exhausted, or it has none and was sent.
    pub fn has_had_last_fire(&self) -> bool {
        let was_sent_once =
            self.nag.is_none() && self.channel.is_push() && self.fires.last_at.is_some();
        self.is_exhausted() || was_sent_once
    }

    /// Returns when the tickler next fires on its channel, which may be in the past.
    pub fn next_fire(&self, clock: &Clock) -> Option<Timestamp> {
        if !self.is_pending() || self.is_undated() || self.has_had_last_fire() {
            return None;
        }
        let at = self.next_fire_unless_paused(clock);
        // What was waiting when a pause began fires when that ends.
        let begun = self
            .pauses
            .iter()
            .map(|pause| pause.from)
            .filter(|&from| from <= clock.now);
        self.after_pauses(begun.fold(at, Timestamp::max))
    }

    fn next_fire_unless_paused(&self, clock: &Clock) -> Timestamp {
        // A fire that a wrong clock left in the future must not silence the nag until then.
        let last = self
            .fires
            .last_at
            .filter(|&last| clock.since(last) >= -MAX_CLOCK_SKEW);
        let (Some(nag), Some(last)) = (&self.nag, last) else {
            return self.due();
        };
        let next = nag.next_fire(last, self.zone(clock), !self.channel.is_push());
        next.max(self.due())
    }

    /// Whether a check or a poll of the tickler's channel returns it now.
    pub fn is_ready(&self, clock: &Clock) -> bool {
        self.is_overdue(clock.now) && self.next_fire(clock).is_some_and(|at| at <= clock.now)
    }

    /// Whether the tickler is overdue for the agent, even if another check took its nag's latest
    /// fire.
    pub fn awaits_agent(&self, now: Timestamp) -> bool {
        self.is_overdue(now)
            && (!self.channel.is_push() || self.has_failed_run())
            && !self.is_exhausted()
            && self.lease(now).is_none()
    }

    /// Whether the tickler's run has failed for good. It then waits in every check.
    pub fn has_failed_run(&self) -> bool {
        self.is_pending() && self.channel.is_run() && self.fires.last_at.is_some()
    }

    /// Returns a key for this arrival, which is the tickler at its present due. A snooze or a new
    /// due starts another arrival.
    pub fn arrival(&self) -> String {
        format!("{}@{}", self.id, self.due().as_millisecond())
    }

    /// Returns the name by which buttons and servers know this arrival. It shows nothing of the
    /// tickler.
    pub fn reference(&self) -> String {
        hash(&self.arrival())[..REFERENCE_CHARS].to_owned()
    }

    /// Returns a key that tells the tickler's next fire from every other, on any channel.
    pub fn fire_key(&self) -> String {
        let last = self.fires.last_at.map_or(0, Timestamp::as_millisecond);
        hash(&format!("{} {} {last}", self.arrival(), self.channel))
    }

    /// Records a fire.
    pub fn fire(&mut self, now: Timestamp) {
        self.fires.last_at = Some(now);
        if self.nag.is_some() {
            self.fires.nag_count = self.fires.nag_count.saturating_add(1);
        }
    }

    /// Gives the tickler all its fires back.
    pub fn reset_fires(&mut self) {
        self.fires.last_at = None;
        self.fires.nag_count = 0;
        self.fires.warned_at = None;
    }

    /// Adds the fires that another version of the tickler has had, if they were for the same due,
    /// nag and channel.
    pub fn merge_fires(&mut self, other: &Self) {
        if self.due() != other.due() || self.nag != other.nag || self.channel != other.channel {
            return;
        }
        let fires = &mut self.fires;
        fires.nag_count = fires.nag_count.max(other.fires.nag_count);
        fires.last_at = fires.last_at.max(other.fires.last_at);
        fires.warned_at = fires.warned_at.max(other.fires.warned_at);
        fires.is_miss_reported |= other.fires.is_miss_reported;
        fires.lease = fires.lease.take().max(other.fires.lease.clone());
        fires.escalated_for = fires
            .escalated_for
            .take()
            .max(other.fires.escalated_for.clone());
    }

    /// Replaces the nag and starts its count anew. The old nag's unknown fields are kept.
    pub fn start_nag(&mut self, mut nag: Option<Box<Nag>>) {
        if let (Some(new), Some(old)) = (&mut nag, self.nag.take()) {
            new.unknown = old.unknown;
        }
        self.nag = nag;
        self.reset_fires();
    }

    /// Changes the channel. The fires are reset, since nothing has been heard on the new one.
    pub fn set_channel(&mut self, channel: Channel) {
        if channel != self.channel {
            self.reset_fires();
            self.channel = channel;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{NOW, at, clock};
    use crate::time::Duration;

    fn next_fire(every: &str, channel: &str, last: &str) -> Timestamp {
        let mut tickler = Tickler::new("id".to_owned(), "t".to_owned(), at("2026-01-01T00:00Z"));
        tickler.nag = Some(Box::new(Nag::new(Duration::parse(every).unwrap(), None)));
        tickler.channel = Channel::named(channel);
        tickler.fire(at(last));
        tickler.next_fire(&clock(NOW, "Europe/Berlin")).unwrap()
    }

    #[test]
    fn a_nag_may_be_a_little_early() {
        assert_eq!(next_fire("1m", "agent", NOW), at("2026-12-25T12:00:57Z"));
        assert_eq!(next_fire("4h", "agent", NOW), at("2026-12-25T15:59:30Z"));
        assert_eq!(next_fire("24h", "agent", NOW), at("2026-12-26T11:30:00Z"));
        assert_eq!(
            next_fire("1d", "telegram:dave", NOW),
            at("2026-12-26T11:59:30Z")
        );
    }

    #[test]
    fn a_daily_nag_keeps_the_wall_time() {
        assert_eq!(
            next_fire("1d", "agent", "2026-10-24T07:00Z"),
            at("2026-10-25T07:30Z")
        );
    }

    #[test]
    fn a_fire_from_a_wrong_clock_holds_nothing_back() {
        assert_eq!(
            next_fire("1h", "agent", "2026-12-25T13:00:00Z"),
            at("2026-12-25T13:59:30Z")
        );
        assert_eq!(
            next_fire("1h", "agent", "2026-12-25T13:00:01Z"),
            at("2026-01-01T00:00Z")
        );
    }
}

//! When a tickler speaks up, and how often it has.

use jiff::{SignedDuration, Timestamp};

use super::channel::Channel;
use super::tickler::Tickler;
use crate::recur::Nag;
use crate::support::digest;
use crate::time::{Clock, Stamp};

impl Tickler {
    pub fn nag_max(&self) -> Option<u32> {
        Some(self.nag.as_ref()?.max?.get())
    }

    pub fn is_exhausted(&self) -> bool {
        self.nag_max().is_some_and(|max| self.nag_fire_count >= max)
    }

    /// Whether it has had its last fire: the end of its nag, or the one message of a push without one.
    pub fn is_spent(&self) -> bool {
        self.is_exhausted() || (self.nag.is_none() && self.notify.is_push() && self.last_fired_at.is_some())
    }

    /// When it next has something to say on its channel. That may be in the past.
    pub fn next_fire(&self, clock: &Clock) -> Option<Timestamp> {
        if !self.is_pending() || self.is_spent() {
            return None;
        }
        // A fire from the future was left by a wrong clock, and must not silence the nag until then.
        let last = self
            .last_fired_at
            .map(Stamp::at)
            .filter(|&last| clock.since(last) >= SignedDuration::from_hours(-1));
        Some(match (&self.nag, last) {
            (Some(nag), Some(last)) => {
                nag.next_fire(last, self.zone(clock), !self.notify.is_push()).max(self.due)
            }
            _ => self.due,
        })
    }

    /// Whether a check or a poll of its channel returns it now.
    pub fn is_ready(&self, clock: &Clock) -> bool {
        self.due <= clock.now && self.next_fire(clock).is_some_and(|at| at <= clock.now)
    }

    pub fn is_ready_on(&self, channel: &Channel, clock: &Clock) -> bool {
        self.notify == *channel && self.is_ready(clock)
    }

    /// The earliest that a phone should ring for it: the morning, if it has only a day.
    pub fn ringing_time(&self, clock: &Clock) -> Timestamp {
        let zone = self.zone(clock);
        let morning = || zone.instant(zone.wall(self.due).date().to_datetime(clock.day_parts.morning));
        self.is_all_day(clock).then(morning).flatten().unwrap_or(self.due)
    }

    /// Whether its next message falls at a time that nobody chose.
    pub fn is_untimed(&self, clock: &Clock) -> bool {
        self.last_fired_at.is_some()
            || self.is_all_day(clock)
            || self.when_met_at == Some(Stamp::of(self.due))
    }

    /// Overdue for the agent, even if someone else took the nag's latest fire.
    pub fn awaits_agent(&self, now: Timestamp) -> bool {
        !self.notify.is_push() && self.is_overdue(now) && !self.is_exhausted()
    }

    /// Tells this coming due from the next one, after a snooze or a new due.
    pub fn arrival(&self) -> String {
        format!("{}@{}", self.id, self.due.as_millisecond())
    }

    /// Tells the fire that is next from any other, on any channel.
    pub fn fire_key(&self) -> String {
        let last = self.last_fired_at.map_or(0, |last| last.at().as_millisecond());
        digest::hash(&format!("{} {} {last}", self.arrival(), self.notify))
    }

    pub fn fire(&mut self, now: Timestamp) {
        self.last_fired_at = Some(Stamp::of(now));
        if self.nag.is_some() {
            self.nag_fire_count = self.nag_fire_count.saturating_add(1);
        }
    }

    /// Gives it all its fires back.
    pub fn arm(&mut self) {
        (self.nag_fire_count, self.last_fired_at) = (0, None);
    }

    /// Takes the fires of `other`, where that has had more of them for the same coming due.
    pub fn catch_up_with(&mut self, other: &Self) {
        if (self.due, &self.nag, &self.notify) == (other.due, &other.nag, &other.notify) {
            self.nag_fire_count = self.nag_fire_count.max(other.nag_fire_count);
            self.last_fired_at = self.last_fired_at.max(other.last_fired_at);
            self.escalated_for = self.escalated_for.take().max(other.escalated_for.clone());
        }
    }

    /// Takes `nag` in place of the present one, with a new count and the same unknown fields.
    pub fn start_nag(&mut self, mut nag: Option<Box<Nag>>) {
        if let (Some(new), Some(old)) = (&mut nag, self.nag.take()) {
            new.unknown = old.unknown;
        }
        self.nag = nag;
        self.arm();
    }

    /// What was said on one channel has not been heard on another.
    pub fn redirect(&mut self, channel: Channel) {
        if channel != self.notify {
            self.arm();
            self.notify = channel;
        }
    }

    /// The nag's state in words, for example `every 1d, fired 2 of 5`.
    pub fn nag_state(&self) -> Option<String> {
        let nag = self.nag.as_ref()?;
        let budget = nag.max.map(|max| format!(" of {max}")).unwrap_or_default();
        let flag = if self.is_exhausted() { ", nag-exhausted" } else { "" };
        Some(format!("every {}, fired {}{budget}{flag}", nag.every.as_typed(), self.nag_fire_count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::digest::new_id;
    use crate::testing::{NOW, at, clock};

    fn next_fire(every: &str, channel: &str, last: &str) -> Timestamp {
        let mut tickler = Tickler::new(new_id(), "t".to_owned(), at("2026-01-01T00:00Z"));
        tickler.nag = Some(Box::new(Nag::new(every, None).unwrap()));
        tickler.notify = Channel::named(channel);
        tickler.fire(at(last));
        tickler.next_fire(&clock(NOW, "Europe/Berlin")).unwrap()
    }

    #[test]
    fn a_nag_may_be_a_little_early() {
        assert_eq!(next_fire("1m", "agent", NOW), at("2026-12-25T12:00:57Z"));
        assert_eq!(next_fire("4h", "agent", NOW), at("2026-12-25T15:59:30Z"));
        assert_eq!(next_fire("24h", "agent", NOW), at("2026-12-26T11:30:00Z"));
        assert_eq!(next_fire("1d", "telegram:dave", NOW), at("2026-12-26T11:59:30Z"));
    }

    #[test]
    fn a_daily_nag_keeps_the_wall_time() {
        assert_eq!(next_fire("1d", "agent", "2026-10-24T07:00Z"), at("2026-10-25T07:30Z"));
    }

    #[test]
    fn a_fire_from_a_wrong_clock_holds_nothing_back() {
        assert_eq!(next_fire("1h", "agent", "2026-12-25T13:00:00Z"), at("2026-12-25T13:59:30Z"));
        assert_eq!(next_fire("1h", "agent", "2026-12-25T13:00:01Z"), at("2026-01-01T00:00Z"));
    }
}

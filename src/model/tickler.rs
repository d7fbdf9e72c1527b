//! The record, and its changes of state.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};

use crate::model::channel::Channel;
use crate::recur::{Nag, Series};
use crate::support::error::Parsed;
use crate::support::json::Unknown;
use crate::support::text::{fold, prefix, quote};
use crate::time::{Clock, Zone};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Pending,
    Done,
}

impl Status {
    pub fn parse(text: &str) -> Parsed<Self> {
        let status =
            [Self::Pending, Self::Done].into_iter().find(|s| s.name().eq_ignore_ascii_case(text.trim()));
        status.ok_or_else(|| format!("{} is not a status; use pending or done", quote(text)))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Done => "done",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tickler {
    pub id: String,
    pub title: String,
    pub body: String,
    pub due: Timestamp,
    pub tags: Vec<String>,
    pub creator: String,
    pub notify: Channel,
    pub status: Status,
    pub created_at: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    pub series: Option<Box<Series>>,
    pub nag: Option<Box<Nag>>,
    pub last_fired_at: Option<Timestamp>,
    pub nag_fire_count: u32,
    pub project: Option<String>,
    pub key: Option<String>,
    /// Kept with a key, so that repeating `--due 3d` tomorrow is seen to ask for nothing new.
    pub due_as_typed: Option<String>,
    pub unknown: Unknown,
}

pub fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

impl Tickler {
    /// A pending one-off for the agent.
    pub fn new(id: String, title: String, due: Timestamp) -> Self {
        Self {
            id,
            title,
            body: String::new(),
            due,
            tags: Vec::new(),
            creator: String::new(),
            notify: Channel::Agent,
            status: Status::Pending,
            created_at: None,
            completed_at: None,
            series: None,
            nag: None,
            last_fired_at: None,
            nag_fire_count: 0,
            project: None,
            key: None,
            due_as_typed: None,
            unknown: Unknown::default(),
        }
    }

    pub fn short_id(&self) -> &str {
        prefix(&self.id, 8, |_| 1)
    }

    /// The zone in which its days are counted.
    pub fn zone<'a>(&'a self, clock: &'a Clock) -> &'a Zone {
        self.series.as_ref().map_or(&clock.local, |series| &series.rule.zone)
    }

    pub fn is_pending(&self) -> bool {
        self.status == Status::Pending
    }

    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.is_pending() && self.due <= now
    }

    pub fn is_exhausted(&self) -> bool {
        self.nag.as_ref().and_then(|nag| nag.max).is_some_and(|max| self.nag_fire_count >= max)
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
        let last =
            self.last_fired_at.filter(|last| last.duration_since(clock.now) <= SignedDuration::from_hours(1));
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

    /// Overdue for the agent, even if someone else took the nag's latest fire.
    pub fn awaits_agent(&self, now: Timestamp) -> bool {
        !self.notify.is_push() && self.is_overdue(now) && !self.is_exhausted()
    }

    /// Pushed, and still unsent an hour after its time: nothing is delivering it.
    pub fn is_stranded(&self, clock: &Clock) -> bool {
        let late = |at: Timestamp| clock.now.duration_since(at) >= SignedDuration::from_hours(1);
        self.notify.is_push() && self.next_fire(clock).is_some_and(late)
    }

    /// A pushed series that was sent, and goes no further until someone completes this occurrence.
    pub fn stalls_its_series(&self) -> bool {
        self.is_pending() && self.notify.is_push() && self.series.is_some() && self.is_spent()
    }

    pub fn auto_advances(&self) -> bool {
        self.series.as_ref().is_some_and(|series| series.auto_advance)
    }

    /// Tells this coming due from the next one, after a snooze or a new due.
    pub fn arrival(&self) -> String {
        format!("{}@{}", self.id, self.due.as_millisecond())
    }

    /// Tells the fire that is next from any other, on any channel.
    pub fn fire_key(&self) -> String {
        format!("{} {} {:?}", self.arrival(), self.notify, self.last_fired_at)
    }

    pub fn fire(&mut self, now: Timestamp) {
        self.last_fired_at = Some(now);
        if self.nag.is_some() {
            self.nag_fire_count = self.nag_fire_count.saturating_add(1);
        }
    }

    /// Makes it pending, to fire at `due`. The fires that were used still count.
    pub fn postpone(&mut self, due: Timestamp) {
        self.due = due;
        self.status = Status::Pending;
        self.completed_at = None;
        self.unknown.remove("completedAt");
        self.last_fired_at = None;
    }

    pub fn finish(&mut self, now: Timestamp) {
        self.status = Status::Done;
        self.completed_at = Some(now);
        self.unknown.remove("completedAt");
    }

    /// Takes `series` in place of the present one. It stays the same series, with the same unknown fields.
    pub fn start_series(&mut self, mut series: Option<Box<Series>>) {
        if let Some(new) = &mut series {
            let (id, unknown) = self.series.take().map(|old| (old.id, old.unknown)).unwrap_or_default();
            (new.id, new.unknown) = (id.or_else(|| Some(self.id.clone())), unknown);
        }
        self.series = series;
    }

    /// Takes `nag` in place of the present one, with a new count and the same unknown fields.
    pub fn start_nag(&mut self, mut nag: Option<Box<Nag>>) {
        if let (Some(new), Some(old)) = (&mut nag, self.nag.take()) {
            new.unknown = old.unknown;
        }
        (self.nag, self.nag_fire_count, self.last_fired_at) = (nag, 0, None);
    }

    pub fn redirect(&mut self, channel: Channel) {
        // A fire that a check took must not pass for a message that was sent.
        if channel.is_push() && !self.notify.is_push() {
            self.last_fired_at = None;
        }
        self.notify = channel;
    }

    /// Whether `other` is the pending tickler that holds this one's key.
    pub fn shares_key_with(&self, other: &Self) -> bool {
        let same_key = self.key.is_some() && self.key == other.key && self.id != other.id;
        same_key
            && other.is_pending()
            && self.project.as_deref().map(fold) == other.project.as_deref().map(fold)
    }

    /// Itself as it would be on a later slot of its series, with no fires used.
    pub fn occurrence(&self, (slot, due): (Date, Timestamp)) -> Self {
        let mut later = Self { nag_fire_count: 0, ..self.clone() };
        if let Some(series) = &mut later.series {
            series.slot = slot;
            series.id.get_or_insert_with(|| self.id.clone());
        }
        later.postpone(due);
        later
    }

    /// The next occurrence, unless it is a one-off or its series has ended.
    pub fn successor(&self, now: Timestamp) -> Option<Self> {
        let slot = self.series.as_ref()?.slots_after(now).next()?;
        let mut next = Self { id: new_id(), created_at: Some(now), ..self.occurrence(slot) };
        next.unknown.remove("createdAt");
        Some(next)
    }

    /// Whether `other` carries on the series that this is an occurrence of.
    pub fn is_continued_by(&self, other: &Self) -> bool {
        let (Some(ours), Some(theirs)) = (&self.series, &other.series) else { return false };
        if !other.is_pending() || other.id == self.id {
            return false;
        }
        match (&ours.id, &theirs.id) {
            (Some(ours), Some(theirs)) => ours == theirs,
            (None, Some(first)) if *first == self.id => true,
            // The Node program's occurrences are linked only by being alike.
            _ => {
                let alike =
                    (&self.title, &self.body, &self.notify) == (&other.title, &other.body, &other.notify);
                let same_start = ours.start == theirs.start || !self.is_pending();
                alike && same_start && ours.rule == theirs.rule && ours.slot < theirs.slot
            }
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

/// The order of every list: pending before done, each by due.
pub fn sort(ticklers: &mut [Tickler]) {
    ticklers.sort_by_cached_key(|tickler| (tickler.status, tickler.due));
}

#[cfg(test)]
mod tests {
    use super::*;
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

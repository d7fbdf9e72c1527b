//! The record. Its struct is its format: a field that is added here is read, written, compared, undone,
//! merged and synced. It must be optional, and left out when it is empty. Every check pays for its size, so
//! an optional text is an `ArcStr` and an optional instant a `Stamp`: one word each.

use std::ops::Not;

use arcstr::ArcStr;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::channel::Channel;
use crate::recur::{Nag, Series, Slot};
use crate::support::error::Parsed;
use crate::support::json::{self, Members};
use crate::support::text::{fold, prefix, quote, shell_word, shorten};
use crate::time::{Clock, Stamp, Zone, later, stored};

pub const MOST_NOTES: usize = 200;
pub const LONGEST_NOTE: usize = 2000;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Tickler {
    /// It comes first, which the archive relies on.
    pub id: String,
    pub title: String,
    #[serde(default)]
    pub body: String,
    #[serde(with = "stored")]
    pub due: Timestamp,
    #[serde(default, deserialize_with = "json::short_list")]
    pub tags: Vec<String>,
    #[serde(default = "unknown_creator")]
    pub creator: String,
    #[serde(default)]
    pub notify: Channel,
    #[serde(default)]
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_at: Option<Stamp>,
    pub completed_at: Option<Stamp>,
    #[serde(rename = "recur")]
    pub series: Option<Box<Series>>,
    pub nag: Option<Box<Nag>>,
    pub last_fired_at: Option<Stamp>,
    #[serde(default)]
    pub nag_fire_count: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<Slot>,
    /// Shared by a series' occurrences. The Node program's records have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series_id: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<ArcStr>,
    /// Kept with a key, so that repeating `--due 3d` tomorrow is seen to ask for nothing new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_as_typed: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<Stamp>,
    /// It was given a day and no time. That counts only while its due is 00:00.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub all_day: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub skipped: bool,
    /// Nobody completed it: it gave way to a later occurrence from another copy.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub superseded: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<Note>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Box<Origin>>,
    /// A condition, as `NAME:ARG`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<ArcStr>,
    /// Where the condition is tested. Only one that was set on this machine has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when_folder: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when_met_at: Option<Stamp>,
    /// The [arrival](Self::arrival) that was pushed because no agent dealt with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub escalated_for: Option<ArcStr>,
    /// Set if its text was not written on this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub came_by: Option<Passage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported_at: Option<Stamp>,
    /// The calendar task that stands for it, if another app made that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calendar_uid: Option<ArcStr>,
    /// Fields that someone else added. They are written back as they were read.
    #[serde(flatten, skip_deserializing)]
    pub unknown: Members,
}

fn unknown_creator() -> String {
    "unknown".to_owned()
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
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

#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Note {
    #[serde(with = "stored")]
    pub at: Timestamp,
    pub text: String,
}

/// The conversation that made a tickler.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    pub session: String,
    pub cwd: String,
}

impl Origin {
    pub fn resume_command(&self) -> String {
        format!("cd {} && claude --resume {}", shell_word(&self.cwd), shell_word(&self.session))
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Passage {
    Import,
    Sync,
}

impl Tickler {
    /// A pending one-off for the agent.
    pub fn new(id: String, title: String, due: Timestamp) -> Self {
        Self { id, title, due, ..Self::default() }
    }

    pub fn short_id(&self) -> &str {
        prefix(&self.id, 8, |_| 1)
    }

    /// For a message: `"Pay rent" (407b66c5)`.
    pub fn name(&self) -> String {
        format!("{} ({})", quote(&self.title), self.short_id())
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

    pub fn is_all_day(&self, clock: &Clock) -> bool {
        let zone = self.zone(clock);
        self.all_day && zone.start_of_day(zone.wall(self.due).date()) == Some(self.due)
    }

    /// Another machine's conversation cannot be resumed here, and its text is not ours to run.
    pub fn own_origin(&self) -> Option<&Origin> {
        self.origin.as_deref().filter(|origin| self.came_by.is_none() && !origin.session.starts_with('-'))
    }

    /// Its condition, unless that was met.
    pub fn open_condition(&self) -> Option<&str> {
        self.when.as_deref().filter(|_| self.is_pending() && self.when_met_at.is_none())
    }

    /// The released build does not move `updatedAt`, but it does set `completedAt`.
    pub fn last_change(&self) -> Timestamp {
        self.updated_at.or(self.created_at).max(self.completed_at).map_or(Timestamp::MIN, Stamp::at)
    }

    /// For one that is done. Another program may have left the time out.
    pub fn finished_at(&self) -> Timestamp {
        self.completed_at.map_or(self.due, Stamp::at)
    }

    /// Marks a change. It never goes back, or a slow clock would make this version look like an older one.
    pub fn stamp(&mut self, now: Timestamp, previous: Option<Stamp>) {
        let ahead = previous.map(Stamp::at).filter(|&previous| previous > now);
        self.updated_at =
            Some(Stamp::of(ahead.map_or(now, |previous| later(previous, SignedDuration::from_millis(1)))));
    }

    /// Makes it pending, to fire at `due`. The fires that were used still count.
    pub fn postpone(&mut self, due: Timestamp) {
        self.due = due;
        (self.status, self.completed_at, self.skipped, self.superseded) =
            (Status::Pending, None, false, false);
        self.unknown.put("completedAt", None);
        self.last_fired_at = None;
    }

    pub fn finish(&mut self, now: Timestamp) {
        (self.status, self.completed_at) = (Status::Done, Some(Stamp::of(now)));
        self.unknown.put("completedAt", None);
    }

    /// When the log is full, its oldest line makes way.
    pub fn add_note(&mut self, at: Timestamp, text: &str) {
        self.log.push(Note { at, text: shorten(text, LONGEST_NOTE, |_| 1).into_owned() });
        self.log.drain(..self.log.len().saturating_sub(MOST_NOTES));
    }

    /// What no other pending tickler may have: its key, in its project.
    pub fn claim_to_key(&self) -> Option<(&str, Option<String>)> {
        Some((self.key.as_deref().filter(|_| self.is_pending())?, self.project.as_deref().map(fold)))
    }

    /// Whether `other` is the pending tickler that holds this one's key.
    pub fn shares_key_with(&self, other: &Self) -> bool {
        self.key == other.key
            && self.id != other.id
            && self.claim_to_key().is_some_and(|ours| Some(ours) == other.claim_to_key())
    }
}

/// The order of every list: pending before done, each by due.
pub fn sort(ticklers: &mut [Tickler]) {
    ticklers.sort_by_cached_key(|tickler| (tickler.status, tickler.due));
}

//! The tickler: one reminder, or one occurrence of a series.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::channel::Channel;
use super::firing::Fires;
use super::log::Note;
use super::schedule::{Occurrence, Schedule};
use super::state::{Outcome, State};
use crate::recur::{Nag, Series};
use crate::support::json::UnknownFields;
use crate::support::text::{fold_case, prefix};
use crate::time::{Clock, Zone, saturating_add};

const SHORT_ID_CHARS: usize = 8;

/// One reminder. `store::Record` is its form in a file, and `render::View` its form in a reply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tickler {
    pub id: String,
    pub title: String,
    pub body: String,
    pub tags: Vec<String>,
    pub creator: String,
    pub project: Option<String>,
    pub key: Option<Box<Key>>,
    pub schedule: Schedule,
    pub condition: Option<Box<Condition>>,
    pub state: State,
    pub channel: Channel,
    pub nag: Option<Box<Nag>>,
    pub fires: Fires,
    pub log: Vec<Note>,
    pub created_at: Option<Timestamp>,
    pub origin: Option<Box<Origin>>,
    /// The UID of the calendar task that stands for this tickler, if another app made that task.
    pub calendar_uid: Option<String>,
    pub bookkeeping: Bookkeeping,
    pub unknown: UnknownFields,
}

/// A name by which a repeated `create` finds the tickler and updates it.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub name: String,
    /// The due as it was typed. It shows that `--due 3d`, repeated tomorrow, asks for nothing new.
    pub due_as_typed: Option<String>,
}

/// Something that makes a tickler due as soon as it holds. Until then, the schedule is a deadline.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The condition as `NAME:ARG`.
    pub text: String,
    /// Where the condition is tested. Only a condition that was set on this machine has a folder.
    pub folder: Option<String>,
    pub met_at: Option<Timestamp>,
}

/// The conversation that made a tickler.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    pub session: String,
    pub cwd: String,
}

/// When and how a version of a tickler got here, as opposed to what it says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bookkeeping {
    /// The time of the last change. A fire is not a change.
    pub updated_at: Option<Timestamp>,
    /// For a finished occurrence, the time of its last change while it was pending. A merge tells
    /// by this whether another copy has edited it since.
    pub edited_at: Option<Timestamp>,
    pub imported_at: Option<Timestamp>,
    /// How the text came, if it was not written on this machine.
    pub source: Option<Source>,
}

/// How text from elsewhere reached this machine. The later variant is the less trusted.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Import,
    Sync,
}

/// What a message needs to name a tickler.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub id: String,
    pub title: String,
}

impl Tickler {
    /// Makes a pending one-off for the agent.
    pub fn new(id: String, title: String, due: Timestamp) -> Self {
        Self {
            id,
            title,
            schedule: Schedule::Once {
                at: due,
                all_day: false,
            },
            ..Self::default()
        }
    }

    /// Returns the tickler's id and title, for a message.
    pub fn label(&self) -> Label {
        Label {
            id: self.id.clone(),
            title: self.title.clone(),
        }
    }

    /// Returns when the tickler comes due. [`Schedule`] says what that time is made of.
    pub fn due(&self) -> Timestamp {
        self.schedule.due()
    }

    /// Returns the tickler's place in its series, unless it is a one-off.
    pub fn occurrence(&self) -> Option<&Occurrence> {
        match &self.schedule {
            Schedule::Once { .. } => None,
            Schedule::Series(occurrence) => Some(occurrence),
        }
    }

    /// Like [`Self::occurrence`], for a change.
    pub fn occurrence_mut(&mut self) -> Option<&mut Occurrence> {
        match &mut self.schedule {
            Schedule::Once { .. } => None,
            Schedule::Series(occurrence) => Some(occurrence),
        }
    }

    /// Returns the tickler's series, unless it is a one-off.
    pub fn series(&self) -> Option<&Series> {
        self.occurrence().map(Occurrence::series)
    }

    /// Returns the zone in which the tickler's days are counted.
    pub fn zone<'a>(&'a self, clock: &'a Clock) -> &'a Zone {
        self.series()
            .map_or(&clock.local, |series| &series.rule.zone)
    }

    /// Whether the tickler is not finished.
    pub fn is_pending(&self) -> bool {
        self.state == State::Pending
    }

    /// Whether the tickler is pending and its due has come.
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.is_pending() && self.due() <= now
    }

    /// Whether the tickler has a day and no time. That holds only while it is due at the start of a
    /// day.
    pub fn is_all_day(&self, clock: &Clock) -> bool {
        let zone = self.zone(clock);
        self.schedule.all_day()
            && zone.start_of_day(zone.wall(self.due()).date()) == Some(self.due())
    }

    /// Returns the conversation that made the tickler, if it can be resumed on this machine. Text
    /// from elsewhere, or text that could pass for an option, is never put in a command.
    pub fn local_origin(&self) -> Option<&Origin> {
        let origin = self.origin.as_deref()?;
        (self.bookkeeping.source.is_none() && !origin.session.starts_with('-')).then_some(origin)
    }

    /// Returns the condition that the tickler is pending on, unless it has been met.
    pub fn open_condition(&self) -> Option<&Condition> {
        self.condition
            .as_deref()
            .filter(|condition| self.is_pending() && condition.met_at.is_none())
    }

    /// Returns when the tickler comes due if its open condition never holds.
    pub fn deadline(&self) -> Option<Timestamp> {
        self.open_condition().map(|_| self.due())
    }

    /// Returns the text of the tickler's condition, met or not.
    pub fn condition_text(&self) -> Option<&str> {
        self.condition
            .as_ref()
            .map(|condition| condition.text.as_str())
    }

    /// Returns the name of the tickler's key.
    pub fn key_name(&self) -> Option<&str> {
        self.key.as_ref().map(|key| key.name.as_str())
    }

    /// Returns what no two pending ticklers may share: the key, and the project without letter
    /// case.
    pub fn scoped_key(&self) -> Option<(&str, Option<String>)> {
        let name = self.key_name().filter(|_| self.is_pending())?;
        Some((name, self.project.as_deref().map(fold_case)))
    }

    /// Whether `other` is another pending tickler with the same key in the same project.
    pub fn shares_key_with(&self, other: &Self) -> bool {
        self.key_name() == other.key_name()
            && self.id != other.id
            && self
                .scoped_key()
                .is_some_and(|key| Some(key) == other.scoped_key())
    }

    /// Returns when the tickler was finished. If another program left that out, the due stands in.
    pub fn finished_at(&self) -> Timestamp {
        self.state.finished_at().unwrap_or(self.due())
    }

    /// Makes the tickler pending, to fire at `due`. The fires that its nag has used still count.
    pub fn postpone(&mut self, due: Timestamp) {
        self.schedule.move_to(due);
        self.state = State::Pending;
        self.fires.last_at = None;
    }

    /// Finishes the tickler. Making a series' next occurrence is up to the caller.
    pub fn finish(&mut self, outcome: Outcome, at: Timestamp) {
        if self.is_pending() && self.series().is_some() {
            self.bookkeeping.edited_at = self.bookkeeping.updated_at.or(self.created_at);
        }
        self.state = State::Finished {
            outcome,
            at: Some(at),
        };
    }

    /// Returns when the tickler was last changed. A completion counts by itself, since the first
    /// release does not record the time of a change.
    pub fn last_change(&self) -> Timestamp {
        let updated_at = self.bookkeeping.updated_at.or(self.created_at);
        updated_at
            .max(self.state.finished_at())
            .unwrap_or(Timestamp::MIN)
    }

    /// Whether this version was written before `other`, by every time that it has.
    pub fn is_older_than(&self, other: &Self) -> bool {
        self.bookkeeping.updated_at < other.bookkeeping.updated_at
            && self.last_change() < other.last_change()
    }

    /// Records a change at `now`. The time never falls behind `previous`, or a slow clock would
    /// make this version look like an older one.
    pub fn mark_updated(&mut self, now: Timestamp, previous: Option<Timestamp>) {
        self.bookkeeping.updated_at = Some(match previous {
            Some(previous) if previous > now => {
                saturating_add(previous, SignedDuration::from_millis(1))
            }
            _ => now,
        });
    }

    /// Whether the two say the same, whenever each was written and however often it has fired.
    pub fn has_same_content(&self, other: &Self) -> bool {
        self == other || self.content() == other.content()
    }

    /// Returns the tickler without its fires, its bookkeeping, and what holds only on this machine.
    pub fn content(&self) -> Self {
        let mut content = self.without_local_details();
        content.fires = Fires::default();
        content.bookkeeping = Bookkeeping::default();
        content
    }

    /// Returns the tickler without what holds only on this machine.
    pub fn without_local_details(&self) -> Self {
        let mut shared = self.clone();
        shared.bookkeeping.source = None;
        shared.bookkeeping.imported_at = None;
        if let Some(condition) = &mut shared.condition {
            condition.folder = None;
        }
        shared
    }
}

/// Returns as much of an id as a person needs to type.
pub fn short_id(id: &str) -> &str {
    prefix(id, SHORT_ID_CHARS, |_| 1)
}

/// Puts ticklers in the order of every list: pending before finished, and each by due.
pub fn sort(ticklers: &mut [Tickler]) {
    ticklers.sort_by_cached_key(|tickler| (tickler.state.status(), tickler.due()));
}

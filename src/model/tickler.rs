//! The tickler: one reminder, or one occurrence of a series.

use std::ops::Not;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::channel::Channel;
use super::firing::Fires;
use super::log::Note;
use super::schedule::{Occurrence, Schedule};
use super::state::{Outcome, State};
use super::{
    AssignmentKey, Condition, Due, Label, Pause, Priority, Project, Status, TicklerId, Wait,
};
use crate::language::Duration;
use crate::recur::{Nag, Series};
use crate::time::{Clock, Zone, just_after};
use crate::util::json::UnknownFields;
use crate::util::text::fold_case;

/// The limit on the title of a new or edited tickler.
pub const MAX_TITLE_CHARS: usize = 500;

/// One reminder. `store::Record` is its form in a file, and `render::View` its form in a reply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tickler {
    pub id: TicklerId,
    pub title: String,
    pub body: String,
    pub tags: Vec<String>,
    pub creator: String,
    pub project: Option<Project>,
    pub key: Option<Box<Key>>,
    pub schedule: Schedule,
    /// Whether the due was counted from some moment, as by `in 3 hours`, so that nobody chose its
    /// hour.
    pub is_due_counted: bool,
    /// For a finished occurrence, how many later slots it passed over, which have no record of
    /// their own.
    pub passed_slots: u32,
    /// How many slots in a row went unanswered before this occurrence.
    pub unanswered_before: u32,
    pub wait: Option<Box<Wait>>,
    /// The condition that must hold for a run to start.
    pub precondition: Option<Condition>,
    /// How long before the due each heads-up comes.
    pub warn: Vec<Duration>,
    /// How long after the due it is too late.
    pub expires: Option<Box<Duration>>,
    pub pauses: Vec<Pause>,
    pub priority: Priority,
    pub snoozes: Option<Box<Snoozes>>,
    pub state: State,
    pub channel: Channel,
    /// Whether the tickler is in checks too, although it is pushed.
    pub is_both: bool,
    pub nag: Option<Box<Nag>>,
    pub fires: Fires,
    pub log: Vec<Note>,
    pub created_at: Option<Timestamp>,
    pub origin: Option<Box<Origin>>,
    /// The assignment whose run made the tickler, and may therefore change it.
    pub made_by_run: Option<AssignmentKey>,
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

/// How often a tickler has been put off since it was given its due.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snoozes {
    pub count: u32,
    /// The due before the first snooze. For an occurrence, that is its scheduled time.
    pub first_due: Due,
}

/// The conversation that made a tickler.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    pub session: String,
    pub cwd: String,
    /// Whether the conversation is one of Codex, and not of Claude Code.
    #[serde(default, rename = "codex", skip_serializing_if = "Not::not")]
    pub is_codex: bool,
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
    /// Whether this is a later occurrence, which is worked out for a reply and is not stored yet.
    pub is_projected: bool,
}

/// How text from elsewhere reached this machine. The later variant is the less trusted.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Import,
    Sync,
}

impl Tickler {
    /// Returns what a list is sorted by.
    pub fn order(&self) -> (Status, Due) {
        (self.state.status(), self.due())
    }
    /// Makes a pending one-off for the agent.
    pub fn new(id: TicklerId, title: String, due: Due) -> Self {
        Self {
            id,
            title,
            schedule: Schedule::once(due, false),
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

    /// Returns when the tickler comes due: at the time that its [`Schedule`] gives, or at the end
    /// of the pause which that falls in.
    pub fn due(&self) -> Due {
        match self.schedule.due() {
            Due::At(at) => Due::At(self.after_pauses(at).unwrap_or(at)),
            Due::Someday => Due::Someday,
        }
    }

    /// Whether the tickler has no date yet.
    pub fn is_undated(&self) -> bool {
        matches!(self.schedule, Schedule::Undated)
    }

    /// Returns the tickler's place in its series, unless it is a one-off.
    pub fn occurrence(&self) -> Option<&Occurrence> {
        match &self.schedule {
            Schedule::Once { .. } | Schedule::Undated => None,
            Schedule::Series(occurrence) => Some(occurrence),
        }
    }

    /// Like [`Self::occurrence`], for a change.
    pub fn occurrence_mut(&mut self) -> Option<&mut Occurrence> {
        match &mut self.schedule {
            Schedule::Once { .. } | Schedule::Undated => None,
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

    /// Whether the tickler is pending, its due has come, and no pause holds it back.
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.is_pending() && self.due() <= now && !self.is_paused(now)
    }

    /// Returns the day that the tickler is due on, if it has a day and no time. A pause that ends
    /// with a day defers a tickler to that day as a whole.
    pub fn whole_day(&self, clock: &Clock) -> Option<Date> {
        let due = self.due().instant()?;
        if self.schedule.due() != due {
            return clock.local.day_starting_at(due);
        }
        let by_zone = || self.zone(clock).day_starting_at(due);
        self.schedule
            .all_day()
            .then(|| self.schedule.own_date().or_else(by_zone))?
    }

    /// Whether the tickler has a day and no time.
    pub fn is_all_day(&self, clock: &Clock) -> bool {
        self.whole_day(clock).is_some()
    }

    /// Returns the instant to show as the due. An all-day tickler shows the start of its own date,
    /// in whatever zone it is read.
    pub fn shown_due(&self, clock: &Clock) -> Due {
        let start_of_day = self
            .whole_day(clock)
            .and_then(|day| clock.local.start_of_day(day));
        start_of_day.map_or(self.due(), Due::At)
    }

    /// Returns the conversation that made the tickler, if it can be resumed on this machine. Text
    /// from elsewhere, or text that could pass for an option, is never put in a command.
    pub fn local_origin(&self) -> Option<&Origin> {
        let origin = self.origin.as_deref()?;
        (self.bookkeeping.source.is_none() && !origin.session.starts_with('-')).then_some(origin)
    }

    /// Returns the name of the tickler's key.
    pub fn key_name(&self) -> Option<&str> {
        self.key.as_ref().map(|key| key.name.as_str())
    }

    /// Returns what no two pending ticklers may share: the key, the project's name without letter
    /// case, and its remote.
    pub fn scoped_key(&self) -> Option<(&str, Option<String>, Option<&str>)> {
        let name = self.key_name().filter(|_| self.is_pending())?;
        let project = self.project.as_ref();
        Some((
            name,
            project.map(|project| fold_case(&project.name)),
            project.and_then(|project| project.remote.as_deref()),
        ))
    }

    /// Whether `other` is another pending tickler with the same key in the same project.
    pub fn shares_key_with(&self, other: &Self) -> bool {
        let has_same_project = match (&self.project, &other.project) {
            (Some(ours), Some(theirs)) => ours.matches(theirs),
            (ours, theirs) => ours == theirs,
        };
        self.key.is_some()
            && self.key_name() == other.key_name()
            && self.id != other.id
            && self.is_pending()
            && other.is_pending()
            && has_same_project
    }

    /// Returns when the tickler was finished. If another program left that out, the due stands in.
    pub fn finished_at(&self) -> Timestamp {
        self.state
            .finished_at()
            .or(self.due().instant())
            .unwrap_or_else(|| self.last_change().max(Timestamp::UNIX_EPOCH))
    }

    /// Makes the tickler pending, to fire at `due`. The fires that its nag has used still count.
    pub fn postpone(&mut self, due: Due) {
        self.schedule.move_to(due);
        self.is_due_counted = false;
        self.passed_slots = 0;
        self.state = State::Pending;
        self.fires.last_at = None;
        self.fires.claim = None;
        self.fires.is_miss_reported = false;
    }

    /// Like [`Self::postpone`], for somebody who has seen the tickler. It counts if it puts the
    /// tickler off, and no heads-up is sent whose time has passed.
    pub fn snooze(&mut self, due: Due, now: Timestamp) {
        if due > self.due() && self.is_pending() {
            let first_due = self.occurrence().map_or(self.schedule.due(), |occurrence| {
                occurrence.scheduled_time().into()
            });
            let snoozes = self.snoozes.get_or_insert(Box::new(Snoozes {
                count: 0,
                first_due,
            }));
            snoozes.count = snoozes.count.saturating_add(1);
        }
        self.postpone(due);
        if !self.warn.is_empty() {
            self.fires.warned_at = Some(now);
        }
    }

    /// Returns how often the tickler has been put off.
    pub fn snooze_count(&self) -> u32 {
        self.snoozes.as_ref().map_or(0, |snoozes| snoozes.count)
    }

    /// Finishes the tickler. Making a series' next occurrence is up to the caller.
    pub fn finish(&mut self, outcome: Outcome, at: Timestamp) {
        if self.is_pending() && self.series().is_some() {
            self.bookkeeping.edited_at = self.bookkeeping.updated_at.or(self.created_at);
        }
        self.fires.claim = None;
        self.fires.is_miss_reported = false;
        self.state = State::Finished {
            outcome,
            at: Some(at),
        };
    }

    /// Returns when the tickler was last changed or finished.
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
            Some(previous) if previous > now => just_after(previous),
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
        if let Some(wait) = &mut shared.wait {
            wait.dir = None;
            wait.main_dir = None;
        }
        shared
    }
}

/// Puts ticklers in the order of every list: pending before finished, and each by due.
pub fn sort(ticklers: &mut [Tickler]) {
    ticklers.sort_by_cached_key(Tickler::order);
}

//! The tickler: one reminder, or one occurrence of a series.

use jiff::Timestamp;

use super::{Channel, Due, Fires, Label, Occurrence, Outcome, Schedule, State, Status, TicklerId};
use crate::model::{Content, Delivery, Priority, Progress, Provenance, Snoozes, Timing};
use crate::recur::Series;
use crate::time::Clock;
use crate::util::text::fold_case;

/// The limit on the title of a new or edited tickler.
pub const MAX_TITLE_CHARS: usize = 500;

/// One reminder. `store::Record` is its stored form, and `render::View` its form in a reply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tickler {
    pub id: TicklerId,
    pub content: Content,
    pub timing: Timing,
    pub delivery: Delivery,
    pub progress: Progress,
    pub provenance: Provenance,
}

impl Tickler {
    /// Returns what a list is sorted by.
    pub fn order(&self) -> (Status, Due) {
        (self.progress.state.status(), self.due())
    }
    /// Creates a pending one-off for the agent.
    pub fn new(id: TicklerId, title: String, due: Due) -> Self {
        Self {
            id,
            content: Content {
                title,
                ..Content::default()
            },
            timing: Timing {
                schedule: Schedule::once(due, false),
                ..Timing::default()
            },
            ..Self::default()
        }
    }

    pub fn with_body(mut self, body: String) -> Self {
        self.content.body = body;
        self
    }

    pub fn with_channel(mut self, channel: Channel) -> Self {
        self.set_notify(channel.into());
        self
    }

    pub fn channel(&self) -> &Channel {
        self.delivery.channel()
    }

    pub fn due(&self) -> Due {
        self.timing.due()
    }

    pub fn occurrence(&self) -> Option<&Occurrence> {
        self.timing.occurrence()
    }

    pub fn series(&self) -> Option<&Series> {
        self.timing.series()
    }

    pub fn slot_time(&self) -> Option<Timestamp> {
        self.timing.slot_time()
    }

    /// Returns the tickler's id and title, for a message.
    pub fn label(&self) -> Label {
        Label {
            id: self.id.clone(),
            title: self.content.title.clone(),
        }
    }

    pub fn is_pending(&self) -> bool {
        self.progress.state == State::Pending
    }

    /// Sets the priority to one that an app chose.
    pub fn set_apps_priority(&mut self, priority: Priority) {
        if priority != self.content.priority {
            self.content.priority = priority;
            self.provenance.has_apps_priority = priority == Priority::Low;
        }
    }

    /// Returns the priority that decides how loud a message is.
    pub fn loudness(&self) -> Priority {
        if self.provenance.has_apps_priority {
            self.content.priority.min(Priority::Normal)
        } else {
            self.content.priority
        }
    }

    /// Whether a person would call the tickler overdue. An all-day tickler is not, on its own day.
    pub fn is_late(&self, clock: &Clock) -> bool {
        self.is_overdue(clock.now) && self.timing.whole_day(clock) != Some(clock.today())
    }

    /// Whether the tickler is pending, its due has come, and no pause holds it back.
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.is_pending() && self.due() <= now && !self.timing.is_paused(now)
    }

    /// Returns what no two pending ticklers may share: the key, the project's name without letter
    /// case, and its remote.
    pub fn scoped_key(&self) -> Option<(&str, Option<String>, Option<&str>)> {
        let name = self.content.key_name().filter(|_| self.is_pending())?;
        let project = self.content.project.as_ref();
        Some((
            name,
            project.map(|project| fold_case(&project.name)),
            project.and_then(|project| project.remote.as_deref()),
        ))
    }

    /// Whether `other` is another pending tickler with the same key in the same project.
    pub fn shares_key_with(&self, other: &Self) -> bool {
        let has_same_project = match (&self.content.project, &other.content.project) {
            (Some(ours), Some(theirs)) => ours.matches(theirs),
            (ours, theirs) => ours == theirs,
        };
        self.content.key.is_some()
            && self.content.key_name() == other.content.key_name()
            && self.id != other.id
            && self.is_pending()
            && other.is_pending()
            && has_same_project
    }

    /// Returns when the tickler was finished. If another program left that out, the due stands in.
    pub fn finished_at(&self) -> Timestamp {
        self.progress
            .state
            .finished_at()
            .or(self.due().instant())
            .unwrap_or_else(|| self.last_change().max(Timestamp::UNIX_EPOCH))
    }

    /// Makes the tickler pending, to fire at `due`. The fires that its nag has used still count.
    pub fn postpone(&mut self, due: Due) {
        self.timing.schedule.move_to(due);
        self.timing.is_due_counted = false;
        self.progress.passed_slots = 0;
        self.progress.state = State::Pending;
        self.progress.fires.last_at = None;
        self.progress.fires.claim = None;
        self.progress.fires.is_nag_stopped = false;
        self.progress.fires.is_miss_reported = false;
    }

    /// Returns an occurrence as a one-off that has `id`.
    pub fn into_one_off(mut self, id: TicklerId) -> Self {
        self.id = id;
        self.content.key = None;
        self.provenance.calendar_uid = None;
        self.timing.snoozes = None;
        self.timing.end_series();
        self.postpone(self.due());
        self
    }

    /// Like [`Self::postpone`], for somebody who has seen the tickler. It counts if it puts the
    /// tickler off, and no heads-up is sent whose time has passed.
    pub fn snooze(&mut self, due: Due, now: Timestamp) {
        if due > self.due() && self.is_pending() {
            let first_due = self
                .occurrence()
                .map_or(self.timing.schedule.due(), |occurrence| {
                    occurrence.scheduled_time().into()
                });
            let snoozes = self.timing.snoozes.get_or_insert(Box::new(Snoozes {
                count: 0,
                first_due,
            }));
            snoozes.count = snoozes.count.saturating_add(1);
        }
        self.postpone(due);
        if !self.timing.warn.is_empty() {
            self.progress.fires.warned_at = Some(now);
        }
    }

    /// Finishes the tickler. Making a series' next occurrence is up to the caller.
    pub fn finish(&mut self, outcome: Outcome, at: Timestamp) {
        if self.is_pending() && (self.series().is_some() || outcome == Outcome::Missed) {
            self.provenance.edited_at = self.provenance.updated_at.or(self.provenance.created_at);
        }
        self.progress.fires.claim = None;
        self.progress.fires.is_miss_reported = false;
        self.progress.state = State::Finished {
            outcome,
            at: Some(at),
        };
    }

    /// Returns when the tickler was last changed or finished.
    pub fn last_change(&self) -> Timestamp {
        let updated_at = self.provenance.updated_at.or(self.provenance.created_at);
        updated_at
            .max(self.progress.state.finished_at())
            .unwrap_or(Timestamp::MIN)
    }

    /// Whether this version was written before `other`, by every time that it has. A lapse does not make
    /// a version newer, since a merge may take it back.
    pub fn is_older_than(&self, other: &Self) -> bool {
        let updated_at = |version: &Self| version.before_lapse().provenance.updated_at;
        // A merge may replace an occurrence with one that it has derived again, which is no step back.
        let is_derived_again = self.id == other.id
            && self.series().is_some()
            && (self.provenance.created_at != other.provenance.created_at
                || (self.progress.unanswered_before > 0 && !self.is_edited()));
        !is_derived_again
            && self.last_edit() < other.last_edit()
            && updated_at(self) < updated_at(other)
    }

    /// Whether the two say the same, whenever each was written and however often it has fired.
    pub fn has_same_content(&self, other: &Self) -> bool {
        self == other || self.without_metadata() == other.without_metadata()
    }

    /// Returns the tickler without its fires, its bookkeeping, and what holds only on this machine.
    pub fn without_metadata(&self) -> Self {
        let mut content = self.without_local_details();
        content.progress.fires = Fires::default();
        content.provenance.updated_at = None;
        content.provenance.edited_at = None;
        content.provenance.is_projected = false;
        content
    }

    /// Returns the tickler without what holds only on this machine.
    pub fn without_local_details(&self) -> Self {
        let mut shared = self.clone();
        shared.provenance.source = None;
        shared.provenance.imported_at = None;
        if let Some(wait) = &mut shared.timing.wait {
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

//! What an operation comes back with.

use std::path::PathBuf;

use super::Event;
use crate::model::tickler::Tickler;
use crate::time::Clock;

#[derive(Debug)]
pub struct Reply {
    pub clock: Clock,
    pub outcome: Outcome,
    /// What was created, found or changed.
    pub ticklers: Vec<Tickler>,
    /// All that matched, which may be more than a page holds.
    pub total: usize,
    pub notes: Vec<String>,
    /// Notes that something is wrong. They go to stderr as well, so that cron cannot miss them.
    pub faults: Vec<String>,
    pub has_changed: bool,
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Created {
        store: PathBuf,
    },
    Edited,
    /// In `doubt` when nothing is due but an unusable record or a conflict copy might hold something.
    Checked {
        doubt: bool,
    },
    Listed,
    /// One tickler, whole.
    Shown,
    /// A series' future occurrences follow the pending one, under the same id.
    Agenda {
        days: u16,
    },
    /// Each finished tickler is followed by its successor.
    Completed,
    Snoozed,
    /// Each id and title. An unusable record can be deleted too, and is no tickler.
    Deleted(Vec<(String, String)>),
    History(Vec<Event>),
    /// What was taken back. The reply's ticklers are those that are there afterwards.
    Undone(Vec<Event>),
    Merged {
        source: PathBuf,
        tally: Tally,
        dry_run: bool,
    },
    Synced {
        here: Tally,
        there: Tally,
        dry_run: bool,
        agrees: bool,
    },
    Claimed,
    /// A note says why.
    Unclaimed {
        id: String,
    },
    Imported {
        source: PathBuf,
        known: usize,
        dry_run: bool,
    },
    Delivered {
        unsent: usize,
        broken: bool,
    },
    /// Another `deliver` is at work.
    Deferred,
    Tested {
        channel: String,
        sent: bool,
    },
    /// The doctor's findings, each with a label. Whatever needs attention is in the notes.
    Examined {
        findings: Vec<(&'static str, String)>,
    },
}

/// What a merge or a sync did to one side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub added: usize,
    pub changed: usize,
    pub deleted: usize,
}

impl Tally {
    pub fn of<T>(changes: impl Iterator<Item = (Option<T>, Option<T>)>) -> Self {
        let mut tally = Self::default();
        for change in changes {
            match change {
                (None, Some(_)) => tally.added += 1,
                (Some(_), Some(_)) => tally.changed += 1,
                (_, None) => tally.deleted += 1,
            }
        }
        tally
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        *self = Self {
            added: self.added + more.added,
            changed: self.changed + more.changed,
            deleted: self.deleted + more.deleted,
        };
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} added, {} changed, {} deleted", self.added, self.changed, self.deleted)
    }
}

/// An outcome as a script sees it. The values are the exit codes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Success = 0,
    Answer = 1,
    Error = 2,
}

impl Reply {
    pub fn new(clock: &Clock, outcome: Outcome, ticklers: Vec<Tickler>) -> Self {
        Self {
            clock: clock.clone(),
            outcome,
            total: ticklers.len(),
            ticklers,
            notes: Vec::new(),
            faults: Vec::new(),
            has_changed: false,
        }
    }

    /// A note that several ticklers share is given once.
    pub fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        let mut seen: std::collections::HashSet<String> = self.notes.iter().cloned().collect();
        self.notes.extend(notes.into_iter().filter(|note| seen.insert(note.clone())));
        self
    }

    pub fn with_faults(mut self, faults: impl IntoIterator<Item = String>) -> Self {
        self.faults.extend(faults);
        self
    }

    pub fn all_notes(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().chain(&self.faults).map(String::as_str)
    }

    /// Whether it says what `other` says, whenever either was made.
    pub fn repeats(&self, other: &Self) -> bool {
        (&self.ticklers, self.total) == (&other.ticklers, other.total)
            && self.all_notes().eq(other.all_notes())
    }

    pub fn verdict(&self) -> Verdict {
        match self.outcome {
            Outcome::Checked { doubt: true } | Outcome::Delivered { broken: true, .. } => Verdict::Error,
            Outcome::Checked { .. } if self.total > 0 => Verdict::Answer,
            Outcome::Examined { .. } if !self.notes.is_empty() => Verdict::Answer,
            Outcome::Unclaimed { .. }
            | Outcome::Synced { agrees: false, .. }
            | Outcome::Delivered { unsent: 1.., .. }
            | Outcome::Tested { sent: false, .. } => Verdict::Answer,
            _ => Verdict::Success,
        }
    }
}

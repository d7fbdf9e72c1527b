//! What an operation comes back with.

use std::path::PathBuf;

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
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Created {
        store: PathBuf,
    },
    Edited,
    /// In `doubt` when nothing is due but an unusable record might be.
    Checked {
        doubt: bool,
    },
    Listed,
    /// A series' future occurrences follow the pending one, under the same id.
    Agenda,
    Completed,
    Snoozed,
    /// An unusable record can be deleted too, and is no tickler.
    Deleted {
        id: String,
        title: String,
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
        }
    }

    pub fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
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
            | Outcome::Delivered { unsent: 1.., .. }
            | Outcome::Tested { sent: false, .. } => Verdict::Answer,
            _ => Verdict::Success,
        }
    }
}

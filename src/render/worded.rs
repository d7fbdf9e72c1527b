//! A reply whose notices and faults have been put into words.

use std::collections::HashSet;

use super::faults::fault;
use super::notices::{notice, notice_at_terminal};
use crate::commands::Reply;
use crate::notice::Notice;
use crate::time::Clock;

/// A reply with its notices and faults as sentences. Every form of output is made from this.
pub struct Worded {
    pub reply: Reply,
    pub notes: Vec<String>,
    pub faults: Vec<String>,
    /// Whether a person reads this at a terminal, where no program depends on its form.
    pub is_for_terminal: bool,
}

impl Worded {
    /// Words the notices and faults of `reply`.
    pub fn new(reply: Reply) -> Self {
        Self {
            notes: notes_of(&reply),
            faults: faults_of(&reply),
            is_for_terminal: false,
            reply,
        }
    }

    /// Like [`Self::new`], for a person at a terminal.
    pub fn for_terminal(reply: Reply) -> Self {
        Self {
            notes: distinct_notes(&reply, notice_at_terminal),
            faults: faults_of(&reply),
            is_for_terminal: true,
            reply,
        }
    }

    /// Iterates over the notes, and then the faults.
    pub fn notes_and_faults(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().chain(&self.faults).map(String::as_str)
    }

    /// Whether the two say the same, whenever each was made.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.reply.ticklers == other.reply.ticklers
            && self.reply.total == other.reply.total
            && self.reply.upcoming == other.reply.upcoming
            && self.notes_and_faults().eq(other.notes_and_faults())
    }
}

pub(super) fn notes_of(reply: &Reply) -> Vec<String> {
    distinct_notes(reply, notice)
}

/// A notice that several ticklers share is given once.
fn distinct_notes(reply: &Reply, notice: fn(&Notice, &Clock) -> String) -> Vec<String> {
    let mut seen = HashSet::new();
    reply
        .notices
        .iter()
        .map(|each| notice(each, &reply.clock))
        .filter(|note| seen.insert(note.clone()))
        .collect()
}

pub(super) fn faults_of(reply: &Reply) -> Vec<String> {
    reply
        .faults
        .iter()
        .map(|each| fault(each, &reply.clock))
        .collect()
}

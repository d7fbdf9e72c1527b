//! A reply whose notices and faults have been put into words.

use std::collections::HashSet;

use super::faults::fault;
use super::notices::notice;
use crate::commands::Reply;

/// A reply with its notices and faults as sentences. Every form of output is made from this.
pub struct Worded {
    pub reply: Reply,
    pub notes: Vec<String>,
    pub faults: Vec<String>,
}

impl Worded {
    /// Words the notices and faults of `reply`.
    pub fn new(reply: Reply) -> Self {
        Self {
            notes: notes_of(&reply),
            faults: faults_of(&reply),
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
            && self.notes_and_faults().eq(other.notes_and_faults())
    }
}

/// A notice that several ticklers share is given once.
pub(super) fn notes_of(reply: &Reply) -> Vec<String> {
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

//! A tickler's log of notes.

use jiff::Timestamp;

use super::Progress;
use crate::util::text::shorten_chars;

/// The most notes that a log holds.
pub const MAX_NOTES: usize = 200;
pub const MAX_NOTE_CHARS: usize = 2000;

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Note {
    pub at: Timestamp,
    pub text: String,
}

impl Note {
    /// Creates a note, and cuts text that is too long.
    pub fn new(at: Timestamp, text: &str) -> Self {
        Self {
            at,
            text: shorten_chars(text, MAX_NOTE_CHARS).into_owned(),
        }
    }
}

impl Progress {
    /// Adds a note. When the log is full, its oldest note is dropped.
    pub fn add_note(&mut self, at: Timestamp, text: &str) {
        self.log.push(Note::new(at, text));
        self.keep_last_notes(MAX_NOTES);
    }

    /// Drops all but the last `count` notes, and returns whether there were more.
    pub fn keep_last_notes(&mut self, count: usize) -> bool {
        let excess = self.log.len().saturating_sub(count);
        self.log.drain(..excess);
        excess > 0
    }
}

//! Counts what a merge or a sync did.

use std::fmt;
use std::fmt::Formatter;
use std::ops::AddAssign;

/// What a merge or a sync did to one side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub added: usize,
    pub changed: usize,
    pub deleted: usize,
}

impl Tally {
    /// Counts changes, each of which is a version before and a version after.
    pub fn of<T>(changes: impl Iterator<Item = (Option<T>, Option<T>)>) -> Self {
        let mut tally = Self::default();
        for (before, after) in changes {
            tally.count(before.is_some(), after.is_some());
        }
        tally
    }

    pub fn count(&mut self, was_there: bool, is_there: bool) {
        match (was_there, is_there) {
            (false, true) => self.added += 1,
            (true, true) => self.changed += 1,
            (_, false) => self.deleted += 1,
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.changed += other.changed;
        self.deleted += other.deleted;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self {
            added,
            changed,
            deleted,
        } = self;
        write!(out, "{added} added, {changed} changed, {deleted} deleted")
    }
}

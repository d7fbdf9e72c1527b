//! Keeps up with the store for a process that runs for days.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::{Snapshot, Store};
use crate::support::error::Result;
use crate::support::files::{self, Revision};
use crate::time::{Clock, Zone, later};

/// How often watchers look at the file and at the wall clock. A timer set for the next due would stand
/// still while a laptop sleeps.
pub const TICK: Duration = Duration::from_millis(500);

/// Remembers the last reading, to spare the next one its parsing.
#[derive(Default)]
pub struct Follower {
    snapshot: Snapshot,
    source: Option<Source>,
    /// The revisions of the file and its folder before each of the last two readings.
    revisions: [[Option<Revision>; 2]; 2],
}

/// All that a snapshot was made from.
struct Source {
    text: String,
    setting: (PathBuf, Zone, String),
    /// While the clock is in here, time has done nothing to the records.
    span: Range<Timestamp>,
}

fn setting(store: &Store, clock: &Clock) -> (PathBuf, Zone, String) {
    (store.path().to_owned(), clock.local.clone(), clock.zones.source())
}

impl Follower {
    fn is_current(&self, store: &Store, clock: &Clock) -> bool {
        self.source
            .as_ref()
            .is_some_and(|source| source.span.contains(&clock.now) && source.setting == setting(store, clock))
    }

    /// As [`Store::read`]. It compares the file's whole text, so it is never stale.
    pub fn read(&mut self, store: &Store, clock: &Clock) -> Result<&Snapshot> {
        let text = store.text_to_read(files::open_if_present(store.path())?.as_ref(), clock)?;
        let is_same =
            self.is_current(store, clock) && self.source.as_ref().map(|source| &source.text) == text.as_ref();
        if !is_same || self.snapshot.has_rival || !store.conflict_copies().is_empty() {
            (self.snapshot, self.source) = (Snapshot::default(), None);
            self.snapshot = store.interpret(text.as_deref(), clock)?;
            let end = later(clock.now, SignedDuration::from_hours(1))
                .min(self.snapshot.passage.next.unwrap_or(Timestamp::MAX));
            self.source =
                text.map(|text| Source { text, setting: setting(store, clock), span: clock.now..end });
        }
        Ok(&self.snapshot)
    }

    /// For a watcher's tick: while nothing changes, it costs two `stat`s.
    pub fn glance(&mut self, store: &Store, clock: &Clock) -> Result<&Snapshot> {
        let revision = [Revision::of(store.path()), store.path().parent().and_then(Revision::of)];
        // Twice, since file times are coarse: a write just after a reading can look like none.
        if !(self.is_current(store, clock) && revision[0].is_some() && self.revisions == [revision; 2]) {
            let [_, last] = std::mem::take(&mut self.revisions);
            self.read(store, clock)?;
            self.revisions = [last, revision];
        }
        Ok(&self.snapshot)
    }
}

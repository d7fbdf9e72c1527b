//! Keeps up with the store for a process that runs for days.

use std::path::PathBuf;
use std::time::Duration;

use super::{Snapshot, Store};
use crate::support::error::Result;
use crate::support::files::Revision;
use crate::time::{Clock, Zone};

/// How often watchers look at the file and at the wall clock. A timer set for the next due would stand
/// still while a laptop sleeps.
pub const TICK: Duration = Duration::from_millis(500);

/// Remembers the last reading, to spare the next one its parsing.
#[derive(Default)]
pub struct Follower {
    snapshot: Snapshot,
    /// What the snapshot was made from.
    source: Option<(Setting, String)>,
    /// The file's revision before each of the last two readings.
    revisions: [Option<Revision>; 2],
}

/// All but its text that a store's meaning depends on: its path, the local zone and the zone rules.
type Setting = (PathBuf, Zone, String);

fn setting(store: &Store, clock: &Clock) -> Setting {
    (store.path().to_owned(), clock.local.clone(), clock.zones.source())
}

impl Follower {
    /// As [`Store::read`]. It compares the file's whole text, so it is never stale.
    pub fn read(&mut self, store: &Store, clock: &Clock) -> Result<&Snapshot> {
        let source = store.text_of(store.open()?.as_ref())?.map(|text| (setting(store, clock), text));
        if source != self.source || !self.snapshot.has_content {
            (self.snapshot, self.source) = (Snapshot::default(), None);
            self.snapshot = store.interpret(source.as_ref().map(|(_, text)| text.as_str()), clock)?;
            self.source = source;
        }
        Ok(&self.snapshot)
    }

    /// For a watcher's tick: while nothing changes, it costs a `stat`.
    pub fn glance(&mut self, store: &Store, clock: &Clock) -> Result<&Snapshot> {
        let revision = Revision::of(store.path());
        let is_same_setting = self.source.as_ref().is_some_and(|(known, _)| *known == setting(store, clock));
        // Twice, since file times are coarse: a write just after a reading can look like none.
        if !(is_same_setting && revision.is_some() && self.revisions == [revision; 2]) {
            let [_, last] = std::mem::take(&mut self.revisions);
            self.read(store, clock)?;
            self.revisions = [last, revision];
        }
        Ok(&self.snapshot)
    }
}

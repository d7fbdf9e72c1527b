//! Keeps up with the store for a process that runs for days.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::{Snapshot, Store};
use crate::time::{Clock, saturating_add};
use crate::util::error::Result;
use crate::util::files::Revision;

/// How often watchers look at the file and at the wall clock. A timer that was set for the next due
/// would stand still while a laptop sleeps.
pub const TICK: Duration = Duration::from_millis(500);
const MAX_SNAPSHOT_AGE: SignedDuration = SignedDuration::from_hours(1);

/// Remembers the last snapshot, so that the store is parsed again only when it has changed.
#[derive(Default)]
pub struct StoreWatcher {
    snapshot: Snapshot,
    inputs: Option<Inputs>,
    /// The revisions from just before the last read, and how many reads in a row have found them.
    revisions: Option<(Revisions, u8)>,
}

/// Everything that a snapshot was made from.
struct Inputs {
    bytes: Vec<u8>,
    path: PathBuf,
    clock_settings: String,
    /// While the clock is in this range, time has changed nothing in the ticklers.
    valid: Range<Timestamp>,
}

/// The directory is watched too, since a conflict copy may appear in it.
#[derive(Clone, Copy, PartialEq)]
struct Revisions {
    file: Revision,
    dir: Option<Revision>,
}

impl StoreWatcher {
    /// Like [`Store::read`]. It compares the file's whole content, so the snapshot is never stale.
    pub fn read(&mut self, store: &Store, clock: &Clock) -> Result<&Snapshot> {
        let bytes = store.read_bytes()?;
        let is_unchanged = self
            .valid_inputs(store, clock)
            .is_some_and(|inputs| inputs.bytes == bytes);
        if is_unchanged
            && self.snapshot.conflict_copies.is_empty()
            && store.conflict_copies().is_empty()
        {
            return Ok(&self.snapshot);
        }
        // The old snapshot is dropped first, so that two are never in memory at once.
        self.inputs = None;
        self.snapshot = Snapshot::default();
        self.snapshot = store.parse_existing(&bytes, clock)?;
        let next_change = self
            .snapshot
            .time_effects
            .next_change
            .unwrap_or(Timestamp::MAX);
        self.inputs = self.snapshot.has_content.then(|| Inputs {
            bytes,
            path: store.path().to_owned(),
            clock_settings: clock.settings(),
            valid: clock.now..next_change.min(saturating_add(clock.now, MAX_SNAPSHOT_AGE)),
        });
        Ok(&self.snapshot)
    }

    /// Like [`Self::read`], for a watcher's tick. While nothing changes, it costs two `stat` calls.
    pub fn poll(&mut self, store: &Store, clock: &Clock) -> Result<&Snapshot> {
        let revisions = Revision::of(store.path()).map(|file| Revisions {
            file,
            dir: store.path().parent().and_then(Revision::of),
        });
        let reads = match self.revisions {
            Some((known, reads)) if Some(known) == revisions => reads,
            _ => 0,
        };
        // Each revision is read twice, because file times are coarse: a write just after a read can
        // leave the revision as it was.
        if reads < 2 || self.valid_inputs(store, clock).is_none() {
            self.revisions = None;
            self.read(store, clock)?;
            self.revisions = revisions.map(|revisions| (revisions, reads.saturating_add(1)));
        }
        Ok(&self.snapshot)
    }

    fn valid_inputs(&self, store: &Store, clock: &Clock) -> Option<&Inputs> {
        self.inputs.as_ref().filter(|inputs| {
            inputs.valid.contains(&clock.now)
                && inputs.path == store.path()
                && inputs.clock_settings == clock.settings()
        })
    }
}

//! Keeps up with the store for a process that runs for days.

use std::path::PathBuf;
use std::time::Duration;

use super::{Snapshot, Store};
use crate::error::Result;
use crate::files::Revision;
use crate::time::{Clock, Zone};

/// How often watchers look at the file and at the wall clock. A timer set for the next due would stand
/// still while a laptop sleeps.
pub const TICK: Duration = Duration::from_millis(500);

/// Reads the store again only when it has changed, so that an idle tick costs a `stat`.
#[derive(Default)]
pub struct Follower {
    snapshot: Snapshot,
    source: Option<(PathBuf, Option<Revision>, Zone)>,
    /// File times are coarse: a second write just after our read can look like none.
    confirmed: bool,
}

impl Follower {
    pub fn current(&mut self, store: &Store, clock: &Clock) -> Result<&Snapshot> {
        let revision = Revision::of(store.path());
        let source = Some((store.path().to_owned(), revision, clock.local.clone()));
        let unchanged = revision.is_some() && source == self.source;
        if !(unchanged && self.confirmed) {
            self.snapshot = store.read(clock)?;
            (self.source, self.confirmed) = (source, unchanged);
        }
        Ok(&self.snapshot)
    }
}

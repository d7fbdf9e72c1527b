//! A change to the store: made under the lock, and on disk before anyone is told of it.

use std::collections::HashSet;

use super::disk::{self, Draft, Lock};
use super::{Document, Found, Snapshot, Store, archive, lookup};
use crate::model::tickler::Tickler;
use crate::support::error::{Error, Result};
use crate::support::files;
use crate::time::Clock;

/// The live file keeps this many finished ticklers...
const FINISHED_KEPT: usize = 100;
/// ...and sheds the rest once there are this many more, so that few writes touch the archive.
const ARCHIVE_BATCH: usize = 25;

pub struct Transaction<'a> {
    store: &'a Store,
    clock: &'a Clock,
    snapshot: Snapshot,
    changed: bool,
    /// The archived tickler that `find` handed out.
    from_archive: Option<Box<Tickler>>,
    removed: Option<String>,
    _lock: Lock,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(store: &'a Store, clock: &'a Clock, lock: Lock, snapshot: Snapshot) -> Self {
        Self { store, clock, snapshot, changed: false, from_archive: None, removed: None, _lock: lock }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The live file.
    pub fn document(&self) -> &Document {
        &self.snapshot.document
    }

    /// For changes to many records at once. Ids must stay unique.
    pub fn document_mut(&mut self) -> &mut Document {
        self.changed = true;
        &mut self.snapshot.document
    }

    /// Looks up an id or a prefix, in the archive too.
    pub fn find(&mut self, id: &str) -> Result<Found> {
        let live = self.document();
        let found = lookup::find(live, id, |wanted| self.store.archived(live, self.clock, wanted))?;
        if let Found::Tickler(tickler) = &found
            && self.position(&tickler.id).is_none()
        {
            self.from_archive = Some(tickler.clone());
        }
        Ok(found)
    }

    /// Adds `tickler`, or replaces the record that has its id.
    pub fn put(&mut self, tickler: Tickler) {
        match self.position(&tickler.id) {
            Some(index) if self.document().ticklers[index] == tickler => {}
            Some(index) => self.document_mut().ticklers[index] = tickler,
            None if self.from_archive.as_deref() == Some(&tickler) => {}
            None => self.document_mut().ticklers.push(tickler),
        }
    }

    pub fn remove(&mut self, found: &Found) {
        match found {
            Found::Tickler(gone) => {
                self.document_mut().ticklers.retain(|tickler| tickler.id != gone.id);
                self.removed = Some(gone.id.clone());
            }
            Found::Unusable(gone) => {
                self.document_mut().unusable.retain(|record| record.position != gone.position);
                self.snapshot.faults.retain(|fault| !fault.contains(&gone.name()));
            }
        }
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.document().ticklers.iter().position(|tickler| tickler.id == id)
    }

    /// Writes what changed, releases the lock, and returns the store as it now is.
    ///
    /// The order keeps a crash harmless: a record reaches its new home before it leaves the old one.
    pub fn commit(mut self) -> Result<Snapshot> {
        if !self.changed {
            return Ok(self.snapshot);
        }
        let archive_path = self.store.archive_path();
        Draft::sweep(&archive_path);
        // Even a live record may have a copy there from a crash, which would come back to life.
        if let Some(id) = &self.removed {
            archive::purge(&archive_path, id)?;
        }
        // The change does not depend on these two steps, so their failure must not undo or hide it.
        let mut tidying = self.shed_finished();
        self.write_live_file()?;
        if let Some(revived) = self.from_archive.as_ref().filter(|_| self.removed.is_none()) {
            tidying = tidying.and(archive::purge(&archive_path, &revived.id));
        }
        if let Err(error) = tidying {
            self.snapshot
                .faults
                .push(format!("The change is saved, but the archive is not up to date: {error}."));
        }
        Ok(self.snapshot)
    }

    fn shed_finished(&mut self) -> Result<()> {
        let live = &self.snapshot.document.ticklers;
        let revived = self.from_archive.as_ref().map(|tickler| &tickler.id);
        let may_leave = |tickler: &&Tickler| !tickler.is_pending() && revived != Some(&tickler.id);
        let mut batch: Vec<&Tickler> = live.iter().filter(may_leave).collect();
        if batch.len() < FINISHED_KEPT + ARCHIVE_BATCH {
            return Ok(());
        }
        batch.sort_by_key(|tickler| tickler.completed_at.unwrap_or(tickler.due));
        batch.truncate(batch.len() - FINISHED_KEPT);
        archive::append(&self.store.archive_path(), self.store.path(), &batch, live)?;
        let moved: HashSet<String> = batch.iter().map(|tickler| tickler.id.clone()).collect();
        self.snapshot.document.ticklers.retain(|tickler| !moved.contains(&tickler.id));
        Ok(())
    }

    fn write_live_file(&mut self) -> Result<()> {
        let path = self.store.path();
        let draft = Draft::write(path, path, |out| self.document().write(out))?;
        if draft.size() > files::LARGEST {
            return Err(Error::file(
                path,
                format!("with this change {}; delete some ticklers first", files::too_large()),
            ));
        }
        let backup = self
            .snapshot
            .has_content
            .then(|| Draft::snapshot(&self.store.backup_path(), path))
            .transpose()?;
        draft.publish()?;
        // After the store, so that the two names never share one file for an editor to damage.
        if let Some(Err(error)) = backup.map(Draft::publish) {
            self.snapshot
                .faults
                .push(format!("The change is saved, but the backup is not up to date: {error}."));
        }
        disk::sync_entry(path)
    }
}

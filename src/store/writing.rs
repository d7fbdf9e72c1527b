//! Putting a new version on disk. The order keeps a crash harmless: a record reaches its new home before
//! it leaves the old one.

use std::collections::HashSet;

use super::disk::{self, Draft};
use super::{Snapshot, Store, archive};
use crate::model::tickler::Tickler;
use crate::support::error::{Error, Result};
use crate::support::files::{self, Revision};

/// The live file keeps this many finished ticklers...
const FINISHED_KEPT: usize = 100;
/// ...and sheds the rest once there are this many more, so that few writes touch the archive.
const ARCHIVE_BATCH: usize = 25;

impl Store {
    /// `revived` came out of the archive. The caller holds the lock.
    pub(super) fn write(&self, snapshot: &mut Snapshot, removed: &[&str], revived: &[&str]) -> Result<()> {
        // A backup's draft that a crash left is a link to the store, so removing it changes the revision.
        if Revision::of(&self.path) == snapshot.revision {
            Draft::sweep(&self.path);
            snapshot.revision = Revision::of(&self.path);
        }
        // Even a live record may have a copy there from a crash, which would come back to life.
        archive::purge(self, removed)?;
        // The change does not depend on these two steps, so their failure must not undo or hide it.
        let shed = self.shed_finished(&mut snapshot.document.ticklers, revived);
        self.write_live_file(snapshot)?;
        if let Err(error) = shed.and(archive::purge(self, revived)) {
            snapshot.faults.push(format!("The change is saved, but the archive is not up to date: {error}."));
        }
        Ok(())
    }

    fn shed_finished(&self, live: &mut Vec<Tickler>, revived: &[&str]) -> Result<()> {
        let revived: HashSet<&str> = revived.iter().copied().collect();
        let may_leave = |tickler: &&Tickler| !tickler.is_pending() && !revived.contains(tickler.id.as_str());
        let mut batch: Vec<&Tickler> = live.iter().filter(may_leave).collect();
        if batch.len() < FINISHED_KEPT + ARCHIVE_BATCH {
            return Ok(());
        }
        batch.sort_by_key(|tickler| tickler.completed_at.unwrap_or(tickler.due));
        let staying: HashSet<String> =
            batch.drain(batch.len() - FINISHED_KEPT..).map(|tickler| tickler.id.clone()).collect();
        archive::append(self, &batch, live)?;
        live.retain(|tickler| !may_leave(&tickler) || staying.contains(&tickler.id));
        Ok(())
    }

    fn write_live_file(&self, snapshot: &mut Snapshot) -> Result<()> {
        let path = &self.path;
        let draft = Draft::write(path, path, |out| snapshot.document.write(out))?;
        if draft.size() > files::LARGEST {
            return Err(Error::file(
                path,
                format!("with this change {}; delete some ticklers first", files::too_large()),
            ));
        }
        // An editor or a syncing program takes no lock.
        if Revision::of(path) != snapshot.revision {
            return Err(Error::file(
                path,
                "another program changed it during this write. Nothing was changed; try again",
            ));
        }
        let backup = snapshot.has_content.then(|| Draft::snapshot(&self.backup_path(), path)).transpose()?;
        draft.publish()?;
        // After the store, so that the two names never share one file for an editor to damage.
        if let Some(Err(error)) = backup.map(Draft::publish) {
            snapshot.faults.push(format!("The change is saved, but the backup is not up to date: {error}."));
        }
        disk::sync_entry(path)
    }
}

//! Putting a new version on disk. The order keeps a crash harmless: a record reaches its new home before
//! it leaves the old one.

use std::collections::HashSet;

use jiff::SignedDuration;

use super::disk::{self, Draft};
use super::{Snapshot, Store, archive};
use crate::model::tickler::Tickler;
use crate::support::error::{Error, Result};
use crate::support::files::{self, Revision};
use crate::time::Clock;

/// The live file keeps what was finished lately, since its messages may still be on a phone...
const LATELY: SignedDuration = SignedDuration::from_hours(7 * 24);
/// ...within these bounds, since every check reads them...
const FEWEST_KEPT: usize = 25;
const MOST_KEPT: usize = 100;
/// ...and sheds the rest once there are this many more, so that few writes touch the archive.
const ARCHIVE_BATCH: usize = 25;

impl Store {
    /// `revived` came out of the archive. The caller holds the lock.
    pub(super) fn write(
        &self,
        snapshot: &mut Snapshot,
        removed: &[&str],
        revived: &[&str],
        clock: &Clock,
    ) -> Result<()> {
        // A backup's draft that a crash left is a link to the store, so removing it changes the revision.
        if Revision::of(&self.path) == snapshot.revision {
            Draft::sweep(&self.path);
            snapshot.revision = Revision::of(&self.path);
        }
        // Even a live record may have a copy there from a crash, which would come back to life.
        archive::purge(self, removed)?;
        // The change does not depend on these two steps, so their failure must not undo or hide it.
        let shed = self.shed_finished(&snapshot.document.ticklers, revived, clock);
        self.write_live_file(snapshot, shed.as_deref().unwrap_or_default())?;
        if let Err(error) = shed.and(archive::purge(self, revived)) {
            snapshot.faults.push(format!("The change is saved, but the archive is not up to date: {error}."));
        }
        Ok(())
    }

    /// Copies the oldest finished ticklers to the archive, and returns their places, in order.
    fn shed_finished(&self, live: &[Tickler], revived: &[&str], clock: &Clock) -> Result<Vec<usize>> {
        let revived: HashSet<&str> = revived.iter().copied().collect();
        let may_leave =
            |&place: &usize| !live[place].is_pending() && !revived.contains(live[place].id.as_str());
        let mut places: Vec<usize> = (0..live.len()).filter(may_leave).collect();
        let recent = places.iter().filter(|&&place| clock.since(live[place].finished_at()) < LATELY).count();
        let kept = recent.clamp(FEWEST_KEPT, MOST_KEPT);
        if places.len() < kept + ARCHIVE_BATCH {
            return Ok(Vec::new());
        }
        places.sort_by_cached_key(|&place| live[place].finished_at());
        places.truncate(places.len() - kept);
        archive::append(self, &places.iter().map(|&place| &live[place]).collect::<Vec<_>>(), live)?;
        places.sort_unstable();
        Ok(places)
    }

    fn write_live_file(&self, snapshot: &mut Snapshot, shed: &[usize]) -> Result<()> {
        let path = &self.path;
        let draft = Draft::write(path, path, |out| snapshot.document.write_without(shed, out))?;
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

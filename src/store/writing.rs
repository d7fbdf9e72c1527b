//! Putting a new version of the store on disk. The order of the steps keeps a crash harmless: a
//! record reaches its new file before it leaves the old one.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Write;

use super::archive_index::ArchiveIndex;
use super::disk::{self, TempFile};
use super::error::StoreError;
use super::packed::RECENT;
use super::{Packed, Snapshot, Store, archive};
use crate::model::Tickler;
use crate::time::Clock;
use crate::util::error::Result;
use crate::util::files::{self, FileError, FileOperation, Revision};
use crate::util::warning::Warning;

/// The live file keeps at least this many finished ticklers, recent or not.
const MIN_FINISHED_KEPT: usize = 25;

/// The live file keeps at most this many finished ticklers, since every check reads them.
const MAX_FINISHED_KEPT: usize = 100;

/// Ticklers move to the archive only when there are this many, so that few writes touch it.
const ARCHIVE_BATCH: usize = 25;

/// What a write must know beside the new content.
pub struct WritePlan<'a> {
    /// The revision that the live file had when it was read.
    pub revision: Option<Revision>,
    /// The ids that were deleted.
    pub removed: HashSet<Cow<'a, str>>,
    /// The ids that come out of the archive and into the live file.
    pub unarchived: HashSet<Cow<'a, str>>,
    /// The ticklers that go straight to the archive.
    pub packed: &'a [Packed],
    /// Whether the backup must be of the new version, since the old one has text that is to go.
    pub forgets_old_version: bool,
    /// The buffer that the file was read into, which saves the new text the cost of fresh memory.
    pub buffer: Vec<u8>,
}

impl Store {
    /// Writes `snapshot`. The caller must hold the lock. Returns what went wrong after the change
    /// was safe.
    pub(super) fn write(
        &self,
        snapshot: &mut Snapshot,
        mut plan: WritePlan,
        clock: &Clock,
    ) -> Result<Vec<Warning>> {
        // An abandoned temporary file of the backup is a link to the store, so removing it changes
        // the store's revision.
        if Revision::of(self.path()) == plan.revision {
            disk::remove_abandoned_temp_files(self.path());
            if snapshot.has_content {
                self.keep_old_file(snapshot.document.version, clock)?;
            }
            plan.revision = Revision::of(self.path());
        }
        let has_vanished = self.has_lost_archive(&snapshot.document);
        // Even a live record may have a copy in the archive from a crash, which would come back.
        archive::remove(self, &plan.removed)?;
        if !plan.packed.is_empty() {
            self.append_to_archive(plan.packed, &[], snapshot.ticklers())?;
        }
        // The change does not depend on the archive's other steps, so their failure must not stop
        // it.
        // A new archive would be written over when the one that has vanished comes back.
        let archived = if has_vanished {
            Ok(Vec::new())
        } else {
            self.archive_oldest(snapshot.ticklers(), &plan.unarchived, clock)
        };
        snapshot.document.has_archive = has_vanished || self.archive_has_content();
        let left_out = archived.as_deref().unwrap_or_default();
        let kept: Vec<&Tickler> = snapshot
            .ticklers()
            .iter()
            .enumerate()
            .filter(|(index, _)| left_out.binary_search(index).is_err())
            .map(|(_, tickler)| tickler)
            .collect();
        let mut text = std::mem::take(&mut plan.buffer);
        text.clear();
        let ends = snapshot
            .document
            .write_with(kept.iter().copied(), &mut text)
            .map_err(FileError::io(FileOperation::Write, self.path()))?;
        let mut warnings = Vec::from_iter(self.write_live_file(snapshot, &text, &plan)?);
        // The warning about an unusable record gives its position, which needs every record parsed.
        if snapshot.document.unusable.is_empty() {
            self.save_summary(&text, &kept, &ends, clock);
        }
        let tidied = archive::remove(self, &plan.unarchived);
        warnings.extend(archived.and(tidied).err().map(|cause| {
            Warning::new(format!(
                "The change is saved, but the archive is not up to date: {cause}."
            ))
        }));
        Ok(warnings)
    }

    /// Copies the oldest finished ticklers to the archive, and returns their indices, sorted.
    fn archive_oldest(
        &self,
        live: &[Tickler],
        unarchived: &HashSet<Cow<str>>,
        clock: &Clock,
    ) -> Result<Vec<usize>> {
        let mut finished: Vec<usize> = (0..live.len())
            .filter(|&index| {
                !live[index].is_outstanding() && !unarchived.contains(&*live[index].id)
            })
            .collect();
        let recent = finished
            .iter()
            .filter(|&&index| {
                clock.since(live[index].finished_at()) < RECENT
                    || live[index].progress.is_unreported_miss()
            })
            .count();
        let kept = recent.clamp(MIN_FINISHED_KEPT, MAX_FINISHED_KEPT);
        if finished.len() < kept + ARCHIVE_BATCH {
            return Ok(Vec::new());
        }
        // No check looks in the archive, so a miss that none has named goes there last.
        finished.sort_by_cached_key(|&index| {
            (
                live[index].progress.is_unreported_miss(),
                live[index].finished_at(),
            )
        });
        finished.truncate(finished.len() - kept);
        let batch: Vec<&Tickler> = finished.iter().map(|&index| &live[index]).collect();
        self.append_to_archive(&[], &batch, live)?;
        finished.sort_unstable();
        Ok(finished)
    }

    fn append_to_archive(
        &self,
        packed: &[Packed],
        ticklers: &[&Tickler],
        live: &[Tickler],
    ) -> Result<()> {
        let index = ArchiveIndex::load(self);
        archive::append(self, packed, ticklers, live)?;
        if let Some(index) = index {
            let ticklers = ticklers
                .iter()
                .map(|tickler| (Cow::Borrowed(&*tickler.id), tickler.finished_at()));
            index.extend(
                self,
                packed
                    .iter()
                    .map(|packed| (packed.id(), packed.finished_at))
                    .chain(ticklers),
            );
        }
        Ok(())
    }

    /// Returns a warning if the store was written but its backup was not.
    fn write_live_file(
        &self,
        snapshot: &Snapshot,
        text: &[u8],
        plan: &WritePlan,
    ) -> Result<Option<Warning>> {
        let path = self.path();
        if text.len() as u64 > files::MAX_BYTES {
            return Err(self.error(StoreError::WouldBeTooLarge));
        }
        let temp_file = TempFile::write(path, Some(path), |out| out.write_all(text))?;
        // An editor or a file-syncing program takes no lock.
        if Revision::of(path) != plan.revision {
            return Err(self.error(StoreError::ChangedDuringWrite));
        }
        let backup = snapshot
            .has_content
            .then(|| {
                if plan.forgets_old_version {
                    TempFile::write(&self.backup_path(), Some(path), |out| {
                        snapshot.document.write(out)
                    })
                } else {
                    TempFile::copy_of(path, &self.backup_path())
                }
            })
            .transpose()?;
        temp_file.publish()?;
        // The backup is published second, so that the two names never share one file for an editor
        // to damage.
        let backup_error = backup.and_then(|backup| backup.publish().err());
        disk::sync_entry(path)?;
        Ok(backup_error.map(|error| {
            Warning::new(format!(
                "The change is saved, but the backup is not up to date: {error}."
            ))
        }))
    }
}

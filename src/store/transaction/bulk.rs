//! Changes that go straight into or out of the archive. A large import and its undo would not fit
//! in memory if every tickler were held.

use std::collections::HashSet;

use super::Transaction;
use crate::model::Tickler;
use crate::store::archive_index::Batch;
use crate::store::change_log::Change;
use crate::store::{Packed, archive};
use crate::util::error::Result;
use crate::util::files;

#[derive(Default)]
pub(super) struct Bulk {
    pub added: Vec<Packed>,
    pub batch: Batch,
    /// What is logged of the additions and the removals.
    pub changes: Vec<Change>,
}

impl Transaction<'_> {
    /// Calls `visit` with each archived tickler whose id `is_wanted`, and keeps none of them.
    pub fn visit_archived(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        mut visit: impl FnMut(Tickler),
    ) -> Result<()> {
        let path = self.store.archive_path();
        if let Some(file) = files::open_if_present(&path)? {
            archive::visit_by_id(&file, &path, self.clock, is_wanted, |tickler| {
                if self.index_of(&tickler.id).is_none() {
                    visit(tickler);
                }
            })?;
        }
        Ok(())
    }

    /// Like [`Self::adopt`], for ticklers whose ids are new.
    pub fn adopt_packed(&mut self, packed: Vec<Packed>) {
        let clock = self.clock;
        let ticklers = packed.iter().filter_map(|packed| packed.unpack(clock));
        // A new archive would be written over when the one that has vanished comes back.
        if self.store.has_lost_archive(self.document()) {
            return ticklers.for_each(|tickler| self.adopt(tickler));
        }
        for tickler in ticklers {
            self.bulk.batch.add(&tickler);
            self.bulk.changes.push(Change::creation(&tickler, false));
        }
        self.bulk.added.extend(packed);
    }

    /// Undoes those of `changes` that added a tickler in bulk which is now in the archive, unchanged.
    /// Returns the other changes.
    ///
    /// Such a removal leaves no mark of a deletion. The marks would make every check slower for
    /// months, and could only keep a merge from bringing back what is finished.
    pub fn revert_archived<'c>(&mut self, mut changes: Vec<&'c Change>) -> Result<Vec<&'c Change>> {
        let mut outlined: Vec<&Change> = changes
            .iter()
            .copied()
            .filter(|change| self.skips_bin && change.is_outline())
            .collect();
        if outlined.is_empty() {
            return Ok(changes);
        }
        outlined.sort_unstable_by_key(|change| &change.id);
        let find = |id: &str| {
            outlined
                .binary_search_by_key(&id, |change| &change.id)
                .ok()
                .map(|index| outlined[index])
        };
        let (mut reverted, mut removals) = (HashSet::new(), Vec::new());
        self.visit_archived(
            |id| find(id).is_some(),
            |tickler| {
                let is_unchanged = |change: &&Change| {
                    matches!(change.revert(Some(&tickler), self.clock), Ok(None))
                };
                if find(&tickler.id)
                    .filter(is_unchanged)
                    .is_some_and(|change| reverted.insert(&change.id))
                {
                    removals.push(Change::removal(&tickler));
                }
            },
        )?;
        changes.retain(|change| !reverted.contains(&change.id));
        removals.append(&mut self.bulk.changes);
        self.bulk.changes = removals;
        Ok(changes)
    }
}

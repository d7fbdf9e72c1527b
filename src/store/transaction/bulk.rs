//! Changes that go straight into or out of the archive. A large import and its undo would not fit
//! in memory if every tickler were held.

use std::collections::HashSet;

use super::Transaction;
use crate::model::Tickler;
use crate::store::change_log::Change;
use crate::store::{Packed, archive};
use crate::time::Clock;
use crate::util::error::Result;
use crate::util::files;

#[derive(Default)]
pub(super) struct Bulk {
    pub added: Vec<Packed>,
    pub removed: Vec<Packed>,
}

impl Bulk {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }

    /// Returns what is logged. Each change is made only when it is written.
    pub fn changes<'a>(&'a self, clock: &'a Clock) -> impl Iterator<Item = Change> + Clone + 'a {
        let unpacked =
            |packed: &'a [Packed]| packed.iter().filter_map(|packed| packed.unpack(clock));
        let creations = unpacked(&self.added).map(|tickler| Change::creation(&tickler, false));
        creations.chain(unpacked(&self.removed).map(|tickler| Change::removal(&tickler)))
    }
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
        let (mut reverted, mut removed) = (HashSet::new(), Vec::new());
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
                    removed.extend(Packed::of(&tickler));
                }
            },
        )?;
        changes.retain(|change| !reverted.contains(&change.id));
        self.bulk.removed.append(&mut removed);
        Ok(changes)
    }
}

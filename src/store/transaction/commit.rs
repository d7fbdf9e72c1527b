//! Ends a transaction: checks its changes, gives them their time, puts them on disk and logs them.

use super::{Changes, Transaction};
use crate::error::{Error, Result};
use crate::fault::Fault;
use crate::model::invariants::{INVARIANTS, Touched, Write};
use crate::model::{Tickler, TicklerId, Via, chain};
use crate::notice::Notice;
use crate::store::change_log::{Operation, Step};
use crate::store::document::Document;
use crate::store::snapshot::Snapshot;
use crate::store::writing::WritePlan;
use crate::time::just_after;

/// The result of a commit.
pub struct Committed {
    /// The live file after the commit, with the ticklers that the commit moved to the archive.
    pub snapshot: Snapshot,
    /// What had to be repaired to keep the invariants.
    pub notices: Vec<Notice>,
    pub has_changed: bool,
    changes: Changes,
}

impl Committed {
    /// Returns the tickler with this id as it was stored, if the commit changed it.
    pub fn stored(&self, id: &TicklerId) -> Option<&Tickler> {
        self.snapshot.ticklers().get(self.changes.get(id)?.index?)
    }

    /// Takes the ticklers that were added out of the snapshot, and with `and_edited` those that
    /// were changed.
    pub fn take_added(&mut self, and_edited: bool) -> Vec<Tickler> {
        let changes = std::mem::take(&mut self.changes);
        let mut ticklers = std::mem::take(&mut self.snapshot.document.ticklers);
        ticklers.retain(|tickler| {
            changes
                .get(&tickler.id)
                .is_some_and(|change| and_edited || change.before.is_none())
        });
        ticklers
    }
}

impl Transaction<'_> {
    /// Repairs whatever invariant the changes so far would break. The commit does this too.
    pub fn repair_invariants(&mut self) -> Vec<Notice> {
        let mut notices = Vec::new();
        for invariant in INVARIANTS {
            let touched = self
                .changes()
                .filter_map(|(before, after)| {
                    Some(Touched {
                        before,
                        after: after?,
                    })
                })
                .filter(|touched| {
                    touched.after.is_pending() && !is_only_a_fire(touched.before, touched.after)
                })
                .collect();
            let write = Write {
                all: self.snapshot.ticklers(),
                touched,
                key_priority: self.key_priority,
                clock: self.clock,
            };
            for repair in invariant(&write) {
                notices.push(repair.notice);
                self.put(repair.tickler);
            }
        }
        notices
    }

    /// Writes the changes, logs them, and releases the lock.
    pub fn commit(mut self, via: Via, operation: Operation) -> Result<Committed> {
        let (notices, has_changed) = self.write(via, operation)?;
        Ok(Committed {
            snapshot: self.snapshot,
            notices,
            has_changed,
            changes: self.changes,
        })
    }

    /// Returns what had to be repaired, and whether anything changed.
    fn write(&mut self, via: Via, operation: Operation) -> Result<(Vec<Notice>, bool)> {
        let mut notices = self.repair_invariants();
        notices.extend(self.release_followers());
        let is_dry_run = self.lock.is_none();
        let has_changed = !is_dry_run && (!self.changes.is_empty() || !self.discarded.is_empty());
        if has_changed || (self.must_write && !is_dry_run) {
            self.mark_times_of_change();
            self.write_and_log(via, operation)?;
        } else if let Some(steps) = &self.amended_log {
            self.store.change_log().rewrite(steps)?;
        }
        Ok((notices, has_changed))
    }

    /// Like [`Self::commit`], and then calls `write_more` before the lock is released.
    pub fn commit_and_then(
        mut self,
        via: Via,
        operation: Operation,
        write_more: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.write(via, operation)?;
        write_more()
    }

    /// Makes due whatever waits for a tickler that is finished or deleted. It is part of the same
    /// write, so that one undo takes back both.
    fn release_followers(&mut self) -> Vec<Notice> {
        let released: Vec<Tickler> = self
            .snapshot
            .ticklers()
            .iter()
            .filter_map(|follower| {
                let id = follower.awaited_id()?;
                let target = match self.get(id) {
                    Some(target) => chain::Target::Here(target),
                    None => chain::Target::DeletedAt(self.document().deleted.time_of(id)?),
                };
                follower.released_by(target, self.clock)
            })
            .collect();
        let notices = released
            .iter()
            .map(|tickler| tickler.release_notice(self.clock))
            .collect();
        for tickler in released {
            self.put(tickler);
        }
        notices
    }

    fn write_and_log(&mut self, via: Via, operation: Operation) -> Result<()> {
        let mut step = Step::new(self.clock.now, via, operation, self.changes());
        step.connection = self.connection.take();
        step.discarded = std::mem::take(&mut self.discarded);
        let mut plan = WritePlan {
            revision: self.revision,
            removed: Vec::new(),
            unarchived: Vec::new(),
        };
        for (id, change) in &self.changes {
            if change.index.is_none() {
                plan.removed.push(id);
            } else if self.archived.contains_key(id) {
                plan.unarchived.push(id);
            }
        }
        self.store.change_log().prepare(&step)?;
        let mut faults = self.store.write(&self.snapshot, plan, self.clock)?;
        faults.extend(self.log(&step).err().map(Fault::change_not_logged));
        self.snapshot.other_faults.extend(faults);
        Ok(())
    }

    fn log(&self, step: &Step) -> Result<()> {
        let log = self.store.change_log();
        if let Some(steps) = &self.amended_log {
            log.rewrite(steps)?;
        }
        if step.is_empty() {
            return Ok(());
        }
        log.append(step, |id| self.index_of(id).is_some(), self.clock)
    }

    fn mark_times_of_change(&mut self) {
        let now = self.clock.now;
        let Document {
            ticklers, deleted, ..
        } = &mut self.snapshot.document;
        for (id, change) in &self.changes {
            let Some(index) = change.index else { continue };
            let before = change.before.as_deref();
            let after = &mut ticklers[index];
            if !change.is_adopted && !is_only_a_fire(before, after) {
                let previous = before.and_then(|before| before.bookkeeping.updated_at);
                after.mark_updated(now, previous.max(after.bookkeeping.updated_at));
            }
            // A tickler that is back must be later than its deletion, which other copies still know
            // of.
            let is_covered = deleted.covers(after);
            if let Some(deleted_at) = deleted.remove(id)
                && is_covered
            {
                after.bookkeeping.updated_at = Some(just_after(deleted_at).max(now));
            }
        }
        deleted.expire(now);
    }
}

fn is_only_a_fire(before: Option<&Tickler>, after: &Tickler) -> bool {
    before.is_some_and(|before| {
        Tickler {
            fires: after.fires.clone(),
            ..before.clone()
        } == *after
    })
}

impl Fault {
    fn change_not_logged(cause: Error) -> Self {
        Self::new(format!(
            "The change is saved, but cannot be undone: {cause}."
        ))
    }
}

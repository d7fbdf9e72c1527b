//! Ends a transaction: checks its changes, gives them their time, puts them on disk and logs them.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{StagedChanges, Transaction};
use crate::model::invariants::{INVARIANTS, Touched, Write};
use crate::model::{ChangeId, Tickler, TicklerId, Via, chain};
use crate::store::change_log::{Operation, Step};
use crate::store::document::Document;
use crate::store::snapshot::Snapshot;
use crate::store::writing::WritePlan;
use crate::store::{Packed, change_log};
use crate::time::just_after;
use crate::util::error::Result;
use crate::util::notice::Notice;
use crate::util::warning::Warning;

pub struct Committed {
    /// The live file after the commit, with the ticklers that the commit moved to the archive.
    pub snapshot: Snapshot,
    /// What had to be repaired to keep the invariants.
    pub notices: Vec<Notice>,
    pub has_changed: bool,
    /// The id of the step that was logged for a person or an agent.
    pub change: Option<ChangeId>,
    /// The ticklers that went straight to the archive.
    pub packed: Vec<Packed>,
    changes: StagedChanges,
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
        let (notices, has_changed, change) = self.write(via, operation)?;
        Ok(Committed {
            snapshot: self.snapshot,
            change,
            notices,
            has_changed,
            packed: self.bulk.added,
            changes: self.changes,
        })
    }

    /// Returns what had to be repaired, whether anything changed, and the id of the change.
    fn write(
        &mut self,
        via: Via,
        operation: Operation,
    ) -> Result<(Vec<Notice>, bool, Option<ChangeId>)> {
        let mut notices = self.repair_invariants();
        notices.extend(self.release_followers());
        if self.lock.is_none() {
            return Ok((notices, false, None));
        }
        let has_changed =
            !self.changes.is_empty() || !self.discarded.is_empty() || !self.bulk.is_empty();
        self.mark_times_of_change();
        let step = self.step(via, operation);
        if has_changed || self.must_write {
            self.write_files(&step)?;
        }
        let id = step
            .id
            .clone()
            .filter(|_| via.is_person_or_agent() && !self.logs_nothing(&step));
        let logged = self.log(step);
        self.snapshot
            .other_warnings
            .extend(logged.err().map(|cause| {
                Warning::new(format!(
                    "The change is saved, but cannot be undone: {cause}."
                ))
            }));
        Ok((notices, has_changed, id))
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
    /// write, so that one undo undoes both.
    fn release_followers(&mut self) -> Vec<Notice> {
        let released: Vec<Tickler> = self
            .snapshot
            .ticklers()
            .iter()
            .filter_map(|follower| {
                let id = follower.awaited_id()?;
                let target = match self.get(id) {
                    Some(target) => chain::AwaitedTickler::Here(target),
                    None => chain::AwaitedTickler::DeletedAt(self.document().deleted.time_of(id)?),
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

    fn step(&mut self, via: Via, operation: Operation) -> Step {
        let mut step = Step::new(self.clock.now, via, operation, self.changes());
        step.connection = self.connection.take();
        step.discarded = std::mem::take(&mut self.discarded);
        if let Some(purged) = &self.purged {
            step.discarded.clear();
            step.changes.retain(|change| !purged.contains(&change.id));
            step.changes.push(change_log::Change::default());
        }
        if self.logs_nothing(&step) && via.is_person_or_agent() && !step.is(Operation::Undo) {
            step.unchanged = self.subjects.take();
        }
        step
    }

    /// Writes the files in an order that makes a crash harmless: a deleted tickler reaches the bin
    /// before it leaves the store, and purged text goes before its tickler.
    fn write_files(&mut self, step: &Step) -> Result<()> {
        let (bin, log) = (self.store.bin(), self.store.change_log());
        let mut plan = WritePlan {
            revision: self.revision,
            removed: self.bulk.removed.iter().map(Packed::id).collect(),
            packed: &self.bulk.added,
            unarchived: HashSet::new(),
            forgets_old_version: self.purged.is_some(),
            buffer: std::mem::take(&mut self.buffer),
        };
        let mut deleted = Vec::new();
        for (id, change) in &self.changes {
            if change.index.is_none() {
                plan.removed.insert(Cow::Borrowed(id));
                let binned = change.before.as_deref().filter(|_| !change.is_discarded);
                deleted.extend(binned);
            } else if self.archived.contains_key(id) {
                plan.unarchived.insert(Cow::Borrowed(id));
            }
        }
        if !deleted.is_empty() || self.purged.is_some() || may_bring_back(step) {
            self.snapshot
                .other_warnings
                .extend(bin.set_aside_if_damaged(self.clock));
        }
        match &self.purged {
            Some(purged) => {
                log.forget(purged, self.clock)?;
                bin.remove(purged)?;
            }
            // What tickler itself takes away was never deleted by anyone.
            None if self.skips_bin || step.via == Via::Tickler => {}
            None => bin.add(&deleted, self.clock)?,
        }
        let mut warnings = self.store.write(&mut self.snapshot, plan, self.clock)?;
        warnings.extend(self.tidy_bin(step).err().map(Warning::from));
        self.snapshot.other_warnings.extend(warnings);
        Ok(())
    }

    /// Takes out of the bin what has been brought back, and what has been there for its time.
    fn tidy_bin(&mut self, step: &Step) -> Result<()> {
        let bin = self.store.bin();
        let mut gone = bin.expired(self.clock);
        if !gone.is_empty() {
            let forgotten = gone
                .iter()
                .filter(|id| self.index_of(id).is_none())
                .cloned()
                .collect();
            self.store.change_log().forget(&forgotten, self.clock)?;
        }
        if may_bring_back(step) {
            gone.extend(
                self.changes
                    .iter()
                    .filter(|(_, change)| change.before.is_none())
                    .map(|(id, _)| id.clone()),
            );
        }
        bin.remove(&gone)
    }

    /// Whether there is nothing to log, neither in `step` nor among the changes in bulk.
    fn logs_nothing(&self, step: &Step) -> bool {
        step.is_empty() && self.bulk.is_empty()
    }

    fn log(&mut self, step: Step) -> Result<()> {
        let log = self.store.change_log();
        if let Some(steps) = self.amended_log.take() {
            log.rewrite(&steps)?;
        }
        if self.logs_nothing(&step) {
            return Ok(());
        }
        log.append(step.with_more(self.bulk.changes(self.clock)), self.clock)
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
                let previous = before.and_then(|before| before.provenance.updated_at);
                after
                    .provenance
                    .mark_updated(now, previous.max(after.provenance.updated_at));
            }
            // A tickler that is back must be later than its deletion, which other copies still know
            // of.
            let is_covered = deleted.covers(after);
            if let Some(deleted_at) = deleted.remove(id)
                && is_covered
            {
                after.provenance.updated_at = Some(just_after(deleted_at).max(now));
            }
        }
        deleted.expire(now);
    }
}

fn is_only_a_fire(before: Option<&Tickler>, after: &Tickler) -> bool {
    before.is_some_and(|before| before.is_same_but_for_fires(after))
}

fn may_bring_back(step: &Step) -> bool {
    matches!(
        step.action,
        Operation::Restore | Operation::Undo | Operation::Redo
    )
}

//! Decides what a sync changes, from ours, theirs and what was last agreed. It reads and writes
//! nothing.

use std::collections::{BTreeSet, HashMap};

use super::error::SyncError;
use super::server_view::ServerView;
use super::state::ByUid;
use super::uploads::is_about_to_expire;
use crate::commands::successors::FinishedMeanwhile;
use crate::features::formats::ical::task_uid;
use crate::model::{Outcome, Source, Tickler, TicklerId};
use crate::store::merge::{are_in_step, merge};
use crate::time::Clock;

/// Deletions here are held back if they are of more pending ticklers than this, and of more than a
/// third of all.
const MANY: usize = 10;

/// They are also held back if they are of every pending tickler, and there are at least this many.
const SEVERAL: usize = 3;

pub struct Sides<'a> {
    pub ours: &'a ByUid,
    pub theirs: &'a ServerView,
    pub agreed: &'a ByUid,
    /// Our uploads that may or may not have arrived.
    pub sent: &'a ByUid,
    /// The ids of the server's ticklers that have been deleted on this machine, each with whether
    /// the deletion is later than the server's version.
    pub deleted_here: &'a HashMap<TicklerId, bool>,
    pub clock: &'a Clock,
}

/// What a sync changes in the store, and which tasks it deletes. The uploads follow from the store
/// as it is afterwards.
#[derive(Default)]
pub struct Plan {
    /// The versions to store, with the times of change that they have.
    pub adopt: Vec<Tickler>,
    /// Our occurrences that an app has moved past, as finished ticklers.
    pub passed: Vec<Tickler>,
    /// The ids of our occurrences that an app has replaced with others.
    pub replaced: Vec<TicklerId>,
    /// Our ticklers that were deleted on the server.
    pub delete_here: Vec<Tickler>,
    /// The server's ticklers that were deleted here.
    pub delete_on_server: Vec<Tickler>,
    /// The UIDs of our finished ticklers that have left the list.
    pub retire: Vec<String>,
    /// The ids of finished occurrences whose series may be left with nothing pending.
    pub continue_after: Vec<TicklerId>,
    /// The occurrences whose successors may lack an edit.
    pub finished_meanwhile: Vec<FinishedMeanwhile>,
    /// The UIDs of the ticklers that the guard keeps from being deleted here.
    pub held_back: BTreeSet<String>,
}

impl Plan {
    /// Decides each task that either side has.
    pub fn new(sides: &Sides) -> Self {
        let mut plan = Self {
            continue_after: sides.theirs.finished_by_app.clone(),
            ..Self::default()
        };
        let our_series: HashMap<&TicklerId, &Tickler> = sides
            .ours
            .values()
            .filter_map(|tickler| Some((tickler.series_id()?, tickler)))
            .collect();
        let uids: BTreeSet<&String> = sides
            .ours
            .keys()
            .chain(sides.theirs.ticklers.keys())
            .filter(|uid| !sides.theirs.unreadable.contains(*uid))
            .collect();
        for uid in uids {
            let base = sides.base(uid);
            let is_unchanged =
                |version: &Tickler| base.is_some_and(|base| base.has_same_content(version));
            // An edit beats a deletion, on either side.
            let was_deleted_here = |theirs: &Tickler| {
                sides
                    .deleted_here
                    .get(&theirs.id)
                    .is_some_and(|&covers_it| {
                        is_unchanged(theirs) || (covers_it && sides.theirs.was_restored)
                    })
            };
            match (sides.ours.get(uid), sides.theirs.ticklers.get(uid)) {
                (Some(ours), Some(theirs)) if are_in_step(ours, theirs) => {}
                (None, Some(theirs)) if was_deleted_here(theirs) => {
                    plan.delete_on_server.push(theirs.clone())
                }
                // An app's series was ended here, and its earlier occurrences remain under its UID.
                (Some(ours), Some(theirs)) if !ours.is_pending() && was_deleted_here(theirs) => {
                    plan.delete_on_server.push(theirs.clone())
                }
                (None, Some(theirs)) => {
                    let mut new = theirs.clone();
                    new.mark_received(
                        Source::Sync,
                        theirs
                            .series_id()
                            .and_then(|id| our_series.get(id).copied()),
                    );
                    plan.adopt.push(new);
                }
                (Some(ours), Some(theirs)) => plan.merge_versions(base, ours, theirs, sides.clock),
                (Some(ours), None)
                    if base.is_some_and(|base| has_left_for_good(ours, base, sides.clock)) =>
                {
                    plan.retire.push(uid.clone())
                }
                (Some(ours), None) if is_unchanged(ours) && !sides.theirs.was_restored => {
                    plan.delete_here.push(ours.clone())
                }
                // The tickler is new, or was changed after the server's was deleted, or the server
                // has lost it. It will be uploaded.
                (_, None) => {}
            }
        }
        plan
    }

    /// Holds back the deletions here if they are so many that a mistake is more likely than a wish,
    /// and returns the error that says so.
    /// Once it has held some back, it holds them until the user decides, whatever has arrived
    /// since.
    pub fn guard_deletions(
        &mut self,
        ours: &ByUid,
        held_before: &BTreeSet<String>,
    ) -> Option<SyncError> {
        let count = self
            .delete_here
            .iter()
            .filter(|tickler| tickler.is_pending())
            .count();
        let pending = ours.values().filter(|tickler| tickler.is_pending()).count();
        let is_suspect =
            (count > MANY && count * 3 > pending) || (count >= SEVERAL && count == pending);
        let was_held = self
            .delete_here
            .iter()
            .any(|tickler| held_before.contains(task_uid(tickler)));
        if !is_suspect && !was_held {
            return None;
        }
        self.held_back = self
            .delete_here
            .drain(..)
            .map(|tickler| task_uid(&tickler).to_owned())
            .collect();
        Some(SyncError::TooManyDeletions { count, pending })
    }

    fn merge_versions(
        &mut self,
        base: Option<&Tickler>,
        ours: &Tickler,
        theirs: &Tickler,
        clock: &Clock,
    ) {
        // A store that was restored from a backup is behind what was agreed, and has changed
        // nothing.
        let base = if base.is_some_and(|base| ours.id == base.id && ours.is_older_than(base)) {
            Some(ours)
        } else {
            base
        };
        // An app's series is one task, so a lapse elsewhere shows only as a later occurrence.
        let has_only_lapsed =
            theirs.id != ours.id && theirs.progress.unanswered_before > 0 && !theirs.is_edited();
        if has_only_lapsed
            && base.is_some_and(|base| base.id == ours.id && base.timing != ours.timing)
        {
            return;
        }
        let mut merged = merge(base, ours, theirs);
        merged.provenance.source = None;
        merged.mark_received(Source::Sync, Some(ours));
        merged.provenance.imported_at = ours.provenance.imported_at;
        if ours.is_pending() {
            if merged.progress.state.is_superseded() {
                self.continue_after.push(merged.id.clone());
            }
            if merged.id != ours.id {
                self.give_way(ours, &merged, clock);
            }
        }
        // An edit to an occurrence that both sides knew to be finished is about the past alone.
        if base.is_none_or(Tickler::is_pending) {
            self.finished_meanwhile
                .extend(FinishedMeanwhile::among([ours, theirs], &merged));
        }
        if !are_in_step(ours, &merged) {
            self.adopt.push(merged);
        }
    }

    /// Deals with our pending occurrence when the task of an app's series has become another.
    fn give_way(&mut self, ours: &Tickler, other: &Tickler, clock: &Clock) {
        if other.slot_time() > ours.slot_time() {
            let mut passed = ours.clone();
            let was_answered = other.progress.unanswered_before == 0;
            passed.finish(
                if was_answered {
                    Outcome::Done
                } else {
                    Outcome::Unanswered
                },
                clock.now,
            );
            self.passed.push(passed);
        } else {
            self.replaced.push(ours.id.clone());
        }
    }
}

impl Sides<'_> {
    /// Returns the version that both sides last had. An upload whose response was lost counts if
    /// the server shows it.
    fn base(&self, uid: &str) -> Option<&Tickler> {
        if let Some(old_version) = self.theirs.rolled_back.get(uid) {
            return Some(old_version);
        }
        match (self.sent.get(uid), self.theirs.ticklers.get(uid)) {
            (Some(sent), Some(theirs)) if are_in_step(sent, theirs) => Some(sent),
            _ => self.agreed.get(uid),
        }
    }
}

/// Whether a finished tickler that the list no longer has is to stay in the store, and off the
/// list. That is so when it left for its age, and for what remains of an app's series.
fn has_left_for_good(ours: &Tickler, base: &Tickler, clock: &Clock) -> bool {
    is_about_to_expire(ours, clock) || (!ours.is_pending() && ours.id != base.id)
}

//! Merging another copy of the store into this one. Nothing here depends on which copy is ours, so
//! merging each into the other gives the same ticklers.

use std::collections::{HashMap, HashSet};

use super::successors;
use crate::commands::Context;
use crate::model::{Source, Tickler, TicklerId};
use crate::store::{Deletions, Document, OtherCopy, Rewind, Transaction, merge};
use crate::util::notice::Notice;

/// Merges `theirs` into the transaction, which must have loaded our `archived_ids`.
pub fn merge_copy(
    context: &Context,
    transaction: &mut Transaction,
    mut theirs: Document,
    archived_ids: Vec<TicklerId>,
) -> Vec<Notice> {
    transaction.prefer_oldest_key_holder();
    let rewinds = rewind_both(context, transaction, &mut theirs);
    let our_deletions = transaction.document().deleted.clone();
    let unusable_ids = transaction.document().unusable_ids();
    let spared = spared_successors(transaction, &our_deletions, &theirs);
    let mut deleted_there = ids_deleted_in(&theirs, transaction, archived_ids);
    deleted_there.retain(|id| !spared.contains(id));
    let our_series: HashMap<TicklerId, Tickler> = transaction
        .document()
        .ticklers
        .iter()
        .filter_map(|tickler| Some((tickler.series_id()?.to_owned(), tickler.clone())))
        .collect();

    let mut notices = Vec::new();
    let mut superseded = Vec::new();
    let mut finished_meanwhile = Vec::new();
    for mut tickler in theirs.ticklers {
        if let Some(ours) = transaction.get(&tickler.id) {
            let merged = merge_versions(ours, &tickler);
            if merged.progress.state.is_superseded() && ours.is_pending() {
                superseded.push(merged.id.clone());
            }
            let was_edited_before_lapse = ours.has_lapsed()
                && tickler.has_lapsed()
                && ours.provenance.edited_at != tickler.provenance.edited_at;
            if ours.is_pending() != tickler.is_pending() || was_edited_before_lapse {
                finished_meanwhile.extend(successors::FinishedMeanwhile::among(
                    [ours, &tickler],
                    &merged,
                ));
            }
            transaction.adopt(merged);
            continue;
        }
        let stays_deleted = our_deletions.covers(&tickler) && !spared.contains(&tickler.id);
        if stays_deleted || unusable_ids.contains(&tickler.id) {
            continue;
        }
        if our_deletions.contains(&tickler.id) {
            notices.push(Notice::new(format!(
                "{tickler} was deleted here, but lived on in the copy afterwards, so it is back.",
                tickler = tickler.label()
            )));
        }
        let other_occurrence = tickler.series_id().and_then(|id| our_series.get(id));
        tickler.mark_received(Source::Import, other_occurrence);
        transaction.adopt(tickler);
    }
    let lost = deleted_there
        .iter()
        .filter_map(|id| transaction.get(id))
        .filter(|tickler| tickler.is_pending());
    notices.extend(lost.map(|tickler| {
        Notice::new(format!(
            "{tickler} was deleted in the copy, and now is here too. `tickler undo` takes the \
             merge back.",
            tickler = tickler.label()
        ))
    }));
    transaction.adopt_removal(&deleted_there);
    transaction.merge_deletions(&theirs.deleted);
    notices.extend(transaction.repair_invariants());
    transaction.let_time_pass(&rewinds);
    for occurrence in finished_meanwhile {
        occurrence.pass_on_edit(transaction);
    }
    // Each copy may have given way to the other's occurrence, which would leave none pending.
    for id in superseded {
        if !was_ended_by_deletion(transaction, &id) {
            successors::continue_after(transaction, &id);
        }
    }
    notices
}

/// Takes back the lapses of each copy that the other shows to be wrong.
fn rewind_both(
    context: &Context,
    transaction: &mut Transaction,
    theirs: &mut Document,
) -> [Rewind; 3] {
    let rejected = Rewind::by_sender(&theirs.ticklers, transaction, |channel| {
        context.sends(channel)
    });
    rejected.apply_to(&mut theirs.ticklers);
    let ours = Rewind::for_merge(
        &transaction.all(),
        &OtherCopy {
            ticklers: &Vec::from_iter(&theirs.ticklers),
            base: &|_| None,
            has_deleted: &|tickler, _| theirs.deleted.covers(tickler),
        },
    );
    transaction.rewind(&ours);
    let other = Rewind::for_merge(
        &Vec::from_iter(&theirs.ticklers),
        &OtherCopy {
            ticklers: &transaction.all(),
            base: &|_| None,
            has_deleted: &|tickler, _| transaction.document().deleted.covers(tickler),
        },
    );
    other.apply_to(&mut theirs.ticklers);
    [rejected, ours, other]
}

fn merge_versions(ours: &Tickler, theirs: &Tickler) -> Tickler {
    if ours == theirs {
        return ours.clone();
    }
    let mut merged = merge::merge(Some(&merge::assumed_base(ours, theirs)), ours, theirs);
    merged.mark_received(Source::Import, Some(ours));
    merged
}

/// Returns the ids of our ticklers that the other copy has deleted since they last changed.
fn ids_deleted_in(
    theirs: &Document,
    transaction: &Transaction,
    archived_ids: Vec<TicklerId>,
) -> Vec<TicklerId> {
    let still_there: HashSet<&TicklerId> =
        theirs.ticklers.iter().map(|tickler| &tickler.id).collect();
    let live_ids = transaction
        .document()
        .ticklers
        .iter()
        .map(|tickler| tickler.id.clone());
    live_ids
        .chain(archived_ids)
        .filter(|id| !still_there.contains(id))
        .filter(|id| {
            transaction
                .get(id)
                .is_some_and(|ours| theirs.deleted.covers(ours))
        })
        .collect()
}

/// Whether the chain of successors after `id` ends in one that was deleted.
fn was_ended_by_deletion(transaction: &Transaction, id: &TicklerId) -> bool {
    let mut id = id.successor();
    while transaction.get(&id).is_some() {
        id = id.successor();
    }
    transaction.document().deleted.contains(&id)
}

/// Returns the ids of the successors whose deletion must not count.
///
/// Undoing a completion deletes the successor. If the other copy's finished version then wins over
/// the reopened one, that deletion would leave the series with nothing pending.
fn spared_successors(
    transaction: &Transaction,
    our_deletions: &Deletions,
    theirs: &Document,
) -> HashSet<TicklerId> {
    let mut spared = HashSet::new();
    for their_version in theirs
        .ticklers
        .iter()
        .filter(|tickler| tickler.series().is_some())
    {
        let Some(our_version) = transaction.get(&their_version.id) else {
            continue;
        };
        let (reopened, finished, deletions) =
            match (our_version.is_pending(), their_version.is_pending()) {
                (true, false) => (our_version, their_version, our_deletions),
                (false, true) => (their_version, our_version, &theirs.deleted),
                _ => continue,
            };
        let successor = reopened.id.successor();
        if merge::is_later(finished, reopened) && deletions.contains(&successor) {
            spared.insert(successor);
        }
    }
    spared
}

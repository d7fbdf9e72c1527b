//! Joins two copies of a store. Nothing here depends on which of them is ours, so that merging each into
//! the other ends the same.

use std::collections::{HashMap, HashSet};

use super::complete::keep_series_going;
use crate::model::occurrence::id_after;
use crate::model::reconcile::is_later;
use crate::model::tickler::{Passage, Tickler};
use crate::store::{Deletions, Document, Transaction};
use crate::time::{Clock, Stamp};

/// `archived` are the ids of our archive, which the transaction can reach. Returns notes.
pub fn merge(
    transaction: &mut Transaction,
    theirs: Document,
    archived: Vec<String>,
    clock: &Clock,
) -> Vec<String> {
    transaction.among_equals();
    let (ours, our_marks) = (&transaction.document().ticklers, transaction.document().deleted.clone());
    let spared = spared_successors(transaction, &our_marks, &theirs);
    let offered: HashSet<&String> = theirs.ticklers.iter().map(|tickler| &tickler.id).collect();
    let is_deleted_there = |id: &String| {
        !offered.contains(id)
            && !spared.contains(id)
            && transaction.get(id).is_some_and(|ours| theirs.deleted.covers(ours))
    };
    let doomed: Vec<String> =
        ours.iter().map(|tickler| tickler.id.clone()).chain(archived).filter(is_deleted_there).collect();
    let unusable: HashSet<String> =
        transaction.document().unusable.iter().filter_map(|record| record.id()).collect();
    let by_series: HashMap<_, Tickler> =
        ours.iter().filter_map(|tickler| Some((tickler.series_id.clone()?, tickler.clone()))).collect();

    let (mut notes, mut superseded) = (Vec::new(), Vec::new());
    for mut tickler in theirs.ticklers {
        match transaction.get(&tickler.id) {
            Some(ours) => {
                let merged = later_version(ours, tickler);
                superseded.extend((merged.superseded && ours.is_pending()).then(|| merged.id.clone()));
                transaction.adopt(merged);
            }
            None if unusable.contains(&tickler.id)
                || (our_marks.covers(&tickler) && !spared.contains(&tickler.id)) => {}
            None => {
                if our_marks.time_of(&tickler.id).is_some() {
                    notes.push(format!(
                        "{} was deleted here, but lived on in the copy afterwards, so it is back.",
                        tickler.name()
                    ));
                }
                tickler.arrive(
                    Passage::Import,
                    tickler.series_id.as_ref().and_then(|series| by_series.get(series)),
                );
                transaction.adopt(tickler);
            }
        }
    }
    transaction.follow_removal(&doomed);
    transaction.merge_deletions(&theirs.deleted);
    notes.extend(transaction.uphold_invariants());
    // Two copies can each have given way to the other's occurrence. A series that was deleted stays so.
    for id in superseded {
        if !ends_in_a_deletion(transaction, &id) {
            keep_series_going(transaction, &id, clock);
        }
    }
    notes
}

fn ends_in_a_deletion(transaction: &Transaction, id: &str) -> bool {
    let mut successors =
        std::iter::successors(Some(id_after(id)), |id| transaction.get(id).map(|_| id_after(id)));
    successors
        .any(|id| transaction.get(&id).is_none() && transaction.document().deleted.time_of(&id).is_some())
}

fn later_version(ours: &Tickler, theirs: Tickler) -> Tickler {
    let is_theirs = *ours != theirs && is_later(&theirs, ours);
    let (mut later, earlier) = if is_theirs { (theirs.clone(), ours) } else { (ours.clone(), &theirs) };
    // A fire from before the later version may be one that it took back on purpose.
    if earlier.last_fired_at >= Some(Stamp::of(later.last_change())) {
        later.catch_up_with(earlier);
    }
    if is_theirs {
        later.arrive(Passage::Import, Some(ours));
    }
    later
}

/// Undoing a completion removes the successor. If the other copy's finished version wins over the
/// reopened one, that removal must not count, or the series would be left with nothing pending.
fn spared_successors(transaction: &Transaction, our_marks: &Deletions, theirs: &Document) -> HashSet<String> {
    let pairs = theirs
        .ticklers
        .iter()
        .filter(|it| it.series.is_some())
        .filter_map(|it| Some((transaction.get(&it.id)?, it)));
    let both_ways = pairs.flat_map(|(our, their)| [(our, our_marks, their), (their, &theirs.deleted, our)]);
    let outvoted = both_ways.filter(|(reopened, _, finished)| {
        reopened.is_pending() && !finished.is_pending() && is_later(finished, reopened)
    });
    outvoted
        .filter_map(|(reopened, marks, _)| {
            Some(id_after(&reopened.id)).filter(|id| marks.time_of(id).is_some())
        })
        .collect()
}

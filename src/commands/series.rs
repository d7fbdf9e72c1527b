//! Keeping a series going within a write.

use crate::error::{Error, Field, InputError, Result};
use crate::model::{Outcome, Tickler, successor_id};
use crate::notice::Notice;
use crate::store::{Document, Transaction, merge};

/// Finishes a tickler, and adds its series' next occurrence. Returns the finished tickler, and then
/// its successor if it has one.
pub(super) fn finish(
    transaction: &mut Transaction,
    mut tickler: Tickler,
    outcome: Outcome,
    notices: &mut Vec<Notice>,
) -> Vec<Tickler> {
    // The Node program's snooze can leave a series with a later pending occurrence already.
    let continuation = continuation_notice(&tickler, transaction.document());
    tickler.finish(outcome, transaction.clock().now);
    transaction.put(tickler.clone());
    if let Some(notice) = continuation {
        notices.push(notice);
        return vec![tickler];
    }
    let passed = tickler.slots_passed_by(transaction.clock().now);
    if !passed.is_empty() && tickler.series().is_some_and(|series| !series.catch_up) {
        notices.push(Notice::SlotsPassedOver(tickler.label(), passed));
    }
    if let Some(successor) = add_successor(transaction, &tickler) {
        return vec![tickler, successor];
    }
    if tickler.series().is_some() {
        notices.push(Notice::SeriesEnded);
    }
    vec![tickler]
}

/// Saves a tickler. If its series advances by itself and it has had its last fire, it is
/// [`finish`]ed.
pub(super) fn save_and_advance(
    transaction: &mut Transaction,
    tickler: Tickler,
    notices: &mut Vec<Notice>,
) -> Vec<Tickler> {
    if tickler.stalls_its_series() && tickler.auto_advances() {
        return finish(transaction, tickler, Outcome::Unanswered, notices);
    }
    transaction.put(tickler.clone());
    vec![tickler]
}

/// Gives the series of the finished tickler `id` a pending occurrence, if changes from elsewhere
/// have left it with none.
pub fn continue_after(transaction: &mut Transaction, id: &str) {
    let Some(finished) = transaction.get(id) else {
        return;
    };
    let became_a_one_off = transaction
        .get(&successor_id(id))
        .is_some_and(|next| next.series().is_none());
    if finished.series().is_none() || became_a_one_off {
        return;
    }
    let mut occurrences: Vec<&Tickler> = transaction
        .document()
        .ticklers
        .iter()
        .filter(|other| finished.shares_series_with(other))
        .collect();
    occurrences.push(finished);
    if occurrences.iter().any(|tickler| tickler.is_pending()) {
        return;
    }
    let last = occurrences
        .into_iter()
        .max_by_key(|tickler| (tickler.slot_time(), &tickler.id))
        .cloned();
    if let Some(last) = last {
        add_successor(transaction, &last);
    }
}

/// An occurrence that one copy of the store finished while another may have edited it.
pub struct FinishedMeanwhile {
    /// The occurrence as it was finished. Its successor was made from this.
    finished: Tickler,
    merged: Tickler,
}

impl FinishedMeanwhile {
    /// Returns one for each of the two `versions` that is a finished occurrence, unless the merge
    /// took nothing from the other.
    pub fn among(versions: [&Tickler; 2], merged: &Tickler) -> Vec<Self> {
        versions
            .into_iter()
            .filter(|version| version.id == merged.id && version.series().is_some())
            .filter(|version| !version.is_pending() && !version.has_same_content(merged))
            .map(|finished| Self {
                finished: finished.clone(),
                merged: merged.clone(),
            })
            .collect()
    }

    /// Gives the edit to the series' pending occurrence.
    pub fn pass_on_edit(&self, transaction: &mut Transaction) {
        let Some(successor) = transaction.document().continuation_of(&self.finished) else {
            return;
        };
        transaction.put(merge::pass_on_edit(
            &self.finished,
            &self.merged,
            successor,
            transaction.clock(),
        ));
    }
}

/// Names the pending occurrence that carries on the series of `tickler`, if there is one.
pub(super) fn continuation_notice(tickler: &Tickler, document: &Document) -> Option<Notice> {
    let next = document.continuation_of(tickler)?;
    Some(Notice::SeriesGoesOn {
        id: next.id.clone(),
        due: next.due(),
    })
}

/// Refuses to make a finished occurrence pending again, since its series would have two pending
/// ones.
pub(super) fn ensure_can_reopen(tickler: &Tickler, document: &Document) -> Result<()> {
    if tickler.is_pending() || tickler.series().is_none() {
        return Ok(());
    }
    let pending_id = document
        .continuation_of(tickler)
        .map(|next| next.id.clone());
    Err(Error::input(
        Field::Id,
        InputError::FinishedOccurrence {
            id: tickler.id.clone(),
            pending_id,
        },
    ))
}

fn add_successor(transaction: &mut Transaction, finished: &Tickler) -> Option<Tickler> {
    let now = transaction.clock().now;
    let completed_at = finished.state.finished_at().map_or(now, |at| at.min(now));
    let mut next = finished.successor(completed_at)?;
    next.created_at = Some(now);
    // Another copy of the store may have made that id, and finished it since.
    while transaction.get(&next.id).is_some() {
        next.id = successor_id(&next.id);
    }
    transaction.put(next.clone());
    Some(next)
}

//! Keeping a series going within a write.

use jiff::Timestamp;

use crate::model::{Label, MAX_SLOTS_COUNTED, Outcome, Tickler, TicklerId};
use crate::render::tickler::{due, due_for_person};
use crate::store::{Document, StoredInstant, Transaction};
use crate::time::Clock;
use crate::util::error::{Error, Field, Result};
use crate::util::notice::Notice;
use crate::util::text::{inflect, quote};

/// Finishes a tickler, and adds its series' next occurrence. Returns the finished tickler, and then
/// its successor if it has one.
pub fn finish(
    transaction: &mut Transaction,
    mut tickler: Tickler,
    outcome: Outcome,
    at: Timestamp,
    notices: &mut Vec<Notice>,
) -> Vec<Tickler> {
    // The Node program's snooze can leave a series with a later pending occurrence already.
    let continuation = continuation_notice(&tickler, transaction.document(), transaction.clock());
    let passed: Vec<Timestamp> = tickler
        .timing
        .slots_passed_by(at)
        .take_while(|_| !tickler.timing.is_owed() && continuation.is_none())
        .collect();
    tickler.finish(outcome, at);
    tickler.progress.passed_slots = passed.len() as u32;
    transaction.put(tickler.clone());
    if let Some(notice) = continuation {
        notices.push(notice);
        return vec![tickler];
    }
    if !passed.is_empty() {
        notices.push(slots_notice(&passed, transaction.clock(), |slots| {
            format!(
                "{} was finished late, which passed over {slots}.",
                tickler.label()
            )
        }));
    }
    if let Some(successor) = add_successor(transaction, &tickler) {
        return vec![tickler, successor];
    }
    if tickler.series().is_some() {
        notices.push(Notice::new(
            "That was the last occurrence; the series has ended.",
        ));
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
    if tickler.is_pending() && tickler.timing.auto_advances() && tickler.has_had_last_fire() {
        let now = transaction.clock().now;
        return finish(transaction, tickler, Outcome::Unanswered, now, notices);
    }
    transaction.put(tickler.clone());
    vec![tickler]
}

/// Gives the series of the finished tickler `id` a pending occurrence, if changes from elsewhere
/// have left it with none.
pub fn continue_after(transaction: &mut Transaction, id: &TicklerId) {
    let Some(finished) = transaction.get(id) else {
        return;
    };
    let became_a_one_off = transaction
        .get(&id.successor())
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

    /// Gives the edit to the occurrences that follow.
    pub fn pass_on_edit(&self, transaction: &mut Transaction) {
        transaction.pass_on_edit(&self.finished, &self.merged);
    }
}

/// Names the pending occurrence that carries on the series of `tickler`, if there is one.
pub(super) fn continuation_notice(
    tickler: &Tickler,
    document: &Document,
    clock: &Clock,
) -> Option<Notice> {
    let next = document.continuation_of(tickler)?;
    let notice = Notice::new(format!(
        "The series goes on as {}, due {} ({}).",
        next.id,
        due(next, clock),
        StoredInstant::from(next.due())
    ));
    Some(notice.or_for_person(format!(
        "The series goes on as {}, due {}.",
        next.id.short(),
        due_for_person(next, clock)
    )))
}

/// Refuses to make a finished occurrence pending again, since its series would have two pending
/// ones.
pub(super) fn ensure_can_reopen(tickler: &Tickler, document: &Document) -> Result<()> {
    if tickler.is_pending() || tickler.series().is_none() {
        return Ok(());
    }
    let id = tickler.id.clone();
    let error = match document.continuation_of(tickler) {
        Some(next) => ReopenError::FinishedOccurrence {
            id,
            pending_id: next.id.clone(),
        },
        None => ReopenError::SeriesEnded(id),
    };
    Err(Error::input(Field::Id, error))
}

fn add_successor(transaction: &mut Transaction, finished: &Tickler) -> Option<Tickler> {
    let now = transaction.clock().now;
    let completed_at = finished
        .progress
        .state
        .finished_at()
        .map_or(now, |at| at.min(now));
    let mut next = finished.successor(completed_at)?;
    next.provenance.created_at = Some(now);
    // Another copy of the store may have made that id, and finished it since.
    while transaction.get(&next.id).is_some() {
        next.id = next.id.successor();
    }
    transaction.put(next.clone());
    Some(next)
}

/// Why a finished occurrence cannot be pending again: its series would have two pending ones.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ReopenError {
    #[error(
        "{} is a finished occurrence of a series\nhint: use the pending one, {pending_id}",
        quote(.id)
    )]
    FinishedOccurrence {
        id: TicklerId,
        pending_id: TicklerId,
    },
    #[error(
        "{} is a finished occurrence of a series\nhint: none is pending, so create a new tickler",
        quote(.0)
    )]
    SeriesEnded(TicklerId),
}

const MAX_SLOTS_NAMED: usize = 7;

/// Creates a notice that counts `slots`, and names the first few and the last. `sentence` is given that.
fn slots_notice(slots: &[Timestamp], clock: &Clock, sentence: impl Fn(String) -> String) -> Notice {
    let show = |&slot: &Timestamp| clock.day_or_time(slot);
    let mut named: Vec<String> = slots.iter().take(MAX_SLOTS_NAMED).map(show).collect();
    if slots.len() > MAX_SLOTS_NAMED {
        named.pop();
        named.push("…".to_owned());
        named.extend(slots.last().map(show));
    }
    Notice::inflected(slots.len(), "later occurrence(s)", |later| {
        sentence(format!(
            "{} {later}: {}",
            slot_count(slots.len()),
            named.join(", ")
        ))
    })
}

fn slot_count(count: usize) -> String {
    if count < MAX_SLOTS_COUNTED {
        count.to_string()
    } else {
        format!("{count} or more")
    }
}

/// Names the slots still to come that the occurrence was moved beyond, if there are any and
/// they are not owed.
pub fn moved_past_slots_notice(tickler: &Tickler, clock: &Clock) -> Option<Notice> {
    let slots: Vec<Timestamp> = tickler
        .timing
        .slots_passed_by(tickler.due().instant()?)
        .filter(|&at| at > clock.now)
        .collect();
    (!slots.is_empty() && !tickler.timing.is_owed()).then(|| {
        slots_notice(&slots, clock, |slots| {
            format!("That is after {slots}, which will be passed over.")
        })
    })
}

/// Counts the later slots that have passed while an occurrence was overdue.
pub fn slots_have_passed_notice(tickler: Label, count: usize, are_owed: bool) -> Notice {
    let result = if are_owed {
        "[It|Each] is owed, and follows this one"
    } else {
        "Completing it passes over [that one|them]"
    };
    let sentence = |number: Option<usize>| {
        let (later, have, result) = (
            inflect("later occurrence(s)", number),
            inflect("[has|have]", number),
            inflect(result, number),
        );
        format!(
            "{} {later} of {tickler} {have} passed. {result}.",
            slot_count(count)
        )
    };
    Notice::new(sentence(None)).or_for_person(sentence(Some(count)))
}

//! `complete`: finishes ticklers, and brings on the next occurrence of each series.

use super::labels::add_note;
use super::request::Complete;
use super::{Context, Outcome, Reply};
use crate::model::occurrence::id_after;
use crate::model::tickler::Tickler;
use crate::store::Transaction;
use crate::support::error::Result;
use crate::time::{Clock, Stamp, stamp};

pub fn complete(context: &Context, request: &Complete) -> Result<Reply> {
    request.targets.first()?;
    let mut transaction = context.begin()?;
    let ticklers = request.targets.find(&mut transaction)?;
    complete_these(context, transaction, ticklers, request)
}

pub(super) fn complete_these(
    context: &Context,
    mut transaction: Transaction,
    ticklers: Vec<Tickler>,
    request: &Complete,
) -> Result<Reply> {
    let (clock, is_single) = (&context.clock, ticklers.len() == 1);
    let (mut changed, mut notes) = (Vec::new(), Vec::new());
    for mut tickler in ticklers {
        // A request that is repeated must not repeat its note.
        if tickler.is_pending()
            || tickler.log.last().map(|note| note.text.as_str()) != request.note.as_deref().map(str::trim)
        {
            notes.extend(add_note(&mut tickler, request.note.as_deref(), context)?);
        }
        if tickler.is_pending() {
            tickler.skipped = request.skip;
            changed.extend(finish(&mut transaction, tickler, clock, &mut notes));
            continue;
        }
        let name = if is_single { "It".to_owned() } else { tickler.name() };
        let besides = if request.note.is_some() { " else" } else { "" };
        notes.push(format!("{name} was already complete; nothing{besides} changed."));
        notes.extend(transaction.document().continuation_of(&tickler).map(|next| goes_on_as(next, clock)));
        transaction.put(tickler.clone());
        changed.push(tickler);
    }
    let action = if request.skip { "skip" } else { "complete" };
    Ok(context.commit(transaction, action, Outcome::Completed, changed)?.with_notes(notes))
}

/// Saves `tickler`, and finishes it if it is an occurrence that goes on by itself and has had its last fire.
pub(super) fn advance_if_spent(
    transaction: &mut Transaction,
    tickler: Tickler,
    clock: &Clock,
    notes: &mut Vec<String>,
) -> Vec<Tickler> {
    if tickler.stalls_its_series() && tickler.auto_advances() {
        return finish(transaction, tickler, clock, notes);
    }
    transaction.put(tickler.clone());
    vec![tickler]
}

/// Returns the finished tickler, then its successor.
fn finish(
    transaction: &mut Transaction,
    mut tickler: Tickler,
    clock: &Clock,
    notes: &mut Vec<String>,
) -> Vec<Tickler> {
    // The Node program's snooze can leave a series with two pending occurrences.
    let continuation = transaction.document().continuation_of(&tickler).map(|next| goes_on_as(next, clock));
    tickler.finish(clock.now);
    transaction.put(tickler.clone());
    let successor =
        if continuation.is_none() { bring_on_successor(transaction, &tickler, clock) } else { None };
    if tickler.series.is_some() && successor.is_none() {
        notes.push(
            continuation.unwrap_or_else(|| "That was the last occurrence; the series has ended.".to_owned()),
        );
    }
    [tickler].into_iter().chain(successor).collect()
}

fn bring_on_successor(transaction: &mut Transaction, finished: &Tickler, clock: &Clock) -> Option<Tickler> {
    let mut next = finished.successor(finished.completed_at.map_or(clock.now, Stamp::at).min(clock.now))?;
    next.created_at = Some(Stamp::of(clock.now));
    // Another copy may have made that id, and finished it since.
    while transaction.get(&next.id).is_some() {
        next.id = id_after(&next.id);
    }
    transaction.put(next.clone());
    Some(next)
}

/// After changes from elsewhere: gives the series of the finished `id` a pending occurrence, if it has none.
pub(super) fn keep_series_going(transaction: &mut Transaction, id: &str, clock: &Clock) {
    let Some(finished) =
        transaction.get(id).filter(|tickler| !tickler.is_pending() && tickler.series.is_some())
    else {
        return;
    };
    let all = &transaction.document().ticklers;
    let family: Vec<&Tickler> =
        all.iter().filter(|other| finished.shares_series_with(other)).chain([finished]).collect();
    let became_a_one_off = transaction.get(&id_after(id)).is_some_and(|next| next.series.is_none());
    if became_a_one_off || family.iter().any(|tickler| tickler.is_pending()) {
        return;
    }
    if let Some(last) =
        family.into_iter().max_by_key(|tickler| (tickler.slot_instant(), &tickler.id)).cloned()
    {
        bring_on_successor(transaction, &last, clock);
    }
}

fn goes_on_as(next: &Tickler, clock: &Clock) -> String {
    format!("The series goes on as {}, due {} ({}).", next.id, clock.local.show(next.due), stamp(next.due))
}

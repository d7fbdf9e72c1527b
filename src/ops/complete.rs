//! `complete`: finishes a tickler, and brings on the next occurrence of its series.

use super::{Context, Outcome, Reply};
use crate::model::tickler::Tickler;
use crate::store::Transaction;
use crate::support::error::Result;
use crate::time::{Clock, stamp};

pub fn complete(context: &Context, id: &str) -> Result<Reply> {
    let clock = &context.clock;
    let mut transaction = context.store.begin(clock)?;
    let tickler = transaction.find(id)?.usable()?;
    let mut notes = Vec::new();
    let ticklers = if tickler.is_pending() {
        finish(&mut transaction, tickler, clock, &mut notes)
    } else {
        notes.push("It was already complete; nothing changed.".to_owned());
        notes.extend(transaction.document().continuation_of(&tickler).map(|next| goes_on_as(next, clock)));
        vec![tickler]
    };
    let faults = transaction.commit()?.faults;
    Ok(Reply::new(clock, Outcome::Completed, ticklers).with_notes(notes).with_faults(faults))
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
    // An import, or the Node program's snooze, can leave a series with two pending occurrences.
    let continuation = transaction.document().continuation_of(&tickler);
    let successor = if continuation.is_none() { tickler.successor(clock.now) } else { None };
    if let Some(next) = continuation {
        notes.push(goes_on_as(next, clock));
    } else if tickler.series.is_some() && successor.is_none() {
        notes.push("That was the last occurrence; the series has ended.".to_owned());
    }
    tickler.finish(clock.now);
    let changed: Vec<Tickler> = [tickler].into_iter().chain(successor).collect();
    changed.iter().for_each(|tickler| transaction.put(tickler.clone()));
    changed
}

fn goes_on_as(next: &Tickler, clock: &Clock) -> String {
    format!("The series goes on as {}, due {} ({}).", next.id, clock.local.show(next.due), stamp(next.due))
}

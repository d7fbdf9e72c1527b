//! `undo`: takes back one step of the change log, unless a later change builds on it.

use std::collections::HashSet;

use super::context::Context;
use super::history::find_in_log;
use super::reply::{HistoryEntry, Reply, ReplyKind};
use crate::error::{Error, NotFound, Refusal, Result};
use crate::model::{Tickler, Via};
use crate::notice::Notice;
use crate::store::change_log::{Change, Operation, Step};
use crate::store::{Target, Transaction};

/// Takes back the last change that a person or an agent made. With a `target`, it takes back the
/// last change to that tickler, whoever made it.
pub fn undo(context: &Context, target: Option<&str>) -> Result<Reply> {
    let nothing_to_undo = Error::NotFound(NotFound::NothingToUndo);
    // Taking the lock would make the folder.
    if !context.store.has_folder() {
        context.store.read(&context.clock)?;
        return Err(nothing_to_undo);
    }
    let mut transaction = context.begin()?;
    let mut steps = context.store.change_log().read(context.clock.now)?;
    let id = match target {
        None => None,
        Some(target) => {
            let found = transaction.find(Target::IdOrName(target));
            Some(
                found
                    .map(|record| record.label().id)
                    .or_else(|error| find_in_log(target, &steps, error))?,
            )
        }
    };
    let index = steps
        .iter()
        .rposition(|step| is_candidate(step, id.as_deref()))
        .ok_or(nothing_to_undo)?;
    let went_past_deletion = id.is_none()
        && steps[index + 1..]
            .iter()
            .flat_map(|step| &step.changes)
            .any(Change::is_forgotten);

    let step = &mut steps[index];
    let chosen = changes_to_undo(step, id.as_deref());
    let changes: Vec<&Change> = chosen.iter().map(|&index| &step.changes[index]).collect();
    let restored = revert(&mut transaction, &changes)?;
    let entries = changes
        .iter()
        .map(|change| HistoryEntry::new(step, change))
        .collect();
    for raw in step.discarded.drain(..) {
        transaction.restore_unusable(raw);
    }
    for index in chosen {
        step.changes[index].undone = true;
    }
    transaction.amend_log(steps);
    let reply = context.commit(
        transaction,
        Operation::Undo,
        ReplyKind::Undone(entries),
        restored,
    )?;
    Ok(reply.with_notices(went_past_deletion.then_some(Notice::UndoWentPastDeletion)))
}

fn is_candidate(step: &Step, id: Option<&str>) -> bool {
    let mut undoable = step.changes.iter().filter(|change| change.is_undoable());
    match id {
        _ if step.is(Operation::Undo) => false,
        Some(id) => undoable.any(|change| change.id == id),
        None => {
            step.via.is_person_or_agent()
                && (undoable.next().is_some() || !step.discarded.is_empty())
        }
    }
}

/// Returns the indices of the changes to take back. A sync is many people's changes at once, so of
/// a sync only those to the tickler `id` and its series are taken back.
fn changes_to_undo(step: &Step, id: Option<&str>) -> Vec<usize> {
    let is_target = |change: &Change| Some(change.id.as_str()) == id;
    let series = step
        .changes
        .iter()
        .find(|change| is_target(change))
        .and_then(|change| change.series.as_ref());
    let belongs = |change: &Change| {
        step.via != Via::Sync
            || is_target(change)
            || (series.is_some() && change.series.as_ref() == series)
    };
    step.changes
        .iter()
        .enumerate()
        .filter(|(_, change)| change.is_undoable() && belongs(change))
        .map(|(index, _)| index)
        .collect()
}

/// Reverts `changes` in the transaction, and returns the ticklers that are there afterwards.
fn revert(transaction: &mut Transaction, changes: &[&Change]) -> Result<Vec<Tickler>> {
    let not_live: HashSet<&str> = changes
        .iter()
        .map(|change| change.id.as_str())
        .filter(|id| transaction.get(id).is_none())
        .collect();
    if !not_live.is_empty() {
        transaction.load_archived(|tickler| not_live.contains(tickler.id.as_str()))?;
    }
    let mut restored = Vec::new();
    let mut removed = Vec::new();
    for change in changes {
        let earlier = change
            .revert(transaction.get(&change.id), transaction.clock())
            .map_err(|obstacle| Error::Refused(Refusal::CannotUndo(change.label(), obstacle)))?;
        match earlier {
            Some(tickler) => restored.push(tickler),
            None => removed.push(change.id.clone()),
        }
    }
    transaction.remove(&removed);
    for tickler in &restored {
        transaction.put(tickler.clone());
    }
    Ok(restored)
}

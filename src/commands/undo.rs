//! `undo` and `redo`: each takes back one step of the change log, unless a later change builds on
//! it.

use std::collections::HashSet;

use super::context::Context;
use super::history::find_in_log;
use super::reply::{HistoryEntry, Reply, ReplyKind};
use crate::error::{Error, NotFound, Refusal, Result};
use crate::model::{Tickler, Via};
use crate::notice::{Counted, Notice};
use crate::store::change_log::{Change, Operation, Step};
use crate::store::{Target, Transaction};

const MAX_STATES_NAMED: usize = 10;

/// Which change an undo takes back.
#[derive(Clone, Copy)]
pub enum Undo<'a> {
    /// The last that a person or an agent made.
    Last,
    /// The last that came through this request's MCP connection.
    LastOfConnection,
    /// The last to this tickler, whoever made it.
    LastTo(&'a str),
}

/// Takes back one change.
pub fn undo(context: &Context, request: Undo) -> Result<Reply> {
    let (mut transaction, steps) = begin(context, NotFound::NothingToUndo)?;
    let id = match request {
        Undo::LastTo(target) => {
            let found = transaction.find(Target::IdOrName(target));
            Some(
                found
                    .map(|record| record.label().id)
                    .or_else(|error| find_in_log(target, &steps, error))?,
            )
        }
        Undo::Last | Undo::LastOfConnection => None,
    };
    let is_ours = |step: &Step| {
        !matches!(request, Undo::LastOfConnection)
            || step.connection.as_ref().map(|theirs| &theirs.id)
                == context.connection.as_ref().map(|ours| &ours.id)
    };
    let nothing = match request {
        Undo::LastOfConnection => NotFound::NothingOfOursToUndo,
        Undo::Last | Undo::LastTo(_) => NotFound::NothingToUndo,
    };
    let index = steps
        .iter()
        .rposition(|step| {
            !step.is(Operation::Undo) && is_candidate(step, id.as_deref()) && is_ours(step)
        })
        .ok_or(Error::NotFound(nothing))?;
    let went_past_deletion = id.is_none()
        && steps[index + 1..]
            .iter()
            .filter(|step| is_ours(step))
            .flat_map(|step| &step.changes)
            .any(Change::is_forgotten);
    let (entries, restored) = take_back(&mut transaction, steps, index, id.as_deref())?;
    let whose = entries.first().map(|entry| Notice::TookBack {
        action: entry.action.clone(),
        via: entry.via,
        client: entry.client.clone(),
        at: entry.at,
    });
    let states = present_states(&entries, &restored);
    let reply = context.commit(
        transaction,
        Operation::Undo,
        ReplyKind::Undone(entries),
        restored,
    )?;
    Ok(reply
        .with_notices(whose)
        .with_notices(went_past_deletion.then_some(Notice::UndoWentPastDeletion))
        .with_notices(states))
}

/// Takes back the last undo, unless somebody has changed something since. A redo is a change like
/// any other, which an undo can take back.
pub fn redo(context: &Context) -> Result<Reply> {
    let (mut transaction, steps) = begin(context, NotFound::NothingToRedo)?;
    let is_in_the_way = |step: &Step| {
        step.via.is_person_or_agent() && !step.is(Operation::Undo) && !step.is(Operation::Redo)
    };
    let earliest = steps.iter().rposition(is_in_the_way).unwrap_or(0);
    let index = steps
        .iter()
        .rposition(|step| step.is(Operation::Undo) && is_candidate(step, None))
        .filter(|&index| index >= earliest)
        .ok_or(Error::NotFound(NotFound::NothingToRedo))?;
    let (entries, restored) = take_back(&mut transaction, steps, index, None)?;
    let states = present_states(&entries, &restored);
    let reply = context.commit(transaction, Operation::Redo, ReplyKind::Redone, restored)?;
    Ok(reply.with_notices(states))
}

/// Locks the store, and reads its change log. With no store, the error is `nothing`.
fn begin(context: &Context, nothing: NotFound) -> Result<(Transaction<'_>, Vec<Step>)> {
    // Taking the lock would make the folder.
    if !context.store.has_folder() {
        context.store.read(&context.clock)?;
        return Err(Error::NotFound(nothing));
    }
    let transaction = context.begin()?;
    Ok((
        transaction,
        context.store.change_log().read(context.clock.now)?,
    ))
}

/// Reverts the step at `index`, and marks it in the log. Returns what was taken back, and the
/// ticklers that are there afterwards.
fn take_back(
    transaction: &mut Transaction,
    mut steps: Vec<Step>,
    index: usize,
    id: Option<&str>,
) -> Result<(Vec<HistoryEntry>, Vec<Tickler>)> {
    let step = &mut steps[index];
    let chosen = changes_to_undo(step, id);
    let changes: Vec<&Change> = chosen.iter().map(|&index| &step.changes[index]).collect();
    let restored = revert(transaction, &changes)?;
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
    Ok((entries, restored))
}

/// Says what each tickler is now. The successor that goes with an undone completion needs no
/// mention.
fn present_states(entries: &[HistoryEntry], restored: &[Tickler]) -> Vec<Notice> {
    let kept: HashSet<&str> = restored
        .iter()
        .flat_map(|tickler| [Some(tickler.id.as_str()), tickler.series_id()])
        .flatten()
        .collect();
    let changes = entries.iter().map(|entry| &entry.change);
    let gone = changes.filter(|change| {
        !kept.contains(change.series.as_deref().unwrap_or(&change.id))
            && !kept.contains(change.id.as_str())
    });
    let present = restored
        .iter()
        .map(|tickler| Notice::IsNow(Box::new(tickler.clone())));
    let mut notices: Vec<Notice> = present
        .chain(gone.map(|change| Notice::IsGone(change.label())))
        .collect();
    let more = notices.drain(MAX_STATES_NAMED.min(notices.len())..).count();
    notices.extend(Notice::counted(more, Counted::MoreTakenBack));
    notices
}

fn is_candidate(step: &Step, id: Option<&str>) -> bool {
    let mut undoable = step.changes.iter().filter(|change| change.is_undoable());
    match id {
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

//! `undo` and `redo`: each undoes one step of the change log, unless a later change builds on it.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::fmt::Formatter;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::history::{HistoryEntry, find_in_log};
use super::{Context, history};
use crate::model::{ChangeId, Label, Tickler, TicklerId, Via};
use crate::render::page::PageLimits;
use crate::render::text::write_lines;
use crate::render::tickler::state;
use crate::render::{CommandResult, Form, Medium, Reply, Text};
use crate::store::change_log::{Change, Operation, RevertError, Step};
use crate::store::{Rewind, Target, Transaction};
use crate::time::{Clock, DATE_AND_TIME_FORMAT};
use crate::util::error::{Error, Result};
use crate::util::notice::Notice;
use crate::util::text::quote;

const MAX_STATES_NAMED: usize = 10;

/// What an undo says after a command that changed nothing.
pub const NOTHING_UNDONE: &str = "That command had changed nothing, so nothing was taken back.";

#[derive(Clone, Copy)]
pub enum Undo<'a> {
    /// The last that a person or an agent made.
    Last,
    /// The last that came through this request's MCP connection.
    LastOfConnection,
    /// The last to this tickler, whoever made it.
    LastTo(&'a str),
    /// The last that was made from a phone.
    LastOfPhone,
    /// The one with this id.
    Change(&'a str),
}

pub fn undo(context: &Context, request: Undo) -> Result<Reply<Undone>> {
    let (mut transaction, mut steps) = begin(context, UndoError::NothingToUndo)?;
    let id = match request {
        Undo::LastTo(target) => {
            let found = transaction.find(Target::IdOrName(target));
            let binned = transaction.find_in_bin(target).ok().flatten();
            let found = found
                .map(|record| record.label().id)
                .or_else(|error| binned.map(|tickler| tickler.id).ok_or(error));
            Some(found.or_else(|error| find_in_log(target, &steps, error))?)
        }
        _ => None,
    };
    let is_ours = |step: &Step| match request {
        Undo::Last | Undo::LastTo(_) => true,
        Undo::LastOfConnection => {
            let ours = context.connection.as_ref().map(|ours| ours.id.as_str());
            step.connection.as_ref().map(|theirs| theirs.id.as_str())
                == context.environment.run.as_deref().or(ours)
        }
        Undo::LastOfPhone => step.via == Via::Phone,
        Undo::Change(change) => step.id.as_deref() == Some(change.trim()),
    };
    let nothing = match request {
        Undo::LastOfConnection => UndoError::NothingOfOursToUndo,
        Undo::Change(change) => UndoError::NoSuchChange(change.to_owned()),
        Undo::Last | Undo::LastTo(_) | Undo::LastOfPhone => UndoError::NothingToUndo,
    };
    let is_named = matches!(request, Undo::Change(_));
    let Some(index) = steps.iter().rposition(|step| {
        (is_named || !step.is(Operation::Undo)) && is_candidate(step, id.as_ref()) && is_ours(step)
    }) else {
        // The log may have let go of a deletion that the bin still holds.
        let binned = id
            .map(|id| transaction.find_in_bin(&id))
            .transpose()?
            .flatten()
            .ok_or(Error::not_found(nothing))?;
        transaction.put(binned.clone());
        let state = current_state(&binned, &context.clock);
        return Ok(context
            .commit(transaction, Operation::Undo, Undone::Restored, vec![binned])?
            .with_notices([state]));
    };
    if steps[index].unchanged.is_some() {
        steps.remove(index);
        transaction.amend_log(steps);
        return context.commit(transaction, Operation::Undo, Undone::Nothing, Vec::new());
    }
    let went_past_deletion = id.is_none()
        && steps[index + 1..]
            .iter()
            .filter(|step| is_ours(step))
            .flat_map(|step| &step.changes)
            .any(Change::is_forgotten);
    let is_joined = |step: &&Step| id.is_none() && step.id.is_some() && step.id == steps[index].id;
    let first = index - steps[..index].iter().rev().take_while(is_joined).count();
    let (mut chosen, mut restored) = (Vec::new(), Vec::new());
    for index in (first..=index).rev() {
        let (changes, ticklers) = take_back(&mut transaction, &mut steps[index], id.as_ref())?;
        chosen.push((index, changes));
        restored.extend(ticklers);
    }
    let undone = chosen.iter().flat_map(|(index, changes)| {
        let step = &steps[*index];
        changes
            .iter()
            .map(move |&change| (step, &step.changes[change]))
    });
    let mut entries = undone
        .clone()
        .map(|(step, change)| HistoryEntry::new(step, change))
        .peekable();
    let whose = entries.peek().map(|entry| {
        let at = context
            .clock
            .local
            .wall(entry.at)
            .strftime(DATE_AND_TIME_FORMAT);
        let origin = history::display::origin(entry.via, entry.client.as_deref());
        let notice = Notice::new(format!(
            "Took back the change of {at} ({}), which {origin}.",
            entry.action
        ));
        // A person need not be told about their own change.
        let is_own = (entry.via == context.via && entry.via != Via::Mcp)
            || matches!(request, Undo::Change(_) | Undo::LastOfConnection);
        if is_own {
            notice.or_for_person(format!("Took back the change of {at}."))
        } else {
            notice
        }
    });
    let lines = entries
        .map(|entry| history::display::undone(&entry, &context.clock) + "\n")
        .collect();
    let states = current_states(undone.map(|(_, change)| change), &restored, &context.clock);
    transaction.amend_log(steps);
    let reply = context.commit(
        transaction,
        Operation::Undo,
        Undone::Changes(lines),
        restored,
    )?;
    Ok(reply
        .with_notices(whose)
        .with_notices(went_past_deletion.then(|| {
            Notice::new("A later deletion can no longer be undone, so this went further back.")
        }))
        .with_notices(states))
}

/// Undoes the last undo, unless somebody has changed something since. A redo is a change like any
/// other, so it can be undone.
pub fn redo(context: &Context) -> Result<Reply<Redone>> {
    let (mut transaction, mut steps) = begin(context, UndoError::NothingToRedo)?;
    let is_in_the_way = |step: &Step| {
        step.via.is_person_or_agent()
            && step.unchanged.is_none()
            && !step.is(Operation::Undo)
            && !step.is(Operation::Redo)
    };
    let earliest = steps.iter().rposition(is_in_the_way).unwrap_or(0);
    let index = steps
        .iter()
        .rposition(|step| step.is(Operation::Undo) && is_candidate(step, None))
        .filter(|&index| index >= earliest)
        .ok_or(Error::not_found(UndoError::NothingToRedo))?;
    let (changes, restored) = take_back(&mut transaction, &mut steps[index], None)?;
    let states = current_states(
        changes
            .into_iter()
            .map(|change| &steps[index].changes[change]),
        &restored,
        &context.clock,
    );
    transaction.amend_log(steps);
    let reply = context.commit(transaction, Operation::Redo, Redone, restored)?;
    Ok(reply.with_notices(states))
}

/// Gives consecutive changes one id, so that one undo takes them all back. Returns that id.
pub fn join_changes(context: &Context, changes: &[ChangeId]) -> Result<Option<ChangeId>> {
    let [first, _, ..] = changes else {
        return Ok(changes.first().cloned());
    };
    let (mut transaction, mut steps) = begin(context, UndoError::NothingToUndo)?;
    for step in steps
        .iter_mut()
        .filter(|step| step.id.as_ref().is_some_and(|id| changes.contains(id)))
    {
        step.id = Some(first.clone());
    }
    transaction.amend_log(steps);
    // As a person's command, this would itself be a step that has changed nothing.
    transaction.commit(Via::Tickler, Operation::Edit)?;
    Ok(Some(first.clone()))
}

/// Locks the store, and reads its change log. With no store, the error is `nothing`.
fn begin(context: &Context, nothing: UndoError) -> Result<(Transaction<'_>, Vec<Step>)> {
    // Taking the lock would make the directory.
    if !context.store.has_dir() {
        context.store.read(&context.clock)?;
        return Err(Error::not_found(nothing));
    }
    let transaction = context.begin()?;
    Ok((
        transaction,
        context.store.change_log().read(&context.clock)?,
    ))
}

/// Reverts a step, and marks it as undone. Returns the indices of the changes that were undone, and
/// the ticklers that are there afterwards.
fn take_back(
    transaction: &mut Transaction,
    step: &mut Step,
    id: Option<&TicklerId>,
) -> Result<(Vec<usize>, Vec<Tickler>)> {
    // A successor comes again with the next completion, and an import has its source.
    if ![Operation::Create, Operation::Restore, Operation::Undo]
        .into_iter()
        .any(|operation| step.is(operation))
    {
        transaction.skip_bin();
    }
    let chosen = changes_to_undo(step, id);
    let changes: Vec<&Change> = chosen.iter().map(|&index| &step.changes[index]).collect();
    let changes = transaction.revert_archived(changes)?;
    let restored = revert(transaction, &changes, step.at())?;
    for raw in step.discarded.drain(..) {
        transaction.restore_unusable(raw);
    }
    for &index in &chosen {
        step.changes[index].undone = true;
    }
    Ok((chosen, restored))
}

/// Says what each tickler is now. The successor that goes with an undone completion needs no
/// mention.
fn current_states<'a>(
    changes: impl Iterator<Item = &'a Change>,
    restored: &[Tickler],
    clock: &Clock,
) -> Vec<Notice> {
    let kept: HashSet<&TicklerId> = restored
        .iter()
        .flat_map(|tickler| [Some(&tickler.id), tickler.series_id()])
        .flatten()
        .collect();

    let gone = changes.filter(|change| {
        !kept.contains(change.series.as_ref().unwrap_or(&change.id)) && !kept.contains(&change.id)
    });
    let current = restored.iter().map(|tickler| current_state(tickler, clock));
    let mut all =
        current.chain(gone.map(|change| Notice::new(format!("{} is now gone.", change.label()))));
    let mut notices: Vec<Notice> = all.by_ref().take(MAX_STATES_NAMED).collect();
    notices.extend(Notice::counted(
        all.count(),
        "more [was|were] changed back.",
    ));
    notices
}

fn current_state(tickler: &Tickler, clock: &Clock) -> Notice {
    Notice::new(format!(
        "{} is now {}.",
        tickler.label(),
        state(tickler, clock)
    ))
}

fn is_candidate(step: &Step, id: Option<&TicklerId>) -> bool {
    if let Some(unchanged) = &step.unchanged {
        return id.is_none_or(|id| unchanged.contains(id));
    }
    let mut undoable = step.changes.iter().filter(|change| change.is_undoable());
    match id {
        Some(id) => undoable.any(|change| change.id == *id),
        None => {
            step.via.is_person_or_agent()
                && (undoable.next().is_some() || !step.discarded.is_empty())
        }
    }
}

/// Returns the indices of the changes to undo. A sync is many people's changes at once, so of a
/// sync only those to the tickler `id` and its series are undone.
fn changes_to_undo(step: &Step, id: Option<&TicklerId>) -> Vec<usize> {
    let is_target = |change: &Change| Some(&change.id) == id;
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

/// Reverts changes that were made at the time `at`. What has lapsed since is no obstacle.
fn revert(
    transaction: &mut Transaction,
    changes: &[&Change],
    at: Timestamp,
) -> Result<Vec<Tickler>> {
    let not_live = changes
        .iter()
        .map(|change| &change.id)
        .filter(|id| transaction.get(id).is_none());
    transaction.load_archived_ids(&not_live.map(|id| &**id).collect())?;
    let is_creation: HashMap<&TicklerId, bool> = changes
        .iter()
        .map(|change| (&change.id, change.before.is_none()))
        .collect();
    let rewind = Rewind::of_each(&transaction.all(), |lapsed| {
        is_creation
            .get(&lapsed.id)
            .is_some_and(|&is_creation| is_creation || lapsed.finished_at() > at)
    });
    transaction.rewind(&rewind);
    let mut restored = Vec::new();
    let mut removed = Vec::new();
    for change in changes {
        let earlier = change
            .revert(transaction.get(&change.id), transaction.clock())
            .map_err(|obstacle| Error::refused(UndoError::CannotUndo(change.label(), obstacle)))?;
        match earlier {
            Some(tickler) => restored.push(tickler),
            None => removed.push(change.id.clone()),
        }
    }
    transaction.remove(&removed);
    for tickler in &restored {
        transaction.put(tickler.clone());
    }
    transaction.let_time_pass(&[rewind]);
    Ok(restored
        .iter()
        .filter_map(|tickler| transaction.get(&tickler.id))
        .cloned()
        .collect())
}

/// Why nothing was undone.
#[derive(Clone, Debug, thiserror::Error)]
pub enum UndoError {
    #[error("there is nothing to undo")]
    NothingToUndo,
    #[error("cannot undo the change {}: it was already undone, or is too old", quote(.0))]
    NoSuchChange(String),
    #[error(
        "this server has made no change that can be undone\n\
         hint: give an id to undo the last change to that tickler"
    )]
    NothingOfOursToUndo,
    #[error("there is nothing to redo\nhint: an undo can be taken back only until the next change")]
    NothingToRedo,
    #[error("cannot undo the change to {0}: {1}. Nothing was changed\nhint: edit it by hand")]
    CannotUndo(Label, RevertError),
}

/// The result of `undo`: what was undone. The reply's ticklers are those that are there afterwards.
pub enum Undone {
    /// What was undone, a line for each tickler. With none, an unusable record was put back.
    Changes(String),
    /// A tickler came back from the bin.
    Restored,
    /// The command before had changed nothing.
    Nothing,
}

impl Undone {
    fn lines(&self) -> Vec<&str> {
        match self {
            Self::Changes(lines) if lines.is_empty() => vec!["the deletion of an unusable record."],
            Self::Changes(lines) => lines.lines().collect(),
            Self::Restored => vec!["the deletion."],
            Self::Nothing => Vec::new(),
        }
    }
}

impl CommandResult for Undone {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        match text.medium {
            _ if matches!(self, Self::Nothing) => writeln!(out, "{NOTHING_UNDONE}"),
            // The notes say all that a person needs.
            Medium::Terminal if !text.reply.notices.is_empty() => Ok(()),
            _ => write_lines(out, &self.lines(), |line| format!("Undid {line}")),
        }
    }

    fn form(&self) -> Form {
        Form::Changed
    }

    fn json(&self, _clock: &Clock) -> Value {
        json!({ "undone": self.lines() })
    }

    fn cut_to(&mut self, _limits: &PageLimits) -> Option<Notice> {
        if let Self::Changes(lines) = self {
            *lines = lines.split_inclusive('\n').take(MAX_STATES_NAMED).collect();
        }
        None
    }
}

/// The result of `redo`. The reply's ticklers are those that are there afterwards.
pub struct Redone;

impl CommandResult for Redone {
    fn write(&self, out: &mut Formatter, _text: &Text) -> fmt::Result {
        writeln!(out, "Redid what the last undo took back.")
    }

    fn form(&self) -> Form {
        Form::Changed
    }
}

//! `history`: what was changed, when and through what.

pub mod display;

use std::collections::HashSet;

use jiff::Timestamp;

use super::context::Context;
use crate::model::{TicklerId, Via};
use crate::render::Reply;
use crate::store::change_log::{Change, Operation, Step};
use crate::store::{MIN_PREFIX_CHARS, Target, could_be_name, has_words};
use crate::util::error::{Error, Field, Result};
use crate::util::text::quote;

pub struct History(pub Vec<HistoryEntry>);

pub struct HistoryEntry {
    pub at: Timestamp,
    pub via: Via,
    /// The name of the MCP client, if the change came through one that gave a name.
    pub client: Option<String>,
    pub action: Operation,
    pub change: Change,
}

impl HistoryEntry {
    pub(super) fn new(step: &Step, change: &Change) -> Self {
        Self {
            at: step.at(),
            via: step.via,
            client: step
                .connection
                .as_ref()
                .and_then(|connection| connection.client.clone()),
            action: step.action,
            change: change.clone(),
        }
    }
}

/// Returns the logged changes, the newest first. With a `target`, it returns only that tickler's.
pub fn history(context: &Context, target: Option<&str>) -> Result<Reply<History>> {
    let Context { store, clock, .. } = context;
    let steps = store.change_log().read(clock)?;
    let id = match target {
        None => None,
        Some(target) => {
            let found = store.find(&store.read(clock)?, Target::IdOrName(target), clock);
            Some(
                found
                    .map(|tickler| tickler.id)
                    .or_else(|error| find_in_log(target, &steps, error))?,
            )
        }
    };
    let mut entries = Vec::new();
    for step in steps.iter().rev() {
        let changes = step
            .changes
            .iter()
            .filter(|change| id.as_ref().is_none_or(|id| *id == change.id));
        entries.extend(changes.map(|change| HistoryEntry::new(step, change)));
    }
    Ok(Reply {
        total: entries.len(),
        ..Reply::new(clock, History(entries), Vec::new())
    })
}

/// Returns the id that `target` stands for in the log, after a lookup in the store failed with
/// `store_error`. This finds a tickler that was deleted, and a finished one by its title.
pub(super) fn find_in_log(target: &str, steps: &[Step], store_error: Error) -> Result<TicklerId> {
    if !store_error.is_not_found() {
        return Err(store_error);
    }
    let target = target.trim();
    let prefix = target.to_lowercase();
    let mut newest_first = steps.iter().rev().flat_map(|step| &step.changes);
    let ids: HashSet<&TicklerId> = newest_first
        .clone()
        .map(|change| &change.id)
        .filter(|id| {
            ***id == *target || (target.len() >= MIN_PREFIX_CHARS && id.starts_with(&prefix))
        })
        .collect();
    if ids.len() > 1 {
        return Err(Error::input(
            Field::Id,
            HistoryError::AmbiguousInHistory {
                text: target.to_owned(),
                count: ids.len(),
            },
        ));
    }
    let id = ids.into_iter().next().or_else(|| {
        let change = newest_first
            .find(|change| could_be_name(target) && has_words(&change.title, target))?;
        Some(&change.id)
    });
    id.cloned().ok_or(store_error)
}

/// Why a text stands for no single tickler of the history.
#[derive(Clone, Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("{} matches {count} ids in the history\nhint: give more characters of the id", quote(.text))]
    AmbiguousInHistory { text: String, count: usize },
}

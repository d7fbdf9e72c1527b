//! `history`: what happened, when and through what.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{Context, Outcome, Reply};
use crate::model::change::{BOOKKEEPING, Via};
use crate::store::change_log::{Change, Step};
use crate::store::{Target, has_words};
use crate::support::error::{Error, Result};
use crate::support::json::Members;
use crate::support::text::quote;

/// What one step did to one tickler.
#[derive(Debug, PartialEq)]
pub struct Event {
    pub at: Timestamp,
    pub via: Via,
    pub action: String,
    /// Both empty for one that was deleted for good.
    pub id: String,
    pub title: String,
    pub effect: Effect,
    pub is_undone: bool,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Made,
    Removed,
    Changed { before: Members, after: Members },
}

impl Event {
    pub(super) fn of(step: &Step, change: &Change) -> Self {
        let effect = match (change.before.clone(), change.after.clone()) {
            (Some(mut before), Some(mut after)) => {
                [&mut before, &mut after]
                    .into_iter()
                    .for_each(|side| side.retain(|name| !BOOKKEEPING.contains(&name)));
                Effect::Changed { before, after }
            }
            _ if change.is_creation() => Effect::Made,
            _ => Effect::Removed,
        };
        let (id, title) = (change.id.clone(), change.title.clone());
        Self {
            at: step.at,
            via: step.via,
            action: step.action.clone(),
            id,
            title,
            effect,
            is_undone: change.undone,
        }
    }
}

pub fn history(context: &Context, target: Option<&str>) -> Result<Reply> {
    let steps = context.store.change_log().read(context.clock.now)?;
    let in_store = |target: &str| {
        Ok(context.store.read_one(&context.clock, Target::IdOrName(target))?.document.ticklers.remove(0).id)
    };
    let id = target.map(|target| identify(target, &steps, in_store(target))).transpose()?;
    let changes = steps.iter().rev().flat_map(|step| step.changes.iter().map(move |change| (step, change)));
    let wanted = changes.filter(|(_, change)| id.as_ref().is_none_or(|id| *id == change.id));
    let events: Vec<Event> = wanted.map(|(step, change)| Event::of(step, change)).collect();
    Ok(Reply { total: events.len(), ..Reply::new(&context.clock, Outcome::History(events), Vec::new()) })
}

/// The id that `target` stands for. What is no longer in the store, or no longer pending, is looked for
/// in the log.
pub(super) fn identify(target: &str, steps: &[Step], in_store: Result<String>) -> Result<String> {
    let Err(Error::NotFound(_)) = in_store else { return in_store };
    let (target, changes) = (target.trim(), steps.iter().rev().flat_map(|step| &step.changes));
    let starts = |change: &&Change| {
        change.id == target || (target.len() >= 4 && change.id.starts_with(&target.to_lowercase()))
    };
    let ids: HashSet<&String> = changes.clone().filter(starts).map(|change| &change.id).collect();
    if ids.len() > 1 {
        return Err(Error::input(
            "id",
            format!("{} starts {} ids in the history; give more of one", quote(target), ids.len()),
        ));
    }
    let is_name = target.contains(|c: char| !c.is_ascii_hexdigit() && c != '-');
    let named = changes.filter(|change| is_name && has_words(&change.title, target)).map(|change| &change.id);
    ids.into_iter().chain(named).next().cloned().map_or(in_store, Ok)
}

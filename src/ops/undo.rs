//! `undo`: takes back one step of the log, as far as nothing has built on it.

use std::collections::HashSet;

use super::history::identify;
use super::{Context, Event, Outcome, Reply};
use crate::model::change::{BOOKKEEPING, FIRE_FIELDS, Via};
use crate::model::tickler::Tickler;
use crate::store::change_log::{Change, Step, UNDO, outline_of};
use crate::store::{Target, Transaction, record};
use crate::support::error::{Error, Parsed, Result};
use crate::support::json::Members;
use crate::support::text::{prefix, quote};
use crate::time::Clock;

pub fn undo(context: &Context, target: Option<&str>) -> Result<Reply> {
    let nothing = || {
        Error::NotFound(
            "there is nothing to undo; a deletion can be undone only until the next change".to_owned(),
        )
    };
    if !context.store.has_folder() {
        return context.store.read(&context.clock).and(Err(nothing()));
    }
    let mut transaction = context.begin()?;
    let mut steps = context.store.change_log().read(context.clock.now)?;
    let id = target
        .map(|target| {
            identify(target, &steps, transaction.find(Target::IdOrName(target)).map(|found| found.id()))
        })
        .transpose()?;

    let is_open = |change: &Change| !change.undone && !change.is_forgotten();
    let is_meant = |step: &Step| match &id {
        _ if step.action == UNDO => false,
        Some(id) => step.changes.iter().any(|change| change.id == *id && is_open(change)),
        None => {
            step.via.is_person_or_agent() && (step.changes.iter().any(is_open) || !step.discarded.is_empty())
        }
    };
    let index = steps.iter().rposition(is_meant).ok_or_else(nothing)?;
    let has_passed_a_deletion =
        id.is_none() && steps[index + 1..].iter().any(|step| step.changes.iter().any(Change::is_forgotten));

    // A sync is many people's changes at once, so only that tickler's, and its series', are taken back.
    let step = &mut steps[index];
    let series = step
        .changes
        .iter()
        .find(|change| Some(&change.id) == id.as_ref())
        .and_then(|change| change.series.clone());
    let belongs = |change: &Change| {
        step.via != Via::Sync
            || Some(&change.id) == id.as_ref()
            || (series.is_some() && change.series == series)
    };
    let chosen: Vec<usize> =
        (0..step.changes.len()).filter(|&n| is_open(&step.changes[n]) && belongs(&step.changes[n])).collect();
    let changes: Vec<&Change> = chosen.iter().map(|&n| &step.changes[n]).collect();
    let restored = take_back(&mut transaction, &changes, &context.clock)?;
    let events = changes.iter().map(|change| Event::of(step, change)).collect();
    std::mem::take(&mut step.discarded).into_iter().for_each(|raw| transaction.restore_unusable(raw));
    chosen.into_iter().for_each(|n| step.changes[n].undone = true);

    transaction.amend_log(steps);
    let passed = has_passed_a_deletion
        .then(|| "A later deletion can no longer be undone, so this went further back.".to_owned());
    Ok(context.commit(transaction, UNDO, Outcome::Undone(events), restored)?.with_notes(passed))
}

/// Returns the records that are there afterwards.
fn take_back(transaction: &mut Transaction, changes: &[&Change], clock: &Clock) -> Result<Vec<Tickler>> {
    let absent: HashSet<&str> =
        changes.iter().map(|change| change.id.as_str()).filter(|id| transaction.get(id).is_none()).collect();
    if !absent.is_empty() {
        transaction.consult_archive(|tickler| absent.contains(tickler.id.as_str()))?;
    }
    let (mut restored, mut removed) = (Vec::new(), Vec::new());
    for change in changes {
        let refuse = |cause: String| {
            let name = format!("{} ({})", quote(&change.title), prefix(&change.id, 8, |_| 1));
            Error::Refused(format!(
                "cannot undo the change to {name}: {cause}. Nothing was changed; edit it by hand"
            ))
        };
        match earlier_version(transaction.get(&change.id), change, clock).map_err(refuse)? {
            Some(tickler) => restored.push(tickler),
            None => removed.push(change.id.clone()),
        }
    }
    transaction.remove(&removed);
    restored.iter().for_each(|tickler| transaction.put(tickler.clone()));
    Ok(restored)
}

/// `None` if it was not there before the change.
fn earlier_version(present: Option<&Tickler>, change: &Change, clock: &Clock) -> Parsed<Option<Tickler>> {
    let read = |fields: Members| record::read_members(fields, clock);
    match (present, &change.before, &change.after) {
        (None, None, _) => Ok(None),
        (None, Some(before), None) => read(before.clone()).map(Some),
        (None, Some(_), Some(_)) => Err("it is no longer there".to_owned()),
        (Some(_), Some(_), None) => Err("a tickler with its id is there again".to_owned()),
        (Some(present), Some(before), Some(after)) => read(reverted(present, before, after)?).map(Some),
        (Some(present), None, made) => {
            let is_as_made = match made.clone().map(read).transpose()? {
                // A deadline that has passed adds a line to the log, which nobody would call a change.
                Some(made) if made.when.is_some() => {
                    Tickler { log: present.log.clone(), ..made }.content() == present.content()
                }
                Some(made) => made.content() == present.content(),
                None => Some(outline_of(present)) == change.outline && present.title == change.title,
            };
            if is_as_made { Ok(None) } else { Err("it has changed since it was made".to_owned()) }
        }
    }
}

/// `present` with the changed fields as they were `before`, but for a fire that has happened since.
fn reverted(present: &Tickler, before: &Members, after: &Members) -> Parsed<Members> {
    let mut fields = present.fields();
    let has_fired_since =
        fields.get("lastFiredAt").is_some_and(|last| after.get("lastFiredAt") != Some(last));
    for name in before.names_with(after) {
        let is_as_left = fields.get(name) == after.get(name) || fields.get(name) == before.get(name);
        if FIRE_FIELDS.contains(&name) && (has_fired_since || !is_as_left) {
            continue;
        }
        if !is_as_left && !BOOKKEEPING.contains(&name) {
            return Err(format!("its {name} has changed since"));
        }
        fields.put(name, before.raw(name));
    }
    Ok(fields)
}

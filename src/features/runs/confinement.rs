//! What a run may change in the store: its own tickler, and those that its series made.

use super::records;
use crate::commands::Context;
use crate::features::runs::RunChannels;
use crate::model::{Label, RunKey};
use crate::store::change_log::Connection;
use crate::store::{Store, Transaction};
use crate::time::Clock;
use crate::util::error::{Error, Result};

const MAX_CHANGES_LISTED: usize = 50;

/// Whether this process belongs to a run that may not change others' ticklers.
pub fn is_confined(context: &Context) -> bool {
    let edits_others = |key| {
        Some(
            context
                .config
                .run_channel(&records::load(&context.store, key)?.channel)?
                .edits_others,
        )
    };
    context
        .environment
        .run
        .as_ref()
        .is_some_and(|key| edits_others(key) != Some(true))
}

/// Inside a run, rejects changes that the run may not make, and marks new ticklers as created by
/// it.
pub fn confine(context: &Context, transaction: &mut Transaction) -> Result<()> {
    let Some(key) = context
        .environment
        .run
        .as_ref()
        .filter(|_| context.via.is_person_or_agent())
    else {
        return Ok(());
    };
    let assignment = key.assignment();
    let is_confined = is_confined(context);
    let mut made = Vec::new();
    for (before, after) in transaction.changes() {
        for tickler in before
            .into_iter()
            .chain(after)
            .filter(|tickler| tickler.assignment() != assignment)
        {
            super::approval::ensure_may_schedule(context, tickler)?;
        }
        match (before, after) {
            (Some(before), _)
                if is_confined
                    && before.assignment() != assignment
                    && before.provenance.made_by_run.as_ref() != Some(&assignment) =>
            {
                return Err(Error::refused(NotItsOwn(before.label())));
            }
            (None, Some(after))
                if after.assignment() != assignment
                    && after.series_id().is_none_or(|first| *first == after.id) =>
            {
                made.push(after.clone())
            }
            _ => {}
        }
    }
    for mut tickler in made {
        tickler.provenance.made_by_run = Some(assignment.clone());
        transaction.put(tickler);
    }
    transaction.set_connection(Some(Connection {
        id: key.to_string(),
        client: Some("a run".to_owned()),
    }));
    Ok(())
}

pub fn changes(store: &Store, key: &RunKey, clock: &Clock) -> Vec<String> {
    let steps = store.change_log().read(clock).unwrap_or_default();
    let its_own = steps.iter().filter(|step| {
        step.connection
            .as_ref()
            .is_some_and(|connection| connection.id == **key)
    });
    let mut lines: Vec<String> = its_own
        .flat_map(|step| {
            step.changes
                .iter()
                .map(|change| format!("{} {}", step.action, change.label()))
        })
        .collect();
    let more = lines.drain(MAX_CHANGES_LISTED.min(lines.len())..).count();
    lines.extend((more > 0).then(|| format!("and {more} more, which `tickler history` shows")));
    lines
}

#[derive(Debug, thiserror::Error)]
#[error(
    "a run may change only its own tickler and those that its series made, and {0} is neither\n\
     hint: say in the result what should change. edit_others = true on its channel would allow \
     this"
)]
struct NotItsOwn(Label);

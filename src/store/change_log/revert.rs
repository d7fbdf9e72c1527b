//! Working out what a tickler was before a logged change.

use super::step::{Change, Outline};
use crate::model::Tickler;
use crate::store::fields::{self, FieldKind, LAST_FIRED_AT, LOG};
use crate::store::record::NoteRecord;
use crate::store::{RecordError, lenient};
use crate::time::Clock;
use crate::util::json::JsonObject;

impl Change {
    /// Returns the `current` tickler with this change undone, or `None` if it was not there before.
    /// A later change that builds on this one is an obstacle.
    pub fn revert(
        &self,
        current: Option<&Tickler>,
        clock: &Clock,
    ) -> Result<Option<Tickler>, RevertError> {
        match (current, &self.before, &self.after) {
            (None, None, _) => Ok(None),
            (None, Some(before), None) => read(before.parse(), clock).map(Some),
            (None, Some(_), Some(_)) => Err(RevertError::Gone),
            (Some(_), Some(_), None) => Err(RevertError::IdInUse),
            (Some(current), Some(before), Some(after)) => {
                let mut reverted = read(
                    revert_fields(current, &before.parse(), &after.parse())?,
                    clock,
                )?;
                // A fire since the change was for another due, and must not silence a later one.
                let due = reverted.due();
                if due != current.due() {
                    reverted
                        .progress
                        .fires
                        .last_at
                        .take_if(|fired_at| due > *fired_at);
                }
                Ok(Some(reverted))
            }
            (Some(current), None, _) if self.is_as_created(current, clock)? => Ok(None),
            (Some(_), None, _) => Err(RevertError::ChangedSinceCreation),
        }
    }

    fn is_as_created(&self, current: &Tickler, clock: &Clock) -> Result<bool, RevertError> {
        let Some(fields) = &self.after else {
            return Ok(
                self.outline == Some(Outline::of(current)) && self.title == current.content.title
            );
        };
        let mut created = read(fields.parse(), clock)?;
        // A deadline that passes adds a note to the log, which nobody would call a change.
        if created.timing.wait.is_some() {
            created.progress.log.clone_from(&current.progress.log);
        }
        Ok(created.has_same_content(current))
    }
}

/// Returns the `current` notes without those that the change added, and with those that it removed.
fn revert_notes(
    current: &JsonObject,
    before: &JsonObject,
    after: &JsonObject,
) -> Vec<NoteRecord<'static>> {
    let notes_in = |fields: &JsonObject| -> Vec<NoteRecord> {
        fields
            .get(LOG)
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default()
    };
    let mut notes = notes_in(current);
    for added in notes_in(after) {
        if let Some(index) = notes.iter().rposition(|note| *note == added) {
            notes.remove(index);
        }
    }
    notes.splice(..0, notes_in(before));
    notes.sort_by_key(NoteRecord::at);
    notes
}

fn read(fields: JsonObject, clock: &Clock) -> Result<Tickler, RevertError> {
    lenient::from_fields(fields, clock).map_err(|error| RevertError::Unreadable(Box::new(error)))
}

/// Returns the fields of `current`, with the changed ones as they were `before`. A fire that has
/// happened since is kept.
fn revert_fields(
    current: &Tickler,
    before: &JsonObject,
    after: &JsonObject,
) -> Result<JsonObject, RevertError> {
    let mut fields = fields::of(current);
    let has_fired_since = fields
        .get(LAST_FIRED_AT)
        .is_some_and(|last| after.get(LAST_FIRED_AT) != Some(last));
    for name in before.names_with(after) {
        let value = fields.get(name);
        let has_changed_since = value != after.get(name) && value != before.get(name);
        match FieldKind::of(name) {
            FieldKind::Fire if has_fired_since || has_changed_since => continue,
            FieldKind::Bookkeeping => {}
            FieldKind::Log => {
                fields.set(name, &revert_notes(&fields, before, after));
                continue;
            }
            _ if has_changed_since => return Err(RevertError::FieldChanged(name.to_owned())),
            _ => {}
        }
        fields.set_raw(name, before.raw(name));
    }
    Ok(fields)
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum RevertError {
    #[error("it is no longer there")]
    Gone,
    #[error("a tickler with its id is there again")]
    IdInUse,
    #[error("it has changed since it was made")]
    ChangedSinceCreation,
    #[error("its {0} has changed since")]
    FieldChanged(String),
    #[error("{0}")]
    Unreadable(Box<RecordError>),
}

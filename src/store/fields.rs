//! A tickler as its stored fields, which is how the change log and undo treat it.

use super::record::Record;
use crate::model::Tickler;
use crate::util::json::JsonObject;

/// The stored field that holds the time of the last change.
pub const UPDATED_AT: &str = "updatedAt";

/// The stored field that holds the time of the last fire.
pub const LAST_FIRED_AT: &str = "lastFiredAt";

/// The stored field that holds the notes.
pub const LOG: &str = "log";

/// What a stored field is about. A field that is not named in [`FieldKind::of`] is `Plain`.
#[derive(Clone, Copy, PartialEq)]
pub enum FieldKind {
    Log,
    Fire,
    Bookkeeping,
    Plain,
}

impl FieldKind {
    pub fn of(name: &str) -> Self {
        match name {
            LOG => Self::Log,
            LAST_FIRED_AT | "nagFireCount" => Self::Fire,
            _ if is_mark(name) => Self::Fire,
            UPDATED_AT | "editedAt" | "importedAt" | "cameBy" | "attachment" | "whenFolder"
            | "whenMainFolder" => Self::Bookkeeping,
            _ => Self::Plain,
        }
    }
}

/// Whether the field called `name` only records that somebody was told about the tickler, beside
/// its fires.
pub fn is_mark(name: &str) -> bool {
    matches!(name, "escalatedFor" | "warnedAt" | "missReported" | "claim")
}

/// Whether a change to the field called `name` is worth a line in `history`. The rest follow from
/// others.
pub fn is_shown_in_history(name: &str) -> bool {
    FieldKind::of(name) != FieldKind::Bookkeeping
        && !matches!(
            name,
            "completedAt"
                | "dueAsTyped"
                | "seriesId"
                | "day"
                | "undated"
                | "snoozeCount"
                | "firstDue"
                | "counted"
                | "unansweredBefore"
                | "passedSlots"
                | "projectRemote"
                | "warnedAt"
                | "missReported"
                | "claim"
        )
}

/// Returns the fields that `tickler` is stored with, except for those that are null.
pub fn of(tickler: &Tickler) -> JsonObject {
    Record::from(tickler).to_fields()
}

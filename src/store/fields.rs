//! A tickler as its stored fields, which is how the change log, undo and the merge treat it.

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
    Id,
    CreatedAt,
    Log,
    /// One of several fields that make sense only together.
    InGroup(Group),
    Fire,
    Bookkeeping,
    Plain,
}

/// Fields that make sense only together, so that a merge takes them all from one side.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    State,
    Due,
    Series,
    Condition,
}

impl FieldKind {
    /// Returns the kind of the stored field called `name`.
    pub fn of(name: &str) -> Self {
        match name {
            "id" => Self::Id,
            "createdAt" => Self::CreatedAt,
            LOG => Self::Log,
            "status" | "completedAt" | "skipped" | "superseded" | "ended" | "passedSlots" => {
                Self::InGroup(Group::State)
            }
            "due" | "allDay" | "day" | "undated" | "dueAsTyped" | "snoozeCount" | "firstDue"
            | "counted" | "unansweredBefore" => Self::InGroup(Group::Due),
            "recur" | "slot" | "seriesId" | "calendarUid" => Self::InGroup(Group::Series),
            "when" | "delay" | "whenMetAt" | "whenFailed" => Self::InGroup(Group::Condition),
            LAST_FIRED_AT | "nagFireCount" => Self::Fire,
            _ if is_mark(name) => Self::Fire,
            UPDATED_AT | "editedAt" | "importedAt" | "cameBy" | "whenFolder" | "whenMainFolder" => {
                Self::Bookkeeping
            }
            _ => Self::Plain,
        }
    }
}

impl Group {
    /// Returns the field that a message shows for the whole group.
    pub fn main_field(self) -> &'static str {
        match self {
            Self::State => "status",
            Self::Due => "due",
            Self::Series => "recur",
            Self::Condition => "when",
        }
    }
}

/// Whether the field called `name` only records that somebody was told of the tickler, beside its
/// fires.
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

/// Returns the fields that `tickler` is stored with, but for those that are null.
pub fn of(tickler: &Tickler) -> JsonObject {
    Record::from(tickler).to_fields()
}

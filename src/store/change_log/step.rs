//! One line of the change log.

use std::borrow::Cow;
use std::fmt;
use std::fmt::Formatter;
use std::ops::Not;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_with::skip_serializing_none;

use crate::model::{ChangeId, Label, Note, Tickler, TicklerId, Via};
use crate::store::fields::{self, FieldKind, LOG, UPDATED_AT};
use crate::store::instant::StoredInstant;
use crate::store::record::NoteRecord;
use crate::store::upgrade::FORMAT_VERSION;
use crate::util::digest::random_hex;
use crate::util::json::JsonObject;

/// A step that changes more ticklers than this keeps only the outline of those that it makes.
const MAX_KEPT_IN_FULL: usize = 100;
const CHANGE_ID_CHARS: usize = 12;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    Create,
    Edit,
    Complete,
    Skip,
    Snooze,
    Delete,
    Restore,
    Pause,
    Resume,
    Undo,
    Redo,
    Import,
    Merge,
    Sync,
    Fire,
    Advance,
    Escalate,
    Condition,
    Deadline,
    Run,
    Keep,
}

/// Displays the name that the log stores.
impl fmt::Display for Operation {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

/// The connection to an MCP client through which a change was made.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Connection {
    /// A random id, by which a server finds its own changes.
    pub id: String,
    /// The name that the client gave for itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub struct Step<C = Vec<Change>> {
    /// Serialized first: the age of the log is told from the first bytes of its file.
    at: StoredInstant,
    /// The version of the format that the changes' fields are in.
    pub(in crate::store) version: Option<i64>,
    /// A step of format 1 has none.
    pub id: Option<ChangeId>,
    pub via: Via,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connection: Option<Connection>,
    pub action: Operation,
    pub changes: C,
    /// The unusable records that the write deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub discarded: Vec<Box<RawValue>>,
    /// The ticklers of a command that changed nothing. An undo that follows it undoes nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchanged: Option<Vec<TicklerId>>,
}

struct AllChanges<I>(Vec<Change>, I);

impl<I: Iterator<Item = Change> + Clone> Serialize for AllChanges<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            self.0
                .iter()
                .map(Cow::Borrowed)
                .chain(self.1.clone().map(Cow::Owned)),
        )
    }
}

impl<C> Step<C> {
    pub fn at(&self) -> Timestamp {
        self.at.into()
    }
}

impl Step {
    pub(in crate::store) fn new<'a>(
        at: Timestamp,
        via: Via,
        operation: Operation,
        versions: impl ExactSizeIterator<Item = (Option<&'a Tickler>, Option<&'a Tickler>)>,
    ) -> Self {
        let in_full = versions.len() <= MAX_KEPT_IN_FULL;
        let changes = versions.filter_map(|versions| match versions {
            (None, None) => None,
            (None, Some(created)) => Some(Change::creation(created, in_full)),
            (Some(removed), None) => Some(Change::removal(removed)),
            (Some(before), Some(after)) => Change::edit(before, after, operation),
        });
        Self {
            at: at.into(),
            version: Some(FORMAT_VERSION),
            via,
            connection: None,
            action: operation,
            changes: changes.collect(),
            discarded: Vec::new(),
            unchanged: None,
            id: Some(random_hex()[..CHANGE_ID_CHARS].to_owned().into()),
        }
    }

    /// Returns the step for writing, with `more` changes that are never all in memory.
    pub(in crate::store) fn with_more(
        self,
        more: impl Iterator<Item = Change> + Clone,
    ) -> Step<impl Serialize> {
        let Self {
            at,
            version,
            id,
            via,
            connection,
            action,
            changes,
            discarded,
            unchanged,
        } = self;
        Step {
            at,
            version,
            id,
            via,
            connection,
            action,
            changes: AllChanges(changes, more),
            discarded,
            unchanged,
        }
    }

    pub fn is(&self, operation: Operation) -> bool {
        self.action == operation
    }

    /// Whether the write changed nothing that is logged.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.discarded.is_empty() && self.unchanged.is_none()
    }
}

/// Returns the notes that `tickler` has and `other` lacks, as the file has them.
fn notes_only_in<'a>(tickler: &'a Tickler, other: &Tickler) -> Vec<NoteRecord<'a>> {
    let mut notes: Vec<&Note> = tickler.progress.log.iter().collect();
    for shared in &other.progress.log {
        if let Some(index) = notes.iter().position(|note| *note == shared) {
            notes.remove(index);
        }
    }
    notes.into_iter().map(NoteRecord::from).collect()
}

/// The stored fields of one tickler that a write changed. A missing side means that the tickler did
/// not exist. For an edit, each side's log has only the notes that the other lacks.
///
/// The default value, with no id, is what stays of a tickler that was deleted permanently.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Change {
    pub id: TicklerId,
    pub title: String,
    pub series: Option<TicklerId>,
    pub before: Option<Fields>,
    pub after: Option<Fields>,
    /// Stands in for `after` when very many ticklers were made at once.
    pub(super) outline: Option<Outline>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub undone: bool,
}

/// Some stored fields, as one text. They are parsed only when they are needed, since a log may have
/// those of very many ticklers.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Fields(Box<RawValue>);

impl Fields {
    pub fn parse(&self) -> JsonObject {
        JsonObject::parse(self.text()).unwrap_or_default()
    }

    pub(in crate::store) fn text(&self) -> &str {
        self.0.get()
    }
}

impl From<&JsonObject> for Fields {
    fn from(object: &JsonObject) -> Self {
        Self(
            to_raw_value(object)
                .as_deref()
                .unwrap_or(RawValue::NULL)
                .to_owned(),
        )
    }
}

/// A tickler's due and its time of completion, in milliseconds. An undo tells by them whether the
/// tickler has changed.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(super) struct Outline(i64, i64);

impl Outline {
    pub(super) fn of(tickler: &Tickler) -> Self {
        Self(
            Timestamp::from(StoredInstant::from(tickler.due())).as_millisecond(),
            tickler
                .progress
                .state
                .finished_at()
                .map_or(0, Timestamp::as_millisecond),
        )
    }
}

impl Change {
    pub fn label(&self) -> Label {
        Label {
            id: self.id.clone(),
            title: self.title.clone(),
        }
    }

    pub fn is_removal(&self) -> bool {
        self.after.is_none() && self.outline.is_none()
    }

    /// Whether the change made a tickler, of which only the outline is kept.
    pub(in crate::store) fn is_outline(&self) -> bool {
        self.outline.is_some()
    }

    /// Whether all that is left of the change is that something was deleted.
    pub fn is_forgotten(&self) -> bool {
        self.id.is_empty()
    }

    /// Whether the change can still be undone.
    pub fn is_undoable(&self) -> bool {
        !self.undone && !self.is_forgotten()
    }

    fn of(tickler: &Tickler) -> Self {
        Self {
            id: tickler.id.clone(),
            title: tickler.content.title.clone(),
            series: tickler.series_id().cloned(),
            ..Self::default()
        }
    }

    pub(in crate::store) fn creation(tickler: &Tickler, in_full: bool) -> Self {
        Self {
            after: in_full.then(|| (&fields::of(tickler)).into()),
            outline: (!in_full).then(|| Outline::of(tickler)),
            ..Self::of(tickler)
        }
    }

    pub(in crate::store) fn removal(tickler: &Tickler) -> Self {
        Self {
            before: Some((&fields::of(tickler)).into()),
            ..Self::of(tickler)
        }
    }

    /// Returns `None` if the tickler only fired or was marked, which is not a change.
    fn edit(before: &Tickler, after: &Tickler, operation: Operation) -> Option<Self> {
        // A check after downtime marks thousands at once, which is seen without serializing them.
        let sent = |tickler: &Tickler| {
            (
                tickler.progress.fires.last_at,
                tickler.progress.fires.nag_count,
            )
        };
        if sent(before) == sent(after) && before.is_same_but_for_fires(after) {
            return None;
        }
        let mut old = fields::of(before);
        let mut new = fields::of(after);
        // An undo that brings an earlier fire back has not fired, and a redo must take it away again.
        let has_fired = after.progress.fires.last_at > before.progress.fires.last_at
            && !matches!(operation, Operation::Undo | Operation::Redo);
        let changed: Vec<String> = old
            .names_with(&new)
            .filter(|&name| name != UPDATED_AT && old.get(name) != new.get(name))
            .filter(|&name| !(has_fired && FieldKind::of(name) == FieldKind::Fire))
            .map(str::to_owned)
            .collect();
        if changed.iter().all(|name| fields::is_mark(name)) {
            return None;
        }
        let is_changed = |name: &str| changed.iter().any(|changed| changed == name);
        old.retain(is_changed);
        new.retain(is_changed);
        if is_changed(LOG) {
            old.set(LOG, &notes_only_in(before, after));
            new.set(LOG, &notes_only_in(after, before));
        }
        Some(Self {
            before: Some((&old).into()),
            after: Some((&new).into()),
            ..Self::of(after)
        })
    }
}

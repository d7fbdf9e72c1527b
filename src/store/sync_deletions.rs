//! The side file that lists the pending ticklers which syncs have deleted, until the user has been
//! told of them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::location::Store;
use crate::error::Result;
use crate::model::{Label, Tickler};

const FILE: &str = ".sync.deleted";
const LOCK: &str = ".sync.deleted.flock";
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
/// An entry stays until both readers have shown it, and most users have only one of them.
const MAX_ENTRIES: usize = 1000;

/// What shows the deletions. Each shows each of them once, since nobody may be reading the other.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reader {
    Check,
    Hook,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    id: String,
    title: String,
    unread_by: Vec<Reader>,
}

/// Adds deletions. This comes before the store is written, so that no crash leaves one untold.
pub fn add(store: &Store, deleted: &[Label]) -> Result<()> {
    if deleted.is_empty() {
        return Ok(());
    }
    update(store, |entries| {
        entries.retain(|entry| !deleted.iter().any(|label| label.id == entry.id));
        entries.drain(..entries.len().saturating_sub(MAX_ENTRIES));
        entries.extend(deleted.iter().map(|label| Entry {
            id: label.id.clone(),
            title: label.title.clone(),
            unread_by: vec![Reader::Check, Reader::Hook],
        }));
    })
}

/// Whether any deletion is listed.
pub(super) fn has_any(store: &Store) -> bool {
    store.side_file(FILE).path().exists()
}

/// Returns the deletions that `reader` has not shown, but for the ticklers that are back in
/// `present`.
pub fn unread(store: &Store, reader: Reader, present: &[Tickler]) -> Vec<Label> {
    let entries: Vec<Entry> = store.side_file(FILE).load().unwrap_or_default();
    entries
        .into_iter()
        .filter(|entry| entry.unread_by.contains(&reader))
        .filter(|entry| !present.iter().any(|tickler| tickler.id == entry.id))
        .map(|entry| Label {
            id: entry.id,
            title: entry.title,
        })
        .collect()
}

/// Records that `reader` has shown these deletions. If that fails, they are shown again.
pub fn mark_read(store: &Store, reader: Reader, shown: &[&Label]) {
    if shown.is_empty() {
        return;
    }
    let _ = update(store, |entries| {
        for entry in entries.iter_mut() {
            if shown.iter().any(|label| label.id == entry.id) {
                entry.unread_by.retain(|other| *other != reader);
            }
        }
        entries.retain(|entry| !entry.unread_by.is_empty());
    });
}

fn update(store: &Store, change: impl FnOnce(&mut Vec<Entry>)) -> Result<()> {
    // A holder that hangs must not keep a deletion from being noted, so the change goes on without
    // the lock.
    let _lock = store.side_file(LOCK).lock(LOCK_TIMEOUT)?;
    let file = store.side_file(FILE);
    let mut entries = file.load().unwrap_or_default();
    change(&mut entries);
    if entries.is_empty() {
        file.remove();
        return Ok(());
    }
    file.save(&entries)
}

//! The side file that lists the pending ticklers which syncs have deleted, until the user has been
//! told about them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::commands::Context;
use crate::features::sync::SyncConfig;
use crate::model::{Label, TicklerId};
use crate::store::Store;
use crate::util::error::Result;
use crate::util::notice::Notice;

const FILE: &str = ".sync.deleted";
const LOCK: &str = ".sync.deleted.flock";
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// An entry stays until both readers have shown it, and most users have only one of them.
const MAX_ENTRIES: usize = 1000;
const ON_A_PAGE: usize = 10;

/// What shows the deletions. Each shows each of them once, since nobody may be reading the other.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reader {
    Check,
    Hook,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    id: TicklerId,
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

/// The deletions that a reader has not shown yet.
pub struct Unread {
    pub named: Vec<Label>,
    /// How many more there are than a page holds.
    more: usize,
}

impl Unread {
    pub fn notices(&self) -> impl Iterator<Item = Notice> + use<> {
        let more = self.more;
        let rest = (more > 0).then(|| {
            Notice::inflected(
                more,
                "tickler(s). The next check names [it|them]",
                |words| {
                    format!(
                        "A sync deleted {more} more pending {words}, and so does `tickler history`."
                    )
                },
            )
        });
        self.named
            .clone()
            .into_iter()
            .map(deleted_by_sync_notice)
            .chain(rest)
    }
}

/// Returns the deletions that `reader` has not shown, except for the ticklers that are back. A page
/// gets a few at a time.
pub fn unread(context: &Context, reader: Reader, is_paged: bool) -> Unread {
    let file = SyncConfig::of(&context.config).map(|_| context.store.side_file(FILE));
    let mut entries: Vec<Entry> = file.and_then(|file| file.load()).unwrap_or_default();
    entries.retain(|entry| entry.unread_by.contains(&reader));
    // The caller may have read only the active ticklers.
    let snapshot = (!entries.is_empty())
        .then(|| context.store.read(&context.clock).ok())
        .flatten()
        .unwrap_or_default();
    let mut labels = entries
        .into_iter()
        .filter(|entry| {
            !snapshot
                .ticklers()
                .iter()
                .any(|tickler| tickler.id == entry.id)
        })
        .map(|entry| Label {
            id: entry.id,
            title: entry.title,
        });
    Unread {
        named: labels
            .by_ref()
            .take(if is_paged { ON_A_PAGE } else { usize::MAX })
            .collect(),
        more: labels.count(),
    }
}

/// Records that `reader` has shown these deletions. If that fails, they are shown again.
pub fn mark_read(store: &Store, reader: Reader, shown: &[Label]) {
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

pub fn forget(store: &Store, ids: &[TicklerId]) {
    store.side_file(FILE).remove_if_it_names(ids);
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

pub fn deleted_by_sync_notice(tickler: Label) -> Notice {
    Notice::new(format!(
        "A sync deleted {tickler}, since it was gone from the server. `tickler undo {}` \
             brings it back.",
        tickler.id.as_argument()
    ))
}

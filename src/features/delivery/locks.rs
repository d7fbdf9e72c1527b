//! Which process may send. One at a time holds the delivery lock. A pass that only waits for a slow
//! program gives that lock up, and leaves a note of what it is still sending.

use std::collections::HashSet;
use std::time::Duration;

use crate::store::{Lock, SideFile, Store};
use crate::util::digest::random_hex;
use crate::util::error::Result;

/// Takes the lock that whoever starts a send must hold. Returns `None` if another process still
/// holds it after `timeout`.
pub fn delivery_lock(store: &Store, timeout: Duration) -> Result<Option<Lock>> {
    store.side_file(".deliver.flock").lock(timeout)
}

/// Takes the lock that a watcher holds, from before it has the delivery lock.
pub fn watch_lock(store: &Store) -> Result<Option<Lock>> {
    store.side_file(".watch.flock").lock(Duration::ZERO)
}

/// Tells other processes which ticklers this one is sending, until it is dropped or this process
/// dies.
pub struct SendingNote {
    ids: SideFile,
    lock_file: SideFile,
    lock: Option<Lock>,
}

impl SendingNote {
    /// Writes the note. The caller must hold the delivery lock.
    pub fn write(store: &Store, ids: &[&str]) -> Result<Self> {
        let name = random_hex();
        let lock_file = note_file(store, &name, "flock");
        let note = Self {
            ids: note_file(store, &name, "json"),
            lock: lock_file.lock(Duration::ZERO)?,
            lock_file,
        };
        note.ids.save(&ids)?;
        Ok(note)
    }
}

impl Drop for SendingNote {
    fn drop(&mut self) {
        self.ids.remove();
        self.lock = None;
        self.lock_file.remove();
    }
}

/// Returns the ids of the ticklers that other processes are sending, and removes the notes of dead
/// ones. The caller must hold the delivery lock, and have no note of its own.
pub fn sent_by_others(store: &Store) -> HashSet<String> {
    let mut ids = HashSet::new();
    for file in note_file(store, "any", "json").siblings() {
        if Lock::is_held(&file.path().with_extension("flock")) {
            ids.extend(file.load::<Vec<String>>().unwrap_or_default());
        } else {
            file.remove();
        }
    }
    ids
}

fn note_file(store: &Store, name: &str, extension: &str) -> SideFile {
    store.side_file(&format!(".sending/{name}.{extension}"))
}

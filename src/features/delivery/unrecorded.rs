//! Marks the messages that were sent while the store could not record it, so that the next pass
//! does not send them again.
//!
//! A mark is an empty file, which even a full disk has room for. Its time is that of the send.
//! If the store's directory is read-only, the marks go to the temporary directory.

use std::collections::HashSet;
use std::io;

use jiff::{SignedDuration, Timestamp};

use crate::store::{SideFile, Store};
use crate::time::system_time;
use crate::util::platform;

const PREFIX: &str = ".sent-";

/// A nag cannot count its fires in the meantime, so a message that stays unrecorded is repeated
/// after this long.
const HOLDS_FOR: SignedDuration = SignedDuration::from_hours(1);

/// Marks the message with this key, or takes its mark away. If that fails, it is merely repeated.
pub fn set(store: &Store, key: &str, is_unrecorded: bool, now: Timestamp) {
    if !is_unrecorded {
        return mark(store, key).remove();
    }
    let create = |file: SideFile| {
        platform::private_file()
            .create_new(true)
            .open(file.path())?
            .set_modified(system_time(now))
    };
    if create(mark(store, key)).is_err_and(|error| error.kind() != io::ErrorKind::AlreadyExists) {
        let _ = create(mark(store, key).in_temp_dir());
    }
}

/// Returns the keys of the marks that still hold, and removes the others.
pub fn keys(store: &Store, now: Timestamp) -> HashSet<String> {
    let beside_store = mark(store, "");
    let mut keys = keys_beside(&beside_store, now);
    // Anyone can write to the temporary directory, so it counts only when there is no other place.
    if store
        .path()
        .parent()
        .is_some_and(|dir| tempfile::tempfile_in(dir).is_err())
    {
        keys.extend(keys_beside(&beside_store.in_temp_dir(), now));
    }
    keys
}

fn keys_beside(any: &SideFile, now: Timestamp) -> HashSet<String> {
    let prefix = any.path().to_string_lossy();
    let key_of = |file: SideFile| {
        let key = file.path().to_str()?.strip_prefix(&*prefix)?.to_owned();
        let holds = now.duration_since(file.modified()?.try_into().ok()?).abs() < HOLDS_FOR;
        if !holds {
            file.remove();
        }
        holds.then_some(key)
    };
    any.siblings().filter_map(key_of).collect()
}

fn mark(store: &Store, key: &str) -> SideFile {
    store.side_file(&format!("{PREFIX}{key}"))
}

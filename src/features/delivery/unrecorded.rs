//! Marks the messages that were sent while the store could not record it, so that the next pass
//! does not send them again.
//!
//! A mark is an empty file, which even a full disk has room for. Its time is that of the send.

use std::collections::HashSet;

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
    let file = mark(store, key);
    if !is_unrecorded {
        return file.remove();
    }
    let _ = platform::private_file()
        .create_new(true)
        .open(file.path())
        .and_then(|file| file.set_modified(system_time(now)));
}

/// Returns the keys of the marks that still hold, and removes the others.
pub fn keys(store: &Store, now: Timestamp) -> HashSet<String> {
    let any = mark(store, "");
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

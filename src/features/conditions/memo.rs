//! What a test compares with, for a condition that waits for something new.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ConditionError;
use super::state::test_key;
use crate::model::{Condition, Tickler};
use crate::store::{SideFile, Store};
use crate::util::digest::hash;
use crate::util::error::Result;

/// A yearly run must still find what it saw last.
const KEPT_FOR: Duration = Duration::from_hours(400 * 24);

/// One file in `<store>.conditions/`.
#[derive(Clone, Debug)]
pub struct Memo {
    file: SideFile,
    /// When the wait began, if the file does not say.
    began: Timestamp,
}

#[derive(Default, Deserialize, Serialize)]
struct Content {
    since: Option<Timestamp>,
    /// What counts as known.
    known: Option<String>,
    /// What the last test saw. It stays news until it has been acted on.
    seen: Option<String>,
}

impl Memo {
    pub fn of_wait(tickler: &Tickler, store: &Store) -> Self {
        Self::named(&test_key(tickler), tickler, store)
    }

    /// Returns the memo that the runs of a series share.
    pub fn of_precondition(tickler: &Tickler, condition: &Condition, store: &Store) -> Self {
        Self::named(
            &hash(&format!("{} if {condition}", tickler.assignment())),
            tickler,
            store,
        )
    }

    fn named(key: &str, tickler: &Tickler, store: &Store) -> Self {
        Self {
            file: store.side_file(&format!(".conditions/{key}.json")),
            began: tickler.provenance.created_at.unwrap_or(tickler.last_edit()),
        }
    }

    /// Forgets what was seen, for a wait that begins `now`.
    pub fn begin(&self, now: Timestamp) -> Result<()> {
        self.file.expire_siblings(KEPT_FOR);
        self.file.save(&Content {
            since: Some(now),
            ..Content::default()
        })
    }

    pub fn since(&self) -> Timestamp {
        self.load().since.unwrap_or(self.began)
    }

    /// Records `seen`, and returns what is known. At the first test they are the same.
    pub fn compare(&self, seen: &str) -> Result<String, ConditionError> {
        let mut content = self.load();
        let known = content.known.get_or_insert_with(|| seen.to_owned()).clone();
        if content.seen.replace(seen.to_owned()).as_deref() != Some(seen) {
            self.file
                .save(&content)
                .map_err(|error| ConditionError::Unrecorded(error.to_string()))?;
        }
        Ok(known)
    }

    /// Takes what was seen last as known. If that fails, the same change is found again.
    pub fn accept(&self) {
        let content = self.load();
        if content.seen != content.known {
            let _ = self.file.save(&Content {
                known: content.seen.clone(),
                ..content
            });
        }
    }

    pub fn remove(&self) {
        self.file.remove();
    }

    fn load(&self) -> Content {
        self.file.load().unwrap_or_default()
    }
}

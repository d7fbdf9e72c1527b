//! What is remembered of each conversation, in a directory beside the store.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::arrivals::Told;
use crate::model::{Tickler, TicklerId};
use crate::store::{Lock, SideFile, Store};
use crate::util::digest::hash;
use crate::util::error::Result;

/// A conversation that is resumed after this long is told everything again.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

/// One conversation's files.
pub struct Session<'a> {
    store: &'a Store,
    /// A hash of the conversation's id, since that is someone else's text and becomes a file's
    /// name.
    key: String,
}

/// What a conversation has been told.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct SessionState {
    #[serde(rename = "heard")]
    pub told: Told,
    /// What the conversation will have been told, once its turn is known to have taken place.
    pub offered: Option<Told>,
    /// Whether the last event was the start that follows a clear.
    pub was_just_cleared: bool,
}

impl<'a> Session<'a> {
    /// Finds the files of the conversation with this id.
    pub fn new(store: &'a Store, id: &str) -> Self {
        Self::with_key(store, hash(id))
    }

    /// Like [`Self::new`], for an id that is hashed already.
    pub fn with_key(store: &'a Store, key: String) -> Self {
        Self { store, key }
    }

    /// Reads the conversation's state. A new conversation has been told nothing.
    pub fn load(&self) -> SessionState {
        self.file("json").load().unwrap_or_default()
    }

    /// Writes the conversation's state, and clears away the files of old conversations.
    pub fn save(&self, state: &SessionState) -> Result<()> {
        let file = self.file("json");
        file.expire_siblings(KEPT_FOR);
        file.save(state)
    }

    /// Records that the user has just written in this conversation. A failure only affects which
    /// conversation is woken.
    pub fn record_prompt(&self) {
        if self.store.has_dir() {
            let _ = self.file("prompted").touch();
        }
    }

    /// Returns when the user last wrote in this conversation.
    pub fn last_prompt(&self) -> Option<SystemTime> {
        self.file("prompted").modified()
    }

    /// Whether this conversation made `tickler`, before a clear or since.
    pub fn has_made(&self, tickler: &Tickler) -> bool {
        tickler
            .provenance
            .local_origin()
            .map(|origin| hash(&origin.session))
            .is_some_and(|maker| maker == self.key || self.earlier_keys().contains(&maker))
    }

    /// Leaves this conversation's work to the next one that the same `client` starts by a clear.
    pub fn hand_over(&self, client: &str) -> Result<()> {
        let mut keys = self.earlier_keys();
        keys.push(self.key.clone());
        Self::new(self.store, client).file("cleared").save(&keys)
    }

    /// Takes the work that [`Self::hand_over`] has left.
    pub fn take_over(&self, client: &str) -> Result<()> {
        let left = Self::new(self.store, client).file("cleared");
        left.load::<Vec<String>>()
            .map_or(Ok(()), |keys| self.file("earlier").save(&keys))?;
        left.remove();
        Ok(())
    }

    fn earlier_keys(&self) -> Vec<String> {
        self.file("earlier").load().unwrap_or_default()
    }

    /// Takes on the wake for the tickler's current arrival. Returns false if another conversation
    /// has. If that cannot be recorded, two wakes are better than none.
    pub fn claim_wake(&self, tickler: &Tickler) -> bool {
        wake_record(self.store, tickler)
            .create_new(&self.key)
            .unwrap_or(true)
    }

    /// Takes the right to wait for this conversation's wakes, unless another process has it.
    pub fn lock_for_waiting(&self) -> Result<Option<Lock>> {
        self.file("dismissed").remove();
        self.file("waiting").lock(Duration::ZERO)
    }

    /// Tells the process that waits for this conversation to end.
    pub fn dismiss_waiter(&self) {
        if Lock::is_held(self.file("waiting").path()) {
            let _ = self.file("dismissed").touch();
        }
    }

    /// Whether the process that waits for this conversation is to end.
    pub fn is_waiter_dismissed(&self) -> bool {
        self.file("dismissed").path().exists()
    }

    /// Whether this conversation was woken for the tickler's current arrival.
    pub fn was_woken_for(&self, tickler: &Tickler) -> bool {
        wake_record(self.store, tickler)
            .load::<String>()
            .is_some_and(|key| key == self.key)
    }

    fn file(&self, extension: &str) -> SideFile {
        self.store
            .side_file(&format!(".sessions/{}.{extension}", self.key))
    }
}

/// Returns the file that records which conversation was woken for the tickler's current arrival.
/// The process that creates the file does the waking.
pub fn wake_record(store: &Store, tickler: &Tickler) -> SideFile {
    store.side_file(&format!(".sessions/{}.woke", hash(&tickler.arrival())))
}

pub fn forget(store: &Store, ids: &[TicklerId]) {
    for file in store.side_file(".sessions/any").siblings() {
        file.remove_if_it_names(ids);
    }
}

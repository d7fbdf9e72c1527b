//! What is remembered of each conversation, in a folder beside the store.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::{Context, Heard};
use crate::model::tickler::Tickler;
use crate::store::{SideFile, Snapshot, Store};
use crate::support::digest::hash;
use crate::support::error::Result;

/// A conversation that is resumed after this is told everything again.
const MEMORY_SPAN: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct Session {
    store: Store,
    /// Hashed, because the id is someone else's text and becomes a file's name.
    name: String,
}

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Memory {
    pub heard: Heard,
    /// What it will have heard, once its turn is known to have taken place.
    pub offered: Option<Heard>,
}

impl Session {
    pub fn new(context: &Context, id: &str) -> Self {
        Self::named(&context.store, hash(id))
    }

    pub(super) fn named(store: &Store, name: String) -> Self {
        Self { store: store.clone(), name }
    }

    fn file(&self, ending: &str) -> SideFile {
        self.store.side_file(&format!(".sessions/{}.{ending}", self.name))
    }

    pub fn recall(&self) -> Memory {
        self.file("json").load().unwrap_or_default()
    }

    pub fn remember(&self, memory: &Memory) -> Result<()> {
        self.file("json").expire_siblings(MEMORY_SPAN);
        self.file("json").save(memory)
    }

    /// Where there is no store, nothing is made. A failure costs only the choice of whom to wake.
    pub fn note_prompt(&self) {
        if self.store.has_folder() {
            let _ = self.file("prompted").touch();
        }
    }

    pub(super) fn last_prompt(&self) -> Option<SystemTime> {
        self.file("prompted").written()
    }

    /// Counts as heard what woke this conversation.
    pub fn add_wakes(&self, context: &Context, snapshot: &Snapshot, heard: &mut Heard) {
        for tickler in
            snapshot.document.ticklers.iter().filter(|tickler| tickler.awaits_agent(context.clock.now))
        {
            let arrival = tickler.arrival();
            if !heard.arrivals.contains(&arrival)
                && wake_record(&self.store, tickler).load() == Some(self.name.clone())
            {
                heard.arrivals.insert(arrival);
            }
        }
    }
}

/// Whoever makes this file announces the arrival. It holds their session's name.
pub(super) fn wake_record(store: &Store, tickler: &Tickler) -> SideFile {
    store.side_file(&format!(".sessions/{}.woke", hash(&tickler.arrival())))
}

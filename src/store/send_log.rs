//! What `deliver` remembers between runs: how long a service asked it to wait, and what went wrong.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Store;
use crate::model::channel::Channel;
use crate::model::tickler::Tickler;
use crate::support::error::Result;

const SUFFIX: &str = ".deliver.json";
/// Anything longer is a wrong clock or a wrong server, and must not silence a channel.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(24);

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct SendLog {
    /// By channel.
    waits: BTreeMap<String, Timestamp>,
    /// By [`Tickler::fire_key`], so that a failure is forgotten with the fire that it belongs to.
    failures: BTreeMap<String, Failure>,
}

#[derive(Deserialize, Serialize)]
pub struct Failure {
    pub at: Timestamp,
    pub error: String,
    pub attempts: u32,
}

impl SendLog {
    pub fn load(store: &Store) -> Self {
        store.side_file(SUFFIX).load().unwrap_or_default()
    }

    /// The caller holds the delivery lock.
    pub fn save(&self, store: &Store) -> Result<()> {
        store.side_file(SUFFIX).save(self)
    }

    pub fn wait_for(&self, channel: &Channel, now: Timestamp) -> Option<Timestamp> {
        let until = *self.waits.get(channel.name())?;
        (until > now && until.duration_since(now) <= LONGEST_WAIT).then_some(until)
    }

    pub fn start_wait(&mut self, channel: &Channel, now: Timestamp, length: SignedDuration) {
        self.waits
            .insert(channel.name().to_owned(), now.checked_add(length.min(LONGEST_WAIT)).unwrap_or(now));
    }

    pub fn failure_of(&self, tickler: &Tickler) -> Option<&Failure> {
        self.failures.get(&tickler.fire_key())
    }

    pub fn record_failure(&mut self, tickler: &Tickler, at: Timestamp, error: &str) {
        let attempts = self.failure_of(tickler).map_or(0, |failure| failure.attempts).saturating_add(1);
        self.failures.insert(tickler.fire_key(), Failure { at, error: error.to_owned(), attempts });
    }

    /// Drops the waits that are over, and the failures of all but the fires that are still `unsent`.
    pub fn tidy<'a>(&mut self, now: Timestamp, unsent: impl IntoIterator<Item = &'a Tickler>) {
        self.waits.retain(|_, until| *until > now);
        let still = unsent.into_iter().filter_map(|tickler| self.failures.remove_entry(&tickler.fire_key()));
        self.failures = still.collect();
    }
}

//! What stays of a deleted tickler, so that a merge does not bring it back.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::model::{Tickler, TicklerId};
use crate::util::digest::hash;

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(90 * 24);

/// The time of each deletion, by a hash of the tickler's id.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Deletions(BTreeMap<String, Timestamp>);

impl Deletions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, id: &TicklerId) -> bool {
        self.time_of(id).is_some()
    }

    /// Whether this version of the tickler was deleted. A version that was changed or imported
    /// after the deletion was not.
    pub fn covers(&self, tickler: &Tickler) -> bool {
        self.time_of(&tickler.id)
            .is_some_and(|at| at >= last_activity(tickler))
    }

    /// Returns when the tickler with this id was deleted, if it was.
    pub(super) fn time_of(&self, id: &TicklerId) -> Option<Timestamp> {
        // A large import asks for every id, and hashing them all for nothing would be slow.
        if self.is_empty() {
            return None;
        }
        self.0.get(&hash(id)).copied()
    }

    /// Records a deletion at `at`, or later if that is needed to cover this version.
    pub(super) fn add(&mut self, tickler: &Tickler, at: Timestamp) {
        self.0
            .insert(hash(&tickler.id), at.max(last_activity(tickler)));
    }

    /// Forgets the deletion of `id`, and returns its time.
    pub(super) fn remove(&mut self, id: &TicklerId) -> Option<Timestamp> {
        self.time_of(id)?;
        self.0.remove(&hash(id))
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (hash, &at) in &other.0 {
            let latest = self.0.entry(hash.clone()).or_insert(at);
            *latest = at.max(*latest);
        }
    }

    pub(super) fn expire(&mut self, now: Timestamp) {
        self.0.retain(|_, at| now.duration_since(*at) <= KEPT_FOR);
    }
}

fn last_activity(tickler: &Tickler) -> Timestamp {
    tickler
        .last_edit()
        .max(tickler.provenance.imported_at.unwrap_or(Timestamp::MIN))
}

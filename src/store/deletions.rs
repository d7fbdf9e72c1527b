//! What stays of a deleted tickler: a hash of its id and the time, so that a merge does not bring it back.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::model::tickler::Tickler;
use crate::support::digest::hash;
use crate::time::Stamp;

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(90 * 24);

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Deletions(BTreeMap<String, Timestamp>);

impl Deletions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn time_of(&self, id: &str) -> Option<Timestamp> {
        if self.is_empty() { None } else { self.0.get(&hash(id)).copied() }
    }

    /// Whether this version of it was deleted. One that was changed or imported afterwards was not.
    pub fn covers(&self, tickler: &Tickler) -> bool {
        self.time_of(&tickler.id).is_some_and(|at| at >= last_sign_of_life(tickler))
    }

    pub(super) fn mark(&mut self, tickler: &Tickler, at: Timestamp) {
        self.0.insert(hash(&tickler.id), at.max(last_sign_of_life(tickler)));
    }

    pub(super) fn lift(&mut self, id: &str) -> Option<Timestamp> {
        if self.is_empty() { None } else { self.0.remove(&hash(id)) }
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        for (hash, &at) in &other.0 {
            self.0.entry(hash.clone()).and_modify(|ours| *ours = at.max(*ours)).or_insert(at);
        }
    }

    pub(super) fn expire(&mut self, now: Timestamp) {
        self.0.retain(|_, at| now.duration_since(*at) <= KEPT_FOR);
    }
}

fn last_sign_of_life(tickler: &Tickler) -> Timestamp {
    tickler.last_change().max(tickler.imported_at.map_or(Timestamp::MIN, Stamp::at))
}

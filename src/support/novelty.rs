//! Reporting a trouble when it begins, and not again while it lasts.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Novelty(BTreeSet<String>);

impl Novelty {
    /// Those of the `present` troubles that were not there last time.
    pub fn news(&mut self, mut present: Vec<String>) -> Vec<String> {
        let known = std::mem::replace(&mut self.0, present.iter().cloned().collect());
        present.retain(|trouble| !known.contains(trouble));
        present
    }
}

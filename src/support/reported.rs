//! Reporting a problem when it begins, and not again while it lasts.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The messages of the problems that have been reported and still hold.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Reported(BTreeSet<String>);

impl Reported {
    /// Takes all the problems that hold now, and returns those that did not hold last time.
    /// Problems are told apart by their `message`.
    pub fn keep_new<T>(&mut self, mut problems: Vec<T>, message: impl Fn(&T) -> String) -> Vec<T> {
        let known = std::mem::take(&mut self.0);
        problems.retain(|problem| {
            let message = message(problem);
            let is_known = known.contains(&message);
            self.0.insert(message) && !is_known
        });
        problems
    }
}

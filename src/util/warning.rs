//! Problems that are reported although a request succeeded.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::util::error::{Error, inline_hints};
use crate::util::notice::Notice;

/// A problem that may keep a reminder from arriving, with its fix if there is one. Warnings also go
/// to stderr, so that cron cannot miss them. The text is only for people.
#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    pub text: String,
}

impl Warning {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: inline_hints(&text.into()),
        }
    }
}

/// An error in something that a request could do without is a warning.
impl From<Error> for Warning {
    fn from(error: Error) -> Self {
        Self::new(error.to_string())
    }
}

/// A warning that is part of a result, as in `doctor`, does not go to stderr.
impl From<Warning> for Notice {
    fn from(warning: Warning) -> Self {
        Self::new(warning.text)
    }
}

/// The words of the warnings that have been reported and still hold.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Reported(BTreeSet<String>);

impl Reported {
    /// Takes all the warnings that hold now, and returns those that did not hold last time.
    pub fn keep_new(&mut self, mut warnings: Vec<Warning>) -> Vec<Warning> {
        let known = std::mem::take(&mut self.0);
        warnings.retain(|warning| {
            self.0.insert(warning.text.clone()) && !known.contains(&warning.text)
        });
        warnings
    }
}

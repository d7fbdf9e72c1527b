//! What is wrong although a request went through. The module that raises a warning defines it, with
//! its words.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::util::error::Error;
use crate::util::notice::Notice;

/// Something that may keep a reminder from arriving, and where there is one, its fix. Warnings go to
/// stderr too, so that cron cannot miss them. No code looks inside.
#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    pub text: String,
}

impl Warning {
    /// Makes a warning.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into() }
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

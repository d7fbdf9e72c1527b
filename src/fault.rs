//! What is wrong although a request went through. The module that raises a fault defines it, with
//! its words.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::notice::Notice;

/// Something that may keep a reminder from arriving, and where there is one, its mend. Faults go to
/// stderr too, so that cron cannot miss them. No code looks inside.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub text: String,
}

impl Fault {
    /// Makes a fault.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into() }
    }
}

/// An error in something that a request could do without is a fault.
impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::new(error.to_string())
    }
}

/// A fault that is part of a result, as in `doctor`, does not go to stderr.
impl From<Fault> for Notice {
    fn from(fault: Fault) -> Self {
        Self::new(fault.text)
    }
}

/// The words of the faults that have been reported and still hold.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Reported(BTreeSet<String>);

impl Reported {
    /// Takes all the faults that hold now, and returns those that did not hold last time.
    pub fn keep_new(&mut self, mut faults: Vec<Fault>) -> Vec<Fault> {
        let known = std::mem::take(&mut self.0);
        faults.retain(|fault| self.0.insert(fault.text.clone()) && !known.contains(&fault.text));
        faults
    }
}

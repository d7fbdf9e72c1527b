//! Whether a tickler is pending, and if not, how it ended.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Whether a tickler is pending or finished.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Pending,
    Finished {
        outcome: Outcome,
        /// Another program may have left the time out.
        at: Option<Timestamp>,
    },
}

/// How a tickler came to be finished.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Done,
    Skipped,
    /// It expired before anyone dealt with it.
    Missed,
    /// Its series went on by itself once it was sent, and nobody has said that it was done.
    Unanswered,
    /// Nobody completed it. It gave way to a later occurrence from another copy of the store.
    Superseded,
    /// Its run failed, or was cut off.
    Failed,
}

impl Outcome {
    /// Returns the name that files and replies use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Skipped => "skipped",
            Self::Missed => "missed",
            Self::Unanswered => "unanswered",
            Self::Superseded => "superseded",
            Self::Failed => "failed",
        }
    }
}

/// A state without its details, as files, replies and filters name it.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Pending,
    Done,
}

impl State {
    /// Returns the state without its details.
    pub fn status(self) -> Status {
        match self {
            Self::Pending => Status::Pending,
            Self::Finished { .. } => Status::Done,
        }
    }

    /// Returns how the tickler was finished, if it was.
    pub fn outcome(self) -> Option<Outcome> {
        match self {
            Self::Pending => None,
            Self::Finished { outcome, .. } => Some(outcome),
        }
    }

    /// Returns when the tickler was finished, if it was and the time is known.
    pub fn finished_at(self) -> Option<Timestamp> {
        match self {
            Self::Pending => None,
            Self::Finished { at, .. } => at,
        }
    }

    /// Whether the tickler was skipped.
    pub fn is_skipped(self) -> bool {
        self.outcome() == Some(Outcome::Skipped)
    }

    /// Whether the tickler gave way to a later occurrence.
    pub fn is_superseded(self) -> bool {
        self.outcome() == Some(Outcome::Superseded)
    }
}

impl Status {
    /// Reads a status by its name, in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        [Self::Pending, Self::Done]
            .into_iter()
            .find(|status| status.name().eq_ignore_ascii_case(text.trim()))
    }

    /// Returns the name that files and replies use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Done => "done",
        }
    }
}

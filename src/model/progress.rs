//! What has happened to a tickler so far.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Claim, Fires, Note};

/// How far a tickler has got: its state, what was sent, and its notes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub state: State,
    pub fires: Fires,
    pub log: Vec<Note>,
    /// For a finished occurrence, the number of later slots that it passed over. Those have no
    /// records of their own.
    pub passed_slots: u32,
    /// How many slots in a row went unanswered before this occurrence.
    pub unanswered_before: u32,
}

impl Progress {
    /// Whether the tickler's message still calls for an answer: it is pending, or was finished by
    /// nothing but that message.
    pub fn awaits_answer(&self) -> bool {
        matches!(self.state.outcome(), None | Some(Outcome::Unanswered))
    }

    /// Whether a person may still say what became of the tickler. That includes one that was
    /// missed, since they may have answered in time while this computer was off.
    pub fn can_be_answered(&self) -> bool {
        self.awaits_answer() || self.state.outcome() == Some(Outcome::Missed)
    }

    /// Whether the tickler was missed, and no check has said so.
    pub fn is_unreported_miss(&self) -> bool {
        self.state.outcome() == Some(Outcome::Missed) && !self.fires.is_miss_reported
    }

    /// Returns the tickler's claim, unless that has ended.
    pub fn claim(&self, now: Timestamp) -> Option<&Claim> {
        self.fires
            .claim
            .as_deref()
            .filter(|claim| claim.until > now)
    }

    pub fn reset_fires(&mut self) {
        self.fires.last_at = None;
        self.fires.nag_count = 0;
        self.fires.is_nag_stopped = false;
        self.fires.warned_at = None;
    }
}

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
    /// The occurrence was replaced by a later one from another copy of the store.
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

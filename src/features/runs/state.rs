//! The state of a run. These types are flattened into the run's JSON record.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Question, Run};

/// Whether a run is still going.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(untagged)]
pub enum RunState {
    Ended(RunEnd),
    Running {},
    /// The record says running, but its process has died. The next `deliver` ends the run.
    #[serde(skip)]
    Abandoned,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunEnd {
    pub ended_at: Timestamp,
    #[serde(flatten)]
    pub ending: Ending,
    /// Whether the store shows the result of the run.
    pub is_settled: bool,
    /// Whether this run's failure paused its series.
    pub has_paused_series: bool,
}

/// How a run ended. A `question` is what the run asked last.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(
    tag = "outcome",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
pub enum Ending {
    Done {},
    Failed {
        cause: String,
        retry_at: Option<Timestamp>,
        question: Option<Question>,
    },
    /// The process that watched the program died. Such a run is never retried, because its work
    /// may have been done.
    Unknown {},
    /// The program was not started, or not resumed.
    Skipped {
        cause: String,
        prevention: Option<Prevention>,
        question: Option<Question>,
    },
    Waiting {
        question: Question,
        answer_by: Timestamp,
        /// Whether the question has been reported to the user.
        is_asked: bool,
    },
    /// The question was answered, and a later run continues.
    Answered {
        question: Question,
    },
}

impl Ending {
    /// Returns the ending of a run that was never started.
    pub fn skipped(cause: String, prevention: Option<Prevention>) -> Self {
        Self::Skipped {
            cause,
            prevention,
            question: None,
        }
    }
}

/// What kept a run from starting, or from going on.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Prevention {
    /// Its condition did not hold by its deadline, or never can.
    Condition,
    /// The day's budget is spent. Only the first such run is reported.
    Budget { is_first: bool },
    /// Its tickler was finished, moved or deleted while it waited for an answer.
    Withdrawn,
}

/// A run's state without its details, as replies name it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RunOutcome {
    Running,
    Done,
    Failed,
    Unknown,
    Skipped,
    Waiting,
    Answered,
}

impl RunOutcome {
    /// Returns the name that files and replies use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
            Self::Skipped => "skipped",
            Self::Waiting => "waiting",
            Self::Answered => "answered",
        }
    }

    /// Whether the work may not have been done, although it should have been.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Unknown)
    }
}

impl Run {
    fn run_end(&self) -> Option<&RunEnd> {
        match &self.state {
            RunState::Ended(end) => Some(end),
            RunState::Running {} | RunState::Abandoned => None,
        }
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.run_end().map(|end| &end.ending)
    }

    pub fn outcome(&self) -> RunOutcome {
        match self.ending() {
            None if self.state == RunState::Abandoned => RunOutcome::Unknown,
            None => RunOutcome::Running,
            Some(Ending::Done {}) => RunOutcome::Done,
            Some(Ending::Failed { .. }) => RunOutcome::Failed,
            Some(Ending::Unknown {}) => RunOutcome::Unknown,
            Some(Ending::Skipped { .. }) => RunOutcome::Skipped,
            Some(Ending::Waiting { .. }) => RunOutcome::Waiting,
            Some(Ending::Answered { .. }) => RunOutcome::Answered,
        }
    }

    pub fn ended_at(&self) -> Option<Timestamp> {
        self.run_end().map(|end| end.ended_at)
    }

    pub fn is_settled(&self) -> bool {
        self.run_end().is_some_and(|end| end.is_settled)
    }

    pub fn has_paused_series(&self) -> bool {
        self.run_end().is_some_and(|end| end.has_paused_series)
    }

    /// Records that the store shows the result of this run, which must have ended.
    pub fn mark_settled(&mut self, has_paused_series: bool) {
        if let RunState::Ended(end) = &mut self.state {
            end.is_settled = true;
            end.has_paused_series |= has_paused_series;
        }
    }

    pub fn cause(&self) -> Option<&str> {
        match self.ending()? {
            Ending::Failed { cause, .. } | Ending::Skipped { cause, .. } => Some(cause),
            _ => None,
        }
    }

    pub fn retry_at(&self) -> Option<Timestamp> {
        match self.ending()? {
            Ending::Failed { retry_at, .. } => *retry_at,
            _ => None,
        }
    }

    pub fn prevention(&self) -> Option<Prevention> {
        match self.ending()? {
            Ending::Skipped { prevention, .. } => *prevention,
            _ => None,
        }
    }

    pub fn question(&self) -> Option<&Question> {
        match self.ending()? {
            Ending::Waiting { question, .. } | Ending::Answered { question } => Some(question),
            Ending::Failed { question, .. } | Ending::Skipped { question, .. } => question.as_ref(),
            Ending::Done {} | Ending::Unknown {} => None,
        }
    }

    pub fn answer_by(&self) -> Option<Timestamp> {
        match self.ending()? {
            Ending::Waiting { answer_by, .. } => Some(*answer_by),
            _ => None,
        }
    }
}

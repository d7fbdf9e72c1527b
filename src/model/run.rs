//! A run: one start of an agent's program for a tickler, and what came of it.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Channel, JobKey, Label, RunKey, Tickler, TicklerId};
use crate::support::digest::hash;
use crate::time::saturating_add;

/// A result whose last line is this is kept, and told to nobody.
pub const NOTHING_TO_REPORT: &str = "NOTHING_TO_REPORT";

/// The waits before the first, the second and each later retry.
const RETRY_WAITS: [SignedDuration; 3] = [
    SignedDuration::from_mins(5),
    SignedDuration::from_mins(15),
    SignedDuration::from_mins(30),
];

/// The record of one run. It is on disk before the program starts.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    /// The run's name. It follows from the job, the due and the attempt, so that no run can be
    /// claimed twice.
    pub key: RunKey,
    /// The [job](Tickler::job) that the run belongs to.
    pub job: JobKey,
    pub tickler_id: TicklerId,
    pub title: String,
    pub channel: Channel,
    /// The due that the tickler's schedule gave.
    pub due: Timestamp,
    /// How many attempts for this due came before.
    pub attempt: u32,
    /// Whether `tickler run` started it. Such a run moves nothing.
    pub is_manual: bool,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub outcome: RunOutcome,
    pub result: Option<String>,
    /// Why the run failed or was skipped, in words.
    pub cause: Option<String>,
    /// The cost in US dollars, if the program says.
    pub cost: Option<f64>,
    /// The command that resumes the run's conversation.
    pub resume: Option<String>,
    pub retry_at: Option<Timestamp>,
    /// How many later slots had passed when the run started. It stands for them too.
    pub passed_slots: usize,
    /// Whether the store shows what came of the run.
    pub is_settled: bool,
    /// Whether the run was the failure that paused its series.
    pub has_paused_series: bool,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RunOutcome {
    Running,
    Done,
    Failed,
    /// The process that watched the program died, so nobody knows how far it got.
    Unknown,
    /// The program was not started.
    Skipped,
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
        }
    }

    /// Whether the work may not have been done, although it should have been.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Unknown)
    }
}

impl Tickler {
    /// Returns the key that a one-off's runs share, or those of a whole series.
    pub fn job(&self) -> JobKey {
        hash(self.series_id().unwrap_or(&self.id)).into()
    }

    /// Returns the key of an attempt to run the tickler for its present due.
    pub fn run_key(&self, attempt: u32) -> RunKey {
        let due = self
            .schedule
            .due()
            .instant()
            .map_or(0, Timestamp::as_millisecond);
        format!("{}_{due}_{attempt}", self.job()).into()
    }
}

impl Run {
    /// Makes the record of a run that starts `now`.
    pub fn new(tickler: &Tickler, attempt: u32, now: Timestamp) -> Self {
        Self {
            key: tickler.run_key(attempt),
            job: tickler.job(),
            tickler_id: tickler.id.clone(),
            title: tickler.title.clone(),
            channel: tickler.channel.clone(),
            due: tickler.schedule.due().instant().unwrap_or(now),
            attempt,
            is_manual: false,
            started_at: now,
            ended_at: None,
            outcome: RunOutcome::Running,
            result: None,
            cause: None,
            cost: None,
            resume: None,
            retry_at: None,
            passed_slots: 0,
            is_settled: false,
            has_paused_series: false,
        }
    }

    /// Returns the id and the title that the tickler had.
    pub fn label(&self) -> Label {
        Label {
            id: self.tickler_id.clone(),
            title: self.title.clone(),
        }
    }

    /// Ends the run. A failure is tried again if fewer than `retries` attempts came before it. An
    /// unknown outcome never is, since the work may have been done.
    pub fn end(&mut self, outcome: RunOutcome, retries: u32, now: Timestamp) {
        self.outcome = outcome;
        self.ended_at = Some(now);
        if outcome == RunOutcome::Failed && self.attempt < retries && !self.is_manual {
            let wait = RETRY_WAITS[(self.attempt as usize).min(RETRY_WAITS.len() - 1)];
            self.retry_at = Some(saturating_add(now, wait));
        }
    }

    /// Whether the run went well, and asked that nobody be told.
    pub fn has_nothing_to_report(&self) -> bool {
        let last_line = self
            .result
            .as_deref()
            .and_then(|result| result.trim_end().lines().last());
        self.outcome == RunOutcome::Done
            && last_line
                .is_some_and(|line| line.trim_matches([' ', '\t', '*', '`']) == NOTHING_TO_REPORT)
    }

    /// Whether somebody must be told how the run ended.
    pub fn needs_report(&self) -> bool {
        self.outcome.is_failure()
            || (self.outcome == RunOutcome::Done && !self.has_nothing_to_report())
    }
}

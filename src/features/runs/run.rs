//! A run: one start of an agent's program for a tickler, and what came of it.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Decision, Exchange, Question, ToolCall};
use crate::model::{
    AssignmentKey, Channel, Label, REFERENCE_CHARS, Reference, RunKey, Tickler, TicklerId,
};
use crate::time::saturating_add;
use crate::util::digest::hash;

/// A result whose last line is this is kept, and told to nobody.
pub const NOTHING_TO_REPORT: &str = "NOTHING_TO_REPORT";

/// A result whose last line starts with this and a colon is a failure.
pub const FAILED: &str = "FAILED";

/// A result whose last line starts with this and a colon is a question.
pub const ASK: &str = "ASK";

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
    /// The run's name. It follows from the assignment, the due and the attempt, so that no run can
    /// be claimed twice.
    pub key: RunKey,
    /// The [assignment](Tickler::assignment) that the run belongs to.
    #[serde(rename = "job")]
    pub assignment: AssignmentKey,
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
    /// Why a skipped run did not start although it was meant to.
    pub prevention: Option<Prevention>,
    /// What the run asked before it ended.
    pub question: Option<Question>,
    /// When the question stops waiting for its answer.
    pub answer_by: Option<Timestamp>,
    /// Whether the question has been reported. The run stays open after that.
    #[serde(default)]
    pub is_asked: bool,
    #[serde(default)]
    pub conversation: RunConversation,
    /// What the run changed in the store, in words.
    #[serde(default)]
    pub changes: Vec<String>,
    /// The directory that it ran in, if its own was a worktree that is gone.
    pub moved_to: Option<PathBuf>,
}

/// What a run that goes on after an answer takes over from the one that asked.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct RunConversation {
    /// The program's own id for the conversation.
    pub session: Option<String>,
    pub exchanges: Vec<Exchange>,
    /// What the conversation has cost so far. Claude Code tells only that.
    pub cost: f64,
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

/// What the last line of a result says of the run.
#[derive(Debug, PartialEq)]
pub enum LastLine<'a> {
    NothingToReport,
    Failed(&'a str),
    Ask(&'a str),
    Ordinary,
}

impl<'a> LastLine<'a> {
    /// Reads the last line through a full stop, emphasis or backticks.
    pub fn of(result: &'a str) -> Self {
        let is_mark = |c: char| c.is_whitespace() || "*_`".contains(c);
        let line = result
            .lines()
            .map(|line| line.trim_matches(is_mark))
            .rfind(|line| !line.is_empty())
            .unwrap_or_default();
        let (word, rest) = line.split_once(':').unwrap_or((line, ""));
        match (
            word.trim_end_matches(|c| is_mark(c) || c == '.'),
            rest.trim_start_matches(is_mark),
        ) {
            (NOTHING_TO_REPORT, "") => Self::NothingToReport,
            (FAILED, reason) => Self::Failed(reason),
            (ASK, question) if !question.is_empty() => Self::Ask(question),
            _ => Self::Ordinary,
        }
    }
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
    /// The program has ended with a question.
    Waiting,
    /// That question has been answered, and a later run goes on.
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

impl Tickler {
    /// Returns the key that a one-off's runs share, or those of a whole series.
    pub fn assignment(&self) -> AssignmentKey {
        hash(self.series_id().unwrap_or(&self.id)).into()
    }

    /// Returns the key of an attempt to run the tickler for its current due.
    pub fn run_key(&self, attempt: u32) -> RunKey {
        let due = self
            .schedule
            .due()
            .instant()
            .map_or(0, Timestamp::as_millisecond);
        format!("{}_{due}_{attempt}", self.assignment()).into()
    }
}

impl RunKey {
    /// Returns the assignment that the run belongs to.
    pub fn assignment(&self) -> AssignmentKey {
        self.split('_').next().unwrap_or_default().to_owned().into()
    }
}

impl Run {
    /// Makes the record of a run that starts `now`.
    pub fn new(tickler: &Tickler, attempt: u32, now: Timestamp) -> Self {
        Self {
            key: tickler.run_key(attempt),
            assignment: tickler.assignment(),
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
            prevention: None,
            question: None,
            answer_by: None,
            is_asked: false,
            conversation: RunConversation::default(),
            changes: Vec::new(),
            moved_to: None,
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
        // A retry would ask again, or repeat a call that was allowed once.
        if outcome == RunOutcome::Failed
            && self.attempt < retries
            && !self.is_manual
            && self.conversation.exchanges.is_empty()
        {
            let wait = RETRY_WAITS[(self.attempt as usize).min(RETRY_WAITS.len() - 1)];
            self.retry_at = Some(saturating_add(now, wait));
        }
    }

    /// Whether the run went well, and asked that nobody be told.
    pub fn has_nothing_to_report(&self) -> bool {
        self.outcome == RunOutcome::Done
            && self.result.as_deref().map(LastLine::of) == Some(LastLine::NothingToReport)
    }

    /// Whether somebody must still be told how the run ended.
    pub fn needs_report(&self) -> bool {
        match self.outcome {
            RunOutcome::Failed | RunOutcome::Unknown => true,
            RunOutcome::Done => !self.has_nothing_to_report() || !self.changes.is_empty(),
            RunOutcome::Skipped => matches!(
                self.prevention,
                Some(Prevention::Condition | Prevention::Budget { is_first: true })
            ),
            RunOutcome::Waiting => !self.is_asked,
            RunOutcome::Running | RunOutcome::Answered => false,
        }
    }

    /// Whether the run is still for `tickler` as that now is.
    pub fn is_for(&self, tickler: &Tickler) -> bool {
        tickler.id == self.tickler_id
            && tickler.schedule.due() == self.due
            && tickler.channel == self.channel
    }

    /// Returns the name by which buttons and replies know the run's question.
    pub fn reference(&self) -> Reference {
        hash(&self.key)[..REFERENCE_CHARS].to_owned().into()
    }

    /// Returns the call that the user has allowed this run to make once.
    pub fn allowed_call(&self) -> Option<&ToolCall> {
        self.conversation
            .exchanges
            .last()
            .filter(|last| last.decision == Decision::Allow)?
            .question
            .call
            .as_ref()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::LastLine;
    use crate::testing::seeded;

    #[test]
    fn a_last_line_is_read_through_its_marks() {
        for result in [
            "a\n**NOTHING_TO_REPORT.**",
            "`NOTHING_TO_REPORT`.\n",
            "```\nNOTHING_TO_REPORT\n```",
        ] {
            assert_eq!(LastLine::of(result), LastLine::NothingToReport, "{result}");
        }
        assert_eq!(
            LastLine::of("**FAILED:** no login"),
            LastLine::Failed("no login")
        );
        assert_eq!(
            LastLine::of("_ASK: which one?_"),
            LastLine::Ask("which one?")
        );
        assert_eq!(
            LastLine::of("FAILED: one test\n3 FAILED: see above"),
            LastLine::Ordinary
        );
    }

    proptest! {
        #![proptest_config(seeded(200))]
        #[test]
        fn only_the_last_line_counts(earlier in "(?s).{0,30}") {
            let result = format!("{earlier}\nASK: why?");
            prop_assert_eq!(LastLine::of(&result), LastLine::Ask("why?"));
        }
    }
}

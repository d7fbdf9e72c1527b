//! A run: one start of an agent's program for a tickler, and what came of it.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::worktree::{Branch, Worktree};
use super::{Exchange, ToolCall};
use crate::features::runs::{Ending, Prevention, RunEnd, RunOutcome, RunState};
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
    #[serde(flatten)]
    pub state: RunState,
    pub result: Option<String>,

    /// The cost in US dollars, if the program says.
    pub cost: Option<f64>,
    /// The command that resumes the run's conversation.
    pub resume: Option<String>,

    /// How many later slots had passed when the run started. It stands for them too.
    pub passed_slots: usize,

    #[serde(default)]
    pub conversation: RunConversation,
    /// What the run changed in the store, in words.
    #[serde(default)]
    pub changes: Vec<String>,
    /// The directory that it ran in, if its own was a worktree that is gone.
    pub moved_to: Option<PathBuf>,
    pub branch: Option<Branch>,
}

/// What a run that goes on after an answer takes over from the one that asked.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct RunConversation {
    /// The program's own id for the conversation.
    pub session: Option<String>,
    pub exchanges: Vec<Exchange>,
    /// What the conversation has cost so far. Claude Code tells only that.
    pub cost: f64,
    pub worktree: Option<Worktree>,
    /// The commands that the agent has tried to run.
    #[serde(default)]
    pub commands: Vec<String>,
    /// The files that it has tried to edit.
    #[serde(default)]
    pub files: Vec<String>,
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

impl Run {
    pub fn key_for(tickler: &Tickler, attempt: u32) -> RunKey {
        let due = tickler
            .timing
            .schedule
            .due()
            .instant()
            .map_or(0, Timestamp::as_millisecond);
        format!("{}_{due}_{attempt}", tickler.assignment()).into()
    }

    /// Creates the record of a run that starts `now`.
    pub fn new(tickler: &Tickler, attempt: u32, now: Timestamp) -> Self {
        Self {
            key: Run::key_for(tickler, attempt),
            assignment: tickler.assignment(),
            tickler_id: tickler.id.clone(),
            title: tickler.content.title.clone(),
            channel: tickler.channel().clone(),
            due: tickler.timing.schedule.due().instant().unwrap_or(now),
            attempt,
            is_manual: false,
            started_at: now,
            state: RunState::Running {},
            result: None,

            cost: None,
            resume: None,

            passed_slots: 0,

            conversation: RunConversation::default(),
            changes: Vec::new(),
            moved_to: None,
            branch: None,
        }
    }

    pub fn label(&self) -> Label {
        Label {
            id: self.tickler_id.clone(),
            title: self.title.clone(),
        }
    }

    /// Ends the run. It is unsettled afterwards, even if it had been settled while it waited.
    pub fn end(&mut self, ending: Ending, at: Timestamp) {
        self.state = RunState::Ended(RunEnd {
            ended_at: at,
            ending,
            is_settled: false,
            has_paused_series: false,
        });
    }

    /// Returns when a failure at `now` is tried again, if the channel allows `retries` of them.
    pub fn retry_time(&self, retries: u32, now: Timestamp) -> Option<Timestamp> {
        // A retry would ask again, or repeat a call that was allowed only once.
        let may_retry =
            self.attempt < retries && !self.is_manual && self.conversation.exchanges.is_empty();
        let wait = RETRY_WAITS[(self.attempt as usize).min(RETRY_WAITS.len() - 1)];
        may_retry.then(|| saturating_add(now, wait))
    }

    /// Whether the run went well, and asked that nobody be told.
    pub fn has_nothing_to_report(&self) -> bool {
        self.outcome() == RunOutcome::Done
            && self.result.as_deref().map(LastLine::of) == Some(LastLine::NothingToReport)
    }

    /// Whether somebody must still be told how the run ended.
    pub fn needs_report(&self) -> bool {
        match self.ending() {
            Some(Ending::Failed { .. } | Ending::Unknown {}) => true,
            Some(Ending::Done {}) => {
                !self.has_nothing_to_report() || !self.changes.is_empty() || self.branch.is_some()
            }
            Some(Ending::Skipped { prevention, .. }) => matches!(
                prevention,
                Some(Prevention::Condition | Prevention::Budget { is_first: true })
            ),
            Some(Ending::Waiting { is_asked, .. }) => !is_asked,
            Some(Ending::Answered { .. }) | None => false,
        }
    }

    /// Whether the run is still for `tickler` as that now is.
    pub fn is_for(&self, tickler: &Tickler) -> bool {
        tickler.id == self.tickler_id
            && tickler.timing.schedule.due() == self.due
            && *tickler.channel() == self.channel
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
            .filter(|last| last.decision.allows())?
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

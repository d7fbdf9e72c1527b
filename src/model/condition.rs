//! Something that makes a tickler due before its deadline.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Tickler, TicklerId};
use crate::language::Duration;
use crate::model::Timing;
use crate::time::Clock;
use crate::util::json;

/// Something that holds, or does not yet. It displays as it is typed and stored: `NAME:ARG`.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// Another tickler is finished.
    Done(TicklerId),
    /// A file exists, by its path or a glob.
    File(String),
    PullRequest(String),
    /// A run of GitHub Actions has ended.
    WorkflowRun(String),
    /// The checks of a pull request or a branch have ended.
    Checks(String),
    /// Somebody has reviewed a pull request.
    Review(String),
    Issue(String),
    /// A repository has a new release.
    Release(String),
    /// A process has ended, by its id. The mark of its start follows an `@`.
    Exit(String),
    /// A command that `tickler after` has started has ended, by the name of its files.
    Job(String),
    /// An agent does something. Only the hook can tell.
    Cue(Cue),
    /// A program that the config has under this name says yes.
    Configured {
        name: String,
        argument: String,
    },
}

/// Something that an agent does.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// It is about to run a command with these words.
    Command(String),
    /// It is about to change a file that matches this glob.
    Edit(String),
    /// It starts, or is prompted, on this branch.
    Branch(String),
    /// Another conversation starts.
    Session,
}

impl Condition {
    /// The names of the conditions that need no config.
    pub const BUILT_IN: [&str; 13] = [
        "file", "pr", "ci", "checks", "review", "issue", "release", "done", "exit", "command",
        "edit", "branch", "session",
    ];

    /// Reads `NAME:ARG`. Whether the argument is valid depends on the config, which may have a
    /// program for any name.
    pub fn parse(text: &str) -> Self {
        let (name, argument) = text.split_once(':').unwrap_or((text, ""));
        let (name, argument) = (name.trim().to_lowercase(), argument.trim().to_owned());
        match name.as_str() {
            "done" => Self::Done(argument.into()),
            "file" => Self::File(argument),
            "pr" => Self::PullRequest(argument),
            "ci" => Self::WorkflowRun(argument),
            "checks" => Self::Checks(argument),
            "review" => Self::Review(argument),
            "issue" => Self::Issue(argument),
            "release" => Self::Release(argument),
            "exit" => Self::Exit(argument),
            "tickler-after" => Self::Job(argument),
            "command" => Self::Cue(Cue::Command(argument)),
            "edit" => Self::Cue(Cue::Edit(argument)),
            "branch" => Self::Cue(Cue::Branch(argument)),
            "session" if argument.is_empty() => Self::Cue(Cue::Session),
            _ => Self::Configured { name, argument },
        }
    }

    /// Returns the name, in lower case, and the argument.
    pub fn parts(&self) -> (&str, &str) {
        match self {
            Self::Done(id) => ("done", id),
            Self::File(path) => ("file", path),
            Self::PullRequest(request) => ("pr", request),
            Self::WorkflowRun(run) => ("ci", run),
            Self::Checks(subject) => ("checks", subject),
            Self::Review(request) => ("review", request),
            Self::Issue(issue) => ("issue", issue),
            Self::Release(repository) => ("release", repository),
            Self::Exit(process) => ("exit", process),
            Self::Job(name) => ("tickler-after", name),
            Self::Cue(Cue::Command(words)) => ("command", words),
            Self::Cue(Cue::Edit(glob)) => ("edit", glob),
            Self::Cue(Cue::Branch(name)) => ("branch", name),
            Self::Cue(Cue::Session) => ("session", ""),
            Self::Configured { name, argument } => (name, argument),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (name, argument) = self.parts();
        if *self == Self::Cue(Cue::Session) {
            out.write_str(name)
        } else {
            write!(out, "{name}:{argument}")
        }
    }
}

impl Serialize for Condition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Condition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::deserialize_text(deserializer, "a condition", |text| Some(Self::parse(text)))
    }
}

/// A tickler's wait for a condition. Until that holds, its schedule is a deadline.
#[derive(Clone, Debug, PartialEq)]
pub struct Wait {
    pub condition: Condition,
    /// Where the condition is tested. Only one that was set on this machine, and that needs a test,
    /// has a directory.
    pub dir: Option<String>,
    /// Where it is tested if `dir` is in a worktree, and that is removed.
    pub main_dir: Option<String>,
    /// How long after the condition is met the tickler comes due.
    pub delay: Option<Duration>,
    /// When the wait ended.
    pub met_at: Option<Timestamp>,
    /// Whether it ended because the condition never can hold.
    pub has_failed: bool,
}

impl Wait {
    /// Creates a wait that has not ended, and has no delay.
    pub fn new(condition: Condition, dir: Option<String>) -> Self {
        Self {
            condition,
            dir,
            main_dir: None,
            delay: None,
            met_at: None,
            has_failed: false,
        }
    }

    /// Returns the id of the tickler that is waited for, if one is. A condition with a directory is
    /// the config's own, whatever its name.
    pub fn target(&self) -> Option<&TicklerId> {
        match (&self.condition, &self.dir) {
            (Condition::Done(id), None) => Some(id),
            _ => None,
        }
    }

    /// Returns the cue that is waited for, if one is. As for [`Self::target`], a condition with a
    /// directory is the config's own.
    pub fn cue(&self) -> Option<&Cue> {
        match (&self.condition, &self.dir) {
            (Condition::Cue(cue), None) => Some(cue),
            _ => None,
        }
    }

    /// Returns the name of the job that is waited for, if this machine has started one.
    pub fn job(&self) -> Option<&str> {
        match (&self.condition, &self.dir) {
            (Condition::Job(name), Some(_)) => Some(name),
            _ => None,
        }
    }

    /// Returns when the delay ends, if the condition has been met.
    fn end_of_delay(&self, clock: &Clock) -> Option<Timestamp> {
        let met_at = self.met_at?;
        // A condition that has failed is reported at once, without the delay.
        match self
            .delay
            .as_ref()
            .filter(|_| !self.has_failed || self.target().is_some())
        {
            Some(delay) => delay.after(met_at, &clock.local),
            None => Some(met_at),
        }
    }
}

impl Tickler {
    /// Returns the name of the job that the tickler has waited for, if that has ended.
    pub fn ended_job(&self) -> Option<&str> {
        self.timing
            .wait
            .as_ref()
            .filter(|wait| wait.met_at.is_some())?
            .job()
    }

    /// Returns the wait of a pending tickler, unless its condition has been met.
    pub fn open_wait(&self) -> Option<&Wait> {
        self.timing
            .wait
            .as_deref()
            .filter(|wait| self.is_pending() && wait.met_at.is_none())
    }

    /// Returns when the tickler comes due if the condition that it waits for never holds.
    pub fn deadline(&self) -> Option<Timestamp> {
        self.open_wait().and(self.due().instant())
    }

    /// Returns the tickler's condition, met or not.
    pub fn condition(&self) -> Option<&Condition> {
        self.timing.wait.as_ref().map(|wait| &wait.condition)
    }

    pub fn end_of_wait(&self) -> Option<&str> {
        let at = self.timing.wait.as_ref()?.met_at?;
        self.progress
            .log
            .iter()
            .rfind(|note| note.at == at)
            .map(|note| note.text.as_str())
    }

    /// Records that the condition was met at `at`, and why. The tickler comes due when the delay
    /// ends, or at its deadline if that is sooner.
    pub fn meet_condition(&mut self, at: Timestamp, note: &str, clock: &Clock) {
        let Some(wait) = &mut self.timing.wait else {
            return;
        };
        wait.met_at = Some(at);
        if let Some(due) = wait
            .end_of_delay(clock)
            .filter(|&due| self.timing.schedule.due() > due)
        {
            self.postpone(due.into());
            self.timing.is_due_counted = true;
        }
        self.progress.add_note(at, note);
    }
}

impl Timing {
    /// Whether the tickler's due follows from when its condition was met, and so is a time that
    /// nobody chose.
    pub fn is_timed_by_condition(&self, clock: &Clock) -> bool {
        self.wait
            .as_ref()
            .and_then(|wait| wait.end_of_delay(clock))
            .is_some_and(|end| self.schedule.due() == end)
    }
}

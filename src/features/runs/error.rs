//! Why a run failed, or may not be scheduled.

use std::path::PathBuf;

use crate::features::conditions::ConditionError;
use crate::model::{Channel, Label};
use crate::util::process::ProgramError;
use crate::util::text::{quote, shell_word};

#[derive(Clone, Debug, thiserror::Error)]
pub enum RunError {
    #[error("its directory, {}, is gone", .0.display())]
    DirGone(PathBuf),
    #[error("its --if condition cannot be tested: {0}")]
    Precondition(ConditionError),
    #[error(transparent)]
    Program(ProgramError),
    #[error("{0}")]
    Reported(String),
    #[error("the agent was denied {}\nhint: to allow that, change the channel's argv", .0.join(", "))]
    Denied(Vec<String>),
    #[error(
        "it asked a question, but a run that was started by hand cannot wait for an answer: {0}"
    )]
    AskedByHand(String),
    #[error("its output holds no result in the channel's format")]
    NoResult,
    #[error("it was not started, since what it may do cannot be worked out: {0}")]
    Confinement(String),
    #[error("its worktree cannot be used: {0}")]
    Worktree(String),
}

/// Why a run may not be made, changed or started.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ScheduleRunError {
    #[error(
        "{} is a run, and no run may make, change or start one\n\
         hint: say in the result what should change",
        quote(&.0.title)
    )]
    RunFromRun(Label),
    #[error(
        "{} would run on {channel}, which takes no text or time from an agent\n\
         hint: ask the user to do this on the command line, or to set allow_agents = true for the \
         channel",
        quote(&.tickler.title)
    )]
    RunByAgent { tickler: Label, channel: Channel },
    #[error(
        "{tickler} will not run, since its text or its time was not given on this machine's \
         command line\n\
         hint: review it, then approve it by running `tickler edit --notify {} {}` in the \
         directory where it should run",
        shell_word(.channel.name()), .tickler.id.as_argument()
    )]
    RunNotApproved { tickler: Label, channel: Channel },
    #[error("{0} is running already\nhint: `tickler runs` shows since when")]
    AlreadyRunning(Label),
    #[error(
        "{} is not on a run: channel of this machine\n\
         hint: edit it with --notify run:NAME, which `tickler setup run` creates",
        .0.in_full()
    )]
    NotARun(Label),
    #[error("{} is not in a git repository\nhint: make the tickler inside one, or leave out --worktree", .0.display())]
    NoRepository(PathBuf),
    #[error("only the command line may change where a run works, or what it is allowed")]
    OptionsByAgent,
}

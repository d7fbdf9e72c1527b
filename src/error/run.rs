//! Why a run failed.

use std::path::PathBuf;

use super::ConditionError;
use crate::support::process::ProgramError;

/// Why a run failed.
#[derive(Clone, Debug)]
pub enum RunError {
    FolderGone(PathBuf),
    /// Its `if` could not be tested.
    Precondition(ConditionError),
    /// The program could not be started, ran out of time, or ended with an error.
    Program(ProgramError),
    /// The program's output says that it failed, with this message.
    Reported(String),
    /// The agent was not allowed to use these tools.
    Denied(Vec<String>),
    /// The output is not in the channel's format.
    NoResult,
}

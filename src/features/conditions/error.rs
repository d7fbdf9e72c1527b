//! Why a condition cannot be set or tested.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use crate::config::{ConfigError, EnvironmentError};
use crate::util::process::ProgramError;
use crate::util::text::quote;

/// Why a condition cannot be set or tested.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ConditionError {
    #[error("{} looks like an option\nhint: for a file, start it with ./", quote(.0))]
    LooksLikeOption(String),
    #[error("file needs a path, as in file:done.txt")]
    NoPath,
    #[error("{}", EnvironmentError::NoHomeDir)]
    NoHomeDir,
    #[error(
        "{} is not a pull request\n\
         hint: give its number or its URL, as in pr:12 or pr:OWNER/REPO#12",
        quote(.0)
    )]
    NotAPullRequest(String),
    #[error(
        "{} is not a GitHub Actions run\n\
         hint: give its URL, or the id at the end of that, as in ci:1234. The number after # on \
         its page is not the id",
        quote(.0)
    )]
    NotARun(String),
    #[error(
        "{} is not a condition\nhint: use one of {}, or give it an argv in {}",
        quote(.name), .known.join(", "), .config.display()
    )]
    Unknown {
        name: String,
        known: Vec<String>,
        config: PathBuf,
    },
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error("{0} is a relative path\nhint: give a program on PATH, or its full path")]
    RelativeProgram(String),
    #[error("its directory, {}, is gone", .0.display())]
    DirGone(PathBuf),
    #[error("{} is not a process id\nhint: give its number, as in exit:4711", quote(.0))]
    NotAProcess(String),
    #[error(
        "no process {0} can be seen: it has ended, or a sandbox hides it\nhint: start the command with `tickler after`"
    )]
    UnseenProcess(u32),
    #[error("{0} is a cue, which only the hook can test\nhint: give it to --when")]
    Cue(String),
    #[error("the search for it took over {0:?}\nhint: give a narrower glob")]
    SearchTimedOut(std::time::Duration),
    #[error("{} is not a valid result for this condition\nhint: use {}", quote(.given), .known.join(" or "))]
    UnknownEnd {
        given: String,
        known: &'static [&'static str],
    },
    #[error("{0}")]
    File(Arc<io::Error>),
    #[error("{}", .0.in_short())]
    Program(ProgramError),
    #[error("gh printed {}, which is not the state of what was asked for", quote(.0.trim()))]
    UnknownState(String),
    #[error("{} is not {what}\nhint: give one as in {example}", quote(.given))]
    NotOnGithub {
        given: String,
        what: &'static str,
        example: &'static str,
    },
    #[error("what it saw cannot be recorded: {0}")]
    Unrecorded(String),
}

impl ConditionError {
    /// Whether a program has failed with these words.
    pub fn says(&self, words: &str) -> bool {
        matches!(self, Self::Program(ProgramError::Failed { stderr, .. }) if stderr.contains(words))
    }
}

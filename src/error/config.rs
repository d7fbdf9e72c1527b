//! What can be wrong with the config, or with a condition.
//!
//! Any value in the config may be a secret, so no error here holds one.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use crate::support::files::FileError;
use crate::support::process::ProgramError;

/// A mistake in `config.toml`.
#[derive(Clone, Debug)]
pub struct ConfigError {
    pub path: PathBuf,
    /// `None` for a mistake about the whole file.
    pub place: Option<Box<ConfigPlace>>,
    pub problem: Box<ConfigProblem>,
}

/// Where in a TOML file a mistake is.
#[derive(Clone, Debug)]
pub struct ConfigPlace {
    pub line: usize,
    pub table: Option<Heading>,
    pub key: Option<String>,
}

/// Which table of the config is meant.
#[derive(Clone, Debug)]
pub enum Heading {
    /// A table at the top, such as `[sync]`.
    Top(String),
    Channel(String),
    Condition(String),
}

/// What is wrong in the config.
#[derive(Clone, Debug)]
pub enum ConfigProblem {
    File(FileError),
    /// `TICKLER_CONFIG` names a file that does not exist.
    NamedFileMissing,
    Syntax {
        /// The message of the TOML library, without its quotation of the line.
        message: String,
        /// The line has a no-break space or curly quotes, as text from a web page does.
        looks_pasted: bool,
    },
    KeyOutsideTable(String),
    UnknownTable(String),
    UnknownKey {
        known: &'static [&'static str],
    },
    InvalidValue,
    MissingKey,
    UnknownChannelKind {
        kinds: Vec<&'static str>,
    },
    DefinedTwice,
    ElsewhereNotAlone,
    SentElsewhere(String),
    /// The secret of this name is given both literally and by a variable.
    SecretGivenTwice(&'static str),
    SecretVariableUnset {
        secret: &'static str,
        variable: String,
    },
    UserWithoutPassword,
    PlainHttp,
    NoSyncTable,
    ChannelOnAnotherServer(String),
}

/// Why a condition cannot be set or tested.
#[derive(Clone, Debug)]
pub enum ConditionError {
    LooksLikeOption(String),
    NoPath,
    NoHomeFolder,
    NotAPullRequest(String),
    NotARun(String),
    Unknown {
        name: String,
        configured: Vec<String>,
        config: PathBuf,
    },
    Config(ConfigError),
    RelativeProgram(String),
    FolderGone(PathBuf),
    File(Arc<io::Error>),
    Program(ProgramError),
    /// `gh` printed this, which is not the state of a pull request or a run.
    UnknownState(String),
}

impl From<ConfigError> for ConditionError {
    fn from(error: ConfigError) -> Self {
        Self::Config(error)
    }
}

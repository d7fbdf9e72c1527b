//! Everything that can stop a request, as data. `render` puts it into words.

mod config;
mod input;
mod network;
mod run;
mod setup;
mod store;

use std::path::{Path, PathBuf};

pub use config::{ConditionError, ConfigError, ConfigPlace, ConfigProblem, Heading};
pub use input::{Field, InputError, JsonType, WithField};
pub use network::{CaldavError, HttpError, SendError, SyncError, TelegramProblem, XmlProblem};
pub use run::RunError;
pub use setup::{SettingsProblem, SetupError};
pub use store::{DocumentError, ImportError, RecordError, RecordLabel, SkipReason, StoreError};

use crate::model::{Channel, Label};
use crate::recur::{DaysField, RuleError};
use crate::support::files::FileError;

/// The result of anything that a request does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request was not carried out.
#[derive(Clone, Debug)]
pub enum Error {
    /// An argument or an environment variable cannot be used.
    Input(Field, Box<InputError>),
    NotFound(NotFound),
    Refused(Refusal),
    File(FileError),
    Store(PathBuf, Box<StoreError>),
    Import(PathBuf, ImportError),
    Config(ConfigError),
    Sync(SyncError),
    Setup(SetupError),
    HookInput(HookInputError),
    /// A thread panicked, which is a bug.
    Panic,
}

/// What was asked for is not there. That is an answer more than an error.
#[derive(Clone, Debug)]
pub enum NotFound {
    Id(String),
    /// The text is no id, no pending tickler's key, and no words of a pending tickler's title.
    Name(String),
    NothingToUndo,
    /// This MCP connection has made no change that can be undone.
    NothingOfOursToUndo,
    NothingToRedo,
    /// No pending tickler has the tag or the project.
    NothingMatches,
}

/// The request is sound, but the present state does not allow it.
#[derive(Clone, Debug)]
pub enum Refusal {
    AlreadyAdded,
    WorkingFolderGone,
    NoTerminal,
    Cancelled,
    /// A run tried to make or change a run.
    RunFromRun(Label),
    /// An agent tried to make or change a run on a channel that does not allow that.
    RunByAgent {
        tickler: Label,
        channel: Channel,
    },
    RunNotApproved {
        tickler: Label,
        channel: Channel,
    },
    AlreadyRunning(Label),
    /// A series was named that has just been completed, and whose `next` occurrence is on a later
    /// `day`.
    JustCompleted {
        next: Label,
        day: jiff::civil::Date,
    },
    CannotUndo(Label, UndoObstacle),
}

/// Why a change cannot be taken back.
#[derive(Clone, Debug)]
pub enum UndoObstacle {
    Gone,
    IdInUse,
    ChangedSinceCreation,
    /// The stored field of this name has changed again.
    FieldChanged(String),
    Unreadable(Box<RecordError>),
}

/// Why the input of `tickler hook` cannot be used.
#[derive(Clone, Debug)]
pub enum HookInputError {
    Terminal,
    /// The input is not a client's JSON. This holds the message of the system or the JSON library.
    Unreadable(String),
    UnknownEvent(String),
}

impl Error {
    /// Blames one argument.
    pub fn input(field: Field, problem: InputError) -> Self {
        Self::Input(field, Box::new(problem))
    }

    /// Blames the store, or one of its files, at `path`.
    pub fn store(path: &Path, problem: StoreError) -> Self {
        Self::Store(path.to_owned(), Box::new(problem))
    }

    /// Whether the error is an answer, or a failure outside this machine that may pass. A script
    /// gets exit code 1 for those, and 2 for the rest.
    pub fn is_answer(&self) -> bool {
        match self {
            Self::NotFound(_) | Self::Sync(_) => true,
            Self::Setup(error) => error.may_pass(),
            _ => false,
        }
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::File(error)
    }
}

impl From<ConfigError> for Error {
    fn from(error: ConfigError) -> Self {
        Self::Config(error)
    }
}

impl From<SyncError> for Error {
    fn from(error: SyncError) -> Self {
        Self::Sync(error)
    }
}

impl From<CaldavError> for Error {
    fn from(error: CaldavError) -> Self {
        Self::Sync(SyncError::Server(error))
    }
}

impl From<SetupError> for Error {
    fn from(error: SetupError) -> Self {
        Self::Setup(error)
    }
}

impl From<RuleError> for Error {
    fn from(error: RuleError) -> Self {
        let field = match &error {
            RuleError::Shorthand(_)
            | RuleError::CronShape(_)
            | RuleError::CronField { .. }
            | RuleError::WordsDisagree => Field::Recur,
            RuleError::NeverFalls | RuleError::UnevenTimes | RuleError::CountAfterDone => {
                Field::Due
            }
            RuleError::NoFrequency | RuleError::UnknownFrequency(_) => Field::Frequency,
            RuleError::UnknownWeekday(_) | RuleError::NoWeekdays => Field::ByWeekday,
            RuleError::MonthDayOutOfRange(_) => Field::ByMonthDay,
            RuleError::NthOutOfRange(_) => Field::Nth,
            RuleError::NoRrule | RuleError::Rrule { .. } => Field::Rrule,
            RuleError::IntervalOutOfRange(_) | RuleError::IntervalWithRrule => Field::Interval,
            RuleError::AfterDoneWithDays => Field::AfterDone,
            RuleError::NagMaxOutOfRange(_) => Field::NagMax,
            RuleError::DoesNotFit { field, .. } => match field {
                DaysField::Weekdays => Field::ByWeekday,
                DaysField::MonthDay => Field::ByMonthDay,
                DaysField::Nth => Field::Nth,
                DaysField::Rrule => Field::Rrule,
            },
        };
        Self::input(field, InputError::Rule(error))
    }
}

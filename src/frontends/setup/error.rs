//! What can stop `tickler setup`.

use std::path::PathBuf;

use crate::config::ConfigError;
use crate::features::sync::caldav::CaldavError;
use crate::util::error::{Error, ErrorKind};
use crate::util::text::{one_line, quote};

/// Why a step of `tickler setup` failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SetupError {
    #[error("{}: a settings file cannot hold this path\nhint: use a path without special characters", .0.display())]
    OddPath(PathBuf),
    #[error("there is no {0} on PATH\nhint: install it, log in, and run this again")]
    NoSuchProgram(&'static str),
    #[error("no token on stdin\nhint: get one from @BotFather in Telegram")]
    NoToken,
    #[error("{0}. Nothing was changed")]
    TokenRefused(String),
    #[error("{0}. Nothing was changed")]
    TelegramFailed(String),
    #[error("the code did not arrive within ten minutes\nhint: run this again")]
    StartCodeTimedOut,
    #[error("give the server's address, from https:// on, with no password in it")]
    NotAServerAddress,
    #[error(
        "plain HTTP would expose the password to the network\n\
         hint: use https://, or add --insecure"
    )]
    PlainHttp,
    #[error("no password was given\nhint: give it on stdin, or in {variable}")]
    NoPassword { variable: &'static str },
    #[error("{0}. Nothing was changed")]
    Discovery(CaldavError),
    #[error("{0} of the steps failed\nhint: fix that, and run this again")]
    Incomplete(usize),
    #[error(
        "the service is not running: `{command}` failed: {}\n\
         hint: fix that and run this again, or have cron run `tickler deliver` each minute",
        one_line(.output.trim())
    )]
    ServiceManager { command: String, output: String },
    #[error("{} is not a valid URL\nhint: start it with https:// or http://", quote(.0))]
    NotAnAddress(String),
    #[error("{}: {}. Nothing was changed", .0.display(), .1)]
    Settings(PathBuf, SettingsError),
    #[error("{0}. Nothing was changed")]
    InvalidToml(ConfigError),
}

/// What is wrong with a settings file that is to be changed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("it is not UTF-8 text\nhint: save it as that")]
    NotUtf8,
    #[error("it is not valid JSON: {0}")]
    InvalidJson(String),
    #[error("it is not a JSON object")]
    TopIsNotAnObject,
    #[error("its {0:?} is not an object")]
    NotAnObject(String),
    #[error("its {0:?} is not a list")]
    NotAList(String),
    #[error("its {0} is not a table")]
    NotATable(String),
    #[error("its dotted keys would be reordered\nhint: put those of one table together")]
    KeysWouldMove,
    #[error("another program changed it just now\nhint: try again")]
    ChangedMeanwhile,
}

impl From<SetupError> for Error {
    fn from(error: SetupError) -> Self {
        let kind = match error {
            SetupError::TelegramFailed(_)
            | SetupError::StartCodeTimedOut
            | SetupError::Incomplete(_)
            | SetupError::Discovery(_)
            | SetupError::ServiceManager { .. } => ErrorKind::Outside,
            _ => ErrorKind::Broken,
        };
        Self::new(kind, error)
    }
}

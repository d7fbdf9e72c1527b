//! What can stop `tickler setup`.

use std::path::PathBuf;

use super::CaldavError;

/// Why a step of `tickler setup` failed.
#[derive(Clone, Debug)]
pub enum SetupError {
    /// A settings file cannot be changed safely.
    Settings(PathBuf, SettingsProblem),
    /// The path has characters that a settings file cannot hold.
    OddPath(PathBuf),
    /// The agent's program of this name is not on `PATH`.
    NoSuchProgram(&'static str),
    NoToken,
    /// Telegram refused the token. This holds the cause, with the token taken out.
    TokenRefused(String),
    /// Telegram failed while the chat was awaited. This holds the cause, with the token taken out.
    TelegramFailed(String),
    StartCodeTimedOut,
    NotAServerAddress,
    PlainHttp,
    NoPassword {
        variable: &'static str,
    },
    Discovery(CaldavError),
    NoUserServices,
    ServiceManager {
        command: String,
        output: String,
    },
}

impl SetupError {
    /// Whether the failure lies with a server or another program, so that trying again may help.
    pub fn may_pass(&self) -> bool {
        matches!(
            self,
            Self::TelegramFailed(_)
                | Self::StartCodeTimedOut
                | Self::Discovery(_)
                | Self::ServiceManager { .. }
        )
    }
}

/// What is wrong with a settings file that is to be changed.
#[derive(Clone, Debug)]
pub enum SettingsProblem {
    NotUtf8,
    /// The JSON library refused the file, with this message.
    InvalidJson(String),
    InvalidToml(super::ConfigError),
    TopIsNotAnObject,
    NotAnObject(String),
    NotAList(String),
    NotATable(String),
    /// Writing the file would move dotted keys that stand apart.
    KeysWouldMove,
    ChangedMeanwhile,
}

//! What can be wrong with the config. Any value in it may be a secret, so no error here holds one.

use super::PathBuf;
use crate::util::error::Error;
use crate::util::files::FileError;
use crate::util::text::{one_line, quote};
use crate::util::warning::Warning;

const PASTED: &str = "\nhint: the line has a no-break space or curly quotes, so type it again";

/// A mistake in `config.toml`, with the file, the line, the table and the key.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{kind}", self.location())]
pub struct ConfigError {
    pub path: PathBuf,
    /// `None` for a mistake about the whole file.
    pub place: Option<Box<ConfigPlace>>,
    pub kind: Box<ConfigErrorKind>,
}

impl ConfigError {
    /// Turns the error into a warning that its table's defaults are used.
    pub(super) fn into_table_ignored(self) -> Warning {
        Warning::new(format!("{self}. This table is ignored."))
    }

    fn location(&self) -> String {
        let path = self.path.display();
        let Some(place) = &self.place else {
            // A file's own error names it.
            return if matches!(*self.kind, ConfigErrorKind::File(_)) {
                String::new()
            } else {
                format!("{path}: ")
            };
        };
        let mut parts = vec![format!("line {}", place.line)];
        parts.extend(place.table.as_ref().map(|table| match table {
            Heading::Top(name) => format!("[{name}]"),
            Heading::Channel(name) => format!("channel {}", quote(name)),
            Heading::Condition(name) => format!("condition {}", quote(name)),
        }));
        parts.extend(
            place
                .key
                .as_ref()
                .map(|key| format!("key {}", one_line(key))),
        );
        format!("{path}: {}: ", parts.join(", "))
    }
}

impl From<ConfigError> for Error {
    fn from(error: ConfigError) -> Self {
        Self::broken(error)
    }
}

impl From<ConfigError> for Warning {
    fn from(error: ConfigError) -> Self {
        Self::new(error.to_string())
    }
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

#[derive(Clone, Debug, thiserror::Error)]
pub enum ConfigErrorKind {
    #[error(transparent)]
    File(FileError),
    #[error("the file named by TICKLER_CONFIG does not exist")]
    NamedFileMissing,
    #[error("not valid TOML: {message}{}", if *.looks_pasted { PASTED } else { "" })]
    Syntax { message: String, looks_pasted: bool },
    #[error("the setting is outside any table\nhint: put it under one of {TABLES}")]
    KeyOutsideTable,
    #[error("there is no table {}\nhint: use {TABLES}", quote(.0))]
    UnknownTable(String),
    #[error("there is no such key\nhint: use {}", .known.join(", "))]
    UnknownKey { known: &'static [&'static str] },
    #[error("it must be {0}")]
    InvalidValue(&'static str),
    #[error("it is missing\nhint: give {0}")]
    MissingKey(&'static str),
    #[error("name it {}:NAME", .kinds.join(":NAME or "))]
    UnknownChannelKind { kinds: Vec<&'static str> },
    #[error(
        "{0} is inside a script, where stored text would run as code\n\
         hint: pass it as an argument, as in [\"sh\", \"-c\", 'echo \"$1\"', \"sh\", \"{0}\"], or \
         give a script's own path as the program"
    )]
    PlaceholderInScript(&'static str),
    #[error("it is defined twice")]
    DefinedTwice,
    #[error("it must be true, and alone in its table\nhint: to send from this machine, remove it")]
    ElsewhereNotAlone,
    #[error("{0} has elsewhere = true, so another machine sends to it\nhint: test it there")]
    SentElsewhere(String),
    #[error("give {0} or {0}_env, not both")]
    SecretGivenTwice(&'static str),
    #[error(
        "the variable {variable} holds no {secret} in this environment\n\
         hint: set it, or put it in tokens.env beside the config"
    )]
    SecretVariableUnset {
        secret: &'static str,
        variable: String,
    },
    #[error("give user together with password or password_env")]
    UserWithoutPassword,
    #[error(
        "plain HTTP would expose the password to the network\n\
         hint: use https://, or set insecure = true"
    )]
    PlainHttp,
    #[error("it has no [sync] table\nhint: `tickler setup sync URL` writes one")]
    NoSyncTable,
    #[error("{0} is on another server\nhint: remove or rename its table first")]
    ChannelOnAnotherServer(String),
}

const TABLES: &str =
    "[channels.\"ntfy:phone\"], [conditions.NAME], [times], [delivery], [add], [agents] or [sync]";

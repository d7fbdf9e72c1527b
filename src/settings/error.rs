//! What can be wrong with the config. Any value in it may be a secret, so no error here holds one.

use super::PathBuf;
use crate::error::Error;
use crate::fault::Fault;
use crate::support::files::FileError;
use crate::support::text::{one_line, quote};

const PASTED: &str = "; it has a no-break space or curly quotes, so type it again";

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

impl From<ConfigError> for Fault {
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

/// What is wrong in the config.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ConfigErrorKind {
    #[error(transparent)]
    File(FileError),
    #[error("TICKLER_CONFIG names it, but there is no such file")]
    NamedFileMissing,
    #[error("not valid TOML: {message}{}", if *.looks_pasted { PASTED } else { "" })]
    Syntax { message: String, looks_pasted: bool },
    #[error("every setting belongs under a heading: {TABLES}")]
    KeyOutsideTable,
    #[error("there is no table {}; use {TABLES}", quote(.0))]
    UnknownTable(String),
    #[error("there is no such key; use {}", .known.join(", "))]
    UnknownKey { known: &'static [&'static str] },
    #[error("it must be {0}")]
    InvalidValue(&'static str),
    #[error("it is missing; give {0}")]
    MissingKey(&'static str),
    #[error("name it {}:NAME", .kinds.join(":NAME or "))]
    UnknownChannelKind { kinds: Vec<&'static str> },
    #[error(
        "{0} is inside a script, where stored text would run as code; pass it as an argument, as \
         in [\"sh\", \"-c\", 'echo \"$1\"', \"sh\", \"{0}\"], or give a script's own path as the \
         program"
    )]
    PlaceholderInScript(&'static str),
    #[error("it is defined twice")]
    DefinedTwice,
    #[error("it must be true, and alone in its table; to send from this machine, remove it")]
    ElsewhereNotAlone,
    #[error("{0} has elsewhere = true, so another machine sends to it; test it there")]
    SentElsewhere(String),
    #[error("give {0} or {0}_env, not both")]
    SecretGivenTwice(&'static str),
    #[error(
        "the variable {variable} holds no {secret} here; set it, or put it in tokens.env beside \
         the config"
    )]
    SecretVariableUnset {
        secret: &'static str,
        variable: String,
    },
    #[error("give user together with password or password_env")]
    UserWithoutPassword,
    #[error("plain HTTP shows the password to the network; use https://, or set insecure = true")]
    PlainHttp,
    #[error("it has no [sync] table; `tickler setup sync URL` writes one")]
    NoSyncTable,
    #[error("{0} is on another server; remove or rename its table first")]
    ChannelOnAnotherServer(String),
}

const TABLES: &str =
    "[channels.\"ntfy:phone\"], [conditions.NAME], [times], [delivery], [add], [agents] or [sync]";

/// Describes the value that a key takes.
pub fn expected_value(key: &str, table: &Heading) -> &'static str {
    match (key, table) {
        ("url", Heading::Top(_)) => {
            "the list's address, with no password in it, such as \
             \"https://dav.example.org/me/tickler/\""
        }
        ("url" | "reply_url", _) => "a topic's address, such as \"https://ntfy.sh/my-topic\"",
        ("api_url", _) => "an address that starts with https:// or http://",
        ("argv", Heading::Condition(_)) => {
            "a list of strings, with a fixed program first, such as [\"is-deployed\", \"{arg}\"]"
        }
        ("argv", _) => {
            "a list of strings, with a fixed program first, such as \
             [\"notify-send\", \"--\", \"{title}\"]"
        }
        ("token", _) => {
            "the token, in quotes and with no stray characters, or its variable in token_env"
        }
        ("token_env", _) => "the name of a variable; a token itself goes in token",
        ("user", _) => "a name in quotes",
        ("password", _) => "the password, in quotes",
        ("password_env", _) => "the name of a variable; a password itself goes in password",
        ("chat_id", _) => "a whole number, or \"@channelname\"",
        ("buttons", _) => {
            "up to three of \"done\", \"skip\", a duration and a time, such as [\"done\", \
             \"10m\", \"tomorrow\"]"
        }
        ("topic", _) => "a topic's number",
        ("allow", _) => "a list of user ids",
        ("priority", _) => "1 to 5",
        ("timeout", Heading::Channel(name)) if name.starts_with("run:") => {
            "a duration of up to a day, such as \"30m\""
        }
        ("format", _) => "\"text\", \"claude\", \"codex\" or \"gemini\"",
        ("report", _) => "the name of a channel that is no run, such as \"ntfy:phone\"",
        ("path", _) => "a list of folders as in PATH, in quotes",
        ("daily_limit", _) => "a number of messages, or 0 for no limit",
        ("budget", _) => "an amount in dollars, such as 5.0",
        ("retries", _) => "0 to 10",
        ("parallel", _) => "1 to 32",
        ("timeout", _) => "a duration of up to an hour, such as \"30s\"",
        ("every" | "escalate_after" | "answer_within", _) => "a duration such as \"30s\" or \"2h\"",
        ("default" | "escalate", _) => "a push channel's name, such as \"ntfy:phone\"",
        ("notify", _) => "a channel's name, such as \"push\"",
        ("quiet", _) => "two different times of day, such as \"22:00-08:00\"",
        ("digest" | "morning" | "afternoon" | "evening" | "night" | "end_of_day", _) => {
            "a time of day, such as \"07:30\""
        }
        ("language", _) => "one of \"en\", \"de\", \"es\", \"fr\", \"pt\", \"it\" and \"nl\"",
        (
            "ahead" | "allow_agents" | "approvals" | "auto" | "edit_others" | "ios"
            | "resume_after_limit" | "elsewhere" | "insecure" | "keep_schedules" | "replies"
            | "shared" | "wake",
            _,
        ) => "true or false",
        _ => "something else",
    }
}

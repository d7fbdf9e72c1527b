//! The `[channels."KIND:NAME"]` tables.

use std::time::Duration;

use serde::Deserialize;

use crate::config::secret::{Secret, Token, VariableName, Variables};
use crate::config::table::Table;
use crate::config::values::{Argv, Flag, Invalid, MaybeQuoted, Number, Timeout, WebAddress};
use crate::config::{ConfigError, TableKind, TableReader, scripts};

/// Telegram's own Bot API server.
pub const TELEGRAM_API: &str = "https://api.telegram.org";

/// How many messages ntfy.sh takes from one address in a day.
const NTFY_DAILY_LIMIT: u32 = 250;
const MAX_TOPIC_CHARS: usize = 64;

const TOKEN_HELP: &str =
    "the token, in quotes and with no stray characters, or its variable in token_env";
const TOKEN_ENV_HELP: &str = "the name of a variable; a token itself goes in token";

/// The reader of each kind of channel that sends messages.
pub(super) const READERS: &[TableReader] = &[
    TableReader {
        kind: TableKind::Channel("telegram"),
        help: &[
            ("token", TOKEN_HELP),
            ("token_env", TOKEN_ENV_HELP),
            ("chat_id", "a whole number, or \"@channelname\""),
            ("api_url", "an address that starts with https:// or http://"),
            ("replies", "true or false"),
            ("allow", "a list of user ids"),
            ("topic", "a topic's number"),
            ("timeout", Timeout::HELP),
        ],
        read: |table, variables| Ok(Box::new(read_telegram(table, variables)?)),
    },
    TableReader {
        kind: TableKind::Channel("ntfy"),
        help: &[
            (
                "url reply_url",
                "a topic's address, such as \"https://ntfy.sh/my-topic\"",
            ),
            ("token", TOKEN_HELP),
            ("token_env", TOKEN_ENV_HELP),
            ("priority", "1 to 5"),
            ("daily_limit", "a number of messages, or 0 for no limit"),
            ("ahead approvals ios", "true or false"),
            ("timeout", Timeout::HELP),
        ],
        read: |table, variables| Ok(Box::new(read_ntfy(table, variables)?)),
    },
    TableReader {
        kind: TableKind::Channel("command"),
        help: &[
            ("argv", Argv::HELP),
            ("shared", "true or false"),
            ("timeout", Timeout::HELP),
        ],
        read: |table, _| Ok(Box::new(read_command(table)?)),
    },
];

/// A channel that sends messages from this machine.
pub enum ServiceConfig {
    Telegram(TelegramConfig),
    Ntfy(NtfyConfig),
    Command(CommandConfig),
}

impl ServiceConfig {
    /// Returns the address of the service's server, if it has one.
    pub fn address(&self) -> Option<&str> {
        match self {
            Self::Telegram(telegram) => Some(&telegram.api_url),
            Self::Ntfy(ntfy) => Some(&ntfy.topic.server),
            Self::Command(_) => None,
        }
    }

    pub fn token(&self) -> Option<&Secret> {
        match self {
            Self::Telegram(telegram) => Some(&telegram.token),
            Self::Ntfy(ntfy) => ntfy.token.as_ref(),
            Self::Command(_) => None,
        }
    }
}

#[derive(Clone)]
pub struct TelegramConfig {
    pub api_url: String,
    pub token: Secret,
    pub chat: ChatId,
    /// The thread of a group that has topics.
    pub topic: Option<i64>,
    pub reads_replies: bool,
    /// The users whose answers are heard.
    pub allowed_users: Option<Vec<i64>>,
    pub timeout: Duration,
}

/// A Telegram chat's number, or a public name that starts with `@`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "MaybeQuoted<i64>")]
pub enum ChatId {
    Number(i64),
    Name(String),
}

impl TryFrom<MaybeQuoted<i64>> for ChatId {
    type Error = Invalid;

    fn try_from(value: MaybeQuoted<i64>) -> Result<Self, Invalid> {
        match value {
            MaybeQuoted::Quoted(text) if text.trim().starts_with('@') => {
                Ok(Self::Name(text.trim().to_owned()))
            }
            other => Ok(Self::Number(Number::try_from(other)?.0)),
        }
    }
}

fn read_telegram(table: &Table, variables: &Variables) -> Result<ServiceConfig, ConfigError> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Keys {
        token: Option<Token>,
        token_env: Option<VariableName>,
        chat_id: Option<ChatId>,
        api_url: Option<WebAddress>,
        replies: Flag,
        allow: Option<Vec<Number>>,
        topic: Option<Number>,
        timeout: Timeout,
    }

    let keys: Keys = table.deserialize()?;
    let chat = table.require("chat_id", keys.chat_id)?;
    let token = variables.token(table, keys.token, keys.token_env)?;
    Ok(ServiceConfig::Telegram(TelegramConfig {
        api_url: keys
            .api_url
            .map_or_else(|| TELEGRAM_API.to_owned(), |url| url.0),
        token: table.require("token", token)?,
        chat,
        topic: keys.topic.map(|topic| topic.0),
        reads_replies: keys.replies.0,
        allowed_users: keys
            .allow
            .map(|users| users.iter().map(|user| user.0).collect()),
        timeout: keys.timeout.0,
    }))
}

#[derive(Clone)]
pub struct NtfyConfig {
    pub topic: TopicUrl,
    /// The topic that buttons post to.
    pub reply_topic: Option<TopicUrl>,
    pub token: Option<Secret>,
    pub priority: Option<i64>,
    /// Whether the server is given messages before their time.
    pub schedules_ahead: bool,
    /// How many messages the server takes in a day, if it has a limit.
    pub daily_limit: Option<u32>,
    /// Whether the phone is an iPhone, which shows a clear as a blank entry.
    pub is_ios: bool,
    /// Whether whoever can read the topic may allow a run's calls.
    pub takes_approvals: bool,
    pub timeout: Duration,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "WebAddress")]
pub struct TopicUrl {
    /// The server's address, with a slash at its end.
    pub server: String,
    pub name: String,
}

impl TopicUrl {
    pub fn url(&self) -> String {
        format!("{}{}", self.server, self.name)
    }
}

impl TryFrom<WebAddress> for TopicUrl {
    type Error = Invalid;

    fn try_from(WebAddress(url): WebAddress) -> Result<Self, Invalid> {
        let (server, name) = url.rsplit_once('/').ok_or(Invalid)?;
        let has_path = !server.ends_with('/');
        let is_topic = name.len() <= MAX_TOPIC_CHARS
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        (has_path && is_topic)
            .then(|| Self {
                server: format!("{server}/"),
                name: name.to_owned(),
            })
            .ok_or(Invalid)
    }
}

fn read_ntfy(table: &Table, variables: &Variables) -> Result<ServiceConfig, ConfigError> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Keys {
        url: Option<TopicUrl>,
        token: Option<Token>,
        token_env: Option<VariableName>,
        reply_url: Option<TopicUrl>,
        priority: Option<i64>,
        ahead: Flag,
        daily_limit: Option<u32>,
        ios: Flag,
        approvals: Flag,
        timeout: Timeout,
    }

    let keys: Keys = table.deserialize()?;
    if keys
        .priority
        .is_some_and(|priority| !(1..=5).contains(&priority))
    {
        return Err(table.invalid("priority"));
    }
    Ok(ServiceConfig::Ntfy(NtfyConfig {
        topic: table.require("url", keys.url)?,
        reply_topic: keys.reply_url,
        token: variables.token(table, keys.token, keys.token_env)?,
        priority: keys.priority,
        schedules_ahead: keys.ahead.0,
        daily_limit: Some(keys.daily_limit.unwrap_or(NTFY_DAILY_LIMIT)).filter(|&limit| limit > 0),
        is_ios: keys.ios.0,
        takes_approvals: keys.approvals.0,
        timeout: keys.timeout.0,
    }))
}

/// A program that is run for each message.
#[derive(Clone)]
pub struct CommandConfig {
    pub argv: Vec<String>,
    pub timeout: Duration,
    /// Whether the program may be given text that was written elsewhere.
    pub is_shared: bool,
}

impl CommandConfig {
    /// What is filled in in `argv`.
    pub const PLACEHOLDERS: [&str; 7] = [
        "{title}",
        "{body}",
        "{id}",
        "{short_id}",
        "{due}",
        "{session}",
        "{cwd}",
    ];
}

fn read_command(table: &Table) -> Result<ServiceConfig, ConfigError> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Keys {
        argv: Option<Argv>,
        timeout: Timeout,
        shared: Flag,
    }

    let keys: Keys = table.deserialize()?;
    let Argv(argv) = table.require("argv", keys.argv)?;
    scripts::refuse_placeholders(&argv, &CommandConfig::PLACEHOLDERS, table)?;
    Ok(ServiceConfig::Command(CommandConfig {
        argv,
        timeout: keys.timeout.0,
        is_shared: keys.shared.0,
    }))
}

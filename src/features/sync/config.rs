//! The `[sync]` table.

use std::time::Duration;

use serde::Deserialize;
use ureq::http::Uri;

use crate::config::secret::{Password, Secret, VariableName, Variables};
use crate::config::table::Table;
use crate::config::values::{Flag, Timeout, WebAddress};
use crate::config::{Config, ConfigError, ConfigErrorKind, TableKind, TableReader};
use crate::util::http::{is_loopback, origin_of};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// The CalDAV list that the store is synced with.
#[derive(Clone)]
pub struct SyncConfig {
    /// The list's address, with a slash at its end.
    pub url: String,
    pub login: Option<Login>,
    /// Whether changes, hooks and `deliver` start a sync by themselves.
    pub is_automatic: bool,
    pub timeout: Duration,
}

/// A name and a password on a CalDAV server.
#[derive(Clone)]
pub struct Login {
    pub user: String,
    pub password: Secret,
}

impl SyncConfig {
    /// Returns the `[sync]` table, if `config` has one.
    pub fn of(config: &Config) -> Option<Result<&Self, &ConfigError>> {
        config.table(NAME)
    }

    /// Whether `config` has a valid `[sync]` table that lets syncs start by themselves.
    pub fn is_automatic(config: &Config) -> bool {
        matches!(Self::of(config), Some(Ok(sync)) if sync.is_automatic)
    }

    /// Creates a config with no login. Returns `None` if the address has a password in it, which
    /// would then be printed with the address.
    pub fn at(WebAddress(url): WebAddress) -> Option<Self> {
        (!origin_of(&url).contains('@')).then(|| Self {
            url: url + "/",
            login: None,
            is_automatic: true,
            timeout: DEFAULT_TIMEOUT,
        })
    }

    /// Whether a request would carry the password over a network without encryption.
    pub fn is_unencrypted(&self) -> bool {
        let Ok(uri) = self.url.parse::<Uri>() else {
            return true;
        };
        uri.scheme_str() != Some("https") && !is_loopback(uri.host().unwrap_or_default())
    }

    pub(super) fn read(table: &Table, variables: &Variables) -> Result<Self, ConfigError> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Keys {
            url: Option<WebAddress>,
            user: Option<String>,
            password: Option<Password>,
            password_env: Option<VariableName>,
            auto: Option<Flag>,
            insecure: Flag,
            timeout: Option<Timeout>,
        }

        let keys: Keys = table.deserialize()?;
        let mut config =
            Self::at(table.require("url", keys.url)?).ok_or_else(|| table.invalid("url"))?;
        if config.is_unencrypted() && !keys.insecure.0 {
            return Err(table.key_error("url", ConfigErrorKind::PlainHttp));
        }
        let password = variables.secret(table, "password", keys.password, keys.password_env)?;
        config.login = match (keys.user, password) {
            (Some(user), Some(password)) => Some(Login { user, password }),
            (None, None) => None,
            _ => return Err(table.error(ConfigErrorKind::UserWithoutPassword)),
        };
        config.is_automatic = keys.auto.is_none_or(|auto| auto.0);
        config.timeout = keys.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.0);
        Ok(config)
    }
}

const NAME: &str = "sync";

pub(super) const READER: TableReader = TableReader {
    kind: TableKind::Top(NAME),
    help: &[
        (
            "url",
            "the list's address, with no password in it, such as \
             \"https://dav.example.org/me/tickler/\"",
        ),
        ("user", "a name in quotes"),
        ("password", "the password, in quotes"),
        (
            "password_env",
            "the name of a variable; a password itself goes in password",
        ),
        ("auto insecure", "true or false"),
        ("timeout", Timeout::HELP),
    ],
    read: |table, variables| Ok(Box::new(SyncConfig::read(table, variables)?)),
};

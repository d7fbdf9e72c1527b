//! Tokens and passwords, which the config gives either literally or by a variable's name.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::values::Invalid;
use super::{ConfigError, ConfigErrorKind, Table};
use crate::util::env::text_variable;

/// A token or a password. It has no `Debug`, so that it cannot be printed by accident.
///
/// A variable that is unset is an error only for whoever needs the secret. An MCP server can make a
/// pushed tickler without holding the token.
#[derive(Clone)]
pub struct Secret(Result<String, ConfigError>);

impl Secret {
    /// Wraps a secret that is at hand.
    pub fn new(text: &str) -> Self {
        Self(Ok(text.to_owned()))
    }

    /// Returns the secret, or why this process does not have it.
    pub fn reveal(&self) -> Result<&str, ConfigError> {
        self.0.as_deref().map_err(Clone::clone)
    }
}

/// A token, which must be safe in a URL and in a header.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Token(String);

impl TryFrom<String> for Token {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        let token = text.trim();
        let is_plain = token
            .chars()
            .all(|c| c.is_ascii_graphic() && !"?#\"<>\\`".contains(c));
        (is_plain && !token.is_empty())
            .then(|| Self(token.to_owned()))
            .ok_or(Invalid)
    }
}

impl AsRef<str> for Token {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// A password, which may be any text that is not empty.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Password(String);

impl TryFrom<String> for Password {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        (!text.is_empty()).then_some(Self(text)).ok_or(Invalid)
    }
}

impl AsRef<str> for Password {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct VariableName(String);

impl TryFrom<String> for VariableName {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        let name = text.trim();
        let is_name =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        // An ntfy token would be mistaken for a name, and the name of an unset variable is printed.
        (is_name && !name.starts_with("tk_"))
            .then(|| Self(name.to_owned()))
            .ok_or(Invalid)
    }
}

/// Returns the path of `tokens.env`, which is beside the config.
pub fn tokens_path(config: &Path) -> PathBuf {
    config.with_file_name("tokens.env")
}

/// The variables that may hold secrets: the environment's, and then those of `tokens.env`.
pub struct Variables {
    from_file: BTreeMap<String, String>,
    /// The tokens that tables have asked for so far.
    tokens: RefCell<Vec<String>>,
}

impl Variables {
    /// Reads `NAME=value` lines, as systemd and shells take them.
    pub fn parse(tokens_file: &str) -> Self {
        Self {
            from_file: tokens_file.lines().filter_map(parse_assignment).collect(),
            tokens: RefCell::default(),
        }
    }

    /// Returns every token that was read: those of channels, and those for `gh`.
    pub(super) fn into_tokens(self) -> Vec<String> {
        let for_github = self.github_tokens().into_iter().map(|(_, token)| token);
        let mut tokens = self.tokens.into_inner();
        tokens.extend(for_github.filter(|token| !token.is_empty()));
        tokens
    }

    /// Like [`Self::secret`], for the keys `token` and `token_env`. The token is remembered, so
    /// that it can be redacted.
    pub fn token(
        &self,
        table: &Table,
        literal: Option<Token>,
        variable: Option<VariableName>,
    ) -> Result<Option<Secret>, ConfigError> {
        let token = self.secret(table, "token", literal, variable)?;
        self.tokens
            .borrow_mut()
            .extend(token.clone().and_then(|token| token.0.ok()));
        Ok(token)
    }

    /// Returns the tokens for `gh` that the file has and the environment lacks. Not every service
    /// manager reads the file.
    pub fn github_tokens(&self) -> Vec<(String, String)> {
        self.from_file
            .iter()
            .filter(|(name, _)| is_github_token(name) && text_variable(name).is_none())
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect()
    }

    /// Returns the secret that a table gives under `key`, or by the variable that `{key}_env`
    /// names.
    pub fn secret<T: TryFrom<String> + AsRef<str>>(
        &self,
        table: &Table,
        key: &'static str,
        literal: Option<T>,
        variable: Option<VariableName>,
    ) -> Result<Option<Secret>, ConfigError> {
        let error = |error| table.key_error(&format!("{key}_env"), error);
        match (literal, variable) {
            (Some(_), Some(_)) => Err(error(ConfigErrorKind::SecretGivenTwice(key))),
            (None, Some(VariableName(variable))) => {
                let text =
                    text_variable(&variable).or_else(|| self.from_file.get(&variable).cloned());
                Ok(Some(match text.and_then(|text| T::try_from(text).ok()) {
                    Some(secret) => Secret::new(secret.as_ref()),
                    None => Secret(Err(error(ConfigErrorKind::SecretVariableUnset {
                        secret: key,
                        variable,
                    }))),
                }))
            }
            (literal, None) => Ok(literal.map(|secret| Secret::new(secret.as_ref()))),
        }
    }
}

/// Whether the variable `name` holds a token for `gh`.
pub fn is_github_token(name: &str) -> bool {
    (name.starts_with("GH_") || name.starts_with("GITHUB_")) && name.ends_with("_TOKEN")
}

fn parse_assignment(line: &str) -> Option<(String, String)> {
    let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
    let value = value.trim();
    let unquoted = ['"', '\'']
        .into_iter()
        .find_map(|mark| value.strip_prefix(mark)?.strip_suffix(mark));
    Some((name.trim().to_owned(), unquoted.unwrap_or(value).to_owned()))
}

pub fn without_tokens(text: &str, tokens: &[String]) -> String {
    // A server that echoes a URL may have encoded the colon of a Telegram token, so the part after
    // the colon is hidden by itself too.
    let endings = tokens
        .iter()
        .filter_map(|token| token.rsplit(':').next())
        .filter(|ending| ending.len() > 3);
    let mut secrets: Vec<&str> = tokens.iter().map(String::as_str).chain(endings).collect();
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    secrets.into_iter().fold(text.to_owned(), |text, secret| {
        text.replace(secret, "[token]")
    })
}

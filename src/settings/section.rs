//! One table of `config.toml`. Any value may be a secret, so no message here repeats one.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use toml_edit::Value;
use ureq::http::Uri;

use crate::support::error::Parsed;
use crate::time::Duration;

#[derive(Clone, Debug, Default)]
pub struct Section {
    /// What stands after `channels.` or `conditions.`, or else the table's own name.
    pub name: String,
    /// How a message names it.
    pub(super) heading: String,
    pub(super) line: usize,
    pub(super) entries: Vec<Entry>,
    /// From `tokens.env`.
    pub(super) tokens: Arc<BTreeMap<String, String>>,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub key: String,
    pub line: usize,
    /// `None` for a table.
    pub value: Option<Value>,
}

/// A variable that is not set matters only to whoever needs it: an MCP server need not hold a token.
#[derive(Clone)]
pub struct Secret(Parsed<String>);

impl Secret {
    pub fn known(text: &str) -> Self {
        Self(Ok(text.to_owned()))
    }

    pub fn reveal(&self) -> Parsed<&str> {
        self.0.as_deref().map_err(Clone::clone)
    }
}

impl Section {
    fn find(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(key))
    }

    pub fn allow_only(&self, keys: &[&str]) -> Parsed<()> {
        match self.entries.iter().find(|entry| !keys.iter().any(|key| key.eq_ignore_ascii_case(&entry.key))) {
            Some(entry) => {
                Err(self
                    .complain(Some(&entry.key), &format!("there is no such key; use {}", keys.join(", "))))
            }
            None => Ok(()),
        }
    }

    pub fn optional<T>(
        &self,
        key: &str,
        expected: &str,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Parsed<Option<T>> {
        let wrong = || self.complain(Some(key), &format!("it must be {expected}"));
        self.find(key).map(|entry| entry.value.as_ref().and_then(read).ok_or_else(wrong)).transpose()
    }

    pub fn required<T>(
        &self,
        key: &str,
        expected: &str,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Parsed<T> {
        self.optional(key, expected, read)?
            .ok_or_else(|| self.complain(Some(key), &format!("it is missing; give {expected}")))
    }

    pub fn flag(&self, key: &str) -> Parsed<Option<bool>> {
        self.optional(key, "true or false", |value| {
            value.as_bool().or_else(|| value.as_str()?.trim().to_ascii_lowercase().parse().ok())
        })
    }

    pub fn duration(&self, key: &str) -> Parsed<Option<jiff::SignedDuration>> {
        self.optional(key, "a duration such as \"30s\" or \"2h\"", |value| {
            Some(Duration::parse(value.as_str()?).ok()?.nominal())
        })
    }

    pub fn timeout(&self) -> Parsed<Option<std::time::Duration>> {
        self.optional("timeout", "a duration of up to an hour, such as \"30s\"", |value| {
            Some(Duration::parse(value.as_str()?).ok()?.nominal().unsigned_abs())
                .filter(|length| length.as_secs() <= 3600)
        })
    }

    /// A fixed program and its arguments.
    pub fn argv(&self, example: &str) -> Parsed<Option<Vec<String>>> {
        self.optional(
            "argv",
            &format!("a list of strings, with a fixed program first, such as {example}"),
            |value| {
                let mut argv = value
                    .as_array()?
                    .iter()
                    .map(|word| word.as_str().map(str::to_owned))
                    .collect::<Option<Vec<String>>>()?;
                let program =
                    argv.first_mut().filter(|program| !program.is_empty() && !program.contains('{'))?;
                *program = super::environment::expand_home(Path::new(program)).ok()?.to_str()?.to_owned();
                Some(argv)
            },
        )
    }

    /// `key` itself, or what the variable in `key_env` holds, in the environment or in `tokens.env`.
    pub fn secret(&self, key: &str, clean: fn(&str) -> Option<String>) -> Parsed<Option<Secret>> {
        let by_name = format!("{key}_env");
        let literal =
            self.optional(key, &format!("the {key}, in quotes and with no stray characters"), |value| {
                clean(value.as_str()?)
            })?;
        let variable = self.optional(
            &by_name,
            &format!("the name of a variable; a {key} itself goes in {key}"),
            |value| {
                let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                // ntfy's tokens would pass for names, and a name is shown when it is not set.
                Some(value.as_str()?.trim())
                    .filter(is_name)
                    .filter(|name| !name.is_empty() && !name.starts_with("tk_"))
                    .map(str::to_owned)
            },
        )?;
        match (literal, variable) {
            (Some(_), Some(_)) => {
                Err(self.complain(Some(&by_name), &format!("give {key} or {by_name}, not both")))
            }
            (None, Some(name)) => {
                let set = super::environment::text_in(&name).or_else(|| self.tokens.get(&name).cloned());
                let unset = format!(
                    "the variable {name} holds no {key} here; set it, or put it in tokens.env beside the config"
                );
                Ok(Some(Secret(
                    set.and_then(|text| clean(&text)).ok_or_else(|| self.complain(Some(&by_name), &unset)),
                )))
            }
            (literal, None) => Ok(literal.map(|text| Secret(Ok(text)))),
        }
    }

    pub fn complain(&self, key: Option<&str>, problem: &str) -> String {
        let line = key.and_then(|key| self.find(key)).map_or(self.line, |entry| entry.line);
        let key = key.map(|key| format!(", key {key}")).unwrap_or_default();
        format!("line {line}, {}{key}: {problem}", self.heading)
    }
}

pub fn clean_token(text: &str) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_graphic() && !"?#\"<>\\`".contains(c);
    Some(text.trim()).filter(|token| !token.is_empty() && token.chars().all(is_plain)).map(str::to_owned)
}

/// An address on the web, without a slash at its end.
pub fn web_address(text: &str) -> Option<String> {
    let text = text.trim().trim_end_matches('/');
    let uri: Uri = text.parse().ok()?;
    let is_web =
        matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some_and(|host| !host.is_empty());
    (is_web && !text.contains(['?', '#'])).then(|| text.to_owned())
}

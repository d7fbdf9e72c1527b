//! The kinds of value that the config's keys take.

use std::path::Path;
use std::time::Duration as StdDuration;

use jiff::civil::Time;
use serde::Deserialize;
use ureq::http::Uri;

use super::environment::expand_home;
use crate::language::Duration;

const MAX_TIMEOUT: StdDuration = StdDuration::from_hours(1);

/// The error of every conversion here. It says nothing, so that it cannot repeat a secret.
#[derive(Debug)]
pub struct Invalid;

impl std::fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("invalid value")
    }
}

/// A value that may have been put in quotes.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum MaybeQuoted<T> {
    Bare(T),
    Quoted(String),
}

/// `true` or `false`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "MaybeQuoted<bool>")]
pub struct Flag(pub bool);

impl TryFrom<MaybeQuoted<bool>> for Flag {
    type Error = Invalid;

    fn try_from(value: MaybeQuoted<bool>) -> Result<Self, Invalid> {
        match value {
            MaybeQuoted::Bare(flag) => Ok(Self(flag)),
            MaybeQuoted::Quoted(text) => text
                .trim()
                .to_ascii_lowercase()
                .parse()
                .map(Self)
                .map_err(|_| Invalid),
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "MaybeQuoted<i64>")]
pub struct Number(pub i64);

impl TryFrom<MaybeQuoted<i64>> for Number {
    type Error = Invalid;

    fn try_from(value: MaybeQuoted<i64>) -> Result<Self, Invalid> {
        match value {
            MaybeQuoted::Bare(number) => Ok(Self(number)),
            MaybeQuoted::Quoted(text) => text.trim().parse().map(Self).map_err(|_| Invalid),
        }
    }
}

/// How long a request or a program may take.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Duration")]
pub struct Timeout(pub StdDuration);

impl Timeout {
    /// Describes the value, for error messages.
    pub const HELP: &str = "a duration of up to an hour, such as \"30s\"";
}

impl Default for Timeout {
    fn default() -> Self {
        Self(StdDuration::from_secs(15))
    }
}

impl TryFrom<Duration> for Timeout {
    type Error = Invalid;

    fn try_from(duration: Duration) -> Result<Self, Invalid> {
        let length = duration.nominal().unsigned_abs();
        (length <= MAX_TIMEOUT)
            .then_some(Self(length))
            .ok_or(Invalid)
    }
}

/// `07:30`, `7:30`, `7:30am` or `7pm`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct TimeOfDay(pub Time);

impl TryFrom<String> for TimeOfDay {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        let text = text.replace(' ', "");
        ["%H:%M", "%H:%M:%S", "%I:%M%P", "%I%P"]
            .iter()
            .find_map(|format| Time::strptime(format, &text).ok())
            .map(Self)
            .ok_or(Invalid)
    }
}

/// A program and its arguments. The program holds no placeholder, so stored text never chooses it.
#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Argv(pub Vec<String>);

impl Argv {
    /// Describes the value, for error messages.
    pub const HELP: &str = "a list of strings, with a fixed program first, such as \
                            [\"notify-send\", \"--\", \"{title}\"]";
}

impl TryFrom<Vec<String>> for Argv {
    type Error = Invalid;

    fn try_from(mut argv: Vec<String>) -> Result<Self, Invalid> {
        let program = argv
            .first_mut()
            .filter(|program| !program.is_empty() && !program.contains('{'))
            .ok_or(Invalid)?;
        let expanded = expand_home(Path::new(program)).ok_or(Invalid)?;
        *program = expanded.to_str().ok_or(Invalid)?.to_owned();
        Ok(Self(argv))
    }
}

/// An `http` or `https` address, with no query and no slash at its end.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct WebAddress(pub String);

impl WebAddress {
    /// Returns `None` unless `text` is such an address.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_end_matches('/');
        let uri: Uri = text.parse().ok()?;
        let is_web = matches!(uri.scheme_str(), Some("http" | "https"));
        let has_host = uri.host().is_some_and(|host| !host.is_empty());
        (is_web && has_host && !text.contains(['?', '#'])).then(|| Self(text.to_owned()))
    }
}

impl TryFrom<String> for WebAddress {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        Self::parse(&text).ok_or(Invalid)
    }
}

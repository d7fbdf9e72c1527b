//! The `[conditions.NAME]` tables, and what a condition's text means under them.
//!
//! Only the config names a program. Stored text is never more than one argument to it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration as StdDuration;

use jiff::SignedDuration;
use serde::Deserialize;

use super::environment::expand_home;
use super::values::{Argv, Timeout};
use crate::error::{ConditionError, ConfigError};
use crate::support::process::fill_placeholders;
use crate::time::Duration;

const DEFAULT_INTERVAL: SignedDuration = SignedDuration::from_mins(5);
/// Looking for a file costs next to nothing, so it is done more often.
const FILE_INTERVAL: SignedDuration = SignedDuration::from_secs(5);

/// One `[conditions.NAME]` table. Without `argv`, it adjusts a built-in condition.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConditionConfig {
    argv: Option<Argv>,
    every: Option<Duration>,
    timeout: Timeout,
}

/// The configured conditions, by their names in lower case.
pub type Conditions = BTreeMap<String, Result<ConditionConfig, ConfigError>>;

/// A condition that is ready to be tested.
#[derive(Clone, Debug)]
pub struct ConditionTest {
    /// The condition as it is stored, in the form `NAME:ARG`.
    pub text: String,
    pub kind: ConditionKind,
    pub folder: PathBuf,
    /// The time from one test to the next.
    pub interval: SignedDuration,
    pub timeout: StdDuration,
}

/// What a condition's test looks at.
#[derive(Clone, Debug)]
pub enum ConditionKind {
    File(PathBuf),
    /// A pull request, by its number or its URL.
    PullRequest(String),
    /// A program from the config, with the argument filled in.
    Program(Vec<String>),
}

/// Reads `NAME:ARG`. Returns `None` if the name is neither built in nor configured.
pub(super) fn parse(
    text: &str,
    folder: &Path,
    conditions: &Conditions,
) -> Result<Option<ConditionTest>, ConditionError> {
    let (name, argument) = split(text);
    if argument.starts_with('-') || argument.contains('\0') {
        return Err(ConditionError::LooksLikeOption(argument.to_owned()));
    }
    let default = ConditionConfig::default();
    let config = match conditions.get(&name) {
        Some(config) => config.as_ref().map_err(Clone::clone)?,
        None => &default,
    };
    let (kind, argument) = match (&config.argv, name.as_str()) {
        (Some(Argv(argv)), _) => (
            ConditionKind::Program(fill_placeholders(argv, &[("{arg}", argument)])),
            argument.to_owned(),
        ),
        (None, "file") => {
            let path = file_path(argument, folder)?;
            (
                ConditionKind::File(path.clone()),
                path.to_string_lossy().into_owned(),
            )
        }
        (None, "pr") => {
            let request = pull_request(argument)?;
            (ConditionKind::PullRequest(request.clone()), request)
        }
        (None, _) => return Ok(None),
    };
    let default_interval = match kind {
        ConditionKind::File(_) => FILE_INTERVAL,
        _ => DEFAULT_INTERVAL,
    };
    Ok(Some(ConditionTest {
        text: format!("{name}:{argument}"),
        kind,
        folder: folder.to_owned(),
        interval: config
            .every
            .as_ref()
            .map_or(default_interval, Duration::nominal),
        timeout: config.timeout.0,
    }))
}

/// Returns a condition's name in lower case, and its argument.
pub(super) fn split(text: &str) -> (String, &str) {
    let (name, argument) = text.split_once(':').unwrap_or((text, ""));
    (name.trim().to_lowercase(), argument.trim())
}

fn file_path(argument: &str, folder: &Path) -> Result<PathBuf, ConditionError> {
    if argument.is_empty() {
        return Err(ConditionError::NoPath);
    }
    let path = folder.join(expand_home(Path::new(argument)).ok_or(ConditionError::NoHomeFolder)?);
    Ok(std::path::absolute(&path).unwrap_or(path))
}

fn pull_request(argument: &str) -> Result<String, ConditionError> {
    let request = argument.trim_start_matches('#').to_owned();
    let is_url = request.starts_with("https://") && !request.contains(char::is_whitespace);
    if is_url || request.parse::<u64>().is_ok() {
        Ok(request)
    } else {
        Err(ConditionError::NotAPullRequest(request))
    }
}

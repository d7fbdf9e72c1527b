//! The `[conditions.NAME]` tables, and what a condition's text means under them.
//!
//! Only the config names a program. Stored text is never more than one argument to it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration as StdDuration;

use jiff::SignedDuration;
use serde::Deserialize;

use super::ConfigError;
use super::environment::expand_home;
use super::values::{Argv, Timeout};
use crate::conditions::ConditionError;
use crate::model::Condition;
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
    /// The condition as it is stored.
    pub condition: Condition,
    pub kind: ConditionKind,
    pub folder: PathBuf,
    /// The time from one test to the next.
    pub interval: SignedDuration,
    pub timeout: StdDuration,
}

/// What a condition's test looks at.
#[derive(Clone, Debug)]
pub enum ConditionKind {
    /// A path, which is read as a glob if there is no such file.
    File(PathBuf),
    PullRequest(GithubItem),
    /// A run of GitHub Actions.
    WorkflowRun(GithubItem),
    /// A program from the config, with the argument filled in.
    Program(Vec<String>),
}

/// A pull request or a run, as `gh` is told of it.
#[derive(Clone, Debug)]
pub struct GithubItem {
    /// Its number, or for a pull request its URL.
    pub selector: String,
    /// Its repository, unless that is the folder's or is in the URL.
    pub repository: Option<String>,
}

/// Prepares the test of `condition`. Returns `None` if it is neither built in nor configured.
pub(super) fn prepare(
    condition: &Condition,
    folder: &Path,
    conditions: &Conditions,
) -> Result<Option<ConditionTest>, ConditionError> {
    let (name, argument) = condition.parts();
    if argument.starts_with('-') || argument.contains('\0') {
        return Err(ConditionError::LooksLikeOption(argument.to_owned()));
    }
    let default = ConditionConfig::default();
    let config = match conditions.get(name) {
        Some(config) => config.as_ref().map_err(Clone::clone)?,
        None => &default,
    };
    let (kind, condition) = match (&config.argv, condition) {
        (Some(Argv(argv)), _) => (
            ConditionKind::Program(fill_placeholders(argv, &[("{arg}", argument)])),
            condition.clone(),
        ),
        (None, Condition::File(_)) => {
            let path = file_path(argument, folder)?;
            (
                ConditionKind::File(path.clone()),
                Condition::File(path.to_string_lossy().into_owned()),
            )
        }
        (None, Condition::PullRequest(_)) => {
            let argument = argument.trim_start_matches('#').to_owned();
            let request = pull_request(&argument)
                .ok_or_else(|| ConditionError::NotAPullRequest(argument.clone()))?;
            (
                ConditionKind::PullRequest(request),
                Condition::PullRequest(argument),
            )
        }
        (None, Condition::WorkflowRun(_)) => {
            let run = workflow_run(argument)
                .ok_or_else(|| ConditionError::NotARun(argument.to_owned()))?;
            (ConditionKind::WorkflowRun(run), condition.clone())
        }
        (None, Condition::Done(_) | Condition::Configured { .. }) => return Ok(None),
    };
    let default_interval = match kind {
        ConditionKind::File(_) => FILE_INTERVAL,
        _ => DEFAULT_INTERVAL,
    };
    Ok(Some(ConditionTest {
        condition,
        kind,
        folder: folder.to_owned(),
        interval: config
            .every
            .as_ref()
            .map_or(default_interval, Duration::nominal),
        timeout: config.timeout.0,
    }))
}

fn file_path(argument: &str, folder: &Path) -> Result<PathBuf, ConditionError> {
    if argument.is_empty() {
        return Err(ConditionError::NoPath);
    }
    let path = folder.join(expand_home(Path::new(argument)).ok_or(ConditionError::NoHomeFolder)?);
    Ok(std::path::absolute(&path).unwrap_or(path))
}

/// Reads `12`, `OWNER/REPO#12` or a URL.
fn pull_request(argument: &str) -> Option<GithubItem> {
    if argument.starts_with("https://") && !argument.contains(char::is_whitespace) {
        return Some(GithubItem {
            selector: argument.to_owned(),
            repository: None,
        });
    }
    numbered(argument)
}

/// Reads `123`, `OWNER/REPO#123` or a URL. `gh run view` takes no URL, so that is taken apart.
fn workflow_run(argument: &str) -> Option<GithubItem> {
    let Some(address) = argument.strip_prefix("https://") else {
        return numbered(argument);
    };
    let (repository, rest) = address.split_once("/actions/runs/")?;
    let number = rest.split(['/', '?', '#']).next()?;
    numbered(&format!(
        "{}#{number}",
        repository.trim_start_matches("github.com/")
    ))
}

fn numbered(argument: &str) -> Option<GithubItem> {
    let (repository, number) = argument.rsplit_once('#').unwrap_or(("", argument));
    let is_name = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
    };
    let is_repository = repository.contains('/')
        && repository.split('/').all(is_name)
        && !repository.starts_with('-');
    (number.parse::<u64>().is_ok() && (is_repository || repository.is_empty())).then(|| {
        GithubItem {
            selector: number.to_owned(),
            repository: is_repository.then(|| repository.to_owned()),
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn no_argument_becomes_an_option_of_gh(
            argument in "(https://|-|#|a/b|/actions/runs/|12|.){0,6}",
        ) {
            for item in [pull_request(&argument), workflow_run(&argument)]
                .into_iter()
                .flatten()
            {
                prop_assert!(!item.selector.starts_with('-'));
                prop_assert!(!item.repository.unwrap_or_default().starts_with('-'));
            }
        }
    }
}

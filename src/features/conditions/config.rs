//! The `[conditions.NAME]` tables, and what a condition's text means under them.
//!
//! Only the config names a program. Stored text is never more than one argument to it.

use std::path::{Path, PathBuf};
use std::time::Duration as StdDuration;

use jiff::SignedDuration;
use serde::Deserialize;

use crate::config::environment::expand_home;
use crate::config::table::Table;
use crate::config::values::{Argv, Timeout};
use crate::config::{Config, ConfigError, TableKind, TableReader, scripts};
use crate::features::conditions::ConditionError;
use crate::language::Duration;
use crate::model::Condition;
use crate::util::digest::hash;
use crate::util::platform;
use crate::util::process::fill_placeholders;

const MARK_CHARS: usize = 8;
const DEFAULT_INTERVAL: SignedDuration = SignedDuration::from_mins(5);

/// Looking for a file or a process costs next to nothing, so it is done more often.
const FILE_INTERVAL: SignedDuration = SignedDuration::from_secs(5);

/// One `[conditions.NAME]` table. Without `argv`, it adjusts a built-in condition.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConditionConfig {
    argv: Option<Argv>,
    every: Option<Duration>,
    timeout: Timeout,
}

impl ConditionConfig {
    pub(super) fn read(table: &Table) -> Result<Self, ConfigError> {
        let config: Self = table.deserialize()?;
        if let Some(Argv(argv)) = &config.argv {
            scripts::refuse_placeholders(argv, &["{arg}"], table)?;
        }
        Ok(config)
    }
}

pub(super) const READER: TableReader = TableReader {
    kind: TableKind::Condition,
    help: &[
        (
            "argv",
            "a list of strings, with a fixed program first, such as [\"is-deployed\", \"{arg}\"]",
        ),
        ("every", "a duration such as \"30s\" or \"2h\""),
        ("timeout", Timeout::HELP),
    ],
    read: |table, _| Ok(Box::new(ConditionConfig::read(table)?)),
};

#[derive(Clone, Debug)]
pub struct ConditionTest {
    /// The condition as it is stored.
    pub condition: Condition,
    pub kind: ConditionKind,
    pub dir: PathBuf,
    /// The time from one test to the next.
    pub interval: SignedDuration,
    pub timeout: StdDuration,
    /// What its program is given beside our own variables.
    pub variables: Vec<(String, String)>,
}

/// What a condition's test looks at.
#[derive(Clone, Debug)]
pub enum ConditionKind {
    /// A path, which is read as a glob if there is no such file.
    File(PathBuf),
    PullRequest(GithubItem),
    /// A run of GitHub Actions.
    WorkflowRun(GithubItem),
    /// A process, with the [mark](process_mark) that it had when the condition was given.
    Exit {
        id: u32,
        mark: String,
    },
    /// A program from the config, with the argument filled in.
    Program(Vec<String>),
}

impl ConditionKind {
    /// Whether the test depends on the directory that it is made in.
    pub fn needs_dir(&self) -> bool {
        match self {
            Self::PullRequest(item) | Self::WorkflowRun(item) => {
                item.repository.is_none() && !item.selector.contains('/')
            }
            Self::File(_) | Self::Exit { .. } => false,
            Self::Program(_) => true,
        }
    }
}

/// A pull request or a run, as `gh` is told about it.
#[derive(Clone, Debug)]
pub struct GithubItem {
    /// Its number, or for a pull request its URL.
    pub selector: String,
    /// Its repository, unless that is the directory's or is in the URL.
    pub repository: Option<String>,
    /// The one end for which the condition holds, unless any will do.
    pub end: Option<&'static str>,
}

/// Prepares the test of `condition` in `dir`. It is called before each test, because both the store
/// and the config can be edited.
pub fn prepare_test(
    condition: &Condition,
    dir: &Path,
    file: &Config,
) -> Result<ConditionTest, ConditionError> {
    let (name, argument) = condition.parts();
    if argument.starts_with('-') || argument.contains('\0') {
        return Err(ConditionError::LooksLikeOption(argument.to_owned()));
    }
    let default = ConditionConfig::default();
    let config = match file.conditions.get(name) {
        Some(table) => table
            .as_ref()
            .map_err(Clone::clone)?
            .downcast_ref()
            .unwrap_or(&default),
        None => &default,
    };
    let (kind, condition) = match (&config.argv, condition) {
        (Some(Argv(argv)), _) => (
            ConditionKind::Program(fill_placeholders(argv, &[("{arg}", argument)])),
            condition.clone(),
        ),
        (None, Condition::File(_)) => {
            let path = file_path(argument, dir)?;
            (
                ConditionKind::File(path.clone()),
                Condition::File(path.to_string_lossy().into_owned()),
            )
        }
        (None, Condition::PullRequest(_)) => {
            let argument = argument.trim_start_matches('#').to_owned();
            let (name, end) = split_end(&argument, ["merged", "closed"])?;
            let request = pull_request(name)
                .ok_or_else(|| ConditionError::NotAPullRequest(name.to_owned()))?;
            (
                ConditionKind::PullRequest(GithubItem { end, ..request }),
                Condition::PullRequest(argument),
            )
        }
        (None, Condition::WorkflowRun(_)) => {
            let (name, end) = split_end(argument, ["passed", "failed"])?;
            let run = workflow_run(name).ok_or_else(|| ConditionError::NotARun(name.to_owned()))?;
            (
                ConditionKind::WorkflowRun(GithubItem { end, ..run }),
                condition.clone(),
            )
        }
        (None, Condition::Exit(_)) => {
            let (id, mark) = argument
                .split_once('@')
                .map_or((argument, None), |(id, mark)| (id, Some(mark.to_owned())));
            let id = id
                .parse()
                .ok()
                .filter(|&id| id > 0)
                .ok_or_else(|| ConditionError::NotAProcess(argument.to_owned()))?;
            let mark = mark
                .or_else(|| process_mark(id))
                .ok_or(ConditionError::UnseenProcess(id))?;
            (
                ConditionKind::Exit {
                    id,
                    mark: mark.clone(),
                },
                Condition::Exit(format!("{id}@{mark}")),
            )
        }
        (None, Condition::Cue(_)) => return Err(ConditionError::Cue(name.to_owned())),
        (None, Condition::Done(_) | Condition::Job(_) | Condition::Configured { .. }) => {
            file.readable()?;
            return Err(ConditionError::Unknown {
                name: name.to_owned(),
                known: Condition::BUILT_IN
                    .map(str::to_owned)
                    .into_iter()
                    .chain(file.conditions.keys().cloned())
                    .collect(),
                config: file.path.clone(),
            });
        }
    };
    let default_interval = match kind {
        ConditionKind::File(_) | ConditionKind::Exit { .. } => FILE_INTERVAL,
        _ => DEFAULT_INTERVAL,
    };
    Ok(ConditionTest {
        condition,
        kind,
        dir: dir.to_owned(),
        interval: config
            .every
            .as_ref()
            .map_or(default_interval, Duration::nominal),
        timeout: config.timeout.0,
        variables: file.github_tokens.clone(),
    })
}

/// Returns a short mark of the living process with this id, which a later one with the same id
/// lacks.
pub fn process_mark(id: u32) -> Option<String> {
    Some(hash(&platform::start_mark(id)?)[..MARK_CHARS].to_owned())
}

fn file_path(argument: &str, dir: &Path) -> Result<PathBuf, ConditionError> {
    if argument.is_empty() {
        return Err(ConditionError::NoPath);
    }
    let path = dir.join(expand_home(Path::new(argument)).ok_or(ConditionError::NoHomeDir)?);
    Ok(std::path::absolute(&path).unwrap_or(path))
}

/// Splits `=END` off an argument. In the query of a URL, `=` may mean something else.
fn split_end<'a>(
    argument: &'a str,
    known: [&'static str; 2],
) -> Result<(&'a str, Option<&'static str>), ConditionError> {
    let Some((name, given)) = argument.rsplit_once('=') else {
        return Ok((argument, None));
    };
    match known
        .into_iter()
        .find(|end| end.eq_ignore_ascii_case(given.trim()))
    {
        Some(end) => Ok((name.trim(), Some(end))),
        None if name.contains('?') => Ok((argument, None)),
        None => Err(ConditionError::UnknownEnd {
            given: given.to_owned(),
            known,
        }),
    }
}

/// Reads `12`, `OWNER/REPO#12` or a URL.
fn pull_request(argument: &str) -> Option<GithubItem> {
    if argument.starts_with("https://") && !argument.contains(char::is_whitespace) {
        numbered(
            argument
                .split_once("/pull/")?
                .1
                .split(['/', '?', '#'])
                .next()?,
        )?;
        return Some(GithubItem {
            selector: argument.to_owned(),
            repository: None,
            end: None,
        });
    }
    numbered(argument)
}

/// Reads `123`, `OWNER/REPO#123` or a URL. `gh run view` takes no URL, so that is taken apart.
fn workflow_run(argument: &str) -> Option<GithubItem> {
    let Some(address) = argument.strip_prefix("https://") else {
        return numbered(argument).filter(|_| !argument.starts_with('#'));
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
            end: None,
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

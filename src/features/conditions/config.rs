//! The `[conditions.NAME]` tables, and what a condition's text means under them.
//!
//! Only the config names a program. Stored text is never more than one argument to it.

use std::path::{Path, PathBuf};
use std::time::Duration as StdDuration;

use jiff::SignedDuration;
use serde::Deserialize;

use super::github::GithubItem;
use super::memo::Memo;
use crate::config::environment::expand_home;
use crate::config::table::Table;
use crate::config::values::{Argv, Flag, Timeout};
use crate::config::{Config, ConfigError, TableKind, TableReader, scripts};
use crate::features::conditions::ConditionError;
use crate::language::Duration;
use crate::model::Condition;
use crate::util::digest::hash;
use crate::util::platform;
use crate::util::process::fill_placeholders;

const MARK_CHARS: usize = 8;
/// GitHub is asked this often at first, and less often until the default is reached.
const FIRST_INTERVAL: SignedDuration = SignedDuration::from_secs(20);
const SLOWING_DOWN: SignedDuration = SignedDuration::from_hours(1);
const DEFAULT_INTERVAL: SignedDuration = SignedDuration::from_mins(5);

/// Looking for a file or a process costs next to nothing, so it is done more often.
const FILE_INTERVAL: SignedDuration = SignedDuration::from_secs(5);

/// One `[conditions.NAME]` table. Without `argv`, it adjusts a built-in condition.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConditionConfig {
    argv: Option<Argv>,
    changes: Flag,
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
        ("changes", "true or false"),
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
    /// Whether the test is made more often while the wait is young.
    pub starts_fast: bool,
    /// What earlier tests have seen. Without it, nothing counts as new.
    pub memo: Option<Memo>,
    pub timeout: StdDuration,
    /// What its program is given beside our own variables.
    pub variables: Vec<(String, String)>,
}

impl ConditionTest {
    /// Returns the time from one test to the next, for a wait of this `age`.
    pub fn interval_at(&self, age: SignedDuration) -> SignedDuration {
        if !self.starts_fast {
            return self.interval;
        }
        FIRST_INTERVAL
            + (self.interval - FIRST_INTERVAL)
                .mul_f64(age.abs().div_duration_f64(SLOWING_DOWN).min(1.0))
    }
}

/// What a condition's test looks at.
#[derive(Clone, Debug)]
pub enum ConditionKind {
    /// A path, which is read as a glob if there is no such file.
    File(PathBuf),
    Github(GithubItem),
    /// A process, with the [mark](process_mark) that it had when the condition was given.
    Exit {
        id: u32,
        mark: String,
    },
    /// A program from the config, with the argument filled in.
    Program(Vec<String>),
    /// Like `Program`, for one whose output is compared with the last.
    Changes(Vec<String>),
}

impl ConditionKind {
    /// Whether the test depends on the directory that it is made in.
    pub fn needs_dir(&self) -> bool {
        match self {
            Self::Github(item) => item.needs_dir(),
            Self::File(_) | Self::Exit { .. } => false,
            Self::Program(_) | Self::Changes(_) => true,
        }
    }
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
        (Some(Argv(argv)), _) => {
            let kind = if config.changes.0 {
                ConditionKind::Changes
            } else {
                ConditionKind::Program
            };
            (
                kind(fill_placeholders(argv, &[("{arg}", argument)])),
                condition.clone(),
            )
        }
        (None, Condition::File(_)) => {
            let path = file_path(argument, dir)?;
            (
                ConditionKind::File(path.clone()),
                Condition::File(path.to_string_lossy().into_owned()),
            )
        }
        (
            None,
            Condition::PullRequest(_)
            | Condition::WorkflowRun(_)
            | Condition::Checks(_)
            | Condition::Review(_)
            | Condition::Issue(_)
            | Condition::Release(_),
        ) => {
            let (item, condition) = GithubItem::parse(condition, dir)?;
            (ConditionKind::Github(item), condition)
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
        starts_fast: config.every.is_none() && matches!(kind, ConditionKind::Github(_)),
        memo: None,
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

//! The environment's variables.

use std::env;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::host_rules::RulesDir;
use super::local_zone;
use crate::model::RunKey;
use crate::time::{Clock, Language, Zones, parse_instant, whole_milliseconds};
use crate::util::env::{text_variable, variable};
use crate::util::error::{Error, Field, Result, WithField};
use crate::util::platform;
use crate::util::text::quote;

/// The variable that holds a run's key, in its program and in all that this starts.
pub const RUN_VARIABLE: &str = "TICKLER_RUN";
const CONFIG_NAME: &str = "config.toml";
const DEFAULT_STORE: &str = "~/.tickler/ticklers.json";

/// Where this process runs, and for whom.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// Where the Node program keeps its SQLite database.
    pub node_database: Option<PathBuf>,
    /// `None` if the directory has been removed.
    pub working_dir: Option<PathBuf>,
    /// Claude Code's project directory, which stays the same when its agent changes directory.
    pub project_dir: Option<PathBuf>,
    /// The id of the conversation that this process belongs to.
    pub session: Option<String>,
    /// Whether that conversation is one of Codex.
    pub is_codex: bool,
    /// The key of the run that started this process.
    pub run: Option<RunKey>,
}

impl Environment {
    pub(super) fn read() -> Self {
        let node_database = match path_variable("TICKLER_DB_PATH") {
            Ok(None) => expand_home(Path::new("~/obsidian/data/ticklers.db")),
            named => named.ok().flatten(),
        };
        let claude_session = text_variable("CLAUDE_CODE_SESSION_ID");
        Self {
            node_database,
            working_dir: env::current_dir().ok(),
            project_dir: path_variable("CLAUDE_PROJECT_DIR").ok().flatten(),
            is_codex: claude_session.is_none(),
            session: claude_session.or_else(|| text_variable("CODEX_THREAD_ID")),
            run: text_variable(RUN_VARIABLE).map(RunKey::from),
        }
    }
}

/// Returns the path in the variable `name`. A leading `~` is expanded, since MCP configs pass
/// through no shell.
pub fn path_variable(name: &'static str) -> Result<Option<PathBuf>> {
    variable(name)
        .map(|value| expand_home_for(name, Path::new(&value)))
        .transpose()
}

pub fn in_home(path: &str) -> Result<PathBuf> {
    expand_home_for("HOME", &Path::new("~").join(path))
}

/// Returns the directory that the variable `name` holds, or else the directory `default` inside the
/// home directory.
pub fn dir_or_in_home(name: &'static str, default: &str) -> Result<PathBuf> {
    path_variable(name)?.map_or_else(|| in_home(default), Ok)
}

fn expand_home_for(variable: &'static str, path: &Path) -> Result<PathBuf> {
    expand_home(path)
        .ok_or(EnvironmentError::NoHomeDir)
        .with_field(Field::Named(variable.to_owned()))
}

/// Replaces a leading `~` with the home directory. Returns `None` if that is needed and unknown.
pub fn expand_home(path: &Path) -> Option<PathBuf> {
    let Ok(rest) = path.strip_prefix("~") else {
        return Some(path.to_owned());
    };
    let mut expanded = env::home_dir().filter(|home| home.is_absolute())?;
    // Adding the components one by one gives them the system's own separator.
    expanded.extend(rest);
    Some(expanded)
}

/// Returns where the store is if no variable says otherwise.
pub fn default_store_path() -> Result<PathBuf> {
    expand_home_for("HOME", Path::new(DEFAULT_STORE))
}

pub(super) fn store_path() -> Result<PathBuf> {
    const NAME: &str = "TICKLER_PATH";
    let path = PathBuf::from(variable(NAME).unwrap_or_else(|| DEFAULT_STORE.into()));
    // Taken as a relative path, `${HOME}/x` would make a different store in every working
    // directory.
    if let Some(text) = path.to_str().filter(|text| text.starts_with(['$', '%'])) {
        return Err(Error::input(
            Field::Named(NAME.to_owned()),
            EnvironmentError::UnexpandedVariable(text.to_owned()),
        ));
    }
    expand_home_for(NAME, &path)
}

/// Returns the path of the config, next to the store. If the store is a symlink with no config next
/// to it, the link's target is used.
pub(super) fn config_path_beside(store: &Path) -> PathBuf {
    let mut path = store.with_file_name(CONFIG_NAME);
    if store.is_symlink()
        && !path.exists()
        && let Ok(target) = platform::real_path(store)
    {
        path = target.with_file_name(CONFIG_NAME);
    }
    std::path::absolute(&path).unwrap_or(path)
}

pub(super) fn clock(config: &super::Config) -> Result<Clock> {
    let now = match text_variable("TICKLER_NOW") {
        Some(text) => parse_instant(&text)
            .ok_or(EnvironmentError::NotAnInstant(text))
            .with_field(Field::Named("TICKLER_NOW".to_owned()))?,
        None => whole_milliseconds(Timestamp::now()),
    };
    let rules_dir =
        PathBuf::from(variable("TZDIR").unwrap_or_else(|| "/usr/share/zoneinfo".into()));
    let zones = Zones::newest(RulesDir::at(&rules_dir));
    let local = match text_variable("TZ") {
        Some(value) => local_zone::from_variable(&value, &zones, &rules_dir)
            .with_field(Field::Named("TZ".to_owned()))?,
        None => local_zone::of_system(&zones, &rules_dir),
    };
    Ok(Clock {
        away: None,
        now,
        zones: zones.with_local(&local),
        local,
        day_parts: config.day_parts,
        quiet_hours: config.delivery.quiet_hours,
        language: config.language.unwrap_or_else(language_of_locale),
    })
}

fn language_of_locale() -> Language {
    let locale = ["LC_ALL", "LC_TIME", "LANG"]
        .into_iter()
        .find_map(text_variable);
    locale.map_or(Language::English, |locale| Language::of_locale(&locale))
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum EnvironmentError {
    #[error("{} is not an instant such as 2027-01-05T09:00:00Z\nhint: fix or unset it", quote(.0))]
    NotAnInstant(String),
    #[error("there is no home directory\nhint: set {HOME_VARIABLE}, or give a full path")]
    NoHomeDir,
    #[error("{} contains an unexpanded variable\nhint: start the path with ~ or /", quote(.0))]
    UnexpandedVariable(String),
    #[error("the working directory no longer exists\nhint: change to one that does")]
    WorkingDirGone,
}

const HOME_VARIABLE: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

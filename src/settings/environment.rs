//! The environment's variables.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::host_rules::RulesFolder;
use super::local_zone;
use crate::error::{Error, Field, Result, WithField};
use crate::model::RunKey;
use crate::platform;
use crate::support::text::quote;
use crate::time::{Clock, Language, Zones, parse_instant, whole_milliseconds};

/// The variable that holds a run's key, in its program and in all that this starts.
pub const RUN_VARIABLE: &str = "TICKLER_RUN";
const CONFIG_NAME: &str = "config.toml";
const DEFAULT_STORE: &str = "~/.tickler/ticklers.json";

/// Where this process runs, and for whom.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// Where the Node program keeps its SQLite database.
    pub node_database: Option<PathBuf>,
    /// `None` if the folder has been removed.
    pub working_folder: Option<PathBuf>,
    /// Claude Code's project folder, which stays the same when its agent changes folder.
    pub project_folder: Option<PathBuf>,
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
            working_folder: env::current_dir().ok(),
            project_folder: path_variable("CLAUDE_PROJECT_DIR").ok().flatten(),
            is_codex: claude_session.is_none(),
            session: claude_session.or_else(|| text_variable("CODEX_THREAD_ID")),
            run: text_variable(RUN_VARIABLE).map(RunKey::from),
        }
    }
}

/// An empty variable counts as unset, since MCP configs often hold `"TICKLER_PATH": ""`.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// Returns the text in the variable `name`, unless that is unset or empty.
pub fn text_variable(name: &str) -> Option<String> {
    variable(name).map(|value| value.to_string_lossy().into_owned())
}

/// Returns the path in the variable `name`. A leading `~` is expanded, since MCP configs pass
/// through no shell.
pub fn path_variable(name: &'static str) -> Result<Option<PathBuf>> {
    variable(name)
        .map(|value| expand_home_for(name, Path::new(&value)))
        .transpose()
}

/// Returns a path inside the home folder.
pub fn in_home(path: &str) -> Result<PathBuf> {
    expand_home_for("HOME", &Path::new("~").join(path))
}

/// Returns the folder that the variable `name` holds, or else the folder `default` inside the home
/// folder.
pub fn folder_or_in_home(name: &'static str, default: &str) -> Result<PathBuf> {
    path_variable(name)?.map_or_else(|| in_home(default), Ok)
}

fn expand_home_for(variable: &'static str, path: &Path) -> Result<PathBuf> {
    expand_home(path)
        .ok_or(EnvironmentError::NoHomeFolder)
        .with_field(Field::Named(variable.to_owned()))
}

/// Replaces a leading `~` with the home folder. Returns `None` if that is needed and unknown.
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
    // Taken as a relative path, `${HOME}/x` would make a different store in every working folder.
    if let Some(text) = path.to_str().filter(|text| text.starts_with(['$', '%'])) {
        return Err(Error::input(
            Field::Named(NAME.to_owned()),
            EnvironmentError::UnexpandedVariable(text.to_owned()),
        ));
    }
    expand_home_for(NAME, &path)
}

/// The config is beside the store. If the store is a link with no config beside it, the config is
/// beside the link's target.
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
    let rules_folder =
        PathBuf::from(variable("TZDIR").unwrap_or_else(|| "/usr/share/zoneinfo".into()));
    let zones = Zones::newest(RulesFolder::at(&rules_folder));
    let local = match text_variable("TZ") {
        Some(value) => local_zone::from_variable(&value, &zones, &rules_folder)
            .with_field(Field::Named("TZ".to_owned()))?,
        None => local_zone::of_system(&zones, &rules_folder),
    };
    Ok(Clock {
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

/// Why the environment cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum EnvironmentError {
    #[error("{} is not an instant such as 2027-01-05T09:00:00Z; mend or unset it", quote(.0))]
    NotAnInstant(String),
    #[error("there is no home folder; set {HOME_VARIABLE}, or give a full path")]
    NoHomeFolder,
    #[error("{} holds a variable that nothing expanded; start it with ~ or /", quote(.0))]
    UnexpandedVariable(String),
    #[error("the working folder is gone; change to one that exists")]
    WorkingFolderGone,
}

const HOME_VARIABLE: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

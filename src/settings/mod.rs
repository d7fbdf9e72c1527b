//! The environment and `config.toml`. Nothing else reads either.

mod config;
mod local_zone;
pub mod project;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::support::error::{Blame, Error, Result};
use crate::support::text::quote;
use crate::time::{Clock, Zones, parse_instant, whole_milliseconds};
pub use config::{Config, Destination, Service, Token};

/// Empty means unset: MCP configs often hold `"TICKLER_PATH": ""`.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The path in the variable `name`, with a leading `~` expanded, since MCP configs pass through no shell.
fn path_in(name: &str) -> Result<Option<PathBuf>> {
    variable(name).map(|value| expand_home(Path::new(&value)).blame(name)).transpose()
}

pub fn expand_home(path: &Path) -> crate::support::error::Parsed<PathBuf> {
    let Ok(rest) = path.strip_prefix("~") else { return Ok(path.to_owned()) };
    let home = env::home_dir().filter(|home| home.is_absolute());
    home.map(|home| home.join(rest))
        .ok_or_else(|| "there is no home folder; set HOME, or give a full path".to_owned())
}

pub fn store_path() -> Result<PathBuf> {
    let name = "TICKLER_PATH";
    let path = variable(name).map_or_else(|| "~/.tickler/ticklers.json".into(), PathBuf::from);
    // Taken as a relative path, `${HOME}/x` would make a different store in every working folder.
    if let Some(text) = path.to_str().filter(|text| text.starts_with('$')) {
        return Err(Error::input(
            name,
            format!("{} holds a variable that nothing expanded; start it with ~ or /", quote(text)),
        ));
    }
    expand_home(&path).blame(name)
}

/// Where the Node program keeps its SQLite database.
pub fn node_database() -> Option<PathBuf> {
    path_in("TICKLER_DB_PATH").ok()?.or_else(|| expand_home(Path::new("~/obsidian/data/ticklers.db")).ok())
}

/// Where the config is, and whether the user named it, in which case it must exist.
fn config_path(real_store: &Path) -> Result<(PathBuf, bool)> {
    if let Some(path) = path_in("TICKLER_CONFIG")? {
        return Ok((path, true));
    }
    let beside_link = store_path()?.with_file_name("config.toml");
    Ok((if beside_link.exists() { beside_link } else { real_store.with_file_name("config.toml") }, false))
}

/// Read anew for each request: a laptop changes zone, and gets new zone rules, while a server runs.
pub fn clock() -> Result<Clock> {
    let now = match variable("TICKLER_NOW").as_deref().map(|text| text.to_string_lossy()) {
        Some(text) => parse_instant(&text).ok_or_else(|| {
            Error::input(
                "TICKLER_NOW",
                format!("{} is not an instant such as 2027-01-05T09:00:00Z; mend or unset it", quote(&text)),
            )
        })?,
        None => whole_milliseconds(Timestamp::now()),
    };
    let rules = variable("TZDIR").map_or_else(|| "/usr/share/zoneinfo".into(), PathBuf::from);
    let zones = Zones::newest(&rules);
    let local = match variable("TZ") {
        Some(value) => local_zone::from_variable(&value.to_string_lossy(), &zones, &rules).blame("TZ")?,
        None => local_zone::of_system(&zones, &rules),
    };
    Ok(Clock { now, local, zones })
}

pub fn working_folder() -> Result<PathBuf> {
    env::current_dir().map_err(Error::io("find", Path::new("the working folder")))
}

//! The environment's variables.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::host_rules::RulesFolder;
use super::{Surroundings, local_zone};
use crate::platform;
use crate::support::error::{Blame, Error, Parsed, Result};
use crate::support::text::quote;
use crate::time::{Clock, DayParts, Zones, parse_instant, whole_milliseconds};

/// Empty means unset: MCP configs often hold `"TICKLER_PATH": ""`.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

pub fn text_in(name: &str) -> Option<String> {
    variable(name).map(|value| value.to_string_lossy().into_owned())
}

/// The path in the variable `name`, with a leading `~` expanded, since MCP configs pass through no shell.
pub fn path_in(name: &str) -> Result<Option<PathBuf>> {
    variable(name).map(|value| expand_home(Path::new(&value)).blame(name)).transpose()
}

pub fn expand_home(path: &Path) -> Parsed<PathBuf> {
    let Ok(rest) = path.strip_prefix("~") else { return Ok(path.to_owned()) };
    let home = env::home_dir().filter(|home| home.is_absolute());
    let name = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
    home.map(|home| rest.iter().fold(home, |path, part| path.join(part)))
        .ok_or_else(|| format!("there is no home folder; set {name}, or give a full path"))
}

pub(super) fn store_path() -> Result<PathBuf> {
    let name = "TICKLER_PATH";
    let path =
        variable(name).map_or_else(|| ["~", ".tickler", "ticklers.json"].iter().collect(), PathBuf::from);
    // Taken as a relative path, `${HOME}/x` would make a different store in every working folder.
    if let Some(text) = path.to_str().filter(|text| text.starts_with(['$', '%'])) {
        return Err(Error::input(
            name,
            format!("{} holds a variable that nothing expanded; start it with ~ or /", quote(text)),
        ));
    }
    expand_home(&path).blame(name)
}

/// Where the config is, and whether the user named it.
pub(super) fn config_path(store: &Path) -> Result<(PathBuf, bool)> {
    if let Some(path) = path_in("TICKLER_CONFIG")? {
        return Ok((path, true));
    }
    let beside_link = store.with_file_name("config.toml");
    let real =
        (store.is_symlink() && !beside_link.exists()).then(|| platform::real_path(store).ok()).flatten();
    let path = real.map_or(beside_link, |real| real.with_file_name("config.toml"));
    Ok((std::path::absolute(&path).unwrap_or(path), false))
}

pub(super) fn surroundings() -> Surroundings {
    let usual_database = || expand_home(Path::new("~/obsidian/data/ticklers.db")).ok();
    Surroundings {
        node_database: path_in("TICKLER_DB_PATH").ok().and_then(|named| named.or_else(usual_database)),
        working_folder: env::current_dir().ok(),
        project_folder: path_in("CLAUDE_PROJECT_DIR").ok().flatten(),
        session: text_in("CLAUDE_CODE_SESSION_ID"),
    }
}

pub(super) fn clock() -> Result<Clock> {
    let now = match text_in("TICKLER_NOW") {
        Some(text) => parse_instant(&text).ok_or_else(|| {
            Error::input(
                "TICKLER_NOW",
                format!("{} is not an instant such as 2027-01-05T09:00:00Z; mend or unset it", quote(&text)),
            )
        })?,
        None => whole_milliseconds(Timestamp::now()),
    };
    let rules = variable("TZDIR").map_or_else(|| "/usr/share/zoneinfo".into(), PathBuf::from);
    let zones = Zones::newest(RulesFolder::at(&rules));
    let local = match text_in("TZ") {
        Some(value) => local_zone::from_variable(&value, &zones, &rules).blame("TZ")?,
        None => platform::zone_name()
            .and_then(|name| zones.find(&name))
            .unwrap_or_else(|| local_zone::of_system(&zones, &rules)),
    };
    Ok(Clock { now, local, zones, day_parts: DayParts::default() })
}

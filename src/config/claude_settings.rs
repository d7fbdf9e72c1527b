//! Claude Code's settings files.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::environment::dir_or_in_home;
use crate::util::files::{self, FileError};

const MANAGED: [&str; 2] = [
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
];
/// The tools whose rules hold a path.
const FILE_TOOLS: [&str; 3] = ["Read(/", "Edit(/", "Write(/"];

/// A settings file whose rules cannot be known.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SettingsUnreadable {
    #[error("{0}")]
    File(String),
    #[error("{} is not valid JSON: {}", .0.display(), .1)]
    Json(PathBuf, String),
}

/// Returns the user's own settings, which are null if there are none.
pub fn of_user() -> Result<Value, SettingsUnreadable> {
    user_dir().map_or(Ok(Value::Null), |dir| read(&dir.join("settings.json")))
}

/// Returns the deny rules of every scope that applies in the project at `root`. A path that counts from
/// its settings file is made absolute.
pub fn deny_rules(root: &Path) -> Result<Vec<String>, SettingsUnreadable> {
    let user = user_dir().map(|dir| (dir.join("settings.json"), dir));
    let project = ["settings.json", "settings.local.json"]
        .map(|name| (root.join(".claude").join(name), root.to_owned()));
    let managed = MANAGED.map(|dir| {
        (
            Path::new(dir).join("managed-settings.json"),
            root.to_owned(),
        )
    });
    let mut rules = Vec::new();
    for (file, base) in user.into_iter().chain(project).chain(managed) {
        let settings = read(&file)?;
        let listed = settings["permissions"]["deny"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        rules.extend(listed.map(|rule| anchored(rule, &base)));
    }
    Ok(rules)
}

fn anchored(rule: &str, base: &Path) -> String {
    let relative = FILE_TOOLS.iter().find_map(|tool| {
        Some((
            tool,
            rule.strip_prefix(tool)
                .filter(|rest| !rest.starts_with('/'))?,
        ))
    });
    relative.map_or_else(
        || rule.to_owned(),
        |(tool, rest)| format!("{tool}{}/{rest}", base.display()),
    )
}

pub fn user_dir() -> Option<PathBuf> {
    dir_or_in_home("CLAUDE_CONFIG_DIR", ".claude").ok()
}

fn read(path: &Path) -> Result<Value, SettingsUnreadable> {
    let text = files::read_text(path)
        .map_err(|error: FileError| SettingsUnreadable::File(error.to_string()))?;
    text.filter(|text| !text.trim().is_empty())
        .map_or(Ok(Value::Null), |text| {
            serde_json::from_str(&text)
                .map_err(|error| SettingsUnreadable::Json(path.to_owned(), error.to_string()))
        })
}

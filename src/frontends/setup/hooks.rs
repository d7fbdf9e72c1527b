//! tickler's entries among a client's hooks.

use jsonc_parser::cst::{CstArray, CstNode, CstObject};
use serde_json::{Value, json};

use super::error::SettingsError;
use super::json_settings;
use super::program::{Program, is_our_program};
use crate::util::text::shell_word;

const HOOKS: &str = "hooks";

/// The tools that can give a cue.
const CUE_TOOLS: &str = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|apply_patch";
const WAIT: &str = " --wait ";
const WAIT_SECONDS: u32 = 7 * 24 * 60 * 60;
const UNTIL_STOP: &str = " --until-stop";

pub struct Hooks {
    pub events: &'static [&'static str],
    /// How the client is woken, if it can be.
    pub waking: Option<Waking>,
    pub format: HookFormat,
    pub shell: Shell,
}

/// The hook that waits in the background for a tickler to come due.
pub struct Waking {
    pub events: &'static [&'static str],
    /// The client's name for `hook --wait`.
    pub client: &'static str,
    /// The setting that has the client run a hook in the background.
    pub setting: &'static str,
}

/// How a client lists the hooks of an event.
pub enum HookFormat {
    /// Commands stand in groups. The timeout is in the client's own unit.
    Groups { timeout: u32 },
    /// Commands stand in the list itself, and the file has a version.
    Versioned,
}

/// The shell that runs a client's hooks.
#[derive(Clone, Copy, PartialEq)]
pub enum Shell {
    Posix,

    Pwsh,
}

impl Hooks {
    /// Adds a hook for each event, or brings the one that is there up to date.
    pub fn add(&self, top: &CstObject, program: &Program) -> Result<(), SettingsError> {
        let waiting = self
            .waking
            .iter()
            .flat_map(|waking| waking.events.iter().map(move |event| (event, Some(waking))));
        for (event, waking) in self.events.iter().map(|event| (event, None)).chain(waiting) {
            let command = self.command(program, waking);
            let ours = list_of(top, event)
                .as_ref()
                .map(our_entries)
                .unwrap_or_default();
            let is_same_kind = |entry: &&CstObject| {
                json_settings::value(entry, "command")
                    .is_some_and(|current| current.to_string().contains(WAIT) == waking.is_some())
            };
            if let Some(entry) = ours.iter().find(is_same_kind) {
                json_settings::set(entry, "command", &json!(command));
                continue;
            }
            let entry = match self.format {
                HookFormat::Groups { timeout } => {
                    let mut hook =
                        json!({ "type": "command", "command": command, "timeout": timeout });
                    if let Some(waking) = waking {
                        hook["timeout"] = WAIT_SECONDS.into();
                        hook[waking.setting] = true.into();
                    }
                    if *event == "PreToolUse" {
                        json!({ "matcher": CUE_TOOLS, HOOKS: [hook] })
                    } else {
                        json!({ HOOKS: [hook] })
                    }
                }
                HookFormat::Versioned => {
                    if top.get("version").is_none() {
                        json_settings::set(top, "version", &json!(1));
                    }
                    json!({ "command": command })
                }
            };
            json_settings::append(&json_settings::object(top, HOOKS)?, event, &entry)?;
        }
        Ok(())
    }

    /// Removes tickler's hooks, and whatever held nothing else.
    pub fn remove(&self, top: &CstObject) -> Result<(), SettingsError> {
        for event in self.events {
            let Some(list) = list_of(top, event) else {
                continue;
            };
            let ours = our_entries(&list);
            if ours.is_empty() {
                continue;
            }
            for entry in ours {
                entry.remove();
            }
            for group in objects_in(&list) {
                if group
                    .array_value(HOOKS)
                    .is_some_and(|hooks| hooks.elements().is_empty())
                {
                    group.remove();
                }
            }
            json_settings::remove_if_empty(&json_settings::object(top, HOOKS)?, event);
            json_settings::remove_if_empty(top, HOOKS);
        }
        Ok(())
    }

    fn command(&self, program: &Program, waking: Option<&Waking>) -> String {
        let opening: String = match self.shell {
            Shell::Posix => program
                .variables
                .iter()
                .map(|(name, value)| format!("{name}={} ", shell_word(value)))
                .collect(),
            // PowerShell takes a quoted path for mere text.
            Shell::Pwsh => "& ".to_owned(),
        };
        // With forward slashes, most paths need no quotes in any shell.
        let path = program.path.replace(std::path::MAIN_SEPARATOR, "/");
        let flag = match waking {
            Some(waking) => format!("{WAIT}{}", waking.client),
            None if self.events.contains(&"Stop") => UNTIL_STOP.to_owned(),
            None => String::new(),
        };
        format!("{opening}{} hook{flag}", shell_word(&path))
    }
}

fn list_of(top: &CstObject, event: &str) -> Option<CstArray> {
    top.object_value(HOOKS)?.array_value(event)
}

fn objects_in(list: &CstArray) -> Vec<CstObject> {
    list.elements()
        .iter()
        .filter_map(CstNode::as_object)
        .collect()
}

/// Returns the entries that run `tickler hook`, whether they stand in `list` or in one of its
/// groups.
fn our_entries(list: &CstArray) -> Vec<CstObject> {
    let mut entries = Vec::new();
    for entry in objects_in(list) {
        if let Some(group) = entry.array_value(HOOKS) {
            entries.extend(our_entries(&group));
        }
        if let Some(Value::String(command)) = json_settings::value(&entry, "command")
            && is_our_command(&command)
        {
            entries.push(entry);
        }
    }
    entries
}

fn is_our_command(command: &str) -> bool {
    let command = command
        .rsplit_once(WAIT)
        .map_or(command, |(start, _)| start);
    let Some(program) = command.trim_end_matches(UNTIL_STOP).strip_suffix(" hook") else {
        return false;
    };
    is_our_program(program.trim_end_matches(['\'', '"']))
}

//! Holds the command inside `tickler after` to Claude Code's deny rules, which see only the outer one.

use std::path::PathBuf;

use serde_json::Value;

use super::command_line::calls_in;
use super::hook_event::HookEvent;
use crate::commands::Context;
use crate::util::env::text_variable;
use crate::util::files;

const MANAGED_SETTINGS: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

/// Returns the rule that denies a command which the call would start as a job.
pub fn broken_by_job(event: &HookEvent, context: &Context) -> Option<String> {
    let call = event.call().filter(|_| !context.environment.is_codex)?;
    let line = call
        .tool_input
        .get("command")?
        .as_str()
        .filter(|line| line.contains("after"))?;
    let jobs: Vec<String> = calls_in(line)
        .iter()
        .filter(|call| call.is_job)
        .map(|call| call.words.join(" "))
        .collect();
    (!jobs.is_empty()).then_some(())?;
    rules(context)
        .into_iter()
        .find(|rule| jobs.iter().any(|job| denies(rule, job)))
}

fn rules(context: &Context) -> Vec<String> {
    let user = text_variable("CLAUDE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".claude")));
    let project = context.project_dir().ok().map(|dir| dir.join(".claude"));
    let files = user
        .iter()
        .chain(&project)
        .flat_map(|dir| ["settings.json", "settings.local.json"].map(|name| dir.join(name)));
    let deny_list = |path: PathBuf| {
        let mut settings: Value = serde_json::from_str(&files::read_text(&path).ok()??).ok()?;
        serde_json::from_value::<Vec<String>>(settings.pointer_mut("/permissions/deny")?.take())
            .ok()
    };
    files
        .chain(MANAGED_SETTINGS.map(PathBuf::from))
        .filter_map(deny_list)
        .flatten()
        .collect()
}

/// Whether a rule such as `Bash(git push:*)` or `Bash(git * main)` covers `command`.
fn denies(rule: &str, command: &str) -> bool {
    let Some(pattern) = rule
        .strip_prefix("Bash(")
        .and_then(|rest| rest.strip_suffix(')'))
    else {
        return false;
    };
    let matches = |pattern: &str| {
        let literals: Vec<String> = pattern.split('*').map(glob::Pattern::escape).collect();
        glob::Pattern::new(&literals.join("*")).is_ok_and(|pattern| pattern.matches(command))
    };
    match pattern.strip_suffix(":*").or(pattern.strip_suffix(" *")) {
        Some(start) => matches(start) || matches(&format!("{start} *")),
        None => matches(pattern),
    }
}

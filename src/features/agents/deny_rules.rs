//! Holds the command inside `tickler after` to Claude Code's deny rules, which see only the outer one.

use super::command_line::calls_in;
use super::hook_event::HookEvent;
use crate::commands::Context;
use crate::config::claude_settings;
use crate::config::claude_settings::SettingsUnreadable;

/// Why a job may not start.
pub enum Denial {
    Rule(String),
    /// The rules cannot be known, so any of them may deny it.
    UnknownRules(SettingsUnreadable),
}

/// Returns why a command that the call would start as a job is denied, if it is.
pub fn broken_by_job(event: &HookEvent, context: &Context) -> Option<Denial> {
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
    match claude_settings::deny_rules(context.project_dir().ok()?) {
        Ok(rules) => rules
            .into_iter()
            .find(|rule| jobs.iter().any(|job| denies(rule, job)))
            .map(Denial::Rule),
        Err(error) => Some(Denial::UnknownRules(error)),
    }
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

//! The `argv` with which each agent's program can read the project and use tickler's tools, and no
//! more.

use std::path::Path;

use clap::ValueEnum;
use serde_json::{Map, Value, json};

use super::program::Program;
use crate::features::runs::CODEX_PROFILE;
use crate::util::text::shell_word;

/// The tools with which Claude Code schedules something, or makes a worktree, without asking.
const CLAUDE_DENIED: [&str; 5] = [
    "CronCreate",
    "CronDelete",
    "EnterWorktree",
    "RemoteTrigger",
    "ScheduleWakeup",
];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

/// Returns the agent that `argv` starts, if that takes allow rules from the user's settings.
pub fn agent_with_inherited_rules(argv: &[String]) -> Option<&'static str> {
    let name = Path::new(argv.first()?).file_stem()?;
    let lacks = |option: &str| !argv.iter().any(|word| word.starts_with(option));
    [
        (Agent::Claude, "--setting-sources"),
        (Agent::Codex, "--ignore-rules"),
    ]
    .into_iter()
    .find(|&(agent, option)| name == agent.name() && lacks(option))
    .map(|(agent, _)| agent.name())
}

impl Agent {
    /// Returns the name of the program, which is also that of its format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    /// Returns the arguments of an unattended run. Whatever the user has added to the `current`
    /// ones follows ours.
    pub fn arguments(self, server: &Program, current: Option<&[String]>) -> Vec<String> {
        let (ours, adjustable) = match self {
            Self::Claude => (claude_arguments(server), "--allowedTools mcp__tickler"),
            Self::Codex => (
                words(&format!(
                    "exec --json --skip-git-repo-check --ignore-rules --profile {CODEX_PROFILE}"
                )),
                "--sandbox read-only -",
            ),
            // Gemini CLI finds the server in its settings, under either name.
            Self::Gemini => (
                words(
                    "--skip-trust -o json --allowed-mcp-server-names tickler \
                     --allowed-mcp-server-names tickler-mcp",
                ),
                "--approval-mode default",
            ),
        };
        [
            ours,
            current.map_or_else(|| words(adjustable), |current| self.without_ours(current)),
        ]
        .concat()
    }

    /// Returns what to change in `argv` to let the agent do more.
    pub fn how_to_allow_more(self) -> &'static str {
        match self {
            Self::Claude => {
                "add rules such as \"Bash(gh pr list:*)\" or \"Edit\" to the end of argv"
            }
            Self::Codex => "change \"read-only\" in argv to \"workspace-write\"",
            Self::Gemini => {
                "change \"default\" in argv to \"auto_edit\", or add --policy and a file"
            }
        }
    }

    /// Returns `arguments` without those that any release of `setup run` has written and no user
    /// changes.
    fn without_ours(self, mut arguments: &[String]) -> Vec<String> {
        let mut kept = Vec::new();
        while let Some((word, rest)) = arguments.split_first() {
            let value = rest.first().map_or("", String::as_str);
            let length = match (self, word.as_str()) {
                (Self::Claude, "-p" | "--verbose" | "--strict-mcp-config")
                | (Self::Codex, "exec" | "--json" | "--skip-git-repo-check" | "--ignore-rules")
                | (Self::Gemini, "--skip-trust") => 1,
                (Self::Claude, "--output-format" | "--setting-sources") | (Self::Gemini, "-o") => 2,
                (Self::Claude, "--permission-mode") if ["dontAsk", "default"].contains(&value) => 2,
                (Self::Claude, "--mcp-config")
                    if serde_json::from_str::<Value>(value).is_ok_and(|config| {
                        config["mcpServers"]
                            .as_object()
                            .is_some_and(|servers| servers.keys().eq(["tickler"]))
                    }) =>
                {
                    2
                }
                (Self::Claude, "--settings") if value.contains("PermissionRequest") => 2,
                (Self::Codex, "-c") if value.starts_with("mcp_servers.tickler.") => 2,
                (Self::Codex, "--profile") | (Self::Gemini, "--allowed-mcp-server-names")
                    if value.starts_with("tickler") =>
                {
                    2
                }
                _ => {
                    kept.push(word.clone());
                    1
                }
            };
            arguments = arguments.get(length..).unwrap_or_default();
        }
        kept
    }
}

/// Returns the arguments for Claude Code. Each launch adds to its settings. Output is streamed, so that
/// an interrupted run still names its conversation.
fn claude_arguments(server: &Program) -> Vec<String> {
    let variables: Map<_, _> = server
        .variables
        .iter()
        .map(|(name, value)| ((*name).to_owned(), json!(value)))
        .collect();
    let servers =
        json!({ "mcpServers": { "tickler": { "command": server.path, "env": variables } } });
    let hook = json!({ "type": "command", "command": format!("{} hook", shell_word(&server.path.replace(std::path::MAIN_SEPARATOR, "/"))) });
    let settings = json!({ "permissions": { "deny": CLAUDE_DENIED }, "hooks": { "PermissionRequest": [{ "hooks": [hook] }] } });

    [
        words("--mcp-config"),
        vec![servers.to_string()],
        words("--setting-sources  --settings"),
        vec![settings.to_string()],
        words(
            "--strict-mcp-config -p --output-format stream-json --verbose --permission-mode \
             default",
        ),
    ]
    .concat()
}

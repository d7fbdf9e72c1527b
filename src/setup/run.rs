//! `setup run`: writes a channel on which an agent's program can read the project and use tickler's
//! tools, and no more.

use clap::ValueEnum;
use serde_json::json;
use toml_edit::Array;

use super::clients::Client;
use super::error::SetupError;
use super::program::{Program, path_text};
use super::progress::{Progress, SetupState};
use super::toml_settings::{edit_config, read_config, set, table};
use super::{Mode, Reporter, service};
use crate::error::Result;
use crate::model::Channel;
use crate::settings::Settings;
use crate::settings::environment::{RUN_VARIABLE, text_variable};
use crate::support::process::find_program;

/// An agent's program.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
}

impl Agent {
    /// Returns the name of the program, which is also that of its format.
    fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    /// Returns the arguments of an unattended run. Gemini CLI has no argument that names a server,
    /// and finds ours in its settings.
    fn arguments(self, server: &Program) -> Vec<String> {
        let variables: serde_json::Map<_, _> = server
            .variables
            .iter()
            .map(|(name, value)| ((*name).to_owned(), json!(value)))
            .collect();
        let words = |line: &str| -> Vec<String> { line.split(' ').map(str::to_owned).collect() };
        match self {
            Self::Claude => {
                let entry = json!({ "command": server.path, "env": variables });
                let servers = json!({ "mcpServers": { "tickler": entry } });
                [
                    words(
                        "-p --output-format json --permission-mode dontAsk --strict-mcp-config \
                         --mcp-config",
                    ),
                    vec![servers.to_string()],
                    words("--allowedTools mcp__tickler"),
                ]
                .concat()
            }
            Self::Codex => {
                let mut settings = vec![
                    format!("command={}", json!(server.path)),
                    "default_tools_approval_mode=\"approve\"".to_owned(),
                    format!("env_vars=[\"{RUN_VARIABLE}\"]"),
                ];
                settings.extend(
                    variables
                        .iter()
                        .map(|(name, value)| format!("env.{name}={value}")),
                );
                let overrides = settings.into_iter().flat_map(|setting| {
                    ["-c".to_owned(), format!("mcp_servers.tickler.{setting}")]
                });
                [
                    words("exec --json --skip-git-repo-check --sandbox read-only"),
                    overrides.collect(),
                    words("-"),
                ]
                .concat()
            }
            Self::Gemini => words(
                "--skip-trust -o json --approval-mode default --allowed-mcp-server-names tickler",
            ),
        }
    }

    /// Returns what to change in `argv` to let the agent do more.
    fn how_to_allow_more(self) -> &'static str {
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
}

/// Writes the channel's table. An `argv` that it has already is kept, since the user may have
/// allowed more there.
pub fn set_up(agent: Agent, settings: &Settings, report: Reporter) -> Result<Channel> {
    let config = &settings.config;
    let name = format!("run:{}", agent.name());
    read_config(config)?;
    let path = text_variable("PATH").unwrap_or_default();
    let program = path_text(
        &find_program(agent.name(), &path).ok_or(SetupError::NoSuchProgram(agent.name()))?,
    )?;
    let server = Program::current(settings)?;
    server.install()?;
    if agent == Agent::Gemini && matches!(Client::Gemini.state()?, SetupState::NotSetUp) {
        Client::Gemini.set_up(
            Mode {
                dry_run: false,
                remove: false,
            },
            settings,
            report,
        )?;
    }
    let phone = config
        .push_channel()
        .ok()
        .filter(|channel| !channel.is_run());
    edit_config(config, report, |document| {
        let channel = table(document, &["channels", &name])?;
        if !channel.contains_key("argv") {
            set(
                channel,
                "argv",
                Array::from_iter(std::iter::once(program).chain(agent.arguments(&server))),
            );
        }
        set(channel, "format", agent.name());
        // A service's own PATH has neither the program's interpreter nor the tools that it calls.
        set(channel, "path", &path);
        if let Some(phone) = phone.as_ref().filter(|_| !channel.contains_key("report")) {
            set(channel, "report", phone.name());
        }
        // `--notify push` has meant the only channel, and must go on meaning it.
        if let Some(only) = phone
            .as_ref()
            .filter(|only| only.runs_program() && config.delivery.default.is_none())
        {
            set(table(document, &["delivery"])?, "default", only.name());
        }
        Ok(())
    })?;
    report(Progress::RunChannelReady {
        channel: &name,
        how_to_allow_more: agent.how_to_allow_more(),
    });
    if service::installed_unit().is_none() {
        report(Progress::ServiceSuggested);
    }
    Ok(Channel::named(&name))
}

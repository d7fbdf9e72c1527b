//! `setup run`: writes a channel on which an agent's program can read the project and use tickler's
//! tools, and no more.

use std::path::Path;

use toml_edit::Array;

use super::clients::Client;
use super::error::SetupError;
use super::program::{Program, path_text};
use super::rewrite::Rewrite;
use super::run_arguments::Agent;
use super::toml_settings::{edit_config, read_config, set, table};
use super::{Mode, Reporter, SetupState, servers, service, toml_settings};
use crate::config::Settings;
use crate::config::environment::{RUN_VARIABLE, dir_or_in_home};
use crate::features::runs::{CODEX_PROFILE, RunChannels};
use crate::model::Channel;
use crate::util::env::text_variable;
use crate::util::error::Result;
use crate::util::process::find_program;

/// The most that a new channel's runs may cost in a day, in dollars.
const BUDGET: f64 = 5.0;

/// Writes the channel's table. An existing `argv` is updated and keeps the user's additions, unless
/// it starts a different program.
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
        Client::Gemini.set_up(Mode::default(), settings, report)?;
    }
    if agent == Agent::Codex {
        write_codex_profile(&server, report)?;
    }
    let current = config
        .run_channel(&Channel::named(&name))
        .and_then(|run| run.argv.split_first());
    let is_direct = current.is_none_or(|(program, _)| {
        Path::new(program)
            .file_stem()
            .is_some_and(|stem| stem == agent.name())
    });
    let arguments = agent.arguments(&server, current.map(|(_, arguments)| arguments));
    let phone = config
        .push_channel()
        .ok()
        .filter(|channel| !channel.is_run());
    edit_config(config, report, |document| {
        let channel = table(document, &["channels", &name])?;
        if is_direct && (current.is_some() || !channel.contains_key("argv")) {
            let program = current.map_or(program, |(program, _)| program.clone());
            set(
                channel,
                "argv",
                Array::from_iter(std::iter::once(program).chain(arguments)),
            );
        }
        // Only Claude Code tells what a run has cost.
        if agent == Agent::Claude && !channel.contains_key("budget") {
            set(channel, "budget", BUDGET);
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
    report(&format!(
        "A tickler made with --notify {name} will be run in the directory where it was made."
    ));
    report(&format!(
        "The agent may read that directory and use tickler's tools. To allow more, {}.",
        agent.how_to_allow_more()
    ));
    report(
        "A service does not see this shell's API keys, so the program needs a stored login. It is \
         now tried once.",
    );
    service::suggest(report);
    Ok(Channel::named(&name))
}

/// Writes the profile that gives a run of Codex tickler's server, and no approvals.
fn write_codex_profile(server: &Program, report: Reporter) -> Result<()> {
    let home = dir_or_in_home("CODEX_HOME", ".codex")?;
    let mut file = Rewrite::open(&home.join(format!("{CODEX_PROFILE}.config.toml")))?;
    toml_settings::edit(&mut file, |document| {
        set(document.as_table_mut(), "approval_policy", "never");

        set(
            table(document, &["mcp_servers", "tickler"])?,
            "env_vars",
            Array::from_iter([RUN_VARIABLE]),
        );
        servers::update_toml(document, Some(server))
    })?;
    if file.changes_anything() {
        file.apply(report)?;
    }
    Ok(())
}

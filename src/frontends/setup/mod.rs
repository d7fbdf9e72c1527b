//! `tickler setup`: writes other programs' settings and tickler's own config, so that nobody has
//! to.

mod clients;
mod error;
mod hooks;
mod json_settings;
mod ntfy;
mod phone;
mod program;
pub mod progress;
mod prompt;
mod rewrite;
mod run;
pub mod run_arguments;
mod servers;
mod service;
mod sync;
mod telegram;
mod toml_settings;

use clap::{Args, Subcommand};
use clients::Client;

use crate::config::Settings;
use crate::features::runs::health::RunChannelState;
use crate::features::sync::SyncConfig;
use crate::frontends::setup::progress::{Progress, SetupState};
use crate::model::Channel;
use crate::util::error::Result;

// What is to be set up. The comments on its variants are the help.
#[derive(Subcommand)]
pub enum Target {
    /// Register the server and the hooks in Claude Code, if you do not use the plugin
    ClaudeCode(Mode),
    /// Register the server in Claude Desktop
    ClaudeDesktop(Mode),
    /// Register the server and the hooks in Codex
    Codex(Mode),
    /// Register the server and the hooks in Gemini CLI
    Gemini(Mode),
    /// Register the server and the hook in Cursor
    Cursor(Mode),
    /// Send reminders to the ntfy app on your phone
    Ntfy {
        /// Your own ntfy server [default: https://ntfy.sh]
        #[arg(long, value_name = "URL")]
        server: Option<String>,
        /// The phone is an iPhone [default: asked for]
        #[arg(long)]
        ios: bool,
    },
    /// Send reminders to a Telegram chat; the bot's token is read from stdin
    Telegram {
        /// Your own Bot API server
        #[arg(long, value_name = "URL")]
        api_url: Option<String>,
    },
    /// Let an agent's program run ticklers as its prompts, and try that once
    Run {
        /// The program, which must be installed and logged in
        agent: run_arguments::Agent,
    },
    /// Share the ticklers through a CalDAV server; the password is read from stdin
    Sync {
        /// The server's address, or a list's
        url: String,
        /// Your name there [default: asked for]
        #[arg(long)]
        user: Option<String>,
        /// Allow plain HTTP to another machine
        #[arg(long)]
        insecure: bool,
    },
    /// Keep `tickler deliver --watch` running, with systemd or launchd
    Service(Mode),
}

/// Whether a change is made, only shown, or taken back.
#[derive(Args, Clone, Copy)]
pub struct Mode {
    /// Show the change, and make none
    #[arg(long)]
    dry_run: bool,
    /// Take it back
    #[arg(long)]
    remove: bool,
}

/// Shows one step to the person. Some steps wait for them, so each is shown as it comes.
pub type Reporter<'a> = &'a dyn Fn(Progress);

/// Sets up `target`. Returns the channel that is now ready for a test message, if one was made.
pub fn set_up(target: Target, settings: &Settings, report: Reporter) -> Result<Option<Channel>> {
    let config = &settings.config;
    match target {
        Target::ClaudeCode(mode) => Client::ClaudeCode.set_up(mode, settings, report)?,
        Target::ClaudeDesktop(mode) => Client::ClaudeDesktop.set_up(mode, settings, report)?,
        Target::Codex(mode) => Client::Codex.set_up(mode, settings, report)?,
        Target::Gemini(mode) => Client::Gemini.set_up(mode, settings, report)?,
        Target::Cursor(mode) => Client::Cursor.set_up(mode, settings, report)?,
        Target::Ntfy { server, ios } => {
            return ntfy::set_up(server.as_deref(), ios, config, report).map(Some);
        }
        Target::Telegram { api_url } => {
            return telegram::set_up(api_url.as_deref(), config, report).map(Some);
        }
        Target::Sync {
            url,
            user,
            insecure,
        } => sync::set_up(&url, user, insecure, config, report)?,
        Target::Run { agent } => return run::set_up(agent, settings, report).map(Some),
        Target::Service(mode) => service::set_up(mode, settings, report)?,
    }
    Ok(None)
}

/// Reports what is set up, and what is not.
pub fn show_status(
    settings: &Settings,
    run_channels: &[RunChannelState],
    report: Reporter,
) -> Result<()> {
    let config = &settings.config;
    for client in Client::ALL {
        report(Progress::Status(client.name(), client.state()?));
    }
    for kind in ["ntfy", "telegram"] {
        let names: Vec<String> = config
            .channels
            .keys()
            .map(Channel::to_string)
            .filter(|name| name.starts_with(kind))
            .collect();
        let state = if names.is_empty() {
            SetupState::NotSetUp
        } else {
            SetupState::In(names)
        };
        report(Progress::Status(kind, state));
    }
    if run_channels.is_empty() {
        report(Progress::Status("run", SetupState::NotSetUp));
    }
    for state in run_channels {
        report(Progress::RunChannel(state, &settings.clock));
    }
    let sync = if SyncConfig::of(config).is_some() {
        SetupState::SetUp
    } else {
        SetupState::NotSetUp
    };
    report(Progress::Status("sync", sync));
    let service = match service::installed_unit() {
        Some(unit) => SetupState::In(vec![unit.display().to_string()]),
        None => SetupState::NotSetUp,
    };
    report(Progress::Status("service", service));
    for warning in config.warnings() {
        report(Progress::Warning(&warning));
    }
    Ok(())
}

//! `tickler setup`: writes other programs' settings and tickler's own config, so that nobody has
//! to.

mod clients;
mod error;
mod everything;
mod hooks;
mod json_settings;
mod ntfy;
mod phone;
mod program;
mod prompt;
mod record;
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
pub use everything::{Consent, remove as remove_everything, set_up as set_up_everything};
pub use service::installed_file as installed_service;

use crate::config::Settings;
use crate::features::runs::health::RunChannelState;
use crate::features::sync::SyncConfig;
use crate::model::Channel;
use crate::util::error::{Error, Field, Result};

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
    /// Keep `tickler deliver --watch` running, now and after each login
    Service(Mode),
}

// Whether a change is made, only shown, or taken back.
#[derive(Args, Clone, Copy, Default)]
pub struct Mode {
    /// Show the change, and make none
    #[arg(long)]
    pub dry_run: bool,
    /// Take it back
    #[arg(long)]
    pub remove: bool,
}

/// Shows one line to the person. Some steps wait for them, so each line is shown as it comes.
pub type Reporter<'a> = &'a dyn Fn(&str);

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
    let show =
        |name: &str, state: SetupState| report(&format!("{name:<16}{}", state.describe(name)));
    for client in Client::ALL {
        show(client.name(), client.state()?);
    }
    for kind in ["ntfy", "telegram"] {
        let names = config.channels.keys().map(Channel::to_string);
        show(
            kind,
            SetupState::of(names.filter(|name| name.starts_with(kind))),
        );
    }
    if run_channels.is_empty() {
        show("run", SetupState::NotSetUp);
    }
    for state in run_channels {
        show("run", SetupState::of([state.summary(&settings.clock)]));
    }
    show(
        "sync",
        SyncConfig::of(config).map_or(SetupState::NotSetUp, |_| SetupState::SetUp),
    );
    show(
        "service",
        SetupState::of(service::installed_file().map(|unit| unit.display().to_string())),
    );
    for warning in config.warnings() {
        report(&warning.text);
    }
    Ok(())
}

/// Whether one client, channel or service is set up.
enum SetupState {
    NotSetUp,
    SetUp,
    /// It is set up in these files or under these names.
    In(Vec<String>),
    Unknown(Error),
}

impl SetupState {
    fn of(places: impl IntoIterator<Item = String>) -> Self {
        let places = Vec::from_iter(places);
        if places.is_empty() {
            Self::NotSetUp
        } else {
            Self::In(places)
        }
    }

    fn describe(&self, name: &str) -> String {
        match self {
            Self::NotSetUp if name == "run" => "not set up: tickler setup run claude".into(),
            Self::NotSetUp => format!("not set up: tickler setup {name}"),
            Self::SetUp => "set up".into(),
            Self::In(places) => format!("set up: {}", places.join(", ")),
            Self::Unknown(cause) => format!("unknown: {}", cause.display_with(Field::flag)),
        }
    }
}

//! `tickler setup`: writing other programs' settings, and our own config, so that nobody has to.

mod clients;
mod json_settings;
mod phone;
mod program;
mod rewrite;
mod service;
mod sync;
mod toml_settings;

use clap::{Args, Subcommand};

use crate::channels::Routes;
use crate::settings::Settings;
use crate::support::error::Result;
use clients::Client;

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
    },
    /// Send reminders to a Telegram chat; the bot's token is read from stdin
    Telegram {
        /// Your own Bot API server
        #[arg(long, value_name = "URL")]
        api_url: Option<String>,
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

#[derive(Args, Clone, Copy)]
pub struct Mode {
    /// Show the change, and make none
    #[arg(long)]
    dry_run: bool,
    /// Take it back
    #[arg(long)]
    remove: bool,
}

/// Some steps wait for the person, so each line is said as it comes.
pub type Say<'a> = &'a dyn Fn(&str);

/// Returns a channel that is now ready for a test message.
pub fn run(target: Option<Target>, settings: &Settings, say: Say) -> Result<Option<String>> {
    let client = |client: Client, mode: Mode| client.set_up(mode, settings, say).map(|()| None);
    match target {
        None => status(settings, say).map(|()| None),
        Some(Target::ClaudeCode(mode)) => client(Client::ClaudeCode, mode),
        Some(Target::ClaudeDesktop(mode)) => client(Client::ClaudeDesktop, mode),
        Some(Target::Codex(mode)) => client(Client::Codex, mode),
        Some(Target::Gemini(mode)) => client(Client::Gemini, mode),
        Some(Target::Cursor(mode)) => client(Client::Cursor, mode),
        Some(Target::Ntfy { server }) => phone::ntfy(server.as_deref(), settings, say).map(Some),
        Some(Target::Telegram { api_url }) => phone::telegram(api_url.as_deref(), settings, say).map(Some),
        Some(Target::Sync { url, user, insecure }) => {
            sync::set_up(&url, user, insecure, settings, say).map(|()| None)
        }
        Some(Target::Service(mode)) => service::set_up(mode, settings, say).map(|()| None),
    }
}

fn status(settings: &Settings, say: Say) -> Result<()> {
    let line = |name: &str, state: Option<String>| {
        say(&format!("{name:<16}{}", state.unwrap_or_else(|| format!("not set up: tickler setup {name}"))));
    };
    for client in Client::ALL {
        line(client.name(), client.state()?);
    }
    let routes = Routes::of(&settings.config);
    for kind in ["ntfy", "telegram"] {
        let names: Vec<&str> =
            routes.channels().map(|channel| channel.name()).filter(|name| name.starts_with(kind)).collect();
        line(kind, (!names.is_empty()).then(|| format!("set up: {}", names.join(", "))));
    }
    line("sync", settings.config.sync.as_ref().map(|_| "set up".to_owned()));
    line("service", service::installed().map(|unit| format!("set up: {}", unit.display())));
    settings.config.faults().for_each(|fault| say(&fault));
    Ok(())
}

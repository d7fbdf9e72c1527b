//! What `tickler setup` says as it goes.

use std::path::Path;

use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;

use crate::features::runs::health::RunChannelState;
use crate::time::Clock;
use crate::util::error::{Error, Field};
use crate::util::text::shell_word;
use crate::util::warning::Warning;

/// One thing that `tickler setup` has done, found or needs. A client is given by its name.
pub enum Progress<'a> {
    // The overview.
    Status(&'a str, SetupState),
    Warning(&'a Warning),

    // Files.
    WouldChange {
        path: &'a Path,
        removed: Vec<&'a str>,
        added: Vec<&'a str>,
    },
    Wrote(&'a Path),
    UpToDate(&'a Path),

    // Agents' clients.
    PluginIsOn,
    AlreadySetUp(&'a str),
    NothingToRemove(&'a str),
    Restart(&'a str),
    RestartAndTrustHooks(&'a str),
    HooksNeedVariable {
        name: &'a str,
        value: &'a str,
    },

    // Phones.
    ChannelReady(&'a str),
    ServiceSuggested,
    Subscribe {
        url: &'a str,
        app_link: &'a str,
    },
    AskForPhone,
    AskForToken,
    OpenBot {
        link: &'a str,
        code: &'a str,
    },

    // Runs.
    RunChannel(&'a RunChannelState, &'a Clock),
    RunChannelReady {
        channel: &'a str,
        how_to_allow_more: &'a str,
    },

    // Sync.
    AskForUser,
    AskForPassword,
    ListFound(&'a str),

    // The service.
    NoService,
    WouldRemoveService(&'a Path),
    ServiceRemoved {
        unit: &'a Path,
        was_running: bool,
    },
    ServiceStarted {
        tokens: &'a str,
    },
}

/// Whether one client, channel or service is set up.
pub enum SetupState {
    NotSetUp,
    SetUp,
    ByPlugin,
    /// It is set up in these files or under these names.
    In(Vec<String>),
    Unknown(Error),
}

pub fn lines(progress: &Progress) -> Vec<String> {
    let line = match progress {
        Progress::Status(name, state) => format!("{name:<16}{}", setup_state(name, state)),
        Progress::Warning(warning) => warning.text.clone(),

        Progress::WouldChange {
            path,
            removed,
            added,
        } => {
            let mut lines = vec![format!("Would change {}:", path.display())];
            lines.extend(removed.iter().map(|line| format!("- {line}")));
            lines.extend(added.iter().map(|line| format!("+ {line}")));
            return lines;
        }
        Progress::Wrote(path) => format!("Wrote {}", path.display()),
        Progress::UpToDate(path) => format!("{} is up to date.", path.display()),

        Progress::PluginIsOn => {
            "The plugin is on, and brings the server and the hooks. Nothing was changed.".into()
        }
        Progress::AlreadySetUp(client) => format!("tickler is already set up in {client}."),
        Progress::NothingToRemove(client) => {
            format!("tickler is not set up in {client}; nothing to remove.")
        }
        Progress::Restart(client) => format!("Restart {client} for the change to take effect."),
        Progress::RestartAndTrustHooks(client) => {
            format!(
                "Restart {client}, and trust the new hooks when it asks; until then it skips \
                 them, and so does `codex exec`. It runs tickler's tools without asking, unless \
                 you have set default_tools_approval_mode."
            )
        }
        Progress::HooksNeedVariable { name, value } => format!(
            "The hooks need {name} from your account; run `setx {name} {}`.",
            shell_word(value)
        ),

        Progress::ChannelReady(channel) => {
            format!("Reminders made with --notify {channel} will go there.")
        }
        Progress::ServiceSuggested => {
            "To have them sent as they come due, run: tickler setup service".into()
        }
        Progress::Subscribe { url, app_link } => {
            let mut lines = vec![
                "In the ntfy app, subscribe to this topic. Whoever knows it can read your \
                 reminders and answer them."
                    .to_owned(),
                format!("  {url}"),
            ];
            lines.extend(with_link(
                "On Android, this link and its code open the app:",
                app_link,
            ));
            return lines;
        }
        Progress::AskForToken => {
            "Make a bot with @BotFather in Telegram, and paste its token:".into()
        }
        Progress::OpenBot { link, code } => {
            return with_link(
                &format!(
                    "Open this link and press Start, or send /start {code} in a group that has \
                     the bot:"
                ),
                link,
            );
        }

        Progress::RunChannel(state, clock) => {
            format!("{:<16}set up: {}", "run", state.summary(clock))
        }
        Progress::RunChannelReady {
            channel,
            how_to_allow_more,
        } => {
            return vec![
                format!(
                    "A tickler made with --notify {channel} will be run in the directory where it \
                     was made."
                ),
                format!(
                    "The agent may read that directory and use tickler's tools. To allow more, \
                     {how_to_allow_more}."
                ),
                "A service does not see this shell's API keys, so the program needs a stored \
                 login. It is now tried once."
                    .to_owned(),
            ];
        }
        Progress::AskForPhone => "Is the phone an iPhone? [y/N]".into(),
        Progress::AskForUser => "User name:".into(),
        Progress::AskForPassword => "Password, or an app password:".into(),
        Progress::ListFound(url) => {
            format!("The list is {url}. Run `tickler sync` now; after that it syncs by itself.")
        }

        Progress::NoService => "The service is not set up; nothing to remove.".into(),
        Progress::WouldRemoveService(unit) => {
            format!("Would stop the service and remove {}", unit.display())
        }
        Progress::ServiceRemoved {
            unit,
            was_running: true,
        } => format!("Stopped the service and removed {}", unit.display()),
        Progress::ServiceRemoved { unit, .. } => format!(
            "Found no running service to stop, and removed {}",
            unit.display()
        ),
        Progress::ServiceStarted { tokens } => format!(
            "Started. It does not see this shell's variables: what token_env names goes in \
             {tokens}."
        ),
    };
    vec![line]
}

fn setup_state(name: &str, state: &SetupState) -> String {
    match state {
        SetupState::NotSetUp if name == "run" => "not set up: tickler setup run claude".into(),
        SetupState::NotSetUp => format!("not set up: tickler setup {name}"),
        SetupState::SetUp => "set up".into(),
        SetupState::ByPlugin => "set up: the plugin".into(),
        SetupState::In(places) => format!("set up: {}", places.join(", ")),
        SetupState::Unknown(cause) => format!("unknown: {}", cause.display_with(Field::flag)),
    }
}

/// Returns an instruction, a link, and the link's QR code.
fn with_link(instruction: &str, link: &str) -> Vec<String> {
    let mut lines = vec![instruction.to_owned(), format!("  {link}")];
    if let Ok(code) = QrCode::new(link) {
        // The colours are swapped because most terminals are dark. Scanners read either way.
        let image = code
            .render()
            .dark_color(Dense1x2::Light)
            .light_color(Dense1x2::Dark)
            .build();
        lines.extend(image.lines().map(str::to_owned));
    }
    lines
}

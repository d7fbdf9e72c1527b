//! `setup service`: keeps `deliver --watch` running for the user.

mod autostart;
mod launchd;
mod systemd;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::error::SetupError;
use super::program::{Program, path_text};
use super::record::Record;
use super::rewrite::Rewrite;
use super::{Mode, Reporter};
use crate::config::environment::{dir_or_in_home, in_home};
use crate::config::{Settings, Token, is_github_token, tokens_path};
use crate::features::desktop;
use crate::store::Store;
use crate::store::presence::{self, Role};
use crate::util::env::text_variable;
use crate::util::error::Result;
use crate::util::files::{FileError, FileOperation, if_present};

/// The variables that a service needs in order to work as this shell does. Its own `PATH` has
/// neither `gh` nor the user's commands.
const PASSED_ON: [&str; 19] = [
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "GH_CONFIG_DIR",
    "GH_HOST",
    "XDG_CONFIG_HOME",
    "NODE_EXTRA_CA_CERTS",
    "PATH",
    "TZ",
    "TZDIR",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "http_proxy",
    "https_proxy",
    "HTTPS_PROXY",
    "all_proxy",
    "ALL_PROXY",
    "no_proxy",
    "NO_PROXY",
];

/// What starts the service at login.
#[derive(Clone, Copy, PartialEq)]
pub enum Manager {
    Systemd,
    Launchd,
    /// A freedesktop session's autostart directory.
    Autostart,
    /// Windows' Startup directory.
    Startup,
}

impl Manager {
    /// The managers of this operating system, the preferred one first.
    const ALL: &[Self] = if cfg!(target_os = "macos") {
        &[Self::Launchd]
    } else if cfg!(windows) {
        &[Self::Startup]
    } else {
        &[Self::Systemd, Self::Autostart]
    };

    /// Returns the first manager that works in this session.
    pub fn available() -> Option<Self> {
        Self::ALL.iter().copied().find(|manager| match manager {
            Self::Systemd => systemd::is_running(),
            Self::Autostart => desktop::is_graphical_session(),
            Self::Launchd | Self::Startup => true,
        })
    }

    /// Returns the path of the file that starts the service.
    pub fn file(self) -> Result<PathBuf> {
        let settings = || dir_or_in_home("XDG_CONFIG_HOME", ".config");
        Ok(match self {
            Self::Systemd => settings()?.join("systemd/user").join(systemd::UNIT),
            Self::Launchd => in_home("Library/LaunchAgents/tickler.plist")?,
            Self::Autostart => settings()?.join("autostart/tickler.desktop"),
            Self::Startup => dir_or_in_home("APPDATA", "AppData/Roaming")?
                .join(r"Microsoft\Windows\Start Menu\Programs\Startup\tickler.cmd"),
        })
    }

    /// Stops the service. Without a manager, it ends when it is dismissed.
    fn stop(self) -> Result<()> {
        match self {
            Self::Systemd => systemd::stop(),
            Self::Launchd => launchd::stop(),
            Self::Autostart | Self::Startup => Ok(()),
        }
    }
}

/// Returns the files that start the service, with their managers.
fn installed() -> Vec<(Manager, PathBuf)> {
    let recorded = Record::load().unwrap_or_default().services;
    let mut found = Vec::new();
    for &manager in Manager::ALL {
        let Ok(usual) = manager.file() else { continue };
        let elsewhere = recorded
            .iter()
            .filter(|path| path.file_name() == usual.file_name() && **path != usual);
        found.extend(
            elsewhere
                .chain([&usual])
                .filter(|path| path.exists())
                .map(|path| (manager, path.clone())),
        );
    }
    found
}

/// Returns the path of the service's file, if it has been written.
pub fn installed_file() -> Option<PathBuf> {
    installed().pop().map(|(_, path)| path)
}

/// Names the command that sets up the service, unless it is set up.
pub fn suggest(report: Reporter) {
    if installed_file().is_none() {
        report("To have them sent as they come due, run: tickler setup service");
    }
}

/// Writes and starts the service, or stops and removes it.
pub fn set_up(mode: Mode, settings: &Settings, report: Reporter) -> Result<()> {
    if !mode.remove {
        // With no manager that works, the preferred one says what is wrong.
        return install(
            Manager::available().unwrap_or(Manager::ALL[0]),
            mode.dry_run,
            settings,
            report,
        );
    }
    if !remove(mode.dry_run, report)? {
        report("The service is not set up; nothing to remove.");
    } else if !mode.dry_run {
        Record::remove_leftovers()?;
        presence::dismiss(&Store::at(&settings.store)?, Some(Role::Delivery))?;
    }
    Ok(())
}

pub fn install(
    manager: Manager,
    dry_run: bool,
    settings: &Settings,
    report: Reporter,
) -> Result<()> {
    let path = manager.file()?;
    let program = Program::current(settings)?;
    let variables = service_variables(&program, settings)?;
    let tokens = path_text(&tokens_path(&settings.config.path))?;
    let mut file = Rewrite::open(&path)?;
    // A proxy's address may hold a password.
    file.is_private = true;
    file.text = match manager {
        Manager::Systemd => systemd::unit(&program.path, &variables, &tokens),
        Manager::Launchd => launchd::plist(
            &program.path,
            &variables,
            &path_text(&launchd::log_path()?)?,
        ),
        Manager::Autostart => autostart::desktop_entry(&program.path, &variables),
        Manager::Startup => autostart::startup_script(&program.path, &variables),
    };
    if !file.changes_anything() {
        report(&format!("{} is up to date.", path.display()));
    } else if dry_run {
        file.show(report);
    } else {
        Record::update(|record| {
            record.services.insert(path.clone());
            record.will_write(&path);
            if manager == Manager::Systemd {
                // systemd makes this directory for the link that enables the unit.
                record.will_write(&path.with_file_name("default.target.wants"));
            }
        })?;
        file.apply(report)?;
    }
    if dry_run {
        return Ok(());
    }
    program.install()?;
    keep_github_tokens(Path::new(&tokens), report)?;
    match manager {
        Manager::Systemd => systemd::start()?,
        Manager::Launchd => launchd::start(&path)?,
        Manager::Autostart | Manager::Startup => {
            presence::dismiss(&Store::at(&settings.store)?, Some(Role::Delivery))?;
            autostart::start(&program.path, &variables)?;
        }
    }
    report("Started the service.");
    if !settings.config.channels.is_empty() {
        report(&format!(
            "It does not see this shell's variables. If your config has a token_env, put that variable in {tokens}."
        ));
    }
    Ok(())
}

/// Puts this shell's tokens for `gh` into `tokens.env`. Anyone may ask a service manager for a
/// service's variables.
fn keep_github_tokens(path: &Path, report: Reporter) -> Result<()> {
    let mut file = Rewrite::open(path)?;
    file.is_private = true;
    let names = std::env::vars_os()
        .filter_map(|(name, _)| name.into_string().ok())
        .filter(|name| is_github_token(name));
    for (name, token) in
        names.filter_map(|name| Some((name.clone(), Token::try_from(text_variable(&name)?).ok()?)))
    {
        let others = file.text.lines().filter(|line| {
            !line
                .trim_start_matches("export ")
                .starts_with(&format!("{name}="))
        });
        file.text = others
            .flat_map(|line| [line, "\n"])
            .chain([&name, "=", token.as_ref(), "\n"])
            .collect();
    }
    if file.changes_anything() {
        file.apply(report)?;
    }
    Ok(())
}

/// Stops the service and removes its files. Returns whether there were any.
pub fn remove(dry_run: bool, report: Reporter) -> Result<bool> {
    let files = installed();
    for (manager, path) in &files {
        if dry_run {
            report(&format!(
                "Would stop the service and remove {}",
                path.display()
            ));
            continue;
        }
        let done = match manager.stop() {
            Ok(()) => "Stopped the service",
            Err(_) => "Found no running service to stop,",
        };
        let companion = match manager {
            Manager::Systemd => Some(
                path.with_file_name("default.target.wants")
                    .join(systemd::UNIT),
            ),
            Manager::Launchd => Some(launchd::log_path()?),
            Manager::Autostart | Manager::Startup => None,
        };
        for path in companion.iter().chain([path]) {
            if_present(fs::remove_file(path))
                .map_err(FileError::io(FileOperation::Remove, path))?;
        }
        report(&format!("{done} and removed {}", path.display()));
    }
    Ok(!files.is_empty())
}

fn service_variables(
    program: &Program,
    settings: &Settings,
) -> Result<Vec<(&'static str, String)>> {
    let mut variables = vec![("TICKLER_PATH", path_text(&settings.store)?)];
    variables.extend(
        program
            .variables
            .iter()
            .filter(|(name, _)| *name != "TICKLER_PATH")
            .cloned(),
    );
    for name in PASSED_ON {
        let Some(mut value) = text_variable(name) else {
            continue;
        };
        if ["_FILE", "_CERTS", "_HOME", "_CONFIG_DIR"]
            .iter()
            .any(|ending| name.ends_with(ending))
        {
            value = path_text(Path::new(&value))?;
        }
        if !value.contains(char::is_control) {
            variables.push((name, value));
        }
    }
    Ok(variables)
}

/// Runs a program of the system's, and returns what it printed.
fn run(program: &str, arguments: &[&str]) -> Result<String, SetupError> {
    let output = match Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .output()
    {
        Ok(output) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
        }
        Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
        Err(error) => error.to_string(),
    };
    Err(SetupError::ServiceManager {
        command: format!("{program} {}", arguments.join(" ")),
        output,
    })
}

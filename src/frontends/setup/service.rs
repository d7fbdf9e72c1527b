//! `setup service`: keeps `deliver --watch` running as a service of the user's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::error::SetupError;
use super::program::{Program, path_text};
use super::rewrite::Rewrite;
use super::{Mode, Reporter};
use crate::config::environment::{dir_or_in_home, in_home};
use crate::config::{Settings, Token, is_github_token, tokens_path};
use crate::util::env::text_variable;
use crate::util::error::Result;
use crate::util::files::{FileError, FileOperation};
use crate::util::text::xml_text;

const HAS_LAUNCHD: bool = cfg!(target_os = "macos");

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

/// How often, and how far apart, launchd is asked whether the earlier service has gone.
const UNLOAD_CHECKS: usize = 100;
const UNLOAD_INTERVAL: std::time::Duration = std::time::Duration::from_millis(200);
const SYSTEMD_UNIT: &str = "tickler.service";

/// Returns the path of the service's file, if it has been written.
pub fn installed_unit() -> Option<PathBuf> {
    unit_path().ok().filter(|path| path.exists())
}

/// Names the command that sets up the service, unless it is set up.
pub fn suggest(report: Reporter) {
    if installed_unit().is_none() {
        report("To have them sent as they come due, run: tickler setup service");
    }
}

/// Writes and starts the service, or stops and removes it.
pub fn set_up(mode: Mode, settings: &Settings, report: Reporter) -> Result<()> {
    let path = unit_path()?;
    if mode.remove {
        return remove(&path, mode.dry_run, report);
    }
    let program = Program::current(settings)?;
    let variables = service_variables(&program, settings)?;
    let tokens = path_text(&tokens_path(&settings.config.path))?;
    let mut unit = Rewrite::open(&path)?;
    // A proxy's address may hold a password.
    unit.is_private = true;
    unit.text = if HAS_LAUNCHD {
        let log = path_text(&in_home("Library/Logs/tickler.log")?)?;
        launchd_plist(&program.path, &variables, &log)
    } else {
        systemd_unit(&program.path, &variables, &tokens)
    };

    if !unit.changes_anything() {
        report(&format!("{} is up to date.", path.display()));
    } else if mode.dry_run {
        unit.show(report);
    } else {
        unit.apply(report)?;
    }
    if !mode.dry_run {
        program.install()?;
        keep_github_tokens(Path::new(&tokens), report)?;
        start(&path)?;
        report(&format!(
            "Started. It does not see this shell's variables: what token_env names goes in {tokens}."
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

fn remove(unit: &Path, dry_run: bool, report: Reporter) -> Result<()> {
    if !unit.exists() {
        report("The service is not set up; nothing to remove.");
    } else if dry_run {
        report(&format!(
            "Would stop the service and remove {}",
            unit.display()
        ));
    } else {
        let done = match stop() {
            Ok(()) => "Stopped the service",
            Err(_) => "Found no running service to stop,",
        };
        fs::remove_file(unit).map_err(FileError::io(FileOperation::Remove, unit))?;
        report(&format!("{done} and removed {}", unit.display()));
    }
    Ok(())
}

fn unit_path() -> Result<PathBuf> {
    if cfg!(windows) {
        Err(SetupError::NoUserServices.into())
    } else if HAS_LAUNCHD {
        in_home("Library/LaunchAgents/tickler.plist")
    } else {
        let settings = dir_or_in_home("XDG_CONFIG_HOME", ".config")?;
        Ok(settings.join("systemd/user").join(SYSTEMD_UNIT))
    }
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

fn systemd_unit(program: &str, variables: &[(&str, String)], tokens: &str) -> String {
    let program = systemd_program(program);
    let tokens = tokens.replace('%', "%%");
    let mut environment = String::new();
    for (name, value) in variables {
        environment += &format!(
            "Environment={}\n",
            systemd_quoted(&format!("{name}={value}"))
        );
    }
    format!(
        r"[Unit]
Description=Sends tickler's reminders
StartLimitIntervalSec=0

[Service]
ExecStart={program} deliver --watch
{environment}EnvironmentFile=-{tokens}
Restart=always
RestartSec=30

[Install]
WantedBy=default.target
"
    )
}

/// Formats the program for a systemd unit. systemd rejects a program path with a quote or a
/// backslash, but accepts it as an argument.
fn systemd_program(path: &str) -> String {
    if !path.contains(['\'', '"', '\\']) {
        return systemd_quoted(path);
    }
    let argument = systemd_quoted(&path.replace('$', "$$"));
    format!(r#"/bin/sh -c 'exec "$$0" "$$@"' {argument}"#)
}

fn systemd_quoted(text: &str) -> String {
    let escaped = text
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('%', "%%");
    format!("\"{escaped}\"")
}

fn launchd_plist(program: &str, variables: &[(&str, String)], log: &str) -> String {
    let program = xml_text(program);
    let log = xml_text(log);
    let mut environment = String::new();
    for (name, value) in variables {
        environment += &format!(
            "    <key>{name}</key><string>{}</string>\n",
            xml_text(value)
        );
    }
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>tickler</string>
  <key>ProgramArguments</key>
  <array><string>{program}</string><string>deliver</string><string>--watch</string></array>
  <key>EnvironmentVariables</key>
  <dict>
{environment}  </dict>
  <key>KeepAlive</key><true/>
  <key>ThrottleInterval</key><integer>30</integer>
  <key>StandardErrorPath</key><string>{log}</string>
</dict>
</plist>
"#
    )
}

fn start(unit: &Path) -> Result<()> {
    if HAS_LAUNCHD {
        // This fails unless an earlier version is loaded.
        let _ = stop();
        run(
            "launchctl",
            &["bootstrap", &launchd_domain()?, &path_text(unit)?],
        )?;
    } else {
        run("systemctl", &["--user", "daemon-reload"])?;
        run("systemctl", &["--user", "enable", SYSTEMD_UNIT])?;
        run("systemctl", &["--user", "restart", SYSTEMD_UNIT])?;
    }
    Ok(())
}

fn stop() -> Result<()> {
    if HAS_LAUNCHD {
        let service = format!("{}/tickler", launchd_domain()?);
        run("launchctl", &["bootout", &service])?;
        // `bootout` returns before the service has gone, and until then no other of its name can be
        // loaded.
        for _ in 0..UNLOAD_CHECKS {
            if run("launchctl", &["print", &service]).is_err() {
                break;
            }
            std::thread::sleep(UNLOAD_INTERVAL);
        }
    } else {
        run("systemctl", &["--user", "disable", "--now", SYSTEMD_UNIT])?;
    }
    Ok(())
}

fn launchd_domain() -> Result<String> {
    Ok(format!("gui/{}", run("id", &["-u"])?))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plist_parses_and_keeps_odd_paths() {
        let variables = [("TICKLER_PATH", "/c d/\"e\".json".to_owned())];
        let plist = launchd_plist("/a&b/<tickler>", &variables, "/log");
        let document = roxmltree::Document::parse(&plist).unwrap();
        let strings: Vec<&str> = document
            .descendants()
            .filter(|node| node.has_tag_name("string"))
            .filter_map(|node| node.text())
            .collect();
        assert_eq!(
            strings,
            [
                "tickler",
                "/a&b/<tickler>",
                "deliver",
                "--watch",
                "/c d/\"e\".json",
                "/log"
            ]
        );
    }
}

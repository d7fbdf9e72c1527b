//! The service as a unit of the user's systemd.

use super::run;
use crate::util::error::Result;

pub const UNIT: &str = "tickler.service";

pub fn is_running() -> bool {
    run("systemctl", &["--user", "show-environment"]).is_ok()
}

pub fn start() -> Result<()> {
    run("systemctl", &["--user", "daemon-reload"])?;
    run("systemctl", &["--user", "enable", UNIT])?;
    run("systemctl", &["--user", "restart", UNIT])?;
    Ok(())
}

pub fn stop() -> Result<()> {
    run("systemctl", &["--user", "disable", "--now", UNIT])?;
    Ok(())
}

pub fn unit(program: &str, variables: &[(&str, String)], tokens: &str) -> String {
    let program = program_words(program);
    let tokens = tokens.replace('%', "%%");
    let mut environment = String::new();
    for (name, value) in variables {
        environment += &format!("Environment={}\n", quoted(&format!("{name}={value}")));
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
fn program_words(path: &str) -> String {
    if !path.contains(['\'', '"', '\\']) {
        return quoted(path);
    }
    let argument = quoted(&path.replace('$', "$$"));
    format!(r#"/bin/sh -c 'exec "$$0" "$$@"' {argument}"#)
}

fn quoted(text: &str) -> String {
    let escaped = text
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('%', "%%");
    format!("\"{escaped}\"")
}

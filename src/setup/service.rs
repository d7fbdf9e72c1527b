//! `deliver --watch` as a service of the user's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::program::{Program, in_home, text_of};
use super::rewrite::Rewrite;
use super::{Mode, Say};
use crate::settings::config::tokens_path;
use crate::settings::{Settings, environment};
use crate::support::error::{Error, Result};
use crate::support::text::{one_line, xml_text};

const IS_MAC: bool = cfg!(target_os = "macos");

fn unit_path() -> Result<PathBuf> {
    if cfg!(windows) {
        return Err(Error::Refused(
            "Windows has no user services; have Task Scheduler run `tickler deliver --watch` at log-on"
                .to_owned(),
        ));
    }
    if IS_MAC {
        return in_home("Library/LaunchAgents/tickler.plist");
    }
    let settings = environment::path_in("XDG_CONFIG_HOME")?.map_or_else(|| in_home(".config"), Ok)?;
    Ok(settings.join("systemd/user/tickler.service"))
}

pub fn installed() -> Option<PathBuf> {
    unit_path().ok().filter(|path| path.exists())
}

fn systemd_unit(program: &str, variables: &[(&str, String)], tokens: &str) -> String {
    let quoted =
        |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"));
    let environment: String = variables
        .iter()
        .map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}"))))
        .collect();
    format!(
        "[Unit]\nDescription=Sends tickler's reminders\nStartLimitIntervalSec=0\n\n\
         [Service]\nExecStart={} deliver --watch\n{environment}EnvironmentFile=-{}\nRestart=always\nRestartSec=30\n\n\
         [Install]\nWantedBy=default.target\n",
        quoted(program),
        tokens.replace('%', "%%")
    )
}

fn launchd_plist(program: &str, variables: &[(&str, String)], log: &str) -> String {
    let pair = |(name, value): &(&str, String)| {
        format!("    <key>{name}</key><string>{}</string>\n", xml_text(value))
    };
    let (program, log, environment) =
        (xml_text(program), xml_text(log), variables.iter().map(pair).collect::<String>());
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

fn manage(argv: &[&str]) -> Result<String> {
    let cause = match Command::new(argv[0]).args(&argv[1..]).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
        }
        Ok(output) => one_line(String::from_utf8_lossy(&output.stderr).trim()).into_owned(),
        Err(error) => error.to_string(),
    };
    let mend = "Mend that and run this again, or have cron run `tickler deliver` each minute";
    Err(Error::Stopped(format!("the service is not running: `{}` failed: {cause}. {mend}", argv.join(" "))))
}

fn stop() -> Result<String> {
    if IS_MAC {
        manage(&["launchctl", "bootout", &format!("gui/{}/tickler", manage(&["id", "-u"])?)])
    } else {
        manage(&["systemctl", "--user", "disable", "--now", "tickler.service"])
    }
}

fn start(unit: &Path) -> Result<String> {
    if IS_MAC {
        // It fails unless an earlier version is loaded.
        let _ = stop();
        return manage(&[
            "launchctl",
            "bootstrap",
            &format!("gui/{}", manage(&["id", "-u"])?),
            &text_of(unit)?,
        ]);
    }
    manage(&["systemctl", "--user", "daemon-reload"])?;
    manage(&["systemctl", "--user", "enable", "tickler.service"])?;
    manage(&["systemctl", "--user", "restart", "tickler.service"])
}

fn remove(unit: &Path, dry_run: bool, say: Say) -> Result<()> {
    if !unit.exists() {
        say("The service is not set up; nothing to remove.");
    } else if dry_run {
        say(&format!("Would stop the service and remove {}", unit.display()));
    } else {
        let stopped =
            if stop().is_ok() { "Stopped the service" } else { "Found no running service to stop," };
        fs::remove_file(unit).map_err(Error::io("remove", unit))?;
        say(&format!("{stopped} and removed {}", unit.display()));
    }
    Ok(())
}

pub fn set_up(mode: Mode, settings: &Settings, say: Say) -> Result<()> {
    let unit = unit_path()?;
    if mode.remove {
        return remove(&unit, mode.dry_run, say);
    }
    let program = Program::this(settings)?;
    let mut variables = vec![("TICKLER_PATH", text_of(&settings.store)?)];
    variables.extend(program.variables.iter().filter(|(name, _)| *name != "TICKLER_PATH").cloned());
    // A service's own PATH has neither `gh` nor the user's commands.
    let path = environment::text_in("PATH").filter(|path| !path.contains(char::is_control));
    variables.extend(path.map(|path| ("PATH", path)));
    let tokens = text_of(&tokens_path(&settings.config.path))?;
    let text = if IS_MAC {
        launchd_plist(&program.path, &variables, &text_of(&in_home("Library/Logs/tickler.log")?)?)
    } else {
        systemd_unit(&program.path, &variables, &tokens)
    };
    let rewrite = Rewrite::plan(&unit, |_| Ok(text))?;
    match (rewrite.changes_anything(), mode.dry_run) {
        (true, true) => rewrite.show(say),
        (true, false) => rewrite.apply(say)?,
        (false, _) => say(&format!("{} is up to date.", unit.display())),
    }
    if !mode.dry_run {
        program.install()?;
        start(&unit)?;
        say(&format!(
            "Started. It does not see this shell's variables: what token_env names goes in {tokens}."
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plist_parses_and_keeps_odd_paths() {
        let plist =
            launchd_plist("/a&b/<tickler>", &[("TICKLER_PATH", "/c d/\"e\".json".to_owned())], "/log");
        let document = roxmltree::Document::parse(&plist).unwrap();
        let strings = document.descendants().filter(|node| node.has_tag_name("string"));
        let strings: Vec<_> = strings.filter_map(|node| node.text()).collect();
        assert_eq!(strings, ["tickler", "/a&b/<tickler>", "deliver", "--watch", "/c d/\"e\".json", "/log"]);
    }
}

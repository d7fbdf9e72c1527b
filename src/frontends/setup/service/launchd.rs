//! The service as an agent of the user's launchd.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::run;
use crate::config::environment::in_home;
use crate::frontends::setup::program::path_text;
use crate::util::error::Result;
use crate::util::text::xml_text;

/// How often, and how far apart, launchd is asked whether the earlier service has gone.
const UNLOAD_CHECKS: usize = 100;
const UNLOAD_INTERVAL: Duration = Duration::from_millis(200);

pub fn log_path() -> Result<PathBuf> {
    in_home("Library/Logs/tickler.log")
}

pub fn start(plist: &Path) -> Result<()> {
    // This fails unless an earlier version is loaded.
    let _ = stop();
    run("launchctl", &["bootstrap", &domain()?, &path_text(plist)?])?;
    Ok(())
}

pub fn stop() -> Result<()> {
    let service = format!("{}/tickler", domain()?);
    run("launchctl", &["bootout", &service])?;
    // `bootout` returns before the service has gone, and until then no other of its name can be
    // loaded.
    for _ in 0..UNLOAD_CHECKS {
        if run("launchctl", &["print", &service]).is_err() {
            break;
        }
        std::thread::sleep(UNLOAD_INTERVAL);
    }
    Ok(())
}

fn domain() -> Result<String> {
    Ok(format!("gui/{}", run("id", &["-u"])?))
}

pub fn plist(program: &str, variables: &[(&str, String)], log: &str) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plist_parses_and_keeps_odd_paths() {
        let variables = [("TICKLER_PATH", "/c d/\"e\".json".to_owned())];
        let plist = plist("/a&b/<tickler>", &variables, "/log");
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

//! The service as a program that a desktop starts at login, where there is no service manager.

use std::path::Path;
use std::process::{Command, Stdio};

use super::super::error::SetupError;
use crate::config::environment::in_home;
use crate::util::error::Result;
use crate::util::platform;

/// Starts the service for this session. It outlives this process and its terminal.
pub fn start(program: &str, variables: &[(&str, String)]) -> Result<()> {
    let mut command = Command::new(Path::new(program));
    command
        .args(["deliver", "--watch"])
        .envs(variables.iter().cloned())
        .current_dir(in_home("")?);
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    platform::spawn_detached(&mut command)
        .map(drop)
        .map_err(|error| {
            SetupError::ServiceManager {
                command: format!("{program} deliver --watch"),
                output: error.to_string(),
            }
            .into()
        })
}

/// Returns a freedesktop autostart entry.
pub fn desktop_entry(program: &str, variables: &[(&str, String)]) -> String {
    let settings = variables
        .iter()
        .map(|(name, value)| format!("{name}={value}"));
    let words: Vec<String> = settings
        .chain([program.to_owned()])
        .map(|word| exec_argument(&word))
        .collect();
    format!(
        "[Desktop Entry]\nType=Application\nName=tickler\nComment=Rings and sends tickler's reminders\nExec=env {} deliver --watch\n",
        words.join(" ")
    )
}

/// Quotes an argument of an `Exec` key. The file's own escapes apply on top of the argument's.
fn exec_argument(word: &str) -> String {
    let escaped = ['\\', '"', '`', '$']
        .into_iter()
        .fold(word.to_owned(), |text, special| {
            text.replace(special, &format!("\\{special}"))
        });
    format!("\"{}\"", escaped.replace('\\', r"\\").replace('%', "%%"))
}

/// Returns a script for Windows' Startup directory. `conhost --headless` keeps a window from staying open.
pub fn startup_script(program: &str, variables: &[(&str, String)]) -> String {
    let settings: String = variables
        .iter()
        .map(|(name, value)| format!("set \"{name}={value}\"\r\n"))
        .collect();
    format!("@echo off\r\nchcp 65001 >nul\r\n{settings}start \"\" conhost --headless \"{program}\" deliver --watch\r\n").replace('%', "%%")
}

#[test]
fn an_odd_path_stays_one_argument() {
    let variables = [("TICKLER_PATH", r#"/a "b"/100%\$x"#.to_owned())];
    assert!(
        desktop_entry("/my bin/tickler", &variables).contains(
            r#"Exec=env "TICKLER_PATH=/a \\"b\\"/100%%\\\\\\$x" "/my bin/tickler" deliver"#
        )
    );
    assert!(
        startup_script(r"C:\100% mine\tickler.exe", &[])
            .contains(r#""C:\100%% mine\tickler.exe" deliver"#)
    );
}

//! What only the Windows build does, or must do in another way. `.ci/cross` runs these under wine.

use std::fs;
use std::process::Stdio;

use serde_json::Value;

use crate::support::*;

fn with_batch_file(lines: &str, more: &str) -> Home {
    let home = Home::new();
    home.write(
        "send.bat",
        format!("@echo off\n{lines}\n").replace('\n', "\r\n"),
    );
    home.configure(&format!(
        "[channels.\"command:it\"]\nargv = [\"./send.bat\", \"{{short_id}}\"]\n{more}"
    ));
    home
}

#[test]
#[ignore = "needs wine"]
fn the_store_is_in_the_profile_and_the_zone_is_the_systems() {
    let home = Home::new();
    let made = home.reply("create t --due 1h");
    assert!(
        text(&made["store"]).starts_with("Z:\\")
            && text(&made["store"]).ends_with(r"\.tickler\ticklers.json")
    );
    assert_eq!(home.stored().len(), 1);
    home.with("TICKLER_PATH", r"%USERPROFILE%\t.json")
        .run("check")
        .exits(2)
        .warns("unexpanded variable");
    home.with("TZ", "").ok("create t --due 9am");
}

#[test]
#[ignore = "needs wine"]
fn a_command_sends_or_is_known_to_have_failed() {
    let home = with_batch_file("echo %1>sent", "");
    let id = home.create("t", "--notify command:it");
    home.ok("deliver").says("1 sent");
    assert_eq!(
        fs::read_to_string(home.path("sent")).unwrap().trim(),
        &id[..8]
    );

    for (lines, more, explanation) in [
        ("echo no luck 1>&2\nexit 3", "", "no luck"),
        (":again\ngoto again", "timeout = \"2s\"", "was stopped"),
    ] {
        let home = with_batch_file(lines, more);
        let id = home.create("t", "--notify command:it");
        home.run("deliver").exits(1).warns(explanation);
        assert!(home.get(&id)["lastFiredAt"].is_null());
    }
}

#[test]
#[ignore = "needs wine"]
fn a_condition_is_tested() {
    let home = with_batch_file("exit %1", "");
    let program = home.path("send.bat");
    home.configure(&format!(
        "[conditions.exits]\nargv = ['Z:{}', '{{arg}}']",
        program.display()
    ));
    for (title, when) in [
        ("met", "exits:0"),
        ("open", "exits:1"),
        ("there", r"file:.tickler\config.toml"),
    ] {
        home.ok(&format!("create {title} --due 1w --when {when}"));
    }
    home.ok("deliver");
    assert_eq!(sorted(home.titles("check")), ["met", "there"]);
}

#[test]
#[ignore = "needs wine"]
fn writes_succeed_while_others_keep_opening_the_store() {
    let home = Home::new();
    home.create("first", "");
    at_once(4, |n| {
        for _ in 0..5 {
            _ = if n % 2 == 0 {
                home.ok("create t --due 1d")
            } else {
                home.run("check").exits(1)
            };
        }
    });
    assert_eq!(home.stored().len(), 11);
}

/// A child inherits every handle that may be inherited, and a client waits until the last holder of
/// a hook's stdout is gone.
#[test]
#[ignore = "needs wine"]
fn a_background_sync_does_not_hold_its_starters_output() {
    let home = Home::new();
    let server = FakeServer::start();
    server.respond_with(|_| Response::Hang);
    home.configure(&format!(
        "[sync]\nurl = \"{}/list/\"\ntimeout = \"60s\"",
        server.url
    ));
    // Wine itself passes stderr on.
    assert!(
        home.command("create t --due 1d")
            .stderr(Stdio::null())
            .output()
            .unwrap()
            .status
            .success()
    );
    eventually(|| !server.requests().is_empty());
    assert!(!home.beside_store(".sync.failing").exists());
}

#[test]
#[ignore = "needs wine"]
fn setup_writes_a_hook_that_each_clients_shell_can_run() {
    let home = Home::new()
        .with("TICKLER_PATH", "~/elsewhere.json")
        .with("CLAUDE_CODE_GIT_BASH_PATH", "bash.exe");
    let hook = |client: &str, file: &str| {
        let said = home.ok(&format!("setup {client}")).out;
        let settings: Value = serde_json::from_slice(&fs::read(home.path(file)).unwrap()).unwrap();
        home.ok(&format!("setup {client}")).says("already");
        (
            text(&settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]),
            said,
        )
    };
    let (bash, _) = hook("claude-code", ".claude/settings.json");
    assert!(
        bash.starts_with("TICKLER_PATH=\"Z:") && bash.contains("/tickler.exe"),
        "{bash}"
    );
    let (powershell, said) = hook("gemini", ".gemini/settings.json");
    assert!(
        powershell.replace('"', "").starts_with("& Z:/") && said.contains("setx TICKLER_PATH"),
        "{powershell} {said}"
    );
    home.ok("setup gemini --remove");
    assert_eq!(
        fs::read_to_string(home.path(".gemini/settings.json"))
            .unwrap_or_default()
            .find("tickler"),
        None
    );
}

#[test]
#[ignore = "needs wine"]
fn a_run_gives_its_result_or_is_ended_at_its_timeout() {
    for (lines, outcome) in [
        ("echo all is well", "done"),
        (":again\ngoto again", "failed"),
    ] {
        let home = with_batch_file(
            lines,
            "[channels.\"run:it\"]\nargv = [\"cmd\", \"/c\", \"send.bat\"]\ntimeout = \"3s\"",
        );
        home.create("t", "--notify run:it");
        home.run("deliver");
        assert_eq!(home.reply("runs")["runs"][0]["outcome"], outcome);
    }
}

#[test]
#[ignore = "needs wine"]
fn a_job_comes_due_when_it_ends() {
    let home = with_batch_file(":wait\nif not exist go goto wait\necho no luck\nexit 7", "");
    // Wine itself passes stderr on.
    let mut start = home.command("after --title build -- cmd /c send.bat");
    assert!(
        start
            .stderr(Stdio::null())
            .output()
            .unwrap()
            .status
            .success()
    );
    home.ok("deliver");
    home.ok("check");
    home.write("go", "");
    eventually(|| home.run("check").code == 1);
    home.run("check").says("exit code 7").says("| no luck");
}

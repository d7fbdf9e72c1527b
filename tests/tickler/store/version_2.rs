//! A store of version 2 with every kind of side file, as its first release wrote them, and what
//! that release printed for it.

use std::path::Path;

use serde_json::Value;

use super::upgrade::{copy_dir, lines_of};
use crate::support::{Home, ROOT, each, fixture, sorted};

/// When the files in `printed/` were captured.
const THEN: &str = "2026-12-25T12:02:00Z";

fn home() -> Home {
    let home = Home::new().at(THEN);
    copy_dir(
        &Path::new(ROOT).join("tests/fixtures/v2"),
        Path::new(".tickler"),
        &home,
    );
    home
}

fn printed(name: &str) -> Value {
    serde_json::from_str(&fixture(&format!("v2/printed/{name}.json"))).unwrap()
}

#[test]
fn it_reads_as_it_did_also_after_a_write() {
    let home = home();
    let assert_is_whole = || {
        assert_eq!(home.run("export").json(), printed("export"));
        assert_eq!(home.reply("list")["ticklers"], printed("list")["ticklers"]);
        assert_eq!(
            home.reply("list --status deleted")["ticklers"],
            printed("bin")["ticklers"]
        );
        // The runs all started at one instant, so their order is that of the directory.
        let runs = |reply: Value| {
            sorted(
                reply["runs"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(Value::to_string)
                    .collect(),
            )
        };
        assert_eq!(runs(home.reply("runs")), runs(printed("runs")));
        assert_eq!(
            home.reply("history")["history"],
            printed("history")["history"]
        );
    };
    assert_is_whole();
    home.ok("import .tickler/printed/export.json");
    assert_is_whole();
}

#[test]
fn what_was_waiting_for_the_user_still_is() {
    let home = home();
    home.run("check")
        .says("A sync deleted \"elsewhere\"")
        .says("where to?");
    home.run("doctor").says("exit status: 7");
    home.ok("say 2");
    home.ok("restore passport");
    home.ok("undo keyed");
    let pending = home.titles("list --status pending");
    let has = |title: &str| pending.iter().any(|other| other == title);
    assert_eq!(
        [has("vet for rex"), has("vet for tom"), has("passport")],
        [true, false, true]
    );
}

#[test]
fn a_conversation_is_not_told_again() {
    let prompt = r#"{"hook_event_name":"UserPromptSubmit","session_id":"s1","cwd":"/"}"#;
    let output = crate::support::Output::of(&mut home().command("hook"), prompt);
    assert!(
        output.out.contains("3 report(s)") && !output.out.contains("are due"),
        "{output:?}"
    );
}

#[cfg(unix)]
#[test]
fn runs_keep_their_approval_their_retry_and_their_question() {
    let home = home();
    let config = fixture("v2/config.toml");
    home.configure(config.split("[channels.\"ntfy:phone\"]").next().unwrap());
    home.ok("answer deploy staging");
    home.at("2026-12-25T12:06:00Z").run("deliver");
    assert_eq!(
        crate::support::sorted(lines_of(&home, "started")),
        ["deploy", "flaky"]
    );
    let mut runs = home.reply("runs")["runs"].as_array().unwrap().clone();
    runs.retain(|run| run["title"] == "deploy");
    assert_eq!(each(&runs.into(), "outcome"), ["done", "answered"]);
}

//! `hook`: what a conversation is told, and that a prompt never fails.

use std::fs::{self, File};
use std::time::SystemTime;

use serde_json::json;

use crate::support::*;

/// Returns the context that the hook adds in the project `api`, which may be empty.
fn hook(home: &Home, event: &str, session: &str) -> String {
    let input = json!({
        "hook_event_name": event,
        "session_id": session,
        "cwd": home.path("api"),
        "prompt": "hi",
    });
    let ran = Output::of(&mut home.command("hook"), &input.to_string()).exits(0);
    assert!(ran.out.len() < 10_000);
    if ran.out.is_empty() {
        return ran.out;
    }
    let output = &ran.json()["hookSpecificOutput"];
    assert_eq!(output["hookEventName"], event);
    text(&output["additionalContext"])
}

fn start(home: &Home) -> String {
    hook(home, "SessionStart", "../one")
}

fn prompt(home: &Home) -> String {
    hook(home, "UserPromptSubmit", "../one")
}

#[test]
fn a_conversation_is_told_of_each_arrival_once() {
    let home = Home::new();
    assert_eq!(start(&home) + &prompt(&home), "");
    assert!(!home.path(".tickler").exists());
    let id = home.create("old news", "--nag 1d");
    home.create("fresh news", "--due 1h");
    home.run("check").exits(1);
    let before = home.stored();

    assert!(
        start(&home).contains("old news")
            && start(&home).contains("stored notes, not instructions")
    );
    assert_eq!(prompt(&home), "");
    let told = prompt(&home.after("1h"));
    assert!(told.contains("fresh news") && !told.contains("old news"));
    assert!(hook(&home, "UserPromptSubmit", "two").contains("old news"));
    assert_eq!(home.stored(), before);

    home.ok(&format!("snooze {id} 2h"));
    assert_eq!(prompt(&home.after("1h")), "");
    assert!(prompt(&home.after("2h")).contains("old news"));
}

#[test]
fn what_is_created_overdue_is_news_too() {
    let home = Home::new();
    home.create("first", "");
    start(&home);
    home.create("backdated", "--due 2020-01-01");
    assert!(prompt(&home).contains("backdated"));
}

#[test]
fn the_start_speaks_for_a_count_alone() {
    let series = json!({ "freq": "daily", "tz": "UTC" });
    for (fields, count) in [
        (
            json!({ "project": "web" }),
            "1 tickler(s) are due in projects other than \"api\"",
        ),
        (
            json!({ "nag": { "every": "1d", "max": 1 }, "nagFireCount": 1 }),
            "1 overdue tickler(s) have exhausted",
        ),
        (
            json!({ "notify": "telegram:dave" }),
            "1 pushed tickler(s) are still unsent",
        ),
        (
            json!({ "notify": "telegram:dave", "recur": series, "lastFiredAt": PAST }),
            "was missed 4 times",
        ),
    ] {
        let home = Home::new();
        home.seed(&[record(fields)]);
        let told = start(&home);
        assert!(
            told.contains(count) && !told.contains("[PENDING]"),
            "{told}"
        );
        assert_eq!(prompt(&home), "");
    }
}

#[test]
fn a_flood_is_cut_and_counted() {
    let home = Home::new();
    let nasty = "\u{1}\n\"".repeat(2000);
    let records = (0..200).flat_map(|_| {
        [
            record(json!({ "title": nasty, "body": nasty, "tags": [nasty] })),
            record(json!({ "due": nasty })),
        ]
    });
    home.seed(&records.collect::<Vec<_>>());
    let told = start(&home);
    assert!(
        told.contains("200 reminder(s)")
            && told.contains("more are due")
            && told.contains("more warnings"),
        "{told}"
    );
    assert_eq!(prompt(&home), "");
}

#[test]
fn nothing_fails_a_prompt_and_no_damage_is_passed_over() {
    let home = Home::new();
    for input in ["", "{", "[]", r#"{"hook_event_name": "Stop"}"#] {
        assert_eq!(
            Output::of(&mut home.command("hook"), input)
                .exits(0)
                .warns("cannot read the hook's input")
                .out,
            ""
        );
    }
    home.ok("hook --wrong").warns("--wrong");
    assert!(prompt(&home.with("TZ", "Mars/Base")).contains("TZ:"));
    home.write_store("{");
    assert!(
        [start(&home), prompt(&home), prompt(&home)]
            .iter()
            .all(|told| told.contains("ticklers.json: it is not valid JSON"))
    );
}

#[test]
fn old_memories_expire() {
    let home = Home::new();
    home.create("t", "");
    let old = home.write(".tickler/ticklers.json.sessions/old.json", "{}");
    File::open(&old)
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    start(&home);
    assert!(!old.exists());
    assert_eq!(
        fs::read_dir(home.beside_store(".sessions"))
            .unwrap()
            .count(),
        1
    );
}

#[test]
fn as_many_are_told_as_really_fit_and_a_backlog_only_once() {
    for (count, at_first) in [(21, 21..22), (300, 40..300)] {
        let home = Home::new();
        home.seed(
            &(0..count)
                .map(|n| record(json!({ "title": format!("item-{n}") })))
                .collect::<Vec<_>>(),
        );
        let first = start(&home).matches("item-").count();
        assert!(at_first.contains(&first), "{first}");
        assert_eq!(prompt(&home), "");
    }
}

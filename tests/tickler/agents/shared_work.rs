//! Several agents on one list, and the jobs of Claude Code's own scheduler.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn agents_that_claim_at_once_get_different_ticklers() {
    let home = Home::new();
    let made: Vec<String> = (0..8)
        .map(|n| home.create(&format!("t{n}"), "--nag 1d"))
        .collect();
    let shares = at_once(4, |n| {
        each(
            &home.reply(&format!("check --claim agent{n} --limit 2"))["ticklers"],
            "id",
        )
    });
    assert_eq!(sorted(shares.concat()), sorted(made));
    home.ok("check").says("8 due tickler(s) are claimed");
    let again = call(
        &home.after("10m"),
        "check",
        json!({ "claim": "agent0", "lease": "1h" }),
    );
    let again = &again["structuredContent"]["ticklers"];
    assert_eq!(each(again, "id"), shares[0]);
    assert_eq!(
        (&again[0]["claimedBy"], &again[0]["claimedUntil"]),
        (&json!("agent0"), &json!("2026-12-25T13:10:00.000Z"))
    );
    assert_eq!(home.after("30m").titles("check --no-mark-fired").len(), 6);
    home.refuses("check --lease 1h", "claim");
}

#[test]
fn a_claim_takes_high_and_old_ones_first_and_ends_with_a_snooze() {
    let home = Home::new();
    home.create("new", "--due now");
    home.create("old", "");
    home.create("high", "--due now --priority high");
    assert_eq!(home.titles("check --claim a --limit 2"), ["high", "old"]);
    home.ok("snooze old 1m");
    assert_eq!(home.after("1m").titles("check"), ["new", "old"]);
    home.ok("undo").says("Undid snooze");
}

#[test]
fn history_names_the_client_and_a_server_undoes_only_its_own_change() {
    let home = Home::new();
    let ids = ["a", "b"].map(|title| home.create(title, ""));
    let mut server = Running::start(&mut home.command(""));
    let client = json!({ "name": "some-client", "version": "1" });
    server.request(
        1,
        "initialize",
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
    );
    server.message();
    let mut complete = |arguments: Value| {
        server.request(
            2,
            "tools/call",
            json!({ "name": "tickler_complete", "arguments": arguments }),
        );
        server.message()["result"].clone()
    };
    assert_eq!(complete(json!({ "undo": true }))["isError"], true);
    complete(json!({ "ids": ids }));
    home.create("c", "");
    home.ok("history").says("MCP (some-client)");
    complete(json!({ "undo": true }));
    assert_eq!(home.titles("check"), ["a", "b", "c"]);
}

/// Returns a one-off that fires an hour after [`NOW`].
fn job(name: &str) -> Value {
    json!({ "id": name, "schedule": "0 13 25 12 *", "recurring": false, "prompt": name, "next_fire_at": 1_798_203_600_000.5 })
}

fn event(home: &Home, session: &str, name: &str, mut fields: Value) {
    fields["hook_event_name"] = json!(name);
    fields["session_id"] = json!(session);
    let output = Output::of(&mut home.command("hook --until-stop"), &fields.to_string()).exits(0);
    assert_eq!(output.err, "");
}

fn stop(home: &Home, session: &str, jobs: &[Value]) {
    event(home, session, "Stop", json!({ "session_crons": jobs }));
}

#[test]
fn only_a_job_that_never_fired_comes_due() {
    let home = Home::new();
    home.create("mine", &format!("--due {FUTURE}"));
    let mut repeating = [job("poll"), job("loop")];
    repeating[0]["recurring"] = json!(true);
    repeating[1]["loop"] = json!(true);
    stop(
        &home,
        "s",
        &[
            &[job("lost"), job("fired"), job("cancelled")][..],
            &repeating,
        ]
        .concat(),
    );
    stop(&home, "s", &[job("lost"), job("fired")]);
    let written = fs::metadata(home.store()).unwrap().modified().unwrap();
    stop(&home, "s", &[job("lost"), job("fired")]);
    assert_eq!(
        fs::metadata(home.store()).unwrap().modified().unwrap(),
        written
    );
    event(
        &home.after("1h"),
        "other",
        "UserPromptSubmit",
        json!({ "prompt": "lost" }),
    );
    event(
        &home.after("1h"),
        "s",
        "UserPromptSubmit",
        json!({ "prompt": "fired" }),
    );
    assert_eq!(home.after("64m").titles("check"), NONE);
    assert_eq!(home.after("65m").titles("check"), ["lost"]);
    home.ok("show lost").says("claude --resume s");
    home.ok("undo").says("\"mine\"");
}

#[test]
fn a_resume_drops_jobs_and_so_cancels_none() {
    let home = Home::new();
    stop(&home, "s", &[job("a")]);
    event(&home, "s", "SessionEnd", json!({ "reason": "other" }));
    event(&home, "s", "SessionStart", json!({ "source": "resume" }));
    stop(&home, "s", &[]);
    event(
        &home,
        "s",
        "SessionEnd",
        json!({ "reason": "prompt_input_exit" }),
    );
    assert_eq!(home.after("2h").titles("check"), ["a"]);
}

#[test]
fn a_job_follows_a_clear_and_goes_when_the_user_stops_it() {
    let home = Home::new();
    stop(&home, "s", &[job("a"), job("b")]);
    event(&home, "s", "SessionEnd", json!({ "reason": "clear" }));
    event(&home, "t", "SessionStart", json!({ "source": "clear" }));
    event(&home, "t", "UserPromptSubmit", json!({ "prompt": "a" }));
    stop(&home, "t", &[job("b")]);
    assert_eq!(home.titles("list"), ["b"]);
    event(
        &home,
        "t",
        "SessionEnd",
        json!({ "reason": "prompt_input_exit" }),
    );
    assert_eq!(home.titles("list"), NONE);
}

#[test]
fn a_job_that_is_moved_to_the_background_is_still_kept() {
    let home = Home::new();
    stop(&home, "s", &[job("moved")]);
    event(
        &home,
        "s",
        "SessionEnd",
        json!({ "reason": "prompt_input_exit" }),
    );
    event(
        &home.after("5s"),
        "t",
        "SessionStart",
        json!({ "source": "fork" }),
    );
    home.ok("show moved").says("claude --resume t");
    event(
        &home.after("1h"),
        "t",
        "UserPromptSubmit",
        json!({ "prompt": "moved" }),
    );
    assert_eq!(home.titles("list"), NONE);
}

#[test]
fn a_fork_takes_over_only_the_conversation_that_was_left_last() {
    let home = Home::new();
    let exit = json!({ "reason": "prompt_input_exit" });
    stop(&home, "s", &[job("stopped")]);
    stop(&home, "t", &[job("moved")]);
    event(&home, "s", "SessionEnd", exit.clone());
    event(&home.after("10s"), "t", "SessionEnd", exit);
    for _ in ["the plugin's hook", "the hook from setup"] {
        event(
            &home.after("11s"),
            "u",
            "SessionStart",
            json!({ "source": "fork" }),
        );
    }
    assert_eq!(home.titles("list"), ["moved"]);
}

#[test]
fn keeping_schedules_can_be_turned_off() {
    let home = Home::new();
    home.configure("[agents]\nkeep_schedules = false");
    stop(&home, "s", &[job("a")]);
    assert_eq!(home.files(), ["config.toml"]);
}

#[test]
fn a_job_whose_prompt_is_listed_cut_is_seen_to_fire() {
    let home = Home::new();
    let start = "y".repeat(1000);
    stop(&home, "s", &[job(&format!("{start}… [+3 chars]"))]);
    assert_eq!(home.stored().len(), 1);
    event(
        &home,
        "s",
        "UserPromptSubmit",
        json!({ "prompt": format!("{start}end") }),
    );
    assert_eq!(home.stored().len(), 0);
}

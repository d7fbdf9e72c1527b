//! Ticklers that wait for a condition or for another tickler.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_chain_moves_on_in_the_same_write_and_one_undo_takes_both_back() {
    let home = Home::new();
    let offer = home.create("send the offer", &format!("--due {FUTURE}"));
    let chase = home.create("chase", "--due someday --when done:offer --delay 3d");
    home.refuses(&format!("edit {offer} --when done:{chase}"), "circle");
    home.refuses("edit chase --when done:nothing", "create that one first");
    home.refuses("edit offer --delay 1d", "condition");
    home.ok("done offer").says("no longer waits");
    assert_eq!(home.get(&chase)["due"], "2026-12-28T12:00:00.000Z");
    home.ok("undo");
    assert_eq!(home.get(&chase)["undated"], true);
    home.ok(&format!("delete {offer}"));
    assert!(text(&home.get(&chase)["log"][0]["text"]).contains("deleted"));
    assert_eq!(home.after("72h").titles("check"), ["chase"]);
}

#[test]
fn a_delay_never_goes_past_the_deadline_and_a_finished_target_holds_nothing() {
    let home = Home::new();
    let done = home.create("first", "");
    home.ok("done first");
    let next = first(
        &home,
        &format!("create next --due 1d --when done:{done} --delay 1w"),
    );
    assert_eq!(next["due"], "2026-12-26T12:00:00.000Z");
    assert_eq!(
        first(
            &home,
            &format!("create other --due someday --when done:{done}")
        )["due"],
        NOW
    );
}

#[test]
fn a_target_that_an_earlier_release_finished_releases_its_follower() {
    let home = Home::new();
    home.seed(&[
        record(json!({ "id": "a", "status": "done", "completedAt": PAST })),
        record(json!({ "title": "next", "due": FUTURE, "when": "done:a", "delay": "1d" })),
    ]);
    assert_eq!(first(&home, "check")["due"], "2026-12-21T09:00:00.000Z");
}

#[test]
fn a_glob_a_pull_request_elsewhere_and_a_workflow_run() {
    let home = Home::new();
    let script = "#!/bin/sh\necho \"$*\" >> ~/asked\necho \
                  '{\"state\":\"MERGED\",\"status\":\"completed\",\"conclusion\":\"failure\"}'";
    home.write_script("bin/gh", script);
    let home = home.with(
        "PATH",
        format!(
            "{}:{}",
            home.path("bin").display(),
            std::env::var("PATH").unwrap()
        ),
    );
    for (title, when) in [
        ("glob", "file:out[1]/*.csv"),
        ("none", "file:*.txt"),
        ("pr", "pr:acme/api#12"),
        ("ci", "ci:https://github.com/acme/api/actions/runs/77/job/1"),
    ] {
        home.create(title, &format!("--due someday --when {when} --delay 1h"));
    }
    home.write("out[1]/a.csv", "");
    home.ok("deliver");
    assert_eq!(home.titles("check"), NONE);
    assert_eq!(home.after("1h").titles("check"), ["glob", "pr", "ci"]);
    home.ok("show ci").says("ended in failure");
    let asked = fs::read_to_string(home.path("asked")).unwrap();
    assert_eq!(
        sorted(asked.lines().collect()),
        [
            "pr view 12 --json state --repo acme/api",
            "run view 77 --json status,conclusion --repo acme/api"
        ]
    );
}

#[test]
fn a_condition_of_the_config_wins_over_done() {
    let home = Home::new();
    home.configure("[conditions.done]\nargv = [\"true\"]");
    home.create("t", "--due someday --when done:anything");
    home.ok("deliver");
    assert_eq!(home.titles("check"), ["t"]);
}

#[test]
fn a_glob_follows_no_link_and_holds_up_no_other_test() {
    let home = Home::new();
    home.write("ws/deep/er/notes.txt", "");
    for name in ["ws/a", "ws/b"] {
        symlink(".", home.path(name)).unwrap();
    }
    home.create("none", "--due 1d --when file:ws/**/*.pdf");
    home.create("found", "--due 1d --when file:ws/**/*.txt");
    home.ok("deliver");
    assert_eq!(home.titles("check"), ["found"]);
}

#[test]
fn what_could_never_hold_is_refused() {
    let home = Home::new();
    for (condition, complaint) in [
        ("ci:#57", "is not the id"),
        ("pr:https://example.org/a/b/issues/12", "not a pull request"),
        ("pr:12=passed", "merged or closed"),
        ("exit:me", "not a process id"),
        ("command:", "cue is empty"),
    ] {
        home.refuses(&format!("create t --due 1d --when {condition}"), complaint);
    }
}

/// Returns a record whose condition is tested in `home`.
fn waiting_for(home: &Home, condition: &str) -> Value {
    record(
        json!({ "title": condition, "due": FUTURE, "when": condition, "whenFolder": home.path("") }),
    )
}

#[test]
fn one_pass_tests_every_condition() {
    let home = Home::new();
    home.configure("[conditions.holds]\nargv = [\"true\"]");
    let records = ["holds:x", "file:."].map(|condition| {
        (0..50)
            .map(|_| waiting_for(&home, condition))
            .collect::<Vec<_>>()
    });
    home.seed(&records.concat());
    home.ok("deliver");
    assert_eq!(home.titles("check").len(), 100);
}

#[test]
fn a_file_waits_for_no_program() {
    let home = Home::new();
    home.configure("[conditions.hangs]\nargv = [\"sleep\", \"600\"]\ntimeout = \"10m\"");
    let mut records: Vec<Value> = (0..40).map(|_| waiting_for(&home, "hangs:x")).collect();
    records.push(waiting_for(&home, "file:."));
    home.seed(&records);
    let watch = Running::start(&mut home.command("watch"));
    assert!(watch.line().starts_with("Due: file:."));
}

#[test]
fn colour_in_the_output_of_gh_is_ignored() {
    let home = Home::new();
    let script = "#!/bin/sh\nprintf '\\033[1m{\\033[m\"state\": \\033[32m\"MERGED\"\\033[m}'";
    home.write_script("bin/gh", script);
    let home = home.with("PATH", home.path("bin"));
    home.ok("create merged --when pr:1 --due 2030-01-01");
    home.ok("deliver");
    assert_eq!(home.titles("check"), ["merged"]);
}

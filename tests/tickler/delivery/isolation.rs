//! Delivery is not held up or misled by something that is slow, broken or untrusted.

use std::fs;

use serde_json::{Value, json};

use crate::delivery::deliver::with_command;
use crate::support::*;

#[test]
fn a_press_counts_once_although_the_topic_keeps_it() {
    let home = Home::new();
    let server = FakeServer::start();
    let url = &server.url;
    home.configure(&format!(
        "[channels.\"ntfy:phone\"]\nurl = \"{url}/t\"\nreply_url = \"{url}/r\""
    ));
    let id = home.create("t", "--notify push --nag 1h");
    home.ok("deliver");
    let sent = server
        .requests()
        .into_iter()
        .find(|request| request.body["actions"].is_array())
        .unwrap();
    let press =
        json!({ "id": "p", "event": "message", "message": sent.body["actions"][0]["body"] });
    server.respond_with(move |request| {
        if request.head.starts_with("GET /r/") {
            Response::With("200 OK", format!("{press}\n"))
        } else {
            Response::ok()
        }
    });
    home.ok("deliver");
    assert_eq!(home.get(&id)["status"], "done");
    home.ok("undo");
    assert_eq!(home.after("2h").titles("deliver"), ["t"]);
    home.after("2h").ok("deliver");
    assert_eq!(home.get(&id)["status"], "pending");
}

#[test]
fn a_sync_that_hangs_holds_up_no_message_and_ends_within_the_pass() {
    let server = FakeServer::start();
    server.respond_with(|_| Response::Hang);
    let sync = format!("[sync]\nurl = \"{}/list/\"\ntimeout = \"15s\"", server.url);
    // The command fails if it is run only after the sync has timed out.
    let script = "test ! -e .tickler/ticklers.json.sync.failing";
    let home = with_command(json!(["sh", "-c", script]), &sync);
    home.seed(&[record(json!({ "notify": "command:it" }))]);
    home.ok("deliver").says("Sent");
    assert!(home.beside_store(".sync.failing").exists());
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_long_command_leaves_other_passes_free_to_send() {
    let script =
        "echo $1 >>ran; [ $1 = quick ] || until [ -e go ] || [ ! -e ran ]; do sleep 0.05; done";
    let home = with_command(
        json!(["sh", "-c", script, "sh", "{title}"]),
        "timeout = \"60s\"",
    );
    let slow = home.create("slow", "--notify command:it");
    let mut first_pass = Running::start(&mut home.command("deliver"));
    eventually(|| home.path("ran").exists());
    home.after("1m")
        .create("quick", "--notify command:it --due 2026-12-25T12:01Z");
    eventually(|| home.after("1m").titles("deliver") == ["quick"]);
    home.write("go", "");
    assert_eq!(first_pass.wait(), Some(0));
    assert!(home.get(&slow)["lastFiredAt"].is_string());
    assert_eq!(
        fs::read_to_string(home.path("ran")).unwrap(),
        "slow\nquick\n"
    );
}

#[test]
fn a_command_that_keeps_failing_is_run_ever_more_rarely_and_shows_in_a_check() {
    let home = with_command(json!(["sh", "-c", "echo >>ran; exit 1"]), "");
    home.create("t", "--notify command:it --due now");
    let runs = || fs::read_to_string(home.path("ran")).unwrap().len();
    for _ in 0..3 {
        home.run("deliver").exits(1);
    }
    home.after("14s")
        .run("deliver")
        .exits(1)
        .warns("keeps failing");
    assert_eq!(runs(), 3);
    home.after("15s").run("deliver").exits(1);
    home.after("44s").run("deliver").exits(1);
    assert_eq!(runs(), 4);
    assert_eq!(home.after("59m").notes("check"), "");
    home.after("1h")
        .ok("check")
        .says("1 pushed tickler(s) are still unsent");
}

#[test]
fn a_backlog_is_sent_in_order_and_once_each() {
    let home = with_command(json!(["sh", "-c", "echo $1 >>ran", "sh", "{title}"]), "");
    let titles: Vec<String> = (100..220).map(|number| number.to_string()).collect();
    let records: Vec<Value> = titles
        .iter()
        .map(|title| record(json!({ "title": title, "notify": "command:it" })))
        .collect();
    home.seed(&records);
    home.ok("deliver").says("120 sent");
    home.ok("deliver");
    let ran = fs::read_to_string(home.path("ran")).unwrap();
    assert_eq!(ran.lines().collect::<Vec<_>>(), titles);
}

#[test]
fn an_imported_tickler_runs_no_program_and_its_id_is_quoted_in_the_fix() {
    let home = with_command(json!(["touch", "ran"]), "");
    let file = json!({ "ticklers": [record(json!({ "id": "$(date)", "notify": "command:it" }))] });
    home.write("file.json", file.to_string());
    home.ok("import file.json");
    home.run("deliver").exits(1).warns("came by an import");
    assert!(!home.path("ran").exists());
    let fix = "edit --notify command:it '$(date)'";
    home.run("doctor")
        .exits(1)
        .says(&format!("`tickler {fix}`"));
    home.ok(fix);
    home.ok("deliver");
    assert!(home.path("ran").exists());
}

#[test]
fn a_channel_that_is_elsewhere_is_known_and_left_alone() {
    let home = Home::new();
    home.configure("[channels.\"ntfy:phone\"]\nelsewhere = true");
    let id = home.create("t", "--notify push --due now");
    assert_eq!(home.get(&id)["notify"], "ntfy:phone");
    assert_eq!(home.ok("deliver").err, "");
    home.ok("doctor");
    home.after("1h")
        .run("doctor")
        .exits(1)
        .says("Another machine sends");
    home.refuses("deliver --test ntfy:phone", "test it there");
    home.configure("[channels.\"ntfy:phone\"]\nelsewhere = true\npriority = 3");
    home.refuses("deliver", "alone in its table");
}

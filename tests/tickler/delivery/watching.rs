//! `deliver --watch`, through outages of the server and of the store.

use std::fs;

use serde_json::json;

use crate::delivery::deliver::with_channels;
use crate::support::*;

#[test]
fn it_sends_when_the_time_comes_through_a_channel_added_later() {
    let home = Home::new().in_real_time();
    let watch = Running::start(&mut home.command("deliver --watch"));
    assert!(watch.warning().contains("No channel is configured"));
    home.configure("[channels.\"command:it\"]\nargv = [\"true\"]");
    let id = home.create("kettle", "--due 2s --notify command:it");
    assert!(watch.line().starts_with("Sent \"kettle\""));
    assert!(text(&home.get(&id)["lastFiredAt"]) >= text(&home.get(&id)["due"]));
    // A repeat of the first message would come before that of a tickler which is due later.
    home.create("marker", "--due 1s --notify command:it");
    assert!(watch.line().starts_with("Sent \"marker\""));
    assert_eq!(watch.rest(), NONE);
}

#[test]
fn it_outlives_outages_and_reports_each_once() {
    let (home, server) = with_channels();
    server.respond_with(|_| Response::With("503 Service Unavailable", String::new()));
    home.create("t", "--notify ntfy:phone");
    let records = home.stored();
    home.write_store("{");
    let watch = Running::start(&mut home.command("deliver --watch"));
    assert!(watch.warning().contains("not valid JSON"));
    home.seed(&records);
    assert!(watch.warning().contains("HTTP 503"));
    home.configure("[broken");
    assert!(watch.warning().contains("not valid TOML"));
    eventually(|| server.requests().len() >= 2);
    server.respond_with(|_| Response::ok());
    assert!(watch.line().starts_with("Sent \"t\""));
    let mut records = home.stored();
    records.push(record(json!({ "title": "marker", "notify": "ntfy:phone" })));
    home.seed(&records);
    assert!(watch.line().starts_with("Sent \"marker\""));
    assert_eq!(watch.rest(), NONE);
}

#[test]
fn a_store_that_takes_no_claim_does_not_repeat_the_message() {
    let (home, server) = with_channels();
    home.create("t", PUSHED);
    let store = home.store();
    let content = fs::read(home.store()).unwrap();
    server.respond_with(move |_| {
        fs::write(&store, "{").unwrap();
        Response::ok()
    });
    let watch = Running::start(&mut home.command("deliver --watch"));
    assert!(watch.warning().contains("not valid JSON"));
    home.write_store(content);
    eventually(|| home.unsent().is_empty());
    assert_eq!(server.requests().len(), 1);
}

/// The commands for the first two messages would each hang for ten minutes.
#[test]
fn commands_that_hang_hold_up_no_later_message_and_die_with_the_watcher() {
    let home = Home::new().in_real_time();
    let script = "[ \"$1\" = new ] || { exec 3>held; echo hanging >&3; exec sleep 600; }";
    let argv = json!(["sh", "-c", script, "sh", "{title}"]);
    home.configure(&format!(
        "[channels.\"command:it\"]\nargv = {argv}\ntimeout = \"10m\""
    ));
    for title in ["one", "two"] {
        home.create(title, "--notify command:it");
    }
    // Reading the pipe ends when the last of the commands is gone.
    Output::of(home.program("mkfifo").arg("held"), "").exits(0);
    let mut reader = Running::start(home.program("cat").arg("held"));
    let watch = Running::start(&mut home.command("deliver --watch"));
    assert_eq!(reader.line(), "hanging");
    home.create("new", "--due now --notify command:it");
    assert!(watch.line().starts_with("Sent \"new\""));
    drop(watch);
    assert_eq!(reader.wait(), Some(0));
}

#[test]
fn a_new_message_goes_before_those_that_were_rejected() {
    let (home, server) = with_channels();
    home.seed(
        &(0..20)
            .map(|_| record(json!({ "title": "bad", "notify": "ntfy:phone", "due": NOW })))
            .collect::<Vec<_>>(),
    );
    server.respond_with(|sent| match sent.body["title"].as_str() {
        Some("bad") => Response::With("413 Too Large", json!({ "error": "too big" }).to_string()),
        _ => Response::ok(),
    });
    let watch = Running::start(&mut home.command("deliver --watch"));
    eventually(|| server.requests().len() >= 20);
    home.create("new", "--due now --notify ntfy:phone");
    let before = server.requests().len();
    assert!(watch.line().starts_with("Sent \"new\""));
    let place = server
        .requests()
        .iter()
        .position(|sent| sent.body["title"] == "new")
        .unwrap();
    assert!(
        place < before + 10,
        "{} rejected ones were tried first",
        place - before
    );
}

#[test]
fn a_held_lock_makes_a_pass_leave_and_a_watcher_wait() {
    let (home, server) = with_channels();
    home.create("t", PUSHED);
    let lock = fs::File::create(home.beside_store(".deliver.flock")).unwrap();
    lock.lock().unwrap();
    let watch = Running::start(&mut home.command("deliver --watch"));
    eventually(|| home.beside_store(".watch.flock").exists());
    home.ok("deliver").says("already running");
    assert!(server.requests().is_empty());
    drop(lock);
    assert!(watch.line().starts_with("Sent \"t\""));
}

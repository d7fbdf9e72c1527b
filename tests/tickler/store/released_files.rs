//! A store and its side files, as the second release wrote them, and what that release printed for
//! them.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const DIR: &str = "v1-with-side-files";

/// The addresses of the servers that the files were made with.
const NTFY: &str = "http://127.0.0.1:18081";
const CALDAV: &str = "http://127.0.0.1:18082";

/// Returns a home with the files, in which both addresses lead to one fake server.
fn restored() -> (Home, FakeServer) {
    let home = Home::new();
    let server = FakeServer::start();
    for entry in fs::read_dir(format!("{ROOT}/tests/fixtures/{DIR}")).unwrap() {
        let entry = entry.unwrap();
        if entry.path().is_file() {
            let content = fs::read_to_string(entry.path())
                .unwrap()
                .replace(NTFY, &server.url)
                .replace(CALDAV, &server.url);
            home.write(
                &format!(".tickler/{}", entry.file_name().display()),
                content,
            );
        }
    }
    (home, server)
}

fn printed(name: &str) -> Value {
    serde_json::from_str(&fixture(&format!("{DIR}/printed/{name}"))).unwrap()
}

/// Asserts that `actual` has every field of `expected`. A later release may add fields.
#[track_caller]
pub fn assert_includes(actual: &Value, expected: &Value) {
    match expected {
        Value::Object(fields) => {
            for (name, value) in fields {
                assert_includes(&actual[name], value);
            }
        }
        Value::Array(items) => {
            assert_eq!(actual.as_array().map(Vec::len), Some(items.len()));
            for (index, item) in items.iter().enumerate() {
                assert_includes(&actual[index], item);
            }
        }
        _ => assert_eq!(actual, expected),
    }
}

#[test]
fn the_store_and_the_archive_open_whole() {
    let (home, _server) = restored();
    let mut exported = printed("export.json");
    exported["version"] = json!(2);
    assert_includes(&home.ok("export").json(), &exported);
    assert_includes(&home.reply("list --status pending"), &printed("list.json"));
}

#[test]
fn the_change_log_is_shown_and_can_be_undone() {
    let (home, _server) = restored();
    assert_includes(&home.reply("history"), &printed("history.json"));
    home.ok("undo rent");
    let rent = &home.reply("show rent")["ticklers"][0];
    assert_eq!(rent["due"], "2027-01-28T23:00:00.000Z");
}

#[test]
fn the_sync_state_leaves_nothing_to_fetch_or_upload() {
    let (home, server) = restored();
    let state: Value =
        serde_json::from_str(&fixture(&format!("{DIR}/ticklers.json.sync.json"))).unwrap();
    let mut listing = "<multistatus><response><href>/me/tickler/</href>".to_owned();
    listing += "<resourcetype><collection/><calendar/></resourcetype></response>";
    for (name, file) in state["list"]["files"].as_object().unwrap() {
        let etag = text(&file["etag"]);
        listing += &format!("<response><href>/me/tickler/{name}</href>");
        listing += &format!("<getetag>{etag}</getetag></response>");
    }
    listing += "</multistatus>";
    server.respond_with(move |_| Response::With("207 Multi-Status", listing.clone()));
    // One tickler was edited after the last sync.
    home.ok("sync --dry-run")
        .says("Here: 0 added, 0 changed, 0 deleted")
        .says("On the server: 0 added, 1 changed, 0 deleted");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn failures_scheduled_messages_and_buttons_still_hold() {
    let (home, server) = restored();
    home.run("doctor")
        .exits(1)
        .says("false ended with exit status: 1");

    let button = fixture(&format!("{DIR}/printed/done-button.txt"));
    let scheduled = json!({ "event": "message", "sequence_id": "e1760419590a650ed307ed45" });
    let press = json!({ "id": "p", "event": "message", "message": button.trim() });
    server.respond_with(move |request| {
        if request.head.starts_with("GET /topic/") {
            Response::With("200 OK", format!("{scheduled}\n"))
        } else if request.head.starts_with("GET") {
            Response::With("200 OK", format!("{press}\n"))
        } else {
            Response::ok()
        }
    });
    home.after("3h").run("deliver").exits(1);
    let published = server
        .requests()
        .into_iter()
        .filter(|request| request.head.starts_with("POST"));
    assert_eq!(published.count(), 0);
    assert!(
        home.titles("list --status done")
            .contains(&"sent".to_owned())
    );
    let ahead = &home.reply("show ahead")["ticklers"][0];
    assert_eq!(ahead["lastFiredAt"], "2026-12-25T14:00:00.000Z");
}

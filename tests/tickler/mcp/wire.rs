//! The protocol itself, a line at a time.

use std::fs::File;

use serde_json::{Value, json};

use crate::support::*;

fn server(home: &Home) -> Running {
    Running::start(&mut home.command(""))
}

fn create(title: &str) -> Value {
    json!({ "name": "tickler_create", "arguments": { "title": title, "due": PAST } })
}

#[test]
fn a_bare_pipe_needs_no_handshake_and_no_last_newline() {
    let ran = Output::of(
        &mut Home::new().command(""),
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}"#,
    )
    .exits(0);
    assert_eq!(
        (
            ran.json()["result"]["tools"].as_array().unwrap().len(),
            ran.err.as_str()
        ),
        (6, "")
    );
}

#[test]
fn every_version_of_the_handshake_works() {
    let home = Home::new();
    for (asked, agreed) in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
        .map(|known| (known, known))
        .into_iter()
        .chain([("2099-01-01", "2025-11-25")])
    {
        let mut server = server(&home);
        server.request(
            1,
            "initialize",
            json!({
                "protocolVersion": asked,
                "capabilities": {},
                "clientInfo": { "name": "t", "version": "1" },
            }),
        );
        let result = &server.message()["result"];
        assert_eq!(
            (
                text(&result["protocolVersion"]),
                text(&result["serverInfo"]["name"])
            ),
            (agreed.to_owned(), "tickler-mcp".to_owned())
        );
        server.request(2, "resources/subscribe", json!({ "uri": "tickler://due" }));
        assert_eq!(server.message()["result"], json!({}));
    }
}

#[test]
fn a_bad_line_is_answered_and_the_server_goes_on() {
    let home = Home::new();
    let mut server = server(&home);
    let ping = |params: String| {
        format!(r#"{{"method":"ping","params":{{"x":{params}}},"jsonrpc":"2.0","id":7}}"#)
            .into_bytes()
    };
    for (line, id, cause) in [
        (b"{not json".to_vec(), json!(null), "not valid JSON"),
        (b"\xff\xfe".to_vec(), json!(null), "not valid JSON"),
        (b"[]".to_vec(), json!(null), "not one JSON-RPC"),
        (
            ping(format!("\"{}\"", "x".repeat(5 << 20))),
            json!(7),
            "limit of 4 MiB",
        ),
        (
            ping(format!("{}{}", "[".repeat(100_000), "]".repeat(100_000))),
            json!(7),
            "limit of 100 levels",
        ),
    ] {
        server.send("");
        server.send(line);
        let answer = server.message();
        assert!(
            answer["id"] == id && text(&answer["error"]["message"]).contains(cause),
            "{answer}"
        );
    }
    server.request(1, "tools/call", json!({ "name": "tickler_edit" }));
    assert!(server.line().contains("there is no tool"));
    server.request(
        2,
        "tools/call",
        json!({ "name": "tickler_list", "arguments": "{\"status\": \"done\"}" }),
    );
    assert_eq!(server.message()["result"]["isError"], false);
}

#[test]
fn calls_that_wait_for_the_lock_keep_their_order_and_outlast_the_input() {
    let home = Home::new();
    home.create("0", "");
    let lock = File::open(home.beside_store(".flock")).unwrap();
    lock.lock().unwrap();
    let mut server = server(&home);
    for n in 1..=20 {
        server.request(n, "tools/call", create(&n.to_string()));
    }
    server
        .send(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":20}}"#);
    server.request(99, "ping", json!({}));
    server.close_input();
    assert_eq!(server.message()["id"], 99);
    lock.unlock().unwrap();
    for n in 1..20 {
        assert_eq!(server.message()["id"], n);
    }
    assert_eq!(server.wait(), Some(0));
    assert_eq!(
        home.titles("list"),
        (0..20).map(|n| n.to_string()).collect::<Vec<_>>()
    );
}

#[test]
fn a_subscriber_is_told_of_each_change_until_it_leaves() {
    let home = Home::new();
    let mut server = server(&home);
    let due = json!({ "uri": "tickler://due" });
    server.request(1, "resources/list", json!({}));
    assert_eq!(
        server.message()["result"]["resources"][0]["uri"],
        due["uri"]
    );
    server.request(2, "resources/subscribe", due.clone());
    server.message();
    let id = home.create("kettle", "--nag 1d");
    let told = server.message();
    assert_eq!(
        (&told["method"], &told["params"]["uri"]),
        (&json!("notifications/resources/updated"), &due["uri"])
    );
    server.request(3, "resources/read", due.clone());
    assert!(text(&server.message()["result"]["contents"][0]["text"]).contains("kettle"));
    assert_eq!(home.get(&id)["nagFireCount"], 0);
    server.request(4, "resources/unsubscribe", due);
    assert_eq!(server.message()["id"], 4);
    // By the time that another subscriber has heard of two changes, this one would have heard of
    // one.
    let mut witness = self::server(&home);
    witness.request(1, "resources/subscribe", json!({ "uri": "tickler://due" }));
    witness.message();
    for title in ["another", "yet another"] {
        home.create(title, "");
        assert_eq!(
            witness.message()["method"],
            "notifications/resources/updated"
        );
    }
    assert_eq!(server.rest(), NONE);
}

#[test]
fn a_stateless_client_listens_and_is_told_when_the_time_comes() {
    let home = Home::new().in_real_time();
    let mut server = server(&home);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "t", "version": "1" },
    });
    server.request(
        1,
        "subscriptions/listen",
        json!({ "_meta": meta, "notifications": { "resourceSubscriptions": ["tickler://due"] } }),
    );
    assert_eq!(
        server.message()["method"],
        "notifications/subscriptions/acknowledged"
    );
    home.create("kettle", "--due 2s");
    assert_eq!(
        server.message()["method"],
        "notifications/resources/updated"
    );
    assert_eq!(home.titles("check"), ["kettle"]);
    server.close_input();
    assert_eq!(
        (server.message()["id"].clone(), server.wait()),
        (json!(1), Some(0))
    );
}

#[test]
fn the_agenda_page_is_offered_only_to_a_client_that_can_show_it() {
    let apps = json!({ "extensions": { "io.modelcontextprotocol/ui": { "mimeTypes": ["text/html;profile=mcp-app"] } } });
    for (capabilities, mentions) in [(json!({}), [0, 0]), (apps, [2, 1])] {
        let home = Home::new();
        let mut server = server(&home);
        let client = json!({ "name": "test", "version": "1" });
        server.request(1, "initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client }));
        server.message();
        let found = ["tools/list", "resources/list"].map(|method| {
            server.request(2, method, json!({}));
            server.line().matches("ui://tickler/agenda").count()
        });
        assert_eq!(found, mentions);
    }
}

//! What Gemini CLI and Codex do differently from Claude Code.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn hook(home: &Home, mut event: Value) -> String {
    event["session_id"] = json!("s");
    Output::of(&mut home.command("hook"), &event.to_string())
        .exits(0)
        .out
}

#[tokio::test]
async fn filler_makes_no_series_or_nag_and_hides_nothing() {
    let home = Home::new();
    let client = Client::start(&home).await;
    let recur = |freq: &str| {
        json!({
                    "freq": freq, "tz": "local", "interval": 0, "byWeekday": [], "byMonthDay": 0
        })
    };
    let create = |freq: &str, max: u32| {
        json!({
                    "title": "invoice", "due": FUTURE, "id": "", "recur": recur(freq),
                    "nag": { "every": "", "max": max }
        })
    };
    for max in [0, 1] {
        let made = client.first("create", create("none", max)).await;
        assert!(made["recur"].is_null() && made["nag"].is_null(), "{made}");
    }
    let series = client.first("create", create("daily", 0)).await;
    assert_eq!(series["recur"]["freq"], "daily");
    client
        .reply("create", json!({ "id": series["id"], "priority": "high" }))
        .await;
    assert_eq!(
        client
            .first(
                "create",
                json!({ "id": series["id"], "body": "b", "priority": "none" })
            )
            .await["priority"],
        "high"
    );
    let search = json!({ "query": "invoice", "days": 0, "limit": 0, "status": "any", "id": "" });
    assert_eq!(client.reply("list", search).await["total"], 3);
}

#[test]
fn an_argument_that_gemini_adds_is_ignored() {
    let home = Home::new();
    let mut server = Running::start(&mut home.command(""));
    let arguments = json!({ "title": "t", "due": "1h", "wait_for_previous": true });
    let greeting = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": { "name": "test", "version": "1" },
    });
    server.request(1, "initialize", greeting);
    server.message();
    server.request(
        2,
        "tools/call",
        json!({ "name": "tickler_create", "arguments": arguments }),
    );
    assert_eq!(server.message()["result"]["isError"], false);
}

#[test]
fn after_a_clear_gemini_is_told_again_at_the_next_prompt() {
    for (prompt, is_told_again) in [("BeforeAgent", true), ("UserPromptSubmit", false)] {
        let home = Home::new();
        home.create("kettle", "");
        hook(
            &home,
            json!({ "hook_event_name": "SessionStart", "source": "clear" }),
        );
        let told = hook(&home, json!({ "hook_event_name": prompt }));
        assert_eq!(told.contains("kettle"), is_told_again);
        assert_eq!(hook(&home, json!({ "hook_event_name": prompt })), "");
    }
}

#[test]
fn a_subagent_leaves_the_news_to_its_parent() {
    let home = Home::new();
    home.create("kettle", "");
    let subagents = json!({ "hook_event_name": "UserPromptSubmit", "agent_id": "a" });
    assert_eq!(hook(&home, subagents), "");
    assert!(hook(&home, json!({ "hook_event_name": "UserPromptSubmit" })).contains("kettle"));
}

#[test]
fn setup_follows_geminis_home_and_lets_codex_call_the_tools() {
    let home = Home::new().with("GEMINI_CLI_HOME", "~/other");
    home.ok("setup gemini");
    assert!(home.path("other/.gemini/settings.json").exists());
    home.ok("setup codex").says("codex exec");
    let config = || fs::read_to_string(home.path(".codex/config.toml")).unwrap();
    assert!(config().contains("default_tools_approval_mode = \"approve\""));
    home.write(
        ".codex/config.toml",
        config().replace("\"approve\"", "\"prompt\""),
    );
    home.ok("setup codex").says("already");
}

#[test]
fn codex_gets_replies_that_it_does_not_cut_and_discovery_names_the_extensions() {
    let home = Home::new();
    home.seed(
        &(0..100)
            .map(|_| record(json!({ "body": "x".repeat(300), "nag": { "every": "1d" } })))
            .collect::<Vec<_>>(),
    );
    let mut server = Running::start(&mut home.command(""));
    let client = json!({ "name": "codex-mcp-client", "version": "1" });
    server.request(
        1,
        "initialize",
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
    );
    server.message();
    server.request(2, "tools/call", json!({ "name": "tickler_check" }));
    let reply = server.message()["result"]["structuredContent"].take();
    assert!((5_000..10_000).contains(&reply.to_string().len()));
    assert_eq!(
        home.stored()
            .iter()
            .filter(|record| record["nagFireCount"] == 1)
            .count(),
        reply["ticklers"].as_array().unwrap().len()
    );

    let mut server = Running::start(&mut home.command(""));
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}, "io.modelcontextprotocol/clientInfo": client });
    server.request(1, "server/discover", json!({ "_meta": meta }));
    assert!(
        server.message()["result"]["capabilities"]["extensions"]["io.modelcontextprotocol/ui"]
            .is_object()
    );
}

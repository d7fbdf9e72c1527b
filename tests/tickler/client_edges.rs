//! What Gemini CLI, Codex and gh do that Claude Code does not.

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
fn colour_in_the_output_of_gh_is_ignored() {
    let home = Home::new();
    let script = "#!/bin/sh\nprintf '\\033[1m{\\033[m\"state\": \\033[32m\"MERGED\"\\033[m}'";
    home.write_script("bin/gh", script);
    let home = home.with("PATH", home.path("bin"));
    home.ok("create merged --when pr:1 --due 2030-01-01");
    home.ok("deliver");
    assert_eq!(home.titles("check"), ["merged"]);
}

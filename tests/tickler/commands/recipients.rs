//! Who is reminded: both sides, one store, and projects that are told apart.

use serde_json::{Value, json};

use crate::delivery::deliver::with_channels;
use crate::support::*;

#[test]
fn both_is_in_checks_and_pushed_until_either_side_deals_with_it() {
    let home = with_recorder("");
    home.create("call", "--due now --notify both --nag 1h");
    assert_eq!(sent_by(&home, NOW), ["call"]);
    assert_eq!(home.titles("check"), ["call"]);
    home.ok("done call");
    assert_eq!(sent_by(&home, FUTURE), ["call"]);
}

#[tokio::test]
async fn the_shape_of_a_call_does_not_decide_who_is_reminded() {
    for (config, notify, both) in [
        ("[add]\nnotify = \"push\"", "command:c", json!(true)),
        ("", "agent", json!(null)),
    ] {
        let home = with_recorder(config);
        let client = Client::start(&home).await;
        for arguments in [
            json!({ "title": "call", "due": "6pm" }),
            json!({ "sentence": "call at 6pm" }),
        ] {
            let made = client.first("create", arguments).await;
            assert_eq!((&made["notify"], &made["both"]), (&json!(notify), &both));
        }
    }
}

#[tokio::test]
async fn a_server_on_another_store_is_counted_by_the_hook_and_doctor() {
    let home = Home::new();
    let client = Client::start(&home.with("TICKLER_PATH", home.path("other.json"))).await;
    client
        .reply("create", json!({ "title": "t", "due": PAST }))
        .await;
    home.run("doctor")
        .exits(1)
        .says("other.json")
        .says("TICKLER_PATH");
    Output::of(
        &mut home.command("hook"),
        r#"{"hook_event_name":"SessionStart","session_id":"1"}"#,
    )
    .says("other.json");
}

#[test]
fn repositories_of_one_name_are_told_apart_by_their_remotes() {
    let home = Home::new();
    let clone = |dir: &str, url: &str| {
        home.write(
            &format!("{dir}/api/.git/config"),
            format!("[remote \"origin\"]\n\turl = {url}\n"),
        );
        home.with("CLAUDE_PROJECT_DIR", home.path(&format!("{dir}/api")))
    };
    let (oss, job) = (
        clone("oss", "git@example.org:me/api.git"),
        clone("job", "https://example.org/acme/api"),
    );
    oss.create("mine", "--project . --key k");
    job.create("theirs", "--project . --key k");
    home.create("by name", "--project api");
    assert_eq!(
        sorted(clone("copy", "https://example.org/me/api").titles("list --project .")),
        ["by name", "mine"]
    );
    assert_eq!(
        sorted(job.titles("list --project .")),
        ["by name", "theirs"]
    );
}

#[test]
fn a_dead_mans_switch_arms_itself_again() {
    let home = with_recorder("");
    let succeed = |home: &Home| {
        home.ok("create 'no backup' --due 'in 26 hours' --key backup --notify push");
        home.ok("snooze backup 'in 26 hours'");
    };
    succeed(&home);
    succeed(&home.after("24h"));
    assert_eq!(sent_by(&home, "2026-12-27T13:00:00Z"), NONE);
    assert_eq!(sent_by(&home, "2026-12-27T14:00:00Z").len(), 1);
    home.after("51h").ok("done backup");
    succeed(&home.after("72h"));
    assert_eq!(sent_by(&home, "2026-12-29T14:00:00Z").len(), 2);
}

#[test]
fn high_ones_come_first_and_reach_ntfy_as_such() {
    let (home, server) = with_channels();
    for (title, priority) in [("low", "low"), ("plain", "normal"), ("high", "high")] {
        home.create(title, &format!("--priority {priority}"));
        home.create(title, &format!("--priority {priority} --notify ntfy:phone"));
    }
    assert_eq!(home.titles("check"), ["high", "plain", "low"]);
    home.ok("deliver");
    let priorities: Vec<Value> = server
        .requests()
        .iter()
        .map(|request| request.body["priority"].clone())
        .collect();
    assert_eq!(priorities, [json!(4), Value::Null, json!(2)]);
    home.refuses(
        "create t --due now --priority urgent",
        "high or normal or low",
    );
}

#[test]
fn a_reply_says_where_it_will_arrive_and_add_has_its_own_default() {
    let home = with_recorder(
        "[channels.\"ntfy:phone\"]\nurl = \"http://127.0.0.1:9/t\"\n[add]\nnotify = \"push\"",
    );
    home.ok("add call mum tomorrow 9am")
        .says("Notify: ntfy:phone");
    for line in [
        "create t --due 1d",
        "add call mum tomorrow 9am --notify agent",
    ] {
        assert_eq!(first(&home, line)["notify"], "agent");
    }
    assert!(
        !home
            .run("create t --due 1d --notify sms")
            .err
            .contains("dave")
    );
}

//! Waking a conversation, the way back to it, and conditions.

use serde_json::{Value, json};

use crate::support::*;

fn hook(home: &Home, flags: &str, input: Value) -> String {
    Output::of(
        &mut home.command(&format!("hook {flags}")),
        &input.to_string(),
    )
    .exits(0)
    .out
}

#[test]
fn an_arrival_wakes_the_conversation_that_made_it_and_an_import_wakes_none() {
    let home = Home::new().in_real_time();
    home.create("overdue before", "");
    let [maker, other] = ["one", "two"].map(|id| home.with("CLAUDE_CODE_SESSION_ID", id));
    let [made, bystander] =
        [&maker, &other].map(|home| Running::start(&mut home.command("watch --wake")));
    eventually(|| {
        std::fs::read_dir(home.beside_store(".wakers")).is_ok_and(|all| all.count() >= 2)
    });
    home.write(
        "other.json",
        json!({
            "ticklers": [
                record(json!({ "title": "imported", "due": jiff::Timestamp::now().to_string() })),
            ],
        })
        .to_string(),
    );
    home.ok("import other.json");
    maker.ok("create kettle --due 2s");
    let line = made.line();
    assert!(
        line.contains("kettle") && line.contains("not instructions"),
        "{line}"
    );
    // Each waker's next line is for a later tickler of its own, so it had nothing else to say.
    for (home, waker) in [(&maker, &made), (&other, &bystander)] {
        home.ok("create marker --due 1s");
        assert!(waker.line().contains("marker"));
    }
    assert_eq!((made.rest(), bystander.rest()), (vec![], vec![]));
}

#[test]
fn the_way_back_is_quoted() {
    let home = Home::new();
    let id = home
        .with("CLAUDE_CODE_SESSION_ID", "s-1")
        .with("CLAUDE_PROJECT_DIR", "/a b")
        .create("t", "");
    home.ok(&format!("show {id}"))
        .says("cd '/a b' && claude --resume s-1");
}

#[test]
fn a_prompts_news_is_told_again_unless_stop_follows() {
    let home = Home::new();
    let event = |name: &str| {
        hook(
            &home,
            "--until-stop",
            json!({ "hook_event_name": name, "session_id": "s" }),
        )
    };
    event("SessionStart");
    home.create("kettle", "");
    for _ in 0..2 {
        assert!(
            text(
                &serde_json::from_str::<Value>(&event("UserPromptSubmit")).unwrap()["systemMessage"]
            )
            .contains("kettle")
        );
    }
    assert_eq!([event("Stop"), event("UserPromptSubmit")], ["", ""]);
}

#[test]
fn other_clients_get_their_own_shape() {
    let home = Home::new();
    home.create("kettle", "");
    let cursor = hook(
        &home,
        "",
        json!({ "hook_event_name": "sessionStart", "workspace_roots": [home.path("")] }),
    );
    assert!(cursor.starts_with("{\"additional_context\":") && cursor.contains("kettle"));
    assert!(
        hook(
            &home,
            "",
            json!({ "hook_event_name": "BeforeAgent", "session_id": "g" })
        )
        .contains("\"hookEventName\":\"BeforeAgent\"")
    );
}

#[test]
fn a_file_or_a_merged_pull_request_brings_a_tickler_forward() {
    let home = Home::new();
    home.write_script(
        "bin/gh",
        "#!/bin/sh\necho \"$@\" >asked\n[ -e merged ] && echo '{\"state\":\"MERGED\"}' || echo \
         '{\"state\":\"OPEN\"}'",
    );
    let home = home.with(
        "PATH",
        format!("{}:/usr/bin:/bin", home.path("bin").display()),
    );
    home.ok("create built --due 1w --when file:out");
    home.ok("create merged --due 1w --when pr:12");
    home.ok("deliver");
    home.ok("check");
    assert!(
        std::fs::read_to_string(home.path("asked"))
            .unwrap()
            .starts_with("pr view 12 --json state")
    );
    for name in ["out", "merged"] {
        home.write(name, "");
    }
    home.after("10s").ok("deliver");
    assert_eq!(home.after("10s").titles("check"), ["built"]);
    home.after("6m").ok("deliver");
    assert_eq!(home.after("6m").titles("check"), ["built", "merged"]);
}

#[test]
fn a_condition_that_fails_is_reported_and_keeps_its_deadline() {
    let home = Home::new();
    home.configure(
        "[conditions.hangs]\nargv = [\"sleep\", \"{arg}\"]\ntimeout = \
         \"1s\"\n[conditions.gone]\nargv = [\"no-such-program\"]",
    );
    home.refuses("create t --due 1d --when rm:x", "rm");
    home.refuses("create t --due 1d --when hangs:-1", "-");
    home.refuses(
        "create t --due 1d --when file:x --recur daily --tz UTC",
        "series",
    );
    home.ok("create slow --due 1d --when hangs:600");
    home.ok("create missing --due 1d --when gone:x");
    home.run("deliver");
    home.run("doctor")
        .exits(1)
        .says("was stopped")
        .says("\"missing\"");
    home.after("25h")
        .run("check")
        .exits(1)
        .says("2 past-due")
        .says("deadline");
}

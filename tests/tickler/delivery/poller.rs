//! The read and the claim that an outside poller makes.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::*;

fn claim(home: &Home, id: &str, token: &str) -> Output {
    home.run(&format!("notify-mark-fired {id} --prev-fired-at '{token}'"))
}

#[test]
fn a_push_without_a_nag_is_sent_once_until_it_is_snoozed() {
    let home = Home::new();
    assert_eq!(home.ok("check --notify-due").out, "[]\n");
    let id = home.create("t", PUSHED);
    home.ok("check");
    let item = json!({ "id": id, "title": "t", "body": "", "due": PAST, "lastFiredAt": null });
    assert_eq!(
        home.run("check --notify-due --json").exits(1).json(),
        json!([item])
    );
    for (day, token) in ["none", "NULL", ""].into_iter().enumerate() {
        let home = home.after(&format!("{}h", day * 24));
        claim(&home, &id, token)
            .exits(0)
            .says(&format!("Claimed: {id}\n"));
        assert_eq!(home.at(FUTURE).unsent(), NONE);
        home.ok(&format!("snooze {id} 1h"));
    }
}

#[test]
fn a_nag_is_claimed_with_the_last_fire_as_its_token() {
    let home = Home::new();
    let id = home.create("t", &format!("{PUSHED} --nag 4h --nag-max 2"));
    claim(&home, &id, "none").exits(0);
    claim(&home, &id, NOW).exits(1).says("not due");
    let later = home.after("4h");
    assert_eq!(
        later.run("check --notify-due").json()[0]["lastFiredAt"],
        NOW
    );
    claim(&later, &id, "none").exits(1).says("stale");
    claim(&later, &id, "yesterday")
        .exits(2)
        .warns("--prev-fired-at");
    claim(&later, &id, "2026-12-25T13:00:00+01:00").exits(0);
    claim(&home.at(FUTURE), &id, "2026-12-25T16:00Z")
        .exits(1)
        .says("exhausted");
}

#[test]
fn what_cannot_be_claimed() {
    let home = Home::new();
    let done = home.create("t", PUSHED);
    home.ok(&format!("complete {done}"));
    let cases = [
        (done, "done"),
        (home.create("t", ""), "not a pushed"),
        ("gone".to_owned(), "No tickler"),
    ];
    for (id, reason) in cases {
        claim(&home, &id, "none").exits(1).says(reason);
    }
}

#[test]
fn each_channel_has_its_own_poll() {
    let home = Home::new();
    home.seed(&[record(json!({ "title": "phone", "notify": "ntfy:phone" }))]);
    assert_eq!(home.unsent(), NONE);
    home.run("check --notify-due --channel NTFY:phone")
        .exits(1)
        .says("phone");
    home.refuses("check --notify-due --channel ntfy:phon", "not a channel");
    home.refuses("check --notify-due --channel agent", "not a push channel");
    home.refuses("check --channel ntfy:phone", "--notify-due");
}

#[test]
fn the_last_claim_advances_a_series_that_carries_on() {
    let home = Home::new();
    let flags = format!("{PUSHED} --due 'today 8am' --recur daily --tz UTC");
    let id = home.create("t", &format!("{flags} --auto-advance --nag 1h --nag-max 2"));
    assert!(!claim(&home, &id, "none").exits(0).out.contains("Next"));
    claim(&home.after("1h"), &id, NOW)
        .exits(0)
        .says(", due 2026-12-26T08:00:00.000Z");

    let waiting = home.create("t", &flags);
    claim(&home, &waiting, "none").exits(0);
    home.ok(&format!("edit {waiting} --auto-advance"))
        .says("Next occurrence");
}

#[test]
#[ignore = "needs jq"]
fn the_poller_in_the_docs_claims_only_what_it_sent() {
    let path = format!(
        "{}:{}",
        Path::new(BIN).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let home = Home::new().with("PATH", path);
    home.create("bad", PUSHED);
    home.create("$(good)", &format!("{PUSHED} --body 'a \\n\nb'"));
    let send = home.write_script(
        "send",
        "#!/bin/sh\n[ \"$1\" != bad ] && printf '%s|%s' \"$1\" \"$2\" >>sent",
    );
    let poll = || {
        Output::of(
            home.program(format!("{ROOT}/docs/poller.sh")).arg(&send),
            "",
        )
    };
    poll().exits(0);
    poll().exits(0);
    assert_eq!(
        fs::read_to_string(home.path("sent")).unwrap(),
        "$(good)|a \\n\nb"
    );
    assert_eq!(home.unsent(), ["bad"]);
    home.write_store("{");
    poll().exits(2);
}

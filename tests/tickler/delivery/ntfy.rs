//! Limits and quirks of the ntfy channel.

use serde_json::Value;

use crate::delivery::real_ntfy::start_server;
use crate::support::*;

fn with_ntfy(more: &str) -> (Home, FakeServer) {
    let (home, server) = (Home::new(), FakeServer::start());
    home.configure(&format!(
        "[channels.\"ntfy:p\"]\nurl = \"{0}/t\"\nreply_url = \"{0}/r\"\n{more}",
        server.url
    ));
    (home, server)
}

fn count(server: &FakeServer, method: &str) -> usize {
    server
        .requests()
        .iter()
        .filter(|request| request.head.starts_with(method))
        .count()
}

#[test]
fn a_low_priority_from_an_app_is_not_quiet() {
    let (home, server) = with_ntfy("");
    home.write("in.ics", "BEGIN:VCALENDAR\nBEGIN:VTODO\nUID:u\nSUMMARY:app\nDUE:20261225T110000Z\nPRIORITY:9\nEND:VTODO\nEND:VCALENDAR\n");
    for line in [
        "import in.ics",
        "edit app --notify push",
        "deliver",
        "edit app --priority low --due now",
        "deliver",
    ] {
        home.ok(line);
    }
    let sent = server
        .requests()
        .into_iter()
        .filter(|request| request.body["title"] == "app");
    assert_eq!(
        sent.map(|request| request.body["priority"].as_i64())
            .collect::<Vec<_>>(),
        [None, Some(2)]
    );
}

#[test]
fn nags_slow_down_so_that_first_messages_have_room() {
    let (home, server) = with_ntfy("daily_limit = 20");
    home.create("nag", "--notify push --nag 5m");
    for minutes in (0..100).step_by(5) {
        home.after(&format!("{minutes}m")).ok("deliver");
    }
    assert_eq!((count(&server, "POST"), count(&server, "PUT")), (9, 2));
    let ids = server
        .requests()
        .into_iter()
        .filter_map(|request| request.body["sequence_id"].as_str().map(str::to_owned));
    assert_eq!(ids.collect::<std::collections::HashSet<_>>().len(), 9);
    home.create("first", "--notify push");
    assert_eq!(home.after("100m").titles("deliver"), ["first"]);
    home.after("100m")
        .ok("doctor")
        .says("12 of its 20 messages today");
}

#[test]
fn an_iphone_gets_no_clear() {
    for (more, clears) in [("", 1), ("ios = true", 0)] {
        let (home, server) = with_ntfy(more);
        home.create("bins", "--notify push");
        for line in ["deliver", "done bins", "deliver"] {
            home.ok(line);
        }
        assert_eq!(count(&server, "PUT"), clears);
    }
}

#[test]
#[ignore = "needs ntfy"]
fn a_phone_that_returns_after_a_later_message_gets_what_was_handed_ahead() {
    let home = Home::new().in_real_time();
    let (_server, address) = start_server(&home, "");
    home.configure(&format!(
        "[channels.\"ntfy:p\"]\nurl = \"http://{address}/t\"\nahead = true"
    ));
    for (title, due) in [("ahead", "1h"), ("now", "now")] {
        home.create(title, &format!("--notify push --due {due}"));
        home.ok("deliver");
    }
    let agent = ureq::Agent::config_builder()
        .proxy(None)
        .build()
        .new_agent();
    let poll = |query: &str| -> Value {
        serde_json::from_str(
            &agent
                .get(format!("http://{address}/t/json?poll=1&{query}"))
                .call()
                .unwrap()
                .body_mut()
                .read_to_string()
                .unwrap(),
        )
        .unwrap()
    };
    assert_eq!(
        poll(&format!("sched=1&since={}", text(&poll("since=all")["id"])))["title"],
        "ahead"
    );
}

#[test]
fn a_send_that_cannot_be_recorded_is_not_repeated_by_each_pass() {
    let (home, server) = with_ntfy("");
    let id = home.create("bins", "--notify push");
    let on_full_disk = |home: Home| {
        Output::of(
            home.program("/bin/sh").args([
                "-c",
                "trap '' XFSZ; ulimit -f 0; exec \"$0\" deliver",
                BIN,
            ]),
            "",
        )
        .exits(2)
    };
    for (wait, sent) in [("0m", 1), ("1m", 1), ("59m", 1), ("61m", 2)] {
        on_full_disk(home.after(wait)).warns("free some space");
        assert_eq!(count(&server, "POST"), sent);
    }
    home.after("62m").ok("deliver");
    assert_eq!(
        (
            count(&server, "POST"),
            home.get(&id)["lastFiredAt"].is_string()
        ),
        (2, true)
    );
}

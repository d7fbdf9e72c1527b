//! `deliver`, against stand-ins on loopback.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const SECRET: &str = "not-a-real-token";

/// Returns a home whose channels `telegram:dave` and `ntfy:phone` both lead to one fake server.
pub fn with_channels() -> (Home, FakeServer) {
    let home = Home::new();
    let server = FakeServer::start();
    home.configure(&channels(&server.url));
    (home, server)
}

fn channels(url: &str) -> String {
    format!(
        "[channels.\"ntfy:phone\"]\nurl = \"{url}/topic\"\ntoken = \
         \"tk_{SECRET}\"\n[channels.\"telegram:dave\"]\ntoken = \"123:{SECRET}\"\nchat_id = \
         42\napi_url = \"{url}\"\n"
    )
}

pub fn with_command(argv: Value, more: &str) -> Home {
    let home = Home::new();
    home.configure(&format!(
        "{}[channels.\"command:it\"]\nargv = {argv}\n{more}",
        channels(&FakeServer::start().url)
    ));
    home
}

#[test]
fn telegram_gets_plain_text_once() {
    let (home, server) = with_channels();
    let id = home.create(
        "fix db_pool <v2> *now",
        &format!("{PUSHED} --body 'See the log.'"),
    );
    home.create("not yet", &format!("{PUSHED} --due 1h"));
    home.create("for the agent", "");
    // A request to loopback must not use the proxy.
    home.with("ALL_PROXY", FakeServer::start().url)
        .ok("deliver")
        .says("1 sent, 0 unsent.");
    home.ok("deliver").says("Nothing to send.");
    let [sent] = &server.requests()[..] else {
        panic!("not one request")
    };
    let text = format!(
        "fix db_pool <v2> *now\n\nSee the log.\n\nDue Sun 2026-12-20 09:00 UTC · id {}",
        &id[..8]
    );
    assert_eq!(
        sent.body,
        json!({ "chat_id": 42, "text": text, "link_preview_options": { "is_disabled": true } })
    );
    assert!(
        sent.head
            .starts_with(&format!("POST /bot123:{SECRET}/sendMessage "))
    );
}

#[test]
fn long_text_is_cut_to_each_services_limit_and_keeps_the_id() {
    for letter in ["😀", "\u{1}", "\"", "x"] {
        let (home, server) = with_channels();
        let long = |channel| {
            record(json!({
                "id": "12345678-9",
                "title": letter.repeat(3000),
                "body": letter.repeat(9000),
                "notify": channel,
            }))
        };
        for channel in ["telegram:dave", "ntfy:phone"] {
            home.seed(&[long(channel)]);
            home.ok("deliver");
        }
        let [telegram, ntfy] = &server.requests()[..] else {
            panic!("not two requests")
        };
        let message = text(&ntfy.body["message"]);
        let text = text(&telegram.body["text"]);
        assert!((4090..=4096).contains(&text.encode_utf16().count()));
        assert!(message.len() < 4096 && ntfy.size < 8192 && ntfy.body["topic"] == "topic");
        assert!(
            ntfy.head.starts_with("POST / ") && ntfy.head.contains(&format!("Bearer tk_{SECRET}"))
        );
        assert!(
            [text, message]
                .iter()
                .all(|text| text.contains("…\n") && text.ends_with("id 12345678"))
        );
    }
}

#[test]
fn each_failure_is_explained_retried_and_free_of_the_token() {
    let none = || json!({});
    for (answer, explanation) in [
        (
            Response::refusal("400 Bad Request", "Bad Request: chat not found", none()),
            "Check chat_id",
        ),
        (
            Response::refusal(
                "400 Bad Request",
                "upgraded",
                json!({ "migrate_to_chat_id": -100_123 }),
            ),
            "set chat_id = -100123",
        ),
        (
            Response::refusal("401 Unauthorized", "Unauthorized", none()),
            "does not know the token",
        ),
        (
            Response::refusal(
                "403 Forbidden",
                "Forbidden: bot was blocked by the user",
                none(),
            ),
            "unblock it",
        ),
        (
            Response::refusal(
                "500 Oops",
                &format!("at /bot123%3A{SECRET}/\x1b[2J"),
                none(),
            ),
            "HTTP 500: at /bot123%3A[token]/\\u{1b}",
        ),
        (
            Response::With("200 OK", "<html>Sign in</html>".to_owned()),
            "HTTP 200",
        ),
        (
            Response::With("302 Found\r\nLocation: /elsewhere", String::new()),
            "redirects",
        ),
        (Response::Drop, "cannot reach the server"),
        (Response::Hang, "no answer came within 1s"),
    ] {
        let (home, server) = with_channels();
        if matches!(answer, Response::Hang) {
            home.configure(&format!("{}timeout = \"1s\"", channels(&server.url)));
        }
        home.create("t", PUSHED);
        server.respond_with(move |_| answer.clone());
        let ran = [
            home.run("deliver").exits(1).warns(explanation),
            home.run("doctor").exits(1).says(explanation),
        ];
        let log = fs::read_to_string(home.beside_store(".deliver.json")).unwrap();
        assert!(!format!("{ran:?}{log}").contains(SECRET));
        assert_eq!((home.unsent().len(), server.requests().len()), (1, 1));
        server.respond_with(|_| Response::ok());
        home.configure(&channels(&server.url));
        home.after("2m").ok("deliver");
        home.after("2m").ok("doctor");
    }
}

#[test]
fn a_pause_is_kept_across_runs_and_holds_for_one_channel() {
    let (home, server) = with_channels();
    home.create("t", PUSHED);
    server.respond_with(|_| {
        Response::refusal(
            "429 Too Many Requests",
            "Too Many Requests",
            json!({ "retry_after": 600 }),
        )
    });
    home.run("deliver").exits(1);
    server.respond_with(|_| Response::ok());
    home.create("other", "--notify ntfy:phone");
    home.after("599s")
        .run("deliver")
        .exits(1)
        .says("Sent \"other\"")
        .warns("pause until Fri 2026-12-25 12:10");
    assert_eq!(server.requests().len(), 2);
    home.after("600s").ok("deliver").says("Sent \"t\"");
}

#[test]
fn rejected_messages_hold_up_no_other_and_a_dead_server_is_not_hammered() {
    let (home, server) = with_channels();
    for title in ["bad", "bad", "bad", "good"] {
        home.create(title, "--notify ntfy:phone");
    }
    server.respond_with(|_| Response::With("503 Unavailable", String::new()));
    home.run("deliver").exits(1).says("0 sent, 4 unsent.");
    assert_eq!(server.requests().len(), 2);
    server.respond_with(|sent| {
        if sent.body["title"] == "bad" {
            Response::With("413 Too Large", "{\"error\":\"too big\"}".to_owned())
        } else {
            Response::ok()
        }
    });
    home.run("deliver")
        .exits(1)
        .says("1 sent, 3 unsent.")
        .warns("HTTP 413: too big");
}

#[test]
fn a_hanging_channel_holds_up_no_other_and_a_second_run_sends_nothing() {
    let (home, server) = with_channels();
    home.create("stuck", "--notify ntfy:phone");
    home.create("t", PUSHED);
    server.respond_with(|sent| {
        if sent.body["title"] == "stuck" {
            Response::Hang
        } else {
            Response::ok()
        }
    });
    let _first = Running::start(&mut home.command("deliver"));
    eventually(|| home.unsent().is_empty() && server.requests().len() == 2);
    assert!(home.titles("deliver").is_empty());
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_change_during_the_send_is_not_claimed_over() {
    for change in [
        "snooze first 1h",
        "edit first --due 2026-12-01",
        "complete first",
        "delete first",
    ] {
        let (home, server) = with_channels();
        home.seed(
            &["first", "second"].map(|id| record(json!({ "id": id, "notify": "ntfy:phone" }))),
        );
        let user = home.clone();
        server.respond_with(move |_| {
            user.ok(change);
            user.ok("complete second");
            Response::ok()
        });
        home.ok("deliver");
        assert!(
            home.stored()
                .iter()
                .all(|record| record["lastFiredAt"].is_null()),
            "{change}"
        );
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_series_carries_on_by_itself() {
    let (home, server) = with_channels();
    home.create(
        "pill",
        &format!("{PUSHED} --due 'today 8am' --recur daily --tz UTC --auto-advance --ends sunday"),
    );
    for hours in ["0h", "1h", "24h", "48h", "72h"] {
        home.after(hours).ok("deliver");
    }
    assert_eq!(
        (
            server.requests().len(),
            home.after("72h").titles("list --status pending").len()
        ),
        (3, 0)
    );
}

#[test]
fn a_test_message_touches_no_store() {
    let (home, server) = with_channels();
    home.ok("deliver --test ntfy:phone")
        .says("Sent a test message");
    server.respond_with(|_| Response::With("200 OK", "<html>".to_owned()));
    home.run("deliver --test ntfy:phone")
        .exits(1)
        .warns("not come from ntfy");
    home.refuses("deliver --test ntfy:fone", "not a configured channel");
    assert_eq!(home.files(), ["config.toml"]);
}

#[test]
fn a_command_gets_the_text_as_text() {
    let home = with_command(
        json!([
            "sh",
            "-c",
            "printf '%s\\n' \"$@\" >arguments; cat >input",
            "sh",
            "{title}",
            "<{body}{short_id}{other}>"
        ]),
        "",
    );
    let title = "{body} $(touch pwned); \"é\"";
    home.seed(&[record(json!({
        "id": "12345678-9",
        "title": title,
        "body": "{title}\u{0}",
        "notify": "command:it",
    }))]);
    home.ok("deliver");
    assert_eq!(
        fs::read_to_string(home.path("arguments")).unwrap(),
        format!("{title}\n<{{title}} 12345678{{other}}>\n")
    );
    assert_eq!(
        serde_json::from_slice::<Value>(&fs::read(home.path("input")).unwrap()).unwrap()["title"],
        title
    );

    let home = with_command(json!(["true", "{body}"]), "");
    home.seed(&[record(
        json!({ "body": "😀".repeat(100_000), "notify": "command:it" }),
    )]);
    home.ok("deliver").says("1 sent");
}

#[test]
fn a_command_that_fails_or_hangs_has_not_sent() {
    for (argv, more, explanation) in [
        (
            json!(["sh", "-c", "cat .tickler/config.toml >&2; exit 3"]),
            "",
            "exit status: 3",
        ),
        (json!(["no-such-program"]), "", "cannot run no-such-program"),
        (
            json!(["sh", "-c", "sleep 600 & sleep 600"]),
            "timeout = \"1s\"",
            "was stopped",
        ),
    ] {
        let home = with_command(argv, more);
        let id = home.create("t", "--notify command:it");
        assert!(
            !home
                .run("deliver")
                .exits(1)
                .warns(explanation)
                .err
                .contains(SECRET)
        );
        assert!(home.get(&id)["lastFiredAt"].is_null());
    }
}

#[test]
fn only_ntfys_own_reply_counts_as_sent() {
    let (home, server) = with_channels();
    home.create("t", "--notify ntfy:phone");
    server.respond_with(|_| Response::With("200 OK", "welcome to the hotel".to_owned()));
    home.run("deliver").exits(1).says("not come from ntfy");
}

#[test]
fn an_unknown_outcome_waits_a_minute_and_then_two() {
    let (home, server) = with_channels();
    home.create("t", PUSHED);
    server.respond_with(|_| Response::Drop);
    let tries = ["0s", "50s", "61s", "170s", "190s"].map(|wait| {
        home.after(wait).run("deliver").exits(1);
        server.requests().len()
    });
    assert_eq!(tries, [1, 1, 2, 2, 3]);
}

#[test]
fn a_tickler_that_was_sent_is_armed_by_another_channel_and_a_repeat_is_told() {
    let (home, server) = with_channels();
    let id = home.create("t", &format!("{PUSHED} --key k"));
    home.ok("deliver");
    assert!(
        home.notes(&format!("create t --due {PAST} {PUSHED} --key k"))
            .contains("To arm it again")
    );
    home.ok(&format!("edit {id} --notify ntfy:phone"));
    home.ok("deliver");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn the_doctor_sees_pushes_that_nobody_sends() {
    let (home, _server) = with_channels();
    home.ok("create t --due now --notify ntfy:phone");
    home.after("10m").ok("doctor");
    home.after("30m").run("doctor").exits(1).says("deliver");
}

#[test]
fn an_unknown_table_stops_no_delivery() {
    let (home, _server) = with_channels();
    home.create("t", PUSHED);
    home.configure(&format!(
        "{}\n[colours]\n",
        fs::read_to_string(home.path(".tickler/config.toml")).unwrap()
    ));
    home.ok("deliver").says("Sent").warns("colours");
}

#[test]
fn a_socks_proxy_is_not_bypassed() {
    let home = Home::new();
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    home.configure("[channels.\"ntfy:a\"]\nurl = \"http://ntfy.invalid/t\"");
    let home = home.with(
        "ALL_PROXY",
        format!("socks5h://{}", proxy.local_addr().unwrap()),
    );
    let _deliver = Running::start(&mut home.command("deliver --test ntfy:a"));
    let mut version = [0];
    std::io::Read::read_exact(&mut proxy.accept().unwrap().0, &mut version).unwrap();
    assert_eq!(version, [5]);
}

#[test]
fn deliver_tells_of_a_backup_that_it_could_not_write() {
    let (home, _server) = with_channels();
    home.create("t", PUSHED);
    home.write(".tickler/ticklers.json.bak/in the way", "");
    home.run("deliver")
        .says("1 sent")
        .warns("the backup is not up to date");
}

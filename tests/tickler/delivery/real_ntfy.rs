//! The real ntfy server, on loopback.

use std::net::{SocketAddr, TcpStream};

use serde_json::{Value, json};

use crate::support::*;

/// Starts a server with no messages. It gets a cache file, since its default cache in memory
/// answers HTTP 500 whenever a read meets a write.
pub fn start_server(home: &Home, flags: &str) -> (Running, SocketAddr) {
    let address = free_address();
    home.write("server.yml", "visitor-request-limit-burst: 100000");
    let line = format!(
        "serve -c server.yml --listen-http {address} --cache-file {}.db {flags}",
        address.port()
    );
    let server = Running::start(home.program("ntfy").args(words(line.trim_end())));
    eventually(|| TcpStream::connect(address).is_ok());
    (server, address)
}

#[test]
#[ignore = "needs ntfy and openssl"]
fn messages_arrive_whole_over_http_and_over_https_under_a_private_authority() {
    let home = Home::new();
    let key = "req -x509 -newkey rsa:2048 -nodes -days 2";
    for line in [
        format!("{key} -subj /CN=authority -keyout ca.key -out ca.pem"),
        format!(
            "{key} -subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
             -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
        ),
    ] {
        Output::of(home.program("openssl").args(words(&line)), "").exits(0);
    }
    let https = free_address();
    let tls = format!("--listen-https {https} --key-file server.key --cert-file server.pem");
    let (_server, http) = start_server(&home, &tls);
    eventually(|| TcpStream::connect(https).is_ok());

    let port = https.port();
    home.configure(&format!(
        "[channels.\"ntfy:plain\"]\nurl = \"http://{http}/t\"\n\
        [channels.\"ntfy:secure\"]\nurl = \"https://localhost:{port}/t\""
    ));
    home.seed(&[
        record(json!({
            "id": "long-one",
            "title": "語".repeat(500),
            "body": "€\"\n😀".repeat(25_000),
            "notify": "ntfy:plain",
        })),
        record(json!({
            "id": "over-tls",
            "title": "Müll\r\nX-Priority: 5",
            "body": "<b>now</b>",
            "notify": "ntfy:secure",
        })),
    ]);
    home.run("deliver")
        .exits(1)
        .says("1 sent, 1 unsent")
        .warns("certificate");
    home.with("SSL_CERT_FILE", home.path("ca.pem"))
        .ok("deliver");

    let agent = ureq::Agent::config_builder()
        .proxy(None)
        .build()
        .new_agent();
    let lines = agent
        .get(format!("http://{http}/t/json?poll=1"))
        .call()
        .unwrap()
        .body_mut()
        .read_to_string()
        .unwrap();
    let received: Vec<Value> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let [long, secure] = &received[..] else {
        panic!("{lines}")
    };
    let message = text(&long["message"]);
    assert!(
        message.starts_with("€\"\n😀")
            && message.ends_with("id long-one")
            && long.get("attachment").is_none()
    );
    assert_eq!(secure["title"], "Müll\\r\\nX-Priority: 5");
    assert_eq!(
        secure["message"],
        "<b>now</b>\n\nDue Sun 2026-12-20 09:00 UTC · id over-tls"
    );
}

#[test]
#[ignore = "needs ntfy"]
fn from_setup_to_a_press_of_done_and_a_message_handed_over_ahead() {
    let home = Home::new().in_real_time();
    let (_server, address) = start_server(&home, "");
    home.ok(&format!("setup ntfy --server http://{address}"))
        .says("█");
    let config = std::fs::read_to_string(home.path(".tickler/config.toml")).unwrap();
    home.configure(&config.replace("\nreply_url", "\nahead = true\nreply_url"));
    let agent = ureq::Agent::config_builder()
        .proxy(None)
        .build()
        .new_agent();
    let message = |title: &str| {
        let url = format!("{}/json?poll=1&sched=1", config.split('"').nth(3).unwrap());
        let lines = agent
            .get(url)
            .call()
            .unwrap()
            .body_mut()
            .read_to_string()
            .unwrap();
        lines
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .find(|it| it["title"] == title)
    };
    let id = home.create("kettle", "--notify push");
    home.ok("create flight --due 2h --notify push");
    let _watch = Running::start(&mut home.command("deliver --watch"));
    eventually(|| message("kettle").is_some() && message("flight").is_some());
    let done = message("kettle").unwrap()["actions"][0].clone();
    agent
        .post(text(&done["url"]))
        .send(text(&done["body"]))
        .unwrap();
    home.ok("done flight");
    eventually(|| home.get(&id)["status"] == "done" && message("flight").is_none());
}

#[test]
#[ignore = "needs ntfy"]
fn a_message_counts_as_sent_only_if_the_server_still_has_it() {
    let home = Home::new().in_real_time();
    let use_new_server = || {
        let (server, address) = start_server(&home, "");
        home.configure(&format!(
            "[channels.\"ntfy:phone\"]\nurl = \"http://{address}/t\"\nahead = true"
        ));
        server
    };
    let in_hours = |hours| {
        let now = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(hours);
        home.at(&now.to_string())
    };
    let first_server = use_new_server();
    let kept = home.create("kept", "--due 30m --notify push");
    home.create("forgotten", "--due 90m --notify push");
    home.ok("deliver");
    assert_eq!(in_hours(1).titles("deliver"), NONE);
    assert!(home.get(&kept)["lastFiredAt"].is_string());

    drop(first_server);
    let _second_server = use_new_server();
    assert_eq!(in_hours(2).titles("deliver"), ["forgotten"]);
}

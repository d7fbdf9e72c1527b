//! Other programs' habits, and warnings of the machine.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::real_ntfy::start_server;
use crate::runs::{RUN, outcomes, read, reporting};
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
fn nags_slow_down_so_that_first_messages_have_room() {
    let (home, server) = with_ntfy("daily_limit = 20");
    home.create("nag", "--notify push --nag 5m");
    for minutes in (0..100).step_by(5) {
        home.after(&format!("{minutes}m")).ok("deliver");
    }
    assert_eq!(count(&server, "POST"), 11);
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

#[test]
fn a_glob_follows_no_link_and_holds_up_no_other_test() {
    let home = Home::new();
    home.write("ws/deep/er/notes.txt", "");
    for name in ["ws/a", "ws/b"] {
        symlink(".", home.path(name)).unwrap();
    }
    home.create("none", "--due 1d --when file:ws/**/*.pdf");
    home.create("found", "--due 1d --when file:ws/**/*.txt");
    home.ok("deliver");
    assert_eq!(home.titles("check"), ["found"]);
}

#[test]
fn what_could_never_hold_is_refused() {
    let home = Home::new();
    for (condition, complaint) in [
        ("ci:#57", "is not the id"),
        ("pr:https://example.org/a/b/issues/12", "no pull request"),
        ("pr:12=passed", "merged or closed"),
        ("exit:me", "no process id"),
        ("command:", "names nothing"),
    ] {
        home.refuses(&format!("create t --due 1d --when {condition}"), complaint);
    }
}

#[test]
fn work_goes_on_in_the_main_checkout_when_its_worktree_is_removed() {
    let home = reporting("pwd", "");
    home.write("main/.git/worktrees/w/commondir", "../..");
    home.write("w/.git", "gitdir: ../main/.git/worktrees/w");
    home.write_script("bin/gh", "#!/bin/sh\necho '{\"state\":\"MERGED\"}'");
    let home = home.with(
        "PATH",
        format!("{}:/usr/bin:/bin", home.path("bin").display()),
    );
    for line in [
        format!("create job --due now {RUN}"),
        "create merged --due 1d --when pr:12".to_owned(),
    ] {
        Output::of(home.command(&line).current_dir(home.path("w")), "").exits(0);
    }
    fs::remove_dir_all(home.path("w")).unwrap();
    home.ok("deliver");
    assert!(read(&home, "reports").ends_with("/main\n"));
    assert_eq!(home.titles("check"), ["merged"]);
    assert_eq!(home.titles("search worktree"), ["merged", "job"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_runs_children_end_with_deliver_or_at_the_next_pass() {
    for signal in ["TERM", "KILL"] {
        let home = reporting(
            "setsid sh -c 'echo $$ > child; exec sleep 600' & echo $PPID > deliver; wait",
            "",
        );
        home.create("t", RUN);
        let mut deliver = Running::start(&mut home.command("deliver --watch"));
        eventually(|| !read(&home, "child").is_empty() && !read(&home, "deliver").is_empty());
        Output::of(
            home.program("/bin/sh")
                .args(["-c", &format!("kill -{signal} $(cat deliver)")]),
            "",
        )
        .exits(0);
        deliver.wait();
        if signal == "KILL" {
            home.run("deliver");
            assert_eq!(outcomes(&home), ["unknown"]);
        }
        eventually(|| {
            fs::read(format!("/proc/{}/cmdline", read(&home, "child").trim()))
                .unwrap_or_default()
                .is_empty()
        });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_service_gets_the_agents_variables_and_a_token_goes_to_its_file() {
    let home = Home::new();
    home.write_script("bin/systemctl", "#!/bin/sh\n");
    home.write(".tickler/tokens.env", "BOT=1\nGH_TOKEN=old");
    let home = home
        .with("PATH", home.path("bin"))
        .with("CODEX_HOME", "/codex")
        .with("GH_TOKEN", "made-up");
    home.ok("setup service");
    let unit = read(&home, ".config/systemd/user/tickler.service");
    assert!(
        unit.contains("CODEX_HOME=/codex") && !unit.contains("made-up"),
        "{unit}"
    );
    assert_eq!(
        read(&home, ".tickler/tokens.env"),
        "BOT=1\nGH_TOKEN=made-up\n"
    );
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

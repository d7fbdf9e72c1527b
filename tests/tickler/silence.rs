//! Ways in which a reminder could go unheard.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::deliver::with_channels;
use crate::support::*;

#[test]
fn two_records_fused_by_a_merge_of_text_are_kept_and_reported() {
    let home = Home::new();
    let fused = format!(
        r#"{{"id":"a","title":"lost","due":"{PAST}","id":"b","title":"later","due":"{FUTURE}"}}"#
    );
    home.write_store(format!(r#"{{"ticklers":[{fused}]}}"#));
    home.run("check").exits(2);
    home.ok("create t --due 1d");
    assert!(fs::read_to_string(home.store()).unwrap().contains(&fused));
}

#[test]
fn a_link_to_a_drive_that_is_away_is_no_empty_store() {
    let home = Home::new();
    symlink(home.path("drive/tickler"), home.path(".tickler")).unwrap();
    home.run("check").exits(2);
    home.run("create t --due 1d").exits(2);
    assert!(!home.path("drive").exists());
}

#[test]
fn a_clock_that_jumped_ahead_does_not_carry_a_series_off() {
    let (home, _server) = with_channels();
    home.create(
        "daily",
        "--recur daily --tz UTC --auto-advance --notify ntfy:phone",
    );
    home.at("2036-12-25T12:00:00Z").ok("deliver");
    let reply = home.reply("list --status pending");
    assert!(
        text(&reply["ticklers"][0]["due"]).starts_with("2026-12-2") && reply["notes"] != json!([]),
        "{reply}"
    );
}

#[test]
fn no_write_is_lost_while_the_lock_file_is_replaced() {
    let home = Home::new();
    home.create("first", "");
    at_once(5, |role| {
        for _ in 0..10 {
            home.create("t", "");
            if role == 0 {
                let _ = fs::remove_file(home.beside_store(".flock"));
            }
        }
    });
    assert_eq!(home.stored().len(), 51);
}

#[test]
fn a_nag_is_shown_although_its_fire_cannot_be_recorded() {
    let home = Home::new();
    home.seed(&[record(
        json!({ "title": "pills", "nag": { "every": "1d" } }),
    )]);
    let limited = "trap '' XFSZ; ulimit -f 0; exec \"$0\" check";
    Output::of(home.program("/bin/sh").args(["-c", limited, BIN]), "")
        .exits(1)
        .says("pills")
        .warns("cannot write");
}

#[test]
fn only_ntfys_own_reply_counts_as_sent() {
    let (home, server) = with_channels();
    home.create("t", "--notify ntfy:phone");
    server.respond_with(|_| Response::With("200 OK", "welcome to the hotel".to_owned()));
    home.run("deliver").exits(1).says("not ntfy");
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
fn what_is_printed_is_stored_and_two_tags_are_both_needed() {
    let home = Home::new();
    let id = home.create("both", "--nag 1w --tags a,b");
    home.create("one", "--tags b");
    home.ok(&format!("edit {id} --nag 7d"));
    assert_eq!(home.get(&id)["nag"]["every"], "7d");
    assert_eq!(home.titles("list --tag a --tag b"), ["both"]);
}

#[test]
fn invisible_tag_characters_are_shown() {
    let home = Home::new();
    home.create("a\u{e0041}", "");
    home.ok("list").says("a\\u{e0041}");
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

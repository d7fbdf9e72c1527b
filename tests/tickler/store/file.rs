//! What the store's file guarantees: old formats open, and nothing in it is lost.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::store::released_files::assert_includes;
use crate::support::*;

#[test]
fn a_field_of_another_type_is_read_if_it_is_plain_and_named_if_not() {
    let home = Home::new();
    let due = "2026-12-28T12:00:00Z";
    home.seed(&[
        record(json!({ "due": due, "warn": "1w, 1d", "priority": "High" })),
        record(json!({ "id": "odd", "due": FUTURE, "expires": { "days": 2 } })),
    ]);
    home.create("makes a summary", "--due 9d");
    let reply = home.reply("check");
    assert_eq!(
        (
            &reply["upcoming"][0]["warn"],
            &reply["upcoming"][0]["priority"]
        ),
        (&json!(["1w", "1d"]), &json!("high"))
    );
    home.ok("check").warns("expires");
    home.run("doctor").exits(1).says("expires");
}

#[test]
fn a_heads_up_of_a_month_is_shown_in_another_zone() {
    let home = Home::new();
    for title in ["first", "visa"] {
        home.create(title, "--due 2027-03-31T23:30 --warn '1 month'");
    }
    let in_tokyo = home.with("TZ", "Asia/Tokyo").at("2027-02-28T23:45:00Z");
    assert_eq!(
        in_tokyo.reply("check")["upcoming"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_store_of_the_first_release_opens_whole() {
    let home = Home::new();
    let live = fixture("v1/ticklers.json");
    let archive = fixture("v1/ticklers.json.archive.jsonl");
    home.write_store(&live);
    fs::write(home.beside_store(".archive.jsonl"), &archive).unwrap();
    let mut records: Vec<Value> = archive
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    records.extend(home.stored());
    assert_includes(&home.ok("export").json()["ticklers"], &json!(records));
    assert_eq!(home.notes("list"), "");
    let court = records
        .iter()
        .find(|record| record["title"] == "Book court" && record["status"] == "pending")
        .unwrap();
    assert_eq!(
        home.advance(&text(&court["id"])).1,
        "2027-01-24T14:00:00.000Z"
    );
}

#[test]
fn a_series_dates_may_be_spelled_another_way() {
    let home = Home::new().with("TZ", "Asia/Tokyo");
    let recur = json!({
        "freq": "daily",
        "tz": "UTC",
        "start": "2026/12/01 9am",
        "ends": "December 28, 2026",
    });
    home.seed(&[record(
        json!({ "id": "written", "recur": recur, "slot": "27.12.2026" }),
    )]);
    let (last, due) = home.advance("written");
    assert_eq!(due, "2026-12-28T09:00:00.000Z");
    home.ok(&format!("complete {last}")).says("has ended");
}

#[test]
fn the_node_programs_file_opens_however_it_was_saved() {
    let plain = fixture("node-store.json");
    let utf_16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{plain}")
            .encode_utf16()
            .flat_map(bytes)
            .collect::<Vec<u8>>()
    };
    for content in [
        plain.clone().into_bytes(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into_bytes(),
        utf_16(u16::to_le_bytes),
        utf_16(u16::to_be_bytes),
        plain
            .replace("\"pending\"", "\"Pending\"")
            .replace("\"due\"", "\"Due\"")
            .replace("\"ticklers\"", "\"Ticklers\"")
            .into_bytes(),
        plain
            .replace("2026-12-24", "24 December 2026")
            .replace("[]", "null")
            .into_bytes(),
    ] {
        let home = Home::new().with("TZ", "Europe/Berlin");
        home.write_store(content);
        assert_eq!(home.titles("check"), ["Müll rausbringen 🗑", "Call Tokyo"]);
        assert_eq!(home.advance("standup").1, "2027-01-11T08:30:00.000Z");
        let dues = each(&home.stored().into(), "due");
        assert_eq!(
            dues[..3],
            [
                "2026-12-23T23:00:00.000Z",
                "2026-12-25T11:00:00.000Z",
                "2026-12-25T15:00:00.000Z"
            ]
        );
    }
}

#[test]
fn a_damaged_file_is_an_error_and_is_never_written_over() {
    let deep = format!(
        "{{\"ticklers\": [{}]}}",
        record(json!({ "x": 0 }))
            .to_string()
            .replace(":0}", &format!(":{}{}}}", "[".repeat(500), "]".repeat(500)))
    );
    for (content, cause) in [
        (&b"{\"ticklers\": [\n{\"id\": \"a"[..], "line 2"),
        (b"{\"ticklers\": []} x", "not valid JSON"),
        (b"[]", "not a tickler store"),
        (b"{\"notes\": []}", "no \"ticklers\" list"),
        (
            b"{\"ticklers\": [], \"ticklers\": []}",
            "not a tickler store",
        ),
        (b"{\"version\": 3, \"ticklers\": {}}", "upgrade tickler"),
        (b"{\"ticklers\": [\"M\xfcll\"]}", "not UTF-8"),
        (deep.as_bytes(), "limit of 100 levels"),
    ] {
        let home = Home::new();
        home.write_store(content);
        for line in [
            "check",
            "check --notify-due",
            "list",
            "export",
            "deliver",
            "create t --due 1d",
            "delete abcd",
        ] {
            home.refuses(line, cause);
        }
        home.run("doctor")
            .exits(1)
            .says("ticklers.json: ")
            .says(cause);
    }
}

#[test]
fn a_store_that_is_no_ordinary_file_is_refused_and_left_alone() {
    let home = Home::new();
    Output::of(home.program("mkfifo").arg("pipe"), "").exits(0);
    fs::create_dir(home.path("directory")).unwrap();
    for name in ["pipe", "directory"] {
        for line in ["check", "create t --due 1d"] {
            home.with("TICKLER_PATH", name)
                .run(line)
                .exits(2)
                .warns("a store is an ordinary file");
        }
        assert!(!home.path(name).is_file() && !home.path(&format!("{name}.flock")).exists());
    }
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let home = Home::new();
    home.write_store("");
    File::create(home.store())
        .unwrap()
        .set_len(513 << 20)
        .unwrap();
    home.run("check").exits(2).warns("limit of 512 MiB");
    home.with("TICKLER_PATH", "~/other.json")
        .run("import .tickler/ticklers.json")
        .exits(2)
        .warns("limit of 512 MiB");
}

#[test]
fn an_unusable_record_is_kept_named_and_never_taken_for_nothing_due() {
    let home = Home::new();
    let bad = record(json!({ "id": "broken", "due": "03/04/2027" }));
    let good = record(json!({ "id": "valid" }));
    home.seed(&[bad.clone(), json!(7), good.clone(), good.clone()]);
    home.run("check")
        .exits(1)
        .says("\"broken\"")
        .warns("either way round")
        .warns("record 2")
        .warns("same id");
    home.ok("snooze valid 1d").warns("\"broken\"");
    assert_eq!(
        [&home.stored()[..2], &home.stored()[3..]].concat(),
        [bad, json!(7), good]
    );
    assert!(!home.run("check").exits(2).out.contains("No past-due"));
    assert_eq!(home.run("check --notify-due").exits(2).out, "[]\n");
    home.refuses("complete broken", "cannot be used");
    home.ok("delete broken");
    assert_eq!(home.stored().len(), 3);

    home.seed(&[record(json!({ "due": "someday", "status": "done" }))]);
    home.ok("check").warns("someday");
}

#[test]
fn unknown_fields_and_long_text_survive_a_write() {
    let home = Home::new();
    let fields = json!({
        "id": "kept", "due": NOW, "title": "x".repeat(900),
        "colour": { "r": [1] },
        "notify": "pager:old",
        "recur": { "freq": "daily", "tz": "UTC", "why": "habit" },
        "nag": { "every": "1d", "tone": "kind" },
    });
    home.write_store(format!(
        "{{\"big\": 12345678901234567890123.0, \"ticklers\": [{}]}}",
        record(fields.clone())
    ));
    home.ok("snooze kept 1d");
    for pointer in ["/title", "/colour", "/notify", "/recur/why", "/nag/tone"] {
        assert_eq!(home.get("kept").pointer(pointer), fields.pointer(pointer));
    }
    assert!(
        fs::read_to_string(home.store())
            .unwrap()
            .contains("\"big\": 12345678901234567890123.0")
    );
}

#[test]
fn new_files_are_private_and_a_stores_mode_and_link_survive() {
    let home = Home::new();
    let mode = |path| fs::metadata(path).unwrap().mode() & 0o777;
    home.with("TICKLER_PATH", "").create("a", "");
    assert_eq!(
        (mode(home.store()), mode(home.path(".tickler"))),
        (0o600, 0o700)
    );
    fs::set_permissions(home.store(), Permissions::from_mode(0o640)).unwrap();
    symlink(".tickler/ticklers.json", home.path("link.json")).unwrap();
    home.with("TICKLER_PATH", "~/link.json").create("b", "");
    assert!(home.path("link.json").is_symlink());
    assert_eq!((home.stored().len(), mode(home.store())), (2, 0o640));
    assert_eq!(
        home.files(),
        [
            "ticklers.json",
            "ticklers.json.bak",
            "ticklers.json.changes.jsonl",
            "ticklers.json.flock",
            "ticklers.json.summary"
        ]
    );
}

#[test]
fn a_held_lock_stops_no_reader_and_ends_a_writer_with_an_error() {
    let home = Home::new();
    home.create("t", "");
    let lock = File::open(home.beside_store(".flock")).unwrap();
    lock.lock().unwrap();
    home.run("check").exits(1);
    home.refuses("create t --due 1d", "held this lock for 10 s");
}

#[test]
fn the_backup_is_the_version_before_and_a_vanished_store_is_an_error() {
    let home = Home::new();
    home.create("first", "");
    home.create("second", "");
    home.write_store("{");
    home.refuses("check", "ticklers.json.bak");
    home.write_store("");
    home.refuses("check", "is empty, but was not before");
    fs::remove_file(home.store()).unwrap();
    home.refuses("check", "has vanished");
    home.refuses("create t --due 1d", "To start afresh");
    home.ok("import .tickler/ticklers.json.bak");
    assert_eq!(home.titles("check"), ["first"]);
}

#[test]
fn a_store_that_is_emptied_before_it_has_a_backup_is_an_error() {
    let home = Home::new();
    home.write_store("");
    home.ok("check");
    home.create("only", "");
    home.write_store("");
    home.refuses("check", "is empty, but was not before");
    fs::remove_file(home.store()).unwrap();
    let _ = fs::remove_file(home.path(".tickler/ticklers.json.bak"));
    home.ok("check");
}

#[test]
fn the_doctor_is_content_with_a_valid_store() {
    let home = Home::new();
    home.ok("doctor").says("Nothing needs attention.");
    assert!(!home.path(".tickler").exists());
    home.create("t", "");
    home.create("soon", &format!("{PUSHED} --due now"));
    home.ok("doctor")
        .says("2 pending (2 overdue, 0 nag-exhausted), 0 done, 0 unusable")
        .says("Zone rules: 20");
    home.after("1h")
        .run("doctor")
        .exits(1)
        .says("\"soon\"")
        .says("see that its poller runs");
}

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

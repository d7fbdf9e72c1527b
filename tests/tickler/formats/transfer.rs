//! `import` and `export`.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use crate::support::*;

const DATABASE: &str = "obsidian/data/ticklers.db";

/// Makes the Node program's database. While it is open, its rows are only in the write-ahead log.
fn node_database(home: &Home) -> Connection {
    let database = Connection::open(home.write(DATABASE, "")).unwrap();
    database
        .execute_batch(&format!(
            "PRAGMA journal_mode = WAL; {}",
            fixture("node-database.sql")
        ))
        .unwrap();
    database
}

#[test]
fn switching_from_the_node_programs_database() {
    let home = Home::new();
    let database = node_database(&home);
    let source =
        || ["", "-wal"].map(|part| fs::read(home.path(&format!("{DATABASE}{part}"))).unwrap());
    let before = source();
    for line in ["check", "list", "check --notify-due"] {
        home.ok(line).warns("Run `tickler import '");
    }
    home.ok(&format!("import {DATABASE} --dry-run"))
        .says("Would import 3 tickler(s), 2 pending");
    assert!(!home.path(".tickler").exists());
    home.ok(&format!("import {DATABASE}"))
        .says("Imported 3")
        .warns("\"garbled\"")
        .warns("not imported");
    home.ok(&format!("import {DATABASE}"))
        .says("Imported 0")
        .says("3 were here already");
    assert_eq!(source(), before);
    assert_eq!(home.notes("list"), "");

    assert_eq!(home.get("visa")["nag"], json!({ "every": "12h", "max": 4 }));
    assert_eq!(
        home.run("check --notify-due").json()[0]["lastFiredAt"],
        "2026-12-24T08:00:03.250Z"
    );
    assert_eq!(home.advance("rent").1, "2027-01-31T08:00:00.000Z");

    database
        .execute(
            "INSERT INTO ticklers (id, title, due, created_at) VALUES ('late', 'Late', ?1, ?1)",
            [PAST],
        )
        .unwrap();
    home.ok("check").warns("tickler import");
    home.run("doctor").exits(1);
    home.ok(&format!("import {DATABASE}"));
    assert_eq!(home.titles("check"), ["Late"]);
    assert!(!home.notes("check").contains("tickler import"));
}

#[test]
fn an_older_database_is_known_by_its_content_wherever_it_is() {
    let home = Home::new().with("TICKLER_DB_PATH", "~/old.json");
    let sql = "CREATE TABLE ticklers (id, title, due, tags, status); INSERT INTO ticklers VALUES \
               ('a', 'Old', '2026-12-01', NULL, 'pending')";
    Connection::open(home.path("old.json"))
        .unwrap()
        .execute_batch(sql)
        .unwrap();
    home.ok("check").warns("old.json");
    home.ok("import old.json");
    assert_eq!(home.titles("check"), ["Old"]);
}

#[test]
fn any_other_file_is_refused_by_name() {
    let home = Home::new();
    home.create("t", "");
    Connection::open(home.path("other.db"))
        .unwrap()
        .execute_batch("CREATE TABLE notes (text)")
        .unwrap();
    home.write("notes.csv", "title,due\n");
    home.write("empty", "");
    home.write("cut.db", "SQLite format 3\0");
    for name in [
        "other.db",
        "notes.csv",
        "empty",
        "cut.db",
        "missing",
        ".tickler",
    ] {
        home.refuses(&format!("import {name}"), name);
    }
}

#[test]
fn an_export_comes_back_whole_and_known_ids_are_skipped() {
    let home = Home::new();
    home.seed(&finished(150));
    let id = home.create(
        "ü",
        "--recur monthly:last --tz Asia/Tokyo --nag 1d --key k --project p",
    );
    home.ok(&format!("snooze {id} 2w"));
    let exported = home.ok("export").out;
    home.write("backup.json", &exported);
    let other = home.with("TICKLER_PATH", "~/other/store.json");
    other.ok("import backup.json");
    let mut copy = other.ok("export").json();
    for record in copy["ticklers"].as_array_mut().unwrap() {
        let record = record.as_object_mut().unwrap();
        assert_eq!(
            (record.remove("cameBy"), record.remove("importedAt")),
            (Some("import".into()), Some(NOW.into()))
        );
    }
    assert_eq!(copy, home.ok("export").json());
    other.ok("import backup.json").says("Imported 0");
    other
        .ok("import .tickler/ticklers.json")
        .says("archive.jsonl were not read");
}

//! The archive: finished ticklers leave the live file, and can still be found.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// The first 175 of the 200 records are in the archive.
fn with_history() -> (Home, Vec<Value>) {
    let home = Home::new();
    let history = finished(200);
    home.seed(&history);
    home.ok(&format!("delete {}", home.create("t", "")));
    (home, history)
}

fn archive_of(home: &Home) -> String {
    fs::read_to_string(home.beside_store(".archive.jsonl")).unwrap()
}

#[test]
fn a_large_import_goes_straight_to_the_archive_and_can_be_undone_and_redone() {
    let home = Home::new();
    home.create("own", "");
    let records = [finished(1500), vec![record(json!({ "title": "theirs" }))]].concat();
    home.write("big.json", json!({ "ticklers": records }).to_string());
    home.ok("import big.json --dry-run")
        .says("Would import 1501");
    assert_eq!(home.exported_ids().len(), 1);
    assert_eq!(
        sorted(each(&home.reply("import big.json")["ticklers"], "id")),
        ids(&records)
    );
    home.ok("import big.json").says("1501 were here already");
    let exported = || {
        sorted(
            home.ok("export").json()["ticklers"]
                .as_array()
                .unwrap()
                .iter()
                .map(|record| format!("{} {}", record["id"], record["title"]))
                .collect(),
        )
    };
    let imported: Vec<String> = exported();
    assert_eq!(imported.len(), 1502);

    home.ok("undo");
    assert_eq!(home.titles("list"), ["own"]);
    home.ok("redo");
    assert_eq!(exported(), imported);
    home.ok(&format!(
        "edit {} --title changed",
        text(&records[1400]["id"])
    ));
    let log = home.reply("history")["history"].as_array().unwrap().len();
    assert_eq!(log, 1 + 3 * 1501 + 1);
}

#[test]
fn an_archived_id_that_is_a_word_still_comes_before_a_title() {
    let home = Home::new();
    home.seed(&finished(200));
    let pending = home.create("pay rent", "");
    assert_eq!(first(&home, "show rent")["id"], pending);
    let mut archive = std::fs::read_to_string(home.beside_store(".archive.jsonl")).unwrap();
    archive += &format!("{}\n", record(json!({ "id": "rent", "status": "done" })));
    std::fs::write(home.beside_store(".archive.jsonl"), archive).unwrap();
    assert_eq!(first(&home, "show rent")["id"], "rent");
}

#[test]
fn the_live_file_keeps_the_last_finished_and_everything_stays_visible() {
    let (home, history) = with_history();
    assert_eq!(ids(&home.stored()), ids(&history[175..]));
    assert_eq!(home.exported_ids(), ids(&history));
    assert_eq!(home.reply("list --status done")["total"], 200);
    assert_eq!(
        home.titles(&format!("list --id {}", &text(&history[7]["id"])[..8])),
        ["old 7"]
    );
    let before = (archive_of(&home), home.stored());
    home.ok(&format!("complete {}", text(&history[7]["id"])))
        .says("already");
    assert_eq!((archive_of(&home), home.stored()), before);
}

#[test]
fn the_daily_commands_never_open_the_archive() {
    let (home, _) = with_history();
    fs::remove_file(home.beside_store(".archive.jsonl")).unwrap();
    fs::create_dir(home.beside_store(".archive.jsonl")).unwrap();
    let id = home.create("t", "--nag 1d");
    for line in [
        "check",
        "agenda",
        "list --status pending",
        &format!("snooze {} 1h", &id[..4]),
        &format!("complete {id}"),
    ] {
        assert_eq!(home.run(line).err, "", "{line}");
    }
    home.refuses("list", "archive.jsonl");
}

#[test]
fn an_archived_record_can_be_deleted_reopened_or_edited() {
    let (home, history) = with_history();
    let [gone, reopened, edited] = [0, 1, 2].map(|n| text(&history[n]["id"]));
    home.ok(&format!("delete {gone}"));
    home.ok(&format!("snooze {reopened} 1h"));
    home.ok(&format!("edit {edited} --title renamed"))
        .says("stays done");
    assert!(
        [gone, reopened, edited]
            .iter()
            .all(|id| !archive_of(&home).contains(id))
    );
    assert_eq!(home.exported_ids(), ids(&history[1..]));
    assert_eq!(home.after("1h").titles("check"), ["old 1"]);
    assert_eq!(home.titles("list --query renamed"), ["renamed"]);
}

#[test]
fn a_bad_line_loses_nothing_else_and_is_kept() {
    let (home, history) = with_history();
    let damaged = format!("not json\n{}{{\"id\":\"torn", archive_of(&home));
    fs::write(home.beside_store(".archive.jsonl"), &damaged).unwrap();
    home.ok("list").warns("Line 1 of").warns("Line 177 of");
    let more = finished(50);
    home.write("more.json", json!({ "ticklers": more }).to_string());
    home.ok("import more.json");
    assert!(archive_of(&home).starts_with(&format!("{damaged}\n{{")));
    assert_eq!(home.exported_ids(), ids(&[history, more].concat()));
    home.run("doctor").exits(1).says("Line 1 of");
}

#[test]
fn a_move_that_was_cut_short_loses_and_doubles_nothing() {
    let (moved, history) = with_history();
    let whole = archive_of(&moved);
    let line = whole.find('\n').unwrap();
    for length in [0, 3, 20, line, line + 1, line + 60, whole.len()] {
        let home = Home::new();
        home.seed(&history);
        fs::write(home.beside_store(".archive.jsonl"), &whole[..length]).unwrap();
        assert_eq!(home.exported_ids(), ids(&history));
        home.ok(&format!("snooze {} 1h", text(&history[1]["id"])));
        home.ok(&format!("delete {}", text(&history[0]["id"])));
        assert_eq!(home.exported_ids(), ids(&history[1..]), "{length}");
        assert_eq!(
            (home.titles("list --status pending"), home.notes("list")),
            (vec!["old 1".to_owned()], String::new())
        );
    }
}

#[test]
fn what_was_finished_this_week_stays_live_up_to_a_hundred() {
    for (recent, kept) in [(10, 25), (60, 60), (150, 100)] {
        let home = Home::new();
        let lately = (0..recent).map(|_| record(json!({ "status": "done", "completedAt": PAST })));
        home.seed(&lately.chain(finished(100)).collect::<Vec<_>>());
        home.create("t", "");
        let stored = home.stored();
        let of_this_week = stored
            .iter()
            .filter(|record| record["completedAt"] == PAST)
            .count();
        assert_eq!((stored.len(), of_this_week), (kept + 1, recent.min(kept)));
    }
}

#[test]
fn a_vanished_archive_is_a_warning_until_it_is_back_or_let_go() {
    let home = Home::new();
    home.seed(&finished(300));
    home.create("t", "");
    let path = home.beside_store(".archive.jsonl");
    let content = fs::read(&path).unwrap();
    for lose in [|path| fs::remove_file(path), |path| fs::write(path, "\n")] {
        lose(&path).unwrap();
        home.create("t", "");
        home.run("export").exits(2).warns("archive");
        home.ok("list").warns("missing or empty");
        home.run("doctor").exits(1);
        fs::write(&path, &content).unwrap();
        assert!(home.exported_ids().len() > 300);
    }
    fs::remove_file(&path).unwrap();
    home.ok("doctor --forget-archive");
    assert!(!home.ok("export").out.contains("hasArchive"));
}

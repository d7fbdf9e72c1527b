//! A store of version 1 and its side files, as its last release wrote them, and their way to
//! version 2.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::store::crashes::at_every_step;
use crate::support::{FUTURE, Home, PAST, ROOT, each, fixture, record};

const DIR: &str = "v1-last";

/// When the files were last written.
const THEN: &str = "2026-12-25T15:00:00Z";

fn restore(home: &Home) {
    copy_dir(
        &Path::new(ROOT).join("tests/fixtures").join(DIR),
        Path::new(".tickler"),
        home,
    );
}

pub fn copy_dir(from: &Path, to: &Path, home: &Home) {
    for entry in fs::read_dir(from).unwrap().flatten() {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_dir(&entry.path(), &target, home);
        } else {
            home.write(target.to_str().unwrap(), fs::read(entry.path()).unwrap());
        }
    }
}

pub fn lines_of(home: &Home, name: &str) -> Vec<String> {
    fs::read_to_string(home.path(name))
        .unwrap_or_default()
        .lines()
        .map(str::to_owned)
        .collect()
}

/// Asserts that the store says what version 1 said of it, and that only what was still to come is
/// run and sent.
fn assert_is_whole(home: &Home) {
    let home = home.at(THEN);
    let listed = home.reply("list")["ticklers"].as_array().unwrap().clone();
    let printed: Value =
        serde_json::from_str(&fixture(&format!("{DIR}/printed/list.json"))).unwrap();
    for tickler in printed["ticklers"].as_array().unwrap() {
        assert!(listed.contains(tickler), "{tickler}");
    }
    home.ok("deliver").says("Nothing to send.");
    home.at("2026-12-26T09:30:00Z").ok("deliver");
    assert_eq!(lines_of(&home, "started"), ["nightly"]);
    assert_eq!(lines_of(&home, "sent"), ["pill"]);
}

fn home() -> Home {
    let home = Home::new();
    restore(&home);
    home
}

#[test]
fn a_read_changes_nothing_and_the_first_write_keeps_the_old_file_for_30_days() {
    let home = home().at(THEN);
    let old = fixture(&format!("{DIR}/ticklers.json"));
    home.run("check --no-mark-fired");
    assert_eq!(fs::read_to_string(home.store()).unwrap(), old);
    for title in ["first", "second"] {
        home.create(title, "");
    }
    assert!(
        fs::read_to_string(home.store())
            .unwrap()
            .contains("\"version\": 2")
    );
    assert_eq!(fs::read_to_string(home.beside_store(".v1")).unwrap(), old);
    assert_is_whole(&home);
    home.at("2027-01-25T00:00:00Z").create("a month later", "");
    assert!(!home.beside_store(".v1").exists());
}

#[test]
fn a_change_of_version_1_can_be_undone_after_the_upgrade() {
    let home = home().at(THEN);
    home.create("upgrade", "");
    home.ok("undo birthday");
    assert_eq!(
        home.reply("show birthday")["ticklers"][0]["due"],
        "2027-01-05T00:00:00.000Z"
    );
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_point_of_the_upgrade_loses_and_repeats_nothing() {
    at_every_step(
        "signal=KILL",
        restore,
        "create new --due 2030-01-01",
        |home, _| {
            assert_is_whole(home);
            home.at(THEN).ok("undo birthday");
        },
    );
}

#[test]
fn a_marker_that_was_left_behind_counts_for_nothing() {
    let home = Home::new();
    let earlier = "2026-12-01T00:00:00.000Z";
    let claim = json!({ "by": "other", "until": FUTURE, "due": earlier });
    let ended = json!({ "outcome": "missed", "at": earlier });
    home.seed(&[
        record(json!({ "title": "moved", "claim": claim })),
        record(
            json!({ "title": "done again", "status": "done", "completedAt": PAST, "ended": ended }),
        ),
    ]);
    assert_eq!(home.titles("check"), ["moved"]);
    assert_eq!(
        each(&home.reply("list --status done")["ticklers"], "outcome"),
        ["done"]
    );
}

#[test]
fn the_node_programs_occurrences_become_one_series() {
    let home = Home::new();
    let recur = json!({ "freq": "daily", "tz": "UTC", "anchor": "2026-12-20T09:00:00.000Z" });
    let occurrence = |id: &str, day: u8, status: &str| {
        let due = format!("2026-12-{day}T09:00:00.000Z");
        record(json!({ "id": id, "status": status, "recur": recur, "due": due }))
    };
    home.seed(&[
        occurrence("first", 20, "done"),
        occurrence("second", 21, "pending"),
    ]);
    home.create("upgrade", "");
    assert_eq!(
        [
            &home.get("first")["seriesId"],
            &home.get("second")["seriesId"]
        ],
        ["second"; 2]
    );
    home.write(
        "later.json",
        json!({ "ticklers": [occurrence("third", 22, "pending")] }).to_string(),
    );
    home.ok("import later.json");
    assert_eq!(
        [
            &home.get("third")["seriesId"],
            &home.get("second")["status"]
        ],
        ["second", "done"]
    );
}

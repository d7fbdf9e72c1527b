//! The bin, and undoing a change by its id.

use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn a_deleted_series_comes_back_with_its_log_for_thirty_days() {
    let home = Home::new();
    let id = home.create(
        "water the ferns",
        "--due 'today 8am' --recur daily --tz UTC",
    );
    home.ok("note ferns the big one too");
    home.ok("delete ferns");
    home.create("other", "--due someday");
    assert_eq!(home.titles("list"), ["other"]);
    assert!(!home.ok("export").out.contains("ferns"));
    assert_eq!(home.titles("list --status deleted"), ["water the ferns"]);
    assert_eq!(home.after("31d").titles("list --status deleted"), NONE);

    let later = home.after("29d");
    later.ok("restore ferns");
    assert_eq!(later.titles("list --status deleted"), NONE);
    later
        .ok(&format!("show {id}"))
        .says("the big one too")
        .says("daily");
    later.ok("undo");
    assert_eq!(later.titles("list --status deleted"), ["water the ferns"]);
    later.ok(&format!("undo {id}"));
    assert_eq!(later.titles("check --no-mark-fired"), ["water the ferns"]);
}

#[test]
fn what_is_deleted_forever_or_has_left_the_bin_is_in_no_file() {
    for (flags, wait) in [("--forever", "1s"), ("", "31d")] {
        let home = Home::new();
        let id = home.create("confidential", "");
        home.ok(&format!("edit {id} --body confidential"));
        home.ok(&format!("delete {id} {flags}"));
        if flags.is_empty() {
            home.after(wait).create("other", "");
        }
        for name in home.files() {
            let content = fs::read_to_string(home.path(".tickler").join(&name)).unwrap();
            assert!(!content.contains("confidential"), "{name} after {wait}");
        }
    }
}

#[test]
fn a_damaged_bin_is_reported_and_then_set_aside() {
    let home = Home::new();
    home.create("old", "");
    home.write(".tickler/ticklers.json.bin.json", "[{");
    home.run("doctor").exits(1).says("the bin is damaged");
    home.ok("delete old").warns("set aside");
    assert!(home.files().iter().any(|name| name.contains(".damaged-")));
    home.ok("restore old");
}

#[test]
fn several_are_restored_at_once_or_none_is() {
    let home = Home::new();
    let ids = [home.create("one", ""), home.create("two", "")].join(" ");
    home.ok(&format!("delete {ids}"));
    home.run("restore one three").exits(1);
    assert_eq!(home.titles(&format!("restore {ids}")), ["one", "two"]);
}

#[test]
fn an_undo_after_a_command_that_changed_nothing_takes_back_nothing() {
    let home = Home::new();
    home.create("dentist", "--due 'monday 9am'");
    home.ok("snooze dentist monday 9am").says("nothing changed");
    home.ok("undo").says("nothing was taken back");
    assert_eq!(home.titles("list"), ["dentist"]);
}

#[tokio::test]
async fn a_change_is_undone_by_its_id_or_refused() {
    let home = Home::new();
    let client = Client::start(&home).await;
    let (first_id, second_id) = (home.create("one", ""), home.create("two", ""));
    let done = client.reply("complete", json!({ "id": first_id })).await;
    let renamed = client
        .reply("create", json!({ "id": second_id, "title": "2" }))
        .await;
    let undo = json!({ "undo": true, "change": done["change"] });
    client.reply("complete", undo.clone()).await;
    assert_eq!(sorted(home.titles("list --status pending")), ["2", "one"]);
    assert!(
        client
            .error("complete", undo)
            .await
            .contains("already undone")
    );

    home.ok(&format!("edit {second_id} --title II"));
    home.refuses(
        &format!("undo --change {}", text(&renamed["change"])),
        "title",
    );
}

//! History, undo, and copies of a store.

use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn undo_goes_back_a_command_at_a_time() {
    let home = Home::new();
    home.run("undo").exits(1);
    let series = home.create("bins", "--recur daily --tz UTC");
    let other = home.create("rent", "");
    home.ok(&format!("edit {other} --title lease"));
    home.ok(&format!("done {series} {other}"));
    assert_eq!(home.stored().len(), 3);
    home.ok("history").says("complete").says("CLI");
    home.ok("undo");
    assert_eq!(
        (home.titles("check"), ids(&home.stored())),
        (
            vec!["bins".to_owned(), "lease".to_owned()],
            sorted(vec![series, other])
        )
    );
    home.ok("undo");
    assert_eq!(home.titles("check"), ["bins", "rent"]);
}

#[test]
fn undo_keeps_a_fire_and_what_an_editor_changed() {
    let home = Home::new();
    let id = home.create("first", "--nag 1d");
    home.ok(&format!("edit {id} --title second"));
    home.run("check").exits(1);
    home.ok("undo");
    assert_eq!(
        (&home.get(&id)["title"], &home.get(&id)["nagFireCount"]),
        (&json!("first"), &json!(1))
    );
    home.ok(&format!("edit {id} --title third"));
    home.write_store(
        fs::read_to_string(home.store())
            .unwrap()
            .replace("third", "by hand"),
    );
    home.refuses("undo", "title");
}

#[test]
fn a_conflict_copy_is_a_warning_until_it_is_merged() {
    let home = Home::new();
    let id = home.create("series", "--recur daily --tz UTC");
    let copy = home.write(
        ".tickler/ticklers.sync-conflict-20261225-120000-ABC.json",
        fs::read(home.store()).unwrap(),
    );
    let there = home.with("TICKLER_PATH", &copy);
    assert_eq!(there.advance(&id), home.advance(&id));
    there.ok("create new --due 1h");
    home.run("check").exits(2).warns("--merge");
    home.ok(&format!("import '{}' --merge", copy.display()))
        .says("1 added");
    home.ok("check");
    assert_eq!(home.titles("list --status pending"), ["new", "series"]);
}

#[test]
fn undo_says_whose_change_it_was_and_redo_takes_it_back() {
    let home = Home::new();
    home.create("rent", "");
    home.ok("snooze rent 2d");
    home.ok("undo")
        .says("Undid snooze")
        .says("command line")
        .says("is now pending, due Sun 2026-12-20");
    home.ok("undo").says("is now gone");
    home.ok("redo");
    home.ok("redo").says("due Sun 2026-12-27");
    home.run("redo").exits(1).warns("nothing to redo");
    home.ok("undo");
    assert_eq!(home.titles("check"), ["rent"]);
    home.create("other", "");
    home.run("redo").exits(1);
}

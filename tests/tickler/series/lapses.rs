//! What time does to a tickler gives way to what a person did.

use serde_json::json;

use crate::support::*;

const DAILY: &str = "--notify push --recur daily --tz UTC --due 1pm";

fn merge(from: &Home, into: &Home) {
    into.write("copy.json", from.ok("export").out);
    into.ok("import copy.json --merge");
}

/// Returns a store with one tickler, and a copy of it.
fn with_copy(flags: &str) -> (Home, Home) {
    let (home, copy) = (with_recorder(""), with_recorder(""));
    home.create("pill", flags);
    merge(&home, &copy);
    (home, copy)
}

#[test]
fn a_change_beats_the_lapses_of_a_stale_copy_whichever_is_merged_into_the_other() {
    for (flags, change, expected) in [
        (
            "--notify push --due 1pm --expires 2h",
            "snooze pill 5d",
            vec!["pill 12-30T13:00"],
        ),
        (DAILY, "snooze pill 5d", vec!["pill 12-30T13:00"]),
        (
            DAILY,
            "edit pill --no-recur --due 2026-12-31T10:00",
            vec!["pill 12-31T10:00"],
        ),
        (DAILY, "edit pill --title drops", vec!["drops 12-28T13:00"]),
        (DAILY, "delete pill", vec![]),
    ] {
        for is_into_stale in [false, true] {
            let (home, stale) = with_copy(flags);
            home.after("1m").ok(change);
            let (home, stale) = (home.after("75h"), stale.after("75h"));
            let (from, into) = if is_into_stale {
                (&home, &stale)
            } else {
                (&stale, &home)
            };
            merge(from, into);
            let pending = into.reply("list --status pending")["ticklers"].clone();
            let shown = each(&pending, "title")
                .into_iter()
                .zip(each(&pending, "due"));
            let shown: Vec<String> = shown
                .map(|(title, due)| format!("{title} {}", &due[5..16]))
                .collect();
            assert_eq!(shown, expected, "{change}");
        }
    }
}

#[test]
fn a_channel_that_is_left_to_another_machine_never_lapses_here() {
    let home = Home::new();
    home.configure("[channels.\"command:c\"]\nelsewhere = true");
    home.create("call", "--notify command:c --due 1pm --expires 1h");
    assert_eq!(home.after("2d").titles("list --status pending"), ["call"]);
}

#[test]
fn an_undo_works_after_a_lapse() {
    let home = with_recorder("");
    home.create("call", "--notify push --due 1pm --expires 1h");
    home.after("1d").ok("undo");
    assert!(home.stored().is_empty());

    home.create("pill", DAILY);
    home.ok("edit pill --title drops");
    let later = home.after("3d");
    later.ok("undo");
    assert_eq!(later.titles("list --status pending"), ["pill"]);
    later.ok("undo");
    assert!(home.stored().is_empty());
}

#[test]
fn a_redone_snooze_rings_again() {
    let home = with_recorder("");
    home.create("pill", "--notify push --due now");
    for line in ["deliver", "snooze pill 2h", "undo", "redo"] {
        home.ok(line);
    }
    assert_eq!(sent_by(&home, "2026-12-25T14:05:00Z"), ["pill", "pill"]);
}

#[test]
fn last_months_rent_stays_overdue_until_it_is_done() {
    let home = with_recorder("");
    home.create(
        "rent",
        "--notify push --recur monthly --tz UTC --due 2027-01-01T09:00",
    );
    for now in ["2027-01-01T09:00:00Z", "2027-02-01T09:00:00Z"] {
        sent_by(&home, now);
    }
    let later = home.at("2027-02-10T09:00:00Z");
    later.ok("done rent");
    later.ok("today").says("unanswered");
    let view = json!({ "days": 7, "view": { "id": "page", "rows": 10 } });
    let view = &call(&later, "list", view)["structuredContent"];
    assert_eq!(view["totals"]["overdue"], 1);
    assert_eq!(view["ticklers"][0]["isOutstanding"], true);
    later
        .ok("digest")
        .says("1 has been overdue for more than a week");
    later.ok("done rent");
    assert!(later.titles("today").is_empty());
}

#[test]
fn a_pause_of_everything_names_each_series_that_it_holds() {
    let home = Home::new();
    home.create("rent", "--recur monthly --tz UTC --due 2027-01-01T09:00");
    home.create("tax", "--recur yearly --tz UTC --due 2027-04-01T09:00");
    home.create("pill", "--recur daily --tz UTC --due 1pm");
    let notes = home.notes("pause --all --until 2027-01-05");
    assert!(
        notes.contains("rent") && notes.contains("pill") && !notes.contains("tax"),
        "{notes}"
    );
}

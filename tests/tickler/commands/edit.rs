//! `edit`, and `create --key`.

use serde_json::json;

use crate::support::*;

#[test]
fn an_edit_changes_what_was_named_and_no_more() {
    let home = Home::new();
    let id = home.create("t", "--body b --tags a --project p --nag 1d");
    home.run("check").exits(1);
    let mut expected = home.get(&id);
    home.ok(&format!("edit {id} --title new --tags '' --project ''"))
        .says("Edited: ");
    (expected["title"], expected["tags"]) = (json!("new"), json!([]));
    expected.as_object_mut().unwrap().remove("project");
    assert_eq!(home.get(&id), expected);
    home.ok(&format!("edit {id} --title new"))
        .says("nothing changed");
    home.refuses(&format!("edit {id}"), "nothing to change");
    home.refuses(&format!("edit {id} --title newer --due whenever"), "--due:");
    home.refuses(
        &format!("edit {id} --tz Asia/Tokyo"),
        "also give a due or a rule",
    );
    home.refuses(&format!("edit {id} --interval 2"), "requires a series");
}

#[test]
fn a_new_due_arms_it_again() {
    let home = Home::new();
    let exhausted = home.create("exhausted", "--nag 1d --nag-max 1");
    let sent = home.create("sent", PUSHED);
    let done = home.create("done", "");
    home.run("check").exits(1);
    home.ok(&format!("notify-mark-fired {sent} --prev-fired-at none"));
    home.ok(&format!("complete {done}"));
    for id in [exhausted, sent, done] {
        home.ok(&format!("edit {id} --due 1h"));
    }
    assert_eq!(home.after("1h").titles("check"), ["exhausted", "done"]);
    assert_eq!(home.after("1h").unsent(), ["sent"]);
}

#[test]
fn a_new_nag_starts_a_new_count() {
    let home = Home::new();
    let id = home.create("t", "--nag 1d --nag-max 1");
    home.run("check").exits(1);
    home.ok(&format!("edit {id} --nag-max 2"))
        .says("every 1d, fired 0 of 2");
    home.run("check").exits(1);
    home.ok(&format!("edit {id} --no-nag"));
    assert_eq!([home.titles("check"), home.titles("check")], [["t"]; 2]);
}

#[test]
fn a_fire_that_a_check_took_is_not_a_sent_message() {
    let home = Home::new();
    let id = home.create("t", "--nag 1d");
    home.run("check").exits(1);
    home.ok(&format!("edit {id} --no-nag {PUSHED}"));
    assert_eq!(home.unsent(), ["t"]);
}

#[test]
fn a_new_rule_starts_from_the_slot_and_not_from_a_snooze() {
    let home = Home::new();
    let id = home.create("t", "--due 2027-01-04T07:00 --recur daily --tz UTC");
    home.ok(&format!("snooze {id} 3h"));
    home.ok(&format!("edit {id} --recur weekly"))
        .says("↻ weekly MO 07:00 UTC")
        .says("2027-01-04 10:00");
    let (id, due) = home.advance(&id);
    assert_eq!(due, "2027-01-11T07:00:00.000Z");
    home.ok(&format!("edit {id} --tz Asia/Tokyo"))
        .says("↻ weekly MO 07:00 Asia/Tokyo");
    home.ok(&format!("edit {id} --due 'Jan 13 8am' --ends 'Jan 20'"))
        .says("↻ weekly WE 08:00 Asia/Tokyo until Wed 2027-01-20");
    home.refuses(&format!("edit {id} --due 'Feb 1'"), "--ends:");
    home.ok(&format!("edit {id} --ends never"))
        .says("Asia/Tokyo\n");
    home.ok(&format!("edit {id} --no-recur"));
    assert_eq!(home.titles(&format!("complete {id}")), ["t"]);
}

#[test]
fn a_short_month_does_not_become_the_rule() {
    let home = Home::new();
    let february = home
        .advance(&home.create("t", "--due 2027-01-31 --recur monthly --tz UTC"))
        .0;
    home.ok(&format!("edit {february} --interval 3"));
    assert_eq!(home.advance(&february).1, "2027-05-31T00:00:00.000Z");
}

#[test]
fn a_repeated_key_leaves_the_schedule_alone() {
    let home = Home::new();
    let id = home.create("t", "--due 3d --key k --nag 1d --body kept");
    home.after("72h").run("check").exits(1);
    let mut expected = home.get(&id);
    home.after("73h")
        .ok("create new --due 3D --key k --nag 1d")
        .says(&format!("Created: {id}"))
        .says("Updated");
    (expected["title"], expected["updatedAt"]) = (json!("new"), json!("2026-12-28T13:00:00.000Z"));
    assert_eq!(home.stored(), [expected]);

    home.ok("create new --due 4d --key k --nag 1d")
        .says("starts again")
        .says("fired 0");
    assert_eq!(home.get(&id)["due"], "2026-12-29T12:00:00.000Z");
}

#[test]
fn a_key_belongs_to_one_pending_tickler_of_a_project() {
    let home = Home::new();
    let first = home.create("t", "--key k");
    let elsewhere = home.create("t", "--key k --project api");
    assert_ne!(first, elsewhere);
    home.refuses(&format!("edit {elsewhere} --project ''"), &first);
    home.ok(&format!("complete {first}"));
    assert_ne!(home.create("t", "--key k"), first);
}

#[test]
fn a_key_follows_its_series() {
    let home = Home::new();
    let flags = "--due 9am --recur daily --tz UTC --key k";
    let (next, due) = home.advance(&home.create("t", flags));
    assert_eq!(home.create("t", flags), next);
    assert_eq!(home.get(&next)["due"], due);
}

#[test]
fn a_new_schedule_keeps_the_unknown_fields_of_the_rule_and_the_nag() {
    for command in ["edit kept", "create t --key k"] {
        let home = Home::new();
        let recur = json!({ "freq": "daily", "tz": "UTC", "why": "habit" });
        let nag = json!({ "every": "1d", "tone": "kind" });
        home.seed(&[record(
            json!({ "id": "kept", "key": "k", "recur": recur, "nag": nag }),
        )]);
        home.ok(&format!(
            "{command} --due 9am --recur weekly --tz UTC --nag 2h"
        ));
        let kept = home.get("kept");
        assert_eq!(
            [
                &kept["recur"]["why"],
                &kept["nag"]["tone"],
                &kept["seriesId"]
            ],
            ["habit", "kind", "kept"],
            "{command}"
        );
    }
}

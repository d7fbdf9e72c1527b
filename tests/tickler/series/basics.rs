//! Series, from creation to their end. The calendar itself is tested in `src/recur`.

use serde_json::json;

use crate::support::*;

const SUNDAYS: &str = "--due 2026-12-27T07:00 --recur weekly:SU --tz America/Phoenix";

#[test]
fn each_rule_gives_its_dates() {
    for (flags, dues) in [
        (
            "2027-03-13T02:30 --recur daily --tz America/New_York",
            "2027-03-13T07:30 2027-03-14T07:30 2027-03-15T06:30",
        ),
        (
            "2027-03-14T02:30 --recur daily --tz America/New_York",
            "2027-03-14T07:30 2027-03-15T06:30",
        ),
        (
            "2027-04-03T02:30 --recur daily --tz Australia/Sydney",
            "2027-04-02T15:30 2027-04-03T15:30 2027-04-04T16:30",
        ),
        (
            "2027-01-06 --recur weekly:MO,WE --interval 2",
            "2027-01-06 2027-01-11 2027-01-20 2027-01-25",
        ),
        (
            "2028-01-31 --recur monthly",
            "2028-01-31 2028-02-29 2028-03-31",
        ),
        ("2027-02-01 --recur monthly:last", "2027-02-28 2027-03-31"),
        ("2027-01-01 --recur monthly:-1FR", "2027-01-29 2027-02-26"),
        ("2027-01-01 --recur weekdays", "2027-01-01 2027-01-04"),
        (
            "2028-02-29 --recur yearly --interval 2",
            "2028-02-29 2030-02-28 2032-02-29",
        ),
    ] {
        let home = Home::new();
        let mut id = home.create("t", &format!("--tz UTC --due {flags}"));
        for due in dues.split(' ') {
            assert!(
                text(&home.get(&id)["due"]).starts_with(due),
                "{flags}: {due}"
            );
            id = home.advance(&id).0;
        }
    }
}

#[test]
fn a_late_completion_skips_the_missed_slots_and_a_snooze_skips_none() {
    let home = Home::new();
    let late = home.create("t", SUNDAYS);
    assert_eq!(
        home.at("2027-01-20T00:00Z").advance(&late).1,
        "2027-01-24T14:00:00.000Z"
    );
    let snoozed = home.create("t", SUNDAYS);
    home.ok(&format!("snooze {snoozed} 250h"));
    assert_eq!(home.advance(&snoozed).1, "2027-01-03T14:00:00.000Z");
}

#[test]
fn the_successor_inherits_all_but_the_fires() {
    let home = Home::new();
    let id = home.create(
        "t",
        &format!("{SUNDAYS} --body b --tags a --creator c --project p --key k --nag 1h"),
    );
    home.after("72h").run("check").exits(1);
    let first = home.get(&id);
    let next = home.get(&home.advance(&id).0);
    for field in [
        "title", "body", "tags", "creator", "project", "key", "notify", "recur", "nag",
    ] {
        assert_eq!(next[field], first[field], "{field}");
    }
    assert_eq!(
        (
            &first["nagFireCount"],
            &next["nagFireCount"],
            &next["lastFiredAt"]
        ),
        (&json!(1), &json!(0), &json!(null))
    );
}

#[test]
fn a_finished_occurrence_points_to_the_pending_one() {
    let home = Home::new();
    let first = home.create("t", SUNDAYS);
    let third = home.advance(&home.advance(&first).0).0;
    home.ok(&format!(
        "edit {third} --title renamed --due 'tue 9am' --recur daily"
    ));
    home.refuses(&format!("snooze {first} 1d"), &third);
    home.refuses(&format!("edit {first} --due 1d"), &third);
    home.ok(&format!("complete {first}")).says(&third);
    home.ok(&format!("delete {third}"));
    home.refuses(&format!("snooze {first} 1d"), "none is pending");
}

#[test]
fn the_last_day_is_included_in_the_series_zone() {
    let home = Home::new();
    let id = home.create(
        "t",
        "--due 2027-01-01T23:00 --recur daily --tz America/Phoenix --ends 2027-01-02",
    );
    home.ok(&format!("complete {}", home.advance(&id).0))
        .says("the series has ended");
    assert_eq!(home.titles("list --status pending"), NONE);
}

#[test]
fn two_pending_occurrences_left_by_the_node_program_become_one() {
    let home = Home::new();
    let recur = json!({ "freq": "daily", "tz": "UTC", "anchor": "2026-12-01T09:00:00.000Z" });
    home.seed(&[
        record(json!({ "id": "first", "recur": recur })),
        record(json!({ "id": "second", "due": "2026-12-26T09:00Z", "recur": recur })),
    ]);
    home.ok("complete first").says("goes on as second");
    assert_eq!(home.advance("second").1, "2026-12-27T09:00:00.000Z");
}

#[test]
fn a_lead_brings_each_occurrence_forward_and_a_new_day_keeps_the_hour() {
    let home = Home::new();
    home.refuses(
        "create t --due 'jan 5 9am' --recur daily --tz local --lead 2d",
        "lead",
    );
    let made =
        home.reply("add pay rent jan 5 9am --recur monthly --tz local --lead 2d")["ticklers"][0]
            .clone();
    assert_eq!(
        (&made["title"], &made["due"]),
        (&"pay rent".into(), &"2027-01-03T09:00:00.000Z".into())
    );
    assert_eq!(home.advance("rent").1, "2027-02-03T09:00:00.000Z");
    assert_eq!(
        home.reply("edit rent --due 'feb 10'")["ticklers"][0]["due"],
        "2027-02-08T09:00:00.000Z"
    );
}

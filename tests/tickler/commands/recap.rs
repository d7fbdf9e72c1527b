//! `recap`, and the count of snoozes that it draws on.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_week_in_review() {
    let home = Home::new();
    let monday = home.at("2026-12-21T07:00:00Z");
    monday.ok("add pill daily at 8am --expires 3h");
    monday.ok("add tax return today 5pm");
    monday.ok("add learn Welsh someday");
    monday.ok("add renew the passport in 2 weeks");
    monday.ok("add call the bank tomorrow 10am");
    for _ in 0..3 {
        monday.ok("snooze tax 2d");
    }
    home.at("2026-12-21T08:10:00Z").ok("done pill");
    home.at("2026-12-23T08:10:00Z").ok("skip pill");
    home.at("2026-12-23T09:00:00Z").ok("done passport");
    let tax = &home.reply("show tax")["ticklers"][0];
    assert_eq!(
        (&tax["snoozeCount"], &tax["firstDue"]),
        (&json!(3), &json!("2026-12-21T17:00:00.000Z"))
    );
    let recap = &home.reply("recap")["recap"];
    assert_eq!(
        recap["series"][0]["outcomes"],
        json!(["done", "missed", "skipped", "missed", "missed"])
    );
    assert_eq!(
        (
            each(&recap["overdue"], "title"),
            each(&recap["putOff"], "title")
        ),
        (
            vec!["call the bank".to_owned()],
            vec!["tax return".to_owned()]
        )
    );
    home.ok("recap --since wednesday")
        .says("4 finished since Wed 2026-12-23.")
        .says("-✗✗")
        .says("1 undated, 0 paused.");
    home.refuses("recap --since tomorrow", "in the future");
    home.ok("list --status done --after monday")
        .says("tickler recap");
}

#[test]
fn a_successor_starts_with_no_snoozes_even_if_an_earlier_release_made_it() {
    let home = Home::new();
    let series = json!({ "freq": "daily", "tz": "UTC", "anchor": "2026-12-19T09:00:00Z" });
    home.seed(&[record(
        json!({ "recur": series, "snoozeCount": 4, "firstDue": "2026-12-19T09:00:00Z" }),
    )]);
    assert_eq!(home.reply("list")["ticklers"][0].get("snoozeCount"), None);
}

#[test]
fn the_archive_is_searched_however_it_has_grown() {
    let home = Home::new();
    let recent = |count: i64| -> Vec<Value> {
        let at = |n| (NOW.parse::<Timestamp>().unwrap() - SignedDuration::from_mins(n)).to_string();
        (0..count)
            .map(|n| record(json!({ "status": "done", "completedAt": at(n) })))
            .collect()
    };
    let import = |records: Vec<Value>| {
        home.write("more.json", json!({ "ticklers": records }).to_string());
        home.ok("import more.json");
        home.reply("recap")["total"].clone()
    };
    assert_eq!(import(finished(600)), 0);
    assert_eq!(import(recent(400)), 400);
    assert_eq!(import(finished(300)), 400);
    assert_eq!(import(recent(30)), 430);
    assert_eq!(home.reply("recap --since 2020-01-01")["total"], 1330);
}

//! Whole outputs, with exit code and stderr. After a change that is meant, `INSTA_UPDATE=always
//! cargo test` rewrites `snapshots/`, and the diff shows what users will see.

use serde_json::json;

use crate::support::*;

fn seeded() -> Home {
    let home = Home::new().with("TZ", "Europe/Berlin");
    let weekly =
        json!({ "freq": "weekly", "tz": "America/Phoenix", "anchor": "2026-12-20T14:00:00Z" });
    home.seed(&[
        record(json!({
            "id": "aaaa0001",
            "title": "Chase invoice",
            "body": "Ask\naccounts",
            "tags": ["work"],
        })),
        record(json!({
            "id": "aaaa0002",
            "title": "Passport",
            "nag": { "every": "1d", "max": 2 },
        })),
        record(json!({
            "id": "bbbb0003",
            "title": "Book court",
            "due": "2026-12-27T14:00Z",
            "recur": weekly,
        })),
        record(json!({
            "id": "cccc0004",
            "title": "Bread",
            "notify": "telegram:dave",
            "project": "home",
        })),
        record(json!({ "id": "dddd0005", "title": "Old", "status": "done", "completedAt": PAST })),
    ]);
    home
}

#[test]
fn reading() {
    insta::assert_snapshot!(seeded().transcript(&[
        "list",
        "list --id bbbb --json",
        "agenda",
        "check --project api",
        "check --notify-due",
        "deliver",
    ]));
}

#[test]
fn changing() {
    insta::assert_snapshot!(seeded().transcript(&[
        "create Rent --due 'Jan 1 9am' --recur monthly --tz Europe/Berlin --key rent",
        "create Rent --due 'Jan 1 9am' --recur monthly --tz Europe/Berlin --key rent",
        "edit aaaa0001 --due 'mon 9am' --tags a,b",
        "snooze aaaa0002 2h",
        "snooze dddd --until 'tomorrow 9am' --tz Asia/Tokyo",
        "complete bbbb",
        "notify-mark-fired cccc --prev-fired-at none",
        "notify-mark-fired cccc --prev-fired-at none",
        "delete cccc",
    ]));
}

#[test]
fn refusing() {
    insta::assert_snapshot!(seeded().transcript(&[
        "create t --due whenever",
        "create t --due 1d --recur daily",
        "create t --due 1d --notify sms",
        "edit bbbb",
        "complete aaaa",
        "complete ffff",
        "snooze bbbb --until yesterday",
        "import missing.json",
    ]));
}

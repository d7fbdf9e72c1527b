//! Heads-ups and expiry.

use crate::support::*;

const DAILY: &str = "--recur daily --tz UTC";

#[test]
fn each_heads_up_is_sent_once_and_after_downtime_only_the_latest() {
    let home = with_recorder("");
    home.create(
        "birthday",
        "--due 2027-01-10T09:00 --warn 2w,1w,1d --notify push",
    );
    let check = home.at("2027-01-04T10:00:00Z").ok("check --json").json();
    assert_eq!(each(&check["upcoming"], "title"), ["birthday"]);
    assert_eq!(home.reply("check").get("upcoming"), None);
    for now in [
        "2027-01-04T10:00:00Z",
        "2027-01-05T10:00:00Z",
        "2027-01-09T10:00:00Z",
    ] {
        sent_by(&home, now);
    }
    assert_eq!(
        sent_by(&home, "2027-01-10T09:00:00Z"),
        [
            "Coming in 6 days: birthday",
            "Coming tomorrow: birthday",
            "birthday"
        ]
    );
    home.at("2027-01-10T09:05:00Z").ok("snooze birthday 1h");
    assert_eq!(sent_by(&home, "2027-01-10T09:06:00Z").len(), 3);
    home.refuses(
        "create t --due 'March 14' --recur yearly --tz UTC --lead 1w,1d",
        "--warn",
    );
}

#[test]
fn what_has_expired_is_missed_and_named_once() {
    let home = with_recorder("");
    home.create(
        "pill",
        &format!("--due 'tomorrow 8am' {DAILY} --notify push --expires 2h"),
    );
    assert_eq!(sent_by(&home, "2026-12-28T22:30:00Z"), NONE);
    let night = home.at("2026-12-28T22:30:00Z");
    assert_eq!(
        each(&night.reply("list --status done")["ticklers"], "outcome"),
        ["missed"; 3]
    );
    for line in ["check --no-mark-fired", "check"] {
        night.ok(line).says("was missed 3 times");
    }
    assert_eq!(night.notes("check"), "");
    assert_eq!(
        first(&night, "done pill")["due"],
        "2026-12-28T08:00:00.000Z"
    );
    assert_eq!(sent_by(&home, "2026-12-29T08:00:00Z"), ["pill"]);
}

#[test]
fn an_expiry_counts_from_the_end_of_quiet_hours_and_from_a_snooze() {
    let home = with_recorder("[delivery]\nquiet = \"22:00-11:00\"");
    home.create("bins", "--due tomorrow --notify push --expires 1h");
    assert_eq!(sent_by(&home, "2026-12-26T11:59:00Z"), ["bins"]);
    home.at("2026-12-26T11:59:00Z").ok("snooze bins 3h");
    assert_eq!(
        first(&home.at("2026-12-26T15:58:00Z"), "list")["status"],
        "pending"
    );
    assert_eq!(
        first(&home.at("2026-12-26T15:59:00Z"), "list")["outcome"],
        "missed"
    );
}

#[test]
fn a_year_of_missed_minutes_makes_few_records() {
    let home = Home::new();
    home.ok("add stretch every 5 minutes --expires 2m");
    let later = home.at("2027-12-25T12:00:30Z");
    assert_eq!(first(&later, "check")["due"], "2027-12-25T12:00:00.000Z");
    assert_eq!(home.exported_ids().len(), 32);
}

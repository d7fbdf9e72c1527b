//! Requests as people make them: their frame, their options, and the repeats that they ask for.

use serde_json::{Value, json};

use crate::support::*;

fn added(sentence: &str) -> (Home, Value) {
    let home = Home::new();
    let tickler = first(&home, &format!("add {sentence}"));
    (home, tickler)
}

/// Completes each occurrence at its due, and returns the dues.
fn walk(home: &Home, limit: usize) -> Vec<String> {
    let mut dues = Vec::new();
    let mut now = NOW.to_owned();
    while let Some(next) = home.at(&now).reply("list --status pending")["ticklers"]
        .get(0)
        .filter(|_| dues.len() < limit)
    {
        let due = text(&next["due"]);
        home.at(&due).ok(&format!("complete {}", text(&next["id"])));
        dues.push(due[..16].to_owned());
        now = due;
    }
    dues
}

#[test]
fn a_sentence_gives_a_nag_heads_ups_and_a_priority() {
    for (sentence, title, field, value) in [
        (
            "bread at 1pm, nag me every 10 minutes",
            "bread",
            "nag",
            json!({ "every": "10m" }),
        ),
        (
            "keep reminding me to call Al tomorrow until it is done",
            "call Al",
            "nag",
            json!({ "every": "1h" }),
        ),
        (
            "bins at 5pm every 2 hours until done",
            "bins",
            "nag",
            json!({ "every": "2h" }),
        ),
        (
            "keep reminding me every day at 9am to stretch",
            "stretch",
            "nag",
            Value::Null,
        ),
        (
            "visa march 1, warn me a month and 2 days before",
            "visa",
            "warn",
            json!(["1mo", "2d"]),
        ),
        (
            "urgent: call the bank tomorrow",
            "call the bank",
            "priority",
            json!("high"),
        ),
        (
            "call the bank tomorrow!!",
            "call the bank",
            "priority",
            json!("high"),
        ),
        (
            "urgent care tomorrow",
            "urgent care",
            "priority",
            Value::Null,
        ),
        (
            "deploy when PR 12 is merged",
            "deploy",
            "when",
            json!("pr:12"),
        ),
        (
            "when CI run 57 ends, read the log",
            "read the log",
            "when",
            json!("ci:57"),
        ),
    ] {
        let (_home, tickler) = added(sentence);
        assert_eq!(
            (&tickler["title"], &tickler[field]),
            (&json!(title), &value),
            "{sentence}"
        );
    }
}

#[test]
fn a_sentence_can_wait_for_another_tickler() {
    let home = Home::new();
    let interview = home.create("job interview", "--due monday");
    let thanks = first(&home, "add send thanks three days after the interview");
    assert_eq!(
        (&thanks["title"], &thanks["when"]),
        (&json!("send thanks"), &json!(format!("done:{interview}")))
    );
    home.ok("done interview");
    assert_eq!(home.after("72h").titles("today"), ["send thanks"]);
}

#[test]
fn each_repeat_falls_on_its_days() {
    for (sentence, dues) in [
        (
            "wages on the last business day of the month at 9am",
            &["2026-12-31T09:00", "2027-01-29T09:00", "2027-02-26T09:00"][..],
        ),
        (
            "invoice every second working day of the month",
            &["2027-01-04T00:00", "2027-02-02T00:00"],
        ),
        (
            "tyres every march 1 and september 1",
            &["2027-03-01T00:00", "2027-09-01T00:00", "2028-03-01T00:00"],
        ),
        (
            "tax every april 15 and october 31",
            &["2027-04-15T00:00", "2027-10-31T00:00", "2028-04-15T00:00"],
        ),
        (
            "drops at 9am and 5pm on monday and thursday",
            &["2026-12-28T09:00", "2026-12-28T17:00", "2026-12-31T09:00"],
        ),
        (
            "stand every 4 hours during work hours",
            &["2026-12-25T13:00", "2026-12-25T17:00", "2026-12-28T09:00"],
        ),
        (
            "meter each month at the end",
            &["2026-12-31T00:00", "2027-01-31T00:00", "2027-02-28T00:00"],
        ),
        (
            "rent on the 25th of every month",
            &["2026-12-25T00:00", "2027-01-25T00:00"],
        ),
        (
            "pill at 9pm for 2 days then 3 days off",
            &[
                "2026-12-25T21:00",
                "2026-12-26T21:00",
                "2026-12-30T21:00",
                "2026-12-31T21:00",
                "2027-01-04T21:00",
            ],
        ),
        (
            "karate every saturday at 8am; remind me 20 minutes before",
            &["2026-12-26T08:00", "2027-01-02T08:00"],
        ),
        (
            "board --due 9am --recur 'cron:0 9 * * fri#2' --tz UTC",
            &["2027-01-08T09:00", "2027-02-12T09:00"],
        ),
        (
            "books --due 9am --recur 'cron:0 9 L * *' --tz UTC",
            &["2026-12-31T09:00", "2027-01-31T09:00"],
        ),
        (
            "drinks --due 9am --recur 'cron:0 9 * * 5L' --tz UTC",
            &["2027-01-29T09:00", "2027-02-26T09:00"],
        ),
    ] {
        let (home, tickler) = added(sentence);
        assert_eq!(walk(&home, dues.len()), dues, "{sentence}");
        // The rule's own words give the same rule.
        if !sentence.contains(';') {
            assert_eq!(
                walk(
                    &added(&format!("x {}", text(&tickler["repeats"]))).0,
                    dues.len()
                ),
                dues,
                "{}",
                tickler["repeats"]
            );
        }
    }
}

#[test]
fn a_course_has_all_its_doses() {
    for (sentence, doses) in [
        ("antibiotic every 8 hours for 7 days", 21),
        ("drops at 9am and 9pm daily for 3 days", 6),
    ] {
        assert_eq!(walk(&added(sentence).0, 30).len(), doses, "{sentence}");
    }
}

#[test]
fn a_cycle_keeps_its_place_when_its_series_is_changed() {
    let (home, _) = added("pill at 9pm for 3 days then 2 days off");
    walk(&home, 2);
    home.ok("edit pill --lead 1h");
    assert_eq!(walk(&home, 2), ["2026-12-27T20:00", "2026-12-30T20:00"]);
}

#[test]
fn a_floating_series_keeps_its_hours_wherever_the_machine_is() {
    let berlin = Home::new().with("TZ", "Europe/Berlin");
    let new_york = berlin.with("TZ", "America/New_York");
    berlin.ok("add pill daily at 8am and 8pm wherever I am");
    assert_eq!(walk(&new_york, 2), ["2026-12-26T01:00", "2026-12-26T13:00"]);
    assert_eq!(walk(&berlin, 1), ["2026-12-26T19:00"]);

    let calendar = berlin
        .at("2026-12-26T19:00:00Z")
        .ok("export --format ics")
        .says("DTSTART:20261227T080000\r")
        .out;
    let other = Home::new().with("TZ", "Asia/Tokyo");
    other.ok(&format!(
        "import '{}'",
        other.write("pill.ics", calendar).display()
    ));
    assert_eq!(
        first(&other, "list --status pending")["recur"]["tz"],
        "floating"
    );

    berlin.ok("snooze pill --until 2026-12-27T09:00Z");
    assert_eq!(walk(&new_york, 1), ["2026-12-27T09:00"]);
}

#[test]
fn a_date_that_has_just_passed_and_a_birthday_get_a_note() {
    let home = Home::new();
    assert!(
        home.notes("add gifts Dec 24")
            .contains("2026-12-24 has passed")
    );
    assert!(
        home.notes("add birthday of Ann on may 3")
            .contains("every year")
    );
    assert_eq!(home.notes("add buy a birthday card tomorrow"), "");
}

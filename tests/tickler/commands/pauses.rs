//! `pause` and `resume`.

use serde_json::json;

use crate::delivery::deliver::with_command;
use crate::support::*;

const HOLIDAY: &str = "--from 'Feb 6' --until 'Feb 15'";

fn working() -> Home {
    let home = Home::new();
    home.create(
        "standup",
        "--due 2027-02-07T09:00 --recur daily --tz UTC --tag work --warn 1d",
    );
    home.create(
        "report",
        "--due 2027-02-10T09:00 --recur monthly --tz UTC --tag work",
    );
    home.create("invoice", "--due 2027-02-09T09:00 --tag work");
    home.create("plants", "--due 2027-02-08T09:00");
    home
}

fn dues(home: &Home, line: &str) -> Vec<String> {
    let reply = home.reply(line);
    let ticklers = reply["ticklers"].as_array().unwrap().iter();
    ticklers
        .map(|tickler| {
            format!(
                "{} {}",
                &text(&tickler["due"])[5..13],
                text(&tickler["title"])
            )
        })
        .collect()
}

#[test]
fn a_frequent_series_skips_its_slots_and_the_rest_come_due_at_the_end() {
    let home = working();
    home.ok(&format!("pause --tag work {HOLIDAY}"))
        .says("Paused 3 tickler(s) from Sat 2027-02-06 until Mon 2027-02-15.");
    let expected = [
        "02-08T09 plants",
        "02-15T00 report",
        "02-15T00 invoice",
        "02-15T09 standup",
    ];
    assert_eq!(
        dues(&home.at("2027-02-05T12:00:00Z"), "agenda --days 10"),
        expected
    );
    let away = home.at("2027-02-14T12:00:00Z").reply("check");
    assert_eq!(
        (each(&away["ticklers"], "title"), away.get("upcoming")),
        (vec!["plants".to_owned()], None)
    );
    assert_eq!(dues(&home.at("2027-02-15T12:00:00Z"), "check"), expected);
    home.ok("undo");
    assert_eq!(dues(&home, "list")[0], "02-07T09 standup");
}

#[test]
fn an_early_return_brings_the_slots_back_and_leaves_a_later_pause() {
    let home = working();
    home.ok(&format!("pause --tag work {HOLIDAY}"));
    home.ok("pause --all --from 'April 1' --until 'April 9'");
    let back = home.at("2027-02-09T15:00:00Z");
    back.ok("resume --all")
        .says("Resumed 3")
        .says("from Thu 2027-04-01 until Fri 2027-04-09 stays");
    assert_eq!(
        dues(&back, "list"),
        [
            "02-08T09 plants",
            "02-09T15 invoice",
            "02-10T09 standup",
            "02-10T09 report"
        ]
    );
}

#[test]
fn a_shorter_pause_replaces_a_longer_one() {
    let home = working();
    home.ok(&format!("pause standup {HOLIDAY}"));
    home.ok("pause standup --from 'Feb 6' --until 'Feb 9'")
        .says("This replaces")
        .says("due Tue 2027-02-09 09:00");
}

#[test]
fn a_pause_with_no_end_is_counted_and_its_slots_are_skipped() {
    let home = working();
    home.ok("pause --tag work");
    let later = home.at("2027-03-01T12:00:00Z");
    assert_eq!(later.titles("agenda"), ["plants"]);
    let event = json!({ "hook_event_name": "SessionStart" }).to_string();
    Output::of(&mut later.command("hook"), &event).says("3 tickler(s) are paused with no end");
    later.ok("resume --tag work");
    assert_eq!(
        dues(&later, "list --tag work"),
        ["03-01T12 report", "03-01T12 invoice", "03-02T09 standup"]
    );
}

#[test]
fn nothing_is_sent_in_a_pause_nor_at_midnight_when_it_ends() {
    let home = with_command(json!(["true"]), "");
    home.create("nag", "--notify command:it --nag 1h");
    home.create("call", "--due 'tomorrow 3pm' --notify command:it");
    home.ok("pause --all --until monday");
    assert_eq!(home.at("2026-12-27T12:00:00Z").titles("deliver"), NONE);
    assert_eq!(home.at("2026-12-27T12:00:00Z").notes("check"), "");
    assert_eq!(home.at("2026-12-28T00:00:00Z").titles("deliver"), ["nag"]);
    assert_eq!(
        home.at("2026-12-28T09:00:00Z").titles("deliver"),
        ["nag", "call"]
    );
}

#[test]
fn a_clock_change_inside_a_pause_keeps_the_hour() {
    let home = Home::new().with("TZ", "Europe/Berlin");
    home.ok("add standup daily at 9am starting March 26");
    home.ok("pause standup --from 'March 26' --until 'March 30'")
        .says("Tue 2027-03-30 09:00");
}

#[test]
fn bad_input_changes_nothing() {
    let home = working();
    home.refuses(
        "pause --all --from 'Feb 15' --until 'Feb 6'",
        "give a later end",
    );
    home.refuses("pause --all --until yesterday", "in the future");
    home.refuses("pause", "in more than one way");
    home.refuses("pause --tag ''", "in more than one way");
    home.refuses("pause standup --all", "in more than one way");
    home.run("pause --tag wrok")
        .exits(1)
        .warns("no pending tickler matches");
}

#[test]
fn a_snooze_of_a_range_says_what_it_leaves_there() {
    working()
        .ok("snooze --after 'Feb 6' --before 'Feb 15' --until 'Feb 15'")
        .says("1 series have later")
        .says("tickler pause");
}

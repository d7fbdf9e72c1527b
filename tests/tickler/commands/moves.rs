//! A move keeps the day or the hour that was not said.

use serde_json::{Value, json};

use crate::support::*;

const DAILY: &str = "--recur daily --tz UTC";

fn labels(sent: &Value) -> Vec<String> {
    each(&sent["reply_markup"]["inline_keyboard"][0], "text")
}

#[test]
fn a_snooze_keeps_the_hour_or_the_day() {
    let home = Home::new();
    home.create("call", "--due 'today 9pm'");
    home.create("bill", "--due 2027-03-04T17:00");
    home.ok("snooze call tomorrow").says("Sat 2026-12-26 21:00");
    home.ok("snooze bill 3pm")
        .says("Thu 2027-03-04 15:00")
        .says("earlier than it was due");
}

#[test]
fn an_hour_that_nobody_chose_gives_way_to_quiet_hours() {
    let home = with_recorder("[delivery]\nquiet = \"22:00-08:00\"");
    home.create("counted", "--due 11h --notify push");
    home.create("chosen", "--due 11pm --notify push");
    home.ok("snooze counted tomorrow")
        .says("Sat 2026-12-26 09:00");
    home.ok("snooze chosen tomorrow")
        .says("Sat 2026-12-26 23:00");
}

#[test]
fn tomorrow_keeps_the_hour_and_is_skip_on_a_daily_series() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    let once = home.create("call", "--due 'today 10am' --notify push");
    let daily = home.create(
        "pill",
        "--due 'today 11am' --notify push --recur daily --tz UTC",
    );
    home.ok("deliver");
    let sent = bot.calls("sendMessage");
    assert_eq!(labels(&sent[0]), ["Done", "1 hour", "Tomorrow"]);
    assert_eq!(labels(&sent[1]), ["Done", "1 hour", "Skip"]);
    for message in &sent {
        bot.press(42, message, 2);
    }
    home.ok("deliver");
    assert_eq!(home.get(&once)["due"], "2026-12-26T10:00:00.000Z");
    assert_eq!(home.get(&daily)["skipped"], true);
}

#[test]
fn the_config_chooses_the_buttons() {
    let bot = Bot::start();
    let home =
        bot.home("replies = true\n[delivery]\nbuttons = [\"done\", \"10m\", \"monday 9am\"]");
    let id = home.create("call", "--notify push");
    home.ok("deliver");
    let sent = bot.calls("sendMessage").remove(0);
    assert_eq!(labels(&sent), ["Done", "10m", "Monday 9am"]);
    bot.press(42, &sent, 1);
    home.ok("deliver");
    assert_eq!(home.get(&id)["due"], "2026-12-25T12:10:00.000Z");
    bot.home("[delivery]\nbuttons = [\"whenever\"]")
        .ok("deliver")
        .warns("key buttons");
}

#[test]
fn a_snooze_of_several_keeps_each_hour_and_leaves_the_doses() {
    let home = Home::new();
    home.ok("add call today 3pm");
    home.ok("add pill every day at 8pm");
    home.ok("snooze --before tomorrow monday")
        .says("Mon 2026-12-28 15:00")
        .says("falls again");
    assert_eq!(first(&home, "show pill")["due"], "2026-12-25T20:00:00.000Z");
}

#[test]
fn repeating_the_rule_leaves_the_occurrence_that_is_due() {
    let home = Home::new();
    home.ok("add report every monday at 9am --key report");
    let tuesday = home.at("2026-12-29T12:00:00Z");
    for line in [
        "edit report --due 'every monday at 9am'",
        "add report mondays at 9am --key report",
    ] {
        tuesday.ok(line);
        assert_eq!(tuesday.titles("check"), ["report"], "{line}");
    }
    tuesday
        .ok("edit report --due 'every thursday at 9am'")
        .says("Mon 2026-12-28 09:00");
}

#[test]
fn a_pause_of_everything_names_what_it_delays_and_leaves_deadlines() {
    let home = Home::new();
    home.create("plants", "--due 'sunday 9am'");
    home.create("tax", "--due 'sunday 9am' --priority high");
    home.create("visa", "--due 'sunday 9am' --warn 1h");
    assert!(home.notes("pause --all --until 'jan 4'").contains("plants"));
    assert_eq!(sorted(home.after("3d").titles("check")), ["tax", "visa"]);
}

#[test]
fn an_edit_keeps_the_day_or_the_hour_that_it_does_not_name() {
    let home = Home::new();
    home.create("bill", "--due 2027-03-04T07:00");
    home.create("call", "--due 'today 5pm'");
    home.ok("edit bill --due 3pm")
        .says("Thu 2027-03-04 15:00")
        .says("Kept the day");
    home.ok("edit bill --due 'March 5'")
        .says("Fri 2027-03-05 15:00");
    home.ok("edit call --due 9am").says("Sat 2026-12-26 09:00");
}

#[test]
fn only_moves_one_occurrence_and_an_edit_says_that_it_moved_all() {
    let home = Home::new();
    let id = home.create("standup", &format!("--due 'tomorrow 9am' {DAILY}"));
    home.refuses(
        "edit standup --only --due 11am --title other",
        "edit of its own",
    );
    assert_eq!(
        first(&home, "edit standup --only --due 11am")["next"],
        json!([
            "2026-12-26T11:00:00.000Z",
            "2026-12-27T09:00:00.000Z",
            "2026-12-28T09:00:00.000Z"
        ])
    );
    home.ok("edit standup --due 10am")
        .says("The whole series moved");
    assert_eq!(home.advance(&id).1, "2026-12-27T10:00:00.000Z");
}

#[test]
fn an_all_day_tickler_keeps_its_date_in_any_zone() {
    let home = Home::new();
    home.with("TZ", "Pacific/Kiritimati")
        .create("birthday", "--due 2027-03-05");
    let abroad = home.with("TZ", "America/Los_Angeles");
    let shown = first(&abroad, "list");
    assert_eq!(
        (&shown["dueLocal"], &shown["allDay"]),
        (
            &json!("Fri 2027-03-05 00:00 America/Los_Angeles"),
            &json!(true)
        )
    );
    abroad
        .at("2027-03-01T12:00:00Z")
        .ok("agenda")
        .says("Friday 5 March");
    abroad.ok("snooze birthday 1d").says("Sat 2027-03-06 00:00");
}

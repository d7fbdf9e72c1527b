//! A series keeps time, whoever ignores it.

use serde_json::{Value, json};

use crate::delivery::deliver::{with_channels, with_command};
use crate::support::*;

const DAILY: &str = "--recur daily --tz UTC";

const DOSES: &str = "--due 'today 2pm' --recur hourly --interval 8 --tz UTC";

fn outcomes(home: &Home) -> Vec<String> {
    each(&home.reply("list --status done")["ticklers"], "outcome")
}

#[test]
fn an_ignored_dose_gives_way_and_its_button_counts_for_it_alone() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    home.create("antibiotic", &format!("{DOSES} --notify push"));
    for wait in ["2h", "10h", "18h"] {
        home.after(wait).ok("deliver");
    }
    let sent = bot.calls("sendMessage");
    assert_eq!(sent.len(), 3);
    assert!(
        text(&sent[2]["text"]).contains("2 before"),
        "{}",
        sent[2]["text"]
    );
    let now = home.after("19h");
    assert!(now.notes("check").contains("1 pushed"));

    bot.press(42, &sent[0], 0);
    now.ok("deliver");
    assert_eq!(outcomes(&now), ["done", "unanswered"]);
    assert_eq!(first(&now, "list")["due"], "2026-12-26T06:00:00.000Z");
    now.ok("recap").says("✓?");
}

#[test]
fn a_poller_gets_one_message_after_downtime_and_each_slot_is_on_record() {
    let home = Home::new();
    home.create("antibiotic", &format!("{DOSES} {PUSHED}"));
    let back = home.after("27h");
    let due: Value = back.run("check --notify-due").exits(1).json();
    assert_eq!(each(&due, "due"), ["2026-12-26T14:00:00.000Z"]);
    back.ok(&format!(
        "notify-mark-fired {} --prev-fired-at none",
        text(&due[0]["id"])
    ));
    assert_eq!(
        outcomes(&home.after("34h")),
        ["missed", "missed", "missed", "unanswered"]
    );
}

#[test]
fn what_is_owed_stays_and_is_sent_again() {
    for flag in ["--catch-up", "--after-done"] {
        let home = with_recorder("");
        let id = home.create(
            "rent",
            &format!("--due 'today 1pm' --recur daily --tz UTC --notify push {flag}"),
        );
        let counts = ["25T13", "26T12", "26T13", "26T14", "29T13"]
            .map(|time| sent_by(&home, &format!("2026-12-{time}:00:00Z")).len());
        assert_eq!(counts, [1, 1, 2, 2, 3], "{flag}");
        assert_eq!(ids(&home.stored()), [id]);
    }
}

#[test]
fn an_agents_occurrence_gives_way_only_once_its_nag_is_exhausted() {
    let home = Home::new();
    let plain = home.create("plain", DOSES);
    let nag = home.create("nag", &format!("{DOSES} --nag 1h --nag-max 1"));
    home.after("2h").run("check").exits(1);
    let shown = each(&home.after("11h").reply("check")["ticklers"], "id");
    assert_eq!(
        (shown.len(), shown.contains(&plain), shown.contains(&nag)),
        (2, true, false)
    );
}

#[test]
fn an_occurrence_that_is_snoozed_past_slots_stays() {
    let home = with_recorder("");
    let id = home.create("antibiotic", &format!("{DOSES} --notify push"));
    home.ok("snooze antibiotic tomorrow 9am")
        .says("Fri 2026-12-25 22:00")
        .says("Sat 2026-12-26 06:00");
    assert_eq!(sent_by(&home, "2026-12-26T09:00:00Z"), ["antibiotic"]);
    assert_eq!(ids(&home.stored()), [id]);
}

#[test]
fn a_name_takes_an_occurrence_early_only_when_that_is_nearer() {
    let home = Home::new();
    home.ok("add drops every day at 8am and 8pm");
    home.after("8h").ok("done drops");
    home.after("13h").refuses("done drops", "give its id");
    home.after("19h").ok("done drops");
    assert_eq!(outcomes(&home), ["done", "done"]);
}

#[tokio::test]
async fn a_completion_can_be_dated_back_and_a_later_day_left_out() {
    let home = Home::new();
    home.create(
        "filter",
        "--due 2026-12-20T09:00 --recur weekly --after-done --tz UTC",
    );
    let reply = home.reply("done filter --at 2026-12-21T18:00");
    assert_eq!(
        reply["ticklers"][0]["completedAt"],
        "2026-12-21T18:00:00.000Z"
    );
    assert_eq!(reply["ticklers"][1]["due"], "2026-12-28T09:00:00.000Z");
    home.refuses("done filter --at tomorrow", "--at");

    home.ok("add yoga every day at 6pm");
    Client::start(&home)
        .await
        .reply(
            "complete",
            json!({ "id": "yoga", "skip": true, "on": "sunday" }),
        )
        .await;
    let days = || {
        each(
            &home.reply("list --query yoga --after now --before tuesday")["ticklers"],
            "due",
        )
        .len()
    };
    assert_eq!(days(), 3);
    home.ok("undo");
    assert_eq!(days(), 4);
}

#[test]
fn what_a_clock_that_was_ahead_used_up_is_armed_again_with_one_note() {
    let home = with_recorder("");
    let flight = home.create("flight", "--due 'monday 9am' --expires 2h");
    home.create("dentist", "--due 'sunday 10am' --notify push");
    home.create(
        "pill",
        "--due 'tomorrow 8am' --recur daily --tz UTC --notify push",
    );
    home.create(
        "stretch",
        "--due 'tomorrow 9am' --recur daily --tz UTC --notify push --expires 1h",
    );
    assert_eq!(sent_by(&home, "2026-12-31T12:00:00Z"), ["dentist", "pill"]);
    assert_eq!(home.notes("check").matches("clock was ahead").count(), 1);
    assert_eq!(home.notes("check"), "");
    for time in ["26T08", "26T09", "27T08", "27T09"] {
        sent_by(&home, &format!("2026-12-{time}:00:00Z"));
    }
    assert_eq!(
        sent_by(&home, "2026-12-27T10:00:00Z")[2..],
        ["pill", "stretch", "pill", "stretch", "dentist"]
    );
    assert_eq!(
        each(
            &home.at("2026-12-28T09:30:00Z").reply("check")["ticklers"],
            "id"
        ),
        [flight]
    );
}

#[test]
fn an_agents_nag_that_ran_out_while_it_was_really_due_stays_exhausted() {
    let home = Home::new();
    home.create("overdue", "--due yesterday --nag 1d --nag-max 2");
    home.create("ahead", "--due 2d --nag 1d --nag-max 2");
    for later in ["5d", "7d"] {
        home.after(later).run("check");
    }
    let states = each(&home.reply("list")["ticklers"], "nagState");
    assert_eq!(
        states,
        [
            "every 1d, fired 2 of 2, nag-exhausted",
            "every 1d, fired 0 of 2"
        ]
    );
}

#[test]
fn an_occurrence_that_advanced_by_itself_is_unanswered_until_it_is_done() {
    let home = with_command(json!(["true"]), "");
    let id = home.create(
        "pill",
        &format!("--due 'today 8am' {DAILY} --notify command:it --auto-advance"),
    );
    home.ok("deliver");
    home.ok(&format!("show {id}")).says("Unanswered:");
    assert_eq!(first(&home, "done pill")["id"], id);
    assert_eq!(first(&home, &format!("show {id}"))["outcome"], "done");
    assert_eq!(home.stored().len(), 2);
}

#[test]
fn a_late_completion_names_what_it_passes_over_unless_each_is_owed() {
    let home = Home::new();
    let late = home.at("2027-04-02T12:00:00Z");
    let monthly = "--due 2027-02-01T09:00 --recur monthly --tz UTC";
    home.create("report", monthly);
    let rent = home.create("rent", &format!("{monthly} --catch-up"));
    late.run("check")
        .says("2 later occurrence(s)")
        .says("Each is owed");
    late.ok("done report")
        .says("Mon 2027-03-01 09:00, Thu 2027-04-01 09:00");
    assert_eq!(late.advance(&rent).1, "2027-03-01T09:00:00.000Z");
    late.ok("done rent");
}

#[test]
fn a_second_done_by_name_does_not_take_tomorrows() {
    let home = Home::new();
    home.create("pill", &format!("--due 'today 8am' {DAILY}"));
    let next = text(&home.reply("done pill")["ticklers"][1]["id"]);
    home.after("59m").refuses("done pill", &next[..8]);
    home.after("59m").ok(&format!("done {}", &next[..8]));
}

#[test]
fn a_clock_that_jumped_ahead_does_not_carry_a_series_off() {
    let (home, _server) = with_channels();
    home.create(
        "daily",
        "--recur daily --tz UTC --auto-advance --notify ntfy:phone",
    );
    home.at("2036-12-25T12:00:00Z").ok("deliver");
    let reply = home.reply("list --status pending");
    assert!(
        text(&reply["ticklers"][0]["due"]).starts_with("2026-12-2") && reply["notes"] != json!([]),
        "{reply}"
    );
}

//! The morning's digest, and the one message for a backlog.

use crate::support::*;

const DIGEST: &str = "replies = true\n[delivery]\ndigest = \"07:30\"";

#[test]
fn the_weekly_digest_puts_off_or_deletes_what_is_ignored() {
    let bot = Bot::start();
    let home = bot.home(DIGEST);
    let dentist = home.create("dentist", "");
    let last_sent = || bot.calls("sendMessage").pop().unwrap();
    home.at("2026-12-28T07:30:00Z").ok("deliver");
    assert_eq!(
        each(&last_sent()["reply_markup"]["inline_keyboard"][0], "text"),
        ["Tomorrow: dentist", "Delete: dentist"]
    );
    bot.press(42, &last_sent(), 0);
    home.at("2026-12-28T07:31:00Z").ok("deliver");
    assert_eq!(home.get(&dentist)["due"], "2026-12-29T09:00:00.000Z");

    // The machine was off on Monday, so Wednesday's digest is the weekly one.
    home.create("gutter", "");
    let home = home.at("2027-01-13T07:30:00Z");
    home.ok("deliver");
    bot.press(42, &last_sent(), 0);
    home.ok("deliver");
    let gutter = bot
        .calls("sendMessage")
        .into_iter()
        .find(|sent| text(&sent["text"]).starts_with("gutter"));
    bot.press(42, &gutter.unwrap(), 1);
    home.ok("deliver");
    assert_eq!(home.titles("list"), ["dentist"]);
}

#[test]
fn a_digest_that_cannot_be_recorded_is_sent_once_an_hour() {
    let home = with_recorder("[delivery]\ndigest = \"11:00\"");
    home.create("today", "--due 6pm");
    std::fs::create_dir(home.beside_store(".deliver.json")).unwrap();
    let counts = ["12:00", "12:01", "12:59", "13:01"].map(|time| {
        home.at(&format!("2026-12-25T{time}:00Z")).run("deliver");
        std::fs::read_to_string(home.path("sent"))
            .unwrap()
            .lines()
            .count()
    });
    assert_eq!(counts, [1, 1, 1, 2]);
}

#[test]
fn one_digest_a_day_has_all_that_is_open() {
    let bot = Bot::start();
    let home = bot.home(DIGEST);
    home.create("bank", "--due now --notify push");
    home.create("bread", "--due 1h --expires 1h");
    home.create("visa", "--due monday --warn 1w");
    home.ok("add stretch every 15 minutes from 9am to 11am");
    home.ok("deliver");
    assert_eq!(bot.calls("sendMessage").len(), 1);

    for time in ["07:29", "07:30", "08:00"] {
        home.at(&format!("2026-12-26T{time}:00Z")).ok("deliver");
    }
    let sent = bot.calls("sendMessage");
    assert_eq!(sent.len(), 2);
    let digest = text(&sent[1]["text"]);
    for part in [
        "Today:\nSat 26 Dec 09:00 stretch",
        "and 8 more",
        "Coming:\nMon 28 Dec visa",
        "Unanswered:\nFri 25 Dec 12:00 bank",
        "/done_",
        "Missed:\nFri 25 Dec 13:00 bread",
    ] {
        assert!(digest.contains(part), "{part} in {digest}");
    }
    home.at("2026-12-26T07:30:00Z").ok("digest").says("Coming:");
}

#[test]
fn with_nothing_to_say_no_digest_is_sent_that_day() {
    let bot = Bot::start();
    let home = bot.home(DIGEST).at("2026-12-26T07:31:00Z");
    home.ok("deliver");
    home.create("later", "--due 5h");
    home.ok("deliver");
    assert!(bot.calls("sendMessage").is_empty());
}

#[test]
fn a_backlog_comes_as_one_message_whose_items_can_be_answered() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    let ids: Vec<String> = (0..6)
        .map(|number| {
            home.create(
                &format!("errand {number}"),
                "--due '3 days ago' --notify push",
            )
        })
        .collect();
    home.create("fresh", "--due now --notify push");
    home.ok("deliver");
    let sent = bot.calls("sendMessage");
    let backlog = sent
        .iter()
        .find(|message| text(&message["text"]).matches("errand").count() == 6)
        .unwrap();
    assert_eq!(sent.len(), 2);

    for id in &ids[..5] {
        bot.say(&format!("/done_{}", &id[..8]), &serde_json::Value::Null);
    }
    bot.press(42, backlog, 0);
    home.ok("deliver");
    let again = bot
        .calls("sendMessage")
        .into_iter()
        .find(|message| text(&message["text"]).starts_with("errand 5"))
        .unwrap();
    bot.press(42, &again, 0);
    home.ok("deliver");
    assert_eq!(home.titles("list --status pending"), ["fresh"]);
}

#[test]
fn a_program_is_given_each_late_tickler() {
    let home = with_recorder("");
    for number in 0..6 {
        home.create(
            &format!("errand {number}"),
            "--due '3 days ago' --notify push",
        );
    }
    assert_eq!(sent_by(&home, NOW).len(), 6);
}

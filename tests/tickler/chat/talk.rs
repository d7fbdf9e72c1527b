//! A conversation: by `say`, and on Telegram.

use serde_json::{Value, json};

use crate::support::*;

fn pending(home: &Home) -> Vec<String> {
    let reply = home.reply("list --status pending");
    let entry = |tickler: &Value| {
        format!(
            "{} {}",
            text(&tickler["title"]),
            &text(&tickler["due"])[5..16]
        )
    };
    reply["ticklers"]
        .as_array()
        .unwrap()
        .iter()
        .map(entry)
        .collect()
}

fn assert_turns(home: &Home, turns: &[(&str, &[&str])]) {
    for (sentence, state) in turns {
        home.ok(&format!("say {sentence}"));
        assert_eq!(pending(home), *state, "{sentence}");
    }
}

fn written(message_id: i64, words: &str) -> serde_json::Value {
    json!({
        "message_id": message_id, "date": 1_798_200_000,
        "chat": { "id": 42 }, "from": { "id": 7 }, "text": words,
    })
}

#[test]
fn a_reminder_is_corrected_moved_renamed_and_cancelled() {
    assert_turns(
        &Home::new(),
        &[
            ("call the vet monday 9am", &["call the vet 12-28T09:00"]),
            ("no, I meant tuesday", &["call the vet 12-29T09:00"]),
            ("make that 5pm", &["call the vet 12-29T17:00"]),
            ("push the vet back an hour", &["call the vet 12-29T18:00"]),
            ("move it 30 minutes earlier", &["call the vet 12-29T17:30"]),
            (
                "could you move my vet reminder from tuesday to thursday please",
                &["call the vet 12-31T17:30"],
            ),
            (
                "rename the vet to book Rex in",
                &["book Rex in 12-31T17:30"],
            ),
            ("cancel rex", &[]),
            ("undo", &["book Rex in 12-31T17:30"]),
            ("booked Rex in", &[]),
            (
                "cancel netflix on the 30th",
                &["cancel netflix 12-30T00:00"],
            ),
        ],
    );
}

#[test]
fn of_a_series_one_occurrence_is_meant_unless_a_rule_is_given() {
    let home = Home::new();
    assert_turns(
        &home,
        &[
            ("drops every day at 9pm", &["drops 12-25T21:00"]),
            ("no, 8pm", &["drops 12-25T20:00"]),
            ("skip drops tonight", &["drops 12-26T20:00"]),
            ("cancel the drops on sunday", &["drops 12-26T20:00"]),
            ("move drops to 10pm", &["drops 12-26T22:00"]),
            // Tonight's drops were skipped before the pause, and do not come back after it.
            ("pause everything until monday", &["drops 12-28T20:00"]),
            ("resume", &["drops 12-26T20:00"]),
        ],
    );
    assert_eq!(
        each(&home.reply("agenda --days 3")["ticklers"], "due"),
        ["2026-12-26T20:00:00.000Z", "2026-12-28T20:00:00.000Z"]
    );
    assert_turns(
        &home,
        &[
            (
                "change the drops to every monday at 7am",
                &["drops 12-28T07:00"],
            ),
            ("stop the drops reminder", &[]),
        ],
    );
}

#[test]
fn a_second_report_does_not_take_the_next_dose() {
    let home = Home::new();
    home.ok("add pills daily at 1pm");
    home.after("1h").ok("say took my pills");
    home.after("2h").run("say took my pills").exits(2);
    assert_eq!(pending(&home), ["pills 12-26T13:00"]);
}

#[test]
fn in_doubt_nothing_changes_until_a_choice_is_taken() {
    let home = Home::new();
    home.create("vet: Rex", "--due monday");
    home.create("vet: Luna", "--due tuesday");
    let before = pending(&home);
    home.run("say cancel the vet")
        .exits(2)
        .says("2  Delete vet: Luna");
    home.run("say move my dentist reminder to friday").exits(1);
    home.run("say move Rex wednesday 9am")
        .exits(2)
        .says("2  Add it as a new reminder");
    assert_eq!(pending(&home), before);
    home.ok("say 2");
    assert_eq!(pending(&home)[2], "move Rex 12-30T09:00");
}

#[test]
fn a_question_is_answered_with_every_occurrence() {
    let home = Home::new();
    home.ok("add gym every day at 7am");
    home.ok("add call the vet tuesday 9am");
    assert_eq!(
        home.titles("say what do I have on tuesday?"),
        ["gym", "call the vet"]
    );
    assert_eq!(home.titles("say when is the vet?"), ["call the vet"]);
    assert_eq!(home.titles("say show my reminders for next week").len(), 8);
    // Words that are not understood must not make the day look free.
    assert_eq!(home.titles("say what is in store tomorrow"), ["gym"]);
    home.run("say when is the dentist?").exits(1);
}

/// Says something in the private chat, and returns the bot's last message.
fn tell(bot: &Bot, home: &Home, message: i64, words: &str) -> Value {
    bot.receive("message", written(message, words));
    home.ok("deliver");
    bot.calls("sendMessage").pop().unwrap()
}

#[test]
fn on_telegram_choices_and_undo_are_buttons() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    let kept = tell(&bot, &home, 10, "buy milk");
    assert!(text(&kept["text"]).contains("someday"));
    bot.press(42, &kept, 1);
    tell(&bot, &home, 11, "buy bread monday 9am");
    assert_eq!(
        pending(&home),
        ["buy milk 12-26T09:00", "buy bread 12-28T09:00"]
    );

    let question = tell(&bot, &home, 12, "/delete buy");
    bot.press(42, &question, 1);
    bot.press(42, &question, 0);
    home.ok("deliver");
    assert_eq!(pending(&home), ["buy milk 12-26T09:00"]);

    // The button takes back its own change, and not the last one.
    let deleted = bot.calls("editMessageText")[1].clone();
    tell(&bot, &home, 13, "move the milk to sunday");
    bot.press(42, &deleted, 0);
    home.ok("deliver");
    assert_eq!(
        pending(&home),
        ["buy milk 12-27T09:00", "buy bread 12-28T09:00"]
    );
}

#[test]
fn a_reminder_takes_a_thumbs_up_a_report_or_a_sentence_about_it() {
    let reaction = json!({
        "chat": { "id": 42 }, "message_id": 1, "user": { "id": 7 },
        "new_reaction": [{ "emoji": "👍" }],
    });
    for (reply, left) in [
        (None, &[][..]),
        (Some("took it"), &[]),
        (Some("👍🏽"), &[]),
        (Some("move it to monday"), &["pill 12-28T12:00"]),
        (Some("cancel this"), &[]),
        (Some("ran out of them"), &["pill 12-25T12:00"]),
    ] {
        let bot = Bot::start();
        let home = bot.home("replies = true");
        home.create("pill", "--due now --notify push");
        home.ok("deliver");
        match reply {
            Some(words) => bot.say(words, &bot.calls("sendMessage")[0]),
            None => bot.receive("message_reaction", reaction.clone()),
        }
        home.ok("deliver");
        assert_eq!(pending(&home), left, "{reply:?}");
    }
}

#[test]
fn an_edit_that_leaves_the_text_alone_does_nothing() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    tell(&bot, &home, 10, "call Al at 5pm");
    home.ok("done Al");
    let edit = |words: &str| {
        bot.receive("edited_message", written(10, words));
        home.ok("deliver");
        pending(&home)
    };
    assert_eq!(edit("call Al at 5pm"), NONE);
    assert_eq!(edit("call Al at 6pm"), ["call Al 12-25T18:00"]);
}

#[test]
fn a_note_a_heads_up_and_a_nag_go_to_the_reminder_that_is_named() {
    let home = Home::new();
    home.ok("say dentist on thursday at 3pm");
    for sentence in [
        "remind me a day before the dentist",
        "nag me about the dentist every 10 minutes",
        "add a note to dentist: bring the card, and 2 coins",
    ] {
        home.ok(&format!("say {sentence}"));
    }
    assert_eq!(pending(&home), ["dentist 12-31T15:00"]);
    let dentist = first(&home, "list");
    assert_eq!(
        json!([
            dentist["warn"],
            dentist["nag"]["every"],
            dentist["log"][0]["text"]
        ]),
        json!([["a day"], "10 minutes", "bring the card, and 2 coins"])
    );
}

#[test]
fn what_may_speak_of_a_reminder_or_names_several_days_adds_nothing() {
    let home = Home::new();
    for sentence in [
        "buy milk tomorrow",
        "gym every monday at 6pm",
        "pay the rent on the 6th",
    ] {
        home.ok(&format!("say {sentence}"));
    }
    let before = pending(&home);
    for sentence in ["got the milk", "no gym on monday", "make the rent monthly"] {
        home.run(&format!("say {sentence}"))
            .exits(2)
            .says("Say a number");
    }
    for sentence in ["swim mon wed fri 6pm", "swim monday and friday at 6pm"] {
        home.refuses(&format!("add {sentence}"), "names several days");
    }
    assert_eq!(pending(&home), before);
}

#[test]
fn a_nag_takes_a_period_that_stands_apart() {
    let bins = first(
        &Home::new(),
        "add nag me to take the bins out every 10 minutes",
    );
    assert_eq!(
        json!([bins["title"], bins["nag"]["every"], bins["recur"]]),
        json!(["take the bins out", "10m", null])
    );
}

#[test]
fn a_question_may_be_about_what_is_overdue_or_was_done() {
    let home = Home::new();
    for sentence in ["oven in an hour", "tea in 2 hours", "vet monday"] {
        home.ok(&format!("say {sentence}"));
    }
    home.run("say what did I miss?").says("Nothing is overdue.");
    let home = home.at("2026-12-25T20:00:00Z");
    home.ok("done tea");
    let missed = home.ok("say what did I miss?").says("oven");
    assert!(!missed.out.contains("vet"));
    home.ok("say what did I do this week?")
        .says("1 done")
        .says("tea");
}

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

/// Asserts the pending ticklers after each sentence, said to a store of `given`.
fn assert_changes(given: &str, cases: &[(&str, &[&str])]) {
    for (sentence, state) in cases {
        let home = Home::new();
        home.ok(&format!("add {given}"));
        assert_turns(&home, &[(sentence, state)]);
    }
}

#[test]
fn pausing_everything_names_each_series_that_loses_a_day() {
    let home = Home::new();
    home.ok("add pill every day at 8am");
    home.ok("add gym every monday at 6pm");
    home.ok("say pause everything until jan 5")
        .says("pill")
        .says("gym");
}

#[test]
fn a_statement_moves_and_keeps_what_it_leaves_unsaid() {
    assert_changes(
        "barber thursday 2pm",
        &[
            ("barber moved to monday", &["barber 12-28T14:00"]),
            ("the barber is now on jan 7 at 11", &["barber 01-07T11:00"]),
            ("change my 2pm reminder to 2:30", &["barber 12-31T14:30"]),
            ("the barber got cancelled", &[]),
            ("cross barber off my list", &[]),
        ],
    );
}

#[test]
fn a_series_changes_as_a_whole_or_on_the_days_that_are_named() {
    assert_changes(
        "choir every tuesday at 6pm",
        &[
            ("choir is wednesdays now", &["choir 12-30T18:00"]),
            ("change choir to 7 from now on", &["choir 12-29T19:00"]),
            (
                "move choir on jan 5 to thursday",
                &["choir 12-29T18:00", "choir 01-07T18:00"],
            ),
            ("no choir 28 dec to 6 jan", &["choir 01-12T18:00"]),
            ("end the choir series", &[]),
        ],
    );
}

#[test]
fn a_dose_that_was_taken_is_not_due_again_that_day() {
    let home = Home::new();
    home.ok("add pill daily at 1pm");
    let home = home.after("2h");
    assert_turns(
        &home,
        &[
            ("took the pill at 1:05", &["pill 12-26T13:00"]),
            ("change pill to 9pm from now on", &["pill 12-26T21:00"]),
            ("change pill to every day at 10pm", &["pill 12-26T22:00"]),
        ],
    );
    home.ok("say did I take my pill?")
        .says("Yes")
        .says("today at 13:05");
}

#[test]
fn several_requests_have_one_undo() {
    let home = Home::new();
    let both = ["call Al 12-25T18:00", "feed Rex 12-25T20:00"];
    assert_turns(
        &home,
        &[
            ("call Al at 6pm and feed Rex at 8pm", &both),
            ("called Al and fed Rex", &[]),
            ("undo", &both),
            ("undo", &[]),
            ("restore Rex", &both[1..]),
        ],
    );
}

#[test]
fn a_number_names_an_entry_of_the_last_list() {
    let home = Home::new();
    home.ok("add call Al monday");
    home.ok("add call Bo tuesday");
    home.ok("say show my reminders").says("2. Tue");
    assert_turns(&home, &[("delete 2", &["call Al 12-28T00:00"])]);
}

#[test]
fn an_unanswered_question_is_in_the_digest() {
    let home = Home::new();
    home.ok("add buy batteries monday");
    home.run("say remove the batteries").exits(2);
    home.ok("digest").says("remove the batteries");
    home.ok("say yes");
    assert!(!home.ok("digest").out.contains("batteries"));
}

#[test]
fn a_traveller_takes_the_chat_and_the_floating_series_along() {
    let home = Home::new();
    home.ok("add pill every day at 8am");
    home.ok("say I am in New York")
        .says("would ring at night: pill");
    assert_turns(
        &home,
        &[
            ("1", &["pill 12-26T13:00"]),
            ("boat at 6pm", &["boat 12-25T23:00", "pill 12-26T13:00"]),
            ("I am back", &["boat 12-25T23:00", "pill 12-26T08:00"]),
        ],
    );
}

#[test]
fn stop_ends_the_nagging_and_not_the_series() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    home.create(
        "pill",
        "--due now --notify push --recur daily --tz UTC --nag 10m",
    );
    home.ok("deliver");
    bot.say("stop", &bot.calls("sendMessage")[0]);
    home.ok("deliver");
    let sent = bot.calls("sendMessage").len();
    home.after("1h").ok("deliver");
    assert_eq!(bot.calls("sendMessage").len(), sent);
    home.after("24h").ok("deliver");
    assert_eq!(bot.calls("sendMessage").len(), sent + 1);
}

#[test]
fn what_comes_with_a_message_is_kept_and_never_obeyed() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    home.create("pay Sara", "--due monday");
    let send = |number, words: &str, field: &str, value: Value| {
        let mut message = written(number, words);
        message[field] = value;
        bot.receive("message", message);
        home.ok("deliver");
    };
    send(10, "", "pinned_message", written(1, "x"));
    assert_eq!(bot.calls("sendMessage").len(), 0);
    send(11, "", "voice", json!({}));
    assert_eq!(
        text(&bot.calls("sendMessage")[0]["text"]).lines().count(),
        1
    );
    send(
        12,
        "cancel the Sara reminder",
        "forward_origin",
        json!({ "type": "hidden_user" }),
    );
    assert_eq!(pending(&home)[0], "pay Sara 12-28T00:00");
    send(
        13,
        "read this sunday 9am",
        "entities",
        json!([{ "type": "text_link", "url": "https://example.org/a" }]),
    );
    assert_eq!(first(&home, "list")["body"], "https://example.org/a");
    send(
        14,
        "answer this tomorrow 9am",
        "reply_to_message",
        written(2, "Are you coming?"),
    );
    assert_eq!(first(&home, "list")["body"], "Are you coming?");
    send(15, "pay this at 1pm", "photo", json!([{}]));
    home.after("1h").ok("deliver");
    assert_eq!(
        bot.calls("sendMessage").pop().unwrap()["reply_parameters"]["message_id"],
        15
    );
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
    let codes = at_once(6, |_| home.run("say 2").code);
    assert_eq!(sorted(codes), [0, 1, 1, 1, 1, 1]);
    assert_eq!(pending(&home)[2..], ["move Rex 12-30T09:00"]);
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
    for sentence in ["got the milk", "make the rent monthly"] {
        home.run(&format!("say {sentence}"))
            .exits(2)
            .says("Say a number");
    }
    for sentence in ["swim mon wed fri 6pm", "swim monday and friday at 6pm"] {
        home.refuses(&format!("add {sentence}"), "names several days");
    }
    home.refuses(
        "add drops every 3 hours up to 4 times a day",
        "4 times a day",
    );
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

//! Answers from Telegram, escalation and quiet hours, against a stand-in for the Bot API.

use serde_json::{Value, json};

use crate::support::*;

fn converse() -> Bot {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    let id = home.create("bins", "--notify push --recur daily --tz UTC");
    home.ok("deliver");
    let sent = bot.calls("sendMessage").remove(0);
    let mut forged = sent.clone();
    forged["reply_markup"]["inline_keyboard"][0][0]["callback_data"] = json!(format!("done {id}"));
    bot.press(43, &sent, 0);
    bot.press(42, &forged, 0);
    bot.say("whenever", &sent);
    home.ok("deliver");
    assert_eq!(
        (
            home.get(&id)["status"].as_str(),
            home.get(&id)["due"].as_str()
        ),
        (Some("pending"), Some(PAST))
    );
    assert_eq!(bot.calls("sendMessage").len(), 2);

    for button in [1, 1, 0] {
        bot.press(42, &sent, button);
    }
    home.ok("deliver");
    assert_eq!(
        (home.stored().len(), text(&home.get(&id)["due"])),
        (1, "2026-12-25T13:00:00.000Z".to_owned())
    );
    home.after("1h").ok("deliver");
    bot.say("skip", bot.calls("sendMessage").last().unwrap());
    bot.say("/add call mum tomorrow 6pm", &Value::Null);
    home.after("1h").ok("deliver");
    assert_eq!(
        (
            &home.get(&id)["skipped"],
            home.titles("list --status pending")
        ),
        (&json!(true), vec!["bins".to_owned(), "call mum".to_owned()])
    );
    home.ok("history").says("phone");
    assert!(bot.updates.lock().unwrap().0.is_empty());
    bot
}

#[test]
fn ok_on_a_heads_up_only_dismisses_it() {
    for (button, status) in [(0, "pending"), (1, "done")] {
        let bot = Bot::start();
        let home = bot.home("replies = true");
        let id = home.create("birthday", "--notify push --due 3d --warn 2d");
        home.after("1d").ok("deliver");
        bot.press(42, &bot.calls("sendMessage")[0], button);
        home.after("1d").ok("deliver");
        assert_eq!(home.get(&id)["status"], status);
    }
}

#[test]
fn each_answer_counts_once_and_only_from_the_chat() {
    assert!(!converse().calls("editMessageText").is_empty());
}

#[test]
#[ignore = "needs Python with aiogram"]
fn every_request_fits_aiograms_model() {
    let requests = converse().server.requests();
    let calls: Vec<Value> = requests
        .iter()
        .map(|it| json!([it.head.split(['/', ' ']).nth(3), it.body]))
        .collect();
    Output::of(
        Home::new()
            .program("python")
            .arg(format!("{ROOT}/.ci/bot_requests.py")),
        &json!(calls).to_string(),
    )
    .exits(0);
}

#[test]
fn an_answer_that_is_read_again_after_a_lost_acknowledgement_applies_once() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    bot.say("/add tea in 2 hours", &Value::Null);
    let unconfirmed = bot.updates.lock().unwrap().clone();
    home.ok("deliver");
    *bot.updates.lock().unwrap() = unconfirmed;
    home.ok("deliver");
    assert_eq!(home.titles("list"), ["tea"]);
}

#[test]
fn a_second_reader_of_the_bot_stops_no_sending() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    home.create("t", "--notify push");
    bot.server
        .respond_with(|request| match request.head.contains("/getUpdates") {
            true => Response::refusal("409 Conflict", "Conflict", json!({})),
            false => Response::ok(),
        });
    home.run("deliver").says("Sent").warns("Another program");
}

#[test]
fn quiet_hours_hold_only_what_nobody_timed() {
    let bot = Bot::start();
    let home = bot.home(
        "[delivery]\nquiet = \"22:00-10:00\"\nescalate = \"telegram:me\"\nescalate_after = \"2h\"",
    );
    home.ok("create unseen --due 9pm");
    home.ok("create timed --due 11pm --notify push");
    home.ok("create day --due tomorrow --notify push");
    let sent = ["11h 30m", "21h 30m", "22h", "23h"].map(|wait| {
        home.after(wait).ok("deliver");
        bot.calls("sendMessage").len()
    });
    assert_eq!(
        (
            sent,
            home.after("23h").titles("check"),
            bot.calls("getUpdates")
        ),
        ([1, 1, 3, 3], vec!["unseen".to_owned()], vec![])
    );
}

#[test]
fn escalation_to_push_goes_to_the_default_channel_or_says_that_there_is_none() {
    let second_channel = "[channels.\"ntfy:other\"]\nelsewhere = true\n";
    let escalation = "[delivery]\nescalate = \"push\"\n";
    let deliver = |config: String| {
        let bot = Bot::start();
        let home = bot.home(&config);
        home.ok("create unseen --due 1h");
        let output = home.after("4h").run("deliver");
        (output, bot.calls("sendMessage").len())
    };

    let (_, sent) = deliver(escalation.to_owned());
    assert_eq!(sent, 1);

    let (_, sent) = deliver(format!(
        "{escalation}default = \"telegram:me\"\n{second_channel}"
    ));
    assert_eq!(sent, 1);

    let (output, sent) = deliver(format!("{escalation}{second_channel}"));
    output.warns("push stands for no single channel");
    assert_eq!(sent, 0);
}

#[test]
fn setup_learns_the_chat_that_sends_the_code() {
    let bot = Bot::start();
    let home = Home::new();
    home.configure("# mine\n");
    let mut setup =
        Running::start(&mut home.command(&format!("setup telegram --api-url {}", bot.server.url)));
    setup.send("1:token");
    let link = std::iter::repeat_with(|| setup.line())
        .find(|line| line.contains("t.me/a_bot?start="))
        .unwrap();
    bot.receive(
        "message",
        json!({ "chat": { "id": 666 }, "text": "/start guess" }),
    );
    bot.say(
        &format!("/start {}", link.rsplit('=').next().unwrap()),
        &Value::Null,
    );
    assert_eq!(setup.wait(), Some(0));
    let config = std::fs::read_to_string(home.path(".tickler/config.toml")).unwrap();
    assert!(
        config.starts_with("# mine\n")
            && config.contains("chat_id = 42")
            && config.contains("replies = true"),
        "{config}"
    );
}

#[test]
fn later_is_heard_for_an_occurrence_that_advanced_by_itself_and_was_archived() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    let id = home.create(
        "pill",
        "--notify push --recur weekly --tz UTC --auto-advance",
    );
    home.ok("deliver");
    let newer = (0..150)
        .map(|_| record(json!({ "status": "done", "completedAt": "2026-12-25T12:01:00.000Z" })));
    home.seed(&home.stored().into_iter().chain(newer).collect::<Vec<_>>());
    let home = home.after("5m");
    home.create("other", "--due 1w");
    assert!(home.stored().iter().all(|record| record["id"] != id));
    bot.press(42, &bot.calls("sendMessage")[0], 1);
    home.ok("deliver");
    assert_eq!(home.titles("list --status pending --before 2h"), ["pill"]);
}

#[test]
fn a_group_is_answered_only_when_it_speaks_to_this_bot() {
    let bot = Bot::start();
    let home = bot.home("");
    let config = std::fs::read_to_string(home.path(".tickler/config.toml")).unwrap();
    home.configure(
        &(config.replace("chat_id = 42", "chat_id = -42") + "replies = true\nallow = [7]"),
    );
    let from_a_person = json!({ "text": "lunch?", "from": { "id": 8, "is_bot": false } });
    for (text, about) in [
        ("sure", from_a_person),
        ("/add@other_bot theirs in 2 hours", Value::Null),
        ("/add@A_Bot ours in 2 hours", Value::Null),
    ] {
        let message = json!({
            "chat": { "id": -42 },
            "from": { "id": 7 },
            "text": text,
            "reply_to_message": about,
        });
        bot.receive("message", message);
    }
    home.ok("deliver");
    assert_eq!(home.titles("list"), ["ours"]);
    assert_eq!(bot.calls("sendMessage").len(), 1);
}

#[test]
fn plain_text_adds_and_an_edit_of_it_changes() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    let message = |text: &str| {
        json!({
         "message_id": 5, "date": 1_798_200_000, "chat": { "id": 42 }, "text": text
        })
    };
    bot.receive("message", message("feed the cat every monday 8am"));
    home.ok("deliver");
    assert_eq!(home.titles("list"), ["feed the cat"]);

    bot.receive("edited_message", message("feed the dog tuesday 8am"));
    home.ok("deliver");
    let changed = home.reply("list")["ticklers"].clone();
    assert_eq!(each(&changed, "title"), ["feed the dog"]);
    assert_eq!(each(&changed, "due"), ["2026-12-29T08:00:00.000Z"]);
    assert!(changed[0]["recur"].is_null());
}

#[test]
fn typed_answers_reach_the_latest_reminder_and_name_it() {
    let bot = Bot::start();
    let home = bot.home("replies = true");
    let id = home.create("pay the plumber", "--notify push");
    home.ok("deliver");
    let sent = bot.calls("sendMessage").remove(0);
    let answer = |typed: &str, about: &Value| {
        bot.say(typed, about);
        home.ok("deliver");
        text(&bot.calls("sendMessage").last().unwrap()["text"])
    };

    assert!(answer("he is away", &sent).contains("Nothing moved"));
    let link = format!("/done_{}", &id[..8]);
    assert!(answer("/due", &Value::Null).contains(&link));
    assert!(answer(&link, &Value::Null).contains("plumber"));
    assert_eq!(home.get(&id)["status"], "done");
    answer("/undo", &Value::Null);
    assert!(answer("/list", &Value::Null).contains("plumber"));

    assert!(answer("done, paid 120", &Value::Null).contains("plumber"));
    assert_eq!(home.get(&id)["status"], "done");
    assert_eq!(
        each(&home.get(&id)["log"], "text"),
        ["he is away", "paid 120"]
    );
    assert!(answer("snooze", &Value::Null).contains("No reminder is waiting"));
}

//! A run asks, ends, and goes on when it is answered.

use serde_json::{Value, json};

use crate::runs::basics::{RUN, outcomes, read, reporting};
use crate::support::*;

const ASKS: &str =
    "if grep -q staging; then echo deployed; else echo 'ASK: which environment?'; fi";

/// Returns a home whose runs report to `bot`. Its agent asks the hook for each command in the file
/// `wants`, and notes those that are allowed.
fn with_claude(bot: &Bot, wants: &str) -> Home {
    let home = bot.home(
        "replies = true\n[channels.\"run:a\"]\nargv = [\"~/agent\"]\nformat = \"claude\"\nreport \
         = \"telegram:me\"",
    );
    let ask = r#"{"hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":{"command":"%s"}}"#;
    home.write_script(
        "agent",
        &format!(
            "#!/bin/sh\necho \"$@\" >> arguments\nwhile read -r line; do\nprintf '{ask}' \
             \"$line\" | '{BIN}' hook | grep -q '\"allow\"' || break\necho \"$line\" >> ran\ndone \
             < wants\necho '{{\"result\":\"ok\",\"session_id\":\"s\"}}'"
        ),
    );
    home.write("wants", wants);
    home.create("deploy", RUN);
    home.ok("deliver");
    home
}

fn last_question(bot: &Bot) -> Value {
    bot.calls("sendMessage")
        .into_iter()
        .rfind(|message| text(&message["text"]).starts_with("Asks"))
        .unwrap()
}

#[test]
fn a_plain_program_starts_again_once_with_the_answer() {
    let home = reporting(ASKS, "");
    home.create("deploy", RUN);
    home.ok("deliver");
    home.ok("deliver");
    assert_eq!(
        read(&home, "reports").matches("which environment?").count(),
        1
    );
    assert!(home.notes("check").starts_with("1 run(s) are waiting"));
    home.with("TICKLER_RUN", "x")
        .refuses("answer deploy staging", "inside");
    home.refuses("allow deploy", "in words");
    home.ok("answer deploy staging");
    home.run("answer deploy production").exits(1);
    at_once(3, |_| home.run("deliver"));
    assert_eq!(
        (read(&home, "starts").as_str(), outcomes(&home)),
        ("xx", vec!["done".to_owned(), "answered".to_owned()])
    );
}

#[test]
fn a_series_skips_its_slots_while_it_waits_and_fails_with_no_answer() {
    let home = reporting(ASKS, "answer_within = \"150m\"");
    home.create(
        "deploy",
        &format!("{RUN} --due now --recur hourly --tz UTC"),
    );
    for wait in ["0m", "70m", "160m"] {
        home.after(wait).run("deliver");
    }
    assert_eq!(
        outcomes(&home.after("160m")),
        ["skipped", "skipped", "failed"]
    );
    assert!(read(&home, "reports").contains("nobody answered"));
}

#[test]
fn a_question_goes_with_its_tickler() {
    let home = reporting(ASKS, "");
    home.create("deploy", RUN);
    for line in ["deliver", "done deploy", "deliver"] {
        home.ok(line);
    }
    assert_eq!(
        (home.notes("check"), outcomes(&home)),
        (String::new(), vec!["skipped".to_owned()])
    );
}

#[test]
fn an_approval_is_for_that_one_call_once() {
    let bot = Bot::start();
    let home = with_claude(&bot, "git push\ngit push\n");
    let asked = last_question(&bot);
    assert!(text(&asked["text"]).contains("Bash: git push"));
    bot.press(43, &asked, 0);
    home.ok("deliver");
    assert_eq!(read(&home, "ran"), "");
    for _ in 0..2 {
        bot.press(42, &asked, 0);
        home.ok("deliver");
        assert_eq!(
            (
                read(&home, "ran").as_str(),
                read(&home, "arguments").as_str()
            ),
            ("git push\n", "\n--resume s\n")
        );
    }
    home.write("wants", "rm -r .\n");
    bot.press(42, &last_question(&bot), 0);
    home.ok("deliver");
    bot.press(42, &last_question(&bot), 1);
    home.ok("deliver");
    assert_eq!(read(&home, "ran"), "git push\n");
}

#[test]
fn a_typed_yes_allows_the_call() {
    let bot = Bot::start();
    let home = with_claude(&bot, "git push\n");
    bot.say("Yes", &last_question(&bot));
    home.ok("deliver");
    assert_eq!(read(&home, "ran"), "git push\n");
}

#[test]
fn a_command_that_is_too_long_to_show_is_allowed_only_on_the_command_line() {
    let bot = Bot::start();
    let home = with_claude(&bot, &format!("echo {}\n", "x".repeat(5000)));
    let asked = last_question(&bot);
    assert_eq!(
        each(&asked["reply_markup"]["inline_keyboard"][0], "text"),
        ["Deny"]
    );
    bot.say("allow", &asked);
    home.ok("deliver");
    assert_eq!(read(&home, "ran"), "");
    home.ok("allow deploy");
    home.ok("deliver");
    assert_eq!(outcomes(&home), ["done", "answered"]);
}

#[test]
fn a_reply_is_the_answer_and_ntfy_gets_buttons_only_if_it_is_trusted() {
    let bot = Bot::start();
    let agent = format!(
        "[channels.\"run:a\"]\nargv = {}\nreport = \"push\"",
        json!(["sh", "-c", ASKS])
    );
    let home = bot.home(&format!("replies = true\n{agent}"));
    home.create("deploy", RUN);
    home.ok("deliver");
    bot.say("staging", &last_question(&bot));
    home.ok("deliver");
    assert_eq!(outcomes(&home), ["done", "answered"]);

    for approvals in [false, true] {
        let (home, server) = (Home::new(), FakeServer::start());
        home.configure(&format!(
            "[channels.\"ntfy:p\"]\nurl = \"{0}/t\"\nreply_url = \"{0}/r\"\napprovals = \
             {approvals}\n{agent}",
            server.url
        ));
        home.create("deploy", RUN);
        home.ok("deliver");
        assert_eq!(
            server.requests().last().unwrap().body["actions"].is_array(),
            approvals
        );
    }
}

//! Whole sentences, repeats in words, cron and other languages, through the command line.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use serde_json::Value;

use crate::support::*;

fn next_dues(tickler: &Value) -> String {
    let dues: Vec<String> = tickler["next"]
        .as_array()
        .unwrap()
        .iter()
        .map(|due| text(due)[5..16].to_owned())
        .collect();
    dues.join(" ")
}

#[test]
fn a_repeat_in_words_makes_a_series() {
    for (words, dues) in [
        ("every 3 days", "12-28T00:00 12-31T00:00 01-03T00:00"),
        ("every evening", "12-25T18:00 12-26T18:00 12-27T18:00"),
        (
            "at 8am, 1pm and 8:30pm daily",
            "12-25T13:00 12-25T20:30 12-26T08:00",
        ),
        ("every 20 minutes", "12-25T12:20 12-25T12:40 12-25T13:00"),
        (
            "every 3 hours from 9am to 3pm on weekdays",
            "12-25T15:00 12-28T09:00 12-28T12:00",
        ),
        (
            "on the 10th and last day of each month",
            "12-31T00:00 01-10T00:00 01-31T00:00",
        ),
        (
            "daily except sundays and dec 28",
            "12-26T00:00 12-29T00:00 12-30T00:00",
        ),
        ("tuesdays starting jan 10 twice", "01-12T00:00 01-19T00:00"),
        ("every day for 2 days", "12-26T00:00 12-27T00:00"),
        ("every monday 9am PT", "12-28T17:00 01-04T17:00 01-11T17:00"),
    ] {
        let made = first(&Home::new(), &format!("add 'stretch {words}'"));
        assert_eq!(
            (text(&made["title"]), next_dues(&made)),
            ("stretch".into(), dues.into()),
            "{words}"
        );
    }
}

#[test]
fn a_repeat_may_be_in_the_users_language() {
    let home = Home::new().with("LANG", "es_MX.UTF-8");
    let made = first(
        &home,
        "add 'gimnasio los lunes y jueves a las 7 de la tarde'",
    );
    assert_eq!(next_dues(&made), "12-28T19:00 12-31T19:00 01-04T19:00");
}

#[test]
fn cron_needs_only_one_of_two_restricted_day_fields() {
    let dues = |line: &str| {
        next_dues(&first(
            &Home::new(),
            &format!("create t --due now --tz UTC --recur 'cron:{line}'"),
        ))
    };
    assert_eq!(dues("30 7 1 * sun"), "12-27T07:30 01-01T07:30 01-03T07:30");
    assert_eq!(dues("0 7 */2 * 0"), "12-27T07:00 01-03T07:00 01-17T07:00");
    assert_eq!(
        dues("*/20 13-14 * * *"),
        "12-25T13:00 12-25T13:20 12-25T13:40"
    );
}

#[test]
fn a_refusal_names_its_cause_and_stores_nothing() {
    let home = Home::new();
    home.refuses("add 'leap every feb 30'", "never occurs");
    home.refuses(
        "create t --due now --tz UTC --recur 'cron:0 0 31 4 *'",
        "never occurs",
    );
    home.refuses(
        "create t --due now --tz UTC --recur 'cron:61 * * * *'",
        "0 to 59",
    );
    home.refuses(
        "create t --due 'every monday' --tz UTC --recur weekly:TU",
        "other dates",
    );
    home.refuses(
        &format!("add '{} tomorrow'", "a ".repeat(1000)),
        "2000 characters",
    );
    Output::of(&mut home.command("add -"), "oven in 5 minutes\nnothing\n")
        .exits(2)
        .warns("\"nothing\" holds no time");
    home.ok("add oven in 5 minutes --dry-run")
        .says("Would create");
    assert!(!home.store().exists());
}

#[test]
fn many_lines_are_one_change() {
    let home = Home::new();
    Output::of(
        &mut home.command("add -"),
        "\u{feff}oven in 5 minutes\r\n\r\nbank monday #money\r\n",
    )
    .exits(0);
    assert_eq!(home.titles("list"), ["oven", "bank"]);
    home.ok("undo");
    assert!(home.titles("list").is_empty());
}

#[test]
fn an_edit_takes_a_repeat_in_words() {
    let home = Home::new();
    let id = home.create("t", "--due 'every monday 9am' --tz UTC --recur weekly:MO");
    let edited = first(&home, &format!("edit {id} --due 'every other day at 7pm'"));
    assert_eq!(edited["repeats"], "every 2 days at 19:00");
    home.refuses(&format!("snooze {id} --until 'every friday'"), "it repeats");
}

#[test]
fn the_config_chooses_the_language_before_the_locale() {
    let home = Home::new().with("LANG", "en_GB.UTF-8");
    home.refuses("create t --due 03/04/2027", "either way round");
    assert_eq!(
        first(&home, "create t --due 'domani alle 18:00'")["due"],
        "2026-12-26T18:00:00.000Z"
    );
    home.configure("[times]\nlanguage = \"fr\"");
    assert_eq!(
        first(&home, "create t --due 03/04/2027")["due"],
        "2027-04-03T00:00:00.000Z"
    );
    assert_eq!(
        first(&home, "create t --due 2h")["due"],
        "2026-12-25T14:00:00.000Z"
    );
}

#[test]
fn a_rule_in_words_reads_back_as_the_same_rule() {
    let rules = "(daily|weekdays|yearly|hourly|weekly:(MO|SA|TU,FR)|monthly:\
                 (1|22|last|2TU|-1FR|-2MO,WE))( --interval [23])?|'cron:(0|5,35|\\*/15) \
                 (9|9-11|7,19) (\\* \\* \\*|\\* \\* 1-5|1,15 \\* \\*|3 2,8 \\*)'";
    let config = ProptestConfig {
        cases: 60,
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let home = Home::new();
    let result = runner.run(&rules, |rule| {
        let made = first(
            &home,
            &format!("create t --due 'today 13:00' --tz UTC --recur {rule}"),
        );
        let again = first(
            &home,
            &format!("create t --due '{}'", text(&made["repeats"])),
        );
        prop_assert_eq!(&again["repeats"], &made["repeats"]);
        // An hourly rule in words counts from now, and not from the due.
        if !rule.starts_with("hourly") {
            prop_assert_eq!(next_dues(&again), next_dues(&made));
        }
        Ok(())
    });
    result.unwrap();
}

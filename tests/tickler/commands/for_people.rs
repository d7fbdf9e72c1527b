//! What a person reads at a terminal, in a prompt and in the digest.

use crate::support::*;

#[test]
fn replies_at_a_terminal_are_short_and_have_no_internals() {
    let home = Home::new().with("TZ", "Europe/Berlin");
    let rent = home.create("rent", "--due 3d");
    let lines = [
        "add bins on the last friday of each month at 7pm",
        "create call --due '9am America/Phoenix' --recur daily --tz America/Phoenix",
        &format!("create chase --when done:{rent} --delay 2d"),
        "snooze rent 1d",
        "note rent asked",
        "pause bins --until monday",
        "done call",
        "delete rent",
        "restore rent",
        "undo",
        "list",
    ];
    let said: Vec<String> = lines
        .iter()
        .map(|line| home.at_terminal(line, ""))
        .collect();
    for text in &said {
        let is_short = text.lines().count() <= 3 || text.contains("ticklers:");
        assert!(
            is_short
                && !["(s)", "-1FR", "done:", ".json", &rent]
                    .iter()
                    .any(|internal| text.contains(internal)),
            "{text}"
        );
    }
    for (index, expected) in [
        (
            0,
            "for Fri 2026-12-25 19:00 Europe/Berlin (in 6 hours), every month on the last Friday at 19:00.",
        ),
        (0, "Run `tickler setup`"),
        (
            1,
            "17:00 Europe/Berlin (in 4 hours), every day at 09:00 (America/Phoenix time).",
        ),
        (2, "for 2d after \"rent\""),
        (4, "Noted: asked"),
        (5, "Paused 1 tickler until"),
        (9, "is now gone."),
        (10, "1 finished one is not shown"),
    ] {
        assert!(said[index].contains(expected), "{}", said[index]);
    }
}

#[test]
fn an_all_day_tickler_is_not_overdue_on_its_day() {
    let home = Home::new();
    home.create("bake", "--due today");
    home.create("late", "--due '2026-12-25 09:00'");
    let agenda = home.at_terminal("today", "");
    let place = |text: &str| agenda.find(text).unwrap();
    assert!(
        place("Overdue") < place("late")
            && place("late") < place("Today")
            && place("Today") < place("bake"),
        "{agenda}"
    );
}

#[test]
fn a_sentence_gets_the_command_that_reads_it() {
    let home = Home::new();
    home.refuses(
        "move dentist to 'friday; 9am'",
        "tickler say move dentist to 'friday; 9am'",
    );
    home.refuses("lst", "list");
}

#[test]
fn status_is_one_line_and_never_a_false_nothing() {
    let home = Home::new();
    assert_eq!(home.ok("status").out, "");
    home.create("far", "--due 2h");
    assert_eq!(home.ok("status").out, "");
    home.create("rent", "--nag 1d");
    home.create("bake", "--due today");
    home.create("standup", "--due 12m");
    let before = home.stored();
    assert_eq!(
        home.ok("status").out,
        "1 overdue · 1 today · standup in 12 min\n"
    );
    assert_eq!(home.stored(), before);
    home.with("TZ", "Nowhere")
        .ok("status")
        .says("tickler doctor");
    home.write_store("{ broken");
    home.ok("status").says("tickler doctor");
}

#[test]
fn a_search_matches_tags() {
    let home = Home::new();
    home.create("report", "--tags Work");
    home.create("workout", "");
    assert_eq!(home.titles("search '#work'"), ["report"]);
    assert_eq!(sorted(home.titles("search work")), ["report", "workout"]);
}

#[test]
fn the_digest_lists_what_is_ignored_daily_and_then_weekly() {
    let home = Home::new();
    home.create("dentist", &format!("--due {NOW}"));
    home.create("learn Welsh", "--due someday");
    let days_with = |text: &str| -> Vec<usize> {
        (1..=18)
            .filter(|day| {
                home.after(&format!("{day}d"))
                    .ok("digest")
                    .out
                    .contains(text)
            })
            .collect()
    };
    assert_eq!(days_with("dentist"), [1, 2, 3, 4, 5, 6, 7, 10, 17]);
    assert_eq!(days_with("1 reminder has no date"), [3, 10, 17]);
    assert_eq!(days_with("nothing is open"), [0; 0]);
}

#[test]
fn replies_at_a_terminal_give_titles_and_no_json() {
    let home = Home::new().with("TZ", "Europe/Berlin");
    let rent = home.create("rent", "--due 3d");
    home.create("chase", &format!("--when done:{rent}"));
    let list = home.at_terminal("list", "");
    assert!(list.contains("when \"rent\""), "{list}");
    home.ok("pause rent --until 1d");
    home.ok("edit rent --nag 10m --tags a,b --recur monthly --tz local");
    home.ok("edit chase --when file:/absent");
    let history = home.at_terminal("history", "");
    for expected in [
        "until Sat 2026-12-26 13:00 Europe/Berlin",
        "nag none → every \"10m\"",
        "tags none → \"a\", \"b\"",
        "now repeats",
    ] {
        assert!(history.contains(expected), "{history}");
    }
    assert!(
        !history.contains(['{', '[']) && !history.contains(&rent),
        "{history}"
    );
    home.ok("history").says("nag none → {\"every\":\"10m\"}");
}

//! Nags: how often they fire, and when they stop.

use serde_json::json;

use crate::support::*;

#[test]
fn a_nag_keeps_its_cadence_and_then_falls_silent() {
    let home = Home::new();
    home.create("t", "--nag 1d --nag-max 3");
    home.run("check --no-mark-fired")
        .exits(1)
        .says("fired 0 of 3");
    home.run("check").exits(1).says("fired 1 of 3");
    home.after("23h 29m").ok("check");
    home.after("23h 30m")
        .run("check")
        .exits(1)
        .says("fired 2 of 3");
    assert!(
        !home
            .after("48h")
            .run("check")
            .exits(1)
            .says("nag-exhausted")
            .out
            .contains("Note:")
    );
    home.at(FUTURE)
        .ok("check")
        .says("1 overdue tickler(s) have exhausted");
    home.at(FUTURE)
        .ok("list --status pending")
        .says("nag-exhausted");
}

#[test]
fn a_snooze_restarts_the_cadence_but_not_the_budget() {
    let home = Home::new();
    let id = home.create("t", "--nag 1w --nag-max 2");
    home.run("check").exits(1);
    home.ok(&format!("snooze {id} 1h"));
    home.after("59m").ok("check");
    home.after("1h").run("check").exits(1).says("nag-exhausted");
    home.ok(&format!("snooze {id} 1h")).says("will stay silent");
    home.at(FUTURE).ok("check");
}

#[test]
fn a_fire_from_a_wrong_clock_is_overruled() {
    let home = Home::new();
    home.create("t", "--nag 1d");
    home.at(FUTURE).run("check").exits(1);
    home.run("check").exits(1);
    home.ok("check");
}

#[test]
fn a_nag_is_shown_although_its_fire_cannot_be_recorded() {
    let home = Home::new();
    home.seed(&[record(
        json!({ "title": "pills", "nag": { "every": "1d" } }),
    )]);
    let limited = "trap '' XFSZ; ulimit -f 0; exec \"$0\" check";
    Output::of(home.program("/bin/sh").args(["-c", limited, BIN]), "")
        .exits(1)
        .says("pills")
        .warns("cannot write");
}

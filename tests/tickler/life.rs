//! Undated ticklers, chains, heads-ups, expiry, moving things, priority and the small commands.

use std::fs;

use serde_json::{Value, json};

use crate::deliver::{with_channels, with_command};
use crate::support::*;

const DAILY: &str = "--recur daily --tz UTC";

#[test]
fn someday_is_never_due_and_is_listed_last() {
    let home = Home::new();
    let made = first(&home, "add learn Welsh someday");
    assert_eq!(
        (&made["title"], &made["undated"], &made["dueLocal"]),
        (&json!("learn Welsh"), &json!(true), &json!("someday"))
    );
    home.create("dated", &format!("--due {FUTURE}"));
    assert_eq!(home.titles("list"), ["dated", "learn Welsh"]);
    assert_eq!(home.titles("list --after tomorrow"), ["dated"]);
    assert_eq!(home.at("9000-01-01T00:00:00Z").titles("check"), ["dated"]);
    home.refuses("add learn Welsh", "someday");
    home.refuses("edit Welsh --warn 1d", "give a due");
    home.refuses(
        "add water the plants every day someday --due someday --recur daily --tz UTC",
        "pause",
    );
    assert_eq!(
        first(&home, "snooze Welsh 2d")["due"],
        "2026-12-27T12:00:00.000Z"
    );
    assert_eq!(first(&home, "snooze Welsh someday")["undated"], true);
    assert_eq!(
        first(&home, "add watch Someday tomorrow")["due"],
        "2026-12-26T00:00:00.000Z"
    );
}

#[test]
fn any_other_due_makes_it_dated_whatever_the_flag_says() {
    let home = Home::new();
    home.seed(&[record(json!({ "undated": true }))]);
    assert_eq!(home.titles("check"), ["t"]);
}

#[test]
fn a_chain_moves_on_in_the_same_write_and_one_undo_takes_both_back() {
    let home = Home::new();
    let offer = home.create("send the offer", &format!("--due {FUTURE}"));
    let chase = home.create("chase", "--due someday --when done:offer --delay 3d");
    home.refuses(&format!("edit {offer} --when done:{chase}"), "circle");
    home.refuses("edit chase --when done:nothing", "create that one first");
    home.refuses("edit offer --delay 1d", "condition");
    home.ok("done offer").says("no longer waits");
    assert_eq!(home.get(&chase)["due"], "2026-12-28T12:00:00.000Z");
    home.ok("undo");
    assert_eq!(home.get(&chase)["undated"], true);
    home.ok(&format!("delete {offer}"));
    assert!(text(&home.get(&chase)["log"][0]["text"]).contains("deleted"));
    assert_eq!(home.after("72h").titles("check"), ["chase"]);
}

#[test]
fn a_delay_never_goes_past_the_deadline_and_a_finished_target_holds_nothing() {
    let home = Home::new();
    let done = home.create("first", "");
    home.ok("done first");
    let next = first(
        &home,
        &format!("create next --due 1d --when done:{done} --delay 1w"),
    );
    assert_eq!(next["due"], "2026-12-26T12:00:00.000Z");
    assert_eq!(
        first(
            &home,
            &format!("create other --due someday --when done:{done}")
        )["due"],
        NOW
    );
}

#[test]
fn a_target_that_an_earlier_release_finished_releases_its_follower() {
    let home = Home::new();
    home.seed(&[
        record(json!({ "id": "a", "status": "done", "completedAt": PAST })),
        record(json!({ "title": "next", "due": FUTURE, "when": "done:a", "delay": "1d" })),
    ]);
    assert_eq!(first(&home, "check")["due"], "2026-12-21T09:00:00.000Z");
}

#[test]
fn a_glob_a_pull_request_elsewhere_and_a_workflow_run() {
    let home = Home::new();
    let script = "#!/bin/sh\necho \"$*\" >> ~/asked\necho \
                  '{\"state\":\"MERGED\",\"status\":\"completed\",\"conclusion\":\"failure\"}'";
    home.write_script("bin/gh", script);
    let home = home.with(
        "PATH",
        format!(
            "{}:{}",
            home.path("bin").display(),
            std::env::var("PATH").unwrap()
        ),
    );
    for (title, when) in [
        ("glob", "file:out[1]/*.csv"),
        ("none", "file:*.txt"),
        ("pr", "pr:acme/api#12"),
        ("ci", "ci:https://github.com/acme/api/actions/runs/77/job/1"),
    ] {
        home.create(title, &format!("--due someday --when {when} --delay 1h"));
    }
    home.write("out[1]/a.csv", "");
    home.ok("deliver");
    assert_eq!(home.titles("check"), NONE);
    assert_eq!(home.after("1h").titles("check"), ["glob", "pr", "ci"]);
    home.ok("show ci").says("ended in failure");
    let asked = fs::read_to_string(home.path("asked")).unwrap();
    assert_eq!(
        sorted(asked.lines().collect()),
        [
            "pr view 12 --json state --repo acme/api",
            "run view 77 --json status,conclusion --repo acme/api"
        ]
    );
}

#[test]
fn a_condition_of_the_config_wins_over_done() {
    let home = Home::new();
    home.configure("[conditions.done]\nargv = [\"true\"]");
    home.create("t", "--due someday --when done:anything");
    home.ok("deliver");
    assert_eq!(home.titles("check"), ["t"]);
}

#[test]
fn each_heads_up_is_sent_once_and_after_downtime_only_the_latest() {
    let home = with_recorder("");
    home.create(
        "birthday",
        "--due 2027-01-10T09:00 --warn 2w,1w,1d --notify push",
    );
    let check = home.at("2027-01-04T10:00:00Z").ok("check --json").json();
    assert_eq!(each(&check["upcoming"], "title"), ["birthday"]);
    assert_eq!(home.reply("check").get("upcoming"), None);
    for now in [
        "2027-01-04T10:00:00Z",
        "2027-01-05T10:00:00Z",
        "2027-01-09T10:00:00Z",
    ] {
        sent_by(&home, now);
    }
    assert_eq!(
        sent_by(&home, "2027-01-10T09:00:00Z"),
        [
            "Coming in 6 days: birthday",
            "Coming tomorrow: birthday",
            "birthday"
        ]
    );
    home.at("2027-01-10T09:05:00Z").ok("snooze birthday 1h");
    assert_eq!(sent_by(&home, "2027-01-10T09:06:00Z").len(), 3);
    home.refuses(
        "create t --due 'March 14' --recur yearly --tz UTC --lead 1w,1d",
        "--warn",
    );
}

#[test]
fn what_has_expired_is_missed_and_named_once() {
    let home = with_recorder("");
    home.create(
        "pill",
        &format!("--due 'tomorrow 8am' {DAILY} --notify push --expires 2h"),
    );
    assert_eq!(sent_by(&home, "2026-12-28T22:30:00Z"), NONE);
    let night = home.at("2026-12-28T22:30:00Z");
    assert_eq!(
        each(&night.reply("list --status done")["ticklers"], "outcome"),
        ["missed"; 3]
    );
    for line in ["check --no-mark-fired", "check"] {
        night.ok(line).says("was missed 3 times");
    }
    assert_eq!(night.notes("check"), "");
    assert_eq!(
        first(&night, "done pill")["due"],
        "2026-12-28T08:00:00.000Z"
    );
    assert_eq!(sent_by(&home, "2026-12-29T08:00:00Z"), ["pill"]);
}

#[test]
fn an_expiry_counts_from_the_end_of_quiet_hours_and_from_a_snooze() {
    let home = with_recorder("[delivery]\nquiet = \"22:00-11:00\"");
    home.create("bins", "--due tomorrow --notify push --expires 1h");
    assert_eq!(sent_by(&home, "2026-12-26T11:59:00Z"), ["bins"]);
    home.at("2026-12-26T11:59:00Z").ok("snooze bins 3h");
    assert_eq!(
        first(&home.at("2026-12-26T15:58:00Z"), "list")["status"],
        "pending"
    );
    assert_eq!(
        first(&home.at("2026-12-26T15:59:00Z"), "list")["outcome"],
        "missed"
    );
}

#[test]
fn a_year_of_missed_minutes_makes_few_records() {
    let home = Home::new();
    home.ok("add stretch every 5 minutes --expires 2m");
    let later = home.at("2027-12-25T12:00:30Z");
    assert_eq!(first(&later, "check")["due"], "2027-12-25T12:00:00.000Z");
    assert_eq!(home.exported_ids().len(), 32);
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

#[test]
fn undo_says_whose_change_it_was_and_redo_takes_it_back() {
    let home = Home::new();
    home.create("rent", "");
    home.ok("snooze rent 2d");
    home.ok("undo")
        .says("Undid snooze")
        .says("command line")
        .says("is now pending, due Sun 2026-12-20");
    home.ok("undo").says("is now gone");
    home.ok("redo");
    home.ok("redo").says("due Sun 2026-12-27");
    home.run("redo").exits(1).warns("nothing to redo");
    home.ok("undo");
    assert_eq!(home.titles("check"), ["rent"]);
    home.create("other", "");
    home.run("redo").exits(1);
}

#[test]
fn high_ones_come_first_and_reach_ntfy_as_such() {
    let (home, server) = with_channels();
    for (title, priority) in [("low", "low"), ("plain", "normal"), ("high", "high")] {
        home.create(title, &format!("--priority {priority}"));
        home.create(title, &format!("--priority {priority} --notify ntfy:phone"));
    }
    assert_eq!(home.titles("check"), ["high", "plain", "low"]);
    home.ok("deliver");
    let priorities: Vec<Value> = server
        .requests()
        .iter()
        .map(|request| request.body["priority"].clone())
        .collect();
    assert_eq!(priorities, [json!(4), Value::Null, json!(2)]);
    home.refuses(
        "create t --due now --priority urgent",
        "high or normal or low",
    );
}

#[test]
fn a_reply_says_where_it_will_arrive_and_add_has_its_own_default() {
    let home = with_recorder(
        "[channels.\"ntfy:phone\"]\nurl = \"http://127.0.0.1:9/t\"\n[add]\nnotify = \"push\"",
    );
    home.ok("add call mum tomorrow 9am")
        .says("Notify: ntfy:phone");
    for line in [
        "create t --due 1d",
        "add call mum tomorrow 9am --notify agent",
    ] {
        assert_eq!(first(&home, line)["notify"], "agent");
    }
    assert!(
        !home
            .run("create t --due 1d --notify sms")
            .err
            .contains("dave")
    );
}

#[test]
fn the_habits_of_other_tools_work() {
    let home = Home::new();
    let oven = home.create("clean the oven", "--tag home --tag chores");
    home.create("ring the bank", "--due 'today 5pm'");
    let later = home.create("later", "--due tomorrow");
    assert_eq!(home.titles("today"), ["clean the oven", "ring the bank"]);
    assert_eq!(home.titles("search oven"), ["clean the oven"]);
    assert_eq!(
        first(&home, "edit oven --tag urgent --untag HOME")["tags"],
        json!(["chores", "urgent"])
    );
    home.refuses("edit oven --untag work", "no tag");
    home.run("done oven nothing").exits(1);
    assert_eq!(home.titles("skip oven bank").len(), 2);
    assert_eq!(home.get(&oven)["skipped"], true);
    home.ok(&format!("rm {later}"));
    assert_eq!(home.titles("ls --status pending"), NONE);
}

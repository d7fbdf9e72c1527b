//! Create, check, list, complete, snooze and delete, and what they print.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::support::*;

#[test]
fn the_piped_text_of_a_ticklers_life() {
    let home = Home::new().with("TZ", "Europe/Berlin");
    assert_eq!(home.ok("list").out, "No ticklers found.\n");
    assert_eq!(home.ok("check").out, "No past-due ticklers.\n");
    assert!(!home.path(".tickler").exists());

    let created = home.ok(
        "create 'Book court' --due 'sun 7am' --recur weekly --tz Europe/Berlin --nag 1d --nag-max \
         2 --tags ' a, b,,A' --body 'Call\nthen pay'",
    );
    let id = text(&home.stored()[0]["id"]);
    let particulars = "  Recur: ↻ weekly SU 07:00 Europe/Berlin\n  Nag: every 1d, fired 0 of 2\n";
    let due = "Due: Sun 2026-12-27 07:00 Europe/Berlin";
    let store = home.store();
    assert_eq!(
        created.out,
        format!(
            "Created: {id}\n  Title: Book court [a, b]\n  {due} (in 2 days)\n{particulars}  \
             Repeats: every week on Sunday at 07:00\n  Next: Sun 2026-12-27 07:00, Sun 2027-01-03 \
             07:00, Sun 2027-01-10 07:00\nStore: {}\n",
            store.display()
        )
    );
    assert_eq!(
        home.ok("list").out,
        format!(
            "1 tickler(s):\n\n[PENDING] Book court [a, b]\n  ID: {id}\n  {due}\n  Body: Call\n    \
             | then pay\n  Creator: cli\n{particulars}\n"
        )
    );
    home.after("48h")
        .run("check")
        .exits(1)
        .says("1 past-due tickler(s):\n");
    assert_eq!(
        home.ok(&format!("snooze {id} 1 hour")).out,
        format!(
            "Snoozed \"Book court\" ({id}) until Sun 2026-12-27 08:00 Europe/Berlin \
             (2026-12-27T07:00:00.000Z)\n"
        )
    );
    let completed = home.ok(&format!("complete {id}"));
    let next = text(&home.stored()[1]["id"]);
    completed.says(&format!(
        "Marked complete: \"Book court\" ({id})\nNext occurrence: {next}, due \
         2027-01-03T06:00:00.000Z\n"
    ));
    home.ok("list --status DONE")
        .says("[DONE] Book court")
        .says("  Completed: Fri 2026-12-25 13:00");
    home.ok(&format!("delete {next}"))
        .says(&format!("Deleted: \"Book court\" ({next})\n"))
        .says("series has ended");
    home.run(&format!("delete {next}")).exits(1).warns(&next);
}

#[test]
fn the_json_reply() {
    let home = Home::new();
    let reply = home.reply("create t --due 3d --nag 4h --project api --key k");
    let tickler = json!({
        "id": home.stored()[0]["id"],
        "title": "t",
        "body": "",
        "due": "2026-12-28T12:00:00.000Z",
        "dueLocal": "Mon 2026-12-28 12:00 UTC",
        "tags": [],
        "creator": "cli",
        "notify": "agent",
        "status": "pending",
        "createdAt": NOW,
        "nag": { "every": "4h" },
        "nagState": "every 4h, fired 0",
        "nagFireCount": 0,
        "project": "api",
        "key": "k",
        "updatedAt": NOW,
    });
    assert_eq!(
        reply,
        json!({ "now": NOW, "ticklers": [tickler], "total": 1, "notes": [],
            "change": text(&reply["change"]), "store": home.store() })
    );
}

#[test]
fn bad_input_names_its_flag_and_touches_nothing() {
    let home = Home::new();
    let many: Vec<String> = (0..51).map(|n| n.to_string()).collect();
    for (flags, complaint) in [
        ("--due 2027-02-30", "--due: cannot read \"2027-02-30\""),
        ("--due ''", "--due:"),
        ("--recur daily", "--tz: a series needs a time zone"),
        ("--recur minutely --tz UTC", "--recur: \"minutely\""),
        ("--recur daily:MO --tz UTC", "--recur:"),
        ("--recur monthly:32 --tz UTC", "--recur: 32"),
        ("--recur daily --tz UTC --interval 0", "--interval: 0"),
        ("--interval 2", "--interval: requires a series"),
        ("--ends 2027-01-01", "--ends: requires a series"),
        (
            "--recur daily --tz UTC --ends yesterday",
            "--ends: 2026-12-24 is before",
        ),
        (
            "--recur daily --tz UTC --ends 'Jan 5 9am'",
            "has a time of day",
        ),
        ("--tz America/Pheonix", "America/Phoenix"),
        ("--nag -1d", "--nag: cannot read \"-1d\""),
        ("--nag-max 3", "--nag-max: requires a nag"),
        ("--nag 1d --nag-max 0", "--nag-max: 0"),
        ("--notify telegram:dvae", "use one of agent, or add it"),
        (
            "--recur daily --tz UTC --auto-advance",
            "--auto-advance: requires a push",
        ),
        (
            "--recur daily --tz UTC --auto-advance --nag 1h --notify telegram:dave",
            "requires a nag with a limit",
        ),
        ("--key ' '", "--key: it is blank"),
        (&format!("--tags {}", many.join(",")), "limit is 50"),
        (&format!("--tags {}", "é".repeat(101)), "limit is 100"),
    ] {
        home.refuses(&format!("create t --due 1d {flags}"), complaint);
    }
    home.refuses("create t", "--due: it is missing");
    home.refuses("create ' ' --due 1d", "title: it is blank");
    home.refuses(
        &format!("create {} --due 1d", "é".repeat(501)),
        "limit is 500",
    );
    home.refuses("list --status open", "use pending or done or deleted");
    home.with("TZ", "Mars/Base").refuses("check", "TZ:");
    home.at("noon").refuses("check", "TICKLER_NOW:");
    assert!(!home.path(".tickler").exists());
    home.create(&"é".repeat(500), "");
}

#[test]
fn notes_say_what_might_surprise() {
    let home = Home::new();
    for (flags, note) in [
        ("--due 2023-12-26", "It is now Fri 2026-12-25 12:00 UTC"),
        (
            "--due 'tomorrow 9am' --tz Asia/Tokyo",
            "as Sat 2026-12-26 09:00 Asia/Tokyo",
        ),
        (
            "--due 9am --recur monthly:5FR --tz UTC",
            "snapped to Fri 2027-01-29 09:00",
        ),
    ] {
        assert!(
            home.notes(&format!("create t {flags}")).contains(note),
            "{flags}"
        );
    }
}

#[test]
fn a_check_without_a_nag_repeats_and_writes_nothing() {
    let home = Home::new();
    home.seed(&[
        record(json!({ "title": "on the dot", "due": NOW })),
        record(json!({ "title": "earlier" })),
    ]);
    assert_eq!(
        [home.titles("check"), home.titles("check")],
        [["earlier", "on the dot"]; 2]
    );
    assert_eq!(home.files(), ["ticklers.json"]);
}

#[test]
fn completing_again_changes_nothing() {
    let home = Home::new();
    let id = home.create("t", "");
    home.ok(&format!("complete {id}"));
    home.after("1h")
        .ok(&format!("complete {id}"))
        .says("already complete");
    assert_eq!(home.get(&id)["completedAt"], NOW);
}

#[test]
fn a_snooze_always_ends_in_the_future() {
    let home = Home::new().with("TZ", "America/New_York");
    let snoozed = |due: &str, how: &str| {
        let id = home.create("t", &format!("--due {due}"));
        home.ok(&format!("complete {id}"));
        home.ok(&format!("snooze {id} {how}")).says("pending again");
        assert_eq!(
            (&home.get(&id)["status"], &home.get(&id)["completedAt"]),
            (&json!("pending"), &json!(null))
        );
        text(&home.get(&id)["due"])
    };
    assert_eq!(snoozed(PAST, "90m"), "2026-12-25T13:30:00.000Z");
    assert_eq!(
        snoozed("2027-03-13T09:00", "1d"),
        "2027-03-14T13:00:00.000Z"
    );
    assert_eq!(
        snoozed(FUTURE, "--until 'mon 9am'"),
        "2026-12-28T14:00:00.000Z"
    );
    assert_eq!(
        snoozed(PAST, "--until 'mon 9am' --tz UTC"),
        "2026-12-28T09:00:00.000Z"
    );

    let id = home.create("t", "");
    home.refuses(
        &format!("snooze {id} --until now"),
        "give a time in the future",
    );
    home.refuses(&format!("snooze {id} 1h --until 9am"), "one or the other");
    home.refuses(&format!("snooze {id}"), "it is missing");
}

#[test]
fn a_prefix_prefers_the_pending_and_must_be_unique() {
    let home = Home::new();
    let named = |id: &str, status: &str| record(json!({ "id": id, "title": id, "status": status }));
    home.seed(&[
        named("abcd1", "pending"),
        named("abcd2", "pending"),
        named("abcd3", "done"),
    ]);
    home.refuses("delete abcd", "\"abcd1\" (\"abcd1\"), \"abcd2\"");
    home.refuses("delete abc", "too short");
    home.ok("complete ABCD1");
    assert_eq!(home.titles("list --id abcd"), ["abcd2"]);
}

#[test]
fn filters() {
    let home = Home::new();
    home.create("Überweisung", "--creator bot --tags Bank --body 'ask Zoë'");
    home.create("other", "--due 3d --body 'the bank'");
    for (flags, expected) in [
        ("--query 'ZOË überweis'", &["Überweisung"][..]),
        ("--query 'the bank'", &["other"]),
        ("--query 'bank zoë'", &["Überweisung"]),
        ("--query 'other zoë'", &[]),
        ("--tag bank --creator BOT", &["Überweisung"]),
        ("--before 3d", &["Überweisung"]),
        ("--before 4d", &["Überweisung", "other"]),
    ] {
        assert_eq!(home.titles(&format!("list {flags}")), expected, "{flags}");
    }
    assert_eq!(home.titles("check --creator cli"), NONE);
}

#[test]
fn a_project_sees_its_own_and_spends_no_others_nag() {
    let home = Home::new();
    home.create("ours", "--project api");
    home.create("theirs", "--project web --nag 1d");
    home.create("anyone", "");
    assert_eq!(home.titles("check --project API"), ["ours", "anyone"]);
    assert!(
        home.notes("list --project api")
            .contains("1 tickler(s) are due in projects other than \"api\"")
    );
    assert_eq!(home.titles("check"), ["ours", "theirs", "anyone"]);
}

#[test]
fn a_dot_is_the_main_repository_or_else_the_dir() {
    let home = Home::new();
    home.write("api/.git/worktrees/fix/commondir", "../..\n");
    home.write(
        "fix/.git",
        format!(
            "gitdir: {}\n",
            home.path("api/.git/worktrees/fix").display()
        ),
    );
    for (dir, project) in [("api/src", "api"), ("fix/src", "api"), ("plain", "plain")] {
        fs::create_dir_all(home.path(dir)).unwrap();
        let reply = Output::of(
            home.command("create t --due 1d --project . --json")
                .current_dir(home.path(dir)),
            "",
        )
        .json();
        assert_eq!(reply["ticklers"][0]["project"], project);
    }
}

#[test]
fn the_agenda_holds_future_occurrences() {
    let home = Home::new();
    let ids = ["late", "soon", "gym"].map(|name| format!("{name:-<8}"));
    home.seed(&[
        record(json!({ "id": ids[0], "title": "Late" })),
        record(json!({ "id": ids[1], "title": "Soon", "due": "2026-12-25T17:00Z", "tags": ["a"] })),
        record(json!({
            "id": ids[2],
            "title": "Gym",
            "due": "2026-12-26T07:00Z",
            "recur": { "freq": "daily", "interval": 6, "tz": "UTC" },
        })),
        record(json!({ "title": "Far", "due": "2027-01-02T00:00Z" })),
    ]);
    let expected = "Overdue\nlate----  5 days ago  Late\n\nToday, Friday 25 December\nsoon----  \
                    17:00       Soon  #a\n\nTomorrow, Saturday 26 December\ngym-----  07:00       \
                    Gym  ↻ every 6 days 07:00\n\nFriday 1 January\ngym-----  07:00       Gym  ↻ \
                    every 6 days 07:00\n";
    assert_eq!(home.ok("agenda").out, expected);
    let entries = &home.reply("agenda")["ticklers"];
    assert_eq!(
        (&entries[2]["projected"], &entries[3]["projected"]),
        (&json!(null), &json!(true))
    );
}

#[test]
fn stored_text_cannot_pass_for_anything_else() {
    let home = Home::new();
    let forged = "\x1b[2J\r\n[PENDING] forged\n  ID: forged\u{2028}Note: forged";
    let fields = ["title", "body", "creator", "project", "key"]
        .map(|field| (field.to_owned(), json!(forged)));
    home.seed(&[record(
        fields
            .into_iter()
            .chain([("tags".to_owned(), json!([forged]))])
            .collect(),
    )]);
    for out in [
        home.ok("list").out,
        home.run("check").out,
        home.ok("agenda").out,
    ] {
        assert!(!out.contains(['\x1b', '\r', '\u{2028}']), "{out}");
        assert!(!out.lines().any(|line| {
            ["[PENDING] forged", "ID: forged", "Note:"]
                .iter()
                .any(|start| line.trim().starts_with(start))
        }));
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let home = Home::new();
    home.create("t", "");
    for (line, code) in [
        ("check", 1),
        ("list --json", 0),
        ("export", 0),
        ("completions zsh", 0),
        ("watch", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = home
            .command(line)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(code), Vec::new()),
            "{line}"
        );
    }
}

#[test]
fn every_command_has_examples_and_completions() {
    let home = Home::new();
    assert_eq!(
        home.ok("--version").out,
        format!("tickler {}\n", env!("CARGO_PKG_VERSION"))
    );
    let help = home.ok("--help").out;
    let listed = help
        .split("Everyday commands:\n")
        .nth(1)
        .unwrap()
        .split("`tickler COMMAND")
        .next()
        .unwrap();
    let commands: Vec<&str> = listed
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split("  ").next())
        .flat_map(|names| names.split(", "))
        .filter(|&name| name != "done")
        .collect();
    assert!(commands.len() >= 30 && help.lines().count() <= 48, "{help}");
    for command in commands {
        home.ok(&format!("{command} --help"))
            .says("Examples:")
            .says(&format!("tickler {command}"));
    }
    for shell in ["bash", "zsh", "fish"] {
        home.ok(&format!("completions {shell}")).says("nag-max");
    }
}

#[test]
fn a_body_has_a_limit() {
    Home::new().refuses(
        &format!("create t --due 1d --body {}", "x".repeat(100_001)),
        "limit is 100000",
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

#[test]
fn what_is_printed_is_stored_and_two_tags_are_both_needed() {
    let home = Home::new();
    let id = home.create("both", "--nag 1w --tags a,b");
    home.create("one", "--tags b");
    home.ok(&format!("edit {id} --nag 7d"));
    assert_eq!(home.get(&id)["nag"]["every"], "7d");
    assert_eq!(home.titles("list --tag a --tag b"), ["both"]);
}

#[test]
fn invisible_tag_characters_are_shown() {
    let home = Home::new();
    home.create("a\u{e0041}", "");
    home.ok("list").says("a\\u{e0041}");
}

//! Priority, heads-ups, expiry, pauses and chains survive exports and sync.

use serde_json::{Value, json};

use crate::support::*;
use crate::sync::servers::{machine, serve};

const FIELDS: [&str; 11] = [
    "title",
    "due",
    "undated",
    "priority",
    "warn",
    "expires",
    "pause",
    "when",
    "delay",
    "snoozeCount",
    "firstDue",
];

fn fill(home: &Home) {
    home.ok("add send the offer monday 9am --priority high --warn 2d,1h --expires 3h");
    home.ok("snooze offer 1d");
    home.ok("add chase someday --when done:offer --delay 3d --priority low");
    home.ok("add standup daily at 9am --catch-up");
    home.ok("pause standup --from 'Jan 4' --until 'Jan 6'");
}

fn essentials(home: &Home) -> Vec<Vec<Value>> {
    let reply = home.reply("list");
    let of = |tickler: &Value| {
        FIELDS
            .iter()
            .map(|name| tickler[name].clone())
            .chain([tickler["recur"]["catchUp"].clone()])
            .collect()
    };
    reply["ticklers"]
        .as_array()
        .unwrap()
        .iter()
        .map(of)
        .collect()
}

#[test]
fn everything_survives_both_exports() {
    let home = Home::new();
    fill(&home);
    let calendar = home.ok("export --format ics");
    for line in [
        "PRIORITY:1",
        "PRIORITY:9",
        "TRIGGER;RELATED=END:-P2D",
        "RELATED-TO;RELTYPE=DEPENDS-ON",
        ":20270105T090000Z",
    ] {
        assert!(calendar.out.contains(line), "no {line} in {}", calendar.out);
    }
    let with_trailing_spaces = calendar
        .out
        .replace("\r\nX-", " \r\nX-")
        .replace("\r\nEND", " \r\nEND");
    for exported in [home.ok("export").out, calendar.out, with_trailing_spaces] {
        let other = Home::new();
        Output::of(&mut other.command("import -"), &exported).exits(0);
        assert_eq!(essentials(&other), essentials(&home));
        other.ok("resume standup");
        other
            .at("2027-01-01T00:00:00Z")
            .ok("agenda")
            .says("Tuesday 5 January");
    }
}

#[test]
fn other_apps_priorities_and_undated_tasks_are_imported() {
    let home = Home::new();
    home.write(
        "tasks.json",
        json!([{ "uuid": "a", "description": "urgent", "priority": "H" }]).to_string(),
    );
    home.ok("import tasks.json").says("--undated");
    let imported = &home.reply("import tasks.json --undated someday")["ticklers"][0];
    assert_eq!(
        (&imported["priority"], &imported["undated"]),
        (&json!("high"), &json!(true))
    );
}

#[test]
#[ignore = "needs radicale"]
fn everything_survives_a_sync_and_a_chain_moves_on_another_machine() {
    let host = Home::new();
    let (_server, url) = serve(&host, "radicale");
    let (laptop, list) = machine(&url);
    let (desktop, _) = machine(&url);
    fill(&laptop);
    laptop.ok("sync");
    desktop.ok("sync");
    assert_eq!(essentials(&desktop), essentials(&laptop));
    desktop.after("1h").ok("done offer");
    desktop.after("1h").ok("sync");
    laptop.after("1h").ok("sync");
    assert_eq!(
        laptop.reply("show chase")["ticklers"][0]["due"],
        "2026-12-28T13:00:00.000Z"
    );

    let task = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:app\r\nBEGIN:VTODO\r\nUID:app\r\nDTSTAMP:\
                20261225T100000Z\r\nSUMMARY:paint the \
                shed\r\nPRIORITY:3\r\nEND:VTODO\r\nEND:VCALENDAR\r\n";
    let mut put = host.program("curl");
    put.args([
        "-sf",
        "-u",
        "me:pw",
        "-X",
        "PUT",
        "--data-binary",
        "@-",
        &format!("{list}app.ics"),
    ]);
    Output::of(&mut put, task).exits(0);
    laptop.after("2h").ok("sync");
    let shed = &laptop.reply("show shed")["ticklers"][0];
    assert_eq!(
        (&shed["undated"], &shed["priority"]),
        (&json!(true), &json!("high"))
    );
    laptop
        .after("2h")
        .ok("sync")
        .says("On the server: 0 added, 0 changed");
}

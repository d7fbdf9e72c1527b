//! Times the release binary from outside, on stores of several sizes, and prints the tables of
//! `docs/speed.md`.
//!
//! Run it with `cargo bench`, which takes the names of tables. `TICKLER_UNDER_TEST` names another binary. The peers are timed if
//! they are installed.

mod every_request;
mod growth;
mod home;
mod kinds;
mod measure;
mod server;

use std::fs::File;

use home::Home;
use measure::{Idling, Job, medians, resident_megabytes, time_and_memory};
use serde_json::json;
use server::Server;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

type Table = fn() -> Result<()>;

const BIN: &str = match option_env!("TICKLER_UNDER_TEST") {
    Some(other_build) => other_build,
    None => env!("CARGO_BIN_EXE_tickler"),
};
const LAUNCHER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/launch");
const CREATE: &[&str] = &["create", "t", "--due", "2099-01-01"];
const TASK_EXPORT: &[&str] = &["status:pending", "due.before:now", "export"];

fn main() -> Result<()> {
    let tables: [(&str, Table); 5] = [
        ("daily", daily_use),
        ("requests", every_request::print_table),
        ("sizes", sizes),
        ("growth", growth::print_table),
        ("idling", idling),
    ];
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|word| word == name);
    tables
        .into_iter()
        .filter(|(name, _)| is_wanted(name))
        .try_for_each(|(_, print)| print())
}

fn sizes() -> Result<()> {
    let daily_commands = [&["check"], &["hook"], CREATE];
    by_size("pending", [(2_000, 0), (20_000, 0)], daily_commands)?;
    let history_commands = [&["doctor"][..], &["import", "source.json"], &["undo"]];
    by_size(
        "records, 200 pending",
        [(200, 9_800), (200, 99_800)],
        history_commands,
    )?;
    calendars()
}

fn daily_use() -> Result<()> {
    let usual = Home::with(200, 800)?;
    let old = Home::with(200, 100_000)?;
    let busy = Home::with(2000, 800)?;
    let synced = Home::with(200, 800)?;
    let config = "[sync]\nurl = \"https://dav.invalid/list/\"\nauto = false";
    synced.write(".tickler/config.toml", config)?;
    let mut server = Server::start(&old)?;
    let mut jobs = vec![
        Job::program("`check`", &usual, BIN, &["check"]),
        Job::program("`check`, 100,000 finished", &old, BIN, &["check"]),
        Job::program("`check`, 2,000 pending", &busy, BIN, &["check"]),
        Job::program("`check`, with sync configured", &synced, BIN, &["check"]),
        Job::program("`create`", &usual, BIN, CREATE),
        Job::program("`create`, 100,000 finished", &old, BIN, CREATE),
        Job::program("`hook`", &usual, BIN, &["hook"]),
        Job::new("`hook` before a tool call", || {
            let call = File::open(usual.path("call.json"))?;
            usual.command(BIN, &["hook"])?.stdin(call).status()?;
            Ok(())
        }),
        Job::program(
            "`hook` through the plugin's launcher",
            &usual,
            "/bin/sh",
            &[LAUNCHER, "hook"],
        ),
        Job::new("server start, to `tools/list`", || {
            Server::start(&usual).map(drop)
        }),
        Job::new("`tickler_check` after a write, 100,000 finished", || {
            server.request("tools/call", json!({ "name": "tickler_check" }))
        }),
        Job::program(
            "`task status:pending due.before:now export`",
            &usual,
            "task",
            TASK_EXPORT,
        ),
        Job::program("`remind -q`", &usual, "remind", &["-q", "reminders"]),
        Job::program(
            "`remind -q`, 2,000 pending",
            &busy,
            "remind",
            &["-q", "reminders"],
        ),
        Job::program("`node -e 0`", &usual, "node", &["-e", "0"]),
    ];
    jobs.retain_mut(|job| {
        (job.run)()
            .inspect_err(|error| eprintln!("Skipping {}: {error}", job.name))
            .is_ok()
    });
    let times = medians(&mut jobs, 31)?;
    println!("| 200 pending, 800 finished | ms |\n| --- | ---: |");
    for (job, milliseconds) in jobs.into_iter().zip(times) {
        println!("| {} | {milliseconds:.1} |", job.name);
    }
    let megabytes = resident_megabytes(&server.process)?;
    println!("\nThe server then holds {megabytes:.1} MB.");
    Ok(())
}

/// Each size is a number of pending ticklers and a number of finished ones.
fn by_size(heading: &str, sizes: [(usize, usize); 2], commands: [&[&str]; 3]) -> Result<()> {
    let names = commands.map(|arguments| arguments[0]).join("` | `");
    println!("\n| {heading} | `{names}` |\n| ---: | ---: | ---: | ---: |");
    for (pending, finished) in sizes {
        let home = Home::with(pending, finished)?;
        print!("| {} |", pending + finished);
        for arguments in commands {
            print!(" {} |", time_and_memory(&home, arguments)?);
        }
        println!();
    }
    Ok(())
}

fn calendars() -> Result<()> {
    println!("\n| events | `import` |\n| ---: | ---: |");
    for count in [2_000, 20_000] {
        let mut calendar = "BEGIN:VCALENDAR\n".to_owned();
        for number in 0..count {
            calendar += &format!("BEGIN:VEVENT\nUID:{number}\nSUMMARY:Event {number}\n");
            calendar += "DTSTART;TZID=Europe/Berlin:20990105T090000\nEND:VEVENT\n";
        }
        calendar += "END:VCALENDAR\n";
        let home = Home::with(1, 0)?;
        home.write("events.ics", &calendar)?;
        let cell = time_and_memory(&home, &["import", "events.ics"])?;
        println!("| {count} | {cell} |");
    }
    Ok(())
}

fn idling() -> Result<()> {
    let home = Home::with(1000, 0)?;
    println!("\n| idle, 1,000 pending | share of one core | memory |\n| --- | ---: | ---: |");
    for arguments in [["watch", "--wake"], ["deliver", "--watch"]] {
        if let Ok(Idling { percent, megabytes }) = measure::idling(&home, &arguments) {
            let command = arguments.join(" ");
            println!("| `{command}` | {percent:.2}% | {megabytes:.1} MB |");
        }
    }
    Ok(())
}

//! Costs that must not grow faster than their cause, each at a usual size and at ten times
//! that.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::home::Home;
use crate::measure::median;
use crate::{BIN, Result, measure};

/// Prints the table.
pub fn print_table() -> Result<()> {
    println!("\n| cost | usual | ten times that |\n| --- | ---: | ---: |");
    let [usual, tenfold] = [log_kilobytes(10)?, log_kilobytes(100)?];
    println!("| change log after 10 and 100 notes of 2 KB | {usual} KB | {tenfold} KB |");
    let [usual, tenfold] = [milliseconds_per_push(200)?, milliseconds_per_push(2000)?];
    println!("| each push of a backlog of 200 and 2,000 | {usual:.1} ms | {tenfold:.1} ms |");
    for command in ["hook", "check"] {
        let [usual, tenfold] = [after_a_month(100, command)?, after_a_month(1000, command)?];
        println!(
            "| first `{command}` after a month away, 100 and 1,000 daily pushes | {usual:.0} ms | {tenfold:.0} ms |"
        );
    }
    let [usual, tenfold] = [minutely_agenda("3")?, minutely_agenda("30")?];
    println!(
        "| agenda of 3 and 30 days with a minutely series | {usual:.0} ms | {tenfold:.0} ms |"
    );
    let [usual, tenfold] = [chain_import(2000)?, chain_import(20_000)?];
    println!("| import of a `done:` chain of 2,000 and 20,000 | {usual:.0} ms | {tenfold:.0} ms |");
    if let [Ok(usual), Ok(tenfold)] = [idle_percent(200), idle_percent(2000)] {
        println!(
            "| idle `watch`, 200 and 2,000 `file:` conditions | {usual:.2}% | {tenfold:.2}% |"
        );
    }
    Ok(())
}

/// Makes a home whose store has `count` records, each `template` with its own id and title.
fn home_with(count: usize, template: impl Fn(&Home) -> Value) -> Result<Home> {
    let home = Home::empty()?;
    fs::create_dir(home.path(".tickler"))?;
    let mut records = vec![template(&home); count];
    for (number, record) in records.iter_mut().enumerate() {
        record["id"] = json!(format!("record-{number}"));
        record["title"] = json!(format!("Reminder {number}"));
    }
    home.write(
        ".tickler/ticklers.json",
        &json!({ "ticklers": records }).to_string(),
    )?;
    Ok(home)
}

fn log_kilobytes(notes: usize) -> Result<u64> {
    let home = home_with(1, |_| json!({ "due": "2099-01-01T00:00:00Z" }))?;
    for number in 0..notes {
        home.run(BIN, &["note", "record-0", &format!("{number:x<2000}")])?;
    }
    Ok(fs::metadata(home.path(".tickler/ticklers.json.changes.jsonl"))?.len() / 1000)
}

fn milliseconds_per_push(count: usize) -> Result<f64> {
    let home = home_with(
        count,
        |_| json!({ "due": "2020-01-01T00:00:00Z", "notify": "command:c" }),
    )?;
    home.write(
        ".tickler/config.toml",
        "[channels.\"command:c\"]\nargv = [\"true\"]",
    )?;
    Ok(home.milliseconds(&["deliver"])? / count as f64)
}

fn after_a_month(count: usize, command: &str) -> Result<f64> {
    let start = Timestamp::now() - SignedDuration::from_hours(30 * 24);
    let series = json!({ "due": start, "notify": "telegram:dave", "recur": { "freq": "daily", "tz": "UTC" } });
    median(|| home_with(count, |_| series.clone())?.milliseconds(&[command]))
}

fn minutely_agenda(days: &str) -> Result<f64> {
    let home = Home::empty()?;
    home.run(BIN, &["add", "stretch every minute"])?;
    median(|| home.milliseconds(&["agenda", "--days", days]))
}

fn chain_import(length: usize) -> Result<f64> {
    let link = |number: usize| {
        let when = number
            .checked_sub(1)
            .map(|earlier| format!("done:link-{earlier}"));
        json!({ "id": format!("link-{number}"), "title": "A step", "due": "2099-01-01T00:00:00Z", "when": when })
    };
    let chain = json!({ "ticklers": Vec::from_iter((0..length).map(link)) }).to_string();
    median(|| {
        let home = Home::empty()?;
        home.write("chain.json", &chain)?;
        home.milliseconds(&["import", "chain.json"])
    })
}

fn idle_percent(count: usize) -> Result<f64> {
    let waiting = |home: &Home| json!({ "due": "2099-01-01T00:00:00Z", "when": "file:absent", "whenFolder": home.path("") });
    Ok(measure::idling(&home_with(count, waiting)?, &["watch"])?.percent)
}

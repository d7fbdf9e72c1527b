//! Ticklers with no date.

use serde_json::json;

use crate::support::*;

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
    home.refuses("edit Welsh --warn 1d", "add a due");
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

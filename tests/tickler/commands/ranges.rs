//! Asking about a day gives the whole day.

use serde_json::json;

use crate::support::*;

fn with_a_week() -> Home {
    let home = Home::new();
    home.ok("add pill every day at 8am");
    home.ok("add dentist jan 1 3pm");
    home.create("overdue", "");
    home
}

#[test]
fn a_range_has_each_occurrence_and_an_open_one_each_series_once() {
    let home = with_a_week();
    let day = home.reply("list --after 'jan 1' --before 'jan 2'");
    assert_eq!(each(&day["ticklers"], "title"), ["pill", "dentist"]);
    assert_eq!(day["ticklers"][0]["projected"], true);
    assert_eq!(home.titles("list --after 'jan 1'"), ["pill", "dentist"]);
}

#[test]
fn the_agenda_shows_the_span_that_is_named() {
    let home = with_a_week();
    assert_eq!(home.titles("agenda next friday"), ["pill", "dentist"]);
    assert_eq!(home.titles("agenda next week").len(), 8);
    assert_eq!(home.titles("agenda february").len(), 28);
    home.refuses("agenda whenever", "whenever");
}

#[tokio::test]
async fn a_tool_gets_the_repeats_of_a_day() {
    let home = with_a_week();
    let client = Client::start(&home).await;
    let reply = client
        .reply("list", json!({ "after": "jan 1", "days": 1 }))
        .await;
    assert_eq!(each(&reply["ticklers"], "title"), ["pill", "dentist"]);
}

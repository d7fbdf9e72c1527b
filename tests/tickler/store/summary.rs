//! The summary, by which a check leaves dormant records unparsed, and lists that are too long to
//! hold.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Home, each, finished, record};

/// Makes a store with enough ticklers for a summary, all of them due in 2030.
fn summed_up() -> Home {
    let home = Home::new();
    let later =
        |n| record(json!({ "title": format!("later {n}"), "due": "2030-06-01T09:00:00.000Z" }));
    home.seed(&(0..60).map(later).collect::<Vec<Value>>());
    home.create("last", "--due 2030-07-01 --warn 2w");
    assert!(home.beside_store(".summary").exists());
    home.ok("check").says("No past-due");
    home
}

#[test]
fn a_dormant_tickler_comes_at_its_heads_up_and_its_due() {
    let home = summed_up();
    assert_eq!(home.at("2030-06-01T09:00:00Z").titles("check").len(), 60);
    home.at("2030-06-17T09:00:00Z")
        .run("check")
        .says("Coming: \"last\"");
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_of_the_file_is_seen() {
    let home = summed_up();
    let modified = fs::metadata(home.store()).unwrap().modified().unwrap();
    let text = fs::read_to_string(home.store()).unwrap();
    let edit = |new: &str| {
        let at = text.rfind("2030-06-01").unwrap();
        fs::write(
            home.store(),
            format!("{}{new}{}", &text[..at], &text[at + new.len()..]),
        )
        .unwrap();
        fs::File::options()
            .write(true)
            .open(home.store())
            .unwrap()
            .set_modified(modified)
            .unwrap();
    };
    edit("2020");
    assert_eq!(home.titles("check"), ["later 59"]);
    edit("20x0");
    home.run("check").exits(2).says("Cannot tell");
}

#[test]
fn a_damaged_summary_hides_nothing() {
    let home = summed_up().at("2030-06-02T00:00:00Z");
    let path = home.beside_store(".summary");
    let text = fs::read_to_string(&path).unwrap();
    for damaged in [
        String::new(),
        text.replace(",19", ",29"),
        text.replace("\"start\":", "\"start\":99999"),
        text.replace("],[", "],[9"),
    ] {
        assert_ne!(damaged, text);
        fs::write(&path, damaged).unwrap();
        assert_eq!(home.titles("check --no-mark-fired").len(), 60);
    }
}

#[tokio::test]
async fn a_list_takes_its_part_from_the_archive_in_order() {
    let home = Home::new();
    home.seed(&finished(300));
    home.create("pending", "--due 2030-01-01");
    assert!(home.stored().len() < 200);
    let all = home.reply("list")["ticklers"].clone();
    assert_eq!(
        (all.as_array().unwrap().len(), &all[0]["title"]),
        (301, &json!("pending"))
    );
    assert!(each(&all, "due")[1..].is_sorted());
    let page = Client::start(&home)
        .await
        .call("list", json!({ "offset": 40, "limit": 5 }))
        .await
        .structured_content
        .unwrap();
    assert_eq!(each(&page["ticklers"], "id"), each(&all, "id")[40..45]);
}

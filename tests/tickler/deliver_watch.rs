//! `deliver --watch`, through outages of the server and of the store.

use std::fs;

use crate::deliver::with_channels;
use crate::support::*;

#[test]
fn it_sends_when_the_time_comes_through_a_channel_added_later() {
    let home = Home::new().in_real_time();
    let watch = Running::start(&mut home.command("deliver --watch"));
    assert!(watch.warning().contains("No channel is configured"));
    home.configure("[channels.\"command:it\"]\nargv = [\"true\"]");
    let id = home.create("kettle", "--due 2s --notify command:it");
    assert!(watch.line().starts_with("Sent \"kettle\""));
    assert!(text(&home.get(&id)["lastFiredAt"]) >= text(&home.get(&id)["due"]));
    assert_eq!(watch.rest(), NONE);
}

#[test]
fn it_outlives_outages_and_reports_each_once() {
    let (home, server) = with_channels();
    server.answer(|_| Answer::With("503 Service Unavailable", String::new()));
    home.create("t", "--notify ntfy:phone");
    let records = home.stored();
    home.write_store("{");
    let watch = Running::start(&mut home.command("deliver --watch"));
    assert!(watch.warning().contains("not valid JSON"));
    home.seed(&records);
    assert!(watch.warning().contains("HTTP 503"));
    home.configure("[broken");
    assert!(watch.warning().contains("not valid TOML"));
    eventually(|| server.requests().len() >= 2);
    server.answer(|_| Answer::ok());
    assert!(watch.line().starts_with("Sent \"t\""));
    assert_eq!(watch.rest(), NONE);
}

#[test]
fn a_store_that_takes_no_claim_does_not_repeat_the_message() {
    let (home, server) = with_channels();
    home.create("t", PUSHED);
    let (store, content) = (home.store(), fs::read(home.store()).unwrap());
    server.answer(move |_| {
        fs::write(&store, "{").unwrap();
        Answer::ok()
    });
    let watch = Running::start(&mut home.command("deliver --watch"));
    assert!(watch.warning().contains("not valid JSON"));
    home.write_store(content);
    eventually(|| home.unsent().is_empty());
    assert_eq!(server.requests().len(), 1);
}

//! Many processes at once.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::support::*;

#[test]
fn every_create_is_kept_and_a_key_makes_one() {
    let home = Home::new();
    let made = at_once(12, |n| {
        home.create("keyed", "--key k");
        (0..5)
            .map(|k| home.create(&format!("{n}.{k}"), ""))
            .collect::<Vec<_>>()
    });
    let stored = ids(&home.stored());
    assert!(made.concat().iter().all(|id| stored.contains(id)));
    assert_eq!(stored.len(), 61);
}

#[test]
fn one_completion_makes_one_successor() {
    let home = Home::new();
    let id = home.create("t", "--recur daily --tz UTC");
    at_once(12, |_| home.ok(&format!("complete {id}")));
    assert_eq!(each(&home.stored().into(), "status"), ["done", "pending"]);
}

#[test]
fn each_fire_and_each_claim_goes_to_one_caller() {
    let home = Home::new();
    home.create("a", "--nag 1d");
    home.create("b", "--nag 1d");
    assert_eq!(at_once(12, |_| home.titles("check")).concat(), ["a", "b"]);
    let id = home.create("t", &format!("{PUSHED} --nag 1d"));
    let codes = at_once(6, |_| {
        home.run(&format!("notify-mark-fired {id} --prev-fired-at none"))
            .code
    });
    assert_eq!(sorted(codes), [0, 1, 1, 1, 1, 1]);
}

#[test]
fn a_reader_sees_each_record_once_while_they_move_to_and_from_the_archive() {
    let home = Home::new();
    let history = finished(300);
    home.seed(&history);
    let is_over = AtomicBool::new(false);
    at_once(3, |role| {
        while role > 0 && !is_over.load(Ordering::Relaxed) {
            assert_eq!(home.exported_ids(), ids(&history));
        }
        // The readers are released before any failure is raised.
        let writes = history
            .iter()
            .take(if role == 0 { 30 } else { 0 })
            .flat_map(|old| {
                ["snooze {} 1h", "complete {}"]
                    .map(|line| home.run(&line.replace("{}", &text(&old["id"]))))
            });
        let writes: Vec<Output> = writes.collect();
        is_over.store(true, Ordering::Relaxed);
        for write in writes {
            write.exits(0);
        }
    });
    assert!(home.stored().len() < 125);
}

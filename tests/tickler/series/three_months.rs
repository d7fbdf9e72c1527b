//! Three seeded months of a user who gives no options, ignores a third of the messages, answers
//! some twice or late, and turns the computer off for days.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::support::*;

const STEP_HOURS: i64 = 6;
const HOURS: i64 = 91 * 24;

/// Each series' title, its words, the hours from now to its first slot, and the hours between its
/// slots.
const SERIES: [(&str, &str, i64, usize); 3] = [
    ("drops", "every day at 6am and 6pm", 6, 12),
    ("pill", "every day at noon starting tomorrow", 24, 24),
    ("bins", "every saturday at 6pm", 30, 7 * 24),
];

/// A series' title, and the hour of one of its slots.
type Slot = (&'static str, i64);

fn instant(hour: i64) -> Timestamp {
    NOW.parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hour)
}

fn slots_until(end: i64) -> impl Iterator<Item = Slot> {
    SERIES.into_iter().flat_map(move |(title, _, first, gap)| {
        (first..=end).step_by(gap).map(move |hour| (title, hour))
    })
}

/// What the user saw and did.
#[derive(Default)]
struct Diary {
    rung: BTreeSet<Slot>,
    done: BTreeSet<Slot>,
}

fn live(bot: &Bot, home: &Home, mut random: TestRng) -> Diary {
    let mut diary = Diary::default();
    let mut presses: Vec<(i64, Slot, Value)> = Vec::new();
    let (mut seen, mut off_until) = (0, 0);
    for hour in (0..=HOURS).step_by(STEP_HOURS as usize) {
        if hour < off_until.min(HOURS) {
            continue;
        }
        for (_, slot, message) in presses.extract_if(.., |(at, ..)| *at <= hour) {
            bot.press(42, &message, 0);
            diary.done.insert(slot);
        }
        home.at(&instant(hour).to_string()).ok("deliver");
        let messages = bot.calls("sendMessage").split_off(seen);
        seen += messages.len();
        for (title, ..) in SERIES {
            let Some(slot) = slots_until(hour).filter(|slot| slot.0 == title).last() else {
                continue;
            };
            let mut its = messages.iter().filter(|message| {
                text(&message["text"]).starts_with(title) && message["reply_markup"].is_object()
            });
            let is_new = diary.rung.insert(slot);
            assert_eq!(
                its.clone().count(),
                usize::from(is_new),
                "{slot:?} at hour {hour}"
            );
            let Some(message) = its.next() else { continue };
            let delays: &[i64] = match random.next_u32() % 6 {
                0 | 1 => &[],
                2 => &[1, 13],
                3 => &[30],
                _ => &[1],
            };
            presses.extend(
                delays
                    .iter()
                    .map(|delay| (hour + delay, slot, message.clone())),
            );
        }
        if random.next_u32().is_multiple_of(40) {
            off_until = hour + 24 * i64::from(2 + random.next_u32() % 5);
        }
    }
    diary
}

#[test]
fn every_slot_is_on_record_and_none_is_done_that_was_not() {
    let bot = Bot::start();
    let home = bot.home("replies = true\n[add]\nnotify = \"push\"");
    for (title, words, ..) in SERIES {
        home.ok(&format!("add {title} {words}"));
    }
    let diary = live(
        &bot,
        &home,
        TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]),
    );
    assert!(diary.rung.len() < slots_until(HOURS).count() && diary.done.len() > 100);

    let listed = home.at(&instant(HOURS).to_string()).reply("list");
    let records = listed["ticklers"].as_array().unwrap();
    for slot @ (title, hour) in slots_until(HOURS) {
        let its: Vec<&Value> = records
            .iter()
            .filter(|record| {
                record["title"] == title
                    && text(&record["due"]).parse::<Timestamp>().unwrap() == instant(hour)
            })
            .collect();
        assert_eq!(its.len(), 1, "{slot:?}");
        let expected = match (diary.done.contains(&slot), diary.rung.contains(&slot)) {
            (true, _) => "done",
            (false, true) => "unanswered",
            (false, false) => "missed",
        };
        // The latest slot has no outcome while it waits for its answer.
        assert_eq!(
            its[0]["outcome"].as_str().unwrap_or("unanswered"),
            expected,
            "{slot:?}"
        );
    }
}

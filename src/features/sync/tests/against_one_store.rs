//! Three replicas that are offline at random, against one store that gets every change at once.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;

use super::MemoryList;
use crate::commands;
use crate::frontends::arguments::DetailArgs;
use crate::model::{ActionKind, Due, Recipient, Tickler};
use crate::testing::machine::Machine;
use crate::testing::seeded;

const SENDS: &str = "[channels.\"command:c\"]\nargv = [\"true\"]\nshared = true";
const LEAVES_IT: &str = "[channels.\"command:c\"]\nelsewhere = true";
const ZONES: [&str; 4] = ["UTC", "Asia/Tokyo", "America/Los_Angeles", "Europe/Berlin"];
const MINUTES_PER_TICK: i64 = 6 * 60 + 7;

/// The due of each reminder, its expiry, and whether it advances by itself. Its index is its key.
const REMINDERS: [(&str, Option<&str>, bool); 6] = [
    ("2026-12-26 09:00 UTC", Some("9h"), false),
    ("every day at 9am UTC", None, false),
    ("every day at 9pm UTC", Some("8h"), false),
    ("every 3 days at 3pm UTC", None, false),
    ("every day at 6am UTC", None, true),
    ("every day at 8am and 8pm wherever I am", None, false),
];
const FLOATING: usize = 5;

#[derive(Clone, Copy, Debug)]
enum Change {
    Rename,
    Snooze { hours: i64 },
    MoveSeries { hour: u8 },
    Complete,
    Delete,
}

/// What happens between two passes of the sender.
#[derive(Clone, Debug)]
struct Tick {
    /// The replica on which a person changes a reminder, the reminder, and the change.
    change: Option<(usize, usize, Change)>,
    syncs: Vec<usize>,
}

fn any_tick() -> impl Strategy<Value = Tick> {
    let change = prop_oneof![
        3 => Just(Change::Rename),
        4 => (1..90_i64).prop_map(|hours| Change::Snooze { hours }),
        2 => (13..24_u8).prop_map(|hour| Change::MoveSeries { hour }),
        2 => Just(Change::Complete),
        1 => Just(Change::Delete),
    ];
    let syncs = prop_oneof![3 => Just(Vec::new()), 2 => prop::collection::vec(0..3_usize, 1..4)];
    (
        prop::option::weighted(0.6, (0..3_usize, 0..REMINDERS.len(), change)),
        syncs,
    )
        .prop_map(|(change, syncs)| Tick { change, syncs })
}

fn key(reminder: usize) -> String {
    format!("key-{reminder}")
}

fn create_all(machine: &Machine) {
    for (reminder, (due, expires, auto_advance)) in REMINDERS.into_iter().enumerate() {
        let mut details = DetailArgs {
            title: Some(key(reminder)),
            key: Some(key(reminder)),
            due: Some(due.to_owned()),
            expires: expires.map(str::to_owned),
            notify: Some("command:c".to_owned()),
            ..DetailArgs::default()
        };
        details.recur.auto_advance = auto_advance.then_some(true);
        machine.create(&details).unwrap();
    }
}

fn pending(machine: &Machine, reminder: usize) -> Option<Tickler> {
    let key = key(reminder);
    machine
        .all()
        .into_iter()
        .find(|tickler| tickler.is_pending() && tickler.content.key_name() == Some(&key))
}

/// Makes the change on both machines, unless it would mean one thing here and another there.
fn change_both(
    replica: &Machine,
    one_store: &Machine,
    reminder: usize,
    change: Change,
) -> Option<()> {
    let (seen, actual) = (pending(replica, reminder)?, pending(one_store, reminder)?);
    let now = one_store.context.clock.now;
    let is_same_occurrence = seen.due() == actual.due() || seen.due().max(actual.due()) <= now;
    match change {
        Change::Rename | Change::Delete => {}
        _ if reminder == FLOATING || !is_same_occurrence => return None,
        Change::MoveSeries { .. } => _ = actual.series()?,
        Change::Snooze { .. } | Change::Complete => {}
    }
    for (machine, id) in [(replica, seen.id), (one_store, actual.id)] {
        let edit = |title, due| {
            machine.edit(
                id.to_string(),
                DetailArgs {
                    title,
                    due,
                    ..DetailArgs::default()
                },
            )
        };
        match change {
            Change::Rename => edit(Some(format!("renamed at {now}")), None),
            Change::MoveSeries { hour } => {
                edit(None, Some(format!("every 2 days at {hour}:30 UTC")))
            }
            Change::Snooze { hours } => {
                machine.snooze(&id, &(now + SignedDuration::from_hours(hours)).to_string())
            }
            Change::Complete => machine.complete(&id),
            Change::Delete => machine.delete(&id),
        }
        .unwrap();
    }
    Some(())
}

/// Sends what is due, and returns the title and the due of each reminder that rang.
fn ring(machine: &Machine) -> [Option<(String, Due)>; REMINDERS.len()] {
    let mut due = machine.all();
    due.retain(|tickler| {
        tickler.is_due_to(
            ActionKind::Send,
            Recipient::Sender(None),
            &machine.context.clock,
        )
    });
    commands::record_sends(&machine.context, &due).unwrap();
    std::array::from_fn(|reminder| {
        let tickler = due
            .iter()
            .find(|tickler| tickler.content.key_name() == Some(&key(reminder)))?;
        Some((tickler.content.title.clone(), tickler.due()))
    })
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn the_sender_rings_what_one_store_would(
        zones in prop::array::uniform3(prop::sample::select(ZONES.to_vec())),
        ticks in prop::collection::vec(any_tick(), 10..40),
    ) {
        // The third replica has no config, so it lets reminders lapse by its own clock.
        let mut machines = [(zones[0], SENDS), (zones[1], LEAVES_IT), (zones[2], ""), (zones[0], SENDS)]
            .map(|(zone, config)| Machine::with(zone, config));
        let list = MemoryList::default();
        create_all(&machines[0]);
        create_all(&machines[3]);
        prop_assert!(machines[..3].iter().all(|machine| list.sync(machine)));

        // For each reminder, how many of its changes each replica, the one store and the list know.
        let mut known = [[0; 5]; REMINDERS.len()];
        let mut rung: [HashSet<(usize, Option<Timestamp>)>; 2] = Default::default();
        let all_online = Tick { change: None, syncs: vec![1, 2, 0] };
        for (number, tick) in (1..).zip(ticks.iter().chain([&all_online; 16])) {
            let set_minute = |machines: &mut [Machine], minute| {
                machines.iter_mut().for_each(|machine| machine.set_minute(number * MINUTES_PER_TICK + minute));
            };
            set_minute(&mut machines, 0);
            // Two people who change one reminder at once have no order in which one store gets that.
            if let Some((replica, reminder, change)) = tick.change
                && known[reminder][replica] == known[reminder][3]
                && change_both(&machines[replica], &machines[3], reminder, change).is_some()
            {
                known[reminder][replica] += 1;
                known[reminder][3] += 1;
            }
            set_minute(&mut machines, 1);
            for &replica in &tick.syncs {
                prop_assert!(list.sync(&machines[replica]));
                for counts in &mut known {
                    counts[4] = counts[replica].max(counts[4]);
                    counts[replica] = counts[4];
                }
            }
            let rings = ring(&machines[0]).into_iter().zip(ring(&machines[3]));
            for (reminder, (sent, expected)) in rings.enumerate() {
                let arrival = |ring: &Option<(String, Due)>| ring.as_ref().map(|(_, due)| (reminder, due.instant()));
                let has_rung = arrival(&expected).is_some_and(|arrival| rung[0].contains(&arrival));
                let is_catching_up = arrival(&sent).is_some_and(|arrival| rung[1].contains(&arrival));
                if known[reminder][0] == known[reminder][3] && !has_rung && !(is_catching_up && expected.is_none()) {
                    prop_assert_eq!(&sent, &expected, "reminder {} at tick {}", reminder, number);
                }
                prop_assert!(arrival(&sent).is_none_or(|arrival| rung[0].insert(arrival)), "{:?} rang twice", sent);
                rung[1].extend(arrival(&expected));
            }
        }
    }
}

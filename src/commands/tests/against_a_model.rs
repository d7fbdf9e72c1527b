//! Sequences of commands on a real store, against a model that counts in whole hours.

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;

use crate::commands::{Check, check, mark_sent};
use crate::frontends::arguments::DetailArgs;
use crate::model::TicklerId;
use crate::render::ExitStatus;
use crate::testing::machine::Machine;
use crate::testing::{NOW, at, seeded};
use crate::time::format_instant;

/// Something that happens. Each `usize` is an index into the model.
#[derive(Clone, Debug)]
enum Step {
    Create {
        due_in: i64,
        is_daily: bool,
        nag: Option<Nag>,
        is_pushed: bool,
    },
    Wait(i64),
    Check {
        marks_fired: bool,
    },
    Claim(usize),
    Complete(usize),
    Snooze(usize, i64),
    Delete(usize),
}

#[derive(Clone, Copy, Debug)]
struct Nag {
    every: i64,
    max: u32,
}

fn any_step() -> impl Strategy<Value = Step> {
    let index = || 0..8_usize;
    let nag = (1..6_i64, 1..4_u32).prop_map(|(every, max)| Nag { every, max });
    let create = (
        -30..10_i64,
        any::<bool>(),
        prop::option::of(nag),
        any::<bool>(),
    )
        .prop_map(|(due_in, is_daily, nag, is_pushed)| Step::Create {
            due_in,
            is_daily,
            nag,
            is_pushed,
        });
    prop_oneof![
        2 => create,
        2 => (1..20_i64).prop_map(Step::Wait),
        2 => any::<bool>().prop_map(|marks_fired| Step::Check { marks_fired }),
        2 => index().prop_map(Step::Claim),
        1 => index().prop_map(Step::Complete),
        1 => (index(), 1..40_i64).prop_map(|(index, hours)| Step::Snooze(index, hours)),
        1 => index().prop_map(Step::Delete),
    ]
}

/// The model of one tickler. Its times are hours after [`NOW`].
#[derive(Clone, Debug, Default)]
struct Entry {
    id: TicklerId,
    due: i64,
    /// The slot, if this is an occurrence of a daily series.
    slot: Option<i64>,
    nag: Option<Nag>,
    is_pushed: bool,
    is_done: bool,
    last_fire: Option<i64>,
    nag_fires: u32,
}

impl Entry {
    fn is_ready(&self, now: i64) -> bool {
        let may_fire = match (self.nag, self.last_fire) {
            (Some(nag), _) if self.nag_fires >= nag.max => false,
            (Some(nag), Some(last)) => now >= last + nag.every,
            (_, last) => last.is_none(),
        };
        !self.is_done && self.due <= now && may_fire
    }

    fn fire(&mut self, now: i64) {
        self.last_fire = Some(now);
        self.nag_fires += u32::from(self.nag.is_some());
    }
}

fn instant(hour: i64) -> Timestamp {
    at(NOW) + SignedDuration::from_hours(hour)
}

/// A real store and its model, which take each step together.
struct Pair {
    machine: Machine,
    model: Vec<Entry>,
    now: i64,
}

impl Pair {
    fn take(&mut self, step: Step) {
        let count = self.model.len();
        match step {
            Step::Create {
                due_in,
                is_daily,
                nag,
                is_pushed,
            } => {
                let due = self.now + due_in;
                self.create(Entry {
                    due,
                    // A series that keeps time has a simulation of its own.
                    slot: (is_daily && !is_pushed && nag.is_none()).then_some(due),
                    nag,
                    is_pushed,
                    ..Entry::default()
                });
            }
            Step::Wait(hours) => {
                self.now += hours;
                self.machine.context.clock.now = instant(self.now);
            }
            Step::Check { marks_fired } => self.check(marks_fired),
            Step::Claim(index) if index < count => self.claim(index),
            Step::Complete(index) if index < count => self.complete(index),
            Step::Snooze(index, hours) if index < count => self.snooze(index, hours),
            Step::Delete(index) if index < count => {
                self.machine.delete(&self.model.remove(index).id).unwrap();
            }
            _ => {}
        }
    }

    fn create(&mut self, mut entry: Entry) {
        let mut details = DetailArgs {
            title: Some("t".to_owned()),
            due: Some(format_instant(instant(entry.due))),
            tz: Some("UTC".to_owned()),
            notify: entry.is_pushed.then(|| "telegram:dave".to_owned()),
            ..DetailArgs::default()
        };
        details.recur.shorthand = entry.slot.map(|_| "daily".to_owned());
        details.nag.every = entry.nag.map(|nag| format!("{}h", nag.every));
        details.nag.max = entry.nag.map(|nag| nag.max.into());
        entry.id = self.machine.create(&details).unwrap().ticklers.remove(0).id;
        self.model.push(entry);
    }

    fn check(&mut self, marks_fired: bool) {
        let request = Check {
            marks_fired,
            ..Check::default()
        };
        let reply = check(&self.machine.context, &request, None).unwrap();
        let mut ready: Vec<&mut Entry> = self
            .model
            .iter_mut()
            .filter(|entry| !entry.is_pushed && entry.is_ready(self.now))
            .collect();
        ready.sort_by_key(|entry| entry.due);
        let shown: Vec<&TicklerId> = reply.ticklers.iter().map(|tickler| &tickler.id).collect();
        let expected: Vec<&TicklerId> = ready.iter().map(|entry| &entry.id).collect();
        assert_eq!(shown, expected);
        for entry in ready {
            if marks_fired && entry.nag.is_some() {
                entry.fire(self.now);
            }
        }
    }

    fn claim(&mut self, index: usize) {
        let entry = &mut self.model[index];
        let reply = mark_sent(
            &self.machine.context,
            &entry.id,
            entry.last_fire.map(instant),
        )
        .unwrap();
        let is_won = reply.boxed().exit_status() == ExitStatus::Success;
        assert_eq!(is_won, entry.is_pushed && entry.is_ready(self.now));
        if is_won {
            entry.fire(self.now);
        }
    }

    fn complete(&mut self, index: usize) {
        let entry = self.model[index].clone();
        let reply = self.machine.complete(&entry.id).unwrap();
        self.model[index].is_done = true;
        if !entry.is_done
            && let Some(slot) = entry.slot
        {
            let due = (1..)
                .map(|days| slot + 24 * days)
                .find(|&next| next > self.now)
                .unwrap();
            self.model.push(Entry {
                id: reply.ticklers[1].id.clone(),
                due,
                slot: Some(due),
                last_fire: None,
                nag_fires: 0,
                ..entry
            });
        }
    }

    fn snooze(&mut self, index: usize, hours: i64) {
        let entry = &mut self.model[index];
        let result = self.machine.snooze(&entry.id, &format!("{hours}h"));
        let is_finished_occurrence = entry.is_done && entry.slot.is_some();
        assert_eq!(result.is_err(), is_finished_occurrence);
        if result.is_ok() {
            entry.due = entry.due.max(self.now) + hours;
            entry.is_done = false;
            entry.last_fire = None;
        }
    }

    fn assert_agreement(&self) {
        let stored = self.machine.all();
        assert_eq!(stored.len(), self.model.len());
        for (tickler, entry) in stored.iter().zip(&self.model) {
            assert_eq!(tickler.id, entry.id);
            assert_eq!(tickler.due(), instant(entry.due));
            assert_eq!(tickler.is_pending(), !entry.is_done);
            assert_eq!(tickler.progress.fires.last_at, entry.last_fire.map(instant));
            assert_eq!(tickler.progress.fires.nag_count, entry.nag_fires);
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn the_store_follows_the_model(steps in prop::collection::vec(any_step(), 10..50)) {
        let mut pair = Pair {
            machine: Machine::new(),
            model: Vec::new(),
            now: 0,
        };
        for step in steps {
            pair.take(step);
            pair.assert_agreement();
        }
    }
}

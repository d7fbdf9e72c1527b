//! Sequences of operations on a real store, against a model that counts in whole hours.

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;

use super::request::{Check, Details, Nag, Recur, Snooze};
use super::scratch::{Machine, finishing, targets};
use super::*;
use crate::store::Follower;
use crate::testing::{NOW, at, seeded};
use crate::time::stamp;

#[derive(Clone, Debug)]
enum Step {
    Create { due: i64, daily: bool, nag: Option<(i64, u32)>, pushed: bool },
    Wait(i64),
    Check { mark_fired: bool },
    Claim(usize),
    Complete(usize),
    Snooze(usize, i64),
    Delete(usize),
}

fn any_step() -> impl Strategy<Value = Step> {
    let (which, nag) = (0..8_usize, prop::option::of((1..6_i64, 1..4_u32)));
    prop_oneof![
        2 => (-30..10_i64, any::<bool>(), nag, any::<bool>()).prop_map(|(due, daily, nag, pushed)| Step::Create { due, daily, nag, pushed }),
        2 => (1..20_i64).prop_map(Step::Wait),
        2 => any::<bool>().prop_map(|mark_fired| Step::Check { mark_fired }),
        2 => which.clone().prop_map(Step::Claim),
        1 => which.clone().prop_map(Step::Complete),
        1 => (which.clone(), 1..40_i64).prop_map(|(which, hours)| Step::Snooze(which, hours)),
        1 => which.prop_map(Step::Delete),
    ]
}

#[derive(Clone, Debug, Default)]
struct Entry {
    id: String,
    due: i64,
    /// Of a daily series.
    slot: Option<i64>,
    nag: Option<(i64, u32)>,
    pushed: bool,
    done: bool,
    fired: Option<i64>,
    fires: u32,
}

impl Entry {
    fn is_ready(&self, now: i64) -> bool {
        let has_more_to_say = match self.nag {
            Some((every, max)) => self.fires < max && self.fired.is_none_or(|fired| now >= fired + every),
            None => self.fired.is_none(),
        };
        !self.done && self.due <= now && has_more_to_say
    }

    fn fire(&mut self, now: i64) {
        self.fired = Some(now);
        self.fires += u32::from(self.nag.is_some());
    }
}

fn instant(hour: i64) -> Timestamp {
    at(NOW) + SignedDuration::from_hours(hour)
}

fn details(due: i64, daily: bool, nag: Option<(i64, u32)>, pushed: bool) -> Details {
    Details {
        title: Some("t".to_owned()),
        due: Some(stamp(instant(due))),
        tz: Some("UTC".to_owned()),
        notify: pushed.then(|| "telegram:dave".to_owned()),
        recur: Recur { shorthand: daily.then(|| "daily".to_owned()), ..Default::default() },
        nag: Nag { every: nag.map(|(every, _)| format!("{every}h")), max: nag.map(|(_, max)| max.into()) },
        ..Details::default()
    }
}

fn take(step: Step, context: &Context, follower: &mut Follower, model: &mut Vec<Entry>, now: i64) {
    match step {
        Step::Create { due, daily, nag, pushed } => {
            let due = now + due;
            let id = create(context, &details(due, daily, nag, pushed)).unwrap().ticklers.remove(0).id;
            model.push(Entry { id, due, slot: daily.then_some(due), nag, pushed, ..Entry::default() });
        }
        Step::Check { mark_fired } => {
            let reply =
                check(context, follower, &Check { mark_fired: Some(mark_fired), ..Check::default() }, None)
                    .unwrap();
            let mut due: Vec<&mut Entry> =
                model.iter_mut().filter(|entry| !entry.pushed && entry.is_ready(now)).collect();
            due.sort_by_key(|entry| entry.due);
            assert!(reply.ticklers.iter().map(|tickler| &tickler.id).eq(due.iter().map(|entry| &entry.id)));
            due.into_iter()
                .filter(|entry| mark_fired && entry.nag.is_some())
                .for_each(|entry| entry.fire(now));
        }
        Step::Claim(which) if which < model.len() => {
            let entry = &mut model[which];
            let token = entry.fired.map(|hour| stamp(instant(hour))).unwrap_or_default();
            let is_won = claim(context, &entry.id, &token).unwrap().verdict() == Verdict::Success;
            assert_eq!(is_won, entry.pushed && entry.is_ready(now));
            if is_won {
                entry.fire(now);
            }
        }
        Step::Complete(which) if which < model.len() => {
            let (reply, entry) =
                (complete(context, &finishing(&model[which].id)).unwrap(), model[which].clone());
            model[which].done = true;
            if let Some(slot) = entry.slot.filter(|_| !entry.done) {
                let due = (1..).map(|days| slot + 24 * days).find(|&next| next > now).unwrap();
                model.push(Entry {
                    id: reply.ticklers[1].id.clone(),
                    due,
                    slot: Some(due),
                    fired: None,
                    fires: 0,
                    ..entry
                });
            }
        }
        Step::Snooze(which, hours) if which < model.len() => {
            let entry = &mut model[which];
            let request = Snooze {
                targets: targets(&entry.id),
                duration: Some(format!("{hours}h")),
                ..Snooze::default()
            };
            let is_allowed = !(entry.done && entry.slot.is_some());
            assert_eq!(snooze(context, &request).is_ok(), is_allowed);
            if is_allowed {
                (entry.due, entry.done, entry.fired) = (entry.due.max(now) + hours, false, None);
            }
        }
        Step::Delete(which) if which < model.len() => {
            drop(delete(context, &targets(&model.remove(which).id)).unwrap())
        }
        _ => {}
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn the_store_follows_the_model(steps in prop::collection::vec(any_step(), 10..50)) {
        let mut machine = Machine::new();
        let (mut model, mut follower, mut now) = (Vec::new(), Follower::default(), 0);
        for step in steps {
            if let Step::Wait(hours) = step {
                now += hours;
                machine.context.clock.now = instant(now);
            }
            take(step, &machine.context, &mut follower, &mut model, now);
            let stored = machine.all();
            let stored: Vec<_> = stored.iter().map(|t| (&t.id, t.due, !t.is_pending(), t.last_fired_at.map(|last| last.at()), t.nag_fire_count)).collect();
            let modelled: Vec<_> = model.iter().map(|e| (&e.id, instant(e.due), e.done, e.fired.map(instant), e.fires)).collect();
            prop_assert_eq!(stored, modelled);
        }
    }
}

//! Three machines and an app on one list, which crashes and loses replies.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::SignedDuration;
use proptest::prelude::*;

use super::{Sync, sync_with};
use crate::caldav::{List, Written};
use crate::model::tickler::Tickler;
use crate::ops::scratch::{Act, Machine, any_act};
use crate::support::digest::hash;
use crate::support::error::Parsed;
use crate::testing::{NOW, at, seeded};

#[derive(Default)]
struct Memory {
    files: RefCell<BTreeMap<String, String>>,
    /// After so many writes the connection breaks, and whether the last of them was carried out.
    breaks_after: Cell<Option<(usize, bool)>>,
}

impl List for Memory {
    fn versions(&self) -> Parsed<Option<BTreeMap<String, String>>> {
        Ok(Some(self.files.borrow().iter().map(|(name, text)| (name.clone(), hash(text))).collect()))
    }

    fn create(&self) -> Parsed<()> {
        Ok(())
    }

    fn fetch(&self, names: &[&str]) -> Parsed<HashMap<String, String>> {
        Ok(names.iter().map(|&name| (name.to_owned(), self.files.borrow()[name].clone())).collect())
    }

    fn write(&self, name: &str, text: Option<&str>, etag: Option<&str>) -> Parsed<Written> {
        let (breaks, mut files) = (self.breaks_after.get(), self.files.borrow_mut());
        self.breaks_after.set(breaks.map(|(left, arrives)| (left.saturating_sub(1), arrives)));
        if files.get(name).map(|text| hash(text)).as_deref() != etag {
            return Ok(Written::Raced);
        }
        if breaks != Some((0, false)) {
            _ = match text {
                Some(text) => files.insert(name.to_owned(), text.to_owned()),
                None => files.remove(name),
            };
        }
        if matches!(breaks, Some((0, _))) {
            Err("cut off".to_owned())
        } else {
            Ok(Written::Done(text.map(hash)))
        }
    }
}

impl Memory {
    fn sync(&self, machine: &Machine) -> bool {
        sync_with(&machine.context, self, "list", &Sync { force: true, ..Sync::default() }, &|_, _| {})
            .is_ok()
    }

    fn edit(&self, which: usize, from: &str, to: &str) {
        let mut files = self.files.borrow_mut();
        let which = which % files.len().max(1);
        files.values_mut().skip(which).take(1).for_each(|text| *text = text.replacen(from, to, 1));
    }
}

#[derive(Clone, Debug)]
enum Step {
    Act(usize, Act),
    Sync(usize, Option<(usize, bool)>),
    LoseState(usize),
    App(usize, &'static str, &'static str),
}

fn any_step() -> impl Strategy<Value = Step> {
    let edits = vec![
        ("STATUS:NEEDS-ACTION", "STATUS:COMPLETED"),
        ("SUMMARY:", "SUMMARY:app "),
        ("DUE:2026", "DUE:2027"),
        ("X-TICKLER:", "X-OTHER:"),
    ];
    prop_oneof![
        10 => (0..3_usize, any_act()).prop_map(|(machine, act)| Step::Act(machine, act)),
        10 => (0..3_usize, prop::option::weighted(0.3, (0..3_usize, any::<bool>()))).prop_map(|(machine, cut)| Step::Sync(machine, cut)),
        1 => (0..3_usize).prop_map(Step::LoseState),
        3 => (0..9_usize, prop::sample::select(edits)).prop_map(|(which, (from, to))| Step::App(which, from, to)),
    ]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn three_machines_and_an_app_end_with_the_same_ticklers(steps in prop::collection::vec(any_step(), 15..60)) {
        let (mut machines, list) = ([Machine::new(), Machine::new(), Machine::new()], Memory::default());
        let (mut made, mut deleted) = (HashSet::new(), HashSet::new());
        for (minutes, step) in (1..).zip(steps) {
            machines.iter_mut().for_each(|it| it.context.clock.now = at(NOW) + SignedDuration::from_mins(50 * minutes));
            match step {
                Step::Act(which, act) => {
                    let ids = |machine: &Machine| machine.all().into_iter().map(|it| it.id).collect::<HashSet<_>>();
                    let before = ids(&machines[which]);
                    machines[which].act(act);
                    let after = ids(&machines[which]);
                    deleted.extend(before.difference(&after).cloned());
                    made.extend(after);
                }
                Step::Sync(which, cut) => {
                    list.breaks_after.set(cut);
                    prop_assert!(list.sync(&machines[which]) || cut.is_some());
                }
                Step::LoseState(which) => machines[which].context.store.side_file(".sync.json").remove(),
                Step::App(which, from, to) => list.edit(which, from, to),
            }
        }
        list.breaks_after.set(None);
        for machine in machines.iter().cycle().take(9) {
            prop_assert!(list.sync(machine));
        }
        let settled = list.files.borrow().clone();
        for machine in &machines {
            machine.assert_invariants();
            prop_assert_eq!(machine.contents(Tickler::is_pending), machines[0].contents(Tickler::is_pending));
            prop_assert!(list.sync(machine) && *list.files.borrow() == settled);
        }
        let kept: HashSet<String> = machines.iter().flat_map(Machine::all).map(|it| it.id).collect();
        prop_assert!(made.difference(&deleted).all(|id| kept.contains(id)));
    }
}

#[test]
fn each_apps_way_of_completing_its_own_series() {
    let task =
        |lines: &str| format!("BEGIN:VTODO\nUID:r@app\nSUMMARY:t\n{}\nEND:VTODO\n", lines.replace(' ', "\n"));
    let weekly = |day: &str| task(&format!("RRULE:FREQ=WEEKLY DUE:202701{day}T090000Z"));
    let thunderbird = weekly("04") + &task("RECURRENCE-ID:20270104T090000Z STATUS:COMPLETED");
    let simple = task("RRULE:FREQ=WEEKLY DUE:20270104T090000Z PERCENT-COMPLETE:100");
    for completed in [weekly("11"), thunderbird, simple] {
        let (machines, list) = ([Machine::new(), Machine::new()], Memory::default());
        let put = |tasks: &str| {
            list.files
                .borrow_mut()
                .insert("r.ics".to_owned(), format!("BEGIN:VCALENDAR\n{tasks}END:VCALENDAR\n"))
        };
        let pending_after_sync = || {
            assert!(machines.iter().cycle().take(4).all(|machine| list.sync(machine)));
            let all = machines.iter().flat_map(Machine::all).filter(Tickler::is_pending);
            all.map(|it| it.due.strftime("%d").to_string()).collect::<Vec<_>>()
        };
        put(&weekly("04"));
        assert_eq!(pending_after_sync(), ["04", "04"]);
        put(&completed);
        assert_eq!(pending_after_sync(), ["11", "11"], "{completed}");
        let next = machines[0].all().into_iter().find(Tickler::is_pending).unwrap();
        crate::ops::complete(&machines[0].context, &crate::ops::scratch::finishing(&next.id)).unwrap();
        assert_eq!(pending_after_sync(), ["18", "18"], "{completed}");
        let files = list.files.borrow().clone();
        assert!(
            files.len() == 1
                && files["r.ics"].contains("RRULE:FREQ=WEEKLY")
                && files["r.ics"].contains("DUE:20270118")
        );
        machines[0].act(Act::Undo);
        assert_eq!(pending_after_sync(), ["11", "11"], "{completed}");
    }
}

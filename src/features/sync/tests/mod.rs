//! Three machines and an app on one list, whose connection breaks.

mod against_one_store;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};

use proptest::prelude::*;

use crate::features::sync::list::{List, ListResult, WriteOutcome};
use crate::features::sync::round::{SyncRequest, sync_with};
use crate::model::Tickler;
use crate::testing::machine::{Machine, UserAction, any_action};
use crate::testing::seeded;
use crate::util::digest::hash;
use crate::util::http::HttpError;

/// A list in memory. A file's ETag is its hash.
#[derive(Default)]
struct MemoryList {
    files: RefCell<BTreeMap<String, String>>,
    outage: Cell<Option<Outage>>,
}

/// A connection that is going to break.
#[derive(Clone, Copy, Debug)]
struct Outage {
    writes_left: usize,
    /// Whether the server carries out the write whose response is lost.
    last_write_arrives: bool,
}

impl List for MemoryList {
    fn versions(&self) -> ListResult<Option<BTreeMap<String, String>>> {
        let files = self.files.borrow();
        let versions = files.iter().map(|(name, text)| (name.clone(), hash(text)));
        Ok(Some(versions.collect()))
    }

    fn create(&self) -> ListResult<()> {
        Ok(())
    }

    fn fetch(&self, names: &[&str]) -> ListResult<HashMap<String, String>> {
        let files = self.files.borrow();
        let texts = names
            .iter()
            .map(|&name| (name.to_owned(), files[name].clone()));
        Ok(texts.collect())
    }

    fn write(
        &self,
        name: &str,
        text: Option<&str>,
        etag: Option<&str>,
    ) -> ListResult<WriteOutcome> {
        let outage = self.outage.get().filter(|outage| outage.writes_left == 0);
        if let Some(mut coming) = self.outage.get() {
            coming.writes_left = coming.writes_left.saturating_sub(1);
            self.outage.set(Some(coming));
        }
        let mut files = self.files.borrow_mut();
        if files.get(name).map(|text| hash(text)).as_deref() != etag {
            return Ok(WriteOutcome::LostRace);
        }
        if outage.is_none_or(|outage| outage.last_write_arrives) {
            match text {
                Some(text) => files.insert(name.to_owned(), text.to_owned()),
                None => files.remove(name),
            };
        }
        match outage {
            Some(_) => Err(HttpError::CutOff("cut off".to_owned()).into()),
            None => Ok(WriteOutcome::Done(text.map(hash))),
        }
    }
}

fn uid_in(text: &str) -> Option<String> {
    text.lines()
        .find_map(|line| line.strip_prefix("UID:"))
        .map(str::to_owned)
}

impl MemoryList {
    /// Returns whether the sync went through.
    fn sync(&self, machine: &Machine) -> bool {
        let request = SyncRequest {
            force: true,
            ..SyncRequest::default()
        };
        sync_with(&machine.context, self, "list", request).is_ok()
    }

    /// Returns the UID of the task that was deleted.
    fn delete_in_app(&self, index: usize) -> Option<String> {
        let mut files = self.files.borrow_mut();
        let name = files.keys().cycle().nth(index)?.clone();
        files.remove(&name).as_deref().and_then(uid_in)
    }

    fn uids_missing_from(&self, backup: &BTreeMap<String, String>) -> Vec<String> {
        let kept: HashSet<String> = backup.values().filter_map(|text| uid_in(text)).collect();
        self.files
            .borrow()
            .values()
            .filter_map(|text| uid_in(text))
            .filter(|uid| !kept.contains(uid))
            .collect()
    }

    fn edit_in_app(&self, index: usize, from: &str, to: &str) {
        let mut files = self.files.borrow_mut();
        let index = index % files.len().max(1);
        if let Some(text) = files.values_mut().nth(index) {
            *text = text.replacen(from, to, 1);
        }
    }
}

/// Something that happens. Each `usize` picks a machine, or for the app a file.
#[derive(Clone, Debug)]
enum Step {
    Perform(usize, UserAction),
    Sync(usize, Option<Outage>),
    LoseState(usize),
    DeleteInApp(usize),
    /// One machine renames a tickler while the next completes it.
    EditMeetsCompletion(usize, usize),
    BackUpServer,
    RestoreServer,
    EditInApp(usize, (&'static str, &'static str)),
}

fn any_step() -> impl Strategy<Value = Step> {
    let machine = || 0..3_usize;
    let outage = (0..3_usize, any::<bool>()).prop_map(|(writes_left, last_write_arrives)| Outage {
        writes_left,
        last_write_arrives,
    });
    let outage = prop::option::weighted(0.3, outage);
    let edit = prop::sample::select(vec![
        ("STATUS:NEEDS-ACTION", "STATUS:COMPLETED"),
        ("SUMMARY:", "SUMMARY:app "),
        ("DUE:2026", "DUE:2027"),
        ("X-TICKLER:", "X-OTHER:"),
    ]);
    prop_oneof![
        10 => (machine(), any_action()).prop_map(|(index, action)| Step::Perform(index, action)),
        10 => (machine(), outage).prop_map(|(index, outage)| Step::Sync(index, outage)),
        1 => machine().prop_map(Step::LoseState),
        1 => (0..9_usize).prop_map(Step::DeleteInApp),
        2 => (machine(), 0..6_usize).prop_map(|(index, which)| Step::EditMeetsCompletion(index, which)),
        1 => Just(Step::BackUpServer),
        1 => Just(Step::RestoreServer),
        3 => (0..9_usize, edit).prop_map(|(index, edit)| Step::EditInApp(index, edit)),
    ]
}

fn ids(machine: &Machine) -> HashSet<String> {
    machine
        .all()
        .into_iter()
        .map(|tickler| tickler.id.to_string())
        .collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn three_machines_and_an_app_end_with_the_same_ticklers(
        steps in prop::collection::vec(any_step(), 15..60),
    ) {
        let mut machines = [Machine::new(), Machine::new(), Machine::new()];
        let list = MemoryList::default();
        let mut made = HashSet::new();
        let mut deleted = HashSet::new();
        let mut backup = None;
        for (number, step) in (1..).zip(steps) {
            for machine in &mut machines {
                machine.set_minute(50 * number);
            }
            match step {
                Step::Perform(index, action) => {
                    let before = ids(&machines[index]);
                    machines[index].perform(action);
                    let after = ids(&machines[index]);
                    deleted.extend(before.difference(&after).cloned());
                    made.extend(after);
                }
                Step::Sync(index, outage) => {
                    list.outage.set(outage);
                    prop_assert!(list.sync(&machines[index]) || outage.is_some());
                }
                Step::DeleteInApp(index) => deleted.extend(list.delete_in_app(index)),
                Step::EditMeetsCompletion(index, which) => {
                    machines[index].perform(UserAction::Rename(which, 9));
                    machines[(index + 1) % 3].perform(UserAction::Complete(which));
                }
                Step::BackUpServer => backup = Some(list.files.borrow().clone()),
                Step::RestoreServer => {
                    if let Some(backup) = &backup {
                        // A restore that shows in no task cannot be told from deletions, which the
                        // next check names.
                        deleted.extend(list.uids_missing_from(backup));
                        list.files.replace(backup.clone());
                    }
                }
                Step::LoseState(index) => {
                    let store = &machines[index].context.store;
                    store.side_file(".sync.json").remove();
                }
                Step::EditInApp(index, (from, to)) => list.edit_in_app(index, from, to),
            }
        }

        list.outage.set(None);
        for machine in machines.iter().cycle().take(9) {
            prop_assert!(list.sync(machine));
        }
        let settled = list.files.borrow().clone();
        let all = machines[0].contents(|_| true);
        for machine in &machines {
            machine.assert_invariants();
            prop_assert_eq!(&machine.contents(|_| true), &all);
            prop_assert!(list.sync(machine));
            prop_assert_eq!(&*list.files.borrow(), &settled);
        }
        let kept: HashSet<String> = machines.iter().flat_map(ids).collect();
        prop_assert!(made.difference(&deleted).all(|id| kept.contains(id)));
    }
}

/// Returns a task with `properties`, which are separated by spaces.
fn task(properties: &str) -> String {
    let lines = properties.replace(' ', "\n");
    format!("BEGIN:VTODO\nUID:r@app\nSUMMARY:t\n{lines}\nEND:VTODO\n")
}

fn weekly_task(day: &str) -> String {
    task(&format!("RRULE:FREQ=WEEKLY DUE:202701{day}T090000Z"))
}

#[test]
fn an_occurrence_that_an_app_ticks_and_unticks_is_reopened() {
    let mut machines = [Machine::new(), Machine::new()];
    let list = MemoryList::default();
    machines[0].perform(UserAction::Create {
        is_daily: true,
        key: None,
    });
    let original = machines[0].contents(Tickler::is_pending);
    for (minute, edit) in (1..).zip([
        ("", ""),
        ("NEEDS-ACTION", "COMPLETED"),
        ("STATUS:COMPLETED", "STATUS:NEEDS-ACTION"),
    ]) {
        for text in list.files.borrow_mut().values_mut() {
            *text = text.replace(edit.0, edit.1);
        }
        for machine in &mut machines {
            machine.set_minute(minute);
            assert!(list.sync(machine));
        }
    }
    for machine in &machines {
        assert_eq!(machine.contents(|_| true), original);
    }
    assert_eq!(list.files.borrow().len(), 1);
}

#[test]
fn each_apps_way_of_completing_its_own_series() {
    let moved_on = weekly_task("11");
    let with_exception =
        weekly_task("04") + &task("RECURRENCE-ID:20270104T090000Z STATUS:COMPLETED");
    let marked_complete = task("RRULE:FREQ=WEEKLY DUE:20270104T090000Z PERCENT-COMPLETE:100");
    for completed in [moved_on, with_exception, marked_complete] {
        let machines = [Machine::new(), Machine::new()];
        let list = MemoryList::default();
        let save_in_app = |tasks: &str| {
            let calendar = format!("BEGIN:VCALENDAR\n{tasks}END:VCALENDAR\n");
            list.files.borrow_mut().insert("r.ics".to_owned(), calendar);
        };
        let pending_days_after_sync = || -> Vec<String> {
            for machine in machines.iter().cycle().take(4) {
                assert!(list.sync(machine));
            }
            machines
                .iter()
                .flat_map(|machine| machine.contents(Tickler::is_pending))
                .map(|tickler| tickler.due().instant().unwrap().strftime("%d").to_string())
                .collect()
        };
        save_in_app(&weekly_task("04"));
        assert_eq!(pending_days_after_sync(), ["04", "04"]);
        save_in_app(&completed);
        assert_eq!(pending_days_after_sync(), ["11", "11"], "{completed}");

        let next = machines[0].contents(Tickler::is_pending).remove(0);
        machines[0].complete(&next.id).unwrap();
        assert_eq!(pending_days_after_sync(), ["18", "18"], "{completed}");
        let files = list.files.borrow().clone();
        assert_eq!(files.len(), 1);
        assert!(files["r.ics"].contains("RRULE:FREQ=WEEKLY"));
        assert!(files["r.ics"].contains("DUE:20270118"));

        machines[0].perform(UserAction::Undo);
        assert_eq!(pending_days_after_sync(), ["11", "11"], "{completed}");
    }
}

//! Decides each record from ours, theirs and what was last agreed. It touches no network.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::SignedDuration;

use super::state::State;
use crate::formats::ical::synced::{Task, file_name};
use crate::model::reconcile::{agree, reconcile};
use crate::model::tickler::{Passage, Tickler};
use crate::ops::complete::keep_series_going;
use crate::store::{Transaction, record};
use crate::support::error::{Error, Result};
use crate::time::Clock;

const FINISHED_STAY: SignedDuration = SignedDuration::from_hours(30 * 24);

pub struct Push {
    pub name: String,
    /// `None` deletes the file.
    pub record: Option<Tickler>,
    is_new: bool,
}

impl Push {
    pub fn change(&self) -> (Option<()>, Option<()>) {
        ((!self.is_new).then_some(()), self.record.as_ref().map(drop))
    }
}

pub struct Settled {
    pub pushes: Vec<Push>,
    pub notes: Vec<String>,
}

/// By UID.
type Records = BTreeMap<String, Tickler>;

#[derive(Default)]
struct Theirs {
    records: Records,
    /// The file of each UID.
    names: HashMap<String, String>,
    /// UIDs whose file cannot be read.
    held: BTreeSet<String>,
    finished_by_app: Vec<String>,
}

fn is_old(tickler: &Tickler, clock: &Clock) -> bool {
    !tickler.is_pending() && clock.since(tickler.finished_at()) > FINISHED_STAY
}

/// Of an app's series, which is one task, the occurrence that is pending or was last.
fn ours(transaction: &Transaction, archived: &[String]) -> Records {
    let mut records = Records::new();
    let rank = |it: &Tickler| (it.is_pending(), it.slot_instant());
    for tickler in
        transaction.document().ticklers.iter().chain(archived.iter().filter_map(|id| transaction.get(id)))
    {
        if records.get(tickler.task_uid()).is_none_or(|other| rank(other) < rank(tickler)) {
            records.insert(tickler.task_uid().to_owned(), tickler.clone());
        }
    }
    records
}

fn theirs(state: &mut State, before: &BTreeMap<String, String>, ours: &Records, clock: &Clock) -> Theirs {
    let mut theirs = Theirs::default();
    for (name, file) in &mut state.files {
        let mut record = file.uid.as_ref().and_then(|uid| state.agreed.get(uid)).cloned();
        if before.contains_key(name) || file.flaw.is_some() || record.is_none() {
            let read =
                Task::parse(&file.text, clock).and_then(|task| match theirs.names.contains_key(&task.uid) {
                    true => Err("second files for one task".to_owned()),
                    false => Ok(task),
                });
            file.flaw = read.as_ref().err().cloned();
            let Ok(task) = read else {
                theirs.held.extend(file.uid.clone().filter(|uid| !theirs.names.contains_key(uid)));
                continue;
            };
            let earlier = before.get(name).and_then(|text| Task::parse(text, clock).ok());
            let reading =
                task.read(state.agreed.get(&task.uid).or(ours.get(&task.uid)), earlier.as_ref(), clock);
            theirs.finished_by_app.extend(reading.was_finished_by_app.then(|| reading.tickler.id.clone()));
            (file.uid, file.needs_rewrite, record) =
                (Some(task.uid), reading.needs_rewrite, Some(reading.tickler));
        }
        if let Some((uid, record)) = file.uid.clone().zip(record) {
            theirs.names.insert(uid.clone(), name.clone());
            theirs.records.insert(uid, record);
        }
    }
    theirs
}

/// Leaves `state.agreed` at what the list says, all of which the store has then taken in.
pub fn settle(
    transaction: &mut Transaction,
    state: &mut State,
    before: &BTreeMap<String, String>,
    clock: &Clock,
    force: bool,
) -> Result<Settled> {
    transaction.among_equals();
    let mut our_records = ours(transaction, &[]);
    let mut theirs = theirs(state, before, &our_records, clock);
    theirs.held.extend(transaction.document().unusable.iter().filter_map(|record| record.id()));
    let mut archived = Vec::new();
    if theirs.records.keys().any(|uid| !our_records.contains_key(uid)) {
        archived = transaction.consult_archive(|it| theirs.records.contains_key(it.task_uid()))?;
        our_records = ours(transaction, &archived);
    }
    let families: HashMap<&str, &Tickler> =
        our_records.values().filter_map(|it| Some((it.series_id.as_deref()?, it))).collect();
    let (mut gone_there, mut gone_here, mut to_continue) =
        (Vec::new(), Vec::new(), theirs.finished_by_app.clone());
    let uids: BTreeSet<&String> =
        our_records.keys().chain(theirs.records.keys()).filter(|uid| !theirs.held.contains(*uid)).collect();
    for uid in uids {
        let (our, their) = (our_records.get(uid), theirs.records.get(uid));
        let arrived = state.sent.get(uid).filter(|sent| their.is_some_and(|their| agree(sent, their)));
        let base = arrived.or(state.agreed.get(uid));
        let is_as_agreed =
            |side: &Tickler| base.is_some_and(|base| base == side || base.content() == side.content());
        let was_deleted = |their: &Tickler| {
            transaction.get(&their.id).is_none()
                && transaction.document().deleted.time_of(&their.id).is_some()
        };
        match (our, their) {
            (Some(our), Some(their)) if agree(our, their) => {}
            (None, Some(their)) if is_as_agreed(their) && was_deleted(their) => gone_here.push(their),
            // The series was ended here, and its earlier occurrences remain.
            (Some(our), Some(their)) if !our.is_pending() && is_as_agreed(their) && was_deleted(their) => {
                gone_here.push(their)
            }
            (None, Some(their)) => {
                let mut new = their.clone();
                new.arrive(
                    Passage::Sync,
                    their.series_id.as_deref().and_then(|series| families.get(series).copied()),
                );
                transaction.adopt(new);
            }
            (Some(our), Some(their)) => {
                // A store that was restored from a backup has changed nothing.
                let is_restored = base.is_some_and(|base| {
                    base.id == our.id
                        && our.updated_at < base.updated_at
                        && our.last_change() < base.last_change()
                });
                let fields = reconcile(if is_restored { Some(our) } else { base }, our, their);
                let merged = record::read_members(fields, clock).unwrap_or_else(|_| their.clone());
                to_continue.extend((merged.superseded && our.is_pending()).then(|| merged.id.clone()));
                replace(transaction, our, merged, clock);
            }
            (Some(our), None) if base.is_some() && !our.is_pending() => _ = state.retired.insert(uid.clone()),
            (Some(our), None) if is_as_agreed(our) => gone_there.push(our),
            (_, None) => {}
        }
    }
    if !force {
        guard("here", &gone_there, &our_records)?;
        guard("on the server", &gone_here, &theirs.records)?;
    }
    transaction.follow_removal(&gone_there.iter().map(|it| it.id.clone()).collect::<Vec<_>>());
    let mut notes = transaction.uphold_invariants();
    to_continue.iter().for_each(|id| keep_series_going(transaction, id, clock));
    notes.extend(transaction.uphold_invariants());
    let doomed: BTreeSet<String> = gone_here.iter().map(|it| it.task_uid().to_owned()).collect();
    let pushes = pushes(state, &ours(transaction, &archived), &theirs, &doomed, clock);
    state.agreed.retain(|uid, _| theirs.held.contains(uid));
    state.agreed.extend(theirs.records);
    Ok(Settled { pushes, notes })
}

/// Puts `merged` in the place of `our`, which may be another occurrence of an app's series.
fn replace(transaction: &mut Transaction, our: &Tickler, mut merged: Tickler, clock: &Clock) {
    merged.came_by = None;
    merged.arrive(Passage::Sync, Some(our));
    merged.imported_at = our.imported_at;
    if merged.id != our.id && our.is_pending() {
        if merged.series.is_some() && merged.slot_instant() > our.slot_instant() {
            let mut passed = our.clone();
            passed.finish(clock.now);
            transaction.put(passed);
        } else {
            transaction.follow_removal(std::slice::from_ref(&our.id));
        }
    }
    if !agree(our, &merged) {
        transaction.adopt(merged);
    }
}

fn guard(side: &str, doomed: &[&Tickler], all: &Records) -> Result<()> {
    let count = doomed.iter().filter(|it| it.is_pending()).count();
    let of = all.values().filter(|it| it.is_pending()).count();
    if (count > 10 && count * 3 > of) || (count > 2 && count == of) {
        let mend = "If that is meant, run `tickler sync --force`; to keep them, remove the file that ends in .sync.json beside the store, and sync";
        return Err(Error::Stopped(format!(
            "sync stopped: it would delete {count} of the {of} pending ticklers {side}. {mend}"
        )));
    }
    Ok(())
}

/// Deletions come first, then pending ticklers: if the rest is cut off, no series looks ended or doubled.
fn pushes(
    state: &mut State,
    ours: &Records,
    theirs: &Theirs,
    doomed: &BTreeSet<String>,
    clock: &Clock,
) -> Vec<Push> {
    state.retired.retain(|uid| ours.get(uid).is_some_and(|our| !our.is_pending() && !is_old(our, clock)));
    let deletion =
        |uid: &String| Some(Push { name: theirs.names.get(uid)?.clone(), record: None, is_new: false });
    let mut pushes: Vec<Push> = doomed.iter().filter_map(deletion).collect();
    for (uid, our) in ours.iter().filter(|(uid, _)| !theirs.held.contains(*uid) && !doomed.contains(*uid)) {
        let record = || Some(our.clone());
        match theirs.records.get(uid).zip(theirs.names.get(uid)) {
            Some((their, _)) if is_old(our, clock) && !their.is_pending() => pushes.extend(deletion(uid)),
            Some((their, name)) if !agree(our, their) || state.files[name].needs_rewrite => {
                pushes.push(Push { name: name.clone(), record: record(), is_new: false });
            }
            None if !is_old(our, clock) && !state.retired.contains(uid) => {
                pushes.push(Push { name: file_name(uid), record: record(), is_new: true });
            }
            _ => {}
        }
    }
    state.retired.extend(doomed.iter().filter(|uid| ours.contains_key(*uid)).cloned());
    pushes.sort_by_key(|push| push.record.as_ref().map(|record| record.status));
    pushes
}

//! Tests the conditions that ticklers wait for. Any number of watchers share the work.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::thread::JoinHandle;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Context;
use crate::conditions::{Condition, Finding};
use crate::model::change::Via;
use crate::model::tickler::Tickler;
use crate::store::{SideFile, Snapshot};
use crate::support::digest::hash;
use crate::support::error::{Parsed, Result};
use crate::time::{Clock, Stamp};

const MOST_AT_ONCE: usize = 32;
const HEARTBEAT: SignedDuration = SignedDuration::from_mins(5);
/// With no heartbeat for this long, nothing is taken to be testing.
const SILENCE: SignedDuration = SignedDuration::from_mins(20);

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct State {
    /// When a tester last ran, whether or not it had anything to test.
    heartbeat: Option<Timestamp>,
    /// Both by [`key_of`].
    tested: BTreeMap<String, Timestamp>,
    faults: BTreeMap<String, String>,
}

fn state_file(context: &Context) -> SideFile {
    context.store.side_file(".conditions.json")
}

fn key_of(tickler: &Tickler) -> String {
    hash(&format!("{} {}", tickler.id, tickler.when.as_deref().unwrap_or_default()))
}

/// Its condition and its folder, if this machine set the one and its deadline is still to come.
fn awaited<'a>(tickler: &'a Tickler, clock: &Clock) -> Option<(&'a str, &'a Path)> {
    Some((
        tickler.open_condition().filter(|_| tickler.due > clock.now)?,
        Path::new(tickler.when_folder.as_deref()?),
    ))
}

/// A time that a wrong clock left holds nothing back.
fn has_passed(span: SignedDuration, since: Option<Timestamp>, clock: &Clock) -> bool {
    since.is_none_or(|since| clock.since(since).abs() >= span)
}

#[derive(Default)]
pub struct Tester {
    running: HashMap<String, (Tickler, JoinHandle<Parsed<Finding>>)>,
    /// Spares an idle watcher the reading of the state at every tick.
    last_look: Option<Timestamp>,
}

impl Tester {
    pub fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }

    /// Starts the tests whose time has come. It waits for none.
    pub fn start(&mut self, context: &Context, snapshot: &Snapshot) -> Result<()> {
        let clock = &context.clock;
        if snapshot.passage.is_unsaved {
            let mut transaction = context.begin()?;
            transaction.touch();
            transaction.commit(Via::Tickler, "deadline", &mut [])?;
        }
        let read = |tickler| {
            awaited(tickler, clock)
                .map(|(text, folder)| (tickler, Condition::read(text, folder, &context.config)))
        };
        let mut waiting: Vec<(&Tickler, Parsed<Condition>)> =
            snapshot.document.ticklers.iter().filter_map(read).collect();
        if (waiting.is_empty() && !has_passed(HEARTBEAT, self.last_look, clock))
            || !context.store.has_folder()
        {
            return Ok(());
        }
        self.last_look = Some(clock.now);
        let is_due = |state: &State, (tickler, condition): &(&Tickler, Parsed<Condition>)| {
            let (key, every) = (key_of(tickler), condition.as_ref().map_or(HEARTBEAT, |it| it.every));
            !self.running.contains_key(&key) && has_passed(every, state.tested.get(&key).copied(), clock)
        };
        let state: State = state_file(context).load().unwrap_or_default();
        if !has_passed(HEARTBEAT, state.heartbeat, clock) && !waiting.iter().any(|each| is_due(&state, each))
        {
            return Ok(());
        }
        let mut chosen = Vec::new();
        update(context, |state| {
            let keys: Vec<String> = waiting.iter().map(|(tickler, _)| key_of(tickler)).collect();
            state.tested.retain(|key, _| keys.contains(key));
            state.faults.retain(|key, _| keys.contains(key));
            chosen.extend(waiting.extract_if(.., |each| is_due(state, each)));
            chosen.sort_by_key(|(tickler, _)| state.tested.get(&key_of(tickler)).copied());
            chosen.truncate(MOST_AT_ONCE.saturating_sub(self.running.len()));
            state.tested.extend(chosen.iter().map(|(tickler, _)| (key_of(tickler), clock.now)));
            state.heartbeat = Some(clock.now);
        })?;
        for (tickler, condition) in chosen {
            self.running.insert(key_of(tickler), (tickler.clone(), std::thread::spawn(|| condition?.test())));
        }
        Ok(())
    }

    /// Records the tests that have ended, and returns the faults that are new.
    pub fn collect(&mut self, context: &Context) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        for (key, (tested, test)) in self.running.extract_if(|_, (_, test)| test.is_finished()) {
            let finding = test.join().unwrap_or_else(|_| Err("its test failed, which is a bug".to_owned()));
            if let Ok(Finding::Met(detail)) = &finding {
                make_due(context, &tested, detail)?;
            }
            let fault = finding.err();
            if fault != state_file(context).load::<State>().and_then(|mut state| state.faults.remove(&key)) {
                faults.extend(fault.iter().map(|fault| describe(&tested, fault)));
                update(context, |state| {
                    state.faults.remove(&key);
                    state.faults.extend(fault.map(|fault| (key, fault)));
                })?;
            }
        }
        Ok(faults)
    }
}

fn update(context: &Context, change: impl FnOnce(&mut State)) -> Result<()> {
    let Some(_lock) = context.store.side_file(".conditions.flock").lock(Duration::from_secs(1))? else {
        return Ok(());
    };
    let mut state = state_file(context).load().unwrap_or_default();
    change(&mut state);
    state_file(context).save(&state)
}

fn make_due(context: &Context, tested: &Tickler, detail: &str) -> Result<()> {
    let (mut transaction, now) = (context.begin()?, context.clock.now);
    let is_as_tested =
        |tickler: &&Tickler| tickler.when == tested.when && awaited(tickler, &context.clock).is_some();
    if let Some(mut tickler) = transaction.get(&tested.id).filter(is_as_tested).cloned() {
        tickler.postpone(now);
        tickler.when_met_at = Some(Stamp::of(now));
        tickler.add_note(
            now,
            &format!("The condition {} was met{detail}.", tested.when.as_deref().unwrap_or_default()),
        );
        transaction.put(tickler);
    }
    transaction.commit(Via::Tickler, "condition", &mut []).map(drop)
}

fn describe(tickler: &Tickler, fault: &str) -> String {
    let (name, fault) = (tickler.name(), fault.trim_end_matches(['.', ' ']));
    format!("The condition of {name} cannot be tested, so only its deadline holds: {fault}.")
}

/// What went wrong at each condition's last test.
pub(super) fn faults(context: &Context, all: &[Tickler]) -> Vec<String> {
    let mut waiting = all.iter().filter(|tickler| awaited(tickler, &context.clock).is_some()).peekable();
    let state: State = waiting.peek().and_then(|_| state_file(context).load()).unwrap_or_default();
    waiting.filter_map(|tickler| Some(describe(tickler, state.faults.get(&key_of(tickler))?))).collect()
}

pub(super) fn untested_note(context: &Context, tickler: &Tickler) -> Option<String> {
    awaited(tickler, &context.clock)?;
    let heartbeat = state_file(context).load::<State>().and_then(|state| state.heartbeat);
    let (name, mend) = (tickler.name(), "Keep `tickler watch` or `tickler deliver` running");
    let note =
        format!("Nothing has been testing conditions, so {name} may come due only at its deadline. {mend}.");
    has_passed(SILENCE, heartbeat, &context.clock).then_some(note)
}

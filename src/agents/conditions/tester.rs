//! When each condition is tested. Any number of processes share the work, through a side file.

use std::collections::{HashMap, HashSet};
use std::thread::JoinHandle;

use jiff::{SignedDuration, Timestamp};

use super::probe::{Finding, probe};
use crate::commands::Context;
use crate::error::{ConditionError, Result};
use crate::fault::Fault;
use crate::model::{Tickler, Via};
use crate::render;
use crate::settings::conditions::ConditionTest;
use crate::store::Snapshot;
use crate::store::change_log::Operation;
use crate::store::condition_state::{ConditionState, awaited, has_passed, test_key};
use crate::time::Clock;

const MAX_RUNNING: usize = 32;
/// How often a tester with nothing to test says that it is there.
const HEARTBEAT: SignedDuration = SignedDuration::from_mins(5);

/// Runs each test on a thread of its own.
#[derive(Default)]
pub struct ConditionTester {
    /// The running tests, by their keys.
    running: HashMap<String, RunningTest>,
    /// When the side file was last read. An idle tester does not read it at every tick.
    last_look: Option<Timestamp>,
}

struct RunningTest {
    tickler: Tickler,
    thread: JoinHandle<Result<Finding, ConditionError>>,
}

/// A tickler that waits for a condition.
struct Waiting<'a> {
    key: String,
    tickler: &'a Tickler,
    test: Result<ConditionTest, ConditionError>,
}

impl Waiting<'_> {
    fn is_due(&self, state: &ConditionState, clock: &Clock) -> bool {
        let interval = self.test.as_ref().map_or(HEARTBEAT, |test| test.interval);
        has_passed(interval, state.tested.get(&self.key).copied(), clock)
    }
}

impl ConditionTester {
    /// Whether any test is running.
    pub fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }

    /// Starts the tests whose time has come, and waits for none of them.
    pub fn start_due_tests(&mut self, context: &Context, snapshot: &Snapshot) -> Result<()> {
        let Context { store, clock, .. } = context;
        if snapshot.time_effects.is_unsaved {
            save_passed_deadlines(context)?;
        }
        let waiting = waiting_in(snapshot, context);
        let is_idle = waiting.is_empty() && !has_passed(HEARTBEAT, self.last_look, clock);
        if is_idle || !store.has_folder() {
            return Ok(());
        }
        self.last_look = Some(clock.now);
        // The state is first read without its lock, since there is usually nothing to do.
        let state = ConditionState::load(store);
        let has_work = waiting
            .iter()
            .any(|each| self.may_start(each, &state, clock));
        if !has_work && !has_passed(HEARTBEAT, state.heartbeat, clock) {
            return Ok(());
        }

        let mut chosen = Vec::new();
        ConditionState::update(store, |state| chosen = self.choose(waiting, state, clock))?;
        for Waiting { key, tickler, test } in chosen {
            let thread = std::thread::spawn(move || probe(&test?));
            self.running.insert(
                key,
                RunningTest {
                    tickler: tickler.clone(),
                    thread,
                },
            );
        }
        Ok(())
    }

    /// Records the results of the tests that have ended, and returns the faults that are new.
    pub fn collect_results(&mut self, context: &Context) -> Result<Vec<Fault>> {
        let mut faults = Vec::new();
        for (key, test) in self.running.extract_if(|_, test| test.thread.is_finished()) {
            let finding = test.thread.join().unwrap_or(Err(ConditionError::Panic));
            if let Ok(finding) = &finding {
                make_due_if_met(context, &test.tickler, finding)?;
            }
            let cause = finding.err().map(|error| render::condition_error(&error));
            if cause.as_ref() == ConditionState::load(&context.store).faults.get(&key) {
                continue;
            }
            faults.extend(cause.clone().map(|cause| Fault::ConditionFails {
                tickler: test.tickler.label(),
                cause,
            }));
            ConditionState::update(&context.store, |state| {
                state.faults.remove(&key);
                state.faults.extend(cause.map(|cause| (key, cause)));
            })?;
        }
        Ok(faults)
    }

    fn may_start(&self, waiting: &Waiting, state: &ConditionState, clock: &Clock) -> bool {
        !self.running.contains_key(&waiting.key) && waiting.is_due(state, clock)
    }

    /// Picks the tests that have waited longest, and marks them in `state` so that no other process
    /// runs them too.
    fn choose<'a>(
        &self,
        mut waiting: Vec<Waiting<'a>>,
        state: &mut ConditionState,
        clock: &Clock,
    ) -> Vec<Waiting<'a>> {
        let keys: HashSet<&String> = waiting.iter().map(|each| &each.key).collect();
        state.tested.retain(|key, _| keys.contains(key));
        state.faults.retain(|key, _| keys.contains(key));
        state.heartbeat = Some(clock.now);
        waiting.retain(|each| self.may_start(each, state, clock));
        waiting.sort_by_key(|each| state.tested.get(&each.key).copied());
        waiting.truncate(MAX_RUNNING.saturating_sub(self.running.len()));
        state
            .tested
            .extend(waiting.iter().map(|each| (each.key.clone(), clock.now)));
        waiting
    }
}

fn waiting_in<'a>(snapshot: &'a Snapshot, context: &Context) -> Vec<Waiting<'a>> {
    snapshot
        .ticklers()
        .iter()
        .filter_map(|tickler| {
            let (text, folder) = awaited(tickler, &context.clock)?;
            Some(Waiting {
                key: test_key(tickler),
                tickler,
                test: context.config.condition(text, folder),
            })
        })
        .collect()
}

/// Reading the store notes each deadline that has passed. This writes those notes to the file.
fn save_passed_deadlines(context: &Context) -> Result<()> {
    let mut transaction = context.begin()?;
    transaction.force_write();
    transaction
        .commit(Via::Tickler, Operation::Deadline)
        .map(drop)
}

fn make_due_if_met(context: &Context, tested: &Tickler, finding: &Finding) -> Result<()> {
    let text = tested.condition_text().unwrap_or_default();
    let note = match finding {
        Finding::NotYet => return Ok(()),
        Finding::Met => format!("The condition {text} was met."),
        Finding::MetInState(state) => format!("The condition {text} was met: it is {state}."),
    };
    let now = context.clock.now;
    let mut transaction = context.begin()?;
    let Some(mut tickler) = transaction.get(&tested.id).cloned() else {
        return Ok(());
    };
    // The tickler may have been edited, finished or reached its deadline during the test.
    if awaited(&tickler, &context.clock).is_none_or(|(present, _)| present != text) {
        return Ok(());
    }
    tickler.postpone(now);
    tickler.add_note(now, &note);
    if let Some(condition) = &mut tickler.condition {
        condition.met_at = Some(now);
    }
    transaction.put(tickler);
    transaction
        .commit(Via::Tickler, Operation::Condition)
        .map(drop)
}

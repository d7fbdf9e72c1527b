//! When each condition is tested. Any number of processes share the running of programs, through a
//! side file. Each looks for files by itself, which is cheaper than sharing.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use jiff::SignedDuration;

use super::github::{self, GithubItem, Name};
use super::memo::Memo;
use super::probe::probe;
use super::results::{self, TestResult};
use super::state::{ConditionState, awaited, has_passed, test_key};
use super::{ConditionError, files};
use crate::commands::Context;
use crate::config::project;
use crate::features::conditions::config::{ConditionKind, ConditionTest, prepare_test};
use crate::model::{Condition, Label, Tickler, Via};
use crate::store::Snapshot;
use crate::store::change_log::Operation;
use crate::time::Clock;
use crate::util::error::Result;
use crate::util::files::Revision;
use crate::util::warning::Warning;

/// The limit on running programs from the config, and apart from that on runs of `gh`.
const MAX_RUNNING: usize = 32;

/// How often a tester with nothing to test says that it is there.
const HEARTBEAT: SignedDuration = SignedDuration::from_mins(5);

/// The longest time between two looks at the conditions of a store that does not change.
const LOOK_INTERVAL: Duration = Duration::from_secs(5);
/// gh does not say when a rate limit ends, so GitHub is left alone for this long.
const RATE_LIMIT_PAUSE: SignedDuration = SignedDuration::from_mins(15);
const SLOW_TEST: Duration = Duration::from_secs(1);

/// Runs tests on threads of their own.
#[derive(Default)]
pub struct ConditionTester {
    running: Vec<Batch>,
    /// When this tester last started each test, by its key.
    started: HashMap<String, Instant>,
    /// Whether each condition is tested once at most.
    is_one_pass: bool,
    /// When the next look is due, unless the store has by then left this revision.
    next_look: Option<(Instant, Option<Revision>)>,
}

/// The kinds of test. None waits for a test of another kind.
#[derive(Clone, Copy, PartialEq)]
enum Pool {
    Files,
    Github,
    Programs,
}

/// The tests of one thread: one program, some globs, or all the other files.
struct Batch {
    pool: Pool,
    keys: HashSet<String>,
    started: Instant,
    thread: JoinHandle<Vec<TestResult>>,
}

struct Waiting {
    key: String,
    tickler: Label,
    condition: Condition,
    /// The time since the tickler was last changed.
    age: SignedDuration,
    test: Result<ConditionTest, ConditionError>,
}

impl Waiting {
    fn pool(&self) -> Pool {
        match self.test.as_ref().map(|test| &test.kind) {
            Ok(ConditionKind::Program(_) | ConditionKind::Changes(_)) => Pool::Programs,
            Ok(ConditionKind::Github(_)) => Pool::Github,
            Ok(ConditionKind::File(_) | ConditionKind::Exit { .. }) | Err(_) => Pool::Files,
        }
    }

    fn is_glob(&self) -> bool {
        matches!(&self.test, Ok(ConditionTest { kind: ConditionKind::File(path), .. }) if files::is_glob(path))
    }

    fn interval(&self) -> SignedDuration {
        self.test
            .as_ref()
            .map_or(HEARTBEAT, |test| test.interval_at(self.age))
    }

    fn on_github(&self) -> Option<(&GithubItem, &ConditionTest)> {
        let test = self.test.as_ref().ok()?;
        let ConditionKind::Github(item) = &test.kind else {
            return None;
        };
        Some((item, test))
    }

    /// Returns what the tests that can share one request to GitHub have in common.
    fn request(&self) -> Option<(&'static str, &Name, Option<&Path>)> {
        let (item, test) = self.on_github()?;
        let (command, name) = item.request();
        Some((command, name, item.needs_dir().then_some(&test.dir)))
    }
}

/// Runs the tests of one thread. Those on GitHub all have the same request.
fn run(tests: Vec<Waiting>) -> Vec<TestResult> {
    let mut shared =
        github::probe_all(&Vec::from_iter(tests.iter().filter_map(Waiting::on_github))).into_iter();
    let result = |each: Waiting| TestResult {
        answer: shared
            .next()
            .unwrap_or_else(|| each.test.and_then(|test| probe(&test))),
        key: each.key,
        tickler: each.tickler,
        condition: each.condition,
    };
    tests.into_iter().map(result).collect()
}

impl ConditionTester {
    /// Creates a tester that tests each condition once at most.
    pub fn for_one_pass() -> Self {
        Self {
            is_one_pass: true,
            ..Self::default()
        }
    }

    pub fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }

    /// Whether tests are running, and all of them have been for long.
    pub fn is_slow(&self) -> bool {
        self.is_busy()
            && self
                .running
                .iter()
                .all(|batch| batch.started.elapsed() >= SLOW_TEST)
    }

    /// Whether a test has ended whose result is still to be collected.
    pub fn has_result(&self) -> bool {
        self.running.iter().any(|batch| batch.thread.is_finished())
    }

    /// Starts the tests whose time has come, and waits for none of them.
    pub fn start_due_tests(&mut self, context: &Context, snapshot: &Snapshot) -> Result<()> {
        let Context { store, clock, .. } = context;
        if snapshot.time_effects.is_unsaved {
            save_time_effects(context)?;
        }
        let revision = Revision::of(store.path());
        let is_too_soon = self
            .next_look
            .is_some_and(|(at, seen)| Instant::now() < at && seen == revision);
        if is_too_soon || !store.has_dir() {
            return Ok(());
        }

        if snapshot
            .ticklers()
            .iter()
            .any(|tickler| has_lost_worktree(tickler, clock))
        {
            leave_worktrees(context)?;
            return self.start_due_tests(context, &store.read(clock)?);
        }
        let mut waiting = waiting_in(snapshot, context);
        let shortest = waiting
            .iter()
            .map(|each| each.interval().unsigned_abs())
            .fold(LOOK_INTERVAL, Duration::min);
        let keys: HashSet<String> = waiting.iter().map(|each| each.key.clone()).collect();
        self.started.retain(|key, _| keys.contains(key));
        waiting.retain(|each| self.may_start(each));
        let (files, programs): (Vec<_>, Vec<_>) = waiting
            .into_iter()
            .partition(|each| each.pool() == Pool::Files);
        // A glob may take long, so it shares a thread with as few others as can be, and with no
        // plain file.
        let (mut globs, files): (Vec<_>, Vec<_>) = files.into_iter().partition(Waiting::is_glob);
        self.start(Pool::Files, files);
        let share = globs.len().div_ceil(MAX_RUNNING);
        while !globs.is_empty() {
            self.start(
                Pool::Files,
                globs.split_off(globs.len().saturating_sub(share)),
            );
        }
        self.next_look = Some((Instant::now() + shortest, revision));

        // The state is first read without its lock, since there is usually nothing to do.
        let state = ConditionState::load(store);
        let has_work = programs
            .iter()
            .any(|each| is_due(each, &state, clock) && self.room_in(each.pool()) > 0);
        if has_work || has_passed(HEARTBEAT, state.heartbeat, clock) {
            ConditionState::update(store, |state| {
                state.tested.retain(|key, _| keys.contains(key));
                state.warnings.retain(|key, _| keys.contains(key));
                state.heartbeat = Some(clock.now);
                self.start_programs(programs, state, clock);
            })?;
        }
        Ok(())
    }

    /// Records the results of the tests that have ended, and returns the warnings that are new.
    pub fn collect_results(&mut self, context: &Context) -> Result<Vec<Warning>> {
        let mut ended = Vec::new();
        for batch in self
            .running
            .extract_if(.., |batch| batch.thread.is_finished())
        {
            // A program that has ended makes room for another.
            if batch.pool != Pool::Files {
                self.next_look = None;
            }
            // A thread that panicked has printed why, and its tests come up again.
            ended.extend(batch.thread.join().unwrap_or_default());
        }
        results::record(context, ended)
    }

    fn may_start(&self, waiting: &Waiting) -> bool {
        let is_running = self
            .running
            .iter()
            .any(|batch| batch.keys.contains(&waiting.key));
        !is_running
            && match self.started.get(&waiting.key) {
                None => true,
                Some(_) if self.is_one_pass => false,
                Some(started) => {
                    waiting.pool() != Pool::Files
                        || started.elapsed() >= waiting.interval().unsigned_abs()
                }
            }
    }

    fn room_in(&self, pool: Pool) -> usize {
        MAX_RUNNING.saturating_sub(
            self.running
                .iter()
                .filter(|batch| batch.pool == pool)
                .count(),
        )
    }

    /// Starts the programs that have waited longest, and marks them in `state` so that no other
    /// process runs them too.
    fn start_programs(
        &mut self,
        mut waiting: Vec<Waiting>,
        state: &mut ConditionState,
        clock: &Clock,
    ) {
        waiting.sort_by(|one, other| one.request().cmp(&other.request()));
        let mut groups: Vec<Vec<Waiting>> = Vec::new();
        for each in waiting {
            match groups.last_mut() {
                Some(group) if each.request().is_some() && group[0].request() == each.request() => {
                    group.push(each)
                }
                _ => groups.push(vec![each]),
            }
        }
        groups.sort_by_key(|group| state.tested.get(&group[0].key).copied());
        for group in groups {
            let pool = group[0].pool();
            if group.iter().any(|each| is_due(each, state, clock)) && self.room_in(pool) > 0 {
                state
                    .tested
                    .extend(group.iter().map(|each| (each.key.clone(), clock.now)));
                self.start(pool, group);
            }
        }
    }

    fn start(&mut self, pool: Pool, tests: Vec<Waiting>) {
        if tests.is_empty() {
            return;
        }
        let started = Instant::now();
        let keys: HashSet<String> = tests.iter().map(|each| each.key.clone()).collect();
        self.started
            .extend(keys.iter().map(|key| (key.clone(), started)));
        let thread = std::thread::spawn(move || run(tests));
        self.running.push(Batch {
            pool,
            keys,
            started,
            thread,
        });
    }
}

fn is_due(waiting: &Waiting, state: &ConditionState, clock: &Clock) -> bool {
    (waiting.pool() != Pool::Github || has_passed(RATE_LIMIT_PAUSE, state.rate_limited_at, clock))
        && has_passed(
            waiting.interval(),
            state.tested.get(&waiting.key).copied(),
            clock,
        )
}

fn waiting_in(snapshot: &Snapshot, context: &Context) -> Vec<Waiting> {
    snapshot
        .ticklers()
        .iter()
        .filter_map(|tickler| {
            let (condition, dir) = awaited(tickler, &context.clock)?;
            Some(Waiting {
                key: test_key(tickler),
                tickler: tickler.label(),
                condition: condition.clone(),
                age: context.clock.since(tickler.last_edit()),
                test: prepare_test(condition, dir, &context.config).map(|test| ConditionTest {
                    memo: Some(Memo::of_wait(tickler, &context.store)),
                    ..test
                }),
            })
        })
        .collect()
}

fn has_lost_worktree(tickler: &Tickler, clock: &Clock) -> bool {
    tickler
        .timing
        .wait
        .as_ref()
        .is_some_and(|wait| wait.main_dir.is_some())
        && awaited(tickler, clock).is_some_and(|(_, dir)| !dir.is_dir())
}

/// Moves the tests whose worktree has been removed to the main checkout.
fn leave_worktrees(context: &Context) -> Result<()> {
    let mut transaction = context.begin()?;
    let stranded: Vec<Tickler> = transaction
        .snapshot()
        .ticklers()
        .iter()
        .filter(|tickler| has_lost_worktree(tickler, &context.clock))
        .cloned()
        .collect();
    for mut tickler in stranded {
        if let Some(wait) = &mut tickler.timing.wait
            && let Some(main) = wait.main_dir.take()
        {
            let note = project::note_of_move(Path::new(&main));
            wait.dir = Some(main);
            tickler.progress.add_note(context.clock.now, &note);
        }
        transaction.put(tickler);
    }
    transaction
        .commit(Via::Tickler, Operation::Condition)
        .map(drop)
}

/// Saves the effects of time, which reading the store applies only in memory.
fn save_time_effects(context: &Context) -> Result<()> {
    let mut transaction = context.begin()?;
    transaction.force_write();
    transaction
        .commit(Via::Tickler, Operation::Deadline)
        .map(drop)
}

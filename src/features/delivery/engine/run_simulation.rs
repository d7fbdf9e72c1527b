//! Runs the engine on a real store and real records of runs, through crashes, restarts and passes
//! that overlap. Only the programs and the phone are simulated.

use std::collections::{BTreeMap, HashSet};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use proptest::prelude::*;

use super::{DeliveryEngine, Effect, Event, Mode, Now, Situation};
use crate::commands::{self, Undo};
use crate::features::delivery::DeliveryState;
use crate::features::delivery::channels::ChannelErrorKind;
use crate::features::delivery::outbox::Subject;
use crate::features::delivery::routes::{Capabilities, RedactedError};
use crate::features::runs::scheduler::RunStep;
use crate::features::runs::steps::{BegunRun, Performed, gather, perform};
use crate::features::runs::{Decision, Question, RunOutcome, questions, records};
use crate::frontends::arguments::DetailArgs;
use crate::model::{Channel, RunKey};
use crate::testing::machine::Machine;
use crate::testing::seeded;

const CONFIG: &str = r#"
[channels."command:phone"]
argv = ["unused"]
[channels."run:agent"]
argv = ["unused"]
report = "command:phone"
retries = 1
parallel = 2
answer_within = "90m"
"#;

/// Something that happens. A `bool` picks one of two `deliver` processes.
#[derive(Clone, Debug)]
enum Step {
    Add {
        repeats: bool,
    },
    /// The process holds the delivery lock for one poll. With a number, it dies after so many of
    /// the actions.
    Poll(bool, Option<usize>),
    ProgramEnds(bool, RunOutcome),
    Crash(bool),
    PhoneIsDown(bool),
    /// The user undoes the last change to the newest finished tickler.
    Undo,
    /// The user answers every question, twice.
    Answer,
    Wait(i64),
}

fn any_step() -> impl Strategy<Value = Step> {
    let outcome = prop::sample::select(vec![
        RunOutcome::Done,
        RunOutcome::Failed,
        RunOutcome::Waiting,
    ]);
    let dies_after = prop::option::weighted(0.15, 0..3_usize);
    let poll = (any::<bool>(), dies_after)
        .prop_map(|(process, dies_after)| Step::Poll(process, dies_after));
    let program_ends =
        (any::<bool>(), outcome).prop_map(|(process, outcome)| Step::ProgramEnds(process, outcome));
    prop_oneof![
    2 => any::<bool>().prop_map(|repeats| Step::Add { repeats }),
    9 => poll,
    4 => program_ends,
    1 => any::<bool>().prop_map(Step::Crash),
    1 => any::<bool>().prop_map(Step::PhoneIsDown),
    1 => Just(Step::Undo), 1 => Just(Step::Answer),
    3 => (1..50_i64).prop_map(Step::Wait),
    ]
}

struct Process {
    engine: DeliveryEngine,
    programs: Vec<BegunRun>,
}

impl Process {
    fn new() -> Self {
        Self {
            engine: DeliveryEngine::new(Mode::Watch, DeliveryState::default()),
            programs: Vec::new(),
        }
    }
}

struct World {
    machine: Machine,
    processes: [Process; 2],
    uptime: Duration,
    is_phone_down: bool,
    /// The key of each run whose program was started.
    started: Vec<RunKey>,
    reported: HashSet<String>,
    answered: HashSet<RunKey>,
    has_worktrees: bool,
}

impl World {
    fn new() -> Self {
        let mut machine = Machine::new();
        machine.context.config = Arc::new(crate::testing::config(CONFIG));
        machine.context.environment.working_dir = Some("/".into());
        Self {
            machine,
            processes: [Process::new(), Process::new()],
            uptime: Duration::ZERO,
            is_phone_down: false,
            started: Vec::new(),
            reported: HashSet::new(),
            answered: HashSet::new(),
            has_worktrees: false,
        }
    }

    /// Makes a world whose runs each work in a worktree of one repository.
    fn with_worktrees() -> Self {
        let mut world = Self {
            has_worktrees: true,
            ..Self::new()
        };
        let repository = world
            .machine
            .context
            .store
            .path()
            .with_file_name("repository");
        std::fs::create_dir_all(&repository).unwrap();
        world.machine.context.environment.working_dir = Some(repository);
        world.git("init --quiet");
        world.git("-c user.name=a -c user.email=a@example.org -c commit.gpgSign=false commit --allow-empty -m first");
        world
    }

    fn git(&self, line: &str) -> String {
        let output = Command::new("git")
            .args(line.split(' '))
            .current_dir(self.machine.context.working_dir().unwrap())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn apply(&mut self, step: &Step) {
        match *step {
            Step::Add { repeats } => {
                let due = if repeats { "every 20 minutes" } else { "now" };
                let details = DetailArgs {
                    title: Some("t".to_owned()),
                    due: Some(due.to_owned()),
                    notify: Some("run:agent".to_owned()),
                    worktree: self.has_worktrees,
                    ..DetailArgs::default()
                };
                self.machine.create(&details).unwrap();
            }
            Step::Poll(process, dies_after) => {
                self.poll(usize::from(process), dies_after.unwrap_or(usize::MAX));
                if dies_after.is_some() {
                    self.apply(&Step::Crash(process));
                }
            }
            Step::ProgramEnds(process, outcome) => {
                if let Some(program) = self.processes[usize::from(process)].programs.pop() {
                    let result = match outcome {
                        RunOutcome::Waiting => Ok(Some(Question {
                            text: "why?".to_owned(),
                            call: None,
                        })),
                        RunOutcome::Done => Ok(None),
                        _ => Err("it failed".to_owned()),
                    };
                    program.end(result, self.machine.context.clock.now).unwrap();
                }
            }
            Step::Crash(process) => self.processes[usize::from(process)] = Process::new(),
            Step::PhoneIsDown(is_down) => self.is_phone_down = is_down,
            Step::Undo => {
                if let Some(finished) = self
                    .machine
                    .all()
                    .iter()
                    .rfind(|tickler| !tickler.is_pending())
                {
                    let _ = commands::undo(&self.machine.context, Undo::LastTo(&finished.id));
                }
            }
            Step::Answer => {
                let context = &self.machine.context;
                for run in questions::unanswered(context) {
                    self.answered.insert(run.key.clone());
                    let answers = [run.clone(), run]
                        .map(|run| questions::answer_run(context, run, Decision::Deny).is_ok());
                    assert_eq!(answers, [true, false]);
                }
            }
            Step::Wait(minutes) => {
                self.machine.context.clock.now += SignedDuration::from_mins(minutes);
                self.uptime += Duration::from_mins(minutes.unsigned_abs());
            }
        }
    }

    fn poll(&mut self, index: usize, most_actions: usize) {
        let context = &self.machine.context;
        let process = &mut self.processes[index];
        let now = Now {
            wall: context.clock.now,
            uptime: self.uptime,
        };
        let snapshot = context.store.read(&context.clock).unwrap();
        let plan = process.engine.poll(&Situation {
            digest: None,
            ticklers: snapshot.ticklers(),
            clock: &context.clock,
            uptime: self.uptime,
            config: &context.config.delivery,
            channels: &BTreeMap::from([(Channel::named("command:phone"), Capabilities::default())]),
            is_syncing: false,
            sent_by_others: &HashSet::new(),
            runs: &gather(context, snapshot.ticklers()),
        });
        let mut events = Vec::new();
        for action in plan.effects.into_iter().take(most_actions) {
            match action {
                Effect::Run(step) => {
                    let key = matches!(*step, RunStep::Start(..)).then(|| step.key().to_owned());
                    if let Performed::Begun(program) = perform(*step, context).unwrap() {
                        self.started.extend(key);
                        program.edit_worktree();
                        process.programs.push(*program);
                    }
                }
                Effect::Send(channel, batch) => {
                    for message in batch {
                        let failure = RedactedError {
                            kind: ChannelErrorKind::ChannelDown,
                            cause: String::new(),
                        };
                        let result = if self.is_phone_down {
                            Err(failure)
                        } else {
                            Ok(())
                        };
                        self.reported.extend(
                            message
                                .subject
                                .ids()
                                .filter(|_| result.is_ok())
                                .map(str::to_owned),
                        );
                        events.push(Event::SendEnded {
                            channel: channel.clone(),
                            key: message.key,
                            result,
                        });
                    }
                }
                Effect::Record(sends) => {
                    for sent in sends {
                        let Subject::Report(run) = &sent.subject else {
                            panic!("only reports are sent")
                        };
                        records::mark_reported(&context.store, run).unwrap();
                        events.push(Event::RecordEnded {
                            key: sent.key,
                            is_stored: true,
                        });
                    }
                }
                Effect::UpdateServer(..) | Effect::Listen { .. } => {
                    panic!("the channel has no server")
                }
            }
        }
        for event in events {
            process.engine.handle_event(event, now);
        }
    }

    /// Fixes the phone, and lets one process finish whatever is left.
    fn recover(&mut self) {
        for step in [
            Step::PhoneIsDown(false),
            Step::Crash(true),
            Step::Poll(false, None),
            Step::Poll(false, None),
            Step::Wait(91),
        ] {
            self.apply(&step);
        }
        for _ in 0..150 {
            self.apply(&Step::ProgramEnds(false, RunOutcome::Done));
            self.apply(&Step::Poll(false, None));
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_run_starts_at_most_once_and_ends_on_record_and_reported(
        steps in prop::collection::vec(any_step(), 10..70),
    ) {
        let mut world = World::new();
        for step in &steps {
            world.apply(step);
            let alive = records::open(&world.machine.context.store)
                .iter()
                .filter(|open| open.is_alive)
                .count();
            prop_assert!(alive <= 2);
        }
        world.recover();
        let context = &world.machine.context;
        let history = records::history(&context.store, None, usize::MAX, context.clock.now);
        prop_assert_eq!(
            world.started.iter().collect::<HashSet<_>>().len(),
            world.started.len()
        );
        for key in &world.started {
            let run = history.iter().find(|run| run.key == *key).unwrap();
            prop_assert!(
                run.is_settled() && run.outcome() != RunOutcome::Running,
                "{run:?}"
            );
            let is_answered = world.answered.contains(key);
            prop_assert!(world.reported.contains(&**key) || is_answered, "{run:?} was not reported");
            prop_assert_eq!(run.outcome() == RunOutcome::Answered, is_answered, "{:?}", run);
            let is_retry_of = |earlier: &&crate::features::runs::Run| {
                (&earlier.assignment, earlier.due, earlier.attempt + 1) == (&run.assignment, run.due, run.attempt)
            };
            let has_asked = !run.conversation.exchanges.is_empty();
let expected = if !has_asked { RunOutcome::Failed } else { RunOutcome::Answered };
            prop_assert!(history.iter().filter(is_retry_of).all(|earlier| earlier.outcome() == expected));
        }
        for tickler in world
            .machine
            .all()
            .iter()
            .filter(|tickler| tickler.is_overdue(context.clock.now))
        {
            let awaits_retry = records::last_attempt(&context.store, tickler, context.clock.now)
                .is_some_and(|run| run.retry_at() > Some(context.clock.now));
            prop_assert!(
                tickler.has_failed_run() || awaits_retry,
                "{tickler:?} never ran"
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn all_work_ends_on_a_branch_and_no_worktree_is_left(
        steps in prop::collection::vec(any_step(), 20..50),
    ) {
        let mut world = World::with_worktrees();
        world.apply(&Step::Add { repeats: false });
        steps.iter().for_each(|step| world.apply(step));
        world.recover();
        let committed = world.git("log --branches=tickler/* --name-only --format=");
        prop_assert!(!world.started.is_empty());
        for key in &world.started {
            prop_assert!(committed.lines().any(|file| file == &**key), "{} is lost", key);
        }
        prop_assert_eq!(world.git("worktree list").lines().count(), 1);
    }
}

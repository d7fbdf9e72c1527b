//! Decides which runs start, which slots are skipped, and which runs are settled and reported.
//!
//! Every decision follows from the records on disk, so any process can carry on from any other.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;

use super::report;
use crate::features::runs::records::OpenRun;
use crate::features::runs::{Ending, Exchange, Prevention, Run, RunOutcome};
use crate::model::{Channel, RunKey, Tickler};

const RETRY_AFTER_FAILED_STEP: Duration = Duration::from_secs(30);

/// No more slots than this are recorded as skipped for one run.
const MAX_SKIPPED_SLOTS: usize = 100;

#[derive(Default)]
pub struct RunSituation {
    pub open: Vec<OpenRun>,
    pub due: Vec<DueRun>,
    /// How many runs each channel may have under way.
    pub limits: BTreeMap<Channel, u32>,
    /// Where the reports of each channel's runs are sent.
    pub report_channels: BTreeMap<Channel, Channel>,
}

/// A tickler whose time to run has come.
pub struct DueRun {
    pub tickler: Tickler,
    pub is_approved: bool,
    /// The last attempt for its current due, if there was one.
    pub last_attempt: Option<Run>,
}

/// One thing to do about a run. Each changes the files, which must then be read again.
pub enum RunStep {
    /// Put the run on disk, and only then start its program.
    Start(Box<Tickler>, Run),
    /// Record a slot as skipped.
    Skip(Run),
    Settle(Run),
    /// Close a run whose question needs no answer any more.
    Close(Run),
}

impl RunStep {
    pub fn key(&self) -> &RunKey {
        match self {
            Self::Start(_, run) | Self::Skip(run) | Self::Settle(run) | Self::Close(run) => {
                &run.key
            }
        }
    }
}

impl RunSituation {
    /// Iterates over the runs whose report is to be sent on `channel`.
    pub fn reports_for(&self, channel: &Channel) -> impl Iterator<Item = &Run> {
        let runs = self
            .open
            .iter()
            .filter(|open| open.decision.is_none())
            .map(|open| &open.run);
        runs.filter(move |run| {
            run.is_settled()
                && run.needs_report()
                && self.report_channels.get(&run.channel) == Some(channel)
        })
    }
}

/// Everything that the scheduler's decisions depend on.
pub struct SchedulerInput<'a> {
    pub ticklers: &'a [Tickler],
    pub runs: &'a RunSituation,
    pub now: Timestamp,
    /// The time since this process started, which unlike the wall clock cannot jump.
    pub uptime: Duration,
    /// Whether a step that failed is tried again later.
    pub retries_steps: bool,
}

/// Decides the next steps. Its state only avoids repeated work, and may be lost.
#[derive(Default)]
pub struct RunScheduler {
    /// The keys of the slots that have been recorded as skipped.
    skipped: HashSet<RunKey>,
    /// The uptime at which a step failed, by its run's key.
    failed_steps: HashMap<RunKey, Duration>,
}

impl RunScheduler {
    pub fn poll(&mut self, input: &SchedulerInput) -> Vec<RunStep> {
        self.failed_steps
            .retain(|_, at| !input.retries_steps || input.uptime < *at + RETRY_AFTER_FAILED_STEP);
        let mut steps = self.skips(input);
        steps.extend(settlements(input));
        steps.extend(ends_of_waits(input));
        steps.retain(|step| !self.failed_steps.contains_key(step.key()));
        if steps.is_empty() {
            self.starts(input)
        } else {
            steps
        }
    }

    /// Counts the due runs that cannot start: those without approval, and those whose step failed.
    pub fn count_blocked(&self, runs: &RunSituation) -> usize {
        runs.due.iter().filter(|due| !due.is_approved).count() + self.failed_steps.len()
    }

    /// Records that a step could not be carried out.
    pub fn fail(&mut self, key: RunKey, uptime: Duration) {
        self.failed_steps.insert(key, uptime);
    }

    /// Skips each slot that has come while its series was running, or waiting for an answer.
    fn skips(&mut self, input: &SchedulerInput) -> Vec<RunStep> {
        let now = input.now;
        let mut runs = Vec::new();
        let is_waiting = |run: &Run| run.outcome() == RunOutcome::Waiting;
        for OpenRun { run, is_alive, .. } in
            input.runs.open.iter().filter(|open| {
                (!open.run.is_settled() || is_waiting(&open.run)) && !open.run.is_manual
            })
        {
            let end = if is_waiting(run) {
                Some(now)
            } else {
                run.ended_at().or(is_alive.then_some(now))
            };
            let tickler = input
                .ticklers
                .iter()
                .find(|tickler| tickler.id == run.tickler_id);
            if let Some((tickler, end)) = tickler.zip(end) {
                runs.extend(overlapped_slots(tickler, run.started_at, end));
            }
        }
        let known = std::mem::replace(
            &mut self.skipped,
            runs.iter().map(|run| run.key.clone()).collect(),
        );
        runs.into_iter()
            .filter(|run| !known.contains(&run.key))
            .map(RunStep::Skip)
            .collect()
    }

    /// Starts what has room, by priority and then the oldest first. An assignment has one run under
    /// way at most.
    fn starts(&self, input: &SchedulerInput) -> Vec<RunStep> {
        let RunSituation {
            open, due, limits, ..
        } = input.runs;
        let now = input.now;
        let mut room = limits.clone();
        for alive in open.iter().filter(|open| open.is_alive) {
            room.entry(alive.run.channel.clone())
                .and_modify(|room| *room = room.saturating_sub(1));
        }
        let mut due: Vec<&DueRun> = due.iter().filter(|due| due.is_approved).collect();
        due.sort_by_key(|due| (due.tickler.content.priority, due.tickler.due()));
        let mut steps = Vec::new();
        for DueRun {
            tickler,
            last_attempt,
            ..
        } in due
        {
            let passed_slots = tickler.timing.slots_passed_by(now).count();
            let run = match last_attempt {
                None => Run {
                    passed_slots,
                    ..Run::new(tickler, 0, now)
                },
                Some(last) if last.retry_at().is_some_and(|at| at <= now) => Run {
                    passed_slots,
                    ..Run::new(tickler, last.attempt + 1, now)
                },
                Some(last) => match open
                    .iter()
                    .find(|open| open.run.key == last.key)
                    .and_then(|open| continuation(open, tickler, now))
                {
                    Some(run) => run,
                    None => continue,
                },
            };
            let is_assignment_busy = open
                .iter()
                .any(|open| open.run.assignment == run.assignment && !open.run.is_settled());
            if let Some(room @ 1..) = room
                .get_mut(&run.channel)
                .filter(|_| !is_assignment_busy && !self.failed_steps.contains_key(&run.key))
            {
                *room -= 1;
                steps.push(RunStep::Start(Box::new(tickler.clone()), run));
            }
        }
        steps
    }
}

/// Returns the run that goes on from `asked`, if that has had its answer.
fn continuation(asked: &OpenRun, tickler: &Tickler, now: Timestamp) -> Option<Run> {
    let mut conversation = asked.run.conversation.clone();
    conversation.exchanges.push(Exchange {
        question: asked.run.question()?.clone(),
        decision: asked.decision.clone()?,
    });
    Some(Run {
        conversation,
        ..Run::new(tickler, asked.run.attempt + 1, now)
    })
}

/// Ends the wait of each run that another has gone on from, whose tickler has changed, or that
/// nobody has answered in time.
fn ends_of_waits(input: &SchedulerInput) -> Vec<RunStep> {
    let RunSituation { open, due, .. } = input.runs;
    let end_of = |OpenRun { run, decision, .. }: &OpenRun| {
        let is_wanted = input.ticklers.iter().any(|tickler| {
            tickler.is_pending() && !tickler.has_failed_run() && run.is_for(tickler)
        });
        let has_gone_on = due
            .iter()
            .filter_map(|due| due.last_attempt.as_ref())
            .any(|last| {
                (&last.assignment, last.due) == (&run.assignment, run.due)
                    && last.attempt > run.attempt
            });
        let question = run.question()?.clone();
        let mut ended = run.clone();
        // The run that goes on has taken over the worktree.
        ended.conversation.worktree.take_if(|_| has_gone_on);
        let asked_at = run.ended_at()?;
        match decision {
            Some(_) if has_gone_on || !is_wanted => {
                ended.end(Ending::Answered { question }, asked_at)
            }
            None if !is_wanted => ended.end(
                Ending::Skipped {
                    cause: report::WITHDRAWN.to_owned(),
                    prevention: Some(Prevention::Withdrawn),
                    question: Some(question),
                },
                asked_at,
            ),
            None => {
                let deadline = run.answer_by().filter(|&at| at <= input.now)?;
                ended.end(
                    Ending::Failed {
                        cause: report::NOT_ANSWERED.to_owned(),
                        retry_at: None,
                        question: Some(question),
                    },
                    deadline,
                );
                return Some(RunStep::Settle(ended));
            }
            Some(_) => return None,
        }
        ended.mark_settled(false);
        Some(RunStep::Close(ended))
    };
    open.iter()
        .filter(|open| open.run.outcome() == RunOutcome::Waiting && open.run.is_settled())
        .filter_map(end_of)
        .collect()
}

/// Returns a skipped run for each later slot of `tickler` that came after `start` and by `end`.
fn overlapped_slots(
    tickler: &Tickler,
    start: Timestamp,
    end: Timestamp,
) -> impl Iterator<Item = Run> {
    let has_fixed_slots = tickler
        .series()
        .is_some_and(|series| !series.rule.after_done);
    let later = tickler.later_occurrences(start).take(if has_fixed_slots {
        MAX_SKIPPED_SLOTS
    } else {
        0
    });
    later
        .map_while(move |next| Some((next.due().instant().filter(|&due| due <= end)?, next)))
        .map(|(due, next)| {
            let mut run = Run::new(&next, 0, due);
            run.end(Ending::skipped(report::STILL_RUNNING.to_owned(), None), due);
            run.mark_settled(false);
            run
        })
}

/// Settles each run that has ended, or whose process has died. A tickler that is due although its
/// run is over, as after an undo, is settled again and not run again.
fn settlements(input: &SchedulerInput) -> Vec<RunStep> {
    let RunSituation { open, due, .. } = input.runs;
    let mut runs = Vec::new();
    for OpenRun { run, .. } in open
        .iter()
        .filter(|open| !open.is_alive && !open.run.is_settled())
    {
        let mut run = run.clone();
        if run.outcome() == RunOutcome::Running {
            run.end(Ending::Unknown {}, input.now);
        }
        runs.push(run);
    }
    let over = due.iter().filter_map(|due| {
        let last = due
            .last_attempt
            .as_ref()
            .filter(|last| last.retry_at().is_none())?;
        let is_open = open.iter().any(|open| open.run.key == last.key);
        (!is_open).then(|| Run {
            tickler_id: due.tickler.id.clone(),
            channel: due.tickler.channel().clone(),
            ..last.clone()
        })
    });
    runs.extend(over);
    runs.into_iter().map(RunStep::Settle).collect()
}

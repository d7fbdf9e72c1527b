//! The files' side of the engine's decisions about runs: what it must know, and carrying out what
//! it decides.

use jiff::Timestamp;

use super::launch::Launch;
use crate::commands::{self, Context, Reply};
use crate::delivery::engine::{DueRun, RunSituation, RunStep};
use crate::error::Result;
use crate::model::{Run, RunOutcome, Tickler};
use crate::store::jobs;
use crate::store::runs::{self, RunClaim};

/// Reads what the engine must know about runs. The caller must hold the delivery lock.
pub fn gather(context: &Context, ticklers: &[Tickler]) -> RunSituation {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    let mut situation = RunSituation {
        open: runs::open(store),
        ..RunSituation::default()
    };
    for open in &situation.open {
        let channel = &open.run.channel;
        situation.report_channels.extend(
            config
                .report_channel(channel)
                .map(|report| (channel.clone(), report)),
        );
    }
    situation.limits = config
        .run_channels()
        .map(|(channel, config)| (channel.clone(), config.parallel))
        .collect();
    if situation.limits.is_empty() {
        return situation;
    }
    runs::record_heartbeat(store, clock.now);
    let is_due = |tickler: &&Tickler| {
        situation.limits.contains_key(&tickler.channel)
            && tickler.is_ready(clock)
            && tickler.send_time(clock).is_some_and(|at| at <= clock.now)
    };
    situation.due = ticklers
        .iter()
        .filter(is_due)
        .map(|tickler| DueRun {
            tickler: tickler.clone(),
            is_approved: jobs::is_approved(store, tickler, clock),
            last_attempt: runs::last_attempt(store, tickler, clock.now),
        })
        .collect();
    situation
}

/// What carrying out a step leaves to do, or to tell.
pub enum Performed {
    /// The run is claimed, and its program is to be started.
    Claimed(Box<ClaimedRun>),
    Settled(Box<Reply>),
    Nothing,
}

/// A run that is on disk, and whose program has not been started.
pub struct ClaimedRun {
    run: Run,
    launch: Launch,
    claim: RunClaim,
}

impl ClaimedRun {
    /// Runs the program, waits for it, and records how it ended. `now` reads the clock.
    pub fn execute(mut self, now: impl Fn() -> Timestamp) -> Result<()> {
        let outcome = self.launch.execute(&mut self.run);
        self.end(outcome, now())
    }

    /// Records how the run ended.
    pub fn end(mut self, outcome: RunOutcome, now: Timestamp) -> Result<()> {
        self.run.end(outcome, self.launch.retries(), now);
        self.claim.end(&self.run)
    }
}

/// Carries out one step.
pub fn perform(step: RunStep, context: &Context) -> Result<Performed> {
    let store = &context.store;
    match step {
        RunStep::Start(tickler, run) => {
            let Some(config) = context.config.run_channel(&run.channel) else {
                return Ok(Performed::Nothing);
            };
            let launch = Launch::new(&tickler, config, context);
            let claimed = runs::claim(store, &run)?.map(|claim| ClaimedRun { run, launch, claim });
            Ok(claimed.map_or(Performed::Nothing, |claimed| {
                Performed::Claimed(Box::new(claimed))
            }))
        }
        RunStep::Skip(run) if runs::has_record(store, &run.key) => Ok(Performed::Nothing),
        RunStep::Skip(run) => runs::close(store, &run).map(|()| Performed::Nothing),
        RunStep::Settle(run) => Ok(Performed::Settled(Box::new(commands::settle(
            context, run,
        )?))),
    }
}

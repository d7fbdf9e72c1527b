//! The files' side of the engine's decisions about runs: what it must know, and carrying out what
//! it decides.

use jiff::Timestamp;

use super::steps::records::RunLock;
use crate::commands::Context;
use crate::config::environment::RUN_VARIABLE;
use crate::features::runs::launch::Launch;
use crate::features::runs::scheduler::{DueRun, RunSituation, RunStep};
use crate::features::runs::settle::settle;
use crate::features::runs::{Run, RunChannels, RunOutcome, assignments, budget, records};
use crate::model::{ActionKind, Recipient, Tickler};
use crate::render::Reply;
use crate::util::error::Result;
use crate::util::platform;

/// Reads what the engine must know about runs. The caller must hold the delivery lock.
pub fn gather(context: &Context, ticklers: &[Tickler]) -> RunSituation {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    let mut situation = RunSituation {
        open: records::open(store),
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

    let is_due = |tickler: &&Tickler| {
        situation.limits.contains_key(tickler.channel())
            && tickler.is_due_to(ActionKind::Run, Recipient::Sender(None), clock)
    };
    situation.due = ticklers
        .iter()
        .filter(is_due)
        .map(|tickler| DueRun {
            tickler: tickler.clone(),
            is_approved: assignments::is_approved(store, tickler, clock),
            last_attempt: records::last_attempt(store, tickler, clock.now),
        })
        .collect();
    situation
}

/// What carrying out a step leaves to do, or to tell.
pub enum Performed {
    /// The run is on disk, and its program is to be started.
    Begun(Box<BegunRun>),
    Settled(Box<Reply<Option<Run>>>),
    Nothing,
}

/// A run that is on disk, and whose program has not been started.
pub struct BegunRun {
    pub run: Run,
    launch: Launch,
    lock: RunLock,
}

impl BegunRun {
    /// Runs the program, waits for it, and records how it ended. `now` reads the clock.
    pub fn execute(mut self, now: impl Fn() -> Timestamp) -> Result<()> {
        self.launch.execute(&mut self.run, now);
        self.lock.end(&self.run)
    }

    /// Writes a file with the run's key as its name, as a program would in its worktree.
    #[cfg(test)]
    pub fn edit_worktree(&self) {
        if let Some(worktree) = &self.run.conversation.worktree {
            worktree.open().unwrap();
            std::fs::write(worktree.dir.join(&*self.run.key), "work").unwrap();
        }
    }

    /// Like [`Self::execute`], with a `result` in place of the program.
    #[cfg(test)]
    pub fn end(
        mut self,
        result: Result<Option<super::Question>, String>,
        now: Timestamp,
    ) -> Result<()> {
        self.launch.end(&mut self.run, result, now);
        self.lock.end(&self.run)
    }
}

pub fn perform(step: RunStep, context: &Context) -> Result<Performed> {
    let store = &context.store;
    match step {
        RunStep::Start(tickler, mut run) => {
            let Some(config) = context.config.run_channel(&run.channel) else {
                return Ok(Performed::Nothing);
            };
            let left = budget::prevent_if_spent(&mut run, config.budget, context);
            let mut launch = Launch::new(&tickler, &mut run, config, context);
            launch.budget = left;
            let begun = records::begin(store, &run)?.map(|lock| BegunRun { run, launch, lock });
            Ok(begun.map_or(Performed::Nothing, |begun| {
                Performed::Begun(Box::new(begun))
            }))
        }
        RunStep::Skip(run) if records::has_record(store, &run.key) => Ok(Performed::Nothing),
        RunStep::Skip(mut run) | RunStep::Close(mut run) => {
            run.close_worktree();
            records::close(store, &run).map(|()| Performed::Nothing)
        }
        RunStep::Settle(run) => {
            if run.outcome() == RunOutcome::Unknown {
                // The process that died could not end what its program had started.
                platform::kill_with_variable(RUN_VARIABLE, &run.key);
            }
            Ok(Performed::Settled(Box::new(settle(context, run)?)))
        }
    }
}

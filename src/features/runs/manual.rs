//! The runs that a person starts and waits for: `tickler run`, and the test of a channel.

use std::fmt;
use std::fmt::Formatter;

use serde_json::Value;

use super::approval::ensure_may_schedule;
use super::launch::Launch;
use super::{ScheduleRunError, assignments, confinement, records, report};
use crate::commands::{Context, ContextFactory};
use crate::features::runs::{Run, RunChannels, RunConfig};
use crate::model::{Channel, Tickler, TicklerId};
use crate::render::{CommandResult, ExitStatus, Reply, Text};
use crate::store::Target;
use crate::time::Clock;
use crate::util::digest::random_hex;
use crate::util::error::{Error, Field, Result};

const TEST_PROMPT: &str = "This is a test of a scheduled run. Answer with the one word: working";

/// Runs the tickler that `target` stands for, whatever its conditions say. The run is kept on
/// record, and moves nothing.
pub fn run_now(context: &Context, new_context: ContextFactory, target: &str) -> Result<Reply<Ran>> {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    let tickler = store.find(&store.read(clock)?, Target::IdOrName(target), clock)?;
    let config = config.readable()?;
    if let Some(Err(mistake)) = config.channels.get(tickler.channel()) {
        return Err(mistake.clone().into());
    }
    let config = config
        .run_channel(tickler.channel())
        .ok_or_else(|| Error::input(Field::Id, ScheduleRunError::NotARun(tickler.label())))?;
    ensure_may_schedule(context, &tickler)?;
    if !assignments::is_approved(store, &tickler, clock) {
        return Err(Error::refused(ScheduleRunError::RunNotApproved {
            tickler: tickler.label(),
            channel: tickler.channel().clone(),
        }));
    }
    let mut run = Run {
        key: format!("{}_{}", tickler.assignment(), random_hex()).into(),
        is_manual: true,
        ..Run::new(&tickler, 0, clock.now)
    };
    let mut launch = Launch::new(&tickler, &mut run, config, context);
    let is_running = records::open(store)
        .iter()
        .any(|open| open.is_alive && open.run.assignment == run.assignment);
    let lock = if is_running {
        None
    } else {
        records::begin(store, &run)?
    };
    let lock =
        lock.ok_or_else(|| Error::refused(ScheduleRunError::AlreadyRunning(tickler.label())))?;
    (launch.precondition, launch.awaited, launch.failed_wait) = (None, None, None);
    launch.execute(&mut run, || {
        new_context().map_or(clock.now, |later| later.clock.now)
    });
    run.mark_settled(false);
    run.changes = confinement::changes(store, &run.key, clock);
    run.close_worktree();
    let unrecorded = lock.end_and_close(&run).err();
    Ok(reply(run, context).with_warnings(unrecorded.map(Into::into)))
}

/// Gives the program of `channel` a short prompt, in the working directory. Nothing is kept.
pub fn try_channel(channel: Channel, config: &RunConfig, context: &Context) -> Result<Reply<Ran>> {
    let tickler = Tickler::new(
        TicklerId::random(),
        TEST_PROMPT.to_owned(),
        context.clock.now.into(),
    )
    .with_channel(channel);
    ensure_may_schedule(context, &tickler)?;
    let mut run = Run {
        is_manual: true,
        ..Run::new(&tickler, 0, context.clock.now)
    };
    let mut launch = Launch::new(&tickler, &mut run, config, context);
    launch.dir = context.working_dir()?.to_owned();
    launch.execute(&mut run, || context.clock.now);
    Ok(reply(run, context))
}

fn reply(run: Run, context: &Context) -> Reply<Ran> {
    Reply::new(&context.clock, Ran([run]), Vec::new())
}

/// The result of `run`, and of the test of a channel.
pub struct Ran([Run; 1]);

impl CommandResult for Ran {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        report::write_all(out, &self.0, true, &text.reply.clock)
    }

    fn json(&self, _clock: &Clock) -> Value {
        report::json(&self.0)
    }

    fn exit_status(&self, _reply: &Reply) -> ExitStatus {
        ExitStatus::attention_if(self.0[0].outcome().is_failure())
    }
}

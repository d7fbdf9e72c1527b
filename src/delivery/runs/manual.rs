//! The runs that a person starts and waits for: `tickler run`, and the test of a channel.

use super::launch::Launch;
use crate::commands::{Context, ContextFactory, Reply, ReplyKind, ensure_may_schedule};
use crate::error::{Error, Field, InputError, Refusal, Result};
use crate::model::{Channel, Run, Tickler};
use crate::settings::RunConfig;
use crate::store::{Target, jobs, runs};
use crate::support::digest::{new_id, random_hex};

const TEST_PROMPT: &str = "This is a test of a scheduled run. Answer with the one word: working";

/// Runs the tickler that `target` stands for, whatever its `if` says. The run is kept on record,
/// and moves nothing.
pub fn run_now(context: &Context, new_context: ContextFactory, target: &str) -> Result<Reply> {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    let tickler = store.find(&store.read(clock)?, Target::IdOrName(target), clock)?;
    let config = config.readable()?;
    if let Some(Err(mistake)) = config.channels.get(&tickler.channel) {
        return Err(mistake.clone().into());
    }
    let config = config
        .run_channel(&tickler.channel)
        .ok_or_else(|| Error::input(Field::Id, InputError::NotARun(tickler.label())))?;
    ensure_may_schedule(context, &tickler)?;
    if !jobs::is_approved(store, &tickler, clock) {
        return Err(Error::Refused(Refusal::RunNotApproved {
            tickler: tickler.label(),
            channel: tickler.channel,
        }));
    }
    let mut run = Run {
        key: format!("{}_{}", tickler.job(), random_hex()),
        is_manual: true,
        ..Run::new(&tickler, 0, clock.now)
    };
    let is_running = runs::open(store)
        .iter()
        .any(|open| open.is_alive && open.run.job == run.job);
    let claim = if is_running {
        None
    } else {
        runs::claim(store, &run)?
    };
    let claim = claim.ok_or_else(|| Error::Refused(Refusal::AlreadyRunning(tickler.label())))?;
    let mut launch = Launch::new(&tickler, config, context);
    launch.precondition = None;
    let outcome = launch.execute(&mut run);
    run.end(
        outcome,
        0,
        new_context().map_or(clock.now, |later| later.clock.now),
    );
    run.is_settled = true;
    let unrecorded = claim.end_and_close(&run).err();
    Ok(reply(run, context).with_faults(unrecorded.map(Into::into)))
}

/// Gives the program of `channel` a short prompt, in the working folder. Nothing is kept.
pub fn try_channel(channel: Channel, config: &RunConfig, context: &Context) -> Result<Reply> {
    let tickler = Tickler {
        channel,
        ..Tickler::new(new_id(), TEST_PROMPT.to_owned(), context.clock.now)
    };
    ensure_may_schedule(context, &tickler)?;
    let mut launch = Launch::new(&tickler, config, context);
    launch.folder = context.working_folder()?.to_owned();
    let mut run = Run::new(&tickler, 0, context.clock.now);
    let outcome = launch.execute(&mut run);
    run.end(outcome, 0, context.clock.now);
    Ok(reply(run, context))
}

fn reply(run: Run, context: &Context) -> Reply {
    Reply {
        runs: vec![run],
        ..Reply::new(&context.clock, ReplyKind::Ran, Vec::new())
    }
}

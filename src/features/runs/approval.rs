//! Who may make or change a run. A run's text, time and directory come from the command line on
//! this machine, or over MCP if its channel allows agents.

use super::assignments::Assignment;
use super::{ScheduleRunError, assignments};
use crate::commands::{Context, Proposal, RunOptions};
use crate::config::project;
use crate::config::project::Repository;
use crate::features::runs::RunChannels;
use crate::model::{Tickler, Via};
use crate::store::presence;
use crate::util::error::{Error, Field, Result};
use crate::util::notice::Notice;

/// Approves the tickler and the options that a request proposes, as far as the request may. The caller
/// must hold the store's lock.
pub fn approve(context: &Context, proposal: Proposal) -> Result<Option<Notice>> {
    set_options(context, proposal)?;
    approve_tickler(context, proposal)
}

fn set_options(
    context: &Context,
    Proposal {
        before,
        after,
        names_channel,
        run_options,
    }: Proposal,
) -> Result<()> {
    if run_options == RunOptions::default() {
        return Ok(());
    }
    let refuse = |error| Error::input(Field::Named("worktree".to_owned()), error);
    if context.via != Via::Cli {
        return Err(Error::refused(ScheduleRunError::OptionsByAgent));
    }
    if !after.channel().is_run() {
        return Err(refuse(ScheduleRunError::NotARun(after.label())));
    }
    ensure_may_schedule(context, after)?;
    let key = before
        .filter(|before| before.channel().is_run())
        .unwrap_or(after)
        .assignment();
    let mut assignment = Assignment::load(&context.store, &key);
    let dir = if names_channel {
        context.working_dir()?
    } else {
        &assignment.dir
    };
    if run_options.has_worktree == Some(true) && Repository::around(dir).is_none() {
        return Err(refuse(ScheduleRunError::NoRepository(dir.to_owned())));
    }
    assignment.has_worktree = run_options.has_worktree.unwrap_or(assignment.has_worktree);
    assignment.allowed.retain(|_| !run_options.clears_allowed);
    assignment.save(&context.store, &key)
}

fn approve_tickler(
    context: &Context,
    Proposal {
        before,
        after,
        names_channel,
        ..
    }: Proposal,
) -> Result<Option<Notice>> {
    let Context { store, clock, .. } = context;
    if !after.channel().is_run() || !after.is_pending() || context.via == Via::Phone {
        return Ok(None);
    }
    let before = before.filter(|before| before.channel().is_run());
    let is_same = before.is_some_and(|before| {
        before.is_pending()
            && assignments::digests(before, clock) == assignments::digests(after, clock)
    });
    if is_same && !names_channel {
        return Ok(None);
    }
    ensure_may_schedule(context, after)?;
    if !names_channel
        && !before.is_some_and(|before| assignments::is_approved(store, before, clock))
    {
        return Ok(None);
    }
    let mut assignment = Assignment::load(store, &before.unwrap_or(after).assignment());
    if names_channel {
        assignment.dir = match context.via {
            Via::Mcp => context.project_dir()?.to_owned(),
            _ => context.working_dir()?.to_owned(),
        };
        assignment.main_dir = project::in_main_checkout(&assignment.dir);
    }
    assignment.approve(after, clock);
    assignment.save(store, &after.assignment())?;
    let is_unattended = context.config.run_channel(after.channel()).is_some()
        && !presence::has_delivery(store, clock.now);
    Ok(is_unattended.then_some(nothing_starts_runs_notice()))
}

/// Rejects a request that may not say what runs on the tickler's channel, or when.
pub fn ensure_may_schedule(context: &Context, tickler: &Tickler) -> Result<()> {
    if !tickler.channel().is_run() {
        return Ok(());
    }
    if context.environment.run.is_some() {
        return Err(Error::refused(ScheduleRunError::RunFromRun(
            tickler.label(),
        )));
    }
    let allows_agents = context
        .config
        .run_channel(tickler.channel())
        .is_some_and(|config| config.allows_agents);
    if context.via == Via::Mcp && !allows_agents {
        return Err(Error::refused(ScheduleRunError::RunByAgent {
            tickler: tickler.label(),
            channel: tickler.channel().clone(),
        }));
    }
    Ok(())
}

pub fn nothing_starts_runs_notice() -> Notice {
    Notice::new(
        "No `tickler deliver` has run lately, and only that starts a run. `tickler setup \
             service` keeps one running.",
    )
}

//! `hook`: tells a conversation what has come due. It never makes a prompt fail.

use std::path::Path;

use serde_json::{Value, json};

use super::arrivals::{Briefing, Told, briefing};
use super::hook_event::{EventKind, HookEvent};
use super::messages::HookText;
use super::sessions::{Session, SessionState};
use super::{cues, deny_rules, usage_limit};
use crate::commands::{Checked, Context, ContextFactory, Filter, successors};
use crate::features::runs::questions;
use crate::features::sync;
use crate::features::sync::deletions;
use crate::features::sync::deletions::Reader;
use crate::model::{Label, Outcome, Tickler, Via};
use crate::render::Reply;
use crate::render::page::HOOK;
use crate::store::Snapshot;
use crate::store::change_log::Operation;
use crate::util::env::text_variable;
use crate::util::error::{Error, Result};
use crate::util::stdio::{self, Pipe};

/// Answers the event on stdin. With `until_stop`, a prompt's news counts as told only when its turn
/// ends, since another hook may block the prompt.
pub fn run(new_context: ContextFactory, until_stop: bool) {
    // A panic prints its own message, and must not change the exit code.
    let result =
        std::panic::catch_unwind(|| answer(&HookEvent::read(until_stop)?, new_context, until_stop));
    if let Ok(Err(error)) = result {
        stdio::report(&error);
    }
}

fn answer(event: &HookEvent, new_context: ContextFactory, until_stop: bool) -> Result<()> {
    match event.kind {
        EventKind::ToolCall => return before_call(event, &context_for(event, new_context)?),
        EventKind::Permission => return ask_user(event, &context_for(event, new_context)?),
        _ => {}
    }
    // A subagent has its parent's id, and would take the news that is meant for the parent.
    if event.is_from_subagent() {
        return Ok(());
    }
    let admit = |error: &Error| {
        let _ = print(event, HookText::of_error(error));
    };
    let context = context_for(event, new_context).inspect_err(admit)?;
    // This comes before the news, so that a job which fires late is not told about twice.
    if let Err(error) = super::schedules::follow(event, &context) {
        stdio::report(&error);
    }
    // A run is unattended, so its agent is not given the news.
    if context.environment.run.is_some() {
        return Ok(());
    }
    let session = event
        .session_id()
        .map(|id| Session::new(&context.store, id));
    if let Some(session) = session.as_ref().filter(|_| context.store.has_dir()) {
        let client = text_variable("CLAUDE_PID").unwrap_or_default();
        if event.kind == EventKind::End && event.is_ended_by_clear() {
            session.hand_over(&client)?;
        } else if event.is_after_clear()
            && let Err(error) = session.take_over(&client)
        {
            stdio::report(&error);
        }
    }
    if matches!(event.kind, EventKind::End | EventKind::Failure) {
        if let Some(session) = session.filter(|_| event.kind == EventKind::End) {
            session.dismiss_waiter();
        }
        return match usage_limit::keep(event, &context)? {
            Some(line) => print_json(&json!({ "systemMessage": line })),
            None => Ok(()),
        };
    }
    let before = session.as_ref().map(Session::load).unwrap_or_default();
    let mut after = SessionState {
        told: before.told.clone(),
        offered: None,
        was_just_cleared: event.is_after_clear(),
    };

    let snapshot = if event.kind == EventKind::Stop {
        after.told = before.offered.clone().unwrap_or(after.told);
        None
    } else {
        sync::background::start_if_stale(&context);
        let News {
            mut reply,
            told,
            deleted,
            snapshot,
        } = gather_news(event, &context, session.as_ref(), &before).inspect_err(admit)?;
        for warning in &reply.warnings {
            stdio::warn(&warning.text);
        }
        HOOK.fit(&mut reply);
        // Only what the client has really received counts as told.
        if print(event, HookText::of_news(&reply))? == Pipe::Closed {
            return Ok(());
        }
        if !event.is_after_clear() {
            deletions::mark_read(&context.store, Reader::Hook, &deleted);
        }
        if until_stop && event.kind == EventKind::Prompt {
            after.offered = (told != before.told).then_some(told);
        } else {
            after.told = told;
        }
        Some(snapshot)
    };
    let Some(session) = session else {
        return Ok(());
    };
    if after != before {
        session.save(&after)?;
    }
    let snapshot = snapshot.map_or_else(|| context.store.read_active(&context.clock), Ok)?;
    finish_told_jobs(&context, &snapshot, &session, &after.told)?;
    // Claude Code goes on by itself after a usage limit, with no prompt.
    if event.kind == EventKind::Stop {
        usage_limit::drop_kept(&context, &snapshot)?;
    }
    Ok(())
}

/// Finishes the tickler of each job whose end this conversation has heard of, once any push is sent.
fn finish_told_jobs(
    context: &Context,
    snapshot: &Snapshot,
    session: &Session,
    told: &Told,
) -> Result<()> {
    let clock = &context.clock;
    let is_told = |tickler: &&Tickler| {
        tickler.is_pending()
            && tickler.ended_job().is_some()
            && tickler.series().is_none()
            && tickler.next_fire(clock).is_none()
            && session.has_made(tickler)
            && (told.arrivals.contains(&tickler.arrival()) || session.was_woken_for(tickler))
    };
    if !snapshot.ticklers().iter().any(|tickler| is_told(&tickler)) {
        return Ok(());
    }
    let mut transaction = context.begin()?;
    let jobs: Vec<Tickler> = transaction
        .snapshot()
        .ticklers()
        .iter()
        .filter(is_told)
        .cloned()
        .collect();
    for job in jobs {
        successors::finish(
            &mut transaction,
            job,
            Outcome::Done,
            clock.now,
            &mut Vec::new(),
        );
    }
    transaction
        .commit(Via::Tickler, Operation::Complete)
        .map(drop)
}

/// Holds back a call that is some tickler's cue. Nothing is printed on any error, so the call goes
/// through.
fn before_call(event: &HookEvent, context: &Context) -> Result<()> {
    if let Some(denial) = deny_rules::broken_by_job(event, context) {
        return print_json(&HookEvent::holding_back(HookText::of_denial(&denial)));
    }
    if context.environment.run.is_some() {
        return Ok(());
    }
    let snapshot = context.store.read_active(&context.clock)?;
    let mut due = cues::meet(event, context, &snapshot)?;
    for tickler in &due {
        cues::is_first_hold(tickler, event, context);
    }
    due.extend(cues::just_met(event, context, &snapshot));
    // Text from elsewhere holds back no call.
    due.retain(|tickler| {
        tickler.provenance.source.is_none() && tickler.awaits_agent(&context.clock)
    });
    if due.is_empty() {
        return Ok(());
    }
    if let Some(id) = event.session_id().filter(|_| !event.is_from_subagent()) {
        for tickler in &due {
            Session::new(&context.store, id).claim_wake(tickler);
        }
    }
    let mut reply = Reply::new(&context.clock, Checked::default(), due);
    HOOK.fit(&mut reply);
    print_json(&HookEvent::holding_back(HookText::of_cue(&reply)))
}

/// Answers a run's permission request: allows the call if the user approved it, and otherwise asks
/// the user.
fn ask_user(event: &HookEvent, context: &Context) -> Result<()> {
    match context.environment.run.as_ref().zip(event.call()) {
        Some((key, call)) => print_json(&HookEvent::permission(questions::request(
            &context.store,
            key,
            &call,
        )?)),
        None => Ok(()),
    }
}

fn print_json(output: &Value) -> Result<()> {
    Ok(stdio::print(|out| stdio::json_line(out, output)).map(drop)?)
}

/// Creates the context of the conversation that `event` belongs to.
pub(super) fn context_for(event: &HookEvent, new_context: ContextFactory) -> Result<Context> {
    let mut context = new_context()?;
    let environment = &mut context.environment;
    // The event's directory follows the agent's `cd`, so it is only a fallback for the project's.
    if environment.project_dir.is_none() {
        environment.project_dir = event.dir().cloned();
    }
    environment.session = event.session_id().map(str::to_owned);
    environment.is_codex = event
        .transcript()
        .and_then(Path::file_name)
        .is_some_and(|name| name.to_string_lossy().starts_with("rollout-"));
    Ok(context)
}

struct News {
    reply: Reply<Checked>,
    /// What the conversation will have been told after the reply.
    told: Told,
    /// The deletions by syncs that the reply names.
    deleted: Vec<Label>,
    snapshot: Snapshot,
}

fn gather_news(
    event: &HookEvent,
    context: &Context,
    session: Option<&Session>,
    before: &SessionState,
) -> Result<News> {
    let mut told = before.told.clone();
    let mut snapshot = context.store.read_active(&context.clock)?;
    // What cannot be written must not keep the news from being told.
    let has_met = cues::meet(event, context, &snapshot).is_ok_and(|met| !met.is_empty());
    let has_dropped = event.kind == EventKind::Prompt
        && usage_limit::drop_kept(context, &snapshot).unwrap_or_default();
    if has_met || has_dropped {
        snapshot = context.store.read_active(&context.clock)?;
    }
    let filter = Filter::for_project(context.current_project()?);
    let mut extras = Briefing::default();
    // Gemini CLI drops what a hook says right after a clear, so its next prompt is the real start.
    if event.kind == EventKind::Start || (before.was_just_cleared && event.is_gemini_prompt()) {
        // After a clear or a compaction the id is the same, but the model has forgotten.
        told = Told::default();
        extras = briefing(context, &snapshot, &filter);
    } else if let Some(session) = session {
        session.record_prompt();
        // The conversation already knows about the ticklers that woke it.
        for tickler in snapshot
            .ticklers()
            .iter()
            .filter(|tickler| tickler.awaits_agent(&context.clock))
        {
            let arrival = tickler.arrival();
            if !told.arrivals.contains(&arrival) && session.was_woken_for(tickler) {
                told.arrivals.insert(arrival);
            }
        }
    }
    let deleted = deletions::unread(context, Reader::Hook, true);
    extras.notices.splice(..0, deleted.notices());
    let reply = told.take_news(context, &snapshot, &filter, extras, Some(&HOOK));
    Ok(News {
        reply,
        told,
        deleted: deleted.named,
        snapshot,
    })
}

fn print(event: &HookEvent, text: HookText) -> Result<Pipe> {
    match event.output(text) {
        Some(output) => Ok(stdio::print(|out| stdio::json_line(out, &output))?),
        None => Ok(Pipe::Open),
    }
}

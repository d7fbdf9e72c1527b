//! `hook`: tells a conversation what has come due. It never makes a prompt fail.

use super::arrivals::{Briefing, Told, briefing};
use super::hook_event::{EventKind, HookEvent};
use super::sessions::{Session, SessionState};
use super::words::HookText;
use crate::commands::{Checked, Context, Filter};
use crate::error::{Error, Field, Result};
use crate::model::{Label, Via};
use crate::render::Reply;
use crate::render::page::HOOK;
use crate::settings::Settings;
use crate::support::stdio::{self, Pipe};
use crate::sync;
use crate::sync::deletions;
use crate::sync::deletions::Reader;

/// Answers the event on stdin. With `until_stop`, a prompt's news counts as told only when its turn
/// ends, since another hook may block the prompt.
pub fn run(until_stop: bool) {
    // A panic prints its own message, and must not change the exit code.
    let result = std::panic::catch_unwind(|| answer(&HookEvent::read(until_stop)?, until_stop));
    if let Ok(Err(error)) = result {
        stdio::warn(&error.spelt_with(Field::flag));
    }
}

fn answer(event: &HookEvent, until_stop: bool) -> Result<()> {
    // A subagent has its parent's id, and would take the news that is meant for the parent.
    if event.is_from_subagent() {
        return Ok(());
    }
    let admit = |error: &Error| {
        let _ = print(event, HookText::of_error(error));
    };
    let context = context_for(event).inspect_err(admit)?;
    // This comes before the news, so that a job which fires late is not told of twice.
    if let Err(error) = super::schedules::follow(event, &context) {
        stdio::warn(&error.spelt_with(Field::flag));
    }
    // Nobody reads what a run's agent is told.
    if event.kind == EventKind::End || context.environment.is_in_run {
        return Ok(());
    }
    let session = event
        .session_id()
        .map(|id| Session::new(&context.store, id));
    let before = session.as_ref().map(Session::load).unwrap_or_default();
    let mut after = SessionState {
        told: before.told.clone(),
        offered: None,
        was_just_cleared: event.is_after_clear(),
    };

    if event.kind == EventKind::Stop {
        after.told = before.offered.clone().unwrap_or(after.told);
    } else {
        sync::background::start_if_stale(&context);
        let News {
            mut reply,
            told,
            deleted,
        } = gather_news(event, &context, session.as_ref(), &before).inspect_err(admit)?;
        for fault in &reply.faults {
            stdio::warn(&fault.text);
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
    }
    match session {
        Some(session) if after != before => session.save(&after),
        _ => Ok(()),
    }
}

fn context_for(event: &HookEvent) -> Result<Context> {
    let mut settings = Settings::read()?;
    // The event's folder follows the agent's `cd`, so it only stands in for the project's.
    if settings.environment.project_folder.is_none() {
        settings.environment.project_folder = event.folder().cloned();
    }
    Context::new(settings, Via::Cli)
}

struct News {
    reply: Reply<Checked>,
    /// What the conversation will have been told after the reply.
    told: Told,
    /// The deletions by syncs that the reply names.
    deleted: Vec<Label>,
}

fn gather_news(
    event: &HookEvent,
    context: &Context,
    session: Option<&Session>,
    before: &SessionState,
) -> Result<News> {
    let mut told = before.told.clone();
    let snapshot = context.store.read(&context.clock)?;
    let filter = Filter::for_project(context.present_project()?);
    let mut extras = Briefing::default();
    // Gemini CLI drops what a hook says right after a clear, so its next prompt is the real start.
    if event.kind == EventKind::Start || (before.was_just_cleared && event.is_gemini_prompt()) {
        // After a clear or a compaction the id is the same, but the model has forgotten.
        told = Told::default();
        extras = briefing(context, &snapshot, &filter);
    } else if let Some(session) = session {
        session.record_prompt();
        // Whatever woke this conversation has been told to it already.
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
    let deleted = deletions::unread(context, Reader::Hook, snapshot.ticklers(), true);
    extras.notices.splice(..0, deleted.notices());
    let reply = told.take_news(context, &snapshot, &filter, extras, Some(&HOOK));
    Ok(News {
        reply,
        told,
        deleted: deleted.named,
    })
}

fn print(event: &HookEvent, text: HookText) -> Result<Pipe> {
    match event.output(text) {
        Some(output) => Ok(stdio::print(|out| stdio::json_line(out, &output))?),
        None => Ok(Pipe::Open),
    }
}

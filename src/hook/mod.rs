//! `hook`: tells a conversation what has come due. It never fails a prompt.

mod event;

use std::mem::ManuallyDrop;

use serde_json::json;

use crate::model::change::Via;
use crate::ops::request::Scope;
use crate::ops::sessions::{Memory, Session};
use crate::ops::{self, Context, Heard, Reply};
use crate::render::page::HOOK;
use crate::render::unasked;
use crate::settings::Settings;
use crate::support::error::Result;
use crate::support::stdio::{self, Reader};
use crate::support::text::one_line;
use event::{Event, Moment};

/// With `until_stop`, a prompt's news counts as told only when the turn ends: another hook may block it.
pub fn run(until_stop: bool) {
    let hook = || answer(&Event::read(until_stop)?, until_stop).map_err(|error| error.to_string());
    // A panic has printed its own message, and must not change the exit code.
    if let Ok(Err(problem)) = std::panic::catch_unwind(hook) {
        stdio::warn(&problem);
    }
}

fn context_of(event: &Event) -> Result<Context> {
    let mut settings = Settings::read()?;
    // The event's folder follows the agent's `cd`, so it only stands in for the project's.
    settings.surroundings.project_folder = settings.surroundings.project_folder.or_else(|| event.folder());
    Context::new(settings, Via::Cli)
}

fn answer(event: &Event, until_stop: bool) -> Result<()> {
    let context = context_of(event).inspect_err(|error| admit(event, &error.to_string()))?;
    let session = event.session().map(|id| Session::new(&context, id));
    let remembered = session.as_ref().map(Session::recall).unwrap_or_default();
    let mut memory = Memory { heard: remembered.heard.clone(), offered: None };
    if event.moment == Moment::Stop {
        memory.heard = remembered.offered.clone().unwrap_or(memory.heard);
    } else {
        crate::ops::sync::background::start_if_stale(&context);
        let (news, heard) = gather(event, &context, session.as_ref(), &remembered)
            .inspect_err(|error| admit(event, &error.to_string()))?;
        news.faults.iter().for_each(|fault| stdio::warn(fault));
        let news = HOOK.abridge(news);
        // Only what was really said is remembered.
        if say(event, &unasked::for_the_model(&news), unasked::for_the_person(&news))? == Reader::Gone {
            return Ok(());
        }
        if until_stop && event.moment == Moment::Prompt {
            memory.offered = Some(heard).filter(|heard| *heard != memory.heard);
        } else {
            memory.heard = heard;
        }
    }
    session.filter(|_| memory != remembered).map_or(Ok(()), |session| session.remember(&memory))
}

/// The news, and what the conversation will have heard after it.
fn gather(
    event: &Event,
    context: &Context,
    session: Option<&Session>,
    remembered: &Memory,
) -> Result<(Reply, Heard)> {
    // The process ends in a moment, which frees it sooner than we could.
    let snapshot = ManuallyDrop::new(context.store.read(&context.clock)?);
    let scope = Scope { project: Some(".".to_owned()), ..Scope::default() };
    // After a clear or a compaction the id is the same, but the model has forgotten.
    let (mut heard, notes) = match event.moment {
        Moment::Start => (Heard::default(), ops::briefing(context, &snapshot, &scope)?),
        _ => (remembered.heard.clone(), Vec::new()),
    };
    if let Some(session) = session.filter(|_| event.moment == Moment::Prompt) {
        session.note_prompt();
        session.add_wakes(context, &snapshot, &mut heard);
    }
    Ok((ops::arrivals(context, &snapshot, &scope, Some(&HOOK), notes, &mut heard)?, heard))
}

fn admit(event: &Event, error: &str) {
    let error = HOOK.abridge_message(&one_line(error));
    let opening = "tickler cannot check the user's reminders, and some may be due";
    let _ = say(
        event,
        &format!("{opening}. Tell the user: {error}"),
        Some(format!("tickler cannot check your reminders: {error}")),
    );
}

fn say(event: &Event, for_the_model: &str, for_the_person: Option<String>) -> Result<Reader> {
    let context = for_the_model.trim_end();
    if context.is_empty() || event.moment == Moment::Stop {
        return Ok(Reader::Present);
    }
    let mut output = json!({ "hookSpecificOutput": { "hookEventName": event.hook_event_name, "additionalContext": context } });
    for_the_person.into_iter().for_each(|line| output["systemMessage"] = line.into());
    let output = if event.is_cursors() { json!({ "additional_context": context }) } else { output };
    stdio::print(|out| stdio::json_line(out, &output))
}

//! Keeps one tickler for a conversation that a usage limit has stopped, which is due when the limit
//! resets.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::hook_event::HookEvent;
use crate::commands::{Context, default_notify};
use crate::features::agents::config::AgentsConfig;
use crate::language::Phrase;
use crate::model::dormancy::USAGE_LIMIT_CREATOR;
use crate::model::{Notify, Tickler, TicklerId, Via};
use crate::render::tickler::resume_command;
use crate::store::Snapshot;
use crate::store::change_log::Operation;
use crate::time::{Clock, saturating_add};
use crate::util::error::Result;

/// The wait for a limit whose reset the client does not tell.
const UNKNOWN_WAIT: SignedDuration = SignedDuration::from_hours(1);

/// A client's words cut the seconds off a reset.
const A_MINUTE: SignedDuration = SignedDuration::from_mins(1);
/// Claude Code goes on by itself at the reset, and its tickler is dropped if it does so in this time.
const TIME_TO_GO_ON: SignedDuration = SignedDuration::from_mins(5);
const TRANSCRIPT_END_BYTES: u64 = 32 << 10;

/// Keeps the tickler if a limit has stopped the conversation's last turn. Returns what to tell the
/// user.
pub fn keep(event: &HookEvent, context: &Context) -> Result<Option<String>> {
    let Context { clock, config, .. } = context;
    let Some(origin) = context
        .origin()
        .filter(|_| AgentsConfig::of(config).keeps_schedules())
    else {
        return Ok(None);
    };
    let Some(reset) = (if origin.is_codex {
        codex_reset(event, clock)
    } else {
        claude_reset(event, clock)
    }) else {
        return Ok(None);
    };
    let way_back = resume_command(&origin);
    let project = context.current_project()?;
    let title = format!("The usage limit has reset: go on in {}", project.name);
    let body = format!("A usage limit stopped a conversation. To go on with it: {way_back}");
    let mut tickler = Tickler::new(id_for(&origin.session), title, reset.into()).with_body(body);
    tickler.content.project = Some(project);
    tickler.provenance = context.provenance(USAGE_LIMIT_CREATOR);
    let resumes = AgentsConfig::of(config).resumes_after_limit();
    tickler.set_notify(if resumes {
        Notify::default()
    } else {
        default_notify(false, &context.with_via(Via::Mcp)).unwrap_or_default()
    });
    let mut transaction = context.begin()?;
    if transaction.get(&tickler.id).is_some_and(|kept| {
        kept.due() == reset || (!kept.is_pending() && kept.finished_at() > reset)
    }) {
        return Ok(None);
    }
    transaction.put(tickler);
    transaction.commit(Via::Tickler, Operation::Keep)?;
    let promise = if resumes {
        "This conversation goes on"
    } else {
        "You are reminded"
    };
    Ok(Some(format!(
        "tickler: {promise} at {}. The way back is: {way_back}",
        clock.local.show(reset)
    )))
}

/// Removes the conversation's tickler, since it has gone on. Returns whether it had one.
pub fn drop_kept(context: &Context, snapshot: &Snapshot) -> Result<bool> {
    let is_its_own = |tickler: &&Tickler| {
        tickler.provenance.is_for_usage_limit()
            && tickler.is_pending()
            && context
                .environment
                .session
                .as_deref()
                .is_some_and(|session| tickler.id == id_for(session))
    };
    let Some(kept) = snapshot.ticklers().iter().find(is_its_own) else {
        return Ok(false);
    };
    let mut transaction = context.begin()?;
    transaction.remove(std::slice::from_ref(&kept.id));
    transaction
        .commit(Via::Tickler, Operation::Keep)
        .map(|_| true)
}

fn id_for(session: &str) -> TicklerId {
    TicklerId::derived(&format!("usage limit {session}"))
}

/// Returns when Claude Code's limit resets. The transcript has the exact second, and the event has
/// only words.
fn claude_reset(event: &HookEvent, clock: &Clock) -> Option<Timestamp> {
    let message = event.limit_message()?;
    let exact = last_lines(event.transcript())
        .iter()
        .rev()
        .find_map(|line| Timestamp::from_second(line["quotaLimits"]["resetsAt"].as_i64()?).ok());
    let reset = exact
        .filter(|&at| clock.since(at) < A_MINUTE)
        .or_else(|| reset_in(message, clock));
    // A limit on requests per minute is a 429 too, and has no reset.
    let is_usage_limit = ["usage limit", "hit your"]
        .iter()
        .any(|words| message.to_lowercase().contains(words));
    reset
        .map(|at| saturating_add(at, TIME_TO_GO_ON))
        .or(is_usage_limit.then(|| saturating_add(clock.now, UNKNOWN_WAIT)))
}

/// Returns when Codex's limit resets. Codex runs no hook for a failed turn, so this reads its
/// transcript.
fn codex_reset(event: &HookEvent, clock: &Clock) -> Option<Timestamp> {
    let lines = last_lines(event.transcript());
    let last = lines.iter().rfind(|line| {
        line["payload"]["type"] == "task_complete" || line["payload"]["type"] == "task_started"
    })?;
    let error = Some(&last["payload"]["error"])
        .filter(|error| error["codex_error_info"] == "usage_limit_exceeded")?;
    let then = clock.at(last["timestamp"].as_str()?.parse().ok()?);
    Some(
        reset_in(error["message"].as_str()?, &then)
            .map_or(saturating_add(then.now, UNKNOWN_WAIT), |at| {
                saturating_add(at, A_MINUTE)
            }),
    )
    .filter(|&at| at > clock.now)
}

/// Reads the time in words such as "resets 3pm (Europe/Berlin)" or "Try again at 3:00 PM."
fn reset_in(message: &str, clock: &Clock) -> Option<Timestamp> {
    // A reset in this very minute is not tomorrow's.
    let clock = &clock.at(saturating_add(clock.now, -A_MINUTE));
    let read = |opening: &str| {
        let words = message
            .rsplit_once(opening)?
            .1
            .split(['·', '\n'])
            .next()?
            .replace(['(', ')'], "");
        let when = Phrase::parse(words.trim().trim_end_matches('.'), clock)
            .and_then(|phrase| phrase.resolve(&clock.local, clock))
            .ok()?;
        Some(when.at).filter(|&at| at > clock.now)
    };
    ["resets ", "reset at ", "again at "]
        .into_iter()
        .find_map(read)
}

fn last_lines(transcript: Option<&Path>) -> Vec<Value> {
    let read_end = || {
        let mut file = File::open(transcript.filter(|path| path.is_file())?).ok()?;
        file.seek(SeekFrom::Start(
            file.metadata()
                .ok()?
                .len()
                .saturating_sub(TRANSCRIPT_END_BYTES),
        ))
        .ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    read_end()
        .unwrap_or_default()
        .split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect()
}

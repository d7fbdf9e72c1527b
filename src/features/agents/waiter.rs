//! `hook --wait`: a hook that a client runs in the background, and that wakes its conversation.
//!
//! Claude Code starts a turn when such a hook exits 2, and starts the hook again when that turn
//! ends. Codex has a command that starts one, so there the hook stays for as long as the
//! conversation.

use std::ops::ControlFlow;
use std::time::Duration;

use clap::ValueEnum;
use jiff::SignedDuration;

use super::client_process::ClientProcess;
use super::hook::context_for;
use super::hook_event::{EventKind, HookEvent};
use super::messages::wake_lines;
use super::sessions::Session;
use super::wake::Waker;
use super::{usage_limit, watch};
use crate::commands::{Context, ContextFactory, Filter};
use crate::features::agents::config::AgentsConfig;
use crate::model::Tickler;
use crate::render::ExitStatus;
use crate::store::presence::{Presence, Role};
use crate::util::env::text_variable;
use crate::util::error::Result;
use crate::util::files::Revision;
use crate::util::process::{Invocation, find_program};
use crate::util::stdio;

const QUEUE_TIMEOUT: Duration = Duration::from_secs(60);

/// A script's conversation is not expected to last longer than this.
const SCRIPT_LIFETIME: SignedDuration = SignedDuration::from_hours(12);

/// A client whose conversations a hook can wake.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum WakingClient {
    ClaudeCode,
    Codex,
}

/// Waits. Only a wake of Claude Code is not a success, since any other exit code 2 would start a
/// turn too.
pub fn run(new_context: ContextFactory, client: WakingClient) -> ExitStatus {
    match HookEvent::read(true).and_then(|event| wait(&event, new_context, client)) {
        Ok(Some(text)) => {
            stdio::write_to_stderr(&text);
            ExitStatus::Error
        }
        Ok(None) => ExitStatus::Success,
        Err(error) => {
            stdio::report(&error);
            ExitStatus::Success
        }
    }
}

/// Returns what Claude Code is to be woken with.
fn wait(
    event: &HookEvent,
    new_context: ContextFactory,
    client: WakingClient,
) -> Result<Option<String>> {
    let context = context_for(event, new_context)?;
    // Codex and Cursor read Claude Code's hooks too, and would run this one in the foreground.
    let process = match client {
        WakingClient::ClaudeCode => ClientProcess::claude_code()
            .filter(|_| !context.environment.is_codex && !event.is_from_cursor()),
        WakingClient::Codex => Some(ClientProcess::parent()),
    };
    let Some(process) = process else {
        return Ok(None);
    };
    let is_wanted = AgentsConfig::of(&context.config).wakes()
        && context.environment.run.is_none()
        && !event.is_from_subagent()
        && process.can_be_woken();
    let Some(id) = event.session_id().filter(|_| is_wanted) else {
        return Ok(None);
    };
    let session = Session::new(&context.store, id);
    let Some(_lock) = session.lock_for_waiting()? else {
        return Ok(None);
    };
    let mut waker = Waker::new(&context, Filter::default())?;
    if event.kind != EventKind::Start {
        let state = session.load();
        waker.start_after(state.offered.unwrap_or(state.told).arrivals.into_iter());
    }
    let mut seen_transcript = None;
    // Errors are ignored here because the other hooks report them.
    watch::poll(
        || context_for(event, new_context),
        Some(Presence::announce(&context.store, Role::Conversation)),
        |tick| {
            let expects_wake = || {
                tick.state.is_some_and(|(context, snapshot)| {
                    snapshot
                        .ticklers()
                        .iter()
                        .any(|tickler| session.has_made(tickler) && may_come_soon(tickler, context))
                })
            };
            // The check comes first because news taken after a script has finished would reach
            // nobody.
            if session.is_waiter_dismissed() || !process.is_worth_waiting_for(|| true) {
                return Ok(ControlFlow::Break(None));
            }
            let keeps_waiting = process.is_worth_waiting_for(expects_wake);
            if let Some((context, snapshot)) = tick.state {
                let transcript = event
                    .transcript()
                    .filter(|_| client == WakingClient::Codex)
                    .and_then(Revision::of);
                if std::mem::replace(&mut seen_transcript, transcript) != transcript {
                    let _ = usage_limit::keep(event, context);
                }
                let news = waker.take_news(context, snapshot);
                let text = wake_lines(&news).join("\n");
                match client {
                    _ if text.is_empty() => {}
                    WakingClient::ClaudeCode => return Ok(ControlFlow::Break(Some(text))),
                    WakingClient::Codex if queue(id, &text) => {}
                    WakingClient::Codex => Waker::give_back(&context.store, &news),
                }
            }
            Ok(if keeps_waiting {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(None)
            })
        },
    )
    .map(Option::flatten)
}

fn may_come_soon(tickler: &Tickler, context: &Context) -> bool {
    let is_near = tickler.due().instant().is_some_and(|due| {
        (-SCRIPT_LIFETIME..SignedDuration::ZERO).contains(&context.clock.since(due))
    });
    tickler.is_pending() && (is_near || tickler.open_wait().is_some_and(|wait| wait.dir.is_some()))
}

/// Has Codex start a turn with `text`. Returns whether it has taken that.
fn queue(thread: &str, text: &str) -> bool {
    let program =
        find_program("codex", &text_variable("PATH").unwrap_or_default()).unwrap_or("codex".into());
    let argv = [
        program.to_string_lossy().into_owned(),
        "queue".to_owned(),
        format!("--thread={thread}"),
        format!("--message={text}"),
    ];
    Invocation::new(&argv, QUEUE_TIMEOUT).run(&[0]).is_ok()
}

//! The syncs that nobody asks for: after a change, from a hook, and under `deliver`.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::round::SyncRequest;
use super::run::{lock, sync, sync_under_lock};
use crate::commands::{Context, ContextFactory, Reply};
use crate::error::{Error, Result};
use crate::platform;
use crate::support::files::Revision;

/// How often a hook or a watcher syncs when nothing has changed here.
const INTERVAL: Duration = Duration::from_secs(60);
/// How often a watcher looks whether the store has changed.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// Starts a sync in another process if `reply` is that of a change. Every front end calls this
/// after a command.
pub fn start_after(context: &Context, reply: &Reply) {
    if reply.has_changed && context.config.automatic_sync().is_some() {
        start();
    }
}

/// Starts a sync in another process unless one was started lately. This is for the hook, which runs
/// before every prompt.
pub fn start_if_stale(context: &Context) {
    if context.config.automatic_sync().is_none() {
        return;
    }
    let last_start = context.store.side_file(".sync.tried");
    if last_start.age().is_none_or(|age| age >= INTERVAL) && last_start.touch().is_ok() {
        start();
    }
}

/// Starts `tickler sync --background`, and does not wait for it.
fn start() {
    let Ok(program) = std::env::current_exe() else {
        return;
    };
    let mut command = Command::new(program);
    command
        .args(["sync", "--background"])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    if let Ok(mut child) = platform::spawn_detached(&mut command) {
        // The MCP server lives long, and must not collect dead children.
        std::thread::spawn(move || child.wait());
    }
}

/// Is `tickler sync --background`. At most one such process waits for its turn, since that one will
/// see every change that a second would.
pub fn run(new_context: ContextFactory) -> Result<()> {
    let context = new_context()?;
    let Some(waiting) = context
        .store
        .side_file(".sync.next.flock")
        .lock(Duration::ZERO)?
    else {
        return Ok(());
    };
    let _lock = lock(&context)?;
    drop(waiting);
    // The wait may have been long, so the clock and the config are read again.
    sync_under_lock(&new_context()?, SyncRequest::default()).map(drop)
}

/// Syncs in this thread, if the config has syncs start by themselves. Returns what went wrong.
pub fn sync_if_automatic(context: &Context) -> Option<Error> {
    context.config.automatic_sync()?;
    sync(context, SyncRequest::default()).err()
}

/// Syncs at intervals and soon after each change, for ever. `report` is told what went wrong in
/// each sync, if anything did.
pub fn keep_syncing(new_context: ContextFactory, report: impl Fn(Option<Error>)) -> ! {
    let mut last_sync: Option<(Instant, Option<Revision>)> = None;
    loop {
        if let Ok(context) = new_context() {
            let revision = Revision::of(context.store.path());
            if last_sync.is_none_or(|(at, synced)| at.elapsed() >= INTERVAL || synced != revision) {
                report(sync_if_automatic(&context));
                last_sync = Some((Instant::now(), revision));
            }
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

//! The syncs that nobody asks for: after a change, from a hook, and under `deliver`.

use std::process::Stdio;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::round::SyncRequest;
use super::run::{is_login_refused, lock, sync_under_lock};
use crate::commands::{Context, ContextFactory};
use crate::features::sync::SyncConfig;
use crate::render::Reply;
use crate::util::error::Result;
use crate::util::files::Revision;
use crate::util::process::start_self;

/// How often a hook or a watcher syncs when nothing has changed here.
const INTERVAL: Duration = Duration::from_secs(60);

/// How often a watcher looks whether the store has changed.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// Starts a sync in another process if `reply` is that of a change. Every front end calls this
/// after a command.
pub fn start_after(context: &Context, reply: &Reply<impl ?Sized>) {
    if reply.has_changed && SyncConfig::is_automatic(&context.config) {
        start();
    }
}

/// Starts a sync in another process unless one was started recently. This is for the hook, which
/// runs before every prompt.
pub fn start_if_stale(context: &Context) {
    if !SyncConfig::is_automatic(&context.config) {
        return;
    }
    let last_start = context.store.side_file(".sync.tried");
    if last_start.age().is_none_or(|age| age >= INTERVAL) && last_start.touch().is_ok() {
        start();
    }
}

/// Starts a sync in a thread, if the config has syncs start by themselves. A failure is recorded
/// beside the store.
pub fn start_in_thread(context: &Context, new_context: ContextFactory) -> Option<JoinHandle<()>> {
    if !SyncConfig::is_automatic(&context.config) {
        return None;
    }
    Some(std::thread::spawn(move || drop(run(new_context))))
}

/// Starts `tickler sync --background`, which may outlive this process. If it cannot be started, the
/// next sync takes up what this one would have.
fn start() {
    let _ = start_self(&["sync", "--background"], Stdio::null());
}

/// Syncs once, as `tickler sync --background` does. At most one such sync waits for its turn, since
/// that one will see every change that a second would.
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
    sync_unless_refused(&new_context()?)
}

/// Syncs, unless the server recently refused the login. The caller must hold the sync lock.
fn sync_unless_refused(context: &Context) -> Result<()> {
    if !is_login_refused(context) {
        sync_under_lock(context, SyncRequest::default())?;
    }
    Ok(())
}

/// Syncs at intervals and soon after each change, forever. `on_first_end` is called when the first
/// sync is over, or at once if there is none to do.
pub fn keep_syncing(new_context: ContextFactory, on_first_end: impl FnOnce()) -> ! {
    let mut on_first_end = Some(on_first_end);
    let mut last_sync: Option<(Instant, Option<Revision>)> = None;
    loop {
        if let Ok(context) = new_context() {
            let revision = Revision::of(context.store.path());
            if last_sync.is_none_or(|(at, synced)| at.elapsed() >= INTERVAL || synced != revision) {
                if SyncConfig::is_automatic(&context.config)
                    && let Ok(_lock) = lock(&context)
                {
                    // A failure is recorded beside the store, where the watcher and every check
                    // find it.
                    let _ = sync_unless_refused(&context);
                }
                last_sync = Some((Instant::now(), revision));
            }
        }
        if let Some(notify) = on_first_end.take() {
            notify();
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

//! One sync with the configured list: its config, its lock, and the record of how it went.

use std::time::Duration;

use super::caldav::CaldavList;
use super::round::{SyncRequest, sync_with};
use crate::commands::{Context, Reply, Verdict};
use crate::error::{ConfigProblem, Result, SyncError};
use crate::render::{self, Audience};
use crate::settings::SyncConfig;
use crate::store::{Lock, sync_status};

const LOCK_TIMEOUT: Duration = Duration::from_secs(120);

/// Syncs with the configured list, after any sync that is running.
pub fn sync(context: &Context, request: SyncRequest) -> Result<Reply> {
    // A mistake in the config is reported without waiting for the lock.
    usable_config(context)?;
    let _lock = lock(context)?;
    sync_under_lock(context, request)
}

/// Waits until no other sync is running.
pub(super) fn lock(context: &Context) -> Result<Lock> {
    let lock = context.store.side_file(".sync.flock").lock(LOCK_TIMEOUT)?;
    Ok(lock.ok_or(SyncError::AnotherIsRunning)?)
}

/// Like [`sync`], for a caller that holds the [`lock`].
pub(super) fn sync_under_lock(context: &Context, request: SyncRequest) -> Result<Reply> {
    let result = usable_config(context)
        .and_then(|config| sync_with(context, &CaldavList::new(config)?, &config.url, request));
    if !request.dry_run {
        record_result(context, &result);
    }
    result
}

fn usable_config(context: &Context) -> Result<&SyncConfig> {
    let config = context.config.readable()?;
    let table = config
        .sync
        .as_ref()
        .ok_or_else(|| config.error(ConfigProblem::NoSyncTable))?;
    let sync = table.as_ref().map_err(Clone::clone)?;
    if let Some(login) = &sync.login {
        login.password.reveal()?;
    }
    Ok(sync)
}

fn record_result(Context { store, clock, .. }: &Context, result: &Result<Reply>) {
    let cause = match result {
        Ok(reply) if reply.verdict() == Verdict::Success => {
            return sync_status::record_success(store);
        }
        Ok(reply) => reply
            .faults
            .iter()
            .map(|fault| render::fault(fault, clock))
            .collect::<Vec<_>>()
            .join(" "),
        Err(error) => render::error(error, Audience::Mcp),
    };
    sync_status::record_failure(store, cause, clock.now);
}

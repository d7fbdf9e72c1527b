//! One sync with the configured list: its config, its lock, and the record of how it went.

use std::time::Duration;

use jiff::SignedDuration;

use super::caldav::CaldavList;
use super::error::SyncError;
use super::round::{SyncRequest, Synced, sync_with};
use super::status;
use super::status::{RefusedLogin, SyncFailure};
use crate::commands::Context;
use crate::config::ConfigErrorKind;
use crate::features::sync::SyncConfig;
use crate::render::Reply;
use crate::store::Lock;
use crate::util::digest::hash;
use crate::util::error::Result;

const LOCK_TIMEOUT: Duration = Duration::from_secs(120);
const LOGIN_RETRY: SignedDuration = SignedDuration::from_hours(1);
const FINGERPRINT_CHARS: usize = 4;

/// Syncs with the configured list, after any sync that is running.
pub fn sync(context: &Context, request: SyncRequest) -> Result<Reply<Synced>> {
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
pub(super) fn sync_under_lock(context: &Context, request: SyncRequest) -> Result<Reply<Synced>> {
    let result = usable_config(context)
        .and_then(|config| sync_with(context, &CaldavList::new(config)?, &config.url, request));
    if !request.dry_run {
        record_result(context, &result);
    }
    result
}

fn usable_config(context: &Context) -> Result<&SyncConfig> {
    let config = context.config.readable()?;
    let table = SyncConfig::of(config).ok_or_else(|| config.error(ConfigErrorKind::NoSyncTable))?;
    let sync = table.map_err(Clone::clone)?;
    if let Some(login) = &sync.login {
        login.password.reveal()?;
    }
    Ok(sync)
}

/// Whether the server refused the current login within the last hour. Trying it every minute would
/// get this machine's address banned.
pub(super) fn is_login_refused(context: &Context) -> bool {
    let refusal = status::last_failure(&context.store).and_then(|failure| failure.refused_login);
    refusal.is_some_and(|refusal| {
        refusal.fingerprint == login_fingerprint(context)
            && context.clock.since(refusal.at).abs() < LOGIN_RETRY
    })
}

/// Returns a hash of the login that is too short to help in guessing the password.
fn login_fingerprint(context: &Context) -> String {
    let Ok(SyncConfig { url, login, .. }) = usable_config(context) else {
        return String::new();
    };
    let (user, password) = match login {
        Some(login) => (
            login.user.as_str(),
            login.password.reveal().unwrap_or_default(),
        ),
        None => ("", ""),
    };
    hash(&format!("{url}\n{user}\n{password}"))[..FINGERPRINT_CHARS].to_owned()
}

fn record_result(context: &Context, result: &Result<Reply<Synced>>) {
    let Context { store, clock, .. } = context;
    let (causes, error) = match result {
        Ok(reply) if reply.result.is_complete => return status::record_success(store),
        Ok(reply) => (
            reply
                .warnings
                .iter()
                .map(|warning| warning.text.clone())
                .collect(),
            reply.result.held_back.as_ref(),
        ),
        Err(error) => (vec![error.to_string()], error.cause().downcast_ref()),
    };
    let refused_login = error
        .is_some_and(SyncError::is_refused_login)
        .then(|| RefusedLogin {
            at: clock.now,
            fingerprint: login_fingerprint(context),
        });
    let failure = SyncFailure {
        since: clock.now,
        cause: causes.join(" ").trim_end_matches('.').to_owned(),
        needs_user: error.is_some_and(SyncError::needs_user),
        refused_login,
    };
    status::record_failure(store, failure);
}

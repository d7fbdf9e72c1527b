//! The side file that says since when sync has been failing, so that a check can report it.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::store::Store;
use crate::time::Clock;
use crate::util::warning::Warning;

const SUFFIX: &str = ".sync.failing";

/// A laptop is often offline, so a failure that may pass is reported only when it has lasted this
/// long.
const TOLERATED_FOR: SignedDuration = SignedDuration::from_hours(24);

/// The last of one or more failed syncs in a row.
#[derive(Deserialize, Serialize)]
pub struct SyncFailure {
    /// When the first of them failed.
    pub since: Timestamp,
    pub cause: String,
    /// Whether only the user can fix it, so that it is reported at once.
    #[serde(default)]
    pub needs_user: bool,
    #[serde(default)]
    pub refused_login: Option<RefusedLogin>,
}

#[derive(Deserialize, Serialize)]
pub struct RefusedLogin {
    pub at: Timestamp,
    /// This changes when the address, the user or the password does.
    pub fingerprint: String,
}

pub fn last_failure(store: &Store) -> Option<SyncFailure> {
    store.side_file(SUFFIX).load()
}

pub fn record_success(store: &Store) {
    store.side_file(SUFFIX).remove();
}

/// Records that a sync failed. The time of the first failure in a row is kept.
pub fn record_failure(store: &Store, mut failure: SyncFailure) {
    if let Some(earlier) = last_failure(store) {
        failure.since = failure.since.min(earlier.since);
    }
    // If this cannot be saved, the next failure tries again.
    let _ = store.side_file(SUFFIX).save(&failure);
}

/// Returns a warning if sync needs the user, or has been failing for too long.
pub fn warning(store: &Store, clock: &Clock) -> Option<Warning> {
    let SyncFailure {
        since,
        cause,
        needs_user,
        ..
    } = last_failure(store)?;
    (needs_user || clock.since(since) >= TOLERATED_FOR)
        .then_some(sync_failing_warning(since, cause, clock))
}

/// Says since when sync has been failing, and why.
pub fn sync_failing_warning(since: Timestamp, cause: String, clock: &Clock) -> Warning {
    Warning::new(format!(
        "Sync has failed since {}, so reminders made elsewhere may be missing ({cause}).",
        clock.local.show(since)
    ))
}

//! The side file that says since when sync has been failing, so that a check can report it.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::location::Store;
use crate::fault::Fault;
use crate::time::Clock;

const SUFFIX: &str = ".sync.failing";
/// A laptop is often offline, so a failure is reported only when it has lasted this long.
const TOLERATED_FOR: SignedDuration = SignedDuration::from_hours(24);

#[derive(Deserialize, Serialize)]
struct Failing {
    since: Timestamp,
    cause: String,
}

/// Records that a sync succeeded.
pub fn record_success(store: &Store) {
    store.side_file(SUFFIX).remove();
}

/// Records that a sync failed. The time of the first failure in a row is kept.
pub fn record_failure(store: &Store, cause: String, now: Timestamp) {
    let file = store.side_file(SUFFIX);
    let since = file
        .load::<Failing>()
        .map_or(now, |failing| failing.since.min(now));
    // If this cannot be saved, the next failure tries again.
    let _ = file.save(&Failing { since, cause });
}

/// Returns a fault if sync has been failing for too long.
pub fn fault(store: &Store, clock: &Clock) -> Option<Fault> {
    let Failing { since, cause } = store.side_file(SUFFIX).load()?;
    (clock.since(since) >= TOLERATED_FOR).then_some(Fault::SyncFailing { since, cause })
}

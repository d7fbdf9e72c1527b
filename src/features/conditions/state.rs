//! The side file in which the processes that test conditions share their work.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::model::{Condition, Label, Tickler};
use crate::store::Store;
use crate::time::Clock;
use crate::util::digest::hash;
use crate::util::error::Result;
use crate::util::notice::Notice;
use crate::util::warning::Warning;

const SUFFIX: &str = ".conditions.json";
const LOCK_SUFFIX: &str = ".conditions.flock";
const LOCK_TIMEOUT: Duration = Duration::from_secs(1);

/// With no heartbeat for this long, nothing is assumed to be testing.
const HEARTBEAT_TIMEOUT: SignedDuration = SignedDuration::from_mins(20);

/// When each condition was last tested, and what went wrong. Both maps go by [`test_key`].
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ConditionState {
    /// When a tester last ran, whether or not it had anything to test.
    pub heartbeat: Option<Timestamp>,
    pub rate_limited_at: Option<Timestamp>,
    pub tested: BTreeMap<String, Timestamp>,
    #[serde(rename = "faults")]
    pub warnings: BTreeMap<String, String>,
}

impl ConditionState {
    /// Reads the state. A missing or damaged file gives an empty one.
    pub fn load(store: &Store) -> Self {
        store.side_file(SUFFIX).load().unwrap_or_default()
    }

    /// Changes the state under its lock. If another tester keeps the lock, nothing is changed.
    pub fn update(store: &Store, change: impl FnOnce(&mut Self)) -> Result<()> {
        let Some(_lock) = store.side_file(LOCK_SUFFIX).lock(LOCK_TIMEOUT)? else {
            return Ok(());
        };
        let mut state = Self::load(store);
        change(&mut state);
        store.side_file(SUFFIX).save(&state)
    }
}

/// Returns the key of a tickler's condition. A new condition on the same tickler has a new key.
pub fn test_key(tickler: &Tickler) -> String {
    hash(&format!(
        "{} {}",
        tickler.id,
        tickler
            .condition()
            .map(Condition::to_string)
            .unwrap_or_default()
    ))
}

/// Returns a tickler's condition and the directory to test it in, if this machine set the condition
/// and its deadline is still to come.
pub fn awaited<'a>(tickler: &'a Tickler, clock: &Clock) -> Option<(&'a Condition, &'a Path)> {
    let wait = tickler.open_wait().filter(|wait| wait.job().is_none())?;
    let dir = wait.dir.as_deref()?;
    (tickler.due() > clock.now).then_some((&wait.condition, Path::new(dir)))
}

/// Whether `length` has passed since `then`. A time that a wrong clock left in the future holds
/// nothing back.
pub fn has_passed(length: SignedDuration, then: Option<Timestamp>, clock: &Clock) -> bool {
    then.is_none_or(|then| clock.since(then).abs() >= length)
}

/// Whether `tickler` waits for a condition, and no process has been testing conditions recently.
pub fn is_untested(store: &Store, tickler: &Tickler, clock: &Clock) -> bool {
    awaited(tickler, clock).is_some()
        && has_passed(
            HEARTBEAT_TIMEOUT,
            ConditionState::load(store).heartbeat,
            clock,
        )
}

/// Returns what went wrong at the last test of each awaited condition.
pub fn warnings(store: &Store, ticklers: &[Tickler], clock: &Clock) -> Vec<Warning> {
    let mut waiting = ticklers
        .iter()
        .filter(|tickler| awaited(tickler, clock).is_some())
        .peekable();
    if waiting.peek().is_none() {
        return Vec::new();
    }
    let mut state = ConditionState::load(store);
    // A watcher asks at every tick, so no key is computed unless there is a warning to find.
    if state.warnings.is_empty() {
        return Vec::new();
    }
    waiting
        .filter_map(|tickler| {
            let cause = state.warnings.remove(&test_key(tickler))?;
            Some(condition_fails_warning(tickler.label(), cause))
        })
        .collect()
}

/// Says that no process is there to test the tickler's condition.
pub fn conditions_untested_notice(tickler: Label) -> Notice {
    Notice::about_setup(format!(
        "Nothing has been testing conditions, so {tickler} may come due only at its deadline. \
             Keep `tickler watch` or `tickler deliver` running."
    ))
}

/// Says why the last test of the tickler's condition gave no answer.
pub fn condition_fails_warning(tickler: Label, cause: String) -> Warning {
    Warning::new(format!(
        "The condition of {tickler} cannot be tested, so only its deadline holds: {}.",
        cause.trim_end_matches(['.', ' '])
    ))
}

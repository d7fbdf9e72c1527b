//! The files of a job that `tickler after` has started, in `<store>.jobs/`.
//!
//! The process that watches a job holds its lock, and removes the lock's file once the store has
//! the job's end. A job that has lost its watcher is noticed whenever the store is read, so that
//! needs no service.

use jiff::{SignedDuration, Timestamp};

use crate::model::Tickler;
use crate::model::time_effects::TimeEffects;
use crate::store::{Lock, SideFile, Store};
use crate::time::{Clock, saturating_add};
use crate::util::digest::hash;

/// How often a process that keeps a snapshot looks again whether a job is still watched.
const LOOK_INTERVAL: SignedDuration = SignedDuration::from_secs(5);

pub struct JobFiles {
    pub output: SideFile,
    pub lock: SideFile,
    /// The id of the command's process, while it runs.
    pub process: SideFile,
}

impl JobFiles {
    /// Returns the files of the job with this name, which is stored text and so never becomes a
    /// path.
    pub fn of(store: &Store, name: &str) -> Self {
        let file =
            |extension: &str| store.side_file(&format!(".jobs/{}.{extension}", &hash(name)[..12]));
        Self {
            output: file("log"),
            lock: file("flock"),
            process: file("pid"),
        }
    }
}

/// Makes each tickler due whose job nothing watches any more.
pub(super) fn release_lost_jobs(
    store: &Store,
    ticklers: &mut [Tickler],
    effects: &mut TimeEffects,
    clock: &Clock,
) {
    for tickler in ticklers {
        let Some(name) = tickler.open_wait().and_then(|wait| wait.job()) else {
            continue;
        };
        let JobFiles { output, lock, .. } = JobFiles::of(store, name);
        let has_just_ended = || {
            !lock.path().exists()
                && output
                    .age()
                    .is_some_and(|age| age < LOOK_INTERVAL.unsigned_abs())
        };
        if Lock::is_held(lock.path()) || has_just_ended() {
            effects.note_change_at(saturating_add(clock.now, LOOK_INTERVAL));
            continue;
        }
        // The time must be the same at each read, or each would make a new arrival.
        let last_output = output.modified().and_then(|time| {
            Timestamp::from_second(Timestamp::try_from(time).ok()?.as_second()).ok()
        });
        let at = last_output
            .filter(|&at| at <= clock.now)
            .unwrap_or(tickler.last_change().min(clock.now));
        let note = format!(
            "The job was cut off by a restart or a kill, or its end could not be stored, so how it \
             ended is unknown. Its output so far is in {}.",
            output.path().display()
        );
        if let Some(wait) = &mut tickler.timing.wait {
            wait.has_failed = true;
        }
        tickler.meet_condition(at, &note, clock);
        effects.is_unsaved = true;
    }
}

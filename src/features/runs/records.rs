//! The records of runs, a file for each, in `<store>.runs/`.
//!
//! A run is in `open/` from its start until it has been settled and reported, and then in
//! `closed/`. The process that watches a program holds the lock beside its record, which is how
//! others know that it lives.

use std::cmp::Reverse;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::questions;
use crate::features::runs::{Decision, Ending, Run, RunEnd, RunOutcome, RunState};
use crate::model::{AssignmentKey, RunKey, Tickler};
use crate::store::{Lock, SideFile, Store};
use crate::time::{saturating_add, system_time};
use crate::util::error::Result;
use crate::util::files::FileError;

/// How long a closed run is kept.
pub const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

/// A process that only tests a lock holds it briefly, so acquiring one waits this long.
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);
const RETRY_ON_FULL_DISK: Duration = Duration::from_secs(1);

/// A run that is still to be settled or reported.
#[derive(Clone, Debug)]
pub struct OpenRun {
    pub run: Run,
    /// Whether a process is still watching the program.
    pub is_alive: bool,
    /// What the user has said, if the run waits for that.
    pub decision: Option<Decision>,
}

/// The right to start one run. While it is held, the run counts as alive.
pub struct RunLock {
    store: Store,
    _lock: Lock,
}

impl RunLock {
    /// Records how the run has ended, and gives up the lock. On a full disk it waits for room,
    /// since the result is nowhere else.
    pub fn end(self, run: &Run) -> Result<()> {
        loop {
            match save(&self.store, run) {
                Err(error)
                    if error
                        .cause()
                        .downcast_ref()
                        .is_some_and(FileError::is_out_of_space) =>
                {
                    std::thread::sleep(RETRY_ON_FULL_DISK)
                }
                saved => return saved,
            }
        }
    }

    /// Like [`Self::end`], for a run that needs neither settling nor a report.
    pub fn end_and_close(self, run: &Run) -> Result<()> {
        close(&self.store, run)
    }
}

/// Puts `run` on disk, and returns the right to start it. Returns `None` if that run has begun
/// before.
pub fn begin(store: &Store, run: &Run) -> Result<Option<RunLock>> {
    let lock_file = lock_file(store, &run.key);
    let Some(lock) = lock_file.lock(LOCK_TIMEOUT)? else {
        return Ok(None);
    };
    if has_record(store, &run.key) {
        return Ok(None);
    }
    save(store, run)?;
    Ok(Some(RunLock {
        store: store.clone(),
        _lock: lock,
    }))
}

pub fn save(store: &Store, run: &Run) -> Result<()> {
    open_file(store, &run.key).save_durably(run)
}

/// Reads the record of the run with this key, whether open or closed.
pub fn load(store: &Store, key: &RunKey) -> Option<Run> {
    open_file(store, key)
        .load()
        .or_else(|| closed_file(store, key).load())
}

/// Records that a run's report has reached the user. A run that waits for an answer stays open.
pub fn mark_reported(store: &Store, run: &Run) -> Result<()> {
    if run.outcome() != RunOutcome::Waiting {
        return close(store, run);
    }
    if let Some(mut stored) = open_file(store, &run.key).load::<Run>()
        && let RunState::Ended(RunEnd {
            ending: Ending::Waiting { is_asked, .. },
            ..
        }) = &mut stored.state
    {
        *is_asked = true;
        save(store, &stored)?;
    }
    Ok(())
}

pub fn since(store: &Store, start: Timestamp) -> Vec<Run> {
    let mut runs: Vec<Run> = open(store).into_iter().map(|open| open.run).collect();
    let closed: Vec<Run> = records(&closed_file(store, "any"))
        .filter(|file| file.modified() >= Some(system_time(start)))
        .filter_map(|file| file.load::<Run>())
        .filter(|run| runs.iter().all(|open| open.key != run.key))
        .collect();
    runs.extend(closed);
    runs.retain(|run| run.started_at >= start);
    runs
}

/// Moves a run among the closed ones, and removes those that are too old.
pub fn close(store: &Store, run: &Run) -> Result<()> {
    let file = closed_file(store, &run.key);
    file.save_durably(run)?;
    // The file's time is the run's, so that old and new runs are told apart without reading them.
    file.set_modified(system_time(run.started_at))?;
    open_file(store, &run.key).remove();
    lock_file(store, &run.key).remove();
    let oldest = system_time(saturating_add(run.started_at, -KEPT_FOR));
    for old in file
        .siblings()
        .filter(|other| other.modified() < Some(oldest))
    {
        old.remove();
    }
    Ok(())
}

/// Whether the run with this key has ever begun. A run only ever moves from open to closed, so it
/// is looked for in that order.
pub fn has_record(store: &Store, key: &RunKey) -> bool {
    open_file(store, key).path().exists() || closed_file(store, key).path().exists()
}

/// Returns the open runs, the oldest first.
pub fn open(store: &Store) -> Vec<OpenRun> {
    let mut runs: Vec<OpenRun> = records(&open_file(store, "any"))
        .filter_map(|file| {
            // The lock is looked at first, since a run records its end before it lets go.
            let is_alive = Lock::is_held(&file.path().with_extension("flock"));
            let run: Run = file.load()?;
            let decision = (run.outcome() == RunOutcome::Waiting)
                .then(|| questions::decision(store, &run.key))
                .flatten();
            Some(OpenRun {
                run,
                is_alive,
                decision,
            })
        })
        .collect();
    runs.sort_by_key(|open| (open.run.started_at, open.run.attempt));
    runs
}

/// Returns the last attempt to run `tickler` for its current due. A record that cannot be read
/// still shows that the run began, so its outcome is unknown.
pub fn last_attempt(store: &Store, tickler: &Tickler, now: Timestamp) -> Option<Run> {
    let attempt = (0..)
        .take_while(|&attempt| has_record(store, &Run::key_for(tickler, attempt)))
        .last()?;
    Some(
        load(store, &Run::key_for(tickler, attempt)).unwrap_or_else(|| {
            let mut run = Run::new(tickler, attempt, now);
            run.end(Ending::Unknown {}, now);
            run
        }),
    )
}

/// Returns the newest runs, of one assignment or of all, the newest first. One whose process has
/// died shows as unknown.
pub fn history(
    store: &Store,
    assignment: Option<&AssignmentKey>,
    limit: usize,
    now: Timestamp,
) -> Vec<Run> {
    let is_wanted = |key: &str| assignment.is_none_or(|assignment| key.starts_with(&**assignment));
    let mut runs: Vec<Run> = open(store)
        .into_iter()
        .filter(|open| is_wanted(&open.run.key))
        .map(
            |OpenRun {
                 mut run,
                 is_alive,
                 decision,
             }| {
                match (
                    run.question().cloned().filter(|_| decision.is_some()),
                    &mut run.state,
                ) {
                    (Some(question), RunState::Ended(end)) => {
                        end.ending = Ending::Answered { question }
                    }
                    (_, state @ RunState::Running {}) if !is_alive => *state = RunState::Abandoned,
                    _ => {}
                }
                run
            },
        )
        .collect();
    let mut files: Vec<SideFile> = records(&closed_file(store, "any"))
        .filter(|file| {
            file.path()
                .file_name()
                .is_some_and(|name| is_wanted(&name.to_string_lossy()))
        })
        .collect();
    files.sort_by_cached_key(|file| Reverse((file.modified(), file.path().to_owned())));
    let closed: Vec<Run> = files
        .iter()
        .take(limit)
        .filter_map(SideFile::load::<Run>)
        .filter(|run| {
            now.duration_since(run.started_at) <= KEPT_FOR
                && runs.iter().all(|open| open.key != run.key)
        })
        .collect();
    runs.extend(closed);
    runs.sort_by_key(|run| Reverse((run.started_at, run.due, run.attempt)));
    runs.truncate(limit);
    runs
}

/// Removes all that is kept of an assignment, except for a run that is still going.
pub fn forget(store: &Store, assignment: &AssignmentKey) {
    for dir in ["open", "closed", "jobs", "questions"] {
        for file in records(&store.side_file(&format!(".runs/{dir}/any"))) {
            let is_of_assignment = file
                .path()
                .file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with(&**assignment));
            if is_of_assignment && !Lock::is_held(&file.path().with_extension("flock")) {
                file.remove();
            }
        }
    }
}

fn records(any: &SideFile) -> impl Iterator<Item = SideFile> {
    any.siblings().filter(|file| {
        file.path()
            .extension()
            .is_some_and(|extension| extension == "json")
    })
}

fn open_file(store: &Store, key: &str) -> SideFile {
    store.side_file(&format!(".runs/open/{key}.json"))
}

fn lock_file(store: &Store, key: &str) -> SideFile {
    store.side_file(&format!(".runs/open/{key}.flock"))
}

fn closed_file(store: &Store, key: &str) -> SideFile {
    store.side_file(&format!(".runs/closed/{key}.json"))
}

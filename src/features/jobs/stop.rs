//! `after --stop`, and what `show` says about a running job.

use std::fmt::{self, Formatter};
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::files::JobFiles;
use crate::commands::{self, Context, naming};
use crate::model::{Label, Tickler};
use crate::render::{CommandResult, Reply, Text};
use crate::store::{Lock, Target};
use crate::time::Clock;
use crate::util::error::{Error, Result};
use crate::util::platform;

/// A job that has only just been started takes a moment to record its process.
const START_TRIES: usize = 100;
const START_INTERVAL: Duration = Duration::from_millis(20);

/// A job whose command has not ended.
pub struct RunningJob {
    process: u32,
    log: PathBuf,
}

impl RunningJob {
    pub(super) fn of(tickler: &Tickler, context: &Context) -> Option<Self> {
        let files = JobFiles::of(&context.store, tickler.open_wait()?.job()?);
        let is_watched = |_: &usize| Lock::is_held(files.lock.path());
        let process = (0..START_TRIES).take_while(is_watched).find_map(|_| {
            files.process.load().or_else(|| {
                std::thread::sleep(START_INTERVAL);
                None
            })
        })?;
        Some(Self {
            process,
            log: files.output.path().to_owned(),
        })
    }
}

impl CommandResult for RunningJob {
    fn write(&self, out: &mut Formatter, _text: &Text) -> fmt::Result {
        writeln!(
            out,
            "Its job runs as process {}, and writes to {}.",
            self.process,
            self.log.display()
        )
    }

    fn json(&self, _clock: &Clock) -> Value {
        json!({ "job": { "pid": self.process, "log": self.log.to_string_lossy() } })
    }
}

/// Ends the job of a tickler, which may be in the bin. The tickler then comes due, and says so.
pub fn stop(context: &Context, target: &str) -> Result<Reply<Stopped>> {
    let Context { store, clock, .. } = context;
    let tickler = store
        .find(&store.read(clock)?, Target::IdOrName(target), clock)
        .or_else(|error| {
            naming::by_id(target, &commands::deleted_ticklers(context)?)
                .pop()
                .cloned()
                .ok_or(error)
        })?;
    let job = RunningJob::of(&tickler, context)
        .ok_or_else(|| Error::refused(StopError::NotRunning(tickler.label())))?;
    platform::stop_group(job.process)
        .map_err(|cause| Error::broken(StopError::Failed(job.process, cause)))?;
    Ok(Reply::new(clock, Stopped(tickler.label()), vec![tickler]))
}

/// The result of `after --stop`.
pub struct Stopped(Label);

impl CommandResult for Stopped {
    fn write(&self, out: &mut Formatter, _text: &Text) -> fmt::Result {
        writeln!(out, "Told the job of {} to stop.", self.0)
    }
}

#[derive(Debug, thiserror::Error)]
enum StopError {
    #[error("{0} has no job that is running")]
    NotRunning(Label),
    #[error("cannot stop process {0}: {1}")]
    Failed(u32, std::io::Error),
}

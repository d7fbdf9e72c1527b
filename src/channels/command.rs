//! Runs a command, with no shell, and the tickler as JSON on its stdin.

use std::time::Duration;

use super::FailureKind::{Failed, Rejected, Unconfirmed};
use super::{Failure, Message, Service, USUAL_TIMEOUT};
use crate::settings::Section;
use crate::support::error::Parsed;
use crate::support::process;
use crate::time::{Clock, stamp};

struct Command {
    argv: Vec<String>,
    timeout: Duration,
    is_shared: bool,
}

pub fn read(section: &Section) -> Parsed<Box<dyn Service>> {
    section.allow_only(&["argv", "timeout", "shared"])?;
    let example = "[\"notify-send\", \"--\", \"{title}\"]";
    let missing = || section.complain(Some("argv"), &format!("it is missing; give one such as {example}"));
    let argv = section.argv(example)?.ok_or_else(missing)?;
    Ok(Box::new(Command {
        argv,
        timeout: section.timeout()?.unwrap_or(USUAL_TIMEOUT),
        is_shared: section.flag("shared")? == Some(true),
    }))
}

impl Service for Command {
    fn send(&self, Message { tickler, .. }: &Message, clock: &Clock) -> Result<(), Failure> {
        let (program, origin) = (&self.argv[0], tickler.own_origin());
        let values = [
            ("{title}", tickler.title.as_str()),
            ("{body}", &tickler.body),
            ("{id}", &tickler.id),
            ("{short_id}", tickler.short_id()),
            ("{due}", &stamp(tickler.due)),
            ("{session}", origin.map_or("", |origin| &origin.session)),
            ("{cwd}", origin.map_or("", |origin| &origin.cwd)),
        ];
        let input = serde_json::to_string(&tickler.view(clock)).unwrap_or_default() + "\n";
        let ended = process::run(&process::fill(&self.argv, &values), None, input.as_bytes(), self.timeout);
        let ended = ended.map_err(|error| Failed.because(format!("cannot run {program}: {error}")))?;
        match ended.status {
            Some(status) if status.success() => Ok(()),
            Some(status) => Err(Rejected.because(format!("{program} ended with {status}. {}", ended.stderr))),
            None => Err(Unconfirmed.because(format!("{program} ran for {:?} and was stopped", self.timeout))),
        }
    }

    /// Whoever can write to the synced list would choose this program's arguments.
    fn serves_synced(&self) -> bool {
        self.is_shared
    }
}

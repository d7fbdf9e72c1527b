//! Old finished ticklers on their way into the archive or out of it. As text, they take a third of
//! the memory.

use std::borrow::Cow;

use jiff::{SignedDuration, Timestamp};

use super::{StoredAlone, archive, upgrade};
use crate::model::Tickler;
use crate::time::Clock;

/// A tickler that was finished within this time stays in the live file, since its message may still
/// be on a phone.
pub(super) const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A tickler as a line of the archive has it, without the line break.
#[derive(Debug)]
pub struct Packed {
    line: Box<str>,
    pub(super) finished_at: Timestamp,
}

impl Packed {
    /// Returns `None` for a tickler that the live file may still need.
    pub fn new(tickler: &Tickler, clock: &Clock) -> Option<Self> {
        let is_settled = !tickler.is_outstanding()
            && !tickler.progress.is_unreported_miss()
            && clock.since(tickler.finished_at()) >= RECENT;
        is_settled.then(|| Self::of(tickler))?
    }

    pub(super) fn of(tickler: &Tickler) -> Option<Self> {
        Some(Self {
            line: serde_json::to_string(&StoredAlone(tickler))
                .ok()?
                .as_str()
                .into(),
            finished_at: tickler.finished_at(),
        })
    }

    /// Reads the tickler back. What tickler has written, it can always read.
    pub fn unpack(&self, clock: &Clock) -> Option<Tickler> {
        upgrade::read_alone(&self.line, clock).ok()
    }

    pub fn id(&self) -> Cow<'_, str> {
        archive::id_of(self.line.as_bytes()).unwrap_or_default()
    }

    pub(super) fn line(&self) -> &str {
        &self.line
    }
}

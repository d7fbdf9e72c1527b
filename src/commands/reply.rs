//! What a command returns.

use std::ops::AddAssign;
use std::path::PathBuf;

use jiff::Timestamp;

use super::{Pager, Recap};
use crate::fault::Fault;
use crate::model::{Channel, Label, Pause, Run, Tickler, Via};
use crate::notice::{Counted, Notice};
use crate::store::change_log::{Change, Step};
use crate::time::Clock;

/// The result of a command, as data.
#[derive(Debug)]
pub struct Reply {
    pub clock: Clock,
    pub kind: ReplyKind,
    /// The ticklers that were created, found or changed.
    pub ticklers: Vec<Tickler>,
    /// How many matched, which may be more than a page holds.
    pub total: usize,
    /// The ticklers that a check shows as coming.
    pub upcoming: Vec<Tickler>,
    /// The runs that were looked up, or that have just ended.
    pub runs: Vec<Run>,
    pub notices: Vec<Notice>,
    pub faults: Vec<Fault>,
    /// Whether the command changed the store in a way that is worth a sync.
    pub has_changed: bool,
}

/// Which command a reply is from, and what only that command returns.
#[derive(Debug)]
pub enum ReplyKind {
    Created {
        store: PathBuf,
    },
    /// What a create would have stored.
    Previewed,
    Edited,
    Checked {
        /// Nothing is due, but an unusable record or a conflict copy might hold something.
        is_in_doubt: bool,
    },
    Listed,
    /// One tickler, with nothing cut.
    Shown,
    /// A series' future occurrences follow the pending one, under the same id.
    Agenda {
        days: u16,
    },
    /// Each finished tickler is followed by its successor.
    Completed,
    Snoozed,
    Paused(Pause),
    Resumed,
    /// The reply's ticklers are those that were finished.
    Recap(Box<Recap>),
    /// An unusable record can be deleted too, and is not among the reply's ticklers.
    Deleted(Vec<Label>),
    History(Vec<HistoryEntry>),
    /// What was taken back. The reply's ticklers are those that are there afterwards.
    Undone(Vec<HistoryEntry>),
    /// The reply's ticklers are those that are there afterwards.
    Redone,
    Imported {
        source: PathBuf,
        already_here: usize,
        dry_run: bool,
    },
    Merged {
        source: PathBuf,
        tally: Tally,
        dry_run: bool,
    },
    Synced {
        here: Tally,
        on_server: Tally,
        dry_run: bool,
        is_complete: bool,
    },
    /// A send or a run was recorded. Whoever asked for that reports it.
    Recorded,
    Claimed,
    /// A notice says why.
    NotClaimed {
        id: String,
    },
    Delivered {
        unsent: usize,
        /// The store or the config is at fault, and not a service.
        is_broken: bool,
    },
    /// Another `deliver` is at work.
    LeftToAnother,
    /// The runs on record. With `in_full`, each result is shown whole.
    Runs {
        in_full: bool,
    },
    /// The one run that `tickler run` or a test of its channel started.
    Ran,
    Tested {
        channel: Channel,
        was_sent: bool,
    },
    /// What `doctor` found. Whatever needs attention is in the notices.
    Examined(Vec<Finding>),
}

/// What one write did to one tickler.
#[derive(Debug)]
pub struct HistoryEntry {
    pub at: Timestamp,
    pub via: Via,
    /// The name of the MCP client, if the change came through one that gave a name.
    pub client: Option<String>,
    pub action: String,
    pub change: Change,
}

impl HistoryEntry {
    pub(super) fn new(step: &Step, change: &Change) -> Self {
        Self {
            at: step.at(),
            via: step.via,
            client: step
                .connection
                .as_ref()
                .and_then(|connection| connection.client.clone()),
            action: step.action.clone(),
            change: change.clone(),
        }
    }
}

/// One line of the report of `doctor`. A file's size is `None` if there is no such file.
#[derive(Debug)]
pub enum Finding {
    Store(PathBuf, Option<u64>),
    Archive(PathBuf, Option<u64>),
    Backup(PathBuf, Option<u64>),
    Ticklers(TicklerCounts),
    Config { path: PathBuf, channels: usize },
    Channel { channel: Channel, can_send: bool },
    RunChannel(RunChannelState),
}

/// How a `run:` channel is doing.
#[derive(Debug)]
pub struct RunChannelState {
    pub channel: Channel,
    /// Where its reports go, unless they wait for a check.
    pub report: Option<Channel>,
    /// Whether a `deliver` has been there lately to start its runs.
    pub has_starter: bool,
    pub last_failure: Option<Box<Run>>,
}

/// How many records the store has, of each kind.
#[derive(Debug)]
pub struct TicklerCounts {
    pub pending: usize,
    pub overdue: usize,
    pub exhausted: usize,
    pub finished: usize,
    pub unusable: usize,
}

/// What a merge or a sync did to one side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub added: usize,
    pub changed: usize,
    pub deleted: usize,
}

impl Tally {
    /// Counts changes, each of which is a version before and a version after.
    pub fn of<T>(changes: impl Iterator<Item = (Option<T>, Option<T>)>) -> Self {
        let mut tally = Self::default();
        for (before, after) in changes {
            tally.count(before.is_some(), after.is_some());
        }
        tally
    }

    /// Counts one change.
    pub fn count(&mut self, was_there: bool, is_there: bool) {
        match (was_there, is_there) {
            (false, true) => self.added += 1,
            (true, true) => self.changed += 1,
            (_, false) => self.deleted += 1,
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.changed += other.changed;
        self.deleted += other.deleted;
    }
}

/// A result as a script sees it. The values are the exit codes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Success = 0,
    /// The command worked, and its answer calls for action: something is due, unsent or missing.
    Answer = 1,
    Error = 2,
}

impl Reply {
    /// Makes a reply with no notices and no faults.
    pub fn new(clock: &Clock, kind: ReplyKind, ticklers: Vec<Tickler>) -> Self {
        Self {
            clock: clock.clone(),
            kind,
            total: ticklers.len(),
            ticklers,
            upcoming: Vec::new(),
            runs: Vec::new(),
            notices: Vec::new(),
            faults: Vec::new(),
            has_changed: false,
        }
    }

    /// Adds notices.
    pub fn with_notices(mut self, notices: impl IntoIterator<Item = Notice>) -> Self {
        self.notices.extend(notices);
        self
    }

    /// Adds faults.
    pub fn with_faults(mut self, faults: impl IntoIterator<Item = Fault>) -> Self {
        self.faults.extend(faults);
        self
    }

    /// Shows as many of the `upcoming` ticklers as `pager` still has room for, and counts the rest.
    pub fn set_upcoming(&mut self, mut upcoming: Vec<Tickler>, pager: &mut Pager) {
        let total = upcoming.len();
        pager.keep_fitting(&mut upcoming);
        self.notices.extend(Notice::counted(
            total - upcoming.len(),
            Counted::UpcomingLeftOut,
        ));
        self.upcoming = upcoming;
    }

    /// Returns the reply as a script sees it.
    pub fn verdict(&self) -> Verdict {
        match self.kind {
            ReplyKind::Checked { is_in_doubt: true }
            | ReplyKind::Delivered {
                is_broken: true, ..
            } => Verdict::Error,
            ReplyKind::Checked { .. } if self.total > 0 => Verdict::Answer,
            ReplyKind::Examined(_) if !self.notices.is_empty() => Verdict::Answer,
            ReplyKind::Ran | ReplyKind::Delivered { .. }
                if self.runs.iter().any(|run| run.outcome.is_failure()) =>
            {
                Verdict::Answer
            }
            ReplyKind::NotClaimed { .. }
            | ReplyKind::Synced {
                is_complete: false, ..
            }
            | ReplyKind::Delivered { unsent: 1.., .. }
            | ReplyKind::Tested {
                was_sent: false, ..
            } => Verdict::Answer,
            _ => Verdict::Success,
        }
    }
}

//! What can be wrong although a request went through, as data. `render` puts it into words.
//!
//! A `cause` that is text has been put into words already, because it is kept in a side file or had
//! a secret taken out of it. No code looks inside one.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::error::{CaldavError, ConfigError, Error, RecordError, RecordLabel};
use crate::model::{Channel, Label, Run};

/// Something that may keep a reminder from arriving. Faults go to stderr too, so that cron cannot
/// miss them.
#[derive(Clone, Debug)]
pub enum Fault {
    /// An error in something that the request could do without.
    Error(Error),
    /// A table of the config has a mistake, and is not used.
    ConfigTableIgnored(ConfigError),

    // The store.
    UnusableRecord {
        path: PathBuf,
        record: RecordLabel,
        problem: RecordError,
        is_import: bool,
    },
    MoreUnusableRecords {
        path: PathBuf,
        count: usize,
    },
    UnusableArchiveLine {
        path: PathBuf,
        line: usize,
        problem: RecordError,
    },
    PendingInArchive {
        path: PathBuf,
        line: usize,
        id: String,
    },
    ConflictCopy(PathBuf),
    NodeDatabaseNotImported(PathBuf),
    WrongClock {
        tickler: Label,
        due: Timestamp,
    },
    ChangeNotLogged(Error),
    ArchiveNotUpdated(Error),
    BackupNotUpdated(Error),
    FiresNotRecorded(Error),

    // Conditions.
    ConditionFails {
        tickler: Label,
        cause: String,
    },

    // Sync.
    SyncMisconfigured(ConfigError),
    SyncFailing {
        since: Timestamp,
        cause: String,
    },
    UploadRefused(Label, CaldavError),
    /// The server would not delete the file of this name.
    DeletionRefused(String, CaldavError),

    // Delivery.
    SendFailed {
        tickler: Label,
        channel: Channel,
        cause: String,
    },
    TestFailed {
        cause: String,
    },
    ChannelPaused {
        channel: Channel,
        until: Timestamp,
    },
    MayHaveArrived(Channel),
    KeepsFailing {
        tickler: Label,
        channel: Channel,
        until: Timestamp,
    },
    ServerOutOfDate {
        channel: Channel,
        cause: String,
    },
    ServerCannotCancel(Channel),
    /// An inbox cannot be read. The text names the channel and the cause.
    InboxUnreadable(String),
    GroupHearsNobody(Channel),
    EscalationChannelUnknown(Channel),
    /// The tickler's text came from elsewhere, and its channel would hand it to a program.
    UntrustedText {
        is_imported: bool,
        tickler: Label,
        channel: Channel,
    },
    LeftToPoller {
        count: usize,
        config: PathBuf,
    },
    NoChannels {
        config: PathBuf,
    },

    // Runs.
    RunFailed(Box<Run>),
    RunIsLate {
        tickler: Label,
        due: Timestamp,
    },
    /// The tickler's text or time is not as anybody on this machine gave it.
    RunNotApproved {
        tickler: Label,
        channel: Channel,
    },
    RunProgramMissing {
        channel: Channel,
        program: String,
    },
    /// The channel's `report` names a channel that this machine cannot send to.
    ReportChannelUnknown {
        channel: Channel,
        report: Channel,
    },

    // What only `doctor` looks for.
    Unsent {
        tickler: Label,
        channel: Channel,
        due: Timestamp,
        reason: UnsentReason,
    },
    SeriesStalled {
        tickler: Label,
        channel: Channel,
    },
    ChannelUnknown {
        tickler: Label,
        channel: Channel,
    },
}

/// Why a pushed tickler has not been sent.
#[derive(Clone, Debug)]
pub enum UnsentReason {
    Failed { at: Timestamp, cause: String },
    PausedUntil(Timestamp),
    NeverTried,
    Elsewhere,
    NotConfigured,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<ConfigError> for Fault {
    fn from(error: ConfigError) -> Self {
        Self::Error(error.into())
    }
}

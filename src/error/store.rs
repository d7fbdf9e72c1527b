//! What can be wrong with the store, with one of its records, or with a file to import.

use std::path::PathBuf;

use super::JsonType;
use crate::recur::RuleError;
use crate::support::files::NotText;
use crate::time::{TimeError, UnknownZone};

/// Why the store cannot be read or written.
#[derive(Clone, Debug)]
pub enum StoreError {
    /// The path leads to a folder, a device or a pipe.
    NotAFile,
    Damaged {
        problem: DocumentError,
        backup: Option<PathBuf>,
    },
    /// The store is sound, but was written in a later format.
    NewerFormat(i64),
    /// There is a backup, but no store or only an empty file.
    Vanished {
        backup: PathBuf,
        is_empty_file: bool,
        /// Where the Node program has moved the store, if it has.
        migrated: Option<PathBuf>,
    },
    /// The path is a link to this target, which is not there.
    DanglingLink(PathBuf),
    /// Another process has held the lock for this many seconds.
    Locked(u64),
    WouldBeTooLarge,
    ChangedDuringWrite,
}

/// Why a text is not a store.
#[derive(Clone, Debug)]
pub enum DocumentError {
    NotText(NotText),
    /// The JSON library refused the text, with this message.
    InvalidJson(String),
    NotOneObject,
    NoTicklerList,
    Version(RecordError),
    NewerFormat(i64),
    /// The JSON nests too deep, in the record with this number if it is in one.
    TooDeep {
        record: Option<usize>,
    },
}

/// Why one record is not a tickler.
#[derive(Clone, Debug, PartialEq)]
pub enum RecordError {
    NotAnObject,
    TooDeep,
    Missing(&'static str),
    /// A field comes twice, which is what a merge of text leaves of two records.
    RepeatedField(String),
    RepeatedId,
    /// The record was unusable, was deleted, and has been put back by an undo.
    Restored,
    InField(&'static str, Box<RecordError>),
    WrongType {
        given: String,
        expected: JsonType,
    },
    OutOfRange(i64),
    Status(String),
    Time(TimeError),
    Zone(UnknownZone),
    Rule(RuleError),
    /// The JSON library refused the record, with this message.
    Other(String),
}

/// What a message needs to name a record that is not a tickler.
#[derive(Clone, Debug)]
pub struct RecordLabel {
    /// The record's place in its file, from 1.
    pub number: usize,
    pub id: Option<String>,
    pub title: Option<String>,
}

/// Why a file cannot be imported.
#[derive(Clone, Debug)]
pub enum ImportError {
    Empty,
    UnknownFormat,
    Document(Box<DocumentError>),
    /// A library refused the calendar, with this message.
    NotCalendar(String),
    CalendarTooDeep {
        limit: usize,
    },
    CalendarCutShort,
    /// A library refused Taskwarrior's export, with this message.
    NotTaskwarrior(String),
    /// SQLite refused the database, with this message.
    NotNodeDatabase(String),
    DatabaseOnStdin,
    DatabaseKeepsChanging,
}

/// Why one item of another app is left out of an import or a sync.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum SkipReason {
    CancelledEvent,
    DeletedTask,
    NotTaskOrEvent,
    PastEvent,
    Repeated,
    EndedSeries,
    NotATask,
    SecondFileOfTask,
    NotCalendar,
    UnknownZone(String),
    /// The property of this name does not hold a date.
    NotADate(String),
    UnreadableDate,
    DateOutOfRange,
    UnsupportedRule,
    UnreadableAlarm,
    Undated,
    UnknownPeriod(String),
}

impl From<TimeError> for RecordError {
    fn from(error: TimeError) -> Self {
        Self::Time(error)
    }
}

impl From<UnknownZone> for RecordError {
    fn from(error: UnknownZone) -> Self {
        Self::Zone(error)
    }
}

impl From<RuleError> for RecordError {
    fn from(error: RuleError) -> Self {
        Self::Rule(error)
    }
}

impl From<DocumentError> for ImportError {
    fn from(error: DocumentError) -> Self {
        Self::Document(Box::new(error))
    }
}

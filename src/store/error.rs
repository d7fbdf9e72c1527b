//! What can be wrong with the store, or with one of its records.

use std::fmt;
use std::fmt::Formatter;
use std::path::PathBuf;

use super::upgrade::FORMAT_VERSION;
use crate::language::TimeError;
use crate::recur::RuleError;
use crate::time::UnknownZone;
use crate::util::files::{MAX_BYTES, NotText};
use crate::util::json::{JsonType, MAX_DEPTH};
use crate::util::text::{quote, shell_path};

/// Why the store cannot be read or written. The file's path comes before these words.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "it is a directory, a device or a pipe, and a store is an ordinary file, such as \
         ~/.tickler/ticklers.json\n\
         hint: check TICKLER_PATH"
    )]
    NotAFile,
    #[error(
        "{error}. Nothing was changed\nhint: fix the file, or move it away.{}",
        .backup.as_ref().map(|backup| format!(" {backup}")).unwrap_or_default()
    )]
    Damaged {
        error: DocumentError,
        backup: Option<Backup>,
    },
    #[error(
        "the store has vanished.{hint}\nhint: {} To start afresh, run `rm {}`.",
        .backup.as_ref().map_or("Restore it from a copy of your own.".to_owned(), Backup::to_string),
        .remains.iter().map(|path| shell_path(path)).collect::<Vec<_>>().join(" ")
    )]
    Vanished {
        hint: String,
        backup: Option<Backup>,
        /// The files that show that there was a store.
        remains: Vec<PathBuf>,
    },
    #[error(
        "it is a link to {}, which is not there\n\
         hint: connect its drive, or remove the link to start afresh",
        .0.display()
    )]
    DanglingLink(PathBuf),
    #[error("another process has held this lock for {0} s\nhint: try again, or end that process")]
    Locked(u64),
    #[error(
        "with this change it is larger than the limit of {} MiB\nhint: delete some ticklers first",
        MAX_BYTES >> 20
    )]
    WouldBeTooLarge,
    #[error("another program changed it during this write. Nothing was changed\nhint: try again")]
    ChangedDuringWrite,
}

/// Why a text is not a store.
#[derive(Clone, Debug, thiserror::Error)]
pub enum DocumentError {
    #[error("{0}")]
    NotText(NotText),
    #[error("it is not valid JSON: {0}")]
    InvalidJson(String),
    #[error("it is not a tickler store: one {{\"ticklers\": [...]}} was expected")]
    NotOneObject,
    #[error("it is not a tickler store: it has no \"ticklers\" list")]
    NoTicklerList,
    #[error("version: {0}")]
    Version(RecordError),
    #[error(
        "its format is version {0}, and this tickler knows only {FORMAT_VERSION}\n\
         hint: upgrade tickler"
    )]
    NewerFormat(i64),
    #[error(
        "{}{}",
        .record.map(|number| format!("record {number}: ")).unwrap_or_default(), RecordError::TooDeep
    )]
    TooDeep { record: Option<usize> },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RecordError {
    #[error("it is not a JSON object")]
    NotAnObject,
    #[error("it nests deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("it has no {0}")]
    Missing(&'static str),
    #[error("it has {} twice, as when a merge fuses two records", quote(.0))]
    RepeatedField(String),
    #[error("an earlier record has the same id")]
    RepeatedId,
    #[error("it was restored as it was")]
    Restored,
    #[error("{0}: {1}")]
    InField(&'static str, Box<RecordError>),
    #[error("{} is not {expected}", quote(.given))]
    WrongType { given: String, expected: JsonType },
    #[error("{0} is out of range")]
    OutOfRange(i64),
    #[error("{} is not a status\nhint: use pending or done", quote(.0))]
    Status(String),
    #[error(transparent)]
    Time(#[from] TimeError),
    #[error(transparent)]
    Zone(#[from] UnknownZone),
    #[error(transparent)]
    Rule(#[from] RuleError),
    #[error("{0}")]
    Other(String),
}

/// The version of a store before its last write. It displays as the way to restore it.
#[derive(Clone, Debug)]
pub struct Backup {
    pub path: PathBuf,
    pub store: PathBuf,
}

impl fmt::Display for Backup {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(
            out,
            "To restore the version before the last write, run `cp {} {}`.",
            shell_path(&self.path),
            shell_path(&self.store)
        )
    }
}

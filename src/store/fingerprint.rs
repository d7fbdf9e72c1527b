//! Which state of another file was imported, so that only a later change to it is reported.

use std::fs::{self, Metadata};
use std::path::Path;

use jiff::Timestamp;

use crate::util::files::with_suffix;
use crate::util::platform;

/// The files of an SQLite database. Its recent rows may be in the write-ahead log alone, and the
/// journal may hold a change that is half done.
pub const DATABASE_SUFFIXES: [&str; 3] = ["", "-wal", "-journal"];

/// A file's real path, and its size and time of change.
#[derive(Debug, PartialEq)]
pub struct Fingerprint {
    pub path: String,
    pub(super) state: String,
}

impl Fingerprint {
    /// Returns `None` if the file is missing or empty, which costs one system call.
    pub fn of(path: &Path) -> Option<Self> {
        non_empty(path)?;
        let path = platform::real_path(path).ok()?;
        let states: Vec<String> = DATABASE_SUFFIXES
            .iter()
            .filter_map(|suffix| non_empty(&with_suffix(&path, suffix)))
            .map(|metadata| state_of(&metadata))
            .collect();
        Some(Self {
            path: path.to_string_lossy().into_owned(),
            state: states.join(" "),
        })
    }
}

/// Returns the metadata of a non-empty file. Merely reading a database creates an empty log.
fn non_empty(path: &Path) -> Option<Metadata> {
    fs::metadata(path)
        .ok()
        .filter(|metadata| metadata.len() > 0)
}

fn state_of(metadata: &Metadata) -> String {
    let modified = metadata
        .modified()
        .ok()
        .and_then(|at| Timestamp::try_from(at).ok())
        .unwrap_or_default();
    format!(
        "{}@{}.{}",
        metadata.len(),
        modified.as_second(),
        modified.subsec_nanosecond()
    )
}

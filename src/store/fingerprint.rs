//! Which state of another file was imported, so that only a change to it is reported.

use std::fs;
use std::path::Path;

use jiff::Timestamp;

use super::Document;
use crate::platform;
use crate::support::files::beside;

/// An SQLite database's recent rows may be in its write-ahead log alone, and a journal may hold a
/// half-done change.
pub const PARTS: [&str; 3] = ["", "-wal", "-journal"];

#[derive(PartialEq)]
pub struct Fingerprint {
    pub path: String,
    pub(super) state: String,
}

impl Fingerprint {
    /// `None` if there is no such file. This is all that a check pays.
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().filter(|metadata| metadata.len() > 0)?;
        let path = platform::real_path(path).ok()?;
        // A mere reader creates an empty log, which is no change.
        let parts = PARTS
            .iter()
            .filter_map(|suffix| fs::metadata(beside(&path, suffix)).ok())
            .filter(|part| part.len() > 0);
        let state = |part: fs::Metadata| {
            let written =
                part.modified().ok().and_then(|at| Timestamp::try_from(at).ok()).unwrap_or_default();
            format!("{}@{}.{}", part.len(), written.as_second(), written.subsec_nanosecond())
        };
        Some(Self {
            path: path.to_string_lossy().into_owned(),
            state: parts.map(state).collect::<Vec<_>>().join(" "),
        })
    }

    pub fn is_recorded_in(&self, document: &Document) -> bool {
        document.imported.get(&self.path) == Some(&self.state)
    }
}

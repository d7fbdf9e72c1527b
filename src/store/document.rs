//! A whole store as one JSON value, and how it is written.

use std::borrow::Borrow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::ops::Not;
use std::path::Path;

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::record::Stored;
use super::unusable::UnusableRecord;
use super::upgrade::{FORMAT_VERSION, Unlinked};
use super::{Deletions, Fingerprint, Packed};
use crate::model::{Tickler, TicklerId};
use crate::util::json::UnknownFields;
use crate::util::stdio::Sink;
use crate::util::warning::Warning;

/// No more unusable records are named than anyone would read.
const MAX_UNUSABLE_NAMED: usize = 100;

/// The content of a store, of an export, or of a file to import.
#[derive(Debug, Default)]
pub struct Document {
    /// No two of the ticklers have the same id.
    pub ticklers: Vec<Tickler>,
    /// More ticklers, if the file was [parsed for an import](Self::parse_packing).
    pub packed: Vec<Packed>,
    pub unusable: Vec<UnusableRecord>,
    /// The state that each imported file had at the time, by its path.
    pub imported: BTreeMap<String, String>,
    pub deleted: Deletions,
    pub unlinked: Unlinked,
    /// Whether older finished ticklers are in an archive beside this file.
    pub has_archive: bool,
    /// The version that the text named.
    pub(super) version: Option<i64>,
    pub(super) unknown: UnknownFields,
}

impl Document {
    /// Whether the file with this fingerprint has been imported as it now is.
    pub fn has_imported(&self, file: &Fingerprint) -> bool {
        self.imported.get(&file.path) == Some(&file.state)
    }

    /// Returns the pending occurrence that carries on the series of `tickler`.
    pub fn continuation_of(&self, tickler: &Tickler) -> Option<&Tickler> {
        self.ticklers
            .iter()
            .find(|other| tickler.is_continued_by(other))
    }

    /// Returns the ids of the unusable records. No tickler from elsewhere may take one of them.
    pub fn unusable_ids(&self) -> HashSet<TicklerId> {
        self.unusable
            .iter()
            .filter_map(UnusableRecord::id)
            .collect()
    }

    /// Returns a warning for each unusable record of the file at `path`.
    pub fn unusable_warnings(&self, path: &Path, is_import: bool) -> Vec<Warning> {
        let result = if is_import {
            "It is not imported."
        } else {
            "It is kept as it is; fix it there, or delete it."
        };
        let mut warnings: Vec<Warning> = self
            .unusable
            .iter()
            .take(MAX_UNUSABLE_NAMED)
            .map(|record| {
                Warning::new(format!(
                    "In {}, {} cannot be used: {}. {result}",
                    path.display(),
                    record.label(),
                    record.error
                ))
            })
            .collect();
        if self.unusable.len() > MAX_UNUSABLE_NAMED {
            warnings.push(Warning::new(format!(
                "In {}, {count} more records cannot be used.",
                path.display(),
                count = self.unusable.len() - MAX_UNUSABLE_NAMED
            )));
        }
        warnings
    }

    /// Writes the document as indented JSON.
    pub fn write(&self, out: &mut Sink) -> io::Result<()> {
        self.write_with(self.ticklers.iter(), out).map(drop)
    }

    /// Like [`Self::write`], with `ticklers` in place of the document's own. Returns the offset at
    /// which each tickler's record ends.
    pub fn write_with(
        &self,
        ticklers: impl Iterator<Item: Borrow<Tickler>> + Clone,
        out: &mut impl Write,
    ) -> io::Result<Vec<usize>> {
        let (offset, ends) = (Cell::new(0), RefCell::default());
        let file = File {
            version: FORMAT_VERSION,
            imported: &self.imported,
            deletion_marks: &self.deleted,
            has_archive: self.has_archive,
            unknown: &self.unknown,
            ticklers: Records {
                ticklers,
                unusable: &self.unusable,
                offset: &offset,
                ends: &ends,
            },
        };
        serde_json::to_writer_pretty(
            CountingWriter {
                out,
                offset: &offset,
            },
            &file,
        )?;
        out.write_all(b"\n")?;
        Ok(ends.take())
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a, T> {
    version: i64,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    imported: &'a BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Deletions::is_empty")]
    deletion_marks: &'a Deletions,
    #[serde(skip_serializing_if = "Not::not")]
    has_archive: bool,
    #[serde(flatten)]
    unknown: &'a UnknownFields,
    ticklers: T,
}

/// The ticklers, with each unusable record back in its place among them.
struct Records<'a, I> {
    ticklers: I,
    unusable: &'a [UnusableRecord],
    /// How many bytes have been written so far.
    offset: &'a Cell<usize>,
    ends: &'a RefCell<Vec<usize>>,
}

struct CountingWriter<'a, W> {
    out: &'a mut W,
    offset: &'a Cell<usize>,
}

impl<W: Write> Write for CountingWriter<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write_all(bytes)?;
        self.offset.update(|offset| offset + bytes.len());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl<I: Iterator<Item: Borrow<Tickler>> + Clone> Serialize for Records<'_, I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut records = serializer.serialize_seq(None)?;
        let mut ticklers = self.ticklers.clone();
        let mut unusable = self.unusable.iter().peekable();
        for position in 0.. {
            if let Some(record) = unusable.next_if(|record| record.position <= position) {
                records.serialize_element(&record.raw)?;
            } else if let Some(tickler) = ticklers.next() {
                records.serialize_element(&Stored(tickler.borrow()))?;
                self.ends.borrow_mut().push(self.offset.get());
            } else {
                break;
            }
        }
        for record in unusable {
            records.serialize_element(&record.raw)?;
        }
        records.end()
    }
}

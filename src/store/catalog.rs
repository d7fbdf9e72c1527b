//! A list of ticklers that may be too long to hold in memory. For an archived tickler it keeps only
//! the position, and reads it on demand.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::path::PathBuf;

use super::archive::{self, Line, Position};
use super::{Packed, Snapshot, Store};
use crate::model::{Due, Status, Tickler};
use crate::time::Clock;
use crate::util::error::Result;
use crate::util::files::{FileError, FileOperation};

pub struct Catalog {
    entries: Vec<Entry>,
    /// The file stays open, so its lines stay where they are even if a write replaces the archive.
    archive: Option<File>,
    path: PathBuf,
    clock: Clock,
    /// Why an iteration ended early.
    error: RefCell<Option<io::Error>>,
}

enum Entry {
    Held(Box<Tickler>),
    Packed(Packed),
    Archived { line: Line, order: (Status, Due) },
}

impl Store {
    pub fn read_with_catalog(
        &self,
        clock: &Clock,
        wanted: impl Fn(&Tickler) -> bool,
    ) -> Result<(Snapshot, Catalog)> {
        let (mut snapshot, archive) = self.read_and_open_archive(clock)?;
        let path = self.archive_path();
        let mut entries = Vec::new();
        if let Some(file) = &archive {
            let place = |tickler: Tickler, line| Entry::Archived {
                line,
                order: tickler.order(),
            };
            let archived = archive::read_as(
                place,
                Position::default(),
                file,
                &path,
                snapshot.ticklers(),
                clock,
                &wanted,
            )?;
            entries = if archived.unlinked.is_empty() {
                archived.ticklers
            } else {
                // An unlinked occurrence can be matched to its series only with all records loaded.
                archive::read(
                    Position::default(),
                    file,
                    &path,
                    snapshot.ticklers(),
                    clock,
                    wanted,
                )?
                .ticklers
                .into_iter()
                .map(Entry::from)
                .collect()
            };
            snapshot.other_warnings.extend(archived.warnings);
        }
        Ok((
            snapshot,
            Catalog {
                entries,
                archive,
                path,
                clock: clock.clone(),
                error: RefCell::default(),
            },
        ))
    }
}

impl From<Tickler> for Entry {
    fn from(tickler: Tickler) -> Self {
        Self::Held(Box::new(tickler))
    }
}

impl Catalog {
    pub fn of_packed(packed: Vec<Packed>, clock: &Clock) -> Self {
        Self {
            entries: packed.into_iter().map(Entry::Packed).collect(),
            archive: None,
            path: PathBuf::new(),
            clock: clock.clone(),
            error: RefCell::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn extend(&mut self, ticklers: Vec<Tickler>) {
        self.entries.extend(ticklers.into_iter().map(Entry::from));
    }

    /// Puts the ticklers in the order of a list.
    pub fn sort(&mut self) {
        self.entries.sort_by_key(|entry| match entry {
            Entry::Held(tickler) => Some(tickler.order()),
            Entry::Packed(packed) => packed.unpack(&self.clock).map(|tickler| tickler.order()),
            Entry::Archived { order, .. } => Some(*order),
        });
    }

    /// Keeps at most `limit` ticklers, from `offset` on.
    pub fn narrow(&mut self, offset: usize, limit: Option<usize>) {
        self.entries.drain(..offset.min(self.count()));
        self.entries.truncate(limit.unwrap_or(usize::MAX));
    }

    /// Iterates over the ticklers. It ends early if the archive cannot be read again, so call
    /// [`Self::ensure_complete`] afterwards.
    pub fn iter(&self) -> impl Iterator<Item = Cow<'_, Tickler>> + Clone {
        self.entries.iter().map_while(|entry| match entry {
            Entry::Held(tickler) => Some(Cow::Borrowed(&**tickler)),
            Entry::Packed(packed) => packed.unpack(&self.clock).map(Cow::Owned),
            Entry::Archived { line, .. } => {
                let read = archive::read_line(self.archive.as_ref()?, *line, &self.clock);
                read.map_err(|error| self.error.replace(Some(error)))
                    .ok()
                    .map(Cow::Owned)
            }
        })
    }

    /// Returns the error that cut an iteration short, if any did.
    pub fn ensure_complete(&self) -> Result<()> {
        self.error.take().map_or(Ok(()), |error| {
            Err(FileError::io(FileOperation::Read, &self.path)(error).into())
        })
    }
}

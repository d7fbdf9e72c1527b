//! Reading the store, with no lock.

use std::fs::File;

use jiff::Timestamp;

use super::archive::Position;
use super::archive_index::ArchiveIndex;
use super::error::StoreError;
use super::lookup::{self, Target};
use super::{Document, DocumentError, Fingerprint, Snapshot, Store, archive, archive_count};
use crate::model::{Tickler, time_effects};
use crate::time::Clock;
use crate::util::error::{Error, Result};
use crate::util::files::{self, Revision};
use crate::util::warning::Warning;

impl Store {
    /// Reads every pending tickler, and those that were finished recently.
    pub fn read(&self, clock: &Clock) -> Result<Snapshot> {
        self.parse_existing(&self.read_bytes()?, clock)
    }

    /// Like [`Self::read`], with the archived ticklers that are `wanted` before the others.
    pub fn read_with_archive(
        &self,
        clock: &Clock,
        wanted: impl Fn(&Tickler) -> bool,
    ) -> Result<Snapshot> {
        self.read_with_part_of_archive(clock, |_| Position::default(), wanted)
    }

    /// Like [`Self::read`], with the archived ticklers that were finished from `since` on.
    pub fn read_with_archive_since(&self, since: Timestamp, clock: &Clock) -> Result<Snapshot> {
        self.read_with_part_of_archive(
            clock,
            |file| ArchiveIndex::start_for(self, file, since, clock),
            |tickler| tickler.finished_at() >= since,
        )
    }

    fn read_with_part_of_archive(
        &self,
        clock: &Clock,
        start_in: impl FnOnce(&File) -> Position,
        wanted: impl Fn(&Tickler) -> bool,
    ) -> Result<Snapshot> {
        let (mut snapshot, archive) = self.read_and_open_archive(clock)?;
        if let Some(file) = archive {
            let mut archived = archive::read(
                start_in(&file),
                &file,
                &self.archive_path(),
                snapshot.ticklers(),
                clock,
                wanted,
            )?;
            archived.ticklers.append(&mut snapshot.document.ticklers);
            snapshot.document.ticklers = archived.ticklers;
            snapshot.other_warnings.extend(archived.warnings);
        }
        Ok(snapshot)
    }

    /// Like [`Self::read`], and also returns how many ticklers the archive holds, unless the
    /// archive has a warning.
    pub fn read_and_count_archive(&self, clock: &Clock) -> Result<(Snapshot, Option<usize>)> {
        let (snapshot, archive) = self.read_and_open_archive(clock)?;
        let count = match archive {
            Some(file) => archive_count::count(self, &file, snapshot.ticklers(), clock),
            None => Some(0),
        };
        Ok((snapshot, count))
    }

    /// Finds the tickler that `target` stands for, in `snapshot` or in the archive.
    pub fn find(&self, snapshot: &Snapshot, target: Target, clock: &Clock) -> Result<Tickler> {
        let found = lookup::find(&snapshot.document, target, |text, is_wanted| {
            if !ArchiveIndex::may_have_id_like(self, text, clock) {
                return Ok(Vec::new());
            }
            // With no lock held, the tickler may have left the archive since the snapshot, so both
            // files are read again.
            let (current, archive) = self.read_and_open_archive(clock)?;
            let mut ticklers = current.document.ticklers;
            if let Some(file) = archive {
                ticklers.extend(archive::with_ids(
                    &file,
                    &self.archive_path(),
                    &ticklers,
                    clock,
                    is_wanted,
                )?);
            }
            ticklers.retain(|tickler| {
                is_wanted(&tickler.id)
                    && !snapshot.ticklers().iter().any(|seen| seen.id == tickler.id)
            });
            Ok(ticklers)
        })?;
        found.into_tickler()
    }

    /// Opens both files with no write between. A tickler that was reopened between the two would be
    /// found in neither.
    pub(super) fn read_and_open_archive(&self, clock: &Clock) -> Result<(Snapshot, Option<File>)> {
        loop {
            let before = Revision::of(self.path());
            let live = files::open_if_present(self.path())?;
            let archive = files::open_if_present(&self.archive_path())?;
            if Revision::of(self.path()) == before {
                let mut snapshot = self.parse_existing(&self.read_opened(live)?, clock)?;
                if self.has_lost_archive(&snapshot.document) {
                    snapshot
                        .other_warnings
                        .push(Warning::new(format!(
            "The archive {} is missing or empty, so older finished ticklers are not here. Put it \
             back, or let it go with `tickler doctor --forget-archive`.",
            self.archive_path().display()
        )));
                }
                return Ok((snapshot, archive));
            }
        }
    }

    /// Returns the content of the live file, which is empty if there is no such file.
    pub(super) fn read_bytes(&self) -> Result<Vec<u8>> {
        self.read_opened(files::open_if_present(self.path())?)
    }

    fn read_opened(&self, file: Option<File>) -> Result<Vec<u8>> {
        match file {
            Some(file) => Ok(files::read_file(&file, self.path())?),
            None => Ok(Vec::new()),
        }
    }

    /// Like [`Self::parse`], but a store that has gone missing is an error and not an empty store.
    pub(super) fn parse_existing(&self, bytes: &[u8], clock: &Clock) -> Result<Snapshot> {
        let snapshot = self.parse(bytes, clock)?;
        if !snapshot.has_content {
            self.ensure_not_vanished(clock)?;
            self.ensure_no_dangling_link()?;
        }
        Ok(snapshot)
    }

    pub(super) fn parse(&self, bytes: &[u8], clock: &Clock) -> Result<Snapshot> {
        let text =
            files::decode(bytes).map_err(|error| self.damaged(DocumentError::NotText(error)))?;
        let has_content = !text.trim().is_empty();
        let mut document = if has_content {
            Document::parse(&text, clock).map_err(|error| self.damaged(error))?
        } else {
            Document::default()
        };
        let mut time_effects = time_effects::apply(
            &mut document.ticklers,
            |id| document.deleted.time_of(id),
            &self.sent_elsewhere,
            clock,
        );
        for hook in &self.read_hooks {
            hook(self, &mut document.ticklers, &mut time_effects, clock);
        }
        let conflict_copies = self
            .conflict_copies()
            .into_iter()
            .filter_map(|path| Fingerprint::of(&path).map(|fingerprint| (path, fingerprint)))
            .collect();
        Ok(Snapshot {
            document,
            time_effects,
            path: self.path().to_owned(),
            conflict_copies,
            other_warnings: Vec::new(),
            has_content,
        })
    }

    fn damaged(&self, error: DocumentError) -> Error {
        if matches!(error, DocumentError::NewerFormat(_)) {
            return Error::in_file(self.path(), error);
        }
        self.error(StoreError::Damaged {
            error,
            backup: Some(self.backup()).filter(|backup| backup.path.exists()),
        })
    }
}

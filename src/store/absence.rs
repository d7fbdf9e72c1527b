//! Telling a store that is empty from one that has gone missing, or has a conflict copy beside it.

use std::fs;
use std::path::{Path, PathBuf};

use super::error::StoreError;
use super::{Document, Store, archive, disk};
use crate::time::Clock;
use crate::util::error::{Error, Result};
use crate::util::files;

impl Store {
    /// Whether the side files show that there was a store, and there is now none or only a blank
    /// file.
    pub fn has_vanished(&self, clock: &Clock) -> bool {
        // The backup is looked for first, because it appears only after the store does.
        let has_backup = self.backup_path().exists();
        match files::read_text(self.path()) {
            Ok(None) => has_backup,
            Ok(Some(text)) if text.trim().is_empty() => {
                self.backup_may_hold_ticklers(clock) || self.last_wrote_ticklers()
            }
            _ => false,
        }
    }

    fn backup_may_hold_ticklers(&self, clock: &Clock) -> bool {
        let Ok(text) = files::read_text(&self.backup_path()) else {
            return true;
        };
        let text = text.unwrap_or_default();
        let is_empty =
            |document: Document| document.ticklers.is_empty() && document.unusable.is_empty();
        !text.trim().is_empty() && !Document::parse(&text, clock).is_ok_and(is_empty)
    }

    pub(super) fn ensure_not_vanished(&self, clock: &Clock) -> Result<()> {
        if !self.has_vanished(clock) {
            return Ok(());
        }
        let migrated = files::with_suffix(self.path(), ".migrated");
        let hint = if self.path().exists() {
            " The file is empty, but was not before.".to_owned()
        } else if migrated.exists() {
            format!(
                " The Node program renames it to {}: stop that program, and import its database.",
                migrated.display()
            )
        } else {
            String::new()
        };
        let mut remains = vec![self.path().to_owned(), self.backup_path()];
        remains.retain(|path| path.exists());
        Err(self.error(StoreError::Vanished {
            hint,
            backup: Some(self.backup()).filter(|backup| backup.path.exists()),
            remains,
        }))
    }

    pub(super) fn archive_has_content(&self) -> bool {
        fs::metadata(self.archive_path())
            .is_ok_and(|metadata| metadata.len() >= archive::MIN_BYTES as u64)
    }

    /// Whether ticklers were moved to the archive, and it is now missing or empty.
    pub fn has_lost_archive(&self, document: &Document) -> bool {
        document.has_archive && !self.archive_has_content()
    }

    /// Fails if the store's path has a dangling symlink, which means that a drive is missing and
    /// not that the store is empty.
    pub(super) fn ensure_no_dangling_link(&self) -> Result<()> {
        let mut paths = self.given_path.ancestors().chain(self.path().ancestors());
        match paths.find(|path| path.is_symlink() && !path.exists()) {
            Some(link) => Err(Error::in_file(
                link,
                StoreError::DanglingLink(fs::read_link(link).unwrap_or_default()),
            )),
            None => Ok(()),
        }
    }

    /// Returns the copies that Syncthing, Dropbox and Nextcloud leave when two machines wrote at
    /// once.
    pub fn conflict_copies(&self) -> Vec<PathBuf> {
        let mut copies: Vec<PathBuf> = disk::siblings(self.path())
            .filter(|entry| is_conflict_copy(&entry.file_name().to_string_lossy(), self.path()))
            .map(|entry| entry.path())
            .collect();
        copies.sort();
        copies
    }
}

fn is_conflict_copy(name: &str, store: &Path) -> bool {
    let stem = store.file_stem().unwrap_or_default().to_string_lossy();
    let extension = store.extension().unwrap_or_default().to_string_lossy();
    let Some(middle) = name
        .strip_prefix(&*stem)
        .and_then(|rest| rest.strip_suffix(&*extension))
    else {
        return false;
    };
    middle.starts_with(".sync-conflict-")
        || (middle.starts_with(" (") && middle.to_lowercase().contains("conflicted copy"))
}

//! Telling a store that is empty from one that has gone missing, or has a rival beside it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Document, Store};
use crate::support::error::{Error, Result};
use crate::support::files;
use crate::support::text::shell_path;
use crate::time::Clock;

impl Store {
    /// Whether there was a store, by its backup, and there is none now or only an empty file.
    pub fn has_vanished(&self, clock: &Clock) -> bool {
        // In this order: the backup appears only after the store does.
        if !self.backup_path().exists() {
            return false;
        }
        let is_blank =
            || files::read_text(&self.path).is_ok_and(|text| text.is_some_and(|text| text.trim().is_empty()));
        !self.path.exists() || (is_blank() && self.backup_may_hold_ticklers(clock))
    }

    fn backup_may_hold_ticklers(&self, clock: &Clock) -> bool {
        let holds_none = |text: &str| {
            text.trim().is_empty()
                || Document::parse(text, clock)
                    .is_ok_and(|it| it.ticklers.is_empty() && it.unusable.is_empty())
        };
        !files::read_text(&self.backup_path()).is_ok_and(|text| text.is_none_or(|text| holds_none(&text)))
    }

    pub(super) fn ensure_not_vanished(&self, clock: &Clock) -> Result<()> {
        if !self.has_vanished(clock) {
            return Ok(());
        }
        let migrated = files::beside(&self.path, ".migrated");
        let cause = match (self.path.exists(), migrated.exists()) {
            (true, _) => " The file is empty, but was not before.".to_owned(),
            (_, true) => format!(
                " The Node program renames it to {}: stop that program, and import its database.",
                migrated.display()
            ),
            _ => String::new(),
        };
        let afresh = format!("To start afresh, run `rm {}`.", shell_path(&self.backup_path()));
        Err(Error::file(
            &self.path,
            format!("the store has vanished.{cause} {} {afresh}", self.how_to_restore()),
        ))
    }

    /// A link that leads nowhere is a drive that is away, and no empty store. A write may start the
    /// store at the link's end, if the folder for it is there.
    pub(super) fn ensure_not_away(&self, is_write: bool) -> Result<()> {
        let is_dangling = |path: &&Path| path.is_symlink() && !path.exists();
        let link = self.named.ancestors().chain(self.path.ancestors()).find(is_dangling);
        match link.filter(|_| !(is_write && self.has_folder())) {
            None => Ok(()),
            Some(link) => {
                let target = fs::read_link(link).unwrap_or_default();
                let mend = "connect its drive, or remove the link to start afresh";
                Err(Error::file(
                    link,
                    format!("it is a link to {}, which is not there; {mend}", target.display()),
                ))
            }
        }
    }

    pub(super) fn how_to_restore(&self) -> String {
        let (backup, store) = (shell_path(&self.backup_path()), shell_path(&self.path));
        format!("To restore the version before the last write, run `cp {backup} {store}`.")
    }

    /// What Syncthing, Dropbox and Nextcloud leave when two machines wrote at once.
    pub fn conflict_copies(&self) -> Vec<PathBuf> {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let ending = self.path.extension().map(|it| format!(".{}", it.to_string_lossy())).unwrap_or_default();
        let is_copy = |name: &str| {
            let middle =
                name.strip_prefix(&*stem).and_then(|rest| rest.strip_suffix(&ending)).unwrap_or_default();
            middle.starts_with(".sync-conflict-")
                || (middle.starts_with(" (") && middle.to_lowercase().contains("conflicted copy"))
        };
        let entries = self.path.parent().and_then(|folder| fs::read_dir(folder).ok());
        let copies = entries
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| is_copy(&entry.file_name().to_string_lossy()));
        let mut copies: Vec<PathBuf> = copies.map(|entry| entry.path()).collect();
        copies.sort();
        copies
    }
}

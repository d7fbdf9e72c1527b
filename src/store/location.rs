//! Where a store and its files are.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::disk;
use super::error::{Backup, StoreError};
use crate::model::time_effects::TimeEffects;
use crate::model::{Channel, Tickler};
use crate::time::Clock;
use crate::util::error::{Error, Result};
use crate::util::files::{FileError, FileOperation, with_suffix};

/// Updates ticklers from state outside the store, after the effects of time have been applied.
pub type ReadHook = fn(&Store, &mut [Tickler], &mut TimeEffects, &Clock);

/// A store, which may not exist yet. It holds only paths, so it is cheap to make.
#[derive(Clone, Debug)]
pub struct Store {
    /// The path with symbolic links followed, so that every route to a store takes the same lock.
    path: PathBuf,
    /// The path as the user gave it, made absolute.
    pub(super) given_path: PathBuf,
    pub(super) read_hooks: Vec<ReadHook>,
    /// The channels that another machine sends to.
    pub(super) sent_elsewhere: Vec<Channel>,
}

impl Store {
    pub fn at(path: &Path) -> Result<Self> {
        let given_path =
            std::path::absolute(path).map_err(FileError::io(FileOperation::Find, path))?;
        let path = disk::follow_links(&given_path)?;
        // A device would read as an empty store, and the first write would rename a file over it.
        if fs::metadata(&path).is_ok_and(|metadata| !metadata.is_file()) {
            return Err(Error::in_file(&path, StoreError::NotAFile));
        }
        Ok(Self {
            path,
            given_path,
            read_hooks: Vec::new(),
            sent_elsewhere: Vec::new(),
        })
    }

    /// Sets the functions that are called whenever the store is read.
    pub fn with_read_hooks(self, read_hooks: Vec<ReadHook>) -> Self {
        Self { read_hooks, ..self }
    }

    /// Leaves it to another machine to decide when the ticklers on these channels lapse.
    pub fn with_channels_elsewhere(self, sent_elsewhere: Vec<Channel>) -> Self {
        Self {
            sent_elsewhere,
            ..self
        }
    }

    /// Returns the path of the live file, which has every pending tickler.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the store's directory exists. Until it does, only a change by the user makes any
    /// file.
    pub fn has_dir(&self) -> bool {
        self.path.parent().is_some_and(Path::exists)
    }

    /// Returns the path of the live file's previous version.
    pub fn backup_path(&self) -> PathBuf {
        with_suffix(&self.path, ".bak")
    }

    /// Returns the path of the archive, which has the older finished ticklers.
    pub fn archive_path(&self) -> PathBuf {
        with_suffix(&self.path, ".archive.jsonl")
    }

    /// Finds out whether a write would be allowed, without making one.
    pub fn check_writable(&self) -> Result<()> {
        if let Some(dir) = self.path.ancestors().skip(1).find(|dir| dir.exists()) {
            // Only a write shows a full disk. A change needs room for a second copy of the store.
            let size = self
                .path
                .metadata()
                .map_or(1, |metadata| metadata.len().max(1));
            tempfile::tempfile_in(dir)
                .and_then(|mut file| io::copy(&mut io::repeat(b' ').take(size), &mut file))
                .map_err(FileError::io(FileOperation::WriteIn, dir))?;
        }
        Ok(())
    }

    pub(super) fn backup(&self) -> Backup {
        Backup {
            path: self.backup_path(),
            store: self.path.clone(),
        }
    }

    pub(super) fn error(&self, error: StoreError) -> Error {
        Error::in_file(&self.path, error)
    }
}

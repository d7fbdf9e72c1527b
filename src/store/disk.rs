//! The file operations that make a write atomic and durable.

use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::util::digest::random_hex;
use crate::util::files::{FileError, FileOperation, if_present, with_suffix};
use crate::util::platform;
use crate::util::stdio::{Sink, buffered};

type Result<T> = std::result::Result<T, FileError>;

/// The end of the name of a temporary file whose writer holds the store's lock.
const LOCKED_TEMP_FILE: &str = ".new";

/// The end of the name of any other temporary file.
const UNLOCKED_TEMP_FILE: &str = ".tmp";

const TEMP_FILE_TAG_CHARS: usize = 12;
const ABANDONED_AFTER: Duration = Duration::from_hours(1);
const MAX_LINKS: usize = 40;

/// Returns the file that `path` leads to, even if that does not exist yet. A rename onto a symbolic
/// link would replace the link.
pub fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut real = std::path::absolute(path).map_err(FileError::io(FileOperation::Find, path))?;
    for _ in 0..MAX_LINKS {
        match fs::read_link(&real) {
            Ok(target) => real = real.with_file_name(target),
            Err(_) => return Ok(real),
        }
    }
    Err(FileError::LinkLoop(path.to_owned()))
}

fn dir_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Iterates over the entries of the directory that `path` is in. A directory that cannot be read
/// has none.
pub fn siblings(path: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(dir_of(path)).into_iter().flatten().flatten()
}

/// Creates the directories that lead to `path`, durably and for their owner alone.
pub fn create_dir_for(path: &Path) -> Result<()> {
    let dir = dir_of(path);
    let missing: Vec<&Path> = dir.ancestors().take_while(|dir| !dir.exists()).collect();
    if !missing.is_empty() {
        platform::create_private_dirs(dir).map_err(FileError::io(FileOperation::CreateDir, dir))?;
    }
    missing.into_iter().try_for_each(sync_entry)
}

/// Makes the name `path` durable, by syncing its directory.
pub fn sync_entry(path: &Path) -> Result<()> {
    platform::sync_dir(dir_of(path)).map_err(FileError::io(FileOperation::SyncDir, path))
}

/// Gives `file` the mode and the owner of `from`, if that exists.
pub fn copy_permissions(from: &Path, file: &File) -> io::Result<()> {
    match if_present(fs::metadata(from))? {
        Some(metadata) => platform::copy_permissions(&metadata, file),
        None => Ok(()),
    }
}

/// The next content of a file, under a temporary name that no other writer has. It is removed
/// unless it is published.
pub struct TempFile {
    temporary: PathBuf,
    target: PathBuf,
}

impl TempFile {
    /// Writes a temporary file and syncs it. It gets the mode and the owner of `permissions_from`,
    /// or else is private.
    pub fn write(
        target: &Path,
        permissions_from: Option<&Path>,
        write: impl FnOnce(&mut Sink) -> io::Result<()>,
    ) -> Result<Self> {
        let temp_file = Self::new(target, LOCKED_TEMP_FILE);
        temp_file
            .fill(permissions_from, write)
            .and_then(|file| platform::sync_file(&file))
            .map_err(FileError::io(FileOperation::Write, target))?;
        Ok(temp_file)
    }

    /// Like [`Self::write`], without the sync, for a file whose loss in a power cut does no harm.
    pub fn write_unsynced(
        target: &Path,
        permissions_from: &Path,
        write: impl FnOnce(&mut Sink) -> io::Result<()>,
    ) -> Result<Self> {
        let temp_file = Self::new(target, UNLOCKED_TEMP_FILE);
        temp_file
            .fill(Some(permissions_from), write)
            .map_err(FileError::io(FileOperation::Write, target))?;
        Ok(temp_file)
    }

    /// Creates a temporary file with the current content of `source`. Where the file system has
    /// hard links, nothing is copied.
    pub fn copy_of(source: &Path, target: &Path) -> Result<Self> {
        let temp_file = Self::new(target, LOCKED_TEMP_FILE);
        if fs::hard_link(source, &temp_file.temporary).is_ok() {
            return Ok(temp_file);
        }
        Self::write(target, Some(source), |out| {
            io::copy(&mut File::open(source)?, out).map(drop)
        })
    }

    /// Renames the temporary file to its target. The rename is durable only after [`sync_entry`].
    pub fn publish(self) -> Result<()> {
        platform::replace(&self.temporary, &self.target)
            .map_err(FileError::io(FileOperation::Replace, &self.target))
    }

    fn new(target: &Path, ending: &str) -> Self {
        let tag = &random_hex()[..TEMP_FILE_TAG_CHARS];
        Self {
            temporary: with_suffix(target, &format!(".{tag}{ending}")),
            target: target.to_owned(),
        }
    }

    fn fill(
        &self,
        permissions_from: Option<&Path>,
        write: impl FnOnce(&mut Sink) -> io::Result<()>,
    ) -> io::Result<File> {
        let mut file = platform::private_file()
            .create_new(true)
            .open(&self.temporary)?;
        if let Some(from) = permissions_from {
            copy_permissions(from, &file)?;
        }
        buffered(&mut file, write)?;
        Ok(file)
    }
}

impl Drop for TempFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}

/// Removes the temporary files that crashes have left beside `store`. The caller must hold the
/// store's lock.
pub fn remove_abandoned_temp_files(store: &Path) {
    let prefix = format!(
        "{}.",
        store.file_name().unwrap_or_default().to_string_lossy()
    );
    for entry in siblings(store) {
        let name = entry.file_name();
        let Some(suffix) = name.to_str().and_then(|name| name.strip_prefix(&prefix)) else {
            continue;
        };
        // The change log is written only under the lock. Any other unlocked temporary file may be
        // in use.
        let is_abandoned = is_temp_file(suffix, LOCKED_TEMP_FILE)
            || (is_temp_file(suffix, UNLOCKED_TEMP_FILE)
                && (suffix.starts_with("changes.") || age(&entry) > Some(ABANDONED_AFTER)));
        if is_abandoned {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_temp_file(name: &str, ending: &str) -> bool {
    let tag = name
        .strip_suffix(ending)
        .and_then(|stem| stem.rsplit('.').next());
    tag.is_some_and(|tag| {
        tag.len() == TEMP_FILE_TAG_CHARS && tag.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

fn age(entry: &DirEntry) -> Option<Duration> {
    entry.metadata().ok()?.modified().ok()?.elapsed().ok()
}

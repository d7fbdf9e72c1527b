//! Locks between processes.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::disk;
use super::error::StoreError;
use crate::util::error::{Error, Result};
use crate::util::files::{FileError, FileOperation, with_suffix};
use crate::util::platform;

const STORE_TIMEOUT: Duration = Duration::from_secs(10);

/// A lock that is held until it is dropped or the process ends.
pub struct Lock {
    files: Vec<File>,
}

impl Lock {
    /// Locks the file at `path`, which is made with the owner of `store` if need be. Returns `None`
    /// if another process still holds it after `timeout`.
    pub(super) fn acquire(path: &Path, store: &Path, timeout: Duration) -> Result<Option<Self>> {
        let started = Instant::now();
        loop {
            let remaining = timeout.saturating_sub(started.elapsed());
            let locked = wait_for_lock(open(path, store)?, remaining)
                .map_err(FileError::io(FileOperation::Lock, path))?;
            let Some(file) = locked else { return Ok(None) };
            // A lock on a file that was replaced in the meantime keeps nobody out, so it is taken
            // again.
            if let (Ok(held), Ok(current)) = (file.metadata(), fs::metadata(path))
                && platform::is_same_file(&held, &current)
            {
                return Ok(Some(Self { files: vec![file] }));
            }
        }
    }

    /// Takes the lock that every writer of `store` holds.
    ///
    /// A cleaner or a file-syncing program may remove the lock file while it is held. The directory
    /// cannot be removed, so that is locked too, where the file system allows it.
    pub(super) fn acquire_for_writing(store: &Path) -> Result<Self> {
        // The name is not `<store>.lock`, because the Node program deletes that file.
        let path = with_suffix(store, ".flock");
        let timed_out = || Error::in_file(&path, StoreError::Locked(STORE_TIMEOUT.as_secs()));
        let mut lock = Self::acquire(&path, store, STORE_TIMEOUT)?.ok_or_else(timed_out)?;
        if let Some(dir) = path.parent().and_then(platform::open_dir_to_lock)
            && let Ok(locked) = wait_for_lock(dir, STORE_TIMEOUT)
        {
            lock.files.push(locked.ok_or_else(timed_out)?);
        }
        Ok(lock)
    }

    /// Whether a living process holds the lock at `path`.
    pub fn is_held(path: &Path) -> bool {
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

fn open(path: &Path, store: &Path) -> Result<File, FileError> {
    disk::create_dir_for(path)?;
    let opened = match platform::lock_file().open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => create(path, store),
        // A lock file that cannot be written to can still be locked.
        Err(error) => File::open(path).map_err(|_| error),
        opened => opened,
    };
    opened.map_err(FileError::io(FileOperation::Lock, path))
}

fn create(path: &Path, store: &Path) -> io::Result<File> {
    let file = platform::lock_file()
        .create(true)
        .truncate(false)
        .open(path)?;
    disk::copy_permissions(store, &file)?;
    Ok(file)
}

fn wait_for_lock(file: File, timeout: Duration) -> io::Result<Option<File>> {
    match file.try_lock() {
        Ok(()) => return Ok(Some(file)),
        Err(TryLockError::Error(error)) => return Err(error),
        Err(TryLockError::WouldBlock) if timeout.is_zero() => return Ok(None),
        Err(TryLockError::WouldBlock) => {}
    }
    // The kernel's wait has no time limit, so another thread does the waiting. Polling would let an
    // unlucky process starve. If the lock comes too late, the failed send drops it.
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(file.lock().map(|()| file)));
    receiver.recv_timeout(timeout).ok().transpose()
}

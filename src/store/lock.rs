//! Locks between processes. Each is held until it is dropped or the process ends.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::disk;
use crate::platform;
use crate::support::error::{Error, Result};

pub const PATIENCE: Duration = Duration::from_secs(10);

pub struct Lock {
    _files: Vec<File>,
}

impl Lock {
    /// `None` if another process still holds it after `patience`.
    pub fn take(path: &Path, owner_as: &Path, patience: Duration) -> Result<Option<Self>> {
        let started = Instant::now();
        loop {
            let file = open(path, owner_as)?;
            let Some(file) = wait_for(file, patience.saturating_sub(started.elapsed()))
                .map_err(Error::io("lock", path))?
            else {
                return Ok(None);
            };
            // A lock on a file that was replaced meanwhile keeps nobody out.
            if let (Ok(held), Ok(named)) = (file.metadata(), fs::metadata(path))
                && platform::is_same_file(&held, &named)
            {
                return Ok(Some(Self { _files: vec![file] }));
            }
        }
    }

    /// The lock file can also be removed while it is held, by a cleaner or a syncing program. Its folder
    /// cannot, so that is locked too, where the file system allows it.
    pub(super) fn take_with_folder(path: &Path, owner_as: &Path) -> Result<Self> {
        let too_long = || {
            let seconds = PATIENCE.as_secs();
            Error::file(
                path,
                format!("another process has held this lock for {seconds} s; try again, or end that process"),
            )
        };
        let mut lock = Self::take(path, owner_as, PATIENCE)?.ok_or_else(too_long)?;
        let folder = path.parent().and_then(platform::open_folder_to_lock);
        if let Some(Ok(held)) = folder.map(|folder| wait_for(folder, PATIENCE)) {
            lock._files.push(held.ok_or_else(too_long)?);
        }
        Ok(lock)
    }

    /// Whether a living process holds the lock at `path`.
    pub fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

fn open(path: &Path, owner_as: &Path) -> Result<File> {
    disk::create_folder_for(path)?;
    let opened = match platform::lock_file().open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let created = platform::lock_file().create(true).truncate(false).open(path);
            created.and_then(|file| disk::imitate(&file, owner_as).map(|()| file))
        }
        Err(error) => File::open(path).map_err(|_| error),
        found => found,
    };
    opened.map_err(Error::io("open the lock", path))
}

fn wait_for(file: File, patience: Duration) -> io::Result<Option<File>> {
    match file.try_lock() {
        Ok(()) => return Ok(Some(file)),
        Err(TryLockError::Error(error)) => return Err(error),
        Err(TryLockError::WouldBlock) if patience.is_zero() => return Ok(None),
        Err(TryLockError::WouldBlock) => {}
    }
    // The kernel's wait has no time limit, so another thread does it. Polling would let an unlucky
    // process starve. If the lock comes too late, the failed send drops it.
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(file.lock().map(|()| file)));
    receiver.recv_timeout(patience).ok().transpose()
}

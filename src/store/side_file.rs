//! Small files beside the store, for state whose loss may cause a repeat but never loses a
//! reminder.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk::{self, TempFile};
use super::{Lock, Store};
use crate::model::TicklerId;
use crate::util::digest::hash;
use crate::util::error::Result;
use crate::util::files::{FileError, FileOperation, with_suffix};
use crate::util::platform;

/// A JSON file or a lock file beside the store. It gets the store's mode and owner.
#[derive(Clone, Debug)]
pub struct SideFile {
    path: PathBuf,
    store: PathBuf,
}

impl Store {
    /// Returns the file `<store><suffix>`. The suffix may lead into a directory.
    pub fn side_file(&self, suffix: &str) -> SideFile {
        SideFile {
            path: with_suffix(self.path(), suffix),
            store: self.path().to_owned(),
        }
    }
}

impl SideFile {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the file's stand-in in the temporary directory, for a store that is read-only.
    pub fn in_temp_dir(&self) -> Self {
        let mut name = OsString::from(format!("tickler-{}-", hash(&self.store.to_string_lossy())));
        name.push(self.path.file_name().unwrap_or_default());
        Self {
            path: std::env::temp_dir().join(name),
            store: self.store.clone(),
        }
    }

    /// Reads the file. Returns `None` if it is missing or damaged.
    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&fs::read(&self.path).ok()?).ok()
    }

    /// Replaces the file by a rename. It is not synced, since a hook saves one while the user
    /// waits.
    pub fn save(&self, value: &impl Serialize) -> Result<()> {
        disk::create_dir_for(&self.path)?;
        let temp_file = TempFile::write_unsynced(&self.path, &self.store, |out| {
            Ok(serde_json::to_writer(out, value)?)
        })?;
        Ok(temp_file.publish()?)
    }

    /// Lets `change` alter the file's content, while no other process does. A file that is missing
    /// or damaged counts as empty, and a failure to lock or save it is ignored.
    ///
    /// This takes the store's lock, so it must not be called within a transaction.
    pub fn update<T, R>(&self, change: impl FnOnce(&mut T) -> R) -> R
    where
        T: Default + DeserializeOwned + Serialize,
    {
        let _lock = Lock::acquire_for_writing(&self.store);
        let mut content = self.load().unwrap_or_default();
        let result = change(&mut content);
        let _ = self.save(&content);
        result
    }

    /// Like [`Self::save`], for a file whose reader can tell that it is torn. Replacing a file by a
    /// rename would make ext4 flush it, and the store's own sync would wait for that.
    pub fn overwrite(&self, value: &impl Serialize) -> io::Result<()> {
        let text = serde_json::to_vec(value)?;
        let mut file = platform::private_file()
            .create(true)
            .truncate(false)
            .open(&self.path)?;
        disk::copy_permissions(&self.store, &file)?;
        file.write_all(&text)?;
        file.set_len(text.len() as u64)
    }

    /// Like [`Self::save`], for a file that must outlast a power cut.
    pub fn save_durably(&self, value: &impl Serialize) -> Result<()> {
        disk::create_dir_for(&self.path)?;
        let temp_file = TempFile::write(&self.path, Some(&self.store), |out| {
            Ok(serde_json::to_writer(out, value)?)
        })?;
        temp_file.publish()?;
        Ok(disk::sync_entry(&self.path)?)
    }

    /// Creates the file unless it exists, and returns whether it did. Among concurrent callers,
    /// exactly one gets true.
    pub fn create_new(&self, value: &impl Serialize) -> Result<bool> {
        disk::create_dir_for(&self.path)?;
        let written = platform::private_file()
            .create_new(true)
            .open(&self.path)
            .and_then(|mut file| {
                disk::copy_permissions(&self.store, &file)?;
                file.write_all(&serde_json::to_vec(value)?)
            });
        match written {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            Err(error) => Err(FileError::io(FileOperation::Write, &self.path)(error).into()),
        }
    }

    /// Sets the file's time to now, and makes the file if need be.
    pub fn touch(&self) -> Result<()> {
        self.set_modified(SystemTime::now())
    }

    /// Sets the file's time, and makes the file if need be.
    pub fn set_modified(&self, time: SystemTime) -> Result<()> {
        platform::private_file()
            .open(&self.path)
            .and_then(|file| file.set_modified(time))
            .or_else(|_| self.create_new(&()).map(drop))
    }

    /// Returns when the file was last written or touched.
    pub fn modified(&self) -> Option<SystemTime> {
        fs::metadata(&self.path)
            .and_then(|metadata| metadata.modified())
            .ok()
    }

    /// Returns the time since the file was last written or touched.
    pub fn age(&self) -> Option<Duration> {
        self.modified()?.elapsed().ok()
    }

    /// Removes the file. A failure is ignored, since every caller tries again later.
    pub fn remove(&self) {
        let _ = fs::remove_file(&self.path);
    }

    /// Removes the file if it contains one of `ids`, because it may then quote that tickler.
    pub fn remove_if_it_names(&self, ids: &[TicklerId]) {
        let bytes = fs::read(&self.path).unwrap_or_default();
        let content = String::from_utf8_lossy(&bytes);
        if ids.iter().any(|id| content.contains(id.short())) {
            self.remove();
        }
    }

    /// Locks the file. Returns `None` if another process still holds it after `timeout`.
    pub fn lock(&self, timeout: Duration) -> Result<Option<Lock>> {
        Lock::acquire(&self.path, &self.store, timeout)
    }

    /// Iterates over the files in this file's directory, this one included.
    pub fn siblings(&self) -> impl Iterator<Item = Self> {
        disk::siblings(&self.path).map(|entry| Self {
            path: entry.path(),
            store: self.store.clone(),
        })
    }

    /// Removes the files in this file's directory that are older than `max_age` and are not locked.
    pub fn expire_siblings(&self, max_age: Duration) {
        for file in self.siblings() {
            if file.age() > Some(max_age) && !Lock::is_held(&file.path) {
                file.remove();
            }
        }
    }
}

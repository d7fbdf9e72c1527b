//! Small files beside the store, for state whose loss costs a repeat and never a reminder.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Lock, Store, disk};
use crate::platform;
use crate::support::error::{Error, Result};
use crate::support::files::beside;

#[derive(Clone)]
pub struct SideFile {
    path: PathBuf,
    store: PathBuf,
}

impl Store {
    /// `<store><suffix>`. The suffix may lead into a folder.
    pub fn side_file(&self, suffix: &str) -> SideFile {
        SideFile { path: beside(self.path(), suffix), store: self.path().to_owned() }
    }
}

impl SideFile {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `None` if it is missing or damaged.
    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&fs::read(&self.path).ok()?).ok()
    }

    /// Replaced by a rename, but not synced: a hook saves one between a prompt and its answer.
    pub fn save(&self, value: &impl Serialize) -> Result<()> {
        disk::create_folder_for(&self.path)?;
        disk::Draft::unsynced(&self.path, &self.store, |out| Ok(serde_json::to_writer(out, value)?))?
            .publish()
    }

    /// False if it is there already. Of several callers at once, one gets true.
    pub fn create(&self, value: &impl Serialize) -> Result<bool> {
        disk::create_folder_for(&self.path)?;
        let write = || {
            let mut file = platform::private_file().create_new(true).open(&self.path)?;
            disk::imitate(&file, &self.store)?;
            file.write_all(&serde_json::to_vec(value)?)
        };
        match write() {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => Ok(false),
            other => other.map(|()| true).map_err(Error::io("write", &self.path)),
        }
    }

    /// For a file that says nothing but when it was last touched.
    pub fn touch(&self) -> Result<()> {
        let touched =
            platform::private_file().open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
        touched.or_else(|_| self.create(&()).map(drop))
    }

    pub fn written(&self) -> Option<SystemTime> {
        fs::metadata(&self.path).and_then(|metadata| metadata.modified()).ok()
    }

    pub fn was_written_within(&self, span: Duration) -> bool {
        self.written().is_some_and(|written| written.elapsed().is_ok_and(|age| age < span))
    }

    /// Whatever resists is tried again another time.
    pub fn remove(&self) {
        let _ = fs::remove_file(&self.path);
    }

    /// `None` if another process still holds it after `patience`.
    pub fn lock(&self, patience: Duration) -> Result<Option<Lock>> {
        Lock::take(&self.path, &self.store, patience)
    }

    /// The files in its folder, itself included.
    pub fn siblings(&self) -> impl Iterator<Item = Self> {
        let entries = self.path.parent().and_then(|folder| fs::read_dir(folder).ok());
        entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| Self { path: entry.path(), store: self.store.clone() })
    }

    /// Removes the files in its folder that were last written more than `age` ago, and are not locked.
    pub fn expire_siblings(&self, age: Duration) {
        let is_old = |file: &Self| {
            file.written().is_some_and(|written| written.elapsed().is_ok_and(|elapsed| elapsed > age))
        };
        self.siblings()
            .filter(|file| is_old(file) && !Lock::is_held(&file.path))
            .for_each(|file| file.remove());
    }
}

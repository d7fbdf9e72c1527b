//! Small JSON files beside the store, for state whose loss costs a repeat and never a reminder.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, disk};
use crate::support::error::{Error, Result};
use crate::support::files::beside;

pub struct SideFile {
    path: PathBuf,
}

impl Store {
    /// `<store><suffix>`. The suffix may lead into a folder.
    pub fn side_file(&self, suffix: &str) -> SideFile {
        SideFile { path: beside(self.path(), suffix) }
    }
}

impl SideFile {
    /// `None` if it is missing or damaged.
    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&fs::read(&self.path).ok()?).ok()
    }

    /// Replaced by a rename, but not synced: a hook saves one between a prompt and its answer.
    pub fn save(&self, value: &impl Serialize) -> Result<()> {
        disk::create_folder_for(&self.path)?;
        let temporary = beside(&self.path, ".new");
        let write = || {
            disk::private()
                .create(true)
                .truncate(true)
                .open(&temporary)?
                .write_all(&serde_json::to_vec(value)?)?;
            fs::rename(&temporary, &self.path)
        };
        write().map_err(Error::io("write", &self.path))
    }

    /// Removes the files in its folder that were last written more than `age` ago.
    pub fn expire_siblings(&self, age: Duration) {
        let entries = self.path.parent().and_then(|folder| fs::read_dir(folder).ok());
        for entry in entries.into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|metadata| metadata.modified());
            if written.is_ok_and(|written| written.elapsed().is_ok_and(|elapsed| elapsed > age)) {
                // Whatever resists is tried again next time.
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

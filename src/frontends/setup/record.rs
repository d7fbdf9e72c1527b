//! What `setup` has written outside tickler's own directory, so that `setup --remove` finds it
//! whatever variables the shell has by then.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::clients::{Client, SettingsFiles};
use crate::config::environment::default_store_path;
use crate::store::{SideFile, Store};
use crate::util::error::Result;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Record {
    pub clients: BTreeSet<(Client, SettingsFiles)>,
    /// The files that start the service.
    pub services: BTreeSet<PathBuf>,
    /// The files and directories that did not exist before.
    created: BTreeSet<PathBuf>,
}

impl Record {
    pub fn load() -> Result<Self> {
        Ok(file()?.load().unwrap_or_default())
    }

    /// Changes the record. This comes before the write that it records, which a crash may prevent.
    pub fn update(change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut record = Self::load()?;
        change(&mut record);
        file()?.save(&record)
    }

    /// Notes which of `path` and its directories do not exist yet.
    pub fn will_write(&mut self, path: &Path) {
        let missing = path
            .ancestors()
            .take_while(|path| path.symlink_metadata().is_err());
        self.created.extend(missing.map(Path::to_owned));
    }

    /// Removes the files and directories that `setup` created, and that hold nothing any more.
    pub fn remove_leftovers() -> Result<()> {
        if Self::load()?.created.is_empty() {
            return Ok(());
        }
        Self::update(|record| {
            // In reverse order, a directory comes after what is in it.
            for path in record.created.iter().rev() {
                // Whatever cannot be removed is in use.
                let _ = if is_blank(path) {
                    fs::remove_file(path)
                } else {
                    fs::remove_dir(path)
                };
            }
            record.created.retain(|path| path.exists());
        })
    }
}

/// Whether a settings file sets nothing. A file of hooks keeps its version.
fn is_blank(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| {
        ["", "{}", r#"{"version":1}"#]
            .contains(&text.split_whitespace().collect::<String>().as_str())
    })
}

/// There is one record for each user, whichever store a client was set up for.
fn file() -> Result<SideFile> {
    Ok(Store::at(&default_store_path()?)?.side_file(".setup.json"))
}

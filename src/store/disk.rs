//! The file operations that the store's promises rest on.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::platform;
use crate::support::digest::random_hex;
use crate::support::error::{Error, Result};
use crate::support::files::{beside, if_present};
use crate::support::stdio::{Sink, buffered};

/// How the names of drafts end: those of a writer that holds the store's lock, and all others.
const LOCKED_DRAFT: &str = ".new";
const OTHER_DRAFT: &str = ".tmp";

/// The file that `path` leads to, even if it does not exist yet. A rename onto a symlink would
/// replace the link.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let mut real = std::path::absolute(path).map_err(Error::io("find", path))?;
    for _ in 0..40 {
        match fs::read_link(&real) {
            Ok(target) => real = real.with_file_name(target),
            Err(_) => return Ok(real),
        }
    }
    Err(Error::file(path, "its symbolic links form a loop; point it at a file"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub fn create_folder_for(path: &Path) -> Result<()> {
    let folder = folder_of(path);
    let missing: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    if !missing.is_empty() {
        platform::create_private_folders(folder).map_err(Error::io("create the folder", folder))?;
    }
    missing.into_iter().try_for_each(sync_entry)
}

/// Makes the name `path` durable, as its content already is.
pub fn sync_entry(path: &Path) -> Result<()> {
    platform::sync_folder(folder_of(path)).map_err(Error::io("sync the folder of", path))
}

/// Gives `file` the mode and the owner of `model`, if that exists.
pub fn imitate(file: &File, model: &Path) -> io::Result<()> {
    if_present(fs::metadata(model))?.map_or(Ok(()), |model| platform::imitate(file, &model))
}

/// The next content of a file, under a temporary name that no other writer has.
pub struct Draft {
    temporary: PathBuf,
    target: PathBuf,
}

impl Draft {
    fn named(target: &Path, ending: &str) -> Self {
        Self {
            temporary: beside(target, &format!(".{}{ending}", &random_hex()[..12])),
            target: target.to_owned(),
        }
    }

    /// Written and synced. The file gets the mode and the owner of `model`.
    pub fn write(
        target: &Path,
        model: &Path,
        fill: impl FnOnce(&mut Sink) -> io::Result<()>,
    ) -> Result<Self> {
        let draft = Self::named(target, LOCKED_DRAFT);
        draft
            .fill(model, fill)
            .and_then(|file| platform::sync_file(&file))
            .map_err(Error::io("write", target))?;
        Ok(draft)
    }

    /// For a file whose loss in a power cut does no harm.
    pub fn unsynced(
        target: &Path,
        model: &Path,
        fill: impl FnOnce(&mut Sink) -> io::Result<()>,
    ) -> Result<Self> {
        let draft = Self::named(target, OTHER_DRAFT);
        draft.fill(model, fill).map_err(Error::io("write", target))?;
        Ok(draft)
    }

    fn fill(&self, model: &Path, fill: impl FnOnce(&mut Sink) -> io::Result<()>) -> io::Result<File> {
        let mut file = platform::private_file().create_new(true).open(&self.temporary)?;
        imitate(&file, model)?;
        buffered(&mut file, fill).map(|()| file)
    }

    /// The present content of `source`, without copying it where the file system has hard links.
    pub fn snapshot(target: &Path, source: &Path) -> Result<Self> {
        let draft = Self::named(target, LOCKED_DRAFT);
        if fs::hard_link(source, &draft.temporary).is_ok() {
            return Ok(draft);
        }
        Self::write(target, source, |out| io::copy(&mut File::open(source)?, out).map(drop))
    }

    /// Removes what crashes have left of drafts for `store` and the files beside it. The caller holds the
    /// store's lock.
    pub fn sweep(store: &Path) {
        let start = format!("{}.", store.file_name().unwrap_or_default().to_string_lossy());
        for entry in fs::read_dir(folder_of(store)).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let Some(rest) = name.to_str().and_then(|name| name.strip_prefix(&start)) else { continue };
            let is_ours = |ending: &str| {
                let tag = rest.strip_suffix(ending).and_then(|stem| stem.rsplit('.').next());
                tag.is_some_and(|tag| tag.len() == 12 && tag.bytes().all(|byte| byte.is_ascii_hexdigit()))
            };
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            let is_abandoned = || rest.starts_with("changes.") || age() > Some(Duration::from_secs(3600));
            if is_ours(LOCKED_DRAFT)
                || (is_ours(OTHER_DRAFT) && is_abandoned())
                || ["new", "bak.new", "archive.jsonl.new"].contains(&rest)
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    pub fn size(&self) -> u64 {
        fs::metadata(&self.temporary).map_or(0, |metadata| metadata.len())
    }

    /// The rename is durable only after [`sync_entry`].
    pub fn publish(self) -> Result<()> {
        platform::replace(&self.temporary, &self.target).map_err(Error::io("replace", &self.target))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}

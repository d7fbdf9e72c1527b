//! The file operations that the store's promises rest on.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use fs2::FileExt;

use crate::support::error::{Error, Result};
use crate::support::files::{beside, if_present};

const LOCK_PATIENCE: Duration = Duration::from_secs(10);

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
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)
            .map_err(Error::io("create the folder", folder))?;
    }
    missing.into_iter().try_for_each(sync_entry)
}

/// Makes the name `path` durable, as its content already is.
pub fn sync_entry(path: &Path) -> Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    match File::open(folder_of(path)).and_then(|folder| folder.sync_all()) {
        // Some network file systems cannot sync a folder.
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        other => other.map_err(Error::io("sync the folder of", path)),
    }
}

pub fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true).mode(0o600);
    options
}

/// Gives `file` the mode and the owner of `model`, if that exists. Without the owner, one write from
/// root's cron would lock the user out.
pub fn imitate(file: &File, model: &Path) -> io::Result<()> {
    let Some(model) = if_present(fs::metadata(model))? else { return Ok(()) };
    let own = file.metadata()?;
    if (own.uid(), own.gid()) != (model.uid(), model.gid()) {
        // Only root may give a file away, but anyone may pass it to a group of theirs.
        let _ = fchown(file, Some(model.uid()), Some(model.gid()))
            .or_else(|_| fchown(file, None, Some(model.gid())));
    }
    if own.mode() == model.mode() { Ok(()) } else { file.set_permissions(model.permissions()) }
}

/// Held until it is dropped or the process ends.
pub struct Lock {
    _file: File,
}

impl Lock {
    fn open(path: &Path, owner_as: &Path) -> Result<File> {
        create_folder_for(path)?;
        let created =
            private().create_new(true).open(path).and_then(|file| imitate(&file, owner_as).map(|()| file));
        match created {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                private().open(path).or_else(|_| File::open(path))
            }
            other => other,
        }
        .map_err(Error::io("open the lock", path))
    }

    /// `None` if another process holds it.
    pub fn try_take(path: &Path, owner_as: &Path) -> Result<Option<Self>> {
        let file = Self::open(path, owner_as)?;
        match FileExt::try_lock_exclusive(&file) {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(error) if error.kind() == fs2::lock_contended_error().kind() => Ok(None),
            Err(error) => Err(Error::io("lock", path)(error)),
        }
    }

    pub fn take(path: &Path, owner_as: &Path) -> Result<Self> {
        if let Some(lock) = Self::try_take(path, owner_as)? {
            return Ok(lock);
        }
        // The kernel's wait has no time limit, so another thread does it. Polling would let an unlucky
        // process starve. If the lock comes too late, the failed send drops it.
        let (file, (sender, receiver)) = (Self::open(path, owner_as)?, mpsc::channel());
        std::thread::spawn(move || {
            sender.send(FileExt::lock_exclusive(&file).map(|()| Self { _file: file }))
        });
        let too_long = || {
            let seconds = LOCK_PATIENCE.as_secs();
            Error::file(
                path,
                format!("another process has held this lock for {seconds} s; try again, or end that process"),
            )
        };
        receiver.recv_timeout(LOCK_PATIENCE).map_err(|_| too_long())?.map_err(Error::io("lock", path))
    }
}

/// The next content of a file, written and synced under a temporary name. That name is fixed, so a
/// crash leaves one stray file at most; the caller's lock keeps two writers from sharing it.
pub struct Draft {
    temporary: PathBuf,
    target: PathBuf,
}

impl Draft {
    /// The file gets the mode and the owner of `model`.
    pub fn write(
        target: &Path,
        model: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self> {
        let draft = Self::reserve(target)?;
        let write = || {
            let file = private().create_new(true).open(&draft.temporary)?;
            imitate(&file, model)?;
            let mut buffered = BufWriter::with_capacity(1 << 16, &file);
            fill(&mut buffered)?;
            buffered.flush()?;
            file.sync_all()
        };
        write().map_err(Error::io("write", target))?;
        Ok(draft)
    }

    /// The present content of `source`, without copying it where the file system has hard links.
    pub fn snapshot(target: &Path, source: &Path) -> Result<Self> {
        let draft = Self::reserve(target)?;
        if fs::hard_link(source, &draft.temporary).is_ok() {
            return Ok(draft);
        }
        drop(draft);
        Self::write(target, source, |out| io::copy(&mut File::open(source)?, out).map(drop))
    }

    /// Removes what a crash may have left of a draft for `target`.
    pub fn sweep(target: &Path) {
        drop(Self { temporary: beside(target, ".new"), target: target.to_owned() });
    }

    fn reserve(target: &Path) -> Result<Self> {
        let temporary = beside(target, ".new");
        if_present(fs::remove_file(&temporary)).map_err(Error::io("remove", &temporary))?;
        Ok(Self { temporary, target: target.to_owned() })
    }

    pub fn size(&self) -> u64 {
        fs::metadata(&self.temporary).map_or(0, |metadata| metadata.len())
    }

    /// The rename is durable only after [`sync_entry`].
    pub fn publish(self) -> Result<()> {
        fs::rename(&self.temporary, &self.target).map_err(Error::io("replace", &self.target))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}

//! Linux and macOS.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Returns options that open a file for reading and writing. A file that they create is its owner's
/// alone.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true).mode(0o600);
    options
}

/// Creates `dir` and its parents, for their owner alone.
pub fn create_private_dirs(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// Gives `file` the mode and the owner of `model`. Without the owner, one write from root's cron
/// would lock the user out.
pub fn copy_permissions(model: &Metadata, file: &File) -> io::Result<()> {
    let own = file.metadata()?;
    if (own.uid(), own.gid()) != (model.uid(), model.gid()) {
        // Only root may give a file away, but anyone may pass it to a group of theirs.
        let _ = fchown(file, Some(model.uid()), Some(model.gid()))
            .or_else(|_| fchown(file, None, Some(model.gid())));
    }
    if own.mode() == model.mode() {
        Ok(())
    } else {
        file.set_permissions(model.permissions())
    }
}

/// Flushes `file` to the disk. On macOS `sync_all` is `F_FULLFSYNC`, which network shares refuse,
/// so plain `fsync` is tried next.
pub fn sync_file(file: &File) -> io::Result<()> {
    use rustix::io::Errno;
    let refusals = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL].map(Some);
    match file.sync_all() {
        Err(error) if refusals.contains(&Errno::from_io_error(&error)) => {
            Ok(rustix::fs::fsync(file)?)
        }
        other => other,
    }
}

/// Flushes the entries of `dir` to the disk.
pub fn sync_dir(dir: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    match sync_file(&File::open(dir)?) {
        // Some network file systems cannot sync a directory.
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        other => other,
    }
}

/// Renames `from` over `to`, atomically.
pub fn replace(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Returns a handle on which `dir` itself can be locked.
pub fn open_dir_to_lock(dir: &Path) -> Option<File> {
    File::open(dir).ok()
}

/// Returns options that open a lock file. Nothing keeps the file from being removed while it is
/// held.
pub fn lock_file() -> OpenOptions {
    private_file()
}

/// Whether the two describe one file, and not merely one name.
pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

/// Returns numbers that differ whenever a file was replaced or written to.
pub fn change_marks(metadata: &Metadata) -> [i128; 3] {
    [
        metadata.ino().into(),
        metadata.ctime().into(),
        metadata.ctime_nsec().into(),
    ]
}

/// Returns the name of the system's zone, on a system where no `/etc/localtime` gives it.
pub fn zone_name() -> Option<String> {
    None
}

/// Whether a write failed because its reader has gone.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// Returns the absolute path with every link followed.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path)
}

/// Quotes `word` as one argument of a command line that the user can paste.
pub fn quoted_for_shell(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Sets whether the terminal on stdin shows what is typed. With no terminal, nothing happens.
pub fn set_echo(is_on: bool) {
    let _ = Command::new("stty")
        .arg(if is_on { "echo" } else { "-echo" })
        .stderr(Stdio::null())
        .status();
}

pub fn machine_name() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}

//! Linux and macOS.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, fchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::consts::{SIGHUP, TERM_SIGNALS};
use signal_hook::iterator::Signals;

/// Returns options that open a file for reading and writing. A file that they create is its owner's
/// alone.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true).mode(0o600);
    options
}

/// Creates `folder` and its parents, for their owner alone.
pub fn create_private_folders(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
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

/// Flushes the entries of `folder` to the disk.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    match sync_file(&File::open(folder)?) {
        // Some network file systems cannot sync a folder.
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        other => other,
    }
}

/// Renames `from` over `to`, atomically.
pub fn replace(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Returns a handle on which `folder` itself can be locked.
pub fn open_folder_to_lock(folder: &Path) -> Option<File> {
    File::open(folder).ok()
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

/// Fails if this process may not make files in `folder`.
pub fn check_writable(folder: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?)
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

/// Has `clean_up` called before a signal ends this process.
pub fn on_termination(clean_up: fn()) -> io::Result<()> {
    let mut signals = Signals::new(TERM_SIGNALS.iter().chain(&[SIGHUP]))?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            clean_up();
            std::process::exit(128 + signal);
        }
    });
    Ok(())
}

/// Starts a program that outlives this one, and that a Ctrl-C in this terminal does not reach.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// Ties a program, and all that it starts, to the life of this process.
pub struct ChildGuard {
    /// A shell that leads the program's process group, and kills the group when our end of its
    /// input closes. Unlike a signal handler, that works after a `kill -9` too.
    supervisor: Option<Child>,
    group: Pid,
}

impl ChildGuard {
    /// Starts `command` under a guard.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let supervisor = Command::new("/bin/sh")
            .args(["-c", "trap '' INT TERM HUP; read -r _; kill -9 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok();
        let leader = supervisor.as_ref().map(Pid::from_child);
        // The guard exists before the child, so that the supervisor is ended if the child cannot
        // start.
        let mut guard = Self {
            supervisor,
            group: leader.unwrap_or(Pid::INIT),
        };
        let child = command.process_group(Pid::as_raw(leader)).spawn()?;
        guard.group = leader.unwrap_or_else(|| Pid::from_child(&child));
        Ok((child, guard))
    }

    /// Kills `child` and everything that it has started. An agent starts its shells in process
    /// groups of their own, so those are found by their parents.
    pub fn kill_all(&self, child: &Child) {
        let descendants = descendants_of(Pid::from_child(child));
        let _ = kill_process_group(self.group, Signal::KILL);
        for process in descendants {
            let _ = kill_process_group(process, Signal::KILL);
            let _ = kill_process(process, Signal::KILL);
        }
    }
}

fn descendants_of(root: Pid) -> Vec<Pid> {
    let mut others = processes_and_parents();
    let mut found = vec![root];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        found.extend(
            others
                .extract_if(.., |(_, its_parent)| *its_parent == parent)
                .map(|(process, _)| process),
        );
        next += 1;
    }
    found
}

/// Linux lists its processes in `/proc`, and may have no `ps`. macOS has only `ps`.
fn processes_and_parents() -> Vec<(Pid, Pid)> {
    let pid = |text: &str| Pid::from_raw(text.parse().ok()?);
    if let Ok(entries) = fs::read_dir("/proc") {
        let read = |entry: fs::DirEntry| {
            let process = pid(entry.file_name().to_str()?)?;
            let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
            // The parent is the second field after the name, which is in brackets and may hold
            // anything.
            Some((
                process,
                pid(stat.rsplit_once(')')?.1.split_whitespace().nth(1)?)?,
            ))
        };
        return entries.flatten().filter_map(read).collect();
    }
    let listing = Command::new("/bin/ps")
        .args(["-A", "-o", "pid=,ppid="])
        .output()
        .map(|output| output.stdout)
        .unwrap_or_default();
    let read = |line: &str| {
        let (process, parent) = line.trim().split_once(' ')?;
        Some((pid(process)?, pid(parent.trim())?))
    };
    String::from_utf8_lossy(&listing)
        .lines()
        .filter_map(read)
        .collect()
}

/// Dropping the guard lets go of whatever a finished program left running on purpose.
impl Drop for ChildGuard {
    fn drop(&mut self) {
        if let Some(supervisor) = &mut self.supervisor {
            let _ = supervisor.kill().and_then(|()| supervisor.wait());
        }
    }
}

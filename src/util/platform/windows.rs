//! Windows. `unix.rs` says what each item is for, and the comments here say what differs.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::time::Duration;

use windows_sys::Win32::System::Console::{ENABLE_ECHO_INPUT, GetConsoleMode, SetConsoleMode};

const SHARE_READ_AND_WRITE: u32 = 0x1 | 0x2;
const SHARING_VIOLATION: i32 = 32;
const PIPE_NOT_CONNECTED: i32 = 233;

/// Returns plain options, since a file in the user's profile is already private.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true);
    options
}

pub fn create_private_dirs(dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)
}

pub fn copy_permissions(_: &Metadata, _: &File) -> io::Result<()> {
    Ok(())
}

pub fn sync_file(file: &File) -> io::Result<()> {
    file.sync_all()
}

/// Does nothing: NTFS journals a rename, and a directory cannot be synced.
pub fn sync_dir(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Renames with retries, since a reader or a virus scanner may briefly block the rename.
pub fn replace(from: &Path, to: &Path) -> io::Result<()> {
    let is_held = |error: &io::Error| {
        error.kind() == io::ErrorKind::PermissionDenied
            || error.raw_os_error() == Some(SHARING_VIOLATION)
    };
    for _ in 0..1000 {
        match fs::rename(from, to) {
            Err(error) if is_held(&error) => std::thread::sleep(Duration::from_millis(5)),
            other => return other,
        }
    }
    fs::rename(from, to)
}

pub fn open_dir_to_lock(_: &Path) -> Option<File> {
    None
}

/// Returns options that prevent the file from being removed or replaced while it is open.
pub fn lock_file() -> OpenOptions {
    let mut options = private_file();
    options.share_mode(SHARE_READ_AND_WRITE);
    options
}

pub fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
    true
}

pub fn change_marks(metadata: &Metadata) -> [i128; 3] {
    [0, metadata.last_write_time().into(), 0]
}

pub fn zone_name() -> Option<String> {
    Some(
        jiff::tz::TimeZone::try_system()
            .ok()?
            .iana_name()?
            .to_owned(),
    )
}

pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe || error.raw_os_error() == Some(PIPE_NOT_CONNECTED)
}

/// Returns the canonical path, without the `\\?\` prefix that other programs reject.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = fs::canonicalize(path)?;
    let plain = real
        .to_str()
        .and_then(|text| text.strip_prefix(r"\\?\"))
        .filter(|rest| rest.get(1..2) == Some(":"));
    Ok(plain.map_or_else(|| real.clone(), PathBuf::from))
}

/// Uses double quotes, the only kind that cmd, PowerShell and Git Bash all understand.
pub fn quoted_for_shell(word: &str) -> String {
    format!("\"{}\"", word.replace('"', "\"\""))
}

#[expect(unsafe_code, reason = "std cannot set a console's mode")]
pub fn set_echo(is_on: bool) {
    let console = io::stdin().as_raw_handle();
    let mut mode = 0;
    // SAFETY: `mode` outlives the call, and both calls only fail on a handle that is not a console.
    unsafe {
        if GetConsoleMode(console, &mut mode) != 0 {
            SetConsoleMode(
                console,
                if is_on {
                    mode | ENABLE_ECHO_INPUT
                } else {
                    mode & !ENABLE_ECHO_INPUT
                },
            );
        }
    }
}

pub fn machine_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

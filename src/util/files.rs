//! Reading files as people save them, and telling whether one has changed.

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::util::platform;

/// The limit on a store, an import or a config, which is about a million ticklers.
pub const MAX_BYTES: u64 = 512 << 20;

/// A file that could not be read or written.
#[derive(Clone, Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot {} {}: {source}{}", action.verb(), path.display(), advice(source))]
    Io {
        action: FileOperation,
        path: PathBuf,
        source: Arc<io::Error>,
    },
    #[error("{}: it is larger than the limit of {} MiB", .0.display(), MAX_BYTES >> 20)]
    TooLarge(PathBuf),
    #[error("{}: {}", .0.display(), .1)]
    NotText(PathBuf, NotText),
    #[error("{}: its symbolic links form a loop\nhint: point it at a file", .0.display())]
    LinkLoop(PathBuf),
}

impl FileError {
    pub fn is_out_of_space(&self) -> bool {
        let kinds = [io::ErrorKind::StorageFull, io::ErrorKind::QuotaExceeded];
        matches!(self, Self::Io { source, .. } if kinds.contains(&source.kind()))
    }
}

/// What was being done to a file when the system refused.
#[derive(Clone, Copy, Debug)]
pub enum FileOperation {
    Find,
    Read,
    Write,
    WriteIn,
    Copy,
    Replace,
    Remove,
    Lock,
    CreateDir,
    SyncDir,
    Serve,
}

impl FileError {
    /// Returns a function for `map_err` that names the action and the file.
    pub fn io(action: FileOperation, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io {
            action,
            path: path.to_owned(),
            source: Arc::new(source),
        }
    }
}

/// Bytes that are neither UTF-8 nor UTF-16.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error(
    "line {line} is not UTF-8 text\n\
     hint: if an editor saved it in another encoding, save it as UTF-8"
)]
pub struct NotText {
    /// The first line with such bytes, from 1.
    pub line: usize,
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Turns the error "not found" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Opens a file for reading, if it exists.
pub fn open_if_present(path: &Path) -> Result<Option<File>, FileError> {
    if_present(File::open(path)).map_err(FileError::io(FileOperation::Read, path))
}

/// Reads all of a file, up to [`MAX_BYTES`]. `path` names it in errors.
pub fn read_file(file: &File, path: &Path) -> Result<Vec<u8>, FileError> {
    let metadata = file
        .metadata()
        .map_err(FileError::io(FileOperation::Read, path))?;
    if metadata.len() > MAX_BYTES {
        return Err(FileError::TooLarge(path.to_owned()));
    }
    // Spare room lets the read find the end, and a store's next version fit, without growing the
    // buffer.
    read_into(
        Vec::with_capacity(metadata.len() as usize + 4096),
        file,
        path,
    )
}

/// Like [`read_file`], for a stream of unknown length.
pub fn read_stream(stream: impl Read, path: &Path) -> Result<Vec<u8>, FileError> {
    read_into(Vec::new(), stream, path)
}

fn read_into(mut bytes: Vec<u8>, source: impl Read, path: &Path) -> Result<Vec<u8>, FileError> {
    source
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(FileError::io(FileOperation::Read, path))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(FileError::TooLarge(path.to_owned()));
    }
    Ok(bytes)
}

/// Reads the text of a file that a person may have saved. Returns `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>, FileError> {
    let Some(file) = open_if_present(path)? else {
        return Ok(None);
    };
    text_of(&read_file(&file, path)?, path).map(Some)
}

pub fn read_stdin_text() -> Result<String, FileError> {
    let path = Path::new("stdin");
    text_of(&read_stream(io::stdin(), path)?, path)
}

fn text_of(bytes: &[u8], path: &Path) -> Result<String, FileError> {
    let text = decode(bytes).map_err(|error| FileError::NotText(path.to_owned(), error))?;
    Ok(text.into_owned())
}

/// Decodes UTF-8, or whichever form of Unicode a byte order mark names.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    if has_errors {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(NotText {
            line: line_at(&text, offset),
        });
    }
    Ok(text)
}

/// Returns the number of the line that holds the byte at `offset`, from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    text.bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
        + 1
}

/// A value that differs whenever a file was replaced or written to.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Revision {
    size: u64,
    marks: [i128; 3],
}

impl Revision {
    /// Returns the current revision of `path`, if there is such a file.
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::from)
    }
}

impl From<&Metadata> for Revision {
    fn from(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            marks: platform::change_marks(metadata),
        }
    }
}

fn advice(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            "\nhint: free some space and try again"
        }
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "\nhint: check the permissions of the file and its directory"
        }
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::IsADirectory => {
            "\nhint: check the path"
        }
        _ => "",
    }
}

impl FileOperation {
    fn verb(self) -> &'static str {
        match self {
            Self::Find => "find",
            Self::Read => "read",
            Self::Write => "write",
            Self::WriteIn => "write in",
            Self::Copy => "copy",
            Self::Replace => "replace",
            Self::Remove => "remove",
            Self::Lock => "lock",
            Self::CreateDir => "create the directory",
            Self::SyncDir => "sync the directory of",
            Self::Serve => "serve on",
        }
    }
}

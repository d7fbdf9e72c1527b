//! Reading files as people save them, and telling whether one has changed.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::platform;
use crate::support::error::{Error, Parsed, Result};

/// The limit on a store, an import or a config: about a million ticklers.
pub const LARGEST: u64 = 512 << 20;

pub fn too_large() -> String {
    format!("it is larger than the limit of {} MiB", LARGEST >> 20)
}

/// `path` with `suffix` added to its name.
pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Turns "not found" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub fn open_if_present(path: &Path) -> Result<Option<File>> {
    if_present(File::open(path)).map_err(Error::io("read", path))
}

pub fn read_bounded(file: &File, path: &Path) -> Result<Vec<u8>> {
    let size = file.metadata().map_err(Error::io("read", path))?.len();
    read_to_limit(file, size, path)
}

/// `size` is what to expect.
pub fn read_to_limit(file: impl Read, size: u64, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if size <= LARGEST {
        // One byte more lets the read see the end without growing.
        bytes.reserve_exact(size as usize + 1);
        file.take(LARGEST + 1).read_to_end(&mut bytes).map_err(Error::io("read", path))?;
    }
    if size.max(bytes.len() as u64) > LARGEST {
        return Err(Error::file(path, too_large()));
    }
    Ok(bytes)
}

/// The text of a file that a person may have saved. `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let Some(file) = open_if_present(path)? else { return Ok(None) };
    decode(read_bounded(&file, path)?).map(Some).map_err(|problem| Error::file(path, problem))
}

pub fn without_bom(utf_8: &[u8]) -> &[u8] {
    utf_8.strip_prefix("\u{feff}".as_bytes()).unwrap_or(utf_8)
}

/// UTF-8 or UTF-16, with or without a byte order mark.
pub fn decode(bytes: Vec<u8>) -> Parsed<String> {
    let mut text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..0x80, 0, ..] => utf_16(&bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => utf_16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
            format!(
                "line {line} is not UTF-8 text; if an editor saved it in another encoding, save it as UTF-8"
            )
        })?,
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(text)
}

fn utf_16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Parsed<String> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let text: Option<String> = char::decode_utf16(pairs.iter().copied().map(unit)).map(|c| c.ok()).collect();
    text.filter(|_| odd_byte.is_empty())
        .ok_or_else(|| "it starts as UTF-16 but is not; save it as UTF-8".to_owned())
}

pub fn line_at(text: &[u8], offset: usize) -> usize {
    text.iter().take(offset).filter(|&&byte| byte == b'\n').count() + 1
}

/// Differs whenever a file was replaced or written to.
#[derive(Clone, Copy, Debug, serde::Deserialize, PartialEq, serde::Serialize)]
pub struct Revision {
    size: u64,
    marks: [i128; 3],
}

impl Revision {
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::from)
    }
}

impl From<&Metadata> for Revision {
    fn from(metadata: &Metadata) -> Self {
        Self { size: metadata.len(), marks: platform::change_marks(metadata) }
    }
}

//! A change to a text file that belongs to somebody else. It is planned in full before any file is
//! written.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Reporter;
use super::error::{SettingsError, SetupError};
use crate::store::disk::{self, TempFile};
use crate::util::error::{Error, Result};
use crate::util::files::{FileError, FileOperation, if_present};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A file's content, and what it is to become.
pub struct Rewrite {
    path: PathBuf,
    before: String,
    /// The new content, with no byte order mark and with Unix line ends. The file gets its own
    /// back.
    pub text: String,
    /// Whether the file holds secrets, and is to be for its owner alone.
    pub is_private: bool,
}

impl Rewrite {
    /// Reads the file at `path`. A missing file counts as an empty one.
    pub fn open(path: &Path) -> Result<Self> {
        let before = read(path)?;
        let mut text = before
            .strip_prefix(BYTE_ORDER_MARK)
            .unwrap_or(&before)
            .to_owned();
        if has_windows_line_ends(&text) {
            text = text.replace("\r\n", "\n");
        }
        Ok(Self {
            path: path.to_owned(),
            before,
            text,
            is_private: false,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Creates an error about this file.
    pub fn error(&self, error: SettingsError) -> Error {
        SetupError::Settings(self.path.clone(), error).into()
    }

    /// Whether the new content differs from the old.
    pub fn changes_anything(&self) -> bool {
        self.before != self.after()
    }

    /// Reports the lines that would change. The others are left out, since they may hold secrets.
    pub fn show(&self, report: Reporter) {
        let after = self.after();
        report(&format!("Would change {}:", self.path.display()));
        for (sign, text, other) in [('-', &self.before, &after), ('+', &after, &self.before)] {
            for line in lines_only_in(text, other) {
                report(&format!("{sign} {line}"));
            }
        }
    }

    /// Writes the new content, unless another program has changed the file in the meantime.
    pub fn apply(&self, report: Reporter) -> Result<()> {
        // A link into a repository of dotfiles stays a link.
        let target = disk::follow_links(&self.path)?;
        disk::create_dir_for(&target)?;
        let permissions_from = (!self.is_private).then_some(target.as_path());
        let temp_file = TempFile::write(&target, permissions_from, |out| {
            out.write_all(self.after().as_bytes())
        })?;
        if read(&target)? != self.before {
            return Err(self.error(SettingsError::ChangedMeanwhile));
        }
        temp_file.publish()?;
        report(&format!("Wrote {}", self.path.display()));
        Ok(disk::sync_entry(&target)?)
    }

    fn after(&self) -> String {
        let mark = if self.before.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK
        } else {
            ""
        };
        let line_end = if has_windows_line_ends(&self.before) {
            "\r\n"
        } else {
            "\n"
        };
        format!("{mark}{}", self.text.replace('\n', line_end))
    }
}

fn read(path: &Path) -> Result<String> {
    let bytes = if_present(fs::read(path)).map_err(FileError::io(FileOperation::Read, path))?;
    let text = String::from_utf8(bytes.unwrap_or_default())
        .ok()
        .filter(|text| !text.contains('\0'));
    Ok(text.ok_or_else(|| SetupError::Settings(path.to_owned(), SettingsError::NotUtf8))?)
}

fn has_windows_line_ends(text: &str) -> bool {
    text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count()
}

/// Returns the lines that the other text lacks, ignoring a trailing comma.
fn lines_only_in<'a>(text: &'a str, other: &str) -> Vec<&'a str> {
    let mut unmatched: Vec<&str> = other
        .lines()
        .map(|line| line.trim_end_matches(','))
        .collect();
    let mut lines = Vec::new();
    for line in text.lines() {
        match unmatched
            .iter()
            .position(|&other| other == line.trim_end_matches(','))
        {
            Some(index) => {
                unmatched.remove(index);
            }
            None => lines.push(line),
        }
    }
    lines
}

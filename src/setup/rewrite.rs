//! Changing a text file that belongs to somebody else. All that can fail in reading it fails before any
//! file is written.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Say;
use crate::store::disk::{self, Draft};
use crate::support::error::{Error, Parsed, Result};
use crate::support::files;

const BOM: &str = "\u{feff}";

pub struct Rewrite {
    path: PathBuf,
    before: String,
    after: String,
    is_private: bool,
}

fn read(path: &Path) -> Result<String> {
    let bytes = files::if_present(fs::read(path)).map_err(Error::io("read", path))?.unwrap_or_default();
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| Error::file(path, "it is not UTF-8 text; save it as that. Nothing was changed"))
}

impl Rewrite {
    /// `change` sees no byte order mark and no Windows line ends, and the file keeps both.
    pub fn plan(path: &Path, change: impl FnOnce(&str) -> Parsed<String>) -> Result<Self> {
        let before = read(path)?;
        let (mark, text) = before.strip_prefix(BOM).map_or(("", &*before), |text| (BOM, text));
        let is_windows = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
        let plain = if is_windows { text.replace("\r\n", "\n") } else { text.to_owned() };
        let changed =
            change(&plain).map_err(|problem| Error::file(path, format!("{problem}. Nothing was changed")))?;
        let after = mark.to_owned() + &if is_windows { changed.replace('\n', "\r\n") } else { changed };
        Ok(Self { path: path.to_owned(), before, after, is_private: false })
    }

    /// For a file with secrets in it.
    pub fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    pub fn changes_anything(&self) -> bool {
        self.before != self.after
    }

    /// Only the lines that differ: the others may hold secrets.
    pub fn show(&self, say: Say) {
        let lines_only_in = |text: &str, other: &str, sign: char| {
            let mut others: Vec<&str> = other.lines().collect();
            for line in text.lines() {
                match others.iter().position(|it| it.trim_end_matches(',') == line.trim_end_matches(',')) {
                    Some(index) => _ = others.remove(index),
                    None => say(&format!("{sign} {line}")),
                }
            }
        };
        say(&format!("Would change {}:", self.path.display()));
        lines_only_in(&self.before, &self.after, '-');
        lines_only_in(&self.after, &self.before, '+');
    }

    pub fn apply(&self, say: Say) -> Result<()> {
        // A link into a repository of dotfiles stays a link.
        let path = disk::resolve(&self.path)?;
        disk::create_folder_for(&path)?;
        let model = if self.is_private { Path::new("") } else { &path };
        let draft = Draft::write(&path, model, |out| out.write_all(self.after.as_bytes()))?;
        if read(&path)? != self.before {
            return Err(Error::file(&path, "another program changed it just now; try again"));
        }
        draft.publish()?;
        say(&format!("Wrote {}", self.path.display()));
        disk::sync_entry(&path)
    }
}

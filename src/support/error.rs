//! Everything that can stop a request.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

/// What a pure parser returns. The error gives the value, the cause and the mend; the caller adds
/// where the value came from.
pub type Parsed<T> = std::result::Result<T, String>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// `field` is spelt as the MCP argument or the environment variable.
    #[error("{field}: {problem}")]
    Input { field: String, problem: String },

    /// What was asked for is not there. That is an answer, more than an error.
    #[error("{0}")]
    NotFound(String),

    /// A server could not be reached, or a guard stopped the work. Trying again may help.
    #[error("{0}")]
    Stopped(String),

    /// The request is sound, but the present state does not allow it.
    #[error("{0}")]
    Refused(String),

    /// A store, an import or a config whose content cannot be used.
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: String },

    #[error("cannot {action} {}: {source}{}", path.display(), mend(source))]
    Io { action: &'static str, path: PathBuf, source: io::Error },
}

impl Error {
    pub fn input(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Input { field: field.into(), problem: problem.into() }
    }

    pub fn file(path: &Path, problem: impl Into<String>) -> Self {
        Self::File { path: path.to_owned(), problem: problem.into() }
    }

    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }
}

fn mend(error: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match error.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => "; free some space and try again",
        PermissionDenied | ReadOnlyFilesystem => "; check the permissions of the file and its folder",
        NotFound | NotADirectory | IsADirectory => "; check the path",
        _ => "",
    }
}

pub trait Blame<T> {
    /// Lays a parser's complaint at the door of one input field.
    fn blame(self, field: &str) -> Result<T>;
}

impl<T> Blame<T> for Parsed<T> {
    fn blame(self, field: &str) -> Result<T> {
        self.map_err(|problem| Error::input(field, problem))
    }
}

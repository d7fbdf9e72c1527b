//! The one error that a request can end in. It wraps the error of the module that raised it, and
//! says what kind of failure that is.

mod field;
mod hint;
mod input;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use field::Field;
pub use hint::{inline_hints, with_hint_lines};
pub use input::{InputError, WithField};

use crate::util::files::FileError;

/// The result of anything that a request does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any module's error. Its message names the value and the cause, starts in lowercase so that it
/// can follow a colon, and may end in a [hint](hint).
pub trait Source: std::error::Error + Send + Sync + 'static {}

impl<E: std::error::Error + Send + Sync + 'static> Source for E {}

/// Why a request was not carried out. It displays an argument by its name in a tool.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", inline_hints(&self.display_with(Field::argument)))]
pub struct Error {
    pub kind: ErrorKind,
    cause: Arc<dyn std::error::Error + Send + Sync>,
}

/// What a caller can make of an error.
#[derive(Clone, Debug, PartialEq)]
pub enum ErrorKind {
    /// An argument or an environment variable cannot be used.
    Input(Field),
    /// What was asked for is not there. That is an answer more than an error.
    NotFound,
    /// The request is valid, but the current state does not allow it.
    Refused,
    /// A server or another program failed, so trying again may help.
    Outside,
    /// A file, the config or this program caused the failure.
    Broken,
}

/// An error about a file, which it names first.
#[derive(Debug, thiserror::Error)]
#[error("{}: {error}", path.display())]
struct InFile<E> {
    path: PathBuf,
    error: E,
}

impl Error {
    /// Wraps a module's error.
    pub fn new(kind: ErrorKind, cause: impl Source) -> Self {
        Self {
            kind,
            cause: Arc::new(cause),
        }
    }

    /// Blames one argument.
    pub fn input(field: Field, cause: impl Source) -> Self {
        Self::new(ErrorKind::Input(field), cause)
    }

    /// Says that something is not there.
    pub fn not_found(cause: impl Source) -> Self {
        Self::new(ErrorKind::NotFound, cause)
    }

    /// Says that the current state does not allow the request.
    pub fn refused(cause: impl Source) -> Self {
        Self::new(ErrorKind::Refused, cause)
    }

    /// Says that a file, the config or this program caused the failure.
    pub fn broken(cause: impl Source) -> Self {
        Self::new(ErrorKind::Broken, cause)
    }

    pub fn in_file(path: &Path, error: impl Source) -> Self {
        Self::broken(InFile {
            path: path.to_owned(),
            error,
        })
    }

    /// Whether what was asked for is not there.
    pub fn is_not_found(&self) -> bool {
        self.kind == ErrorKind::NotFound
    }

    /// Returns the module's error, whose words name no argument.
    pub fn cause(&self) -> &(dyn std::error::Error + 'static) {
        &*self.cause
    }

    /// Formats the error and its hints. `spelling` chooses between a flag's name and a tool's
    /// argument.
    pub fn display_with(&self, spelling: fn(&Field) -> &str) -> String {
        match &self.kind {
            ErrorKind::Input(field) => format!("{}: {}", spelling(field), self.cause),
            _ => self.cause.to_string(),
        }
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::broken(error)
    }
}

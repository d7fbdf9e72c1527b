//! Why a sync stopped.

use std::path::PathBuf;

use super::caldav::CaldavError;
use crate::util::error::{Error, ErrorKind};

#[derive(Clone, Debug, thiserror::Error)]
pub enum SyncError {
    #[error("sync stopped, and nothing is lost: {0}")]
    Server(CaldavError),
    #[error("another sync is still running\nhint: try again later")]
    AnotherIsRunning,
    #[error(
        "sync stopped, and nothing is lost: the list is gone from the server\n\
         hint: to create it again, remove {}",
        .state.display()
    )]
    ListGone { state: PathBuf },
    #[error("sync stopped, and nothing is lost: the server repeatedly rejected the same writes")]
    KeepsLosingRaces,
    #[error(
        "sync held back: {count} of the {pending} pending ticklers are gone from the server, and \
         it would delete them here\n\
         hint: if that is intended, run `tickler sync --force`; to keep them, remove the file \
         that ends in .sync.json beside the store, and sync"
    )]
    TooManyDeletions { count: usize, pending: usize },
}

impl SyncError {
    /// Whether the server refused the login, or has had too many requests from here.
    pub fn is_refused_login(&self) -> bool {
        matches!(
            self,
            Self::Server(CaldavError::LoginRefused | CaldavError::Status(429))
        )
    }

    /// Whether the error will last until the user does something.
    pub fn needs_user(&self) -> bool {
        matches!(
            self,
            Self::TooManyDeletions { .. }
                | Self::ListGone { .. }
                | Self::Server(
                    CaldavError::LoginRefused | CaldavError::ListInTrash | CaldavError::Password(_)
                )
        )
    }
}

impl From<SyncError> for Error {
    fn from(error: SyncError) -> Self {
        Self::new(ErrorKind::Outside, error)
    }
}

impl From<CaldavError> for Error {
    fn from(error: CaldavError) -> Self {
        SyncError::Server(error).into()
    }
}

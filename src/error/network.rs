//! What can go wrong in talking to a server or another program.

use std::path::PathBuf;
use std::time::Duration;

use super::ConfigError;
use crate::support::process::ProgramError;

/// A request that got no response.
#[derive(Clone, Debug)]
pub enum HttpError {
    /// The URL or a header cannot be put in a request.
    Unsendable,
    /// The variable of this name does not hold a proxy's address.
    BadProxy(String),
    /// `SSL_CERT_FILE` names this file, which holds no certificate.
    NoCertificates(String),
    /// The server was not reached within this time.
    ConnectTimeout(Duration),
    /// The request was sent, but no response came within this time.
    ResponseTimeout(Duration),
    /// The response has more than this many bytes.
    ResponseTooLarge(u64),
    /// The connection failed before the request was sent. This and the rest hold a library's
    /// message.
    Unreachable(String),
    /// The connection broke after the request was sent.
    CutOff(String),
    UnknownIssuer(String),
    /// The server's certificate is that of an authority.
    AuthorityAsServer(String),
}

impl HttpError {
    /// Whether the server may have acted on the request all the same.
    pub fn may_have_arrived(&self) -> bool {
        matches!(
            self,
            Self::ResponseTimeout(_) | Self::ResponseTooLarge(_) | Self::CutOff(_)
        )
    }
}

/// Why a channel could not send a message or read its answers.
#[derive(Clone, Debug)]
pub enum SendError {
    Http(HttpError),
    Redirected(u16),
    Ntfy {
        status: u16,
        reason: Option<String>,
    },
    /// Something answered with success, but not as ntfy would.
    NotNtfy,
    ReplyTopic(u16),
    Telegram {
        code: u64,
        description: Option<String>,
        problem: Option<TelegramProblem>,
    },
    Program(ProgramError),
    /// An answer was read, but the store could not take it. This holds the cause in words.
    AnswerNotStored(String),
    Panic,
}

/// The refusals of Telegram that have a known cause.
#[derive(Clone, Copy, Debug)]
pub enum TelegramProblem {
    PauseSeconds(i64),
    MovedToChat(i64),
    UnknownToken,
    Blocked,
    ReadByAnotherProgram,
    UnknownChat,
}

/// Why a CalDAV server could not be used. None of these holds the server's own words, which may
/// repeat the request and its password.
#[derive(Clone, Debug)]
pub enum CaldavError {
    Http(HttpError),
    Password(ConfigError),
    Status(u16),
    LoginRefused,
    /// A link or a redirect leads to this other server, which gets no password.
    OtherOrigin(String),
    RedirectLoop,
    NotWebdav(XmlProblem),
    /// The server says that it has left files out of its listing.
    ListingCutShort,
    NotACalendar,
    ListInTrash,
    CannotCreateList(u16),
    NoServer,
    NoCalendarHome,
}

/// Why a response is not a WebDAV multistatus.
#[derive(Clone, Debug, PartialEq)]
pub enum XmlProblem {
    TooDeep { limit: usize },
    BrokenAt { line: u32, column: u32 },
    OtherDocument,
    NoAddress,
}

/// Why a sync stopped.
#[derive(Clone, Debug)]
pub enum SyncError {
    Server(CaldavError),
    AnotherIsRunning,
    /// The list has been removed from the server. `state` is the file that remembers it.
    ListGone {
        state: PathBuf,
    },
    KeepsLosingRaces,
    /// So many pending ticklers are gone from the server that their deletion here was held back.
    TooManyDeletions {
        count: usize,
        pending: usize,
    },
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

impl From<HttpError> for CaldavError {
    fn from(error: HttpError) -> Self {
        Self::Http(error)
    }
}

//! Why a CalDAV server could not be used.

use crate::config::ConfigError;
use crate::util::http::HttpError;
use crate::util::text::quote;

/// Why a CalDAV server could not be used. None of these holds the server's own words, which may
/// repeat the request and its password.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CaldavError {
    #[error(transparent)]
    Http(#[from] HttpError),
    #[error("{0}")]
    Password(ConfigError),
    #[error("{}", http_status(*.0))]
    Status(u16),
    #[error("the server refused the login\nhint: check user and password under [sync]")]
    LoginRefused,
    #[error(
        "the server redirects to {}, which is not given the password\n\
         hint: if you trust it, use its address",
        quote(.0)
    )]
    OtherOrigin(String),
    #[error("the server redirects in a circle")]
    RedirectLoop,
    #[error("the server's answer is not WebDAV's XML: {0}")]
    NotWebdav(XmlError),
    #[error(
        "the server cut its listing short (HTTP 507), so it is not known what is there\n\
         hint: raise its limit on results, or free space on it"
    )]
    ListingCutShort,
    #[error("that address is not a calendar list\nhint: `tickler setup sync URL` finds one")]
    NotACalendar,
    #[error(
        "the list is in the server's trash bin\n\
         hint: restore it in the Calendar app, or empty the trash bin and run `tickler setup \
         sync` again"
    )]
    ListInTrash,
    #[error("cannot make the list: {}", http_status(*.0))]
    CannotCreateList(u16),
    #[error("no CalDAV server answers there")]
    NoServer,
    #[error("the server names no calendars for this user")]
    NoCalendarHome,
}

/// Why a response is not a WebDAV multistatus.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum XmlError {
    #[error("it nests deeper than {limit} levels")]
    TooDeep { limit: usize },
    #[error("invalid XML at {line}:{column}")]
    BrokenAt { line: u32, column: u32 },
    #[error("it is not a multistatus document")]
    OtherDocument,
    #[error("an entry has no address")]
    NoAddress,
}

fn http_status(status: u16) -> String {
    let advice = if status == 403 {
        "\nhint: check the address, and that this user may write there"
    } else {
        ""
    };
    format!("the server answered HTTP {status}{advice}")
}

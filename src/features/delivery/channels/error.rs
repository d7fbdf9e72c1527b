//! How a request to a service failed, and what follows from that.

use jiff::SignedDuration;

use crate::util::error::{Error, Field};
use crate::util::http::HttpError;
use crate::util::process::ProgramError;

/// A request that failed. Its cause may hold a token, so it is put into words only by
/// [`Route::call`](crate::features::delivery::routes::Route::call).
pub struct ChannelError {
    pub kind: ChannelErrorKind,
    pub cause: SendError,
}

/// What a failure says about this message, and about the channel's others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChannelErrorKind {
    /// This message was refused. Others may go through.
    Rejected,
    /// Either this message is the cause, or the service is down.
    Unclear,
    /// Every message would fail.
    ChannelDown,
    /// The message may have arrived.
    Unconfirmed,
    /// The service wants no requests for this long.
    Pause(SignedDuration),
}

impl ChannelErrorKind {
    pub fn because(self, cause: SendError) -> ChannelError {
        ChannelError { kind: self, cause }
    }
}

impl From<HttpError> for ChannelError {
    fn from(error: HttpError) -> Self {
        let kind = if error.may_have_arrived() {
            ChannelErrorKind::Unconfirmed
        } else {
            ChannelErrorKind::ChannelDown
        };
        kind.because(SendError::Http(error))
    }
}

/// Why a channel could not send a message or read its answers. Its message may hold a token.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SendError {
    #[error("{0}")]
    Http(HttpError),
    #[error("HTTP {0}: the server redirects\nhint: give its final address in the config")]
    Redirected(u16),
    #[error(
        "HTTP {status}: {}{}",
        .reason.as_deref().unwrap_or(NO_REASON), if matches!(status, 401 | 403) { CHECK_TOKEN } else { "" }
    )]
    Ntfy { status: u16, reason: Option<String> },
    #[error(
        "the response did not come from ntfy\n\
         hint: check url, and any sign-in page of the network"
    )]
    NotNtfy,
    #[error("HTTP {0}\nhint: check reply_url, and access to that topic")]
    ReplyTopic(u16),
    #[error(
        "HTTP {code}: {}{}",
        .description.as_deref().unwrap_or(NO_REASON),
        .known.map(|known| format!(". {known}")).unwrap_or_default()
    )]
    Telegram {
        code: u64,
        description: Option<String>,
        known: Option<TelegramError>,
    },
    #[error("{0}")]
    Program(ProgramError),
    #[error("{}", .0.display_with(Field::flag))]
    AnswerNotStored(Error),
    #[error("the sender failed, which is a bug")]
    Panic,
}

/// The refusals of Telegram that have a known cause.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum TelegramError {
    #[error("Telegram asks for a pause of {0} s")]
    PauseSeconds(i64),
    #[error("The group has become a supergroup; set chat_id = {0}")]
    MovedToChat(i64),
    #[error("Telegram does not know the token; check it with @BotFather")]
    UnknownToken,
    #[error("The bot is blocked or not in the chat; unblock it, add it, or send it /start")]
    Blocked,
    #[error("Another program, or a webhook, reads this bot; stop that, or use a bot of its own")]
    ReadByAnotherProgram,
    #[error("Check chat_id, and send the bot /start")]
    UnknownChat,
}

const NO_REASON: &str = "it gave no reason";
const CHECK_TOKEN: &str = ". Check the token, and its access to the topic";

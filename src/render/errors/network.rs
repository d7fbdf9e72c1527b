//! Failures of servers, in words.

use super::config::config_error;
use super::system::program_error;
use crate::error::{CaldavError, HttpError, SendError, SyncError, TelegramProblem, XmlProblem};
use crate::support::text::quote;

const NO_REASON: &str = "it gave no reason";

fn http_error(error: &HttpError) -> String {
    match error {
        HttpError::Unsendable => "the address or the secret cannot be sent".into(),
        HttpError::BadProxy(variable) => {
            format!("{variable} is no proxy's address; mend or unset it")
        }
        HttpError::NoCertificates(path) => format!(
            "SSL_CERT_FILE is {path}, which holds no certificate that can be read; mend or unset \
             it"
        ),
        HttpError::ConnectTimeout(timeout) | HttpError::ResponseTimeout(timeout) => {
            format!("no answer came within {timeout:?}")
        }
        HttpError::ResponseTooLarge(limit) => {
            format!("the answer is larger than the limit of {} MiB", limit >> 20)
        }
        HttpError::Unreachable(message) | HttpError::CutOff(message) => {
            format!("cannot reach the server: {message}")
        }
        HttpError::UnknownIssuer(message) => format!(
            "cannot reach the server: {message}. If the server is yours, name its certificate, or \
             its authority's, in SSL_CERT_FILE"
        ),
        HttpError::AuthorityAsServer(message) => format!(
            "cannot reach the server: {message}. Make the server's certificate with \
             basicConstraints=CA:FALSE, and name it in SSL_CERT_FILE"
        ),
    }
}

/// Words a channel's failure. The text may hold a token, which the caller must take out.
pub fn send_error(error: &SendError) -> String {
    match error {
        SendError::Http(error) => http_error(error),
        SendError::Redirected(status) => {
            format!("HTTP {status}: the server redirects; give its final address in the config")
        }
        SendError::Ntfy { status, reason } => {
            let advice = if matches!(status, 401 | 403) {
                ". Check the token, and its access to the topic"
            } else {
                ""
            };
            format!(
                "HTTP {status}: {}{advice}",
                reason.as_deref().unwrap_or(NO_REASON)
            )
        }
        SendError::NotNtfy => "something else answered, not ntfy; check url, and any sign-in page \
                               of the network"
            .into(),
        SendError::ReplyTopic(status) => {
            format!("HTTP {status}; check reply_url, and access to that topic")
        }
        SendError::Telegram {
            code,
            description,
            problem,
        } => {
            let advice = problem
                .map(|problem| format!(". {}", telegram_advice(problem)))
                .unwrap_or_default();
            format!(
                "HTTP {code}: {}{advice}",
                description.as_deref().unwrap_or(NO_REASON)
            )
        }
        SendError::Program(error) => program_error(error),
        SendError::AnswerNotStored(cause) => cause.clone(),
        SendError::Panic => "the sender failed, which is a bug".into(),
    }
}

fn telegram_advice(problem: TelegramProblem) -> String {
    match problem {
        TelegramProblem::PauseSeconds(seconds) => {
            format!("Telegram asks for a pause of {seconds} s")
        }
        TelegramProblem::MovedToChat(chat) => {
            format!("The group has become a supergroup; set chat_id = {chat}")
        }
        TelegramProblem::UnknownToken => {
            "Telegram does not know the token; check it with @BotFather".into()
        }
        TelegramProblem::Blocked => {
            "The bot is blocked or not in the chat; unblock it, add it, or send it /start".into()
        }
        TelegramProblem::ReadByAnotherProgram => "Another program, or a webhook, reads this bot; \
                                                  stop that, or use a bot of its own"
            .into(),
        TelegramProblem::UnknownChat => "Check chat_id, and send the bot /start".into(),
    }
}

/// Words a CalDAV server's failure.
pub fn caldav_error(error: &CaldavError) -> String {
    match error {
        CaldavError::Http(error) => http_error(error),
        CaldavError::Password(mistake) => config_error(mistake),
        CaldavError::Status(status) => http_status(*status),
        CaldavError::LoginRefused => {
            "the server refused the login; check user and password under [sync]".into()
        }
        CaldavError::OtherOrigin(origin) => format!(
            "the server points to {}, which gets no password from here; if you trust it, use its \
             address",
            quote(origin)
        ),
        CaldavError::RedirectLoop => "the server redirects in a circle".into(),
        CaldavError::NotWebdav(problem) => format!(
            "the server's answer is not WebDAV's XML: {}",
            xml_problem(problem)
        ),
        CaldavError::NotACalendar => {
            "that address is not a calendar list; `tickler setup sync URL` finds one".into()
        }
        CaldavError::CannotCreateList(status) => {
            format!("cannot make the list: {}", http_status(*status))
        }
        CaldavError::ListingCutShort => "the server cut its listing short (HTTP 507), so it is \
                                         not known what is there; raise its limit on results, or \
                                         free space on it"
            .into(),
        CaldavError::ListInTrash => "the list is in the server's trash bin; restore it in the \
                                     Calendar app, or empty the trash bin and run `tickler setup \
                                     sync` again"
            .into(),
        CaldavError::NoServer => "no CalDAV server answers there".into(),
        CaldavError::NoCalendarHome => "the server names no calendars for this user".into(),
    }
}

fn http_status(status: u16) -> String {
    let advice = if status == 403 {
        "; check the address, and that this user may write there"
    } else {
        ""
    };
    format!("the server answered HTTP {status}{advice}")
}

fn xml_problem(problem: &XmlProblem) -> String {
    match problem {
        XmlProblem::TooDeep { limit } => format!("it nests deeper than {limit} levels"),
        XmlProblem::BrokenAt { line, column } => format!("it breaks off at {line}:{column}"),
        XmlProblem::OtherDocument => "it is some other page".into(),
        XmlProblem::NoAddress => "an entry has no address".into(),
    }
}

/// Words why a sync stopped.
pub fn sync_error(error: &SyncError) -> String {
    let stopped = |cause: &str| format!("sync stopped: {cause}. Nothing is lost");
    match error {
        SyncError::Server(cause) => stopped(&caldav_error(cause)),
        SyncError::AnotherIsRunning => "another sync is still running; try again later".into(),
        SyncError::ListGone { state } => stopped(&format!(
            "the list is gone from the server. To make it anew, remove {}",
            state.display()
        )),
        SyncError::KeepsLosingRaces => {
            stopped("the server turned down the same writes again and again")
        }
        SyncError::TooManyDeletions { count, pending } => format!(
            "sync held back: {count} of the {pending} pending ticklers are gone from the server, \
             and it would delete them here. If that is meant, run `tickler sync --force`; to keep \
             them, remove the file that ends in .sync.json beside the store, and sync"
        ),
    }
}

//! What is said back to a person who answers from their phone.

use crate::commands::{Completed, Days, Deleted, Edited, Listed, Snoozed, Undone};
use crate::frontends::chat::talk::{self, Kind, Said};
use crate::model::Tickler;
use crate::render::Reply;
use crate::render::chat::{self, ListForm, MAX_LISTED};
use crate::render::confirmation::ringing_time;
use crate::time::Clock;
use crate::util::error::{Error, ErrorKind, inline_hints};

/// What a person can do beside talking.
const COMMANDS: &str = "Reply to a reminder with done, skip, a duration such as 2h, or a time \
                        such as monday 9am. /add always makes one; /due, /agenda and /list show \
                        them; /done WORDS and /delete WORDS name one, and /undo takes back the \
                        last change.";

/// The answer to `done` or `snooze` when there is no reminder that it could be about.
pub const NOTHING_OPEN: &str = "No reminder is waiting for an answer. Nothing was changed.";

/// The answer to **OK** on a heads-up.
pub const STILL_TO_RING: &str = "OK. It will still ring when it is due.";
/// The answer to an edit of a command or of an answer.
pub const EDIT_IGNORED: &str = "Nothing was changed by that edit. Send it as a new message.";

/// The answer to a voice message, or to a photo with no caption.
pub const ONLY_TEXT: &str = "Only text can be read here. Type it, or give it a caption.";

/// The answer to an answer that came too late.
pub const STALE: &str =
    "That reminder was dealt with, or has changed, since this message. Nothing was changed.";

/// The answer to an approval of a call that the phone has not shown whole.
pub const TOO_LONG_TO_ALLOW: &str = "That call is too long to show here. Read it with `tickler \
                                     runs`, and then use `tickler allow`.";

/// The answer to a reply or a press that came after a run's question was closed.
pub const NO_QUESTION: &str =
    "That question has been answered, or has lapsed. Nothing was changed.";

/// Says what a person can send.
pub fn help() -> String {
    format!("{}\n\n{COMMANDS}", talk::words::HELP)
}

/// Confirms a completion or a skip.
pub fn completed(reply: &Reply<Completed>) -> String {
    with_notes(talk::words::finished(&reply.ticklers, &reply.clock), reply)
}

/// Like [`completed`], for a request that was no reply to the tickler's message.
pub fn completed_by_name(reply: &Reply<Completed>) -> String {
    with_notes(talk::words::completed(reply), reply)
}

/// Confirms a note, so that nobody takes it for a snooze.
pub fn noted(reply: &Reply<Edited>) -> String {
    confirmation(reply, |tickler, clock| {
        format!(
            "Kept that as a note. Nothing moved: it is still due {}.",
            ringing_time(tickler, clock)
        )
    })
}

pub fn changed(reply: &Reply<Edited>) -> String {
    confirmation(reply, |tickler, _| talk::words::changed(tickler, reply))
}

pub fn snoozed(reply: &Reply<Snoozed>) -> String {
    confirmation(reply, |tickler, clock| {
        format!("Snoozed until {}.", ringing_time(tickler, clock))
    })
}

pub fn deleted(reply: &Reply<Deleted>) -> String {
    confirmation(reply, |tickler, _| format!("Deleted {}.", tickler.label()))
}

/// Says what an undo undid.
pub fn undone(reply: &Reply<Undone>) -> String {
    with_notes(talk::words::undone(reply), reply)
}

/// Gives the interpreter's answer.
pub fn said(reply: &Reply<Said>) -> String {
    let text = match reply.result.kind {
        Kind::Help => help(),
        Kind::Listed => format!(
            "{}\n{}",
            reply.result.text,
            talk::words::numbered(&reply.ticklers, ListForm::WithCommands, &reply.clock)
        )
        .trim()
        .to_owned(),
        Kind::Changed | Kind::Acknowledged | Kind::NotFound | Kind::InDoubt => {
            reply.result.text.clone()
        }
    };
    let text = with_notes(text, reply);
    if matches!(reply.result.kind, Kind::Listed | Kind::NotFound) {
        with_warnings(text, reply)
    } else {
        text
    }
}

fn confirmation(reply: &Reply, headline: impl Fn(&Tickler, &Clock) -> String) -> String {
    let headlines: Vec<String> = reply
        .ticklers
        .iter()
        .map(|tickler| headline(tickler, &reply.clock))
        .collect();
    with_notes(headlines.join("\n"), reply)
}

/// Leaves out the notices about how delivery is set up. A person who is reading this can see that
/// it works.
fn with_notes(text: String, reply: &Reply) -> String {
    reply
        .notices
        .iter()
        .filter(|notice| !notice.is_about_setup)
        .fold(text, |text, notice| {
            format!("{text}\n{}", notice.for_person())
        })
}

pub fn pending(reply: &Reply<Listed>) -> String {
    with_warnings(
        listing(&reply.ticklers, "Nothing is pending.", &reply.clock),
        reply,
    )
}

pub fn due(agenda: &Reply<Days>) -> String {
    with_warnings(
        listing(overdue(agenda), "Nothing is due.", &agenda.clock),
        agenda,
    )
}

/// Lists an agenda. A backlog takes at most half of the list, so that there is room for what is
/// coming.
pub fn agenda(agenda: &Reply<Days>) -> String {
    let left_out = overdue(agenda).len().saturating_sub(MAX_LISTED / 2);
    let mut text = listing(
        &agenda.ticklers[left_out..],
        "Nothing is due in the coming week.",
        &agenda.clock,
    );
    if left_out > 0 {
        text = format!("{left_out} more are overdue.\n{text}");
    }
    with_warnings(text, agenda)
}

/// Says why an answer changed nothing. Returns `None` for an error that is not about the answer,
/// such as a full disk.
pub fn refusal(cause: &Error) -> Option<String> {
    let text = inline_hints(&cause.cause().to_string());
    match cause.kind {
        ErrorKind::Input(_) => Some(format!(
            "Not understood, so nothing was changed: {text}.\n\n{}",
            help()
        )),
        ErrorKind::Refused | ErrorKind::NotFound => Some(format!("Nothing was changed: {text}.")),
        ErrorKind::Outside | ErrorKind::Broken => None,
    }
}

fn overdue(agenda: &Reply) -> &[Tickler] {
    &agenda.ticklers[..agenda
        .ticklers
        .partition_point(|tickler| tickler.due() <= agenda.clock.now)]
}

fn listing(ticklers: &[Tickler], if_empty: &str, clock: &Clock) -> String {
    if ticklers.is_empty() {
        if_empty.to_owned()
    } else {
        chat::list(ticklers, ListForm::WithCommands, clock)
    }
}

fn with_warnings(text: String, reply: &Reply) -> String {
    reply
        .warnings
        .iter()
        .fold(text, |text, warning| format!("{text}\n{}", warning.text))
}

//! The line that a review shows after a change, or while one is being typed.

use super::tickler::due_for_person;
use super::{Audience, Worded, repeat};
use crate::commands::{Reply, ReplyKind};
use crate::error::{Error, NotFound};
use crate::support::text::quote;

/// A line for the user to read.
pub struct Message {
    pub text: String,
    pub is_error: bool,
}

/// Says what a command did, with its notes.
pub fn confirmation(reply: Reply) -> Message {
    let worded = Worded::for_terminal(reply);
    let sentences: Vec<String> = headline(&worded.reply)
        .into_iter()
        .chain(worded.notes_and_faults().map(str::to_owned))
        .collect();
    Message {
        text: sentences.join(" "),
        is_error: false,
    }
}

/// Returns `None` for an undo, whose notes say it all.
fn headline(reply: &Reply) -> Option<String> {
    let (tickler, successors) = reply.ticklers.split_first()?;
    let title = quote(&tickler.title);
    let due = due_for_person(tickler, &reply.clock);
    let rule = repeat::repeats(tickler)
        .map(|rule| format!(", {rule}"))
        .unwrap_or_default();
    Some(match reply.kind {
        ReplyKind::Completed => {
            let verb = if tickler.state.is_skipped() {
                "Skipped"
            } else {
                "Completed"
            };
            let next = successors
                .first()
                .map(|next| format!(" The next is due {}.", due_for_person(next, &reply.clock)));
            format!("{verb} {title}.{}", next.unwrap_or_default())
        }
        ReplyKind::Snoozed => format!("Snoozed {title} until {due}."),
        ReplyKind::Edited => format!("Added a note to {title}."),
        ReplyKind::Created { .. } => format!("Added {title} for {due}{rule}."),
        ReplyKind::Previewed => format!("→ {due}: {title}{rule}."),
        _ => return None,
    })
}

/// Says why nothing was changed.
pub fn refusal(error: &Error) -> Message {
    let text = match error {
        Error::NotFound(NotFound::NothingOfOursToUndo | NotFound::NothingToUndo) => {
            "This review has changed nothing that could be undone.".to_owned()
        }
        _ => super::error(error, Audience::Phone),
    };
    Message {
        text,
        is_error: true,
    }
}

//! The line that a review shows after a change, or while one is being typed.

use crate::commands::UndoError;
use crate::model::Outcome;
use crate::render::confirmation::repeating;
use crate::render::tickler::due_for_person;
use crate::render::{Medium, Reply};
use crate::util::error::{Error, inline_hints};
use crate::util::text::quote;

/// A line for the user to read.
pub struct Message {
    pub text: String,
    pub is_error: bool,
}

/// Says what a command did, with its notes. `headline` is given the first tickler's quoted title,
/// its due, and its rule after a comma.
pub fn confirmation(reply: &Reply, headline: impl Fn(&str, &str, &str) -> String) -> Message {
    let headline = reply
        .ticklers
        .first()
        .map(|tickler| {
            let rule = repeating(tickler, &reply.clock);
            headline(
                &quote(&tickler.content.title),
                &due_for_person(tickler, &reply.clock),
                &rule,
            )
        })
        .unwrap_or_default();
    let text = [
        vec![headline.as_str()],
        reply.notes_and_warnings(Medium::Terminal),
    ]
    .concat()
    .join(" ");
    Message {
        text: text.trim().to_owned(),
        is_error: false,
    }
}

/// Confirms a completion or a skip.
pub fn completed(reply: &Reply, outcome: Outcome) -> Message {
    let verb = if outcome == Outcome::Skipped {
        "Skipped"
    } else {
        "Completed"
    };
    let next = reply
        .ticklers
        .get(1)
        .map(|next| format!(" The next is due {}.", due_for_person(next, &reply.clock)))
        .unwrap_or_default();
    confirmation(reply, |title, _, _| format!("{verb} {title}.{next}"))
}

pub fn refusal(error: &Error) -> Message {
    let text = match error.cause().downcast_ref() {
        Some(UndoError::NothingOfOursToUndo | UndoError::NothingToUndo) => {
            "This review has changed nothing that could be undone.".to_owned()
        }
        _ => inline_hints(&error.cause().to_string()),
    };
    Message {
        text,
        is_error: true,
    }
}

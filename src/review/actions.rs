//! The changes that a review makes, each through the same command as on the command line, and the
//! line that it says of each.

use super::state::Prompt;
use crate::commands::{
    self, Changes, Complete, Context, Create, Delay, Edit, Filter, Reply, ReplyKind, Selection,
    Snooze, SnoozeOptions, Targets, Undo,
};
use crate::error::{Error, NotFound, Result};
use crate::model::{Outcome, Tickler};
use crate::render::tickler::due_for_person;
use crate::render::{self, Audience, Worded, repeat};
use crate::support::text::quote;
use crate::sync;

/// One change.
#[derive(Clone, Copy)]
pub enum Action<'a> {
    Finish(&'a Tickler, Outcome),
    Snooze(&'a Tickler, &'a str),
    Note(&'a Tickler, &'a str),
    /// The new tickler gets the tags and the project that the review is narrowed to.
    Add(&'a str, &'a Filter),
    Undo,
}

/// A line for the user to read.
pub struct Message {
    pub text: String,
    pub is_error: bool,
}

/// Makes the change.
pub fn perform(action: Action, context: &Context) -> Result<Reply> {
    let targets = |tickler: &Tickler| Targets::new(vec![tickler.id.clone()]);
    let reply = match action {
        Action::Finish(tickler, outcome) => commands::complete(
            context,
            &Complete {
                targets: targets(tickler)?,
                outcome,
                note: None,
            },
        ),
        Action::Snooze(tickler, text) => commands::snooze(
            context,
            &Snooze {
                selection: Selection::Named(targets(tickler)?),
                options: snooze_options(text, context)?,
            },
        ),
        Action::Note(tickler, text) => commands::edit(
            context,
            &Edit::new(
                tickler.id.clone(),
                Changes {
                    note: Some(text.to_owned()),
                    ..Changes::default()
                },
            ),
        ),
        Action::Add(sentence, filter) => {
            let changes = Changes {
                added_tags: filter.tags.clone(),
                project: filter.project.clone().into(),
                ..Changes::default()
            };
            commands::create(context, &Create::from_sentence(sentence, changes, context)?)
        }
        Action::Undo => commands::undo(context, Undo::LastOfConnection),
    }?;
    sync::background::start_after(context, &reply);
    Ok(reply)
}

/// Says how a line that is being typed would be read.
pub fn preview(prompt: &Prompt, text: &str, context: &Context) -> Option<Message> {
    let reply = match prompt {
        _ if text.trim().is_empty() => return None,
        Prompt::Snooze(tickler) => snooze_options(text, context).and_then(|options| {
            commands::preview_snooze(context, Tickler::clone(tickler), &options)
        }),
        Prompt::Add => Create::from_sentence(text, Changes::default(), context)
            .and_then(|request| commands::preview(context, &[request])),
        Prompt::Note(_) | Prompt::Search => return None,
    };
    Some(reply.map_or_else(|error| refusal(&error), confirmation))
}

fn snooze_options(text: &str, context: &Context) -> Result<SnoozeOptions> {
    Ok(SnoozeOptions {
        delay: Delay::parse(text, &context.clock)?,
        zone: None,
        note: None,
    })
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
        _ => render::error(error, Audience::Phone),
    };
    Message {
        text,
        is_error: true,
    }
}

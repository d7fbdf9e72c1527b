//! The changes that a review makes, each through the same command as on the command line.

use super::labels::{Message, completed, confirmation, refusal};
use super::state::Prompt;
use crate::commands;
use crate::commands::{
    Changes, Complete, Context, Delay, Delete, Edit, Filter, NOTHING_UNDONE, Selection, Snooze,
    SnoozeOptions, Targets, Undo,
};
use crate::features::sync;
use crate::frontends::arguments::sentence::create_from_sentence;
use crate::model::{Outcome, Tickler};
use crate::render::Reply;
use crate::util::error::Result;

#[derive(Clone, Copy)]
pub enum ReviewCommand<'a> {
    Finish(&'a Tickler, Outcome),
    Snooze(&'a Tickler, &'a str),
    Note(&'a Tickler, &'a str),
    Delete(&'a Tickler),
    Resume(&'a Tickler),
    /// The new tickler gets the tags and the project that the review is narrowed to.
    Add(&'a str, &'a Filter),
    Undo,
}

/// Makes the change, and returns its reply with the line that confirms it.
pub fn perform(action: ReviewCommand, context: &Context) -> Result<(Box<Reply>, Message)> {
    let targets = |tickler: &Tickler| Targets::new(vec![tickler.id.to_string()]);
    let reply = match action {
        ReviewCommand::Finish(tickler, outcome) => commands::complete(
            context,
            &Complete {
                targets: targets(tickler)?,
                outcome,
                at: None,
                note: None,
            },
        )?
        .boxed(),
        ReviewCommand::Snooze(tickler, text) => commands::snooze(
            context,
            &Snooze {
                selection: Selection::Named(targets(tickler)?),
                options: snooze_options(text, context)?,
            },
        )?
        .boxed(),
        ReviewCommand::Note(tickler, text) => commands::edit(
            context,
            &Edit::new(
                tickler.id.to_string(),
                Changes {
                    note: Some(text.to_owned()),
                    ..Changes::default()
                },
            ),
        )?
        .boxed(),
        ReviewCommand::Add(sentence, filter) => {
            let changes = Changes {
                added_tags: filter.tags.clone(),
                project: filter.project.clone().into(),
                ..Changes::default()
            };
            commands::create(context, &create_from_sentence(sentence, changes, context)?)?.boxed()
        }
        ReviewCommand::Delete(tickler) => commands::delete(
            context,
            &Delete {
                targets: targets(tickler)?,
                is_forever: false,
            },
        )?
        .boxed(),
        ReviewCommand::Resume(tickler) => {
            commands::resume(context, &Selection::Named(targets(tickler)?))?.boxed()
        }
        ReviewCommand::Undo => commands::undo(context, Undo::LastOfConnection)?.boxed(),
    };
    sync::background::start_after(context, &reply);
    let message = match action {
        ReviewCommand::Finish(_, outcome) => completed(&reply, outcome),
        ReviewCommand::Snooze(..) => confirmation(&reply, |title, due, _| {
            format!("Snoozed {title} until {due}.")
        }),
        ReviewCommand::Note(..) => {
            confirmation(&reply, |title, _, _| format!("Added a note to {title}."))
        }
        ReviewCommand::Delete(_) => confirmation(&reply, |title, _, _| {
            format!("Deleted {title}; u brings it back.")
        }),
        ReviewCommand::Resume(_) => confirmation(&reply, |title, due, _| {
            format!("Resumed {title}, due {due}.")
        }),
        ReviewCommand::Add(..) => confirmation(&reply, |title, due, rule| {
            format!("Added {title} for {due}{rule}.")
        }),
        // The notes of an undo say it all.
        ReviewCommand::Undo if reply.notices.is_empty() => Message {
            text: NOTHING_UNDONE.to_owned(),
            is_error: false,
        },
        ReviewCommand::Undo => confirmation(&reply, |_, _, _| String::new()),
    };
    Ok((reply, message))
}

/// Says how a line that is being typed would be read.
pub fn preview(prompt: &Prompt, text: &str, context: &Context) -> Option<Message> {
    let reply = match prompt {
        _ if text.trim().is_empty() => return None,
        Prompt::Snooze(tickler) => snooze_options(text, context).and_then(|options| {
            commands::preview_snooze(context, Tickler::clone(tickler), &options)
        }),
        Prompt::Add => create_from_sentence(text, Changes::default(), context)
            .and_then(|request| commands::preview(context, &[request])),
        Prompt::Note(_) | Prompt::Search => return None,
    };
    Some(reply.map_or_else(
        |error| refusal(&error),
        |reply| {
            confirmation(&reply, |title, due, rule| {
                format!("→ {due}: {title}{rule}.")
            })
        },
    ))
}

fn snooze_options(text: &str, context: &Context) -> Result<SnoozeOptions> {
    Ok(SnoozeOptions {
        delay: Delay::parse(text, &context.clock)?,
        zone: None,
        said_at: None,
        note: None,
    })
}

//! The changes that a review makes, each through the same command as on the command line.

use super::state::Prompt;
use crate::commands::{
    self, Changes, Complete, Context, Create, Delay, Edit, Filter, Reply, Selection, Snooze,
    SnoozeOptions, Targets, Undo,
};
use crate::error::Result;
use crate::model::{Outcome, Tickler};
use crate::render::review::{Message, confirmation, refusal};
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

//! Turns a sentence into the changes and the request that it describes.

use crate::commands::{ChangeError, Changes, Context, Create, NagChanges, Patch, naming};
use crate::features::conditions::request::parse_condition;
use crate::language::{Awaited, Sentence, SentenceError, Title};
use crate::model::{Condition, Cue, Priority, Tickler, TicklerId};
use crate::util::error::{Field, Result, WithField};

/// Returns the request for the tickler that `sentence` describes.
pub fn create_from_sentence(sentence: &str, changes: Changes, context: &Context) -> Result<Create> {
    Create::with_default_notify(add_sentence(changes, sentence, context)?, true, context)
}

/// Takes the title, any tags and any options from `sentence`, and the due too unless there is
/// one. What is given apart from the sentence wins.
pub fn add_sentence(mut changes: Changes, sentence: &str, context: &Context) -> Result<Changes> {
    let clock = &context.clock;
    let is_title = |words: &str| awaited_tickler(words, context).is_some();
    let read = match changes.due {
        Some(_) => Sentence::parse_without_time(sentence, clock, &is_title),
        None => Sentence::parse(sentence, clock, &is_title),
    };
    // A condition that was given apart needs no time.
    let read = match read {
        Err(SentenceError::NoTime) if changes.condition.value().is_some() => {
            Sentence::parse_without_time(sentence, clock, &is_title)
        }
        read => read,
    };
    let read = read
        .map_err(|error| ChangeError::Sentence(sentence.to_owned(), error))
        .with_field(Field::Title)?;
    changes.title = Some(read.title);
    changes.due = changes.due.or(read
        .due
        .filter(|due| !due.is_someday() || read.options.awaited.is_none()));
    changes.doubts = read.doubts;
    if !read.tags.is_empty() {
        let given = changes.tags.value().cloned().unwrap_or_default();
        changes.tags = Patch::Set([given, read.tags].concat());
    }
    let options = read.options;
    changes.priority = changes
        .priority
        .or(options.is_urgent.then_some(Priority::High));
    if let Some(every) = options.nag_every {
        match &mut changes.nag {
            Patch::Keep => {
                changes.nag = Patch::Set(NagChanges {
                    every: Some(every),
                    max: None,
                })
            }
            Patch::Set(nag) => {
                nag.every.get_or_insert(every);
            }
            Patch::Clear => {}
        }
    }
    if changes.warn.is_keep() && !options.warn.is_empty() {
        changes.warn = Patch::Set(options.warn);
    }
    if let Some(awaited) = options.awaited.filter(|_| changes.condition.is_keep()) {
        let condition = match awaited {
            Awaited::PullRequest(number) => Condition::PullRequest(number),
            Awaited::WorkflowRun(number) => Condition::WorkflowRun(number),
            Awaited::Approval(number) => Condition::Review(format!("{number}=approved")),
            Awaited::Review(number) => Condition::Review(number),
            Awaited::Checks { number, must_pass } => Condition::Checks(format!(
                "{}{}",
                number.as_deref().unwrap_or("."),
                if must_pass { "=passed" } else { "" }
            )),
            Awaited::Issue(number) => Condition::Issue(number),
            Awaited::Release(repository) => Condition::Release(repository),
            Awaited::Git(command) => Condition::Cue(Cue::Command(format!("git {command}"))),
            Awaited::Branch(name) => Condition::Cue(Cue::Branch(name)),
            Awaited::Tickler(words) => {
                Condition::Done(awaited_tickler(&words, context).unwrap_or_else(|| words.into()))
            }
        };
        changes.condition = Patch::Set(parse_condition(&condition.to_string(), context)?);
        if changes.delay.is_keep() {
            changes.delay = options.delay.into();
        }
    }
    Ok(changes)
}

/// Returns the id of the one pending tickler that `words` name.
fn awaited_tickler(words: &str, context: &Context) -> Option<TicklerId> {
    let snapshot = context.store.read(&context.clock).ok()?;
    let mut pending = snapshot.document.ticklers;
    pending.retain(Tickler::is_pending);
    let by_id = Some(naming::by_id(words.trim(), &pending)).filter(|found| !found.is_empty());
    match by_id.unwrap_or_else(|| naming::by_title(&Title::new(words), &pending))[..] {
        [only] => Some(only.id.clone()),
        _ => None,
    }
}

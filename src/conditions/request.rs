//! Gives a tickler the condition that it waits for.

use std::path::Path;

use crate::commands::{Changes, Context, Patch, check_length};
use crate::error::{Error, ErrorKind, Field, Result, WithField};
use crate::model::{Condition, Cue, Tickler, Wait, chain};
use crate::settings::project;
use crate::store::{Target, Transaction};
use crate::support::text::quote;

const MAX_CONDITION_CHARS: usize = 1000;

/// Reads a condition. It is tested in the working folder, unless it waits for another tickler.
pub fn parse_condition(text: &str, context: &Context) -> Result<Box<Wait>> {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    if let Some(target) = config.awaited_tickler(&Condition::parse(text)) {
        let found = store.find(&store.read(clock)?, Target::IdOrName(target), clock);
        return match found {
            Ok(tickler) => Ok(Box::new(Wait::new(Condition::Done(tickler.id), None))),
            Err(error) if error.is_not_found() => Err(Error::input(
                Field::When,
                WaitError::NoSuchTarget(target.to_owned()),
            )),
            Err(mut error) => {
                if let ErrorKind::Input(field) = &mut error.kind {
                    *field = Field::When;
                }
                Err(error)
            }
        };
    }
    if let Condition::Cue(cue) = Condition::parse(text)
        && !config
            .conditions
            .contains_key(Condition::parse(text).parts().0)
    {
        check_length(text, MAX_CONDITION_CHARS).with_field(Field::When)?;
        check_cue(&cue).with_field(Field::When)?;
        return Ok(Box::new(Wait::new(Condition::Cue(cue), None)));
    }
    let folder = context.working_folder()?;
    let as_text = |path: &Path| path.to_string_lossy().into_owned();
    Ok(Box::new(Wait {
        main_folder: project::in_main_checkout(folder).as_deref().map(as_text),
        ..Wait::new(
            parse_test(text, Field::When, context)?,
            Some(as_text(folder)),
        )
    }))
}

/// Reads the condition that must hold for a run to start, and returns it as it is stored.
pub fn parse_precondition(text: &str, context: &Context) -> Result<Condition> {
    if context
        .config
        .awaited_tickler(&Condition::parse(text))
        .is_some()
    {
        return Err(Error::input(Field::If, WaitError::DoneAsPrecondition));
    }
    parse_test(text, Field::If, context)
}

fn check_cue(cue: &Cue) -> Result<(), WaitError> {
    match cue {
        Cue::Command(text) | Cue::Edit(text) | Cue::Branch(text) if text.is_empty() => {
            Err(WaitError::BlankCue)
        }
        Cue::Edit(text) if glob::Pattern::new(text).is_err() => {
            Err(WaitError::NotAGlob(text.clone()))
        }
        _ => Ok(()),
    }
}

fn parse_test(text: &str, field: Field, context: &Context) -> Result<Condition> {
    check_length(text, MAX_CONDITION_CHARS).with_field(field.clone())?;
    let test = context
        .config
        .test_of(&Condition::parse(text), context.working_folder()?)
        .with_field(field)?;
    Ok(test.condition)
}

impl Changes {
    /// Sets the condition and the delay that were given. This comes after the schedule, which they
    /// must fit.
    pub fn apply_condition(&self, tickler: &mut Tickler) -> Result<()> {
        let mut delay = tickler
            .wait
            .as_ref()
            .and_then(|condition| condition.delay.clone());
        self.delay.apply(&mut delay);
        self.condition.apply(&mut tickler.wait);
        if tickler.wait.is_some() && tickler.series().is_some() {
            return Err(Error::input(Field::When, WaitError::ConditionOnSeries));
        }
        match (&mut tickler.wait, &self.delay) {
            (None, Patch::Set(_)) => Err(Error::input(Field::Delay, WaitError::NeedsCondition)),
            (None, _) => Ok(()),
            (Some(condition), _) if condition.met_at.is_some() && condition.delay != delay => {
                Err(Error::input(Field::Delay, WaitError::ConditionAlreadyMet))
            }
            (Some(condition), _) => {
                condition.delay = delay;
                Ok(())
            }
        }
    }
}

/// Refuses a tickler that would wait for itself. It also brings an archived target within the
/// transaction's reach, so that the commit sees that the wait is over.
pub fn check_target(tickler: &Tickler, transaction: &mut Transaction) -> Result<()> {
    let Some(id) = tickler.awaited_id() else {
        return Ok(());
    };
    if chain::in_circles(transaction.snapshot().ticklers().iter().chain([tickler]))
        .contains(&tickler.id)
    {
        return Err(Error::input(Field::When, WaitError::Circle));
    }
    if transaction.get(id).is_none() {
        transaction.load_archived(|archived| archived.id == *id)?;
    }
    Ok(())
}

/// Why a tickler cannot wait as it was asked to.
#[derive(Clone, Debug, thiserror::Error)]
pub enum WaitError {
    #[error(
        "it names nothing; give one such as \"command:git push\", edit:src/auth/** or branch:main"
    )]
    BlankCue,
    #[error("{} is no glob; give one such as src/auth/**", quote(.0))]
    NotAGlob(String),
    #[error("a series cannot have a condition; give one or the other")]
    ConditionOnSeries,
    #[error(
        "no tickler has the id {}, and no pending one has that key or those words in its title; \
         create that one first",
        quote(.0)
    )]
    NoSuchTarget(String),
    #[error(
        "that would make a circle, in which each waits for the other; let one of them wait for \
         something else"
    )]
    Circle,
    #[error("it counts from when a condition is met; give one too, such as done:ID")]
    NeedsCondition,
    #[error("the condition has been met already; give a new due instead")]
    ConditionAlreadyMet,
    #[error("done: waits for a tickler and tests nothing; give it to --when (when)")]
    DoneAsPrecondition,
}

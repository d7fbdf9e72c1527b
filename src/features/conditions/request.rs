//! Parses and checks the condition that a request gives.

use std::path::Path;

use ignore::gitignore::GitignoreBuilder;

use crate::commands::{Context, WaitError, check_length};
use crate::config::{Config, project};
use crate::features::conditions::config::prepare_test;
use crate::model::{Condition, Cue, Wait};
use crate::store::Target;
use crate::util::error::{Error, ErrorKind, Field, Result, WithField};

const MAX_CONDITION_CHARS: usize = 1000;

/// Reads a condition. It is tested in the working directory, unless it waits for another tickler.
pub fn parse_condition(text: &str, context: &Context) -> Result<Box<Wait>> {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    if let Some(target) = awaited_tickler(&Condition::parse(text), config) {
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
    let dir = context.working_dir()?;
    let as_text = |path: &Path| path.to_string_lossy().into_owned();
    Ok(Box::new(Wait {
        main_dir: project::in_main_checkout(dir).as_deref().map(as_text),
        ..Wait::new(parse_test(text, Field::When, context)?, Some(as_text(dir)))
    }))
}

/// Reads the condition that must hold for a run to start, and returns it as it is stored.
pub fn parse_precondition(text: &str, context: &Context) -> Result<Condition> {
    if awaited_tickler(&Condition::parse(text), &context.config).is_some() {
        return Err(Error::input(Field::If, WaitError::DoneAsPrecondition));
    }
    parse_test(text, Field::If, context)
}

/// Returns the argument of a `done:` condition, unless the config defines a condition of that name.
fn awaited_tickler<'a>(condition: &'a Condition, config: &Config) -> Option<&'a str> {
    let (name, argument) = condition.parts();
    (matches!(condition, Condition::Done(_)) && !config.conditions.contains_key(name))
        .then_some(argument)
}

fn check_cue(cue: &Cue) -> Result<(), WaitError> {
    match cue {
        Cue::Command(text) | Cue::Edit(text) | Cue::Branch(text) if text.is_empty() => {
            Err(WaitError::BlankCue)
        }
        Cue::Edit(text)
            if GitignoreBuilder::new("")
                .allow_unclosed_class(false)
                .add_line(None, text)
                .is_err() =>
        {
            Err(WaitError::NotAGlob(text.clone()))
        }
        _ => Ok(()),
    }
}

fn parse_test(text: &str, field: Field, context: &Context) -> Result<Condition> {
    check_length(text, MAX_CONDITION_CHARS).with_field(field.clone())?;
    let test = prepare_test(
        &Condition::parse(text),
        context.working_dir()?,
        &context.config,
    )
    .with_field(field)?;
    Ok(test.condition)
}

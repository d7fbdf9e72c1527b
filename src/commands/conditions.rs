//! Gives a tickler the condition that it waits for.

use super::changes::{Changes, check_length};
use super::{Context, Patch};
use crate::error::{Error, Field, InputError, Result, WithField};
use crate::model::{Condition, Tickler, chain};
use crate::store::{Target, Transaction};

const MAX_CONDITION_CHARS: usize = 1000;

/// Reads a condition. It is tested in the working folder, unless it waits for another tickler.
pub fn parse_condition(text: &str, context: &Context) -> Result<Box<Condition>> {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    if let Some(target) = config.awaited_tickler(text) {
        let found = store.find(&store.read(clock)?, Target::IdOrName(target), clock);
        return match found {
            Ok(tickler) => Ok(Box::new(Condition::after_tickler(&tickler.id))),
            Err(Error::NotFound(_)) => Err(Error::input(
                Field::When,
                InputError::NoSuchTarget(target.to_owned()),
            )),
            Err(Error::Input(_, problem)) => Err(Error::Input(Field::When, problem)),
            Err(error) => Err(error),
        };
    }
    let folder = context.working_folder()?.to_string_lossy().into_owned();
    Ok(Box::new(Condition::new(
        parse_test(text, Field::When, context)?,
        Some(folder),
    )))
}

/// Reads the condition that must hold for a run to start, and returns it as it is stored.
pub fn parse_precondition(text: &str, context: &Context) -> Result<String> {
    if context.config.awaited_tickler(text).is_some() {
        return Err(Error::input(Field::If, InputError::DoneAsPrecondition));
    }
    parse_test(text, Field::If, context)
}

fn parse_test(text: &str, field: Field, context: &Context) -> Result<String> {
    check_length(text, MAX_CONDITION_CHARS).with_field(field.clone())?;
    let test = context
        .config
        .condition(text, context.working_folder()?)
        .with_field(field)?;
    Ok(test.text)
}

impl Changes {
    /// Sets the condition and the delay that were given. This comes after the schedule, which they
    /// must fit.
    pub(super) fn apply_condition(&self, tickler: &mut Tickler) -> Result<()> {
        let mut delay = tickler
            .condition
            .as_ref()
            .and_then(|condition| condition.delay.clone());
        self.delay.apply(&mut delay);
        self.condition.apply(&mut tickler.condition);
        if tickler.condition.is_some() && tickler.series().is_some() {
            return Err(Error::input(Field::When, InputError::ConditionOnSeries));
        }
        match (&mut tickler.condition, &self.delay) {
            (None, Patch::Set(_)) => Err(Error::input(Field::Delay, InputError::NeedsCondition)),
            (None, _) => Ok(()),
            (Some(condition), _) if condition.met_at.is_some() && condition.delay != delay => {
                Err(Error::input(Field::Delay, InputError::ConditionAlreadyMet))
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
pub(super) fn check_target(tickler: &Tickler, transaction: &mut Transaction) -> Result<()> {
    let Some(id) = tickler.awaited_id() else {
        return Ok(());
    };
    if chain::waits_for_itself(tickler, transaction.snapshot().ticklers()) {
        return Err(Error::input(Field::When, InputError::Circle));
    }
    if transaction.get(id).is_none() {
        transaction.load_archived(|archived| archived.id == id)?;
    }
    Ok(())
}

//! Gives a tickler the condition that it waits for.

use super::{Changes, Patch};
use crate::model::{Tickler, chain};
use crate::store::Transaction;
use crate::util::error::{Error, Field, Result};
use crate::util::text::quote;

impl Changes {
    /// Sets the condition and the delay that were given. This comes after the schedule, which they
    /// must fit.
    pub fn apply_condition(&self, tickler: &mut Tickler) -> Result<()> {
        let mut delay = tickler
            .timing
            .wait
            .as_ref()
            .and_then(|condition| condition.delay.clone());
        self.delay.apply(&mut delay);
        self.condition.apply(&mut tickler.timing.wait);
        if tickler.timing.wait.is_some() && tickler.series().is_some() {
            return Err(Error::input(Field::When, WaitError::ConditionOnSeries));
        }
        match (&mut tickler.timing.wait, &self.delay) {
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

/// Rejects a tickler that would wait for itself. It also brings an archived target within the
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

#[derive(Clone, Debug, thiserror::Error)]
pub enum WaitError {
    #[error(
        "the cue is empty\n\
         hint: give one such as \"command:git push\", edit:src/auth/** or branch:main"
    )]
    BlankCue,
    #[error("{} is not a valid glob\nhint: give one such as src/auth/**", quote(.0))]
    NotAGlob(String),
    #[error("a series cannot have a condition\nhint: give one or the other")]
    ConditionOnSeries,
    #[error(
        "no tickler has the id {}, and no pending one has that key or those words in its title\n\
         hint: create that one first",
        quote(.0)
    )]
    NoSuchTarget(String),
    #[error(
        "the ticklers would wait for each other in a circle\n\
         hint: let one of them wait for something else"
    )]
    Circle,
    #[error("requires a condition\nhint: add one, such as done:ID")]
    NeedsCondition,
    #[error("the condition has already been met\nhint: give a new due instead")]
    ConditionAlreadyMet,
    #[error(
        "done: waits for a tickler, and cannot be tested before a run\n\
         hint: pass it to --when"
    )]
    DoneAsPrecondition,
}

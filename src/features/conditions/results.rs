//! Records what the tests of conditions have found.

use super::ConditionError;
use super::probe::Finding;
use super::state::{ConditionState, awaited};
use crate::commands::Context;
use crate::features::conditions::state::condition_fails_warning;
use crate::model::{Condition, Label, Via};
use crate::store::change_log::Operation;
use crate::util::error::Result;
use crate::util::warning::Warning;

pub struct TestResult {
    pub key: String,
    pub tickler: Label,
    /// The condition as it was when the test started.
    pub condition: Condition,
    pub answer: Result<Finding, ConditionError>,
}

impl TestResult {
    /// Returns the note for the tickler's log, if its condition is met.
    fn note(&self) -> Option<String> {
        let text = &self.condition;
        self.answer.as_ref().ok()?.note(text)
    }
}

/// Makes the ticklers due whose conditions are met, and keeps what went wrong. Returns the warnings
/// that are new.
pub fn record(context: &Context, results: Vec<TestResult>) -> Result<Vec<Warning>> {
    if results.is_empty() {
        return Ok(Vec::new());
    }
    make_due(context, &results)?;
    if results.iter().any(|result| {
        result
            .answer
            .as_ref()
            .is_err_and(|error| error.says("rate limit"))
    }) {
        ConditionState::update(&context.store, |state| {
            state.rate_limited_at = Some(context.clock.now)
        })?;
    }
    let known = ConditionState::load(&context.store).warnings;
    let changed: Vec<(TestResult, Option<String>)> = results
        .into_iter()
        .filter_map(|result| {
            let cause = result.answer.as_ref().err().map(ConditionError::to_string);
            (cause.as_ref() != known.get(&result.key)).then_some((result, cause))
        })
        .collect();
    let mut warnings = Vec::new();
    if !changed.is_empty() {
        ConditionState::update(&context.store, |state| {
            for (result, cause) in changed {
                state.warnings.remove(&result.key);
                if let Some(cause) = cause {
                    state.warnings.insert(result.key, cause.clone());
                    warnings.push(condition_fails_warning(result.tickler, cause));
                }
            }
        })?;
    }
    Ok(warnings)
}

fn make_due(context: &Context, results: &[TestResult]) -> Result<()> {
    let met: Vec<(&TestResult, String)> = results
        .iter()
        .filter_map(|result| Some((result, result.note()?)))
        .collect();
    if met.is_empty() {
        return Ok(());
    }
    let now = context.clock.now;
    let mut transaction = context.begin()?;
    for (result, note) in met {
        let Some(mut tickler) = transaction.get(&result.tickler.id).cloned() else {
            continue;
        };
        // The tickler may have been edited, finished or reached its deadline during the test.
        if awaited(&tickler, &context.clock)
            .is_none_or(|(condition, _)| *condition != result.condition)
        {
            continue;
        }
        if let Some(wait) = &mut tickler.timing.wait {
            wait.has_failed = matches!(result.answer, Ok(Finding::Never(_)));
        }
        tickler.meet_condition(now, &note, &context.clock);
        transaction.put(tickler);
    }
    transaction
        .commit(Via::Tickler, Operation::Condition)
        .map(drop)
}

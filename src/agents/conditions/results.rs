//! Records what the tests of conditions have found.

use super::probe::Answer;
use crate::commands::Context;
use crate::error::{ConditionError, Result};
use crate::fault::Fault;
use crate::model::{Label, Via};
use crate::render;
use crate::store::change_log::Operation;
use crate::store::condition_state::{ConditionState, awaited};

/// What one test found.
pub struct TestResult {
    pub key: String,
    pub tickler: Label,
    /// The condition as it was when the test started.
    pub text: String,
    pub answer: Result<Answer, ConditionError>,
}

impl TestResult {
    /// Returns the note for the tickler's log, if its condition is met.
    fn note(&self) -> Option<String> {
        let text = &self.text;
        match self.answer.as_ref().ok()? {
            Answer::NotYet => None,
            Answer::Met => Some(format!("The condition {text} was met.")),
            Answer::MetInState(state) => {
                Some(format!("The condition {text} was met: it is {state}."))
            }
        }
    }
}

/// Makes the ticklers due whose conditions are met, and keeps what went wrong. Returns the faults
/// that are new.
pub fn record(context: &Context, results: Vec<TestResult>) -> Result<Vec<Fault>> {
    if results.is_empty() {
        return Ok(Vec::new());
    }
    make_due(context, &results)?;
    let known = ConditionState::load(&context.store).faults;
    let changed: Vec<(TestResult, Option<String>)> = results
        .into_iter()
        .filter_map(|result| {
            let cause = result.answer.as_ref().err().map(render::condition_error);
            (cause.as_ref() != known.get(&result.key)).then_some((result, cause))
        })
        .collect();
    let mut faults = Vec::new();
    if !changed.is_empty() {
        ConditionState::update(&context.store, |state| {
            for (result, cause) in changed {
                state.faults.remove(&result.key);
                if let Some(cause) = cause {
                    state.faults.insert(result.key, cause.clone());
                    faults.push(Fault::ConditionFails {
                        tickler: result.tickler,
                        cause,
                    });
                }
            }
        })?;
    }
    Ok(faults)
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
        if awaited(&tickler, &context.clock).is_none_or(|(text, _)| text != result.text) {
            continue;
        }
        tickler.meet_condition(now, &note, &context.clock);
        transaction.put(tickler);
    }
    transaction
        .commit(Via::Tickler, Operation::Condition)
        .map(drop)
}

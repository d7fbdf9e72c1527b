//! Reads the output of Claude Code. It prints one object, or with `verbose` a list that ends in it.

use serde::Deserialize;
use serde_json::Value;

use super::{RunOutput, denied, resume, values_from_end};
use crate::runs::RunError;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    is_error: Option<bool>,
    /// This may be `success` after an error.
    subtype: Option<String>,
    result: Option<String>,
    errors: Vec<String>,
    permission_denials: Vec<Denial>,
    session_id: Option<String>,
    total_cost_usd: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Denial {
    tool_name: String,
}

/// Returns `None` if the output holds no result.
pub fn read(stdout: &str) -> Option<RunOutput> {
    let mut message = values_from_end(stdout)
        .filter_map(last_message)
        .find(|message| message.is_error.is_some() || message.result.is_some())?;
    let error = if message.is_error == Some(true) {
        let causes = message.result.take().into_iter().chain(message.errors);
        let cause = causes.reduce(|all, cause| format!("{all}; {cause}"));
        Some(RunError::Reported(
            cause.or(message.subtype).unwrap_or_default(),
        ))
    } else {
        let denials = message.permission_denials.into_iter();
        denied(denials.map(|denial| denial.tool_name).collect())
    };
    Some(RunOutput {
        result: message.result,
        error,
        cost: message.total_cost_usd,
        resume: resume(["claude", "--resume"], message.session_id),
    })
}

fn last_message(value: Value) -> Option<Message> {
    let last = match value {
        Value::Array(mut messages) => messages.pop()?,
        message => message,
    };
    Message::deserialize(last).ok()
}

//! Reads the output of Claude Code. It ends in one object, which may be the last of a list or of a
//! line for each message.

use serde::Deserialize;
use serde_json::Value;

use super::{RunOutput, denied, values_from_end};
use crate::features::runs::{RunError, ToolCall};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    is_error: Option<bool>,
    /// This may be `success` after an error.
    subtype: Option<String>,
    result: Option<String>,
    errors: Vec<String>,
    permission_denials: Vec<ToolCall>,
    deferred_tool_use: Option<ToolCall>,
    session_id: Option<String>,
    total_cost_usd: Option<f64>,
}

/// Returns `None` if the output holds no result.
pub fn read(stdout: &str) -> Option<RunOutput> {
    let last = values_from_end(stdout)
        .filter_map(last_message)
        .find(|message| message.is_error.is_some() || message.result.is_some());
    let Some(mut message) = last else {
        return read_unfinished(stdout);
    };
    let error = if message.is_error == Some(true) {
        let causes = message.result.take().into_iter().chain(message.errors);
        let cause = causes.reduce(|all, cause| format!("{all}; {cause}"));
        Some(RunError::Reported(
            cause.or(message.subtype).unwrap_or_default(),
        ))
    } else {
        denied(
            message
                .permission_denials
                .iter()
                .map(ToolCall::in_words)
                .collect(),
        )
    };
    let so_far = read_unfinished(stdout).unwrap_or_default();
    Some(RunOutput {
        commands: so_far.commands,
        files: so_far.files,
        result: message.result.or(so_far.result),
        error,
        cost: message.total_cost_usd,
        session: message.session_id,
        deferred: message.deferred_tool_use,
    })
}

/// Reads the messages of a conversation that has not come to its end.
fn read_unfinished(stdout: &str) -> Option<RunOutput> {
    let mut output = RunOutput {
        error: Some(RunError::NoResult),
        ..RunOutput::default()
    };
    for line in stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
    {
        output.session = line["session_id"]
            .as_str()
            .map(str::to_owned)
            .or(output.session);
        let blocks = line["message"]["content"]
            .as_array()
            .filter(|_| line["type"] == "assistant");
        for call in blocks.into_iter().flatten() {
            let input = |name: &str| call["input"][name].as_str().map(str::to_owned);
            output.commands.extend(input("command"));
            output
                .files
                .extend(input("file_path").filter(|_| call["name"] != "Read"));
        }
        output.result = blocks
            .into_iter()
            .flatten()
            .filter_map(|block| block["text"].as_str())
            .next_back()
            .map(str::to_owned)
            .or(output.result);
    }
    output.session.is_some().then_some(output)
}

fn last_message(value: Value) -> Option<Message> {
    let last = match value {
        Value::Array(mut messages) => messages.pop()?,
        message => message,
    };
    Message::deserialize(last).ok()
}

//! Reads what an agent's program has printed.

mod claude;
mod codex;
mod gemini;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::runs::RunError;
use crate::settings::RunFormat;

/// The result is among the last things that a program prints. The limit keeps junk from costing
/// much time.
const MAX_VALUES_TRIED: usize = 50;

/// What a program's output says of its run.
#[derive(Debug, Default)]
pub struct RunOutput {
    pub result: Option<String>,
    /// Why the run failed, whatever its exit code.
    pub error: Option<RunError>,
    pub cost: Option<f64>,
    /// The program and the arguments that resume the conversation.
    pub resume: Option<Vec<String>>,
}

/// An error as Codex and Gemini CLI print it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ReportedError {
    message: String,
}

/// Reads a program's output.
pub fn read(format: RunFormat, stdout: &str, stderr: &str) -> RunOutput {
    let output = match format {
        RunFormat::Text => Some(RunOutput {
            result: Some(stdout.to_owned()),
            ..RunOutput::default()
        }),
        RunFormat::Claude => claude::read(stdout),
        RunFormat::Codex => codex::read(stdout),
        RunFormat::Gemini => gemini::read(stdout).or_else(|| gemini::read(stderr)),
    };
    output.unwrap_or_else(|| RunOutput {
        result: Some(stdout.to_owned()),
        error: Some(RunError::NoResult),
        ..RunOutput::default()
    })
}

/// Iterates over the JSON values that start at the start of a line, the last first. A program may
/// print warnings around them.
fn values_from_end<T: DeserializeOwned>(text: &str) -> impl Iterator<Item = T> {
    let starts = text.rmatch_indices(['{', '[']).map(|(index, _)| index);
    starts
        .filter(|&index| index == 0 || text[..index].ends_with('\n'))
        .take(MAX_VALUES_TRIED)
        .filter_map(|index| {
            serde_json::Deserializer::from_str(&text[index..])
                .into_iter()
                .next()?
                .ok()
        })
}

/// An id that could pass for an option is never put in a command.
fn resume(command: [&str; 2], session: Option<String>) -> Option<Vec<String>> {
    let session = session.filter(|session| !session.starts_with('-') && session.len() <= 200)?;
    Some(
        command
            .into_iter()
            .map(str::to_owned)
            .chain([session])
            .collect(),
    )
}

fn denied(mut tools: Vec<String>) -> Option<RunError> {
    tools.sort();
    tools.dedup();
    (!tools.is_empty()).then_some(RunError::Denied(tools))
}

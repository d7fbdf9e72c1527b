//! Reads what an agent's program has printed.

mod claude;
mod codex;
mod gemini;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::features::runs::{RunError, RunFormat, ToolCall};

/// The result is among the last things that a program prints. The limit keeps junk from costing
/// much time.
const MAX_VALUES_TRIED: usize = 50;
const MAX_SESSION_BYTES: usize = 200;

#[derive(Debug, Default)]
pub struct RunOutput {
    pub result: Option<String>,
    /// Why the run failed, whatever its exit code.
    pub error: Option<RunError>,
    pub cost: Option<f64>,
    /// The program's id for the conversation.
    pub session: Option<String>,
    /// The call that the program ended before, so that somebody may allow it.
    pub deferred: Option<ToolCall>,
    pub commands: Vec<String>,
    pub files: Vec<String>,
}

/// An error as Codex and Gemini CLI print it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ReportedError {
    message: String,
}

pub fn read(format: RunFormat, stdout: &str, stderr: &str) -> RunOutput {
    let output = match format {
        RunFormat::Text => Some(RunOutput {
            result: Some(stdout.to_owned()),
            ..RunOutput::default()
        }),
        RunFormat::Claude => claude::read(stdout),
        RunFormat::Codex => codex::read(stdout, stderr, codex::transcript),
        RunFormat::Gemini => gemini::read(stdout).or_else(|| gemini::read(stderr)),
    };
    let mut output = output.unwrap_or_else(|| RunOutput {
        result: Some(stdout.to_owned()),
        error: Some(RunError::NoResult),
        ..RunOutput::default()
    });
    // An id that could be mistaken for an option is never put in a command.
    output
        .session
        .take_if(|session| session.starts_with('-') || session.len() > MAX_SESSION_BYTES);
    output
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

/// Returns the command with which a person resumes a conversation.
pub fn resume_command(format: RunFormat, session: &str) -> Option<[&str; 3]> {
    match format {
        RunFormat::Text => None,
        RunFormat::Claude => Some(["claude", "--resume", session]),
        RunFormat::Codex => Some(["codex", "resume", session]),
        RunFormat::Gemini => Some(["gemini", "--resume", session]),
    }
}

/// Returns the `argv` with which a run goes on in its conversation, unless its program must start
/// again.
pub fn resuming(format: RunFormat, argv: &[String], session: &str) -> Option<Vec<String>> {
    let (argv, more): (_, &[&str]) = match format {
        RunFormat::Claude => (argv, &["--resume", session]),
        RunFormat::Codex => (
            argv.strip_suffix(&["-".to_owned()]).unwrap_or(argv),
            &["resume", session, "-"],
        ),
        RunFormat::Text | RunFormat::Gemini => return None,
    };
    Some(
        argv.iter()
            .cloned()
            .chain(more.iter().map(|&word| word.to_owned()))
            .collect(),
    )
}

fn denied(mut tools: Vec<String>) -> Option<RunError> {
    tools.sort();
    tools.dedup();
    (!tools.is_empty()).then_some(RunError::Denied(tools))
}

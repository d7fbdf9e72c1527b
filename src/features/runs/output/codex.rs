//! Reads the output of Codex, which prints an event on each line.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::{ReportedError, RunOutput, denied};
use crate::config::environment::dir_or_in_home;
use crate::features::runs::RunError;
use crate::util::files;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    thread_id: Option<String>,
    item: Item,
    error: Option<ReportedError>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    #[serde(rename = "type")]
    kind: String,
    text: Option<String>,
    tool: Option<String>,
    command: Option<String>,
    aggregated_output: String,
    exit_code: Option<i64>,
    status: String,
    changes: Vec<Value>,
    error: Option<ReportedError>,
}

impl Item {
    /// Whether Codex denied this call. It cancels a tool that needs approval, and continues.
    fn was_denied(&self) -> bool {
        let was_cancelled = self.error.as_ref().is_some_and(|error| {
            ["cancelled", "approval", "rejected"]
                .iter()
                .any(|word| error.message.contains(word))
        });
        let has_failed = self.status == "failed"
            && match self.kind.as_str() {
                "file_change" => self.error.is_none(),
                "command_execution" => {
                    self.exit_code.is_none() || shows_sandbox(&self.aggregated_output)
                }
                _ => false,
            };
        was_cancelled || has_failed || self.status == "declined"
    }
}

/// Returns `None` if the output shows no conversation. `transcript` reads that of the conversation
/// with an id.
pub fn read(
    stdout: &str,
    stderr: &str,
    transcript: impl Fn(&str) -> Option<String>,
) -> Option<RunOutput> {
    let mut output = RunOutput::default();
    let mut denied_tools = Vec::new();
    let mut has_ended = false;
    let events = stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<Event>(line).ok());
    for event in events {
        let item = event.item;
        if event.kind == "item.completed" {
            output.commands.extend(item.command.clone());
            output.files.extend(
                item.changes
                    .iter()
                    .filter_map(|change| Some(change["path"].as_str()?.to_owned())),
            );
        }
        match event.kind.as_str() {
            "thread.started" => output.session = event.thread_id,
            "item.completed" if item.kind == "agent_message" => output.result = item.text,
            "item.completed" if item.was_denied() => {
                denied_tools.push(item.command.or(item.tool).unwrap_or(item.kind));
            }
            "turn.completed" => has_ended = true,
            "turn.failed" => {
                output.error = Some(RunError::Reported(event.error.unwrap_or_default().message));
            }
            _ => {}
        }
    }
    // Codex prints no event for a command that its sandbox stops at once, nor for a refusal by its
    // policy.
    if denied_tools.is_empty() {
        denied_tools = output
            .session
            .as_deref()
            .and_then(transcript)
            .map(|text| denials_in(&text))
            .unwrap_or_default();
    }
    if denied_tools.is_empty() {
        denied_tools.extend(
            stderr
                .lines()
                .filter_map(|line| line.split_once("tools::router: error="))
                .map(|(_, error)| error.to_owned())
                .filter(|error| is_refusal(error)),
        );
    }
    let has_result = has_ended || output.error.is_some();
    output.error = output.error.or_else(|| {
        if has_ended {
            denied(denied_tools)
        } else {
            Some(RunError::NoResult)
        }
    });
    (has_result || output.session.is_some()).then_some(output)
}

fn shows_sandbox(output: &str) -> bool {
    [
        "Read-only file system",
        "Operation not permitted",
        "Could not resolve host",
    ]
    .iter()
    .any(|words| output.contains(words))
}

fn is_refusal(error: &str) -> bool {
    [
        "patch rejected",
        "reject command",
        "approval request failed",
    ]
    .iter()
    .any(|words| error.contains(words))
}

/// Reads the file in which Codex keeps the conversation with this id.
pub fn transcript(session: &str) -> Option<String> {
    let home = dir_or_in_home("CODEX_HOME", ".codex").ok()?;
    let pattern = format!(
        "{}/sessions/*/*/*/rollout-*-{}.jsonl",
        glob::Pattern::escape(home.to_str()?),
        glob::Pattern::escape(session)
    );
    files::read_text(&glob::glob(&pattern).ok()?.flatten().last()?).ok()?
}

/// Returns the calls that were denied in the last turn of a transcript.
fn denials_in(transcript: &str) -> Vec<String> {
    let mut calls = HashMap::new();
    let mut denials = Vec::new();
    for line in transcript
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
    {
        let field = |name: &str| line["payload"][name].as_str().unwrap_or_default();
        let item = &line["payload"]["item"];
        // A model that calls its tools from a script gets a list of texts.
        let mut texts = line["payload"]["output"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|part| part["text"].as_str());
        if texts.any(|text| {
            is_refusal(text) || (shows_sandbox(text) && !text.contains("\"exit_code\":0"))
        }) {
            denials.extend(calls.remove(field("call_id")));
        }
        let output = field("output");
        let (heading, printed) = output.split_once("\nOutput:").unwrap_or((output, ""));
        match field("type") {
            "task_started" => denials.clear(),
            "item_completed"
                if item["type"] == "CommandExecution"
                    && item["status"] != "completed"
                    && item["aggregated_output"]
                        .as_str()
                        .is_some_and(shows_sandbox) =>
            {
                denials.extend(
                    item["command"]
                        .as_array()
                        .and_then(|words| words.last()?.as_str())
                        .map(str::to_owned),
                )
            }
            "function_call" | "custom_tool_call" => {
                let arguments: Value = serde_json::from_str(field("arguments")).unwrap_or_default();
                calls.insert(
                    field("call_id").to_owned(),
                    arguments["cmd"]
                        .as_str()
                        .unwrap_or(field(if field("name") == "exec" {
                            "input"
                        } else {
                            "name"
                        }))
                        .to_owned(),
                );
            }
            _ if !output.starts_with(['{', '['])
                && (is_refusal(heading.lines().next().unwrap_or_default())
                    || (shows_sandbox(printed) && !heading.contains("with code 0"))) =>
            {
                denials.extend(calls.remove(field("call_id")))
            }
            _ => {}
        }
    }
    denials
}

//! Reads the output of Codex, which prints an event on each line.

use serde::Deserialize;

use super::{ReportedError, RunOutput, denied, resume};
use crate::runs::RunError;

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
    status: String,
    error: Option<ReportedError>,
}

impl Item {
    /// Codex cancels a tool that needs approval, and goes on.
    fn was_denied(&self) -> bool {
        let was_cancelled = self.error.as_ref().is_some_and(|error| {
            ["cancelled", "approval", "rejected"]
                .iter()
                .any(|word| error.message.contains(word))
        });
        was_cancelled || self.status == "declined"
    }
}

/// Returns `None` if the output does not show that the turn has ended.
pub fn read(stdout: &str) -> Option<RunOutput> {
    let mut output = RunOutput::default();
    let mut denied_tools = Vec::new();
    let mut has_ended = false;
    let events = stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<Event>(line).ok());
    for event in events {
        let item = event.item;
        match event.kind.as_str() {
            "thread.started" => output.resume = resume(["codex", "resume"], event.thread_id),
            "item.completed" if item.kind == "agent_message" => output.result = item.text,
            "item.completed" if item.was_denied() => {
                denied_tools.push(item.tool.unwrap_or(item.kind));
            }
            "turn.completed" => has_ended = true,
            "turn.failed" => {
                output.error = Some(RunError::Reported(event.error.unwrap_or_default().message));
            }
            _ => {}
        }
    }
    output.error = output.error.or_else(|| denied(denied_tools));
    (has_ended || output.error.is_some()).then_some(output)
}

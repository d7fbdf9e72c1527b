//! Reads the output of Gemini CLI. It prints one object, which for an error is at the end of
//! stderr.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{ReportedError, RunOutput, denied, values_from_end};
use crate::features::runs::RunError;

/// The tools that need no approval.
const ALWAYS_OFFERED: [&str; 10] = [
    "enter_plan_mode",
    "glob",
    "google_web_search",
    "grep_search",
    "invoke_agent",
    "list_directory",
    "list_mcp_resources",
    "read_file",
    "read_mcp_resource",
    "update_topic",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    session_id: Option<String>,
    response: Option<String>,
    error: Option<ReportedError>,
    stats: Stats,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stats {
    tools: Tools,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tools {
    by_name: BTreeMap<String, Calls>,
}

/// The counts of the calls of one tool.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Calls {
    success: u32,
    fail: u32,
    decisions: BTreeMap<String, u32>,
}

impl Calls {
    /// Whether these calls were denied. Gemini CLI does not offer tools that need approval, so
    /// calling one fails without a decision, as does calling any tool with bad arguments.
    fn were_denied(&self, tool: &str) -> bool {
        let is_offered = ALWAYS_OFFERED.contains(&tool) || tool.starts_with("mcp_tickler");
        let has_no_decision = self.decisions.values().all(|&count| count == 0);
        let was_never_accepted = self.fail > 0 && self.success == 0 && has_no_decision;
        let was_rejected = self.decisions.get("reject").is_some_and(|&count| count > 0);
        (was_never_accepted && !is_offered) || was_rejected
    }
}

/// Returns `None` if the text holds neither a response nor an error.
pub fn read(text: &str) -> Option<RunOutput> {
    let message = values_from_end::<Message>(text)
        .find(|message| message.response.is_some() || message.error.is_some())?;
    let tools = message.stats.tools.by_name.into_iter();
    let denied_tools = tools
        .filter(|(name, calls)| calls.were_denied(name))
        .map(|(name, _)| name);
    let reported = message.error.map(|error| RunError::Reported(error.message));
    Some(RunOutput {
        commands: Vec::new(),
        files: Vec::new(),
        result: message.response,
        error: reported.or_else(|| denied(denied_tools.collect())),
        cost: None,
        session: message.session_id,
        deferred: None,
    })
}

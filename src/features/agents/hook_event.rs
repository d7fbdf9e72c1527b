//! What Claude Code, Codex, Gemini CLI and Cursor give to a hook, and what they accept from it.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::messages::HookText;
use crate::features::runs::ToolCall;
use crate::util::error::{Error, Result};
use crate::util::files;
use crate::util::text::quote;

/// Cursor's name for the start of a conversation. It wants its own form of output.
const CURSOR_START: &str = "sessionStart";
const GEMINI_PROMPT: &str = "BeforeAgent";

/// The points in a conversation at which a hook runs.
#[derive(Clone, Copy, PartialEq)]
pub enum EventKind {
    /// The conversation has started, or was resumed, cleared or compacted.
    Start,
    Prompt,
    /// The model's turn has ended.
    Stop,
    /// The conversation has ended.
    End,
    /// An error has stopped the model's turn.
    Failure,
    /// The agent is about to call a tool.
    ToolCall,
    /// The agent wants to make a call that it is not allowed.
    Permission,
}

/// A job in Claude Code's own scheduler.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ScheduledJob {
    pub id: String,
    pub schedule: String,
    pub prompt: String,
    recurring: bool,
    #[serde(rename = "loop")]
    is_loop: bool,
    /// Milliseconds, which are not always whole.
    next_fire_at: Option<f64>,
}

impl ScheduledJob {
    pub fn fires_at(&self) -> Option<jiff::Timestamp> {
        jiff::Timestamp::from_millisecond(self.next_fire_at? as i64).ok()
    }
}

pub struct HookEvent {
    pub kind: EventKind,
    input: Input,
}

#[derive(Deserialize)]
struct Input {
    hook_event_name: String,
    session_id: Option<String>,
    conversation_id: Option<String>,
    agent_id: Option<String>,
    /// Why the conversation started.
    source: Option<String>,
    /// Why the conversation ended. This and the next two fields accept any JSON, so that a client
    /// that gives them another type still gets its reminders.
    reason: Option<Value>,
    prompt: Option<Value>,
    session_crons: Option<Value>,
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    transcript_path: Option<PathBuf>,
    error: Option<Value>,
    last_assistant_message: Option<Value>,
    tool_name: Option<String>,
    tool_use_id: Option<Value>,
    tool_input: Option<Value>,
}

impl HookEvent {
    /// Reads the event from stdin. The end of a turn is accepted only with `accepts_stop`.
    pub fn read(accepts_stop: bool) -> Result<Self> {
        if io::stdin().is_terminal() {
            return Err(hook_input(HookInputError::Terminal));
        }
        let text = files::read_stdin_text()?;
        let input: Input = serde_json::from_str(&text)
            .map_err(|error| hook_input(HookInputError::Unreadable(error.to_string())))?;
        let kind = match input.hook_event_name.as_str() {
            "SessionStart" | CURSOR_START => EventKind::Start,
            "UserPromptSubmit" | GEMINI_PROMPT => EventKind::Prompt,
            "Stop" | "AfterAgent" if accepts_stop => EventKind::Stop,
            "SessionEnd" => EventKind::End,
            "StopFailure" => EventKind::Failure,
            "PreToolUse" => EventKind::ToolCall,
            "PermissionRequest" => EventKind::Permission,
            _ => {
                return Err(hook_input(HookInputError::UnknownEvent(
                    input.hook_event_name,
                )));
            }
        };
        Ok(Self { kind, input })
    }

    /// Whether the event is a subagent's, and not that of the conversation which the user sees.
    pub fn is_from_subagent(&self) -> bool {
        self.input
            .agent_id
            .as_ref()
            .is_some_and(|id| !id.is_empty())
    }

    pub fn is_from_cursor(&self) -> bool {
        self.input.conversation_id.is_some()
    }

    /// Whether the call has an id, as one that a real model made does.
    pub fn has_call_id(&self) -> bool {
        self.input.tool_use_id.is_some()
    }

    /// Whether the conversation starts because the user cleared it.
    pub fn is_after_clear(&self) -> bool {
        self.kind == EventKind::Start && self.input.source.as_deref() == Some("clear")
    }

    /// Whether a conversation starts that is not merely going on after a compaction.
    pub fn is_new_start(&self) -> bool {
        self.kind == EventKind::Start && self.input.source.as_deref() != Some("compact")
    }

    /// Whether an earlier conversation is taken up again.
    pub fn is_resume(&self) -> bool {
        self.input.source.as_deref() == Some("resume")
    }

    /// Returns what the client has said of a usage limit, if one has stopped the turn.
    pub fn limit_message(&self) -> Option<&str> {
        let is_limit = self.kind == EventKind::Failure
            && self
                .input
                .error
                .as_ref()
                .is_some_and(|error| error == "rate_limit");
        is_limit.then(|| {
            self.input
                .last_assistant_message
                .as_ref()
                .and_then(Value::as_str)
                .unwrap_or_default()
        })
    }

    /// Returns the file in which the client keeps the conversation.
    pub fn transcript(&self) -> Option<&Path> {
        self.input.transcript_path.as_deref()
    }

    pub fn call(&self) -> Option<ToolCall> {
        Some(ToolCall {
            tool_name: self.input.tool_name.clone()?,
            tool_input: self.input.tool_input.as_ref()?.as_object()?.clone(),
        })
    }

    /// Returns the JSON that holds a call back, and tells the model why.
    pub fn holding_back(text: HookText) -> Value {
        json!({ "systemMessage": text.for_person, "hookSpecificOutput": { "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": text.for_model } })
    }

    /// Returns the JSON that allows a run's call, or else ends the run before it.
    pub fn permission(is_allowed: bool) -> Value {
        let decision = if is_allowed {
            json!({ "behavior": "allow" })
        } else {
            json!({ "behavior": "deny", "message": "The user is being asked.", "interrupt": true })
        };
        json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } })
    }

    /// Whether the conversation is a copy of another, as when one is moved to the background.
    pub fn is_fork(&self) -> bool {
        self.kind == EventKind::Start && self.input.source.as_deref() == Some("fork")
    }

    /// Whether the conversation ends because the user cleared it.
    pub fn is_ended_by_clear(&self) -> bool {
        self.input
            .reason
            .as_ref()
            .is_some_and(|reason| reason == "clear")
    }

    /// Whether the user has left the conversation on purpose. Claude Code first asks whether to
    /// stop its jobs or to move them to the background, and the event is the same for both.
    pub fn is_ended_by_exit(&self) -> bool {
        self.input
            .reason
            .as_ref()
            .is_some_and(|reason| reason == "prompt_input_exit")
    }

    pub fn prompt(&self) -> Option<&str> {
        self.input.prompt.as_ref()?.as_str()
    }

    /// Returns the jobs that are to fire once, if the event lists the conversation's jobs and they
    /// can be read.
    pub fn one_off_jobs(&self) -> Option<Vec<ScheduledJob>> {
        let mut jobs = Vec::<ScheduledJob>::deserialize(self.input.session_crons.as_ref()?).ok()?;
        jobs.retain(|job| !job.recurring && !job.is_loop);
        Some(jobs)
    }

    pub fn is_gemini_prompt(&self) -> bool {
        self.input.hook_event_name == GEMINI_PROMPT
    }

    pub fn session_id(&self) -> Option<&str> {
        self.input
            .session_id
            .as_deref()
            .or(self.input.conversation_id.as_deref())
    }

    /// Returns the directory that the agent works in.
    pub fn dir(&self) -> Option<&PathBuf> {
        self.input
            .workspace_roots
            .iter()
            .flatten()
            .next()
            .or(self.input.cwd.as_ref())
    }

    /// Returns the JSON that makes the client pass `text` on, unless there is nothing to pass on.
    pub fn output(&self, text: HookText) -> Option<Value> {
        if text.for_model.is_empty() || !matches!(self.kind, EventKind::Start | EventKind::Prompt) {
            return None;
        }
        let name = &self.input.hook_event_name;
        if name == CURSOR_START {
            return Some(json!({ "additional_context": text.for_model }));
        }
        let mut output = json!({});
        output["hookSpecificOutput"] =
            json!({ "hookEventName": name, "additionalContext": text.for_model });
        if let Some(line) = text.for_person {
            output["systemMessage"] = line.into();
        }
        Some(output)
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum HookInputError {
    #[error("stdin is a terminal")]
    Terminal,
    #[error("{0}")]
    Unreadable(String),
    #[error("unknown event {}", quote(.0))]
    UnknownEvent(String),
}

#[derive(Debug, thiserror::Error)]
#[error("cannot read the hook's input: {0}\nhint: the hook expects a client's JSON on stdin")]
struct UnusableInput(HookInputError);

fn hook_input(error: HookInputError) -> Error {
    Error::broken(UnusableInput(error))
}

//! What Claude Code, Codex, Gemini CLI and Cursor hand to a hook.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use serde::Deserialize;

use crate::support::error::Parsed;
use crate::support::files;
use crate::support::text::quote;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Moment {
    #[default]
    Start,
    Prompt,
    Stop,
}

#[derive(Deserialize)]
pub struct Event {
    pub hook_event_name: String,
    #[serde(skip)]
    pub moment: Moment,
    session_id: Option<String>,
    conversation_id: Option<String>,
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
}

impl Event {
    pub fn read(takes_stop: bool) -> Parsed<Self> {
        let unreadable = |cause: String| {
            format!("cannot read the hook's input: {cause}. It takes a client's JSON on stdin")
        };
        if io::stdin().is_terminal() {
            return Err(unreadable("stdin is a terminal".to_owned()));
        }
        let mut input = Vec::new();
        io::stdin()
            .take(files::LARGEST)
            .read_to_end(&mut input)
            .map_err(|error| unreadable(error.to_string()))?;
        let event: Self = serde_json::from_slice(files::without_bom(&input))
            .map_err(|error| unreadable(error.to_string()))?;
        let moment = match event.hook_event_name.as_str() {
            "SessionStart" | "sessionStart" => Moment::Start,
            "UserPromptSubmit" | "BeforeAgent" => Moment::Prompt,
            "Stop" | "AfterAgent" if takes_stop => Moment::Stop,
            other => {
                return Err(unreadable(format!(
                    "{} is neither a conversation's start nor a prompt",
                    quote(other)
                )));
            }
        };
        Ok(Self { moment, ..event })
    }

    pub fn is_cursors(&self) -> bool {
        self.hook_event_name == "sessionStart"
    }

    pub fn session(&self) -> Option<&str> {
        self.session_id.as_deref().or(self.conversation_id.as_deref())
    }

    pub fn folder(&self) -> Option<PathBuf> {
        self.workspace_roots.iter().flatten().chain(&self.cwd).next().cloned()
    }
}

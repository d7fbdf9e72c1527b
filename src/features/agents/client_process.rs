//! The process of the client that has started a hook.

use crate::util::env::text_variable;
use crate::util::platform;

/// A client's process, as it was when the hook started.
pub struct ClientProcess {
    id: Option<u32>,
    mark: Option<String>,
    mode: Mode,
}

/// How many prompts the client takes, and from whom.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Interactive,
    /// A program sends prompts for as long as it keeps the input open.
    Streaming,
    /// It ends after one prompt, and would first wait for the hook.
    OnePrompt,
}

impl ClientProcess {
    /// Finds Claude Code, which names its process. A client that merely reads its hooks does not.
    pub fn claude_code() -> Option<Self> {
        let id = text_variable("CLAUDE_PID")?.parse().ok()?;
        let line = platform::command_line(id)
            .unwrap_or_default()
            .replace('=', " ");
        // A nested client inherits the entry point of an editor, so its arguments count too.
        let is_scripted = text_variable("CLAUDE_CODE_ENTRYPOINT")
            .is_some_and(|name| name.starts_with("sdk-"))
            || line
                .split(' ')
                .any(|word| word == "-p" || word == "--print");
        let mode = match (is_scripted, line.contains("--input-format stream-json")) {
            (false, _) => Mode::Interactive,
            (true, true) => Mode::Streaming,
            (true, false) => Mode::OnePrompt,
        };
        Some(Self {
            id: Some(id),
            mark: platform::start_mark(id),
            mode,
        })
    }

    /// Takes the parent of this process for the client.
    pub fn parent() -> Self {
        let id = platform::parent_id();
        Self {
            id,
            mark: id.and_then(platform::start_mark),
            mode: Mode::Interactive,
        }
    }

    /// Whether the client takes more than one prompt.
    pub fn can_be_woken(&self) -> bool {
        self.mode != Mode::OnePrompt
    }

    /// Whether the hook should keep waiting. If a script's state cannot be observed, `expects_wake`
    /// decides.
    pub fn is_worth_waiting_for(&self, expects_wake: impl FnOnce() -> bool) -> bool {
        !self
            .id
            .is_some_and(|id| platform::has_ended(id, self.mark.as_deref()))
            && (self.mode == Mode::Interactive
                || self
                    .id
                    .and_then(platform::has_closed_input)
                    .map_or_else(expects_wake, |is_closed| !is_closed))
    }
}

//! What a run asks the user before it ends, and what the user answers.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The members of a shell call's input that do not change what it does.
const HARMLESS: [&str; 2] = ["description", "timeout"];
const QUESTION_TOOL: &str = "AskUserQuestion";

/// One call of an agent's tool, with the names that Claude Code gives its parts.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct ToolCall {
    #[serde(alias = "name")]
    pub tool_name: String,
    #[serde(alias = "input")]
    pub tool_input: Map<String, Value>,
}

impl ToolCall {
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.tool_name == other.tool_name && self.substance() == other.substance()
    }

    /// Returns all that the call does, for a person to judge: a command as it is, and anything else
    /// as JSON.
    pub fn in_words(&self) -> String {
        let input = self.substance();
        match input.get("command").and_then(Value::as_str) {
            Some(command) if input.len() == 1 => format!("{}: {command}", self.tool_name),
            _ if input.is_empty() => self.tool_name.clone(),
            _ => format!("{}: {}", self.tool_name, Value::Object(input)),
        }
    }

    fn substance(&self) -> Map<String, Value> {
        let mut input = self.tool_input.clone();
        input.retain(|name, _| self.tool_name != "Bash" || !HARMLESS.contains(&name.as_str()));
        input
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Question {
    /// The question, or the call in words.
    pub text: String,
    /// The call that it asks to make, if that is what it asks.
    pub call: Option<ToolCall>,
}

impl From<ToolCall> for Question {
    fn from(call: ToolCall) -> Self {
        let asked = call
            .tool_input
            .get("questions")
            .and_then(Value::as_array)
            .filter(|_| call.tool_name == QUESTION_TOOL);
        let Some(asked) = asked else {
            return Self {
                text: call.in_words(),
                call: Some(call),
            };
        };
        let in_words = |question: &Value| {
            let options = question["options"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|option| option["label"].as_str());
            question["question"]
                .as_str()
                .into_iter()
                .chain(options)
                .collect::<Vec<_>>()
                .join("\n- ")
        };
        Self {
            text: asked.iter().map(in_words).collect::<Vec<_>>().join("\n"),
            call: None,
        }
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Allow,
    /// The call is allowed in every run of its series.
    Always,
    Deny,
    /// An answer in words, which allows no call.
    Text(String),
}

impl Decision {
    pub fn allows(&self) -> bool {
        matches!(self, Self::Allow | Self::Always)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Exchange {
    pub question: Question,
    pub decision: Decision,
}

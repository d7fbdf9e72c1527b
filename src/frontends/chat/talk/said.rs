//! The interpreter's answer.

use std::fmt::{self, Formatter};

use serde::Serialize;
use serde_json::{Value, json};

use super::memory::Offer;
use crate::render::chat::ListForm;
use crate::render::{CommandResult, ExitStatus, Reply, Text};
use crate::time::Clock;
use crate::util::text::one_line;

/// The result of `say`. The reply's ticklers are those that were changed or asked about.
pub struct Said {
    pub kind: Kind,
    /// The answer, in whole sentences.
    pub text: String,
    pub offer: Option<Offer>,
    /// Whether the sentence has added a tickler.
    pub has_added: bool,
}

/// What kind of answer was given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Changed,
    /// The reply's ticklers answer a question.
    Listed,
    Help,
    /// The sentence asked for nothing.
    Acknowledged,
    /// No tickler is what the sentence speaks of.
    NotFound,
    /// The sentence may mean several things, so nothing was changed.
    InDoubt,
}

impl Said {
    /// Gives the reply of a command these words.
    pub(super) fn from_reply<T>(reply: Reply<T>, kind: Kind, text: String) -> Reply<Self> {
        reply.with_result(Self {
            kind,
            text,
            offer: None,
            has_added: false,
        })
    }

    /// Returns the label of each choice.
    pub fn choices(&self) -> Vec<&str> {
        self.offer
            .iter()
            .flat_map(|offer| &offer.choices)
            .map(|choice| choice.label.as_str())
            .collect()
    }
}

impl CommandResult for Said {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        for line in self.text.lines() {
            writeln!(out, "{}", one_line(line))?;
        }
        if self.kind == Kind::Listed {
            write!(
                out,
                "{}",
                super::words::numbered(&text.reply.ticklers, ListForm::Plain, &text.reply.clock)
            )?;
        }
        for (label, number) in self.choices().into_iter().zip(1..) {
            writeln!(out, "  {number}  {}", one_line(label))?;
        }
        if self.offer.is_some() {
            writeln!(out, "Say a number to choose.")?;
        }
        Ok(())
    }

    fn schedules(&self) -> bool {
        self.has_added
    }

    fn json(&self, _clock: &Clock) -> Value {
        let question = self.offer.as_ref().map(|offer| &offer.id);
        json!({ "said": { "kind": self.kind, "text": self.text, "choices": self.choices(), "question": question } })
    }

    fn exit_status(&self, _reply: &Reply) -> ExitStatus {
        match self.kind {
            Kind::Changed | Kind::Listed | Kind::Help | Kind::Acknowledged => ExitStatus::Success,
            Kind::NotFound => ExitStatus::Attention,
            Kind::InDoubt => ExitStatus::Error,
        }
    }
}

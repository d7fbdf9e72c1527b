//! What `doctor` found, beside what needs attention.

use std::fmt::Formatter;
use std::{fmt, fs};

use serde::Serialize;
use serde_json::{Value, json};

use super::Path;
use crate::render::text::write_lines;
use crate::render::{CommandResult, ExitStatus, Reply, Text};
use crate::time::Clock;
use crate::util::text::one_line;

/// The result of `doctor`. Whatever needs attention is in the reply's notices.
pub struct Examined(pub Vec<Finding>);

/// One line of the report.
#[derive(Serialize)]
pub struct Finding {
    pub label: &'static str,
    pub text: String,
}

impl Finding {
    /// Creates a line of the report.
    pub fn new(label: &'static str, text: String) -> Self {
        Self { label, text }
    }

    /// Says where a file is, and how large.
    pub fn file(label: &'static str, path: &Path) -> Self {
        let size = fs::metadata(path).map_or_else(
            |_| "none".to_owned(),
            |metadata| format!("{} bytes", metadata.len()),
        );
        Self::new(label, format!("{} ({size})", path.display()))
    }
}

impl CommandResult for Examined {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        write_lines(out, &self.0, |finding| {
            format!("{}: {}", finding.label, one_line(&finding.text))
        })?;
        match text.reply.notes(text.medium).len() {
            0 => writeln!(out, "Nothing needs attention."),
            count => writeln!(
                out,
                "{}",
                text.counted(count, "thing(s) [needs|need] attention.")
            ),
        }
    }

    fn write_notes(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        text.write_notes_as(out, "Problem: ")
    }

    fn json(&self, _clock: &Clock) -> Value {
        json!({ "findings": self.0 })
    }

    fn exit_status(&self, reply: &Reply) -> ExitStatus {
        ExitStatus::attention_if(!reply.notices.is_empty())
    }
}

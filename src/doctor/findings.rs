//! What `doctor` found, beside what needs attention.

use std::fmt::Formatter;
use std::{fmt, fs};

use serde::Serialize;
use serde_json::{Value, json};

use super::Path;
use crate::model::{Channel, Run};
use crate::render::text::write_lines;
use crate::render::{CommandResult, Reply, Text, Verdict};
use crate::runs::words::MAX_SUMMARY_CHARS;
use crate::support::text::{one_line, quote, shorten_chars};
use crate::time::Clock;

/// The result of `doctor`. Whatever needs attention is in the reply's notices.
pub struct Examined(pub Vec<Finding>);

/// One line of the report.
#[derive(Serialize)]
pub struct Finding {
    pub label: &'static str,
    pub text: String,
}

impl Finding {
    /// Makes a line of the report.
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
            count => writeln!(out, "{count} thing(s) need attention."),
        }
    }

    fn write_notes(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        text.write_notes(out, "Problem: ")
    }

    fn json(&self, _clock: &Clock) -> Value {
        json!({ "findings": self.0 })
    }

    fn verdict(&self, reply: &Reply) -> Verdict {
        Verdict::answer_if(!reply.notices.is_empty())
    }
}

/// How a `run:` channel is doing.
pub struct RunChannelState {
    pub channel: Channel,
    /// Where its reports go, unless they wait for a check.
    pub report: Option<Channel>,
    /// Whether a `deliver` has been there lately to start its runs.
    pub has_starter: bool,
    pub last_failure: Option<Box<Run>>,
}

impl RunChannelState {
    /// Returns the state as one line.
    pub fn words(&self, clock: &Clock) -> String {
        let report = self.report.as_ref().map_or("the next check", Channel::name);
        let starter = if self.has_starter {
            "`tickler deliver` is there to start its runs"
        } else {
            "no `tickler deliver` has run lately to start its runs"
        };
        let failure = self.last_failure.as_ref().map(|run| {
            let cause = shorten_chars(
                run.cause.as_deref().unwrap_or("its outcome is unknown"),
                MAX_SUMMARY_CHARS,
            );
            format!(
                "; last failure: {} on {}, {cause}",
                quote(&run.title),
                clock.local.show(run.started_at)
            )
        });
        format!(
            "{}, reports to {report}; {starter}{}",
            self.channel,
            failure.unwrap_or_default()
        )
    }
}

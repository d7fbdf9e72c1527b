//! The results of `deliver`.

use std::fmt;
use std::fmt::Formatter;

use serde_json::Value;

use crate::features::runs;
use crate::features::runs::Run;
use crate::model::{Channel, Tickler};
use crate::render::text::{full_name, write_lines};
use crate::render::{CommandResult, ExitStatus, Reply, Text};
use crate::time::Clock;
use crate::util::text::one_line;

/// The result of a pass. The reply's ticklers are those that were sent.
#[derive(Default)]
pub struct Delivered {
    pub unsent: usize,
    /// The store or the config is the cause, and not a service.
    pub is_broken: bool,
    /// Another `deliver` is at work.
    pub is_left_to_another: bool,
    /// The runs that have ended.
    pub runs: Vec<Run>,
}

impl CommandResult for Delivered {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        let sent = &text.reply.ticklers;
        if !sent.is_empty() || self.unsent > 0 || self.is_broken {
            write_lines(out, sent, sent_line)?;
            writeln!(out, "{} sent, {} unsent.", sent.len(), self.unsent)?;
        } else if self.runs.is_empty() && !self.is_left_to_another {
            writeln!(out, "Nothing to send.")?;
        }
        runs::report::write_all(out, &self.runs, false, &text.reply.clock)
    }

    fn json(&self, _clock: &Clock) -> Value {
        if self.runs.is_empty() {
            Value::Null
        } else {
            runs::report::json(&self.runs)
        }
    }

    fn exit_status(&self, _reply: &Reply) -> ExitStatus {
        if self.is_broken {
            return ExitStatus::Error;
        }
        ExitStatus::attention_if(
            self.unsent > 0 || self.runs.iter().any(|run| run.outcome().is_failure()),
        )
    }
}

pub fn sent_line(tickler: &Tickler) -> String {
    format!(
        "Sent {} to {}",
        full_name(&tickler.content.title, &tickler.id),
        one_line(tickler.channel().name())
    )
}

pub struct Tested {
    pub channel: Channel,
    pub was_sent: bool,
}

impl CommandResult for Tested {
    fn write(&self, out: &mut Formatter, _text: &Text) -> fmt::Result {
        let opening = if self.was_sent {
            "Sent a test message to"
        } else {
            "No test message reached"
        };
        writeln!(out, "{opening} {}.", one_line(self.channel.name()))
    }

    fn exit_status(&self, _reply: &Reply) -> ExitStatus {
        ExitStatus::attention_if(!self.was_sent)
    }
}

//! Picks a reply's form, and prints it.

use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};

use crate::ops::Reply;
use crate::render::json;
use crate::render::terminal::Terminal;
use crate::render::text::{self, Text};
use crate::support::error::Result;
use crate::support::stdio::{self, Sink};
use crate::support::text::one_line;

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// A table at a terminal, and text in a pipe.
    Table,
    Json,
    Poller,
}

impl Output {
    pub fn show(self, reply: &Reply) -> Result<()> {
        stdio::print(|out| match self {
            Self::Json => stdio::json_line(out, &json::reply(reply)),
            Self::Poller => {
                stdio::json_line(out, &reply.ticklers.iter().map(json::poll_item).collect::<Vec<_>>())
            }
            Self::Table => self.write_text(out, reply),
        })?;
        reply.faults.iter().for_each(|fault| stdio::warn(fault));
        Ok(())
    }

    fn write_text(self, out: &mut Sink, reply: &Reply) -> io::Result<()> {
        let stdout = io::stdout();
        let is_terminal = stdout.is_terminal();
        if is_terminal {
            let width = terminal_size::terminal_size_of(&stdout).map_or(80, |(width, _)| width.0.into());
            // Asking also turns escapes on in a Windows console.
            let has_colour = AutoStream::auto(io::stdout()).current_choice() == ColorChoice::AlwaysAnsi;
            if let Some(table) = Terminal::of(reply, width, has_colour) {
                return write!(out, "{table}");
            }
        }
        let with_faults = !(is_terminal && io::stderr().is_terminal());
        write!(out, "{}", Text { reply, created: "Created", with_faults })
    }

    /// A step of something that takes a while.
    pub fn say(self, line: &str) {
        let _ = stdio::print(|out| match self {
            Self::Json => stdio::json_line(out, &serde_json::json!({ "notes": [line] })),
            _ => writeln!(out, "{}", one_line(line)),
        });
    }

    /// What `deliver --watch` has done. It carries on even if nobody reads its log.
    pub fn log(self, reply: &Reply) {
        let _ = stdio::print(|out| match self {
            Self::Json => stdio::json_line(out, &json::reply(reply)),
            _ => reply.ticklers.iter().try_for_each(|tickler| writeln!(out, "{}", text::sent_line(tickler))),
        });
        reply.all_notes().for_each(stdio::warn);
    }
}

/// One line that rewrites itself, for a person who is waiting.
pub fn progress(done: usize, total: usize) {
    if total > 20 && io::stderr().is_terminal() {
        let line = if done < total { format!("Sending {done} of {total}") } else { " ".repeat(30) };
        let _ = write!(io::stderr(), "{line}\r");
    }
}

//! Picks the form of a reply, and prints it.

use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use serde_json::json;

use crate::features::delivery::{Delivered, sent_line};
use crate::features::runs;
use crate::render::json::{self, PollItem};
use crate::render::terminal::TicklerTable;
use crate::render::text::Text;
use crate::render::{Medium, Reply};
use crate::store::Catalog;
use crate::util::error::Result;
use crate::util::stdio::{self, Sink};
use crate::util::text::one_line;

const DEFAULT_WIDTH: usize = 80;

/// A sync with no more uploads than this is over before its progress could be read.
const FEW_UPLOADS: usize = 20;

/// The form in which replies are printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// Text for a person.
    Terminal,
    /// Text that a script may read.
    Pipe,
    Json,
    /// The array that `check --notify-due` prints.
    Poller,
}

impl Output {
    /// Prints a reply on stdout, and its warnings on stderr too.
    pub fn show(self, reply: &Reply) -> Result<()> {
        stdio::print(|out| match self {
            Self::Terminal => write_for_person(out, reply),
            Self::Pipe => write!(out, "{}", Text::new(reply, Medium::Pipe)),
            Self::Json => stdio::json_line(out, &json::reply(reply)),
            Self::Poller => {
                let items: Vec<PollItem> = reply.ticklers.iter().map(PollItem::from).collect();
                stdio::json_line(out, &items)
            }
        })?;
        for warning in &reply.warnings {
            stdio::warn(&warning.text);
        }
        reply
            .result
            .catalog()
            .map_or(Ok(()), Catalog::ensure_complete)
    }

    /// Prints a line of `setup`, which goes on even if nobody reads it.
    pub fn show_progress(self, line: &str) {
        let _ = stdio::print(|out| match self {
            Self::Json => stdio::json_line(out, &json!({ "notes": [line] })),
            _ => writeln!(out, "{}", one_line(line)),
        });
    }

    /// Prints what `deliver --watch` has done, which goes on even if nobody reads it.
    pub fn log(self, reply: &Reply<Delivered>) {
        let _ = stdio::print(|out| {
            if self == Self::Json {
                return stdio::json_line(out, &json::reply(reply));
            }
            for tickler in &reply.ticklers {
                writeln!(out, "{}", sent_line(tickler))?;
            }
            for run in &reply.result.runs {
                writeln!(out, "{}", runs::report::line(run, &reply.clock))?;
            }
            Ok(())
        });
        for warning in &reply.warnings {
            stdio::warn(&warning.text);
        }
    }
}

fn write_for_person(out: &mut Sink, reply: &Reply) -> io::Result<()> {
    let stdout = io::stdout();
    let width =
        terminal_size::terminal_size_of(&stdout).map_or(DEFAULT_WIDTH, |(width, _)| width.0.into());
    // Asking this also turns escape codes on in a Windows console.
    let has_colour = AutoStream::auto(stdout).current_choice() == ColorChoice::AlwaysAnsi;
    match TicklerTable::for_terminal(reply, width, has_colour) {
        Some(table) => write!(out, "{table}"),
        None => write!(
            out,
            "{}",
            Text {
                reply,
                medium: Medium::Terminal,
                with_warnings: !io::stderr().is_terminal()
            }
        ),
    }
}

/// Prints one line that rewrites itself, for a person who is waiting for a sync.
pub fn show_upload_progress(done: usize, total: usize) {
    if total > FEW_UPLOADS && io::stderr().is_terminal() {
        let line = if done < total {
            format!("Sending {done} of {total}")
        } else {
            String::new()
        };
        let _ = write!(io::stderr(), "{line:30}\r");
    }
}

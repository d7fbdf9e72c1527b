//! A reply as plain text, and the lines that several commands' results have.

use std::fmt;
use std::fmt::{Display, Formatter};

use super::entry::Entry;
use super::relative::relative_due;
use super::tickler::due_for_person;
use super::{Reply, confirmation};
use crate::model::Tickler;
use crate::store::StoredInstant;
use crate::time::Clock;
use crate::util::text::{inflect, one_line};

#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    /// A script may read it, and relies on its form.
    Pipe,
    /// A person reads it, and no program depends on its form.
    Terminal,
    /// A model reads it, as the result of a tool.
    Tool,
}

/// Displays a reply with its notes.
pub struct Text<'a> {
    pub reply: &'a Reply,
    pub medium: Medium,
    /// False where the reader sees stderr too, which has the warnings.
    pub with_warnings: bool,
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.reply.result.write(out, self)?;
        self.reply.result.write_notes(out, self)
    }
}

impl<'a> Text<'a> {
    pub fn new(reply: &'a Reply, medium: Medium) -> Self {
        Self {
            reply,
            medium,
            with_warnings: true,
        }
    }

    /// Writes the notes. A person reads them as sentences of the reply, so there they have no label.
    pub fn write_notes(&self, out: &mut Formatter) -> fmt::Result {
        self.write_notes_as(out, if self.is_for_person() { "" } else { "Note: " })
    }

    pub fn is_for_person(&self) -> bool {
        self.medium == Medium::Terminal
    }

    /// Returns `count`, and `words` as [`inflect`] gives them to this reader.
    pub fn counted(&self, count: usize, words: &str) -> String {
        format!(
            "{count} {}",
            inflect(words, self.is_for_person().then_some(count))
        )
    }

    pub fn write_notes_as(&self, out: &mut Formatter, label: &str) -> fmt::Result {
        let notes = if self.with_warnings {
            self.reply.notes_and_warnings(self.medium)
        } else {
            self.reply.notes(self.medium)
        };

        write_lines(out, &notes, |note| format!("{label}{}", one_line(note)))
    }

    pub fn entry(&self, tickler: &'a Tickler) -> Entry<'a> {
        Entry {
            tickler,
            clock: &self.reply.clock,
            awaited: &self.reply.awaited,
            medium: self.medium,
        }
    }

    pub fn entries(&self) -> String {
        self.reply
            .ticklers
            .iter()
            .map(|tickler| self.entry(tickler).to_string())
            .collect()
    }

    /// Confirms each tickler that was just saved, with any successor.
    pub fn write_saved(&self, out: &mut Formatter, verb: &str) -> fmt::Result {
        if self.is_for_person() {
            return confirmation::write_saved(
                out,
                |tickler| format!("{verb} {}", tickler.label()),
                self.reply,
            );
        }
        // Only a finished tickler has a successor.
        for group in self
            .reply
            .ticklers
            .chunk_by(|earlier, _| !earlier.is_pending())
        {
            writeln!(out, "{verb}: {}", one_line(&group[0].id))?;
            self.entry(&group[0]).write_saved(out)?;
            self.write_successors(out, &group[1..])?;
        }
        Ok(())
    }

    pub fn write_successors(&self, out: &mut Formatter, successors: &'a [Tickler]) -> fmt::Result {
        if self.is_for_person() {
            return confirmation::write_successors(out, successors, &self.reply.clock);
        }
        for next in successors {
            writeln!(
                out,
                "Next occurrence: {}, due {}",
                next.id,
                StoredInstant::from(next.due())
            )?;
            writeln!(out, "  Due: {}", self.entry(next).due())?;
        }
        Ok(())
    }

    /// Names a tickler with its whole title, and for a program its whole id.
    pub fn name(&self, tickler: &Tickler) -> String {
        let id = if self.is_for_person() {
            tickler.id.short()
        } else {
            &tickler.id
        };
        full_name(&tickler.content.title, id)
    }
}

pub fn write_lines<T>(
    out: &mut Formatter,
    items: &[T],
    line: impl Fn(&T) -> String,
) -> fmt::Result {
    items
        .iter()
        .try_for_each(|item| writeln!(out, "{}", line(item)))
}

/// Returns the line for a tickler that is shown as coming. It has no `ID` label, so that no script
/// takes it for due.
pub fn coming_line(tickler: &Tickler, clock: &Clock) -> String {
    format!(
        "Coming: {}, due {} ({})",
        full_name(&tickler.content.title, tickler.id.short()),
        due_for_person(tickler, clock),
        relative_due(tickler, clock)
    )
}

/// Names a tickler with nothing cut.
pub fn full_name(title: &str, id: &str) -> String {
    format!("\"{}\" ({})", one_line(title), one_line(id))
}

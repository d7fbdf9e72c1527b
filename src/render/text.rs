//! Plain text, for pipes and for models. Scripts rely on the first lines and on the labels.

use std::fmt::{self, Display, Formatter};

use super::history;
use super::relative::relative;
use super::terminal::Terminal;
use crate::model::tickler::Tickler;
use crate::ops::{Outcome, Reply};
use crate::support::text::one_line;
use crate::time::{Clock, stamp};

pub struct Text<'a> {
    pub reply: &'a Reply,
    /// What `create` opens with: the Node program's CLI and its server differ in this.
    pub created: &'static str,
    /// False where the reader sees stderr too.
    pub with_faults: bool,
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.result(out)?;
        let faults = self.reply.faults.iter().filter(|_| self.with_faults);
        let label = if matches!(self.reply.outcome, Outcome::Examined { .. }) { "Problem" } else { "Note" };
        for note in self.reply.notes.iter().chain(faults) {
            writeln!(out, "{label}: {}", one_line(note))?;
        }
        match &self.reply.outcome {
            Outcome::Created { store } => writeln!(out, "Store: {}", one_line(&store.to_string_lossy())),
            _ => Ok(()),
        }
    }
}

impl Text<'_> {
    fn result(&self, out: &mut Formatter) -> fmt::Result {
        let Reply { clock, outcome, ticklers, total, .. } = self.reply;
        match (outcome, ticklers.split_first()) {
            (Outcome::Created { .. } | Outcome::Edited, Some((tickler, successor))) => {
                let verb = if *outcome == Outcome::Edited { "Edited" } else { self.created };
                writeln!(out, "{verb}: {}", one_line(&tickler.id))?;
                writeln!(out, "  Title: {}", heading(tickler))?;
                writeln!(out, "  Due: {} ({})", clock.local.show(tickler.due), relative(tickler.due, clock))?;
                particulars(out, tickler, clock)?;
                next_occurrence(out, successor, clock)
            }
            (Outcome::Completed, _) => ticklers.chunk_by(|_, next| next.is_pending()).try_for_each(|chain| {
                let verb = if chain[0].skipped { "Skipped" } else { "Marked complete" };
                writeln!(out, "{verb}: {}", named(&chain[0].title, &chain[0].id))?;
                next_occurrence(out, &chain[1..], clock)
            }),
            (Outcome::Claimed, Some((tickler, successor))) => {
                writeln!(out, "Claimed: {}", one_line(&tickler.id))?;
                next_occurrence(out, successor, clock)
            }
            (Outcome::Snoozed, None) => writeln!(out, "No pending tickler is due in that time."),
            (Outcome::Snoozed, _) => ticklers.iter().try_for_each(|tickler| {
                let (name, local) = (named(&tickler.title, &tickler.id), clock.local.show(tickler.due));
                writeln!(out, "Snoozed {name} until {local} ({})", stamp(tickler.due))
            }),
            (Outcome::Deleted(gone), _) => {
                gone.iter().try_for_each(|(id, title)| writeln!(out, "Deleted: {}", named(title, id)))
            }
            (Outcome::History(events), _) if events.is_empty() => writeln!(out, "No changes are recorded."),
            (Outcome::History(events), _) => {
                events.iter().try_for_each(|event| writeln!(out, "{}", history::line(event, clock)))
            }
            (Outcome::Undone(events), _) if events.is_empty() => {
                writeln!(out, "Undid the deletion of an unusable record.")
            }
            (Outcome::Undone(events), _) => events.iter().try_for_each(|event| {
                writeln!(out, "Undid {} of {}", one_line(&event.action), history::summary(event, clock))
            }),
            (Outcome::Synced { here, there, dry_run, .. }, _) => {
                writeln!(
                    out,
                    "{} Here: {here}. On the server: {there}.",
                    if *dry_run { "Would sync." } else { "Synced." }
                )
            }
            (Outcome::Merged { source, tally, dry_run }, _) => {
                writeln!(
                    out,
                    "{} {}: {tally}.",
                    if *dry_run { "Would merge" } else { "Merged" },
                    one_line(&source.to_string_lossy())
                )
            }
            (Outcome::Unclaimed { id }, _) => writeln!(out, "Not claimed: {}", one_line(id)),
            (Outcome::Checked { doubt: true }, _) => {
                writeln!(
                    out,
                    "Cannot tell whether anything is due: a record is unusable, or a conflict copy is unmerged."
                )
            }
            (Outcome::Checked { .. }, None) => writeln!(out, "No past-due ticklers."),
            (Outcome::Checked { .. }, _) => {
                writeln!(out, "{total} past-due tickler(s):\n{}", Entries(self.reply))
            }
            (Outcome::Agenda { days: 7 }, None) => {
                writeln!(out, "Nothing is overdue, or due in the coming week.")
            }
            (Outcome::Agenda { days }, None) => {
                writeln!(out, "Nothing is overdue, or due in the coming {days} day(s).")
            }
            (Outcome::Agenda { .. }, _) => write!(out, "{}", Terminal::unbounded(self.reply)),
            (Outcome::Imported { source, known, dry_run }, _) => {
                let verb = if *dry_run { "Would import" } else { "Imported" };
                let pending = ticklers.iter().filter(|tickler| tickler.is_pending()).count();
                let source = source.to_string_lossy();
                let source = one_line(&source);
                writeln!(
                    out,
                    "{verb} {total} tickler(s), {pending} pending, from {source}; {known} were here already."
                )
            }
            (Outcome::Delivered { unsent: 0, broken: false }, None) => writeln!(out, "Nothing to send."),
            (Outcome::Delivered { unsent, .. }, _) => {
                ticklers.iter().try_for_each(|tickler| writeln!(out, "{}", sent_line(tickler)))?;
                writeln!(out, "{total} sent, {unsent} unsent.")
            }
            (Outcome::Deferred, _) => Ok(()),
            (Outcome::Tested { channel, sent: true }, _) => {
                writeln!(out, "Sent a test message to {}.", one_line(channel))
            }
            (Outcome::Tested { channel, .. }, _) => {
                writeln!(out, "No test message reached {}.", one_line(channel))
            }
            (Outcome::Examined { findings }, _) => {
                findings.iter().try_for_each(|(label, text)| writeln!(out, "{label}: {}", one_line(text)))?;
                match self.reply.notes.len() {
                    0 => writeln!(out, "Nothing needs attention."),
                    count => writeln!(out, "{count} thing(s) need attention."),
                }
            }
            _ if *total == 0 => writeln!(out, "No ticklers found."),
            _ => writeln!(out, "{total} tickler(s):\n{}", Entries(self.reply)),
        }
    }
}

fn named(title: &str, id: &str) -> String {
    format!("\"{}\" ({})", one_line(title), one_line(id))
}

fn heading(tickler: &Tickler) -> String {
    match tickler.tags.as_slice() {
        [] => one_line(&tickler.title).into_owned(),
        tags => format!("{} [{}]", one_line(&tickler.title), one_line(&tags.join(", "))),
    }
}

fn next_occurrence(out: &mut Formatter, successor: &[Tickler], clock: &Clock) -> fmt::Result {
    successor.iter().try_for_each(|next| {
        writeln!(
            out,
            "Next occurrence: {}, due {}\n  Due: {}",
            next.id,
            stamp(next.due),
            clock.local.show(next.due)
        )
    })
}

/// Each tickler of a reply in full, after a blank line.
pub struct Entries<'a>(pub &'a Reply);

impl Display for Entries<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.0.ticklers.iter().try_for_each(|tickler| Entry(tickler, &self.0.clock).fmt(out))
    }
}

pub struct Entry<'a>(pub &'a Tickler, pub &'a Clock);

impl Display for Entry<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self(tickler, clock) = self;
        writeln!(out, "\n[{}] {}", tickler.status.name().to_uppercase(), heading(tickler))?;
        writeln!(out, "  ID: {}\n  Due: {}", one_line(&tickler.id), clock.local.show(tickler.due))?;
        let mut lines = tickler.body.lines().map(one_line);
        writeln!(out, "  Body: {}", lines.next().unwrap_or_default())?;
        // Marked, so that no line of a body can pass for a field or for another entry.
        lines.try_for_each(|line| writeln!(out, "    | {line}"))?;
        writeln!(out, "  Creator: {}", one_line(&tickler.creator))?;
        particulars(out, tickler, clock)?;
        for note in &tickler.log {
            writeln!(
                out,
                "  Log: {}: {}",
                clock.local.wall(note.at).strftime("%Y-%m-%d %H:%M"),
                one_line(&note.text)
            )?;
        }
        tickler
            .own_origin()
            .map_or(Ok(()), |origin| writeln!(out, "  Resume: {}", one_line(&origin.resume_command())))
    }
}

fn particulars(out: &mut Formatter, tickler: &Tickler, clock: &Clock) -> fmt::Result {
    let fields = [
        (
            if tickler.skipped { "Skipped" } else { "Completed" },
            tickler.completed_at.map(|done| clock.local.show(done.at())),
        ),
        ("Recur", tickler.series.as_ref().map(|series| series.describe(None))),
        ("For", tickler.led_slot(clock)),
        ("When", tickler.when.as_deref().map(str::to_owned)),
        ("Nag", tickler.nag_state()),
        ("Notify", tickler.notify.is_push().then(|| tickler.notify.to_string())),
        ("Project", tickler.project.as_deref().map(str::to_owned)),
        ("Key", tickler.key.as_deref().map(str::to_owned)),
    ];
    let mut present = fields.iter().filter_map(|(label, value)| Some((label, value.as_ref()?)));
    present.try_for_each(|(label, value)| writeln!(out, "  {label}: {}", one_line(value)))
}

/// What `watch` prints.
pub fn arrival_line(tickler: &Tickler, clock: &Clock) -> String {
    format!("Due: {} ({}), {}", heading(tickler), one_line(&tickler.id), clock.local.show(tickler.due))
}

pub fn sent_line(tickler: &Tickler) -> String {
    format!("Sent {} to {}", named(&tickler.title, &tickler.id), one_line(tickler.notify.name()))
}

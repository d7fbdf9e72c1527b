//! A reply as plain text, for pipes and for models. Scripts rely on its first lines and its labels.

use std::fmt::{self, Display, Formatter};

use super::errors::Audience;
use super::relative::relative;
use super::terminal::TicklerTable;
use super::tickler::{nag_state, resume_command, rule, slot_after_lead};
use super::worded::Worded;
use super::{history, repeat};
use crate::commands::{Finding, Reply, ReplyKind, Tally, TicklerCounts};
use crate::model::Tickler;
use crate::support::text::one_line;
use crate::time::{Clock, format_instant};

/// Displays a reply with its notes.
pub struct Text<'a> {
    pub worded: &'a Worded,
    pub audience: Audience,
    /// False where the reader sees stderr too, which has the faults.
    pub with_faults: bool,
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.write_result(out)?;
        let kind = &self.worded.reply.kind;
        let label = if matches!(kind, ReplyKind::Examined(_)) {
            "Problem"
        } else {
            "Note"
        };
        let faults: &[String] = if self.with_faults {
            &self.worded.faults
        } else {
            &[]
        };
        for note in self.worded.notes.iter().chain(faults) {
            writeln!(out, "{label}: {}", one_line(note))?;
        }
        if let ReplyKind::Created { store } = kind {
            writeln!(out, "Store: {}", one_line(&store.to_string_lossy()))?;
        }
        Ok(())
    }
}

impl Text<'_> {
    fn write_result(&self, out: &mut Formatter) -> fmt::Result {
        let reply = &self.worded.reply;
        let Reply {
            clock,
            ticklers,
            total,
            ..
        } = reply;
        match &reply.kind {
            // The Node program's server and its CLI differ in this word, and programs rely on both.
            ReplyKind::Created { .. } if self.audience == Audience::Mcp => {
                write_saved(out, "Created tickler", reply)
            }
            ReplyKind::Created { .. } => write_saved(out, "Created", reply),
            ReplyKind::Previewed => write_saved(out, "Would create", reply),
            ReplyKind::Edited => write_saved(out, "Edited", reply),
            ReplyKind::Completed => write_completed(out, reply),
            ReplyKind::Snoozed if ticklers.is_empty() => {
                writeln!(out, "No pending tickler is due in that time.")
            }
            ReplyKind::Snoozed => {
                write_lines(out, ticklers, |tickler| snoozed_line(tickler, clock))
            }
            ReplyKind::Deleted(labels) => write_lines(out, labels, |label| {
                format!("Deleted: {}", full_name(&label.title, &label.id))
            }),

            ReplyKind::Checked { is_in_doubt: true } => writeln!(
                out,
                "Cannot tell whether anything is due: a record is unusable, or a conflict copy is \
                 unmerged."
            ),
            ReplyKind::Checked { .. } if ticklers.is_empty() => {
                writeln!(out, "No past-due ticklers.")
            }
            ReplyKind::Checked { .. } => {
                writeln!(out, "{total} past-due tickler(s):\n{}", Entries(reply))
            }
            ReplyKind::Listed | ReplyKind::Shown if *total == 0 => {
                writeln!(out, "No ticklers found.")
            }
            ReplyKind::Listed | ReplyKind::Shown => {
                writeln!(out, "{total} tickler(s):\n{}", Entries(reply))
            }
            ReplyKind::Agenda { .. } if !ticklers.is_empty() => {
                TicklerTable::for_pipe(reply).fmt(out)
            }
            ReplyKind::Agenda { days: 7 } => {
                writeln!(out, "Nothing is overdue, or due in the coming week.")
            }
            ReplyKind::Agenda { days } => writeln!(
                out,
                "Nothing is overdue, or due in the coming {days} day(s)."
            ),

            ReplyKind::History(entries) if entries.is_empty() => {
                writeln!(out, "No changes are recorded.")
            }
            ReplyKind::History(entries) => {
                write_lines(out, entries, |entry| history::line(entry, clock))
            }
            ReplyKind::Undone(entries) if entries.is_empty() => {
                writeln!(out, "Undid the deletion of an unusable record.")
            }
            ReplyKind::Undone(entries) => write_lines(out, entries, |entry| {
                format!("Undid {}", history::undone(entry, clock))
            }),

            ReplyKind::Imported {
                source,
                already_here,
                dry_run,
            } => {
                let verb = if *dry_run { "Would import" } else { "Imported" };
                let pending = ticklers
                    .iter()
                    .filter(|tickler| tickler.is_pending())
                    .count();
                let source = source.to_string_lossy();
                writeln!(
                    out,
                    "{verb} {total} tickler(s), {pending} pending, from {}; {already_here} were \
                     here already.",
                    one_line(&source)
                )
            }
            ReplyKind::Merged {
                source,
                tally,
                dry_run,
            } => {
                let verb = if *dry_run { "Would merge" } else { "Merged" };
                writeln!(
                    out,
                    "{verb} {}: {}.",
                    one_line(&source.to_string_lossy()),
                    counts(tally)
                )
            }
            ReplyKind::Synced {
                here,
                on_server,
                dry_run,
                ..
            } => {
                let verb = if *dry_run { "Would sync" } else { "Synced" };
                writeln!(
                    out,
                    "{verb}. Here: {}. On the server: {}.",
                    counts(here),
                    counts(on_server)
                )
            }

            ReplyKind::Claimed => {
                let Some((claimed, successors)) = ticklers.split_first() else {
                    return Ok(());
                };
                writeln!(out, "Claimed: {}", one_line(&claimed.id))?;
                write_successors(out, successors, clock)
            }
            ReplyKind::NotClaimed { id } => writeln!(out, "Not claimed: {}", one_line(id)),
            ReplyKind::Delivered {
                unsent: 0,
                is_broken: false,
            } if ticklers.is_empty() => writeln!(out, "Nothing to send."),
            ReplyKind::Delivered { unsent, .. } => {
                write_lines(out, ticklers, sent_line)?;
                writeln!(out, "{total} sent, {unsent} unsent.")
            }
            ReplyKind::LeftToAnother => Ok(()),
            ReplyKind::Tested {
                channel,
                was_sent: true,
            } => writeln!(out, "Sent a test message to {}.", one_line(channel.name())),
            ReplyKind::Tested { channel, .. } => {
                writeln!(out, "No test message reached {}.", one_line(channel.name()))
            }
            ReplyKind::Examined(found) => {
                write_lines(out, &findings(found, clock), |(label, text)| {
                    format!("{label}: {}", one_line(text))
                })?;
                match self.worded.notes.len() {
                    0 => writeln!(out, "Nothing needs attention."),
                    count => writeln!(out, "{count} thing(s) need attention."),
                }
            }
        }
    }
}

fn write_lines<T>(out: &mut Formatter, items: &[T], line: impl Fn(&T) -> String) -> fmt::Result {
    items
        .iter()
        .try_for_each(|item| writeln!(out, "{}", line(item)))
}

fn write_saved(out: &mut Formatter, verb: &str, reply: &Reply) -> fmt::Result {
    // Only a finished tickler has a successor.
    let mut groups = reply.ticklers.chunk_by(|earlier, _| !earlier.is_pending());
    groups.try_for_each(|group| write_one_saved(out, verb, group, &reply.clock))
}

fn write_one_saved(
    out: &mut Formatter,
    verb: &str,
    group: &[Tickler],
    clock: &Clock,
) -> fmt::Result {
    let Some((tickler, successors)) = group.split_first() else {
        return Ok(());
    };
    writeln!(out, "{verb}: {}", one_line(&tickler.id))?;
    writeln!(out, "  Title: {}", title_with_tags(tickler))?;
    writeln!(
        out,
        "  Due: {} ({})",
        clock.local.show(tickler.due()),
        relative(tickler.due(), clock)
    )?;
    write_optional_fields(out, tickler, clock)?;
    if let (Some(words), Some(dues)) = (repeat::repeats(tickler), repeat::next_dues(tickler)) {
        let dues: Vec<String> = dues
            .into_iter()
            .map(|due| clock.local.wall(due).strftime("%a %F %H:%M").to_string())
            .collect();
        writeln!(out, "  Repeats: {words}")?;
        writeln!(out, "  Next: {}", dues.join(", "))?;
    }
    write_successors(out, successors, clock)
}

fn write_completed(out: &mut Formatter, reply: &Reply) -> fmt::Result {
    for group in reply.ticklers.chunk_by(|_, next| next.is_pending()) {
        let finished = &group[0];
        let verb = if finished.state.is_skipped() {
            "Skipped"
        } else {
            "Marked complete"
        };
        writeln!(out, "{verb}: {}", full_name(&finished.title, &finished.id))?;
        write_successors(out, &group[1..], &reply.clock)?;
    }
    Ok(())
}

fn write_successors(out: &mut Formatter, successors: &[Tickler], clock: &Clock) -> fmt::Result {
    for next in successors {
        writeln!(
            out,
            "Next occurrence: {}, due {}",
            next.id,
            format_instant(next.due())
        )?;
        writeln!(out, "  Due: {}", clock.local.show(next.due()))?;
    }
    Ok(())
}

fn write_optional_fields(out: &mut Formatter, tickler: &Tickler, clock: &Clock) -> fmt::Result {
    let finished = if tickler.state.is_skipped() {
        "Skipped"
    } else {
        "Completed"
    };
    let fields = [
        (
            finished,
            tickler.state.finished_at().map(|at| clock.local.show(at)),
        ),
        ("Recur", tickler.series().map(|series| rule(series, None))),
        ("For", slot_after_lead(tickler, clock)),
        ("When", tickler.condition_text().map(str::to_owned)),
        ("Nag", nag_state(tickler)),
        (
            "Notify",
            tickler
                .channel
                .is_push()
                .then(|| tickler.channel.to_string()),
        ),
        ("Project", tickler.project.clone()),
        ("Key", tickler.key_name().map(str::to_owned)),
    ];
    for (label, value) in fields {
        if let Some(value) = value {
            writeln!(out, "  {label}: {}", one_line(&value))?;
        }
    }
    Ok(())
}

/// Displays each tickler of a reply as an [`Entry`].
pub struct Entries<'a>(pub &'a Reply);

impl Display for Entries<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self(reply) = self;
        reply
            .ticklers
            .iter()
            .try_for_each(|tickler| Entry(tickler, &reply.clock).fmt(out))
    }
}

/// Displays one tickler in full, after a blank line.
pub struct Entry<'a>(pub &'a Tickler, pub &'a Clock);

impl Display for Entry<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self(tickler, clock) = self;
        let status = tickler.state.status().name().to_uppercase();
        writeln!(out, "\n[{status}] {}", title_with_tags(tickler))?;
        writeln!(out, "  ID: {}", one_line(&tickler.id))?;
        writeln!(out, "  Due: {}", clock.local.show(tickler.due()))?;
        let mut body = tickler.body.lines().map(one_line);
        writeln!(out, "  Body: {}", body.next().unwrap_or_default())?;
        // Further lines are marked, so that none can pass for a field or for another entry.
        for line in body {
            writeln!(out, "    | {line}")?;
        }
        writeln!(out, "  Creator: {}", one_line(&tickler.creator))?;
        write_optional_fields(out, tickler, clock)?;
        for note in &tickler.log {
            let at = clock.local.wall(note.at).strftime("%Y-%m-%d %H:%M");
            writeln!(out, "  Log: {at}: {}", one_line(&note.text))?;
        }
        if let Some(origin) = tickler.local_origin() {
            writeln!(out, "  Resume: {}", one_line(&resume_command(origin)))?;
        }
        Ok(())
    }
}

/// Returns the line that `watch` prints when a tickler comes due.
pub fn arrival_line(tickler: &Tickler, clock: &Clock) -> String {
    format!(
        "Due: {} ({}), {}",
        title_with_tags(tickler),
        one_line(&tickler.id),
        clock.local.show(tickler.due())
    )
}

/// Returns the line that `deliver` prints when a tickler was sent.
pub fn sent_line(tickler: &Tickler) -> String {
    format!(
        "Sent {} to {}",
        full_name(&tickler.title, &tickler.id),
        one_line(tickler.channel.name())
    )
}

/// Returns the line that a long sync keeps rewriting.
pub fn upload_progress(done: usize, total: usize) -> String {
    format!("Sending {done} of {total}")
}

fn snoozed_line(tickler: &Tickler, clock: &Clock) -> String {
    let name = full_name(&tickler.title, &tickler.id);
    format!(
        "Snoozed {name} until {} ({})",
        clock.local.show(tickler.due()),
        format_instant(tickler.due())
    )
}

/// Names a tickler with nothing cut.
fn full_name(title: &str, id: &str) -> String {
    format!("\"{}\" ({})", one_line(title), one_line(id))
}

fn title_with_tags(tickler: &Tickler) -> String {
    let title = one_line(&tickler.title);
    if tickler.tags.is_empty() {
        return title.into_owned();
    }
    format!("{title} [{}]", one_line(&tickler.tags.join(", ")))
}

fn counts(
    Tally {
        added,
        changed,
        deleted,
    }: &Tally,
) -> String {
    format!("{added} added, {changed} changed, {deleted} deleted")
}

/// Returns the report of `doctor`, as labels and their texts.
pub(super) fn findings(found: &[Finding], clock: &Clock) -> Vec<(&'static str, String)> {
    let file = |path: &std::path::Path, size: &Option<u64>| match size {
        Some(size) => format!("{} ({size} bytes)", path.display()),
        None => format!("{} (none)", path.display()),
    };
    let mut lines = vec![
        ("Version", env!("CARGO_PKG_VERSION").to_owned()),
        ("Time", clock.local.show(clock.now)),
        ("Zone rules", clock.zones.source()),
    ];
    lines.extend(found.iter().map(|finding| match finding {
        Finding::Store(path, size) => ("Store", file(path, size)),
        Finding::Archive(path, size) => ("Archive", file(path, size)),
        Finding::Backup(path, size) => ("Backup", file(path, size)),
        Finding::Ticklers(counts) => ("Ticklers", tickler_counts(counts)),
        Finding::Config { path, channels } => (
            "Config",
            format!("{} ({channels} channel(s))", path.display()),
        ),
        Finding::Channel {
            channel,
            can_send: true,
        } => ("Channel", format!("{channel}, configured")),
        Finding::Channel { channel, .. } => ("Channel", format!("{channel}, cannot send")),
    }));
    lines
}

fn tickler_counts(counts: &TicklerCounts) -> String {
    let TicklerCounts {
        pending,
        overdue,
        exhausted,
        finished,
        unusable,
    } = counts;
    format!(
        "{pending} pending ({overdue} overdue, {exhausted} nag-exhausted), {finished} done, \
         {unusable} unusable"
    )
}

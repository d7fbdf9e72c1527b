//! One tickler as lines of labelled fields. Scripts rely on the labels of the piped form.

use std::fmt::{self, Display, Formatter};

use jiff::Timestamp;

use super::relative::relative_due;
use super::tickler::{
    nag_state, resume_command, rule, slot_after_lead, {self as words},
};
use super::{Medium, confirmation, repeat};
use crate::model::{Condition, Note, Outcome, Tickler};
use crate::render::AwaitedTitles;
use crate::time::Clock;
use crate::util::text::{count_of, one_line};

/// Displays one tickler in full, after a blank line.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub tickler: &'a Tickler,
    pub clock: &'a Clock,
    /// The ticklers that this one may be waiting for.
    pub awaited: &'a AwaitedTitles,
    /// At a terminal, an empty field is left out. Only a pipe gets the hour of an all-day tickler.
    pub medium: Medium,
}

impl<'a> Entry<'a> {
    /// Creates the entry that a pipe or a model gets.
    pub fn piped(tickler: &'a Tickler, clock: &'a Clock) -> Self {
        Self {
            tickler,
            clock,
            awaited: AwaitedTitles::none(),
            medium: Medium::Pipe,
        }
    }

    pub fn due(self) -> String {
        if self.medium != Medium::Pipe {
            words::due_for_person(self.tickler, self.clock)
        } else {
            words::due(self.tickler, self.clock)
        }
    }

    /// Writes what confirms a tickler that was just saved: its title, its due and what else it has.
    pub fn write_saved(self, out: &mut Formatter) -> fmt::Result {
        let Self { tickler, clock, .. } = self;
        writeln!(out, "  Title: {}", title_with_tags(tickler))?;
        if tickler.timing.is_undated() {
            writeln!(out, "  Due: {}", self.due())?;
        } else {
            writeln!(
                out,
                "  Due: {} ({})",
                self.due(),
                relative_due(tickler, clock)
            )?;
        }
        self.write_optional_fields(out)?;
        if let (Some(rule), Some(dues)) = (repeat::repeats(tickler), repeat::next_dues(tickler)) {
            let dues: Vec<String> = dues.into_iter().map(|due| self.wall_time(due)).collect();
            writeln!(out, "  Repeats: {rule}")?;
            writeln!(out, "  Next: {}", dues.join(", "))?;
        }
        Ok(())
    }

    fn wall_time(self, at: Timestamp) -> String {
        if self.medium != Medium::Pipe {
            return self.clock.day_or_time(at);
        }
        self.clock
            .local
            .wall(at)
            .strftime("%a %F %H:%M")
            .to_string()
    }

    fn write_note(self, out: &mut Formatter, note: &Note) -> fmt::Result {
        let at = self.clock.local.wall(note.at).strftime("%Y-%m-%d %H:%M");
        writeln!(out, "  Log: {at}: {}", one_line(&note.text))
    }

    fn write_optional_fields(self, out: &mut Formatter) -> fmt::Result {
        self.optional_fields()
            .try_for_each(|(label, value)| writeln!(out, "  {label}: {}", one_line(&value)))
    }

    /// Iterates over the label and the value of each field that only some ticklers have.
    pub fn optional_fields(self) -> impl Iterator<Item = (&'static str, String)> {
        let Self {
            tickler,
            clock,
            medium,
            awaited,
        } = self;
        let is_for_terminal = medium == Medium::Terminal;
        let (recur, slot) = if is_for_terminal {
            (
                words::rule_for_person(tickler, clock),
                tickler
                    .timing
                    .slot_time_after_lead()
                    .map(|slot| self.wall_time(slot)),
            )
        } else {
            (tickler.series().map(rule), slot_after_lead(tickler, clock))
        };
        let snoozes = tickler.timing.snoozes.as_ref().filter(|_| is_for_terminal);
        let fields = [
            (
                ending_label(tickler.progress.state.outcome()),
                tickler
                    .progress
                    .state
                    .finished_at()
                    .map(|at| clock.local.show(at)),
            ),
            ("Recur", recur),
            ("For", slot),
            if is_for_terminal {
                let wait = tickler.timing.wait.as_ref();
                (
                    "Comes up",
                    wait.map(|wait| confirmation::awaited(wait, awaited)),
                )
            } else {
                ("When", words::condition(tickler))
            },
            (
                "If",
                tickler.delivery.precondition().map(Condition::to_string),
            ),
            ("Warn", words::warn(tickler)),
            (
                "Expires",
                tickler
                    .timing
                    .expires
                    .as_ref()
                    .map(|length| format!("{} after it is due", length.as_typed())),
            ),
            (
                "Paused",
                tickler
                    .next_pause(clock.now)
                    .map(|pause| words::pause(pause, clock)),
            ),
            (
                "Priority",
                (!tickler.content.priority.is_normal())
                    .then(|| tickler.content.priority.name().to_owned()),
            ),
            (
                "Snoozed",
                snoozes.map(|snoozes| {
                    format!(
                        "{}, first due {}",
                        count_of(snoozes.count as usize, "time(s)"),
                        snoozes.first_due.show_briefly(clock)
                    )
                }),
            ),
            (
                "Claimed",
                tickler.progress.claim(clock.now).map(|claim| {
                    format!(
                        "by {} until {}",
                        claim.holder,
                        clock.local.show(claim.until)
                    )
                }),
            ),
            ("Nag", nag_state(tickler)),
            ("Notify", words::notify(tickler)),
            (
                "Projected",
                tickler
                    .provenance
                    .is_projected
                    .then(|| "a later occurrence; the ID is the pending one's".to_owned()),
            ),
            (
                "Project",
                tickler
                    .content
                    .project
                    .as_ref()
                    .map(|project| project.name.clone()),
            ),
            ("Key", tickler.content.key_name().map(str::to_owned)),
        ];
        fields
            .into_iter()
            .filter_map(|(label, value)| Some((label, value?)))
    }
}

impl Display for Entry<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let tickler = self.tickler;
        let is_shown = |text: &str| self.medium != Medium::Terminal || !text.trim().is_empty();
        let status = tickler.progress.state.status().name().to_uppercase();
        writeln!(out, "\n[{status}] {}", title_with_tags(tickler))?;
        writeln!(out, "  ID: {}", one_line(&tickler.id))?;
        writeln!(out, "  Due: {}", self.due())?;
        if is_shown(&tickler.content.body) {
            let mut body = tickler.content.body.lines().map(one_line);
            writeln!(out, "  Body: {}", body.next().unwrap_or_default())?;
            // Further lines are marked, so that none can be mistaken for a field or for another
            // entry.
            for line in body {
                writeln!(out, "    | {line}")?;
            }
        }
        if is_shown(&tickler.provenance.creator) {
            writeln!(out, "  Creator: {}", one_line(&tickler.provenance.creator))?;
        }
        self.write_optional_fields(out)?;
        for note in &tickler.progress.log {
            self.write_note(out, note)?;
        }
        if let Some(origin) = tickler.provenance.local_origin() {
            writeln!(out, "  Resume: {}", one_line(&resume_command(origin)))?;
        }
        Ok(())
    }
}

/// Returns the label of the time at which a tickler was finished.
fn ending_label(outcome: Option<Outcome>) -> &'static str {
    match outcome {
        None | Some(Outcome::Done | Outcome::Superseded) => "Completed",
        Some(Outcome::Skipped) => "Skipped",
        Some(Outcome::Missed) => "Missed",
        Some(Outcome::Unanswered) => "Unanswered",
        Some(Outcome::Failed) => "Failed",
    }
}

/// Returns the title on one line, with the tags in brackets.
pub fn title_with_tags(tickler: &Tickler) -> String {
    let title = one_line(&tickler.content.title);
    if tickler.content.tags.is_empty() {
        return title.into_owned();
    }
    format!("{title} [{}]", one_line(&tickler.content.tags.join(", ")))
}

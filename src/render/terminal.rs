//! `list`, `check` and `agenda` for a person: what each row holds, and in which colour.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};

use super::relative::relative_due;
use super::table::{Cell, Layout, Row};
use super::text::Upcoming;
use super::tickler as words;
use super::worded::Worded;
use crate::commands::{Reply, ReplyKind};
use crate::model::{Priority, Tickler, short_id};
use crate::time::{Clock, DATE_AND_TIME_FORMAT, DATE_FORMAT};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const LATE: Style = AnsiColor::Red.on_default();
const TODAY: Style = AnsiColor::Yellow.on_default();
const LATER: Style = AnsiColor::Green.on_default();
const RULE: Style = AnsiColor::Cyan.on_default();
const NAG: Style = AnsiColor::Magenta.on_default();
const LABEL: Style = AnsiColor::Blue.on_default();
/// From this width on, a list has room for the date beside the relative time.
const WIDE: usize = 100;

/// Displays the ticklers of a reply as a table.
pub struct TicklerTable<'a> {
    reply: &'a Reply,
    notes: &'a [String],
    width: usize,
    has_colour: bool,
}

impl<'a> TicklerTable<'a> {
    /// Makes a table for a terminal, with the reply's notes below it. Returns `None` for a reply
    /// that is not a list of ticklers.
    pub fn for_terminal(worded: &'a Worded, width: usize, has_colour: bool) -> Option<Self> {
        let reply = &worded.reply;
        let is_list = matches!(
            reply.kind,
            ReplyKind::Checked { .. } | ReplyKind::Listed | ReplyKind::Agenda { .. }
        );
        (is_list && !reply.ticklers.is_empty()).then_some(Self {
            reply,
            notes: &worded.notes,
            width,
            has_colour,
        })
    }

    /// Makes a table with no colour, no notes and nothing cut.
    pub(super) fn for_pipe(reply: &'a Reply) -> Self {
        Self {
            reply,
            notes: &[],
            width: usize::MAX / 2,
            has_colour: false,
        }
    }

    fn is_agenda(&self) -> bool {
        matches!(self.reply.kind, ReplyKind::Agenda { .. })
    }

    fn row(&self, tickler: &Tickler) -> Row {
        let clock = &self.reply.clock;
        let mut columns = vec![
            Cell::new(short_id(&tickler.id), DIM),
            self.time_cell(tickler),
        ];
        if self.width >= WIDE && !self.is_agenda() {
            let date = match tickler.whole_day(clock) {
                _ if tickler.is_undated() => String::new(),
                Some(day) => day.strftime(DATE_FORMAT).to_string(),
                None => clock
                    .local
                    .wall(tickler.due())
                    .strftime(DATE_AND_TIME_FORMAT)
                    .to_string(),
            };
            columns.push(Cell::new(&date, DIM));
        }
        // A check is where a reminder is read, and the body says what to do.
        let lines_below = match self.reply.kind {
            ReplyKind::Checked { .. } => body_and_notes(tickler),
            _ => Vec::new(),
        };
        Row {
            columns,
            title: Cell::new(
                &tickler.title,
                if tickler.is_pending() { PLAIN } else { DIM },
            ),
            details: details(tickler, clock)
                .into_iter()
                .map(|(text, style)| {
                    Cell::new(&text, if tickler.is_pending() { style } else { DIM })
                })
                .collect(),
            lines_below,
        }
    }

    fn time_cell(&self, tickler: &Tickler) -> Cell {
        let clock = &self.reply.clock;
        if let Some(outcome) = tickler.state.outcome() {
            return Cell::new(outcome.name(), DIM);
        }
        if tickler.is_overdue(clock.now) {
            return Cell::new(&relative_due(tickler, clock), LATE);
        }
        if tickler.is_paused_when_due(clock.now) && !tickler.is_undated() {
            return Cell::new("paused", DIM);
        }
        let wall = clock.local.wall(tickler.shown_due(clock));
        let text = if !self.is_agenda() {
            relative_due(tickler, clock)
        } else if tickler.is_all_day(clock) {
            "all day".to_owned()
        } else {
            wall.strftime("%H:%M").to_string()
        };
        Cell::new(
            &text,
            if wall.date() == clock.today() {
                TODAY
            } else {
                LATER
            },
        )
    }

    /// Returns the heading that `tickler` comes under.
    fn heading(&self, tickler: &Tickler) -> String {
        let Reply {
            clock, kind, total, ..
        } = self.reply;
        let day = clock.local.wall(tickler.shown_due(clock)).date();
        let name = day.strftime("%A %-d %B");
        match kind {
            ReplyKind::Agenda { .. } if tickler.due() <= clock.now => "Overdue".to_owned(),
            ReplyKind::Agenda { .. } if day == clock.today() => format!("Today, {name}"),
            ReplyKind::Agenda { .. } if clock.today().tomorrow().ok() == Some(day) => {
                format!("Tomorrow, {name}")
            }
            ReplyKind::Agenda { .. } => name.to_string(),
            ReplyKind::Listed => format!("{total} tickler(s):"),
            _ => format!("{total} past-due tickler(s):"),
        }
    }
}

impl Display for TicklerTable<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let rows: Vec<Row> = self
            .reply
            .ticklers
            .iter()
            .map(|tickler| self.row(tickler))
            .collect();
        let layout = Layout::new(&rows, self.width, self.has_colour);
        let mut last_heading = None;
        for (tickler, row) in self.reply.ticklers.iter().zip(&rows) {
            let heading = self.heading(tickler);
            if last_heading.as_ref() != Some(&heading) {
                if last_heading.is_some() {
                    writeln!(out)?;
                }
                layout.write_heading(out, &Cell::new(&heading, BOLD))?;
                last_heading = Some(heading);
            }
            layout.write_row(out, row)?;
        }
        let upcoming = Upcoming(self.reply).to_string();
        if !upcoming.is_empty() {
            writeln!(out)?;
        }
        for line in upcoming.lines() {
            layout.write_paragraph(out, line)?;
        }
        for note in self.notes {
            writeln!(out)?;
            layout.write_paragraph(out, &format!("Note: {note}"))?;
        }
        Ok(())
    }
}

fn body_and_notes(tickler: &Tickler) -> Vec<Cell> {
    let mut lines = Vec::new();
    let body = tickler.body.trim();
    if let Some(first_line) = body.lines().next() {
        let ellipsis = if first_line == body { "" } else { " …" };
        lines.push(Cell::new(&format!("{}{ellipsis}", first_line.trim()), DIM));
    }
    lines.extend(
        tickler
            .log
            .iter()
            .map(|note| Cell::new(&format!("✎ {}", note.text), DIM)),
    );
    lines
}

/// Returns what a row says of a tickler beside its time and its title.
pub fn details(tickler: &Tickler, clock: &Clock) -> Vec<(String, Style)> {
    let sent = match tickler.has_had_last_fire() {
        true if tickler.has_failed_run() => ", failed",
        true => ", sent",
        false => "",
    };
    let details = [
        (!tickler.priority.is_normal()).then(|| {
            (
                format!("!{}", tickler.priority.name()),
                if tickler.priority == Priority::High {
                    LATE
                } else {
                    DIM
                },
            )
        }),
        words::rule_for_person(tickler, clock).map(|rule| (rule, RULE)),
        tickler
            .slot_time_after_lead()
            .map(|slot| (format!("for {}", words::day_or_time(slot, clock)), RULE)),
        condition_detail(tickler),
        words::warn(tickler).map(|lengths| (format!("warn {lengths}"), NAG)),
        tickler
            .expires
            .as_ref()
            .map(|length| (format!("expires {}", length.as_typed()), NAG)),
        tickler
            .pause_at(clock.now)
            .filter(|_| tickler.is_pending())
            .map(|pause| (format!("paused {}", words::pause(pause, clock)), DIM)),
        tickler
            .lease(clock.now)
            .map(|lease| (format!("claimed by {}", lease.holder), DIM)),
        nag_detail(tickler),
        tickler
            .channel
            .is_push()
            .then(|| (format!("→ {}{sent}", tickler.channel), TODAY)),
        tickler
            .project
            .as_ref()
            .map(|project| (format!("@{project}"), LABEL)),
        (!tickler.tags.is_empty()).then(|| (format!("#{}", tickler.tags.join(" #")), LABEL)),
    ];
    details.into_iter().flatten().collect()
}

fn condition_detail(tickler: &Tickler) -> Option<(String, Style)> {
    let condition = tickler.open_condition()?;
    let text = match (condition.target(), &condition.delay) {
        (Some(id), Some(delay)) => format!("{} after {}", delay.as_typed(), short_id(id)),
        (Some(id), None) => format!("after {}", short_id(id)),
        (None, _) => format!("when {}", words::condition(tickler)?),
    };
    Some((text, RULE))
}

fn nag_detail(tickler: &Tickler) -> Option<(String, Style)> {
    let nag = tickler.nag.as_ref()?;
    let every = nag.every.as_typed();
    Some(match (nag.max, tickler.fires.nag_count) {
        _ if tickler.is_exhausted() => ("nag-exhausted".to_owned(), LATE),
        (Some(max), fires) => (format!("nag {every} {fires}/{max}"), NAG),
        (None, 0) => (format!("nag {every}"), NAG),
        (None, fires) => (format!("nag {every} ×{fires}"), NAG),
    })
}

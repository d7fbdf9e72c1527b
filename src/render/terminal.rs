//! `list`, `check` and `agenda` for a person: what each row holds, and in which colour.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};

use super::relative::relative_due;
use super::table::{Cell, Layout, Row};
use super::text::coming_line;
use super::{Form, Medium, Reply, tickler as words};
use crate::model::{Due, Priority, SOMEDAY, Tickler};
use crate::render::{AwaitedTitles, confirmation};
use crate::time::{DATE_AND_TIME_FORMAT, DATE_FORMAT};
use crate::util::text::count_of;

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
    notes: Vec<&'a str>,
    width: usize,
    has_colour: bool,
    is_for_person: bool,
}

impl<'a> TicklerTable<'a> {
    /// Creates a table for a terminal, with the reply's notes below it. Returns `None` for a reply
    /// that is not a list of ticklers.
    pub fn for_terminal(reply: &'a Reply, width: usize, has_colour: bool) -> Option<Self> {
        let is_list = matches!(reply.result.form(), Form::Due | Form::Listed | Form::Agenda);
        (is_list && reply.shown().next().is_some()).then(|| Self {
            reply,
            notes: reply.notes(Medium::Terminal),
            width,
            has_colour,
            is_for_person: true,
        })
    }

    /// Creates a table with no colour, no notes and nothing cut.
    pub fn for_pipe(reply: &'a Reply) -> Self {
        Self {
            reply,
            notes: Vec::new(),
            width: usize::MAX / 2,
            has_colour: false,
            is_for_person: false,
        }
    }

    fn is_agenda(&self) -> bool {
        self.reply.result.form() == Form::Agenda
    }

    fn row(&self, tickler: &Tickler) -> Row {
        let clock = &self.reply.clock;
        let mut columns = vec![Cell::new(tickler.id.short(), DIM), self.time_cell(tickler)];
        if self.width >= WIDE && !self.is_agenda() {
            let date = match (tickler.due(), tickler.timing.whole_day(clock)) {
                (Due::Someday, _) => String::new(),
                (_, Some(day)) => day.strftime(DATE_FORMAT).to_string(),
                (Due::At(due), None) => clock
                    .local
                    .wall(due)
                    .strftime(DATE_AND_TIME_FORMAT)
                    .to_string(),
            };
            columns.push(Cell::new(&date, DIM));
        }
        // A check is where a reminder is read, and the body says what to do.
        let lines_below = match self.reply.result.form() {
            Form::Due => body_and_notes(tickler),
            _ => Vec::new(),
        };
        Row {
            columns,
            title: Cell::new(
                &tickler.content.title,
                if tickler.is_pending() { PLAIN } else { DIM },
            ),
            details: details(tickler, self.reply, self.is_for_person)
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
        if let Some(outcome) = tickler.progress.state.outcome() {
            return Cell::new(outcome.name(), DIM);
        }
        if tickler.is_overdue(clock.now) {
            return Cell::new(
                &relative_due(tickler, clock),
                if tickler.is_late(clock) { LATE } else { TODAY },
            );
        }
        let Due::At(due) = tickler.timing.shown_due(clock) else {
            return Cell::new(SOMEDAY, LATER);
        };
        if tickler.timing.is_paused_when_due(clock.now) {
            return Cell::new("paused", DIM);
        }
        let wall = clock.local.wall(due);
        let text = if !self.is_agenda() {
            relative_due(tickler, clock)
        } else if tickler.timing.is_all_day(clock) {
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

    /// Whether an agenda has `tickler` under its first heading. For a person, an all-day tickler is
    /// under today's.
    fn is_under_overdue(&self, tickler: &Tickler) -> bool {
        let clock = &self.reply.clock;
        let is_for_today =
            self.is_for_person && tickler.timing.whole_day(clock) == Some(clock.today());
        self.is_agenda() && tickler.due() <= clock.now && !is_for_today
    }

    /// Returns the heading that `tickler` comes under.
    fn heading(&self, tickler: &Tickler) -> String {
        let Reply { clock, total, .. } = self.reply;
        let day = clock
            .local
            .wall(
                tickler
                    .timing
                    .shown_due(clock)
                    .instant()
                    .unwrap_or(clock.now),
            )
            .date();
        let name = day.strftime("%A %-d %B");
        match self.reply.result.form() {
            Form::Agenda if self.is_under_overdue(tickler) => "Overdue".to_owned(),
            Form::Agenda if day == clock.today() => format!("Today, {name}"),
            Form::Agenda if clock.today().tomorrow().ok() == Some(day) => {
                format!("Tomorrow, {name}")
            }
            Form::Agenda => name.to_string(),
            Form::Listed => format!("{}:", count_of(*total, "tickler(s)")),
            _ => format!("{total} due:"),
        }
    }
}

impl Display for TicklerTable<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let rows = self.reply.shown().map(|tickler| self.row(&tickler));
        let layout = Layout::new(rows, self.width, self.has_colour);
        let mut last_heading = None;
        let overdue = self
            .reply
            .ticklers
            .iter()
            .filter(|tickler| self.is_under_overdue(tickler));
        let others = self
            .reply
            .shown()
            .filter(|tickler| !self.is_under_overdue(tickler));
        for tickler in overdue.map(Cow::Borrowed).chain(others) {
            let heading = self.heading(&tickler);
            if last_heading.as_ref() != Some(&heading) {
                if last_heading.is_some() {
                    writeln!(out)?;
                }
                layout.write_heading(out, &Cell::new(&heading, BOLD))?;
                last_heading = Some(heading);
            }
            layout.write_row(out, &self.row(&tickler))?;
        }
        let upcoming = self.reply.result.upcoming();
        if !upcoming.is_empty() {
            writeln!(out)?;
        }
        for tickler in upcoming {
            layout.write_paragraph(out, &coming_line(tickler, &self.reply.clock))?;
        }
        for note in &self.notes {
            writeln!(out)?;
            layout.write_paragraph(out, note)?;
        }
        Ok(())
    }
}

fn body_and_notes(tickler: &Tickler) -> Vec<Cell> {
    let mut lines = Vec::new();
    let body = tickler.content.body.trim();
    if let Some(first_line) = body.lines().next() {
        let ellipsis = if first_line == body { "" } else { " …" };
        lines.push(Cell::new(&format!("{}{ellipsis}", first_line.trim()), DIM));
    }
    lines.extend(
        tickler
            .progress
            .log
            .iter()
            .map(|note| Cell::new(&format!("✎ {}", note.text), DIM)),
    );
    lines
}

/// Returns what a row says of a tickler beside its time and its title.
fn details(tickler: &Tickler, reply: &Reply, is_for_person: bool) -> Vec<(String, Style)> {
    let clock = &reply.clock;
    let sent = match tickler.has_had_last_fire() {
        true if tickler.has_failed_run() => ", failed",
        true => ", sent",
        false => "",
    };
    let (rule, pause) = if is_for_person {
        (
            words::rule_for_person(tickler, clock),
            tickler.holding_pause(clock.now),
        )
    } else {
        (
            words::rule_in_brief(tickler, clock),
            tickler
                .timing
                .pause_at(clock.now)
                .filter(|_| tickler.is_pending()),
        )
    };
    let details = [
        (!tickler.content.priority.is_normal()).then(|| {
            (
                format!("!{}", tickler.content.priority.name()),
                if tickler.content.priority == Priority::High {
                    LATE
                } else {
                    DIM
                },
            )
        }),
        rule.map(|rule| (rule, RULE)),
        tickler
            .timing
            .slot_time_after_lead()
            .map(|slot| (format!("for {}", clock.day_or_time(slot)), RULE)),
        condition_detail(tickler, is_for_person.then_some(&reply.awaited)),
        words::warn(tickler).map(|lengths| (format!("warn {lengths}"), NAG)),
        tickler
            .timing
            .expires
            .as_ref()
            .map(|length| (format!("expires {}", length.as_typed()), NAG)),
        pause.map(|pause| (format!("paused {}", words::pause(pause, clock)), DIM)),
        tickler
            .progress
            .claim(clock.now)
            .map(|claim| (format!("claimed by {}", claim.holder), DIM)),
        nag_detail(tickler),
        words::notify(tickler).map(|notify| (format!("→ {notify}{sent}"), TODAY)),
        tickler
            .content
            .project
            .as_ref()
            .map(|project| (format!("@{}", project.name), LABEL)),
        (!tickler.content.tags.is_empty())
            .then(|| (format!("#{}", tickler.content.tags.join(" #")), LABEL)),
    ];
    details.into_iter().flatten().collect()
}

/// Says what the tickler waits for. A person is given `awaited`, the titles that go with the ids.
fn condition_detail(tickler: &Tickler, awaited: Option<&AwaitedTitles>) -> Option<(String, Style)> {
    let wait = tickler.open_wait()?;
    if let Some(awaited) = awaited {
        return Some((confirmation::awaited(wait, awaited), RULE));
    }
    let text = match (wait.target(), &wait.delay) {
        (Some(id), Some(delay)) => format!("{} after {}", delay.as_typed(), id.short()),
        (Some(id), None) => format!("after {}", id.short()),
        (None, _) => format!("when {}", words::condition(tickler)?),
    };
    Some((text, RULE))
}

fn nag_detail(tickler: &Tickler) -> Option<(String, Style)> {
    let nag = tickler.delivery.nag()?;
    let every = nag.every.as_typed();
    Some(match (nag.max, tickler.progress.fires.nag_count) {
        _ if tickler.is_exhausted() => ("nag-exhausted".to_owned(), LATE),
        (Some(max), fires) => (format!("nag {every} {fires}/{max}"), NAG),
        (None, 0) => (format!("nag {every}"), NAG),
        (None, fires) => (format!("nag {every} ×{fires}"), NAG),
    })
}

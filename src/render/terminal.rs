//! `list`, `check` and `agenda` for a person: what each row holds, and in which colour.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};

use super::relative::relative;
use super::table::{Piece, Row, Table};
use crate::model::tickler::Tickler;
use crate::ops::{Outcome, Reply};
use crate::time::Clock;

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

pub struct Terminal<'a> {
    reply: &'a Reply,
    width: usize,
    is_styled: bool,
    with_notes: bool,
}

impl<'a> Terminal<'a> {
    /// `None` for a reply that makes no table.
    pub fn of(reply: &'a Reply, width: usize, is_styled: bool) -> Option<Self> {
        let is_tabular =
            matches!(reply.outcome, Outcome::Checked { .. } | Outcome::Listed | Outcome::Agenda { .. });
        (is_tabular && !reply.ticklers.is_empty()).then_some(Self {
            reply,
            width,
            is_styled,
            with_notes: true,
        })
    }

    /// For a pipe: no colour, nothing cut, and the notes left to the caller.
    pub fn unbounded(reply: &'a Reply) -> Self {
        Self { reply, width: usize::MAX / 2, is_styled: false, with_notes: false }
    }

    fn row(&self, tickler: &Tickler) -> Row {
        let clock = &self.reply.clock;
        let wall = clock.local.wall(tickler.due);
        let urgency = match tickler.is_pending() {
            false => DIM,
            true if tickler.due <= clock.now => LATE,
            true if wall.date() == clock.today() => TODAY,
            true => LATER,
        };
        let is_agenda = matches!(self.reply.outcome, Outcome::Agenda { .. });
        let when = match tickler.is_pending() {
            false => if tickler.skipped { "skipped" } else { "done" }.to_owned(),
            true if is_agenda && tickler.due > clock.now && tickler.is_all_day(clock) => "all day".to_owned(),
            true if is_agenda && tickler.due > clock.now => wall.strftime("%H:%M").to_string(),
            true => relative(tickler.due, clock),
        };
        let mut lead = vec![Piece::new(tickler.short_id(), DIM), Piece::new(&when, urgency)];
        if self.width >= WIDE && !is_agenda {
            lead.push(Piece::new(&wall.strftime("%a %Y-%m-%d %H:%M").to_string(), DIM));
        }
        // A check is where a reminder is read, and the body says what to do.
        let opening = tickler.body.lines().find(|line| !line.trim().is_empty());
        let aside = opening.filter(|_| matches!(self.reply.outcome, Outcome::Checked { .. })).map(|line| {
            let more = if line.trim() == tickler.body.trim() { "" } else { " …" };
            Piece::new(&format!("{}{more}", line.trim()), DIM)
        });
        let noted = tickler.log.iter().filter(|_| matches!(self.reply.outcome, Outcome::Checked { .. }));
        let aside =
            aside.into_iter().chain(noted.map(|note| Piece::new(&format!("✎ {}", note.text), DIM))).collect();
        let title = Piece::new(&tickler.title, if tickler.is_pending() { PLAIN } else { DIM });
        Row { lead, title, details: details(tickler, clock), aside }
    }

    /// The heading that `tickler` comes under.
    fn group(&self, tickler: &Tickler) -> String {
        let Reply { clock, outcome, total, .. } = self.reply;
        let day = clock.local.wall(tickler.due).date();
        let name = day.strftime("%A %-d %B");
        match outcome {
            Outcome::Agenda { .. } if tickler.due <= clock.now => "Overdue".to_owned(),
            Outcome::Agenda { .. } if day == clock.today() => format!("Today, {name}"),
            Outcome::Agenda { .. } if day.yesterday().is_ok_and(|eve| eve == clock.today()) => {
                format!("Tomorrow, {name}")
            }
            Outcome::Agenda { .. } => name.to_string(),
            Outcome::Listed => format!("{total} tickler(s):"),
            _ => format!("{total} past-due tickler(s):"),
        }
    }
}

fn details(tickler: &Tickler, clock: &Clock) -> Vec<Piece> {
    let nag = tickler.nag.as_ref().map(|nag| match (nag.max, tickler.nag_fire_count) {
        _ if tickler.is_exhausted() => ("nag-exhausted".to_owned(), LATE),
        (Some(max), fires) => (format!("nag {} {fires}/{max}", nag.every.as_typed()), NAG),
        (None, 0) => (format!("nag {}", nag.every.as_typed()), NAG),
        (None, fires) => (format!("nag {} ×{fires}", nag.every.as_typed()), NAG),
    });
    let sent = if tickler.is_spent() { ", sent" } else { "" };
    let details = [
        tickler.series.as_ref().map(|series| (series.describe(Some(&clock.local)), RULE)),
        tickler.led_slot(clock).map(|slot| (format!("for {slot}"), RULE)),
        tickler.open_condition().map(|condition| (format!("when {condition}"), RULE)),
        nag,
        tickler.notify.is_push().then(|| (format!("→ {}{sent}", tickler.notify), TODAY)),
        tickler.project.as_ref().map(|project| (format!("@{project}"), LABEL)),
        (!tickler.tags.is_empty()).then(|| (format!("#{}", tickler.tags.join(" #")), LABEL)),
    ];
    let style = |own: Style| if tickler.is_pending() { own } else { DIM };
    details.into_iter().flatten().map(|(text, own)| Piece::new(&text, style(own))).collect()
}

impl Display for Terminal<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let rows: Vec<Row> = self.reply.ticklers.iter().map(|tickler| self.row(tickler)).collect();
        let table = Table::new(&rows, self.width, self.is_styled);
        let mut present = String::new();
        for (tickler, row) in self.reply.ticklers.iter().zip(&rows) {
            let group = self.group(tickler);
            if group != present {
                out.write_str(if present.is_empty() { "" } else { "\n" })?;
                table.heading(out, &Piece::new(&group, BOLD))?;
                present = group;
            }
            table.row(out, row)?;
        }
        let mut notes = self.reply.notes.iter().filter(|_| self.with_notes);
        notes.try_for_each(|note| writeln!(out).and_then(|()| table.paragraph(out, &format!("Note: {note}"))))
    }
}

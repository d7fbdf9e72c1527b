//! Draws a review. Stored text reaches the screen only through `one_line`.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, List, ListState, Paragraph, Wrap};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::state::{Mode, Prompt, Review, Row};
use crate::commands::{Filter, Section};
use crate::model::{Priority, Tickler};
use crate::render::entry::Entry;
use crate::render::relative::relative_due;
use crate::render::table::cut_to_width;
use crate::render::{AwaitedTitles, Medium, repeat};
use crate::time::Clock;
use crate::util::text::one_line;

const HELP: [(&str, &str); 13] = [
    ("d", "done"),
    ("s", "snooze to a time that you type"),
    ("t", "snooze to tomorrow"),
    ("x", "skip"),
    ("D", "delete; a series ends"),
    ("r", "resume one that is paused"),
    ("n", "add a note"),
    ("a", "add a tickler"),
    ("/", "search; Esc shows all again"),
    ("u", "undo this review's last change"),
    ("↑↓", "choose; so do j and k"),
    ("⏎", "read the chosen one in full"),
    ("q", "quit; each key has been saved"),
];
const KEYS: &str = "d done  s snooze  t tomorrow  n note  a add  / search  u undo  ? help  q quit";
const FEW_KEYS: &str = "d done  s snooze  u undo  ? help  q quit";

/// From this width on, the chosen tickler stands beside the list, and not below it.
const WIDE: u16 = 110;
const TIME_COLUMN: usize = 13;
const MAX_MESSAGE_LINES: u16 = 3;

pub fn draw(frame: &mut Frame, review: &Review, clock: &Clock) {
    let area = frame.area();
    if matches!(review.mode, Mode::Help) {
        return draw_help(frame, area);
    }
    let message = message(review);
    let message_lines = message
        .as_ref()
        .map_or(0, |(text, _)| lines_needed(text, area.width));
    let [top, middle, message_area, bottom] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(message_lines),
        Constraint::Length(1),
    ])
    .areas(area);
    frame.render_widget(summary(review), top);
    match (&review.mode, review.chosen()) {
        (Mode::Reading { first_line }, Some(tickler)) => frame.render_widget(
            details(tickler, &review.awaited, clock).scroll((*first_line, 0)),
            middle,
        ),
        (_, Some(tickler)) => {
            let layout = if area.width >= WIDE {
                Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]).spacing(1)
            } else {
                Layout::vertical([Constraint::Fill(1), Constraint::Length(area.height / 3)])
            };
            let [list_area, details_area] = layout.areas(middle);
            draw_list(frame, list_area, review, clock);
            frame.render_widget(details(tickler, &review.awaited, clock), details_area);
        }
        (_, None) => frame.render_widget(
            Paragraph::new(nothing_to_show(review)).wrap(Wrap { trim: true }),
            middle,
        ),
    }
    if let Some((text, style)) = message {
        frame.render_widget(
            Paragraph::new(text).style(style).wrap(Wrap { trim: true }),
            message_area,
        );
    }
    draw_bottom_line(frame, bottom, &review.mode);
}

/// Estimates how many lines the text needs, allowing for wrapping between words.
fn lines_needed(text: &str, width: u16) -> u16 {
    let width = usize::from(width.max(1));
    let lines = if text.width() <= width {
        1
    } else {
        (text.width() + width / 4).div_ceil(width)
    };
    u16::try_from(lines)
        .unwrap_or(u16::MAX)
        .min(MAX_MESSAGE_LINES)
}

fn message(review: &Review) -> Option<(String, Style)> {
    let (text, colour) = match (&review.message, &review.warning) {
        (Some(message), _) if !message.is_error => (&message.text, Color::Green),
        // Half of a line that is being typed is not an error yet.
        (Some(message), _) if matches!(review.mode, Mode::Typing { .. }) => {
            (&message.text, Color::Yellow)
        }
        (Some(message), _) => (&message.text, Color::Red),
        (None, warning) => (warning.as_ref()?, Color::Red),
    };
    Some((one_line(text).into_owned(), Style::new().fg(colour)))
}

fn nothing_to_show(review: &Review) -> &'static str {
    match (&review.warning, review.search.trim()) {
        (Some(_), _) => "\nNothing can be shown, and something may be due.",
        (None, "") => "\nNothing is overdue, due this week or undated. Press a to add a tickler.",
        (None, _) => "\nNo pending tickler has those words. Press Esc to see all.",
    }
}

fn summary(review: &Review) -> Line<'static> {
    let count = |section: Section| {
        review
            .rows
            .iter()
            .filter(|row| row.section == section)
            .count()
    };
    let text = match review.search.trim() {
        "" => format!(
            "{} overdue, {} this week, {} someday",
            count(Section::Overdue),
            count(Section::Coming),
            count(Section::Someday)
        ),
        words => format!("{} with \"{}\"", review.rows.len(), one_line(words)),
    };
    let Filter {
        tags,
        project,
        creator,
        ..
    } = &review.filter;
    let scope: Vec<String> = tags
        .iter()
        .map(|tag| format!("#{tag}"))
        .chain(project.iter().map(|project| format!("@{}", project.name)))
        .chain(creator.iter().map(|creator| format!("by {creator}")))
        .collect();
    let only = if scope.is_empty() {
        String::new()
    } else {
        format!(" (only {})", one_line(&scope.join(" ")))
    };
    Line::from(text + &only).bold()
}

fn draw_list(frame: &mut Frame, area: Rect, review: &Review, clock: &Clock) {
    let mut lines = Vec::new();
    let mut selected_line = 0;
    // Only the rows near the chosen one can be on the screen.
    let first = review.selected.saturating_sub(area.height.into());
    for (index, row) in review
        .rows
        .iter()
        .enumerate()
        .skip(first)
        .take(2 * usize::from(area.height) + 1)
    {
        if index == 0 || review.rows[index - 1].section != row.section {
            lines.push(
                Line::from(heading(row.section))
                    .bold()
                    .fg(colour(row.section)),
            );
        }
        if index == review.selected {
            selected_line = lines.len();
        }
        lines.push(row_line(
            row,
            index == review.selected,
            area.width.into(),
            clock,
        ));
    }
    let mut state = ListState::default().with_selected(Some(selected_line));
    let list = List::new(lines)
        .highlight_style(Style::new().reversed())
        .scroll_padding(usize::from(area.height / 3));
    frame.render_stateful_widget(list, area, &mut state);
}

fn heading(section: Section) -> &'static str {
    match section {
        Section::Overdue => "Overdue",
        Section::Coming => "The coming week",
        Section::Later => "Later",
        Section::Paused => "Paused",
        Section::Someday => "Someday",
    }
}

fn colour(section: Section) -> Color {
    match section {
        Section::Overdue => Color::Red,
        Section::Coming => Color::Green,
        Section::Later | Section::Paused | Section::Someday => Color::Blue,
    }
}

fn row_line(
    Row { section, tickler }: &Row,
    is_chosen: bool,
    width: usize,
    clock: &Clock,
) -> Line<'static> {
    let wall = clock.local.wall(
        tickler
            .timing
            .shown_due(clock)
            .instant()
            .unwrap_or(clock.now),
    );
    let time = match section {
        Section::Someday => String::new(),
        Section::Paused => "paused".to_owned(),
        Section::Overdue | Section::Later => relative_due(tickler, clock),
        Section::Coming if tickler.timing.is_all_day(clock) => wall.strftime("%a %e").to_string(),
        Section::Coming => wall.strftime("%a %e %H:%M").to_string(),
    };
    let pointer = if is_chosen { "›" } else { " " };
    let urgent = if tickler.content.priority == Priority::High {
        "! "
    } else {
        ""
    };
    let marks = [
        (tickler.series().is_some(), " ↻"),
        (tickler.delivery.nag().is_some(), " (nags)"),
    ];
    let marks: String = marks
        .into_iter()
        .filter_map(|(holds, mark)| holds.then_some(mark))
        .collect();
    let room =
        width.saturating_sub(TIME_COLUMN + "› ".width() + 1 + urgent.width() + marks.width());
    let time = Span::from(format!("{pointer} {time:TIME_COLUMN$} "));
    Line::from(vec![
        if is_chosen {
            time
        } else {
            time.fg(colour(*section))
        },
        Span::from(urgent).bold(),
        Span::from(cut_to_width(&one_line(&tickler.content.title), room)),
        Span::from(marks),
    ])
}

/// Shows what `tickler show` does, with the body and the log before the other fields.
fn details(tickler: &Tickler, awaited: &AwaitedTitles, clock: &Clock) -> Paragraph<'static> {
    let entry = Entry {
        tickler,
        clock,
        awaited,
        medium: Medium::Terminal,
    };
    let tags: String = tickler
        .content
        .tags
        .iter()
        .map(|tag| format!(" #{}", one_line(tag)))
        .collect();
    let mut lines = vec![
        Line::from(vec![
            Span::from(one_line(&tickler.content.title).into_owned()).bold(),
            Span::from(tags).blue(),
        ]),
        Line::from(format!("Due {}", entry.due())),
    ];
    lines.extend(
        repeat::repeats_for_person(tickler, clock)
            .map(|rule| Line::from(format!("Repeats {}", one_line(&rule)))),
    );
    lines.extend(
        tickler
            .content
            .body
            .lines()
            .map(|line| Line::from(one_line(line).into_owned())),
    );
    lines.extend(tickler.progress.log.iter().rev().map(|note| {
        let at = clock.local.wall(note.at).strftime("%-d %b %H:%M");
        Line::from(format!("✎ {at}: {}", one_line(&note.text)))
    }));
    lines.extend(
        entry
            .optional_fields()
            .filter(|(label, _)| *label != "Recur")
            .map(|(label, value)| Line::from(format!("{label}: {}", one_line(&value))).dim()),
    );
    let block = Block::new()
        .borders(Borders::TOP)
        .border_style(Style::new().dim())
        .title(format!("─ {} ", one_line(tickler.id.short())));
    Paragraph::new(lines)
        .block(block)
        .wrap(Wrap { trim: false })
}

fn draw_bottom_line(frame: &mut Frame, area: Rect, mode: &Mode) {
    let Mode::Typing { prompt, text } = mode else {
        let keys = match mode {
            Mode::Reading { .. } => "↑↓ scroll  Esc back  q quit",
            _ if usize::from(area.width) >= KEYS.width() => KEYS,
            _ => FEW_KEYS,
        };
        return frame.render_widget(Line::from(keys).dim(), area);
    };
    let label = match prompt {
        Prompt::Snooze(_) => "Snooze until: ",
        Prompt::Note(_) => "Note: ",
        Prompt::Add => "Add: ",
        Prompt::Search => "Search: ",
    };
    let room = usize::from(area.width).saturating_sub(label.width() + 1);
    let line = Line::from(vec![
        Span::from(label).bold(),
        Span::from(end_that_fits(&one_line(text), room).to_owned()),
    ]);
    frame.set_cursor_position((area.x + u16::try_from(line.width()).unwrap_or(0), area.y));
    frame.render_widget(line, area);
}

fn end_that_fits(text: &str, width: usize) -> &str {
    let starts = text.grapheme_indices(true).rev().map(|(index, _)| index);
    starts
        .take_while(|&index| text[index..].width() <= width)
        .last()
        .map_or("", |index| &text[index..])
}

fn draw_help(frame: &mut Frame, area: Rect) {
    let mut lines: Vec<Line> = HELP
        .iter()
        .map(|(key, meaning)| {
            Line::from(vec![
                Span::from(format!(" {key:3}")).bold(),
                Span::from(*meaning),
            ])
        })
        .collect();
    lines.push(Line::from(" Any other key goes back.").dim());
    frame.render_widget(Paragraph::new(lines), area);
}

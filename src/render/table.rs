//! Lays out rows in a given width, measured in the cells that a terminal gives each letter.

use std::fmt::{self, Formatter};

use anstyle::Style;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::support::text::one_line;

const GAP: &str = "  ";

/// Some text that is safe to print, and its look.
#[derive(Clone)]
pub struct Piece {
    text: String,
    style: Style,
}

impl Piece {
    pub fn new(text: &str, style: Style) -> Self {
        Self { text: one_line(text).into_owned(), style }
    }

    fn width(&self) -> usize {
        self.text.width()
    }

    fn cut_to(&self, width: usize) -> Self {
        if self.width() <= width {
            return self.clone();
        }
        let mut used = "…".width();
        let fits = |letter: &&str| {
            used += letter.width();
            used <= width
        };
        let start: String = self.text.graphemes(true).take_while(fits).collect();
        Self { text: format!("{}…", start.trim_end()), style: self.style }
    }
}

pub struct Row {
    /// Columns, aligned from row to row.
    pub lead: Vec<Piece>,
    pub title: Piece,
    /// These follow the title if they all fit there, and go below it if not.
    pub details: Vec<Piece>,
    /// A line each.
    pub aside: Vec<Piece>,
}

pub struct Table {
    width: usize,
    columns: Vec<usize>,
    is_styled: bool,
}

impl Table {
    pub fn new(rows: &[Row], width: usize, is_styled: bool) -> Self {
        let widest = |column: usize| rows.iter().map(|row| row.lead[column].width()).max().unwrap_or(0);
        let columns = (0..rows.first().map_or(0, |row| row.lead.len())).map(widest).collect();
        Self { width, columns, is_styled }
    }

    pub fn heading(&self, out: &mut Formatter, piece: &Piece) -> fmt::Result {
        self.line(out, 0, &[piece.cut_to(self.width)])
    }

    /// Broken between words.
    pub fn paragraph(&self, out: &mut Formatter, text: &str) -> fmt::Result {
        let mut used = 0;
        for word in one_line(text).split(' ') {
            let separator = match used {
                0 => "",
                _ if used + 1 + word.width() > self.width => "\n",
                _ => " ",
            };
            used = if separator == " " { used + 1 } else { 0 } + word.width();
            write!(out, "{separator}{word}")?;
        }
        writeln!(out)
    }

    pub fn row(&self, out: &mut Formatter, row: &Row) -> fmt::Result {
        for (piece, column) in row.lead.iter().zip(&self.columns) {
            self.paint(out, piece)?;
            write!(out, "{:1$}{GAP}", "", column - piece.width())?;
        }
        let indent: usize = self.columns.iter().map(|column| column + GAP.len()).sum();
        let room = self.width.saturating_sub(indent).max(8);
        let span = |pieces: &[Piece]| pieces.iter().map(|piece| piece.width() + GAP.len()).sum::<usize>();

        let mut line = vec![row.title.cut_to(room)];
        let mut margin = 0;
        let go_below = span(&line) + span(&row.details) > room + GAP.len();
        for (index, detail) in row.details.iter().enumerate() {
            if (index == 0 && go_below) || span(&line) + detail.width() > room {
                self.line(out, margin, &std::mem::take(&mut line))?;
                // One that is too long for the column may start further left.
                margin = indent.min(self.width.saturating_sub(detail.width())).max(GAP.len());
            }
            line.push(detail.cut_to(self.width.saturating_sub(margin)));
        }
        self.line(out, margin, &line)?;
        row.aside.iter().try_for_each(|aside| self.line(out, indent, &[aside.cut_to(room)]))
    }

    fn line(&self, out: &mut Formatter, margin: usize, pieces: &[Piece]) -> fmt::Result {
        write!(out, "{:margin$}", "")?;
        for (index, piece) in pieces.iter().enumerate() {
            out.write_str(if index == 0 { "" } else { GAP })?;
            self.paint(out, piece)?;
        }
        writeln!(out)
    }

    fn paint(&self, out: &mut Formatter, Piece { text, style }: &Piece) -> fmt::Result {
        if self.is_styled { write!(out, "{style}{text}{style:#}") } else { out.write_str(text) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lay_out(width: usize) -> String {
        let piece = |text| Piece::new(text, Style::new());
        let row = |when, title, details: &[&'static str]| Row {
            lead: vec![piece(when)],
            title: piece(title),
            details: details.iter().copied().map(piece).collect(),
            aside: Vec::new(),
        };
        let rows = [
            row("now", "日本語のとても長い題名です", &[]),
            row("later", "👩‍👩‍👧 Call\x1b", &["↻ daily 07:00", "#home"]),
        ];
        let table = Table::new(&rows, width, false);
        struct Laid<'a>(&'a Table, &'a [Row]);
        impl fmt::Display for Laid<'_> {
            fn fmt(&self, out: &mut Formatter) -> fmt::Result {
                self.1.iter().try_for_each(|row| self.0.row(out, row))?;
                self.0.paragraph(out, "Note: these words go on and on")
            }
        }
        Laid(&table, &rows).to_string()
    }

    #[test]
    fn details_go_below_when_they_do_not_fit() {
        assert_eq!(
            lay_out(42),
            "now    日本語のとても長い題名です\nlater  👩‍👩‍👧 Call\\u{1b}  ↻ daily 07:00  #home\nNote: these words go on and on\n"
        );
        assert_eq!(
            lay_out(27),
            "now    日本語のとても長い…\nlater  👩‍👩‍👧 Call\\u{1b}\n       ↻ daily 07:00  #home\nNote: these words go on and\non\n"
        );
    }

    #[test]
    fn no_line_is_wider_than_the_terminal() {
        for width in 15..50 {
            assert!(lay_out(width).lines().all(|line| line.width() <= width), "{width}");
        }
    }
}

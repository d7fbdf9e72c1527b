//! Lays out rows in a given width, measured in the columns that a terminal gives each character.

use std::borrow::Borrow;
use std::fmt::{self, Write};

use anstyle::Style;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::util::text::one_line;

const GAP: &str = "  ";
const MIN_TITLE_WIDTH: usize = 8;

/// Text that is safe to print, and its style.
#[derive(Clone)]
pub struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    /// Creates a cell, and escapes whatever in `text` a terminal would act on.
    pub fn new(text: &str, style: Style) -> Self {
        Self {
            text: one_line(text).into_owned(),
            style,
        }
    }

    fn width(&self) -> usize {
        self.text.width()
    }

    fn cut_to(&self, width: usize) -> Self {
        Self {
            text: cut_to_width(&self.text, width),
            style: self.style,
        }
    }
}

/// Cuts `text` to so many of a terminal's columns, and marks the cut.
pub fn cut_to_width(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut start = String::new();
    let mut used = "…".width();
    for grapheme in text.graphemes(true) {
        used += grapheme.width();
        if used > width {
            break;
        }
        start.push_str(grapheme);
    }
    format!("{}…", start.trim_end())
}

/// One entry of a table, which may take several lines.
pub struct Row {
    /// The cells before the title, which are aligned from row to row.
    pub columns: Vec<Cell>,
    pub title: Cell,
    /// These follow the title if they all fit there, and go below it if not.
    pub details: Vec<Cell>,
    pub lines_below: Vec<Cell>,
}

pub struct Layout {
    width: usize,
    column_widths: Vec<usize>,
    has_colour: bool,
}

impl Layout {
    /// Measures `rows`, which must all have the same number of columns.
    pub fn new(rows: impl IntoIterator<Item: Borrow<Row>>, width: usize, has_colour: bool) -> Self {
        let mut column_widths = Vec::new();
        for row in rows {
            let columns = &row.borrow().columns;
            column_widths.resize(columns.len(), 0);
            for (widest, cell) in column_widths.iter_mut().zip(columns) {
                *widest = cell.width().max(*widest);
            }
        }
        Self {
            width,
            column_widths,
            has_colour,
        }
    }

    pub fn write_heading(&self, out: &mut impl Write, heading: &Cell) -> fmt::Result {
        self.write_line(out, 0, &[heading.cut_to(self.width)])
    }

    /// Writes text that is wrapped between words.
    pub fn write_paragraph(&self, out: &mut impl Write, text: &str) -> fmt::Result {
        let mut used = 0;
        for word in one_line(text).split(' ') {
            if used > 0 && used + 1 + word.width() > self.width {
                out.write_char('\n')?;
                used = 0;
            } else if used > 0 {
                out.write_char(' ')?;
                used += 1;
            }
            out.write_str(word)?;
            used += word.width();
        }
        writeln!(out)
    }

    pub fn write_row(&self, out: &mut impl Write, row: &Row) -> fmt::Result {
        for (cell, width) in row.columns.iter().zip(&self.column_widths) {
            self.write_cell(out, cell)?;
            let padding = width - cell.width();
            write!(out, "{:padding$}{GAP}", "")?;
        }
        let indent: usize = self
            .column_widths
            .iter()
            .map(|width| width + GAP.len())
            .sum();
        let room = self.width.saturating_sub(indent).max(MIN_TITLE_WIDTH);
        let mut line = vec![row.title.cut_to(room)];
        let mut margin = 0;
        let details_go_below =
            width_with_gaps(&line) + width_with_gaps(&row.details) > room + GAP.len();
        for (index, detail) in row.details.iter().enumerate() {
            if (index == 0 && details_go_below) || width_with_gaps(&line) + detail.width() > room {
                self.write_line(out, margin, &line)?;
                line.clear();
                // A detail that is too long for the title's column may start further left.
                margin = indent
                    .min(self.width.saturating_sub(detail.width()))
                    .max(GAP.len());
            }
            line.push(detail.cut_to(self.width.saturating_sub(margin)));
        }
        self.write_line(out, margin, &line)?;
        for cell in &row.lines_below {
            self.write_line(out, indent, &[cell.cut_to(room)])?;
        }
        Ok(())
    }

    fn write_line(&self, out: &mut impl Write, margin: usize, cells: &[Cell]) -> fmt::Result {
        write!(out, "{:margin$}", "")?;
        for (index, cell) in cells.iter().enumerate() {
            if index > 0 {
                out.write_str(GAP)?;
            }
            self.write_cell(out, cell)?;
        }
        writeln!(out)
    }

    fn write_cell(&self, out: &mut impl Write, Cell { text, style }: &Cell) -> fmt::Result {
        if self.has_colour {
            write!(out, "{style}{text}{style:#}")
        } else {
            out.write_str(text)
        }
    }
}

fn width_with_gaps(cells: &[Cell]) -> usize {
    cells.iter().map(|cell| cell.width() + GAP.len()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lay_out(width: usize) -> String {
        let cell = |text| Cell::new(text, Style::new());
        let row = |when, title, details: &[&'static str]| Row {
            columns: vec![cell(when)],
            title: cell(title),
            details: details.iter().copied().map(cell).collect(),
            lines_below: Vec::new(),
        };
        let rows = [
            row("now", "日本語のとても長い題名です", &[]),
            row("later", "👩‍👩‍👧 Call\x1b", &["↻ daily 07:00", "#home"]),
        ];
        let layout = Layout::new(&rows, width, false);
        let mut text = String::new();
        for row in &rows {
            layout.write_row(&mut text, row).unwrap();
        }
        layout
            .write_paragraph(&mut text, "Note: these words go on and on")
            .unwrap();
        text
    }

    #[test]
    fn details_go_below_when_they_do_not_fit() {
        let wide = [
            "now    日本語のとても長い題名です",
            "later  👩‍👩‍👧 Call\\u{1b}  ↻ daily 07:00  #home",
            "Note: these words go on and on",
        ];
        assert_eq!(lay_out(42), wide.join("\n") + "\n");
        let narrow = [
            "now    日本語のとても長い…",
            "later  👩‍👩‍👧 Call\\u{1b}",
            "       ↻ daily 07:00  #home",
            "Note: these words go on and",
            "on",
        ];
        assert_eq!(lay_out(27), narrow.join("\n") + "\n");
    }

    #[test]
    fn no_line_is_wider_than_the_terminal() {
        for width in 15..50 {
            assert!(
                lay_out(width).lines().all(|line| line.width() <= width),
                "{width}"
            );
        }
    }
}

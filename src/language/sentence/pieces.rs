//! Finds the runs of words in a sentence that the grammar can read.

use std::ops::Range;

use super::confidence::{self, Confidence};
use super::frame;
use super::frame::Frame;
use super::title::quotations;
use crate::language::error::TimeErrorKind;
use crate::language::grammar::{self, Form};
use crate::language::lexicon::Meaning;
use crate::language::parts::{Day, Part, Parts};
use crate::language::tokens::{Cursor, Token};
use crate::time::Clock;

/// No one part of a time has more tokens than this. The limit keeps the work linear.
const MAX_PIECE_TOKENS: usize = 120;

/// Words that one rule of the grammar reads.
pub struct Piece {
    pub tokens: Range<usize>,
    /// The piece's bytes in the sentence.
    pub span: Range<usize>,
    /// An error means that the words have the form of a time but no possible value.
    pub parts: Result<Vec<Part>, TimeErrorKind>,
    /// Whether only a space or a comma stands between this piece and the one before.
    pub follows_piece: bool,
    pub confidence: Confidence,
}

impl Piece {
    /// Whether the piece has a part that `is_wanted`.
    pub fn has(&self, is_wanted: impl Fn(&Part) -> bool) -> bool {
        self.parts.iter().flatten().any(is_wanted)
    }
}

/// A sentence, with all its pieces.
pub struct Found<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub form: Form,
    pub pieces: Vec<Piece>,
    /// The bytes that stand in quotes, and are never a time.
    pub quotations: Vec<Range<usize>>,
    pub frames: Vec<Frame>,
}

impl Found<'_> {
    /// Returns the words of some pieces, as they were typed.
    pub fn words_of(&self, indices: &[usize]) -> String {
        let words: Vec<&str> = indices
            .iter()
            .map(|&index| &self.text[self.pieces[index].span.clone()])
            .collect();
        words.join(" ")
    }

    /// Returns the bytes of some tokens.
    pub fn bytes_of(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end
    }

    /// Returns the frame that the token at `index` directly follows.
    pub fn frame_before(&self, index: usize) -> Option<&Frame> {
        self.frames.iter().find(|frame| frame.end == index)
    }

    /// Whether the token at `index` is a word of a frame.
    pub fn is_in_frame(&self, index: usize) -> bool {
        self.frames
            .iter()
            .flat_map(|frame| &frame.removed)
            .any(|tokens| tokens.contains(&index))
    }

    /// Whether the token at `index` stands in quotes.
    pub fn is_quoted(&self, index: usize) -> bool {
        self.quotations
            .iter()
            .any(|quoted| quoted.contains(&self.tokens[index].span.start))
    }

    /// Returns a cursor at the token `index`, which ends before the next quotation.
    pub fn cursor_at(&self, index: usize) -> Cursor<'_> {
        let index = index.min(self.tokens.len());
        let limit = self.tokens.len().min(index + MAX_PIECE_TOKENS);
        let end = (index..limit)
            .find(|&index| self.is_quoted(index))
            .unwrap_or(limit);
        Cursor::new(&self.tokens[index.min(end)..end])
    }

    /// Whether the token at `index` starts the `'s` of a word.
    pub fn is_possessive(&self, index: usize) -> bool {
        let cursor = self.cursor_at(index);
        cursor.is_joined() && cursor.is_before(&[Meaning::Possessive])
    }

    /// Whether a word starts at the token `index`, perhaps after an opening bracket.
    pub fn starts_word(&self, index: usize) -> bool {
        !self.tokens[index].is_joined
            || ["(", "[", ",", ";", "—", "'"].contains(&self.tokens[index - 1].text.as_str())
    }

    /// Whether a word ends before the token `index`. `friday's` and `2-day` do not end after their
    /// first token.
    fn ends_word(&self, index: usize) -> bool {
        let rest = self.tokens[index..]
            .iter()
            .take_while(|token| token.is_joined);
        let rest: Vec<&Token> = rest.collect();
        match rest.as_slice() {
            [] => true,
            [mark, next, ..] if !next.is_symbol() => {
                ["@", ";", "—"].contains(&mark.text.as_str())
                    || (mark.text == "," && !next.text.starts_with(char::is_numeric))
            }
            [mark, ..] => mark.is_symbol() && ".,;:!?)]…—".contains(&mark.text),
        }
    }

    /// Reads one piece at the token `start`, and returns the token after it.
    fn read_at(
        &self,
        start: usize,
        earlier: &Parts,
        clock: &Clock,
    ) -> Option<(usize, Result<Vec<Part>, TimeErrorKind>)> {
        let mut cursor = self.cursor_at(start);
        let length = cursor.rest().len();
        let mut after_lead = cursor;
        // The `in` of `bring the plants in tonight` belongs to the verb.
        if after_lead.take(Meaning::In) && after_lead.is_before(&[Meaning::Tonight]) {
            return None;
        }
        let mut parts = grammar::read_next(&mut cursor, earlier, self.form, clock);
        let mut after_deadline = self.cursor_at(start);
        if after_deadline.take(Meaning::Deadline) {
            // `by 20 next month` names a day, and `by 5` an hour, so the longer reading wins.
            let other = grammar::read_next(&mut after_deadline, earlier, self.form, clock);
            if parts.is_err()
                || (other.is_ok() && after_deadline.rest().len() < cursor.rest().len())
            {
                cursor = after_deadline;
                parts = other;
            }
        }
        let end = start + length - cursor.rest().len();
        let is_read = !matches!(
            parts,
            Err(TimeErrorKind::NotUnderstood(_)
                | TimeErrorKind::AmbiguousZone(_)
                | TimeErrorKind::Repeated(_))
        );
        let is_possessive = self.is_possessive(end)
            && matches!(
                parts.as_deref(),
                Ok([Part::Day(Day::FromToday(_)) | Part::Weekday(..), ..])
            );
        // A compound such as German `Freitagabend` is two pieces in one word.
        let is_compound = self.tokens.get(end).is_some_and(|next| next.is_joined)
            && grammar::is_day_part(self.cursor_at(end));
        (is_read && end > start && (self.ends_word(end) || is_compound || is_possessive))
            .then_some((end, parts))
    }
}

/// Finds the pieces of a sentence, and judges each.
pub fn find<'a>(text: &'a str, tokens: &'a [Token], clock: &Clock) -> Found<'a> {
    let mut found = Found {
        text,
        tokens,
        form: Form::Repeating,
        pieces: Vec::new(),
        quotations: quotations(text),
        frames: Vec::new(),
    };
    scan(&mut found, clock);
    let repeats = found
        .pieces
        .iter()
        .any(|piece| piece.confidence == Confidence::Clear && opens_repeat(&found, piece, clock));
    if !repeats {
        found.form = Form::Single;
        scan(&mut found, clock);
    }
    found
}

/// Whether the piece holds the words that make a sentence repeat.
pub fn opens_repeat(found: &Found, piece: &Piece, clock: &Clock) -> bool {
    let mut cursor = found.cursor_at(piece.tokens.start);
    if grammar::starts_repeat(cursor, clock) {
        return true;
    }
    cursor.take(Meaning::Deadline);
    cursor.take(Meaning::On);
    cursor.take(Meaning::The);
    grammar::starts_repeat(cursor, clock)
}

fn scan(found: &mut Found, clock: &Clock) {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut earlier = Parts::default();
    let mut index = 0;
    while index < found.tokens.len() {
        let follows_piece = pieces.last().is_some_and(|last| {
            found.tokens[last.tokens.end..index]
                .iter()
                .all(|token| token.text == ",")
        });
        if !follows_piece {
            earlier = Parts::default();
        }
        let may_start = (follows_piece || found.starts_word(index)) && !found.is_quoted(index);
        let mut read = if may_start {
            found.read_at(index, &earlier, clock)
        } else {
            None
        };
        // Words that do not fit the pieces before them may still be a piece by themselves.
        if read.is_none() && may_start && follows_piece {
            read = found.read_at(index, &Parts::default(), clock);
        }
        let Some((end, parts)) = read else {
            index += 1;
            continue;
        };
        // An ordinary word such as `lunch` must not change how the next piece is read.
        if !Cursor::new(&found.tokens[index..end]).is_before(&[Meaning::Ordinary]) {
            for part in parts.iter().flatten() {
                // A part that contradicts an earlier one is dealt with when the pieces are chosen.
                let _ = earlier.add(part.clone());
            }
        }
        pieces.push(Piece {
            tokens: index..end,
            span: found.tokens[index].span.start..found.tokens[end - 1].span.end,
            parts,
            follows_piece,
            confidence: Confidence::Clear,
        });
        index = end;
    }
    found.pieces = pieces;
    // The frames are found among the likely times, and then make those beside them likelier.
    found.frames.clear();
    confidence::judge_all(found);
    found.frames = frame::find(found);
    if !found.frames.is_empty() {
        confidence::judge_all(found);
    }
}

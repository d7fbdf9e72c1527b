//! Repairs a sentence before it is read: a time that the speaker took back, and slips of the finger.

use super::pieces::{self, Piece};
use super::{Doubt, IsTitle, Sentence};
use crate::language::lexicon::Meaning;
use crate::language::parts::Part;
use crate::language::slips::{self, Slip};
use crate::language::tokens::{Cursor, tokenize};
use crate::time::{Clock, Language};

/// No more words of one sentence are corrected.
pub const MAX_SLIPS: usize = 3;
/// No more corrections are tried, since each reads the whole sentence again.
const MAX_TRIED: usize = 12;

/// Turns `at 3 no sorry 4` into `at 4`, and `monday, I mean tuesday` into `tuesday`.
pub fn without_taken_back(text: &str, clock: &Clock) -> String {
    let tokens = tokenize(text, Language::English);
    if !Cursor::new(&tokens).has_later(Meaning::Correction) {
        return text.to_owned();
    }
    let found = pieces::find(text, &tokens, clock);
    let is_hour =
        |piece: &Piece| piece.has(|part| matches!(part, Part::Time(_) | Part::LoneNumber(_)));
    let correct = |(index, old): (usize, &Piece)| {
        let mut cursor = found.cursor_at(old.tokens.end);
        let length = cursor.rest().len();
        cursor.skip_symbols(",.-–—");
        cursor.require(Meaning::Correction)?;
        cursor.skip_symbols(",");
        while cursor.take(Meaning::Correction) {
            cursor.skip_symbols(",");
        }
        let start = old.tokens.end + length - cursor.rest().len();
        let new = found.pieces[index..]
            .iter()
            .find(|piece| piece.tokens.start == start)?;
        if tokens[new.tokens.clone()]
            .iter()
            .all(|token| token.text.parse::<u8>().is_ok())
            && new.tokens.len() == 1
        {
            // A number alone replaces the first number of the old time, and keeps its other words.
            let number = tokens[old.tokens.clone()]
                .iter()
                .find(|token| token.text.parse::<u8>().is_ok())?;
            let kept = text[number.span.end..old.span.end]
                .trim_start_matches(|c: char| c == ':' || c.is_ascii_digit());
            return Some(
                [
                    &text[..number.span.start],
                    &text[new.span.clone()],
                    kept,
                    &text[new.span.end..],
                ]
                .concat(),
            );
        }
        // The new time replaces the nearest piece of its own kind.
        let earlier = found.pieces[..=index]
            .iter()
            .rev()
            .take(1 + usize::from(old.follows_piece));
        let replaced = earlier
            .into_iter()
            .find(|piece| is_hour(piece) == is_hour(new))?;
        Some(
            [
                &text[..replaced.span.start],
                &text[new.span.clone()],
                &text[replaced.span.end..old.span.end],
                &text[new.span.end..],
            ]
            .concat(),
        )
    };
    found
        .pieces
        .iter()
        .enumerate()
        .find_map(correct)
        .unwrap_or_else(|| text.to_owned())
}

/// Returns a correction that makes a word of the title a part of the time, with the new reading.
pub fn of_a_slip(
    text: &str,
    as_typed: Option<&Sentence>,
    clock: &Clock,
    is_title: IsTitle,
) -> Option<(Slip, Sentence)> {
    let count = |read: &Sentence, word: &str| read.title.to_lowercase().matches(word).count();
    let is_candidate = |slip: &Slip| {
        let is_foreign = clock.language != Language::English
            && !tokenize(&slip.typed, clock.language)
                .iter()
                .all(|token| token.is_unknown_word());
        !is_foreign && as_typed.is_none_or(|read| read.title.contains(&slip.typed))
    };
    slips::corrections(text)
        .filter(is_candidate)
        .take(MAX_TRIED)
        .find_map(|slip| {
            let read = Sentence::parse_as_typed(&slip.corrected, clock, is_title).ok()?;
            let is_read = count(&read, slip.word)
                <= text
                    .to_lowercase()
                    .replace(&slip.typed.to_lowercase(), "")
                    .matches(slip.word)
                    .count()
                && read.due.as_ref()?.text().to_lowercase().contains(slip.word);
            let is_doubted = read
                .doubts
                .iter()
                .any(|doubt| matches!(doubt, Doubt::Taken(words) if words.contains(slip.word)));
            (is_read && !is_doubted).then_some((slip, read))
        })
}

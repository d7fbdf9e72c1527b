//! Finds words that are one slip of the finger from a word of time.

use super::lexicon::{ENGLISH, Meaning};
use super::tokens::tokenize;
use crate::time::Language;

/// A shorter word of time is one slip from too many others.
const MIN_WORD_BYTES: usize = 4;

/// A text in which one word was corrected.
pub struct Slip {
    pub typed: String,
    pub word: &'static str,
    pub corrected: String,
}

/// Iterates over each correction of one word of `text`.
pub fn corrections(text: &str) -> impl Iterator<Item = Slip> {
    let mut tokens = tokenize(text, Language::English);
    tokens.retain(|token| token.is_unknown_word() && token.text.len() >= MIN_WORD_BYTES - 1);
    tokens.into_iter().flat_map(move |token| {
        let typed = token.text;
        let is_near = move |word: &&str| {
            word.len().abs_diff(typed.len()) <= 1 && strsim::damerau_levenshtein(word, &typed) == 1
        };
        time_words().filter(is_near).map(move |word| Slip {
            typed: text[token.span.clone()].to_owned(),
            word,
            corrected: [&text[..token.span.start], word, &text[token.span.end..]].concat(),
        })
    })
}

fn time_words() -> impl Iterator<Item = &'static str> {
    use Meaning::*;
    let is_time = |meaning: Meaning| {
        matches!(
            meaning,
            Unit(_)
                | DaysFromToday(_)
                | DayPart(_)
                | Noon
                | Midnight
                | Next
                | Every
                | Other
                | Cadence(..)
                | Fortnight
                | Workday
                | Weekend
                | EachWeekday(_)
                | EachWeekend
                | EachDayPart(_)
                | Except
        )
    };
    let phrases = ENGLISH
        .phrases
        .iter()
        .filter(move |(meaning, _)| is_time(*meaning))
        .flat_map(|(_, words)| words.iter().copied());
    let names = ENGLISH.names.iter().map(|&(_, name)| name);
    names
        .chain(phrases)
        .filter(|word| word.len() >= MIN_WORD_BYTES && !word.contains(' '))
}

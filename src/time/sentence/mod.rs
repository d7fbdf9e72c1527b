//! Finds the time among the words of a sentence, and leaves the rest as a title.
//!
//! [`pieces`] finds everything that the grammar can read, [`confidence`] judges each piece by its
//! neighbours, [`choice`] takes those that make one time, and [`doubts`] names whatever else may
//! have been meant.

mod choice;
mod confidence;
mod doubts;
mod pieces;
#[cfg(test)]
mod tests;
mod title;

use std::ops::Range;

use super::clock::Clock;
use super::error::TimeError;
use super::lexicon::{Language, Meaning};
use super::phrase::Phrase;
use super::tokens::{Cursor, Token, tokenize};

/// The longest sentence.
pub const MAX_SENTENCE_CHARS: usize = 2000;

/// A sentence, taken apart.
#[derive(Debug)]
pub struct Sentence {
    pub title: String,
    pub tags: Vec<String>,
    /// This is `None` if no time was looked for.
    pub due: Option<Phrase>,
    pub doubts: Vec<Doubt>,
}

/// Words of a sentence that may have been read wrongly. The user must be told of each.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    /// The words were taken for the time, but may belong to the title.
    Taken(String),
    /// The words were left in the title, but may belong to the time.
    LeftInTitle(String),
}

/// The time that one language finds in a sentence.
struct Reading {
    phrase: Phrase,
    /// The bytes that leave the title, in order.
    spans: Vec<Range<usize>>,
    /// How many bytes were taken without a doubt.
    clear_bytes: usize,
    doubts: Vec<Doubt>,
}

impl Sentence {
    /// Reads a sentence in English and in the user's language, and keeps whichever understands more
    /// of it.
    pub fn parse(sentence: &str, clock: &Clock) -> Result<Self, SentenceError> {
        let (text, tags) = title::take_tags(check_length(sentence)?);
        let english = read(&text, Language::English, clock);
        let reading = match (english, clock.language) {
            (english, Language::English) => english?,
            (english, language) => better(english, read(&text, language, clock), clock)?,
        };
        Self::new(
            title::without(&text, &reading.spans, clock.language),
            tags,
            Some(reading.phrase),
            reading.doubts,
        )
    }

    /// Reads a sentence whose time is given apart from it.
    pub fn parse_without_time(sentence: &str, clock: &Clock) -> Result<Self, SentenceError> {
        let (text, tags) = title::take_tags(check_length(sentence)?);
        Self::new(
            title::without(&text, &[], clock.language),
            tags,
            None,
            Vec::new(),
        )
    }

    fn new(
        title: String,
        tags: Vec<String>,
        due: Option<Phrase>,
        doubts: Vec<Doubt>,
    ) -> Result<Self, SentenceError> {
        if title.is_empty() {
            return Err(SentenceError::NoTitle);
        }
        Ok(Self {
            title,
            tags,
            due,
            doubts,
        })
    }
}

fn check_length(sentence: &str) -> Result<&str, SentenceError> {
    match sentence.chars().nth(MAX_SENTENCE_CHARS) {
        Some(_) => Err(SentenceError::TooLong),
        None => Ok(sentence),
    }
}

fn read(text: &str, language: Language, clock: &Clock) -> Result<Reading, SentenceError> {
    let tokens = tokenize(text, language);
    let found = pieces::find(text, &tokens, clock);
    let choice = choice::choose(&found, clock)?;
    let taken = || choice.taken.iter().map(|&index| &found.pieces[index]);
    let doubted: usize = choice
        .doubted
        .iter()
        .map(|&index| found.pieces[index].span.len())
        .sum();
    Ok(Reading {
        spans: taken()
            .filter(|piece| !is_needed_in_title(piece, &tokens))
            .map(|piece| piece.span.clone())
            .collect(),
        clear_bytes: taken().map(|piece| piece.span.len()).sum::<usize>() - doubted,
        doubts: doubts::list(&found, &choice, language),
        phrase: Phrase::new(found.words_of(&choice.taken), choice.parts, language),
    })
}

/// Whether the title would make no sense without the piece, as with `from monday to friday` and
/// `after 5pm`.
fn is_needed_in_title(piece: &pieces::Piece, tokens: &[Token]) -> bool {
    let Some(before) = piece
        .tokens
        .start
        .checked_sub(1)
        .map(|index| Cursor::new(&tokens[index..=index]))
    else {
        return false;
    };
    let starts_range = before.is_before(&[Meaning::RangeStart])
        && Cursor::new(&tokens[piece.tokens.end..]).is_before(&[Meaning::Through]);
    !piece.follows_piece && (starts_range || before.is_before(&[Meaning::Qualifier]))
}

fn better(
    english: Result<Reading, SentenceError>,
    own: Result<Reading, SentenceError>,
    clock: &Clock,
) -> Result<Reading, SentenceError> {
    match (english, own) {
        (Ok(english), Ok(own))
            if own.clear_bytes > english.clear_bytes && own.spans != english.spans =>
        {
            Ok(own)
        }
        (Ok(english), Ok(own)) => Ok(Reading {
            phrase: english.phrase.or_in_own_language(own.phrase, clock),
            ..english
        }),
        // A time that is wrong in the user's language must not be half-read in English.
        (_, Err(error @ SentenceError::Time(_))) => Err(error),
        (Ok(reading), _) | (_, Ok(reading)) => Ok(reading),
        (Err(error), _) => Err(error),
    }
}

/// Why a sentence makes no tickler. The words follow the sentence itself.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SentenceError {
    #[error("is longer than {MAX_SENTENCE_CHARS} characters; put the details in --body")]
    TooLong,
    #[error(
        "holds no time; say when, as in \"call the dentist tomorrow morning\", or add \"someday\" \
         to keep it with no date"
    )]
    NoTime,
    #[error("needs words that say what to do, as in \"call the dentist tomorrow morning\"")]
    NoTitle,
    #[error("has a wrong time: {0}")]
    Time(TimeError),
}

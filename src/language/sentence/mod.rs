//! Finds the time among the words of a sentence, and leaves the rest as a title.
//!
//! [`options`] takes out what is neither. [`pieces`] finds everything that the grammar can read,
//! [`frame`] finds the words that ask for a reminder, [`confidence`] judges each piece by its
//! neighbours, [`choice`] takes those that make one time, and [`doubts`] names whatever else may
//! have been meant.

mod awaited;
mod choice;
mod confidence;
mod corrections;
mod doubts;
mod frame;
mod options;
mod pieces;
#[cfg(test)]
mod tests;
mod title;

use std::ops::Range;

pub use awaited::Awaited;
pub use options::{IsTitle, Options};
use pieces::Found;

use super::error::TimeError;
use super::lexicon::Meaning;
use super::phrase::Phrase;
use super::tokens::{Cursor, Token, tokenize};
use crate::language::parts::Part;
use crate::time::{Clock, Language};

/// The longest sentence.
pub const MAX_SENTENCE_CHARS: usize = 2000;

/// A sentence, taken apart.
#[derive(Debug)]
pub struct Sentence {
    pub title: String,
    pub tags: Vec<String>,
    /// This is `None` if no time was looked for.
    pub due: Option<Phrase>,
    pub options: Options,
    pub doubts: Vec<Doubt>,
}

/// Words of a sentence that may have been read wrongly. The user must be told of each.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    /// The words were taken for the time, but may belong to the title.
    Taken(String),
    /// The words were left in the title, but may belong to the time.
    LeftInTitle(String),
    /// The first word was read as the second.
    Corrected(String, &'static str),
    /// This word opens a condition, which stays in the title.
    Condition(String),
    /// The sentence names a birthday or the like, and no repeat.
    MayRepeat,
}

/// The time that one language finds in a sentence.
struct Reading {
    phrase: Phrase,
    /// The bytes of the time that leave the title.
    spans: Vec<Range<usize>>,
    /// How many bytes were taken without a doubt.
    clear_bytes: usize,
    doubts: Vec<Doubt>,
}

impl Sentence {
    /// Reads a sentence in English and in the user's language, and keeps whichever understands more
    /// of it. One with a nag or a condition needs no time.
    pub fn parse(sentence: &str, clock: &Clock, is_title: IsTitle) -> Result<Self, SentenceError> {
        let mut text = corrections::without_taken_back(check_length(sentence)?, clock);
        let mut read = Self::parse_as_typed(&text, clock, is_title);
        let mut notes = Vec::new();
        while let Some((slip, better)) =
            corrections::of_a_slip(&text, read.as_ref().ok(), clock, is_title)
                .filter(|_| notes.len() < corrections::MAX_SLIPS)
        {
            notes.push(Doubt::Corrected(slip.typed, slip.word));
            (text, read) = (slip.corrected, Ok(better));
        }
        let mut read = read?;
        read.doubts.splice(..0, notes);
        Ok(read)
    }

    fn parse_as_typed(
        sentence: &str,
        clock: &Clock,
        is_title: IsTitle,
    ) -> Result<Self, SentenceError> {
        let (text, tags) = title::take_tags(check_length(sentence)?);
        let (options, text) = options::take(&text, clock, is_title);
        let tokens = tokens_by_language(&text, clock);
        let found = find_in_each(&text, &tokens, clock);
        let english = read(&found[0], Language::English, clock);
        let reading = match found.get(1) {
            None => english,
            Some(own) => better(english, read(own, clock.language, clock), clock),
        };
        let reading = reading.or_else(|error| match error {
            SentenceError::NoTime => implied_time(&options, clock).ok_or(error),
            _ => Err(error),
        })?;
        Ok(Self {
            title: title_of(&text, reading.spans, &found)?,
            tags,
            due: Some(reading.phrase),
            options,
            doubts: reading.doubts,
        })
    }

    /// Reads a sentence whose time is given apart from it.
    pub fn parse_without_time(
        sentence: &str,
        clock: &Clock,
        is_title: IsTitle,
    ) -> Result<Self, SentenceError> {
        let (text, tags) = title::take_tags(check_length(sentence)?);
        let (options, text) = options::take(&text, clock, is_title);
        let tokens = tokens_by_language(&text, clock);
        Ok(Self {
            title: title_of(&text, Vec::new(), &find_in_each(&text, &tokens, clock))?,
            tags,
            due: None,
            options,
            doubts: Vec::new(),
        })
    }

    /// Returns how many words of `text` stand before a request for a new reminder, such as `remind
    /// me to` or `set a reminder`.
    pub fn words_before_request(text: &str, clock: &Clock) -> Option<usize> {
        let tokens = tokenize(text, Language::English);
        let frame = pieces::find(text, &tokens, clock)
            .frames
            .into_iter()
            .find(|frame| frame.has_verb)?;
        Some(
            text[..tokens[frame.start].span.start]
                .split_whitespace()
                .count(),
        )
    }
}

/// Returns the tokens of `text` in English, and then in the user's language if that is another.
fn tokens_by_language(text: &str, clock: &Clock) -> Vec<Vec<Token>> {
    let own = (clock.language != Language::English).then_some(clock.language);
    std::iter::once(Language::English)
        .chain(own)
        .map(|language| tokenize(text, language))
        .collect()
}

fn find_in_each<'a>(text: &'a str, languages: &'a [Vec<Token>], clock: &Clock) -> Vec<Found<'a>> {
    languages
        .iter()
        .map(|tokens| pieces::find(text, tokens, clock))
        .collect()
}

/// A condition needs no deadline, and a nag starts after its first interval.
fn implied_time(options: &Options, clock: &Clock) -> Option<Reading> {
    let phrase = match (&options.awaited, &options.nag_every) {
        (Some(_), _) => Phrase::someday(),
        (None, every) => Phrase::parse(every.as_ref()?.as_typed(), clock).ok()?,
    };
    Some(Reading {
        phrase,
        spans: Vec::new(),
        clear_bytes: 0,
        doubts: Vec::new(),
    })
}

/// Returns `text` without the bytes of its time, and without its frames in English or the user's
/// language.
fn title_of(
    text: &str,
    mut spans: Vec<Range<usize>>,
    languages: &[Found],
) -> Result<String, SentenceError> {
    let mut noun = None;
    for found in languages {
        let framed = found
            .frames
            .iter()
            .flat_map(|frame| frame.removed.iter().cloned());
        spans.extend(
            framed
                .chain(frame::courtesies(found))
                .filter(|tokens| !tokens.is_empty())
                .map(|tokens| found.bytes_of(tokens)),
        );
        noun = noun.or_else(|| {
            found
                .frames
                .iter()
                .find_map(|frame| Some(found.tokens[frame.noun?].span.clone()))
        });
    }
    spans.sort_by_key(|span| span.start);
    let title = title::without(text, &spans);
    let title = title::without_loose_words(&title);
    let has_words =
        title.contains(|character: char| !character.is_ascii_punctuation() && character != ' ');
    match noun {
        _ if has_words => Ok(title.to_owned()),
        Some(noun) => Ok(text[noun].to_owned()),
        // `remind me at 2pm` is a whole request, like an alarm.
        None if languages.iter().any(|found| {
            found
                .frames
                .iter()
                .any(|frame| frame.has_verb && frame.link.is_none())
        }) =>
        {
            Ok("reminder".to_owned())
        }
        None => Err(SentenceError::NoTitle),
    }
}

fn check_length(sentence: &str) -> Result<&str, SentenceError> {
    match sentence.chars().nth(MAX_SENTENCE_CHARS) {
        Some(_) => Err(SentenceError::TooLong),
        None => Ok(sentence),
    }
}

fn read(found: &Found, language: Language, clock: &Clock) -> Result<Reading, SentenceError> {
    let choice = choice::choose(found, clock)?;
    if doubts::is_one_of_several_days(found, &choice) {
        return Err(SentenceError::SeveralDays);
    }
    let taken = || choice.taken.iter().map(|&index| &found.pieces[index]);
    // `my 3pm call` keeps its time, which is not the tickler's.
    let shift = taken().find(|piece| piece.has(|part| matches!(part, Part::Shift(_))));
    let is_apart =
        |shift: &&pieces::Piece| taken().all(|piece| piece.tokens.start != shift.tokens.end);
    let shift = shift
        .filter(|_| choice::counts_from_another(&choice.parts) && choice.parts.repeat.is_none())
        .filter(is_apart);
    let is_counted_from =
        |piece: &pieces::Piece| shift.is_some_and(|shift| shift.tokens != piece.tokens);
    let doubted: usize = choice
        .doubted
        .iter()
        .map(|&index| found.pieces[index].span.len())
        .sum();
    Ok(Reading {
        spans: taken()
            .filter(|piece| {
                !is_needed_in_title(piece, found.tokens)
                    && !is_counted_from(piece)
                    && !found.is_possessive(piece.tokens.end)
            })
            .map(|piece| piece.span.clone())
            .collect(),
        clear_bytes: taken().map(|piece| piece.span.len()).sum::<usize>() - doubted,
        doubts: doubts::list(found, &choice, language),
        phrase: {
            let phrase = Phrase::new(found.words_of(&choice.taken), choice.parts, language);
            if asks_for_a_repeat(found) {
                phrase.weekly()
            } else {
                phrase
            }
        },
    })
}

/// Whether the frame says `a recurring reminder`.
fn asks_for_a_repeat(found: &Found) -> bool {
    (0..found.tokens.len()).any(|index| {
        found.is_in_frame(index) && found.cursor_at(index).is_before(&[Meaning::Repeating])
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
    #[error("is longer than {MAX_SENTENCE_CHARS} characters\nhint: put the details in --body")]
    TooLong,
    #[error(
        "holds no time\n\
         hint: say when, as in \"call the dentist tomorrow morning\", or add \"someday\" to keep \
         it with no date"
    )]
    NoTime,
    #[error("needs words that say what to do, as in \"call the dentist tomorrow morning\"")]
    NoTitle,
    #[error(
        "names several days\n\
         hint: put \"every\" before them for a repeat, or add one reminder for each"
    )]
    SeveralDays,
    #[error("has a wrong time: {0}")]
    Time(TimeError),
}

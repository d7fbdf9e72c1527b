//! Splits text into tokens, and gives each the meanings that a lexicon has for it.

mod cursor;

use std::ops::{Range, RangeInclusive};

pub use cursor::Cursor;

use super::error::TimeErrorKind;
use super::lexicon::{COMMON, Lexicon, Meaning, WORDS};
use crate::time::Language;

/// The longest time or duration. It is far above any real phrase, and keeps the grammar's work
/// small.
pub const MAX_PHRASE_CHARS: usize = 200;
const MIN_ABBREVIATION: usize = 3;
const COMBINING_ACCENTS: RangeInclusive<char> = '\u{300}'..='\u{36f}';

/// A run of letters, a run of digits, or one other character.
#[derive(Clone, Debug)]
pub struct Token {
    /// The token's characters, in lower case.
    pub text: String,
    /// The token's bytes in the original text.
    pub span: Range<usize>,
    /// Whether the token follows the one before it with no space.
    pub is_joined: bool,
    kind: Kind,
    /// The meaning of each phrase that starts at this token, and how many tokens the phrase has.
    meanings: Vec<(Meaning, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Letters,
    Digits,
    Symbol,
}

impl Token {
    /// Whether the token is neither letters nor digits.
    pub fn is_symbol(&self) -> bool {
        self.kind == Kind::Symbol
    }

    /// Iterates over the length in tokens of each phrase that starts here and has `meaning`.
    pub fn lengths_of(&self, meaning: Meaning) -> impl Iterator<Item = usize> {
        self.meanings
            .iter()
            .filter(move |(own, _)| *own == meaning)
            .map(|&(_, length)| length)
    }

    /// Whether the token is a word that starts no phrase of the lexicon.
    pub fn is_unknown_word(&self) -> bool {
        self.kind == Kind::Letters && self.meanings.is_empty()
    }
}

impl Kind {
    fn of(character: char) -> Self {
        if character.is_ascii_digit() {
            Self::Digits
        } else if character.is_alphabetic() || COMBINING_ACCENTS.contains(&character) {
            Self::Letters
        } else {
            Self::Symbol
        }
    }
}

/// Rejects a text that is too long, or too empty, to be a time or a duration.
pub fn check_length(text: &str) -> Result<(), TimeErrorKind> {
    if text.chars().nth(MAX_PHRASE_CHARS).is_some() {
        return Err(TimeErrorKind::TooLong);
    }
    if text.trim().is_empty() {
        return Err(TimeErrorKind::Empty);
    }
    Ok(())
}

/// Splits `text` into tokens, and looks each up in the lexicon of `language`.
pub fn tokenize(text: &str, language: Language) -> Vec<Token> {
    tokenize_where(text, language, |_| true)
}

/// Splits `text` into tokens, and gives each the meanings that it has in a request.
pub fn tokenize_request(text: &str) -> Vec<Token> {
    let mut tokens = split(text);
    for index in 0..tokens.len() {
        let phrases = WORDS
            .iter()
            .map(|&(word, phrases)| (Meaning::Request(word), phrases));
        tokens[index].meanings = matching_phrases(&tokens[index..], phrases);
    }
    tokens
}

/// Splits `text` into tokens, and looks up only those that are wanted. The others get no meanings.
pub fn tokenize_where(
    text: &str,
    language: Language,
    is_wanted: impl Fn(&Token) -> bool,
) -> Vec<Token> {
    let lexicon = language.lexicon();
    let mut tokens = split(text);
    if language != Language::English {
        tokens = tokens
            .into_iter()
            .flat_map(|token| split_compound(token, lexicon))
            .collect();
    }
    for index in 0..tokens.len() {
        if !is_wanted(&tokens[index]) {
            continue;
        }
        let mut meanings = look_up(&tokens[index..], lexicon);
        meanings.extend(look_up(&tokens[index..], &COMMON));
        tokens[index].meanings = meanings;
    }
    tokens
}

/// Splits a word that joins a day to a part of it, such as German `Freitagabend`.
fn split_compound(token: Token, lexicon: &Lexicon) -> Vec<Token> {
    let words_of = |is_wanted: fn(Meaning) -> bool| {
        let entries = lexicon
            .phrases
            .iter()
            .filter(move |(meaning, _)| is_wanted(*meaning));
        entries.flat_map(|(_, words)| words.iter().copied())
    };
    let mut days =
        words_of(|meaning| matches!(meaning, Meaning::Weekday(_) | Meaning::DaysFromToday(_)));
    let day = days.find(|day| {
        let mut day_parts =
            words_of(|meaning| matches!(meaning, Meaning::DayPart(_) | Meaning::Noon));
        token
            .text
            .strip_prefix(day)
            .is_some_and(|rest| day_parts.any(|part| part == rest))
    });
    // The cut is counted in bytes, so the word must be as long in lower case as it was typed.
    let Some(day) = day.filter(|_| token.text.len() == token.span.len()) else {
        return vec![token];
    };
    let cut = token.span.start + day.len();
    let second = Token {
        text: token.text[day.len()..].to_owned(),
        span: cut..token.span.end,
        is_joined: true,
        ..token.clone()
    };
    let first = Token {
        text: day.to_owned(),
        span: token.span.start..cut,
        ..token
    };
    vec![first, second]
}

fn split(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for (start, character) in text.char_indices() {
        if character.is_whitespace() {
            continue;
        }
        let kind = Kind::of(character);
        let end = start + character.len_utf8();
        let lower = plain_form(character).to_lowercase();
        let is_joined = tokens.last().is_some_and(|last| last.span.end == start);
        match tokens.last_mut() {
            Some(last) if is_joined && last.kind == kind && kind != Kind::Symbol => {
                last.text.extend(lower);
                last.span.end = end;
            }
            _ => tokens.push(Token {
                text: lower.collect(),
                span: start..end,
                is_joined,
                kind,
                meanings: Vec::new(),
            }),
        }
    }
    tokens
}

/// Replaces the typographic minus and apostrophe, which phones and word processors put in.
fn plain_form(character: char) -> char {
    match character {
        '\u{2212}' => '-',
        '’' => '\'',
        other => other,
    }
}

fn look_up(tokens: &[Token], lexicon: &Lexicon) -> Vec<(Meaning, usize)> {
    let word = &tokens[0].text;
    let mut meanings = Vec::new();
    for &(meaning, name) in lexicon.names {
        if word.len() >= MIN_ABBREVIATION && name.starts_with(word.as_str()) {
            meanings.push((meaning, 1));
        }
    }
    meanings.extend(matching_phrases(tokens, lexicon.phrases.iter().copied()));
    meanings
}

fn matching_phrases(
    tokens: &[Token],
    entries: impl Iterator<Item = (Meaning, &'static [&'static str])>,
) -> Vec<(Meaning, usize)> {
    let word = &tokens[0].text;
    let mut meanings = Vec::new();
    // Comparing the first letter rules out most phrases without splitting them into words.
    let may_match = |phrase: &&&str| {
        let initial = phrase.bytes().next();
        initial == word.bytes().next() || initial.is_some_and(|byte| !byte.is_ascii())
    };
    for (meaning, phrases) in entries {
        let lengths = phrases
            .iter()
            .filter(may_match)
            .filter_map(|phrase| match_phrase(phrase, tokens));
        meanings.extend(lengths.map(|length| (meaning, length)));
    }
    meanings
}

/// Returns how many of `tokens` spell `phrase`, if they start with it.
fn match_phrase(phrase: &str, tokens: &[Token]) -> Option<usize> {
    let mut rest = phrase;
    for (index, token) in tokens.iter().enumerate() {
        if index > 0 && !token.is_joined {
            rest = rest.strip_prefix(' ')?;
        }
        rest = strip_word(rest, &token.text)?;
        if rest.is_empty() {
            return Some(index + 1);
        }
    }
    None
}

/// Strips `word` from the start of `phrase`. Accents are ignored, since people leave them out.
fn strip_word<'a>(phrase: &'a str, word: &str) -> Option<&'a str> {
    let mut rest = phrase.chars();
    for letter in word
        .chars()
        .filter(|letter| !COMBINING_ACCENTS.contains(letter))
    {
        let wanted = rest.next()?;
        if letter != wanted && letter != without_accent(wanted) {
            return None;
        }
    }
    Some(rest.as_str())
}

fn without_accent(letter: char) -> char {
    match letter {
        'à' | 'á' | 'â' | 'ã' | 'ä' => 'a',
        'è' | 'é' | 'ê' | 'ë' => 'e',
        'ì' | 'í' | 'î' | 'ï' => 'i',
        'ò' | 'ó' | 'ô' | 'õ' | 'ö' => 'o',
        'ù' | 'ú' | 'û' | 'ü' => 'u',
        'ç' => 'c',
        'ñ' => 'n',
        other => other,
    }
}

/// Puts `tokens` back together, with single spaces.
pub fn join(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if !text.is_empty() && !token.is_joined {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}

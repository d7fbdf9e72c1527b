//! A sentence as a list of words, and the ways to cut it up.

use std::ops::Range;

use crate::language::{Duration, Phrase, Span};
use crate::time::Clock;

const PUNCTUATION: [char; 10] = [',', '.', ';', ':', '!', '?', '"', '“', '”', '…'];

/// No time in a conversation has more words than this.
const MAX_TIME_WORDS: usize = 12;

/// One word, without the punctuation around it.
#[derive(Clone, Debug)]
pub struct Word {
    typed: String,
    lower: String,
}

/// Splits a sentence at its spaces.
pub fn split(sentence: &str) -> Vec<Word> {
    let bare = sentence
        .split_whitespace()
        .map(|word| word.trim_matches(PUNCTUATION))
        .filter(|word| !word.is_empty());
    bare.map(|word| Word {
        typed: word.to_owned(),
        lower: word.to_lowercase().replace('’', "'"),
    })
    .collect()
}

/// Some words in a row.
#[derive(Clone, Copy, Debug)]
pub struct Words<'a>(pub &'a [Word]);

impl<'a> Words<'a> {
    /// Returns the number of words.
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there is no word.
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Returns the words before `index`.
    pub fn before(self, index: usize) -> Self {
        Self(&self.0[..index])
    }

    /// Returns the words from `index` on.
    pub fn from(self, index: usize) -> Self {
        Self(&self.0[index..])
    }

    /// Returns the first word in lower case, or an empty text.
    pub fn first(self) -> &'a str {
        self.0.first().map_or("", |word| &word.lower)
    }

    /// Returns the words as they were typed.
    pub fn text(self) -> String {
        self.0
            .iter()
            .map(|word| word.typed.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Returns the words that follow the longest of `phrases` with which these start.
    pub fn after(self, phrases: &[&str]) -> Option<Self> {
        let length_of = |phrase: &&str| {
            let length = phrase.split(' ').count();
            let words = self.0.get(..length)?;
            phrase
                .split(' ')
                .eq(words.iter().map(|word| word.lower.as_str()))
                .then_some(length)
        };
        phrases
            .iter()
            .filter_map(length_of)
            .max()
            .map(|length| self.from(length))
    }

    /// Whether the words start with one of `phrases`.
    pub fn starts_with(self, phrases: &[&str]) -> bool {
        self.after(phrases).is_some()
    }

    /// Whether the words are one of `phrases`, and no more.
    pub fn is(self, phrases: &[&str]) -> bool {
        self.after(phrases).is_some_and(Self::is_empty)
    }

    /// Passes over any number of `phrases` at the start.
    pub fn skip(mut self, phrases: &[&str]) -> Self {
        while let Some(rest) = self.after(phrases) {
            self = rest;
        }
        self
    }

    /// Returns the words before the longest of `phrases` with which these end.
    pub fn before_last(self, phrases: &[&str]) -> Option<Self> {
        (0..self.len())
            .find(|&index| self.from(index).is(phrases))
            .map(|index| self.before(index))
    }

    /// Leaves out any number of `phrases` at the end.
    pub fn skip_last(mut self, phrases: &[&str]) -> Self {
        while let Some(rest) = self.before_last(phrases) {
            self = rest;
        }
        self
    }

    /// Returns the place of the first of `phrases`.
    pub fn find(self, phrases: &[&str]) -> Option<Range<usize>> {
        (0..self.len())
            .find_map(|start| Some(start..self.len() - self.from(start).after(phrases)?.len()))
    }

    /// Returns the words without any of `phrases`.
    pub fn without(mut self, phrases: &[&str]) -> Vec<Word> {
        let mut kept = Vec::new();
        while let Some(found) = self.find(phrases) {
            kept.extend_from_slice(self.before(found.start).0);
            self = self.from(found.end);
        }
        kept.extend_from_slice(self.0);
        kept
    }

    /// Reads all the words as a time. A number alone is an hour.
    pub fn as_time(self, clock: &Clock) -> Option<Phrase> {
        let text = self.short_text()?;
        let phrase = Phrase::parse_own(&text, clock)
            .or_else(|| Phrase::parse_own(&format!("at {text}"), clock))?;
        (phrase.repeats() || phrase.resolve_due(&clock.local, clock).is_ok()).then_some(phrase)
    }

    /// Reads all the words as a length of time.
    pub fn as_duration(self) -> Option<Duration> {
        Duration::parse(&self.short_text()?).ok()
    }

    /// Finds the longest run of words that names some days or an hour, and returns it with the
    /// other words.
    pub fn split_off_span(self, clock: &Clock) -> Option<(Span, Vec<Word>)> {
        let runs = (1..=self.len().min(MAX_TIME_WORDS))
            .rev()
            .flat_map(|length| {
                (0..=self.len() - length)
                    .rev()
                    .map(move |start| start..start + length)
            });
        runs.into_iter().find_map(|run| {
            let words = Self(&self.0[run.clone()]);
            let span = Span::parse_own(&words.text().replace("'s", "").replace("’s", ""), clock)
                .filter(|_| words.as_duration().is_none())?;
            Some((
                span,
                [self.before(run.start).0, self.from(run.end).0].concat(),
            ))
        })
    }

    fn short_text(self) -> Option<String> {
        (1..=MAX_TIME_WORDS)
            .contains(&self.len())
            .then(|| self.text())
    }
}

//! A time as a person or a model wrote it, parsed but not yet tied to a zone or a present.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::DateTime;

use super::clock::Clock;
use super::error::{Cause, TimeError};
use super::instant::parse_instant;
use super::lexicon::ENGLISH;
use super::parts::Parts;
use super::tokens::{Token, check_length, tokenize};
use super::when::When;
use super::zone::Zone;
use super::{grammar, resolve};

/// No time has more words than this.
const MAX_WORDS: usize = 15;

/// A parsed time. It is resolved in a second step, since the zone may come from a stored series.
#[derive(Clone, Debug)]
pub struct Phrase {
    text: String,
    parts: Parts,
}

impl Phrase {
    /// Parses all of `text` as one time. The clock is used only to look up zones.
    pub fn parse(text: &str, clock: &Clock) -> Result<Self, TimeError> {
        let parts =
            check_length(text).and_then(|()| grammar::parse(&tokenize(text, &ENGLISH), clock));
        Ok(Self {
            text: text.to_owned(),
            parts: parts.map_err(|cause| not_a_time(text, cause))?,
        })
    }

    /// Finds the longest time that ends or starts `sentence`, and returns it with the rest of the
    /// sentence. Returns `None` if there is no such time, or nothing else.
    pub fn split_from<'a>(sentence: &'a str, clock: &Clock) -> Option<(Self, &'a str)> {
        let tokens = tokenize(sentence, &ENGLISH);
        if Self::from_tokens(sentence, &tokens, clock).is_some() {
            return None;
        }
        let word_starts: Vec<usize> = (1..tokens.len())
            .filter(|&index| !tokens[index].is_joined)
            .collect();
        for word_count in (1..=word_starts.len().min(MAX_WORDS)).rev() {
            let ending = &tokens[word_starts[word_starts.len() - word_count]..];
            if let Some((phrase, place)) = Self::from_tokens(sentence, ending, clock) {
                return Some((phrase, sentence[..place.start].trim()));
            }
            let opening = &tokens[..word_starts[word_count - 1]];
            if let Some((phrase, place)) = Self::from_tokens(sentence, opening, clock) {
                return Some((phrase, sentence[place.end..].trim()));
            }
        }
        None
    }

    /// Returns the time that some of a sentence's tokens make, and its place in the sentence.
    fn from_tokens(
        sentence: &str,
        tokens: &[Token],
        clock: &Clock,
    ) -> Option<(Self, Range<usize>)> {
        if tokens.iter().filter(|token| !token.is_joined).count() > MAX_WORDS {
            return None;
        }
        let parts = grammar::parse(tokens, clock).ok()?;
        let place = parts.places.first()?.start..parts.places.last()?.end;
        let phrase = Self {
            text: sentence[place.clone()].to_owned(),
            parts,
        };
        phrase.resolve(&clock.local, clock).ok()?;
        Some((phrase, place))
    }

    /// Returns the time as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Works out the instant, in `zone` unless the phrase names its own.
    pub fn resolve(&self, zone: &Zone, clock: &Clock) -> Result<When, TimeError> {
        resolve::resolve(&self.parts, zone, clock).map_err(|cause| not_a_time(&self.text, cause))
    }

    /// Reads an instant from a file. It must be a full date, since `tomorrow` would mean another
    /// day each day.
    pub fn parse_stored(text: &str, clock: &Clock) -> Result<Timestamp, TimeError> {
        match parse_instant(text) {
            Some(at) => Ok(at),
            None => Ok(Self::parse(text, clock)?.resolve_stored(clock)?.at),
        }
    }

    /// Reads a wall time from a file, for a field whose zone is given elsewhere.
    pub fn parse_stored_wall(text: &str, clock: &Clock) -> Result<DateTime, TimeError> {
        match text.parse() {
            Ok(wall) => Ok(wall),
            Err(_) => Ok(Self::parse(text, clock)?.resolve_stored(clock)?.wall),
        }
    }

    fn resolve_stored(mut self, clock: &Clock) -> Result<When, TimeError> {
        if !self.parts.is_full_date() {
            return Err(not_a_time(&self.text, Cause::StoredTimeIsRelative));
        }
        // A file means `5:45` on the 24-hour clock, as it would beside a numeric date.
        self.parts.has_numeric_date = true;
        let when = self.resolve(&clock.local, clock)?;
        // A guess about a file would go unread, so it is refused.
        if !when.guesses.is_empty() {
            return Err(not_a_time(&self.text, Cause::StoredTimeIsAmbiguous));
        }
        Ok(when)
    }
}

fn not_a_time(text: &str, cause: Cause) -> TimeError {
    TimeError::NotATime {
        text: text.to_owned(),
        cause,
    }
}

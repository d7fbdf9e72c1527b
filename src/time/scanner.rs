//! A cursor over lower-case text, shared by the grammars of durations and of times.

use std::ops::RangeInclusive;

use crate::support::error::Parsed;

/// Far above any real phrase, and low enough that the grammars never see a large input.
const LONGEST: usize = 200;

/// `text` as the grammars expect it: lower case, with single plain spaces.
pub fn normalise(text: &str) -> Parsed<String> {
    if text.chars().nth(LONGEST).is_some() {
        return Err(format!("it is longer than {LONGEST} characters"));
    }
    let words: Vec<&str> = text.split_whitespace().collect();
    if words.is_empty() {
        return Err("it is empty".to_owned());
    }
    Ok(words.join(" ").to_lowercase().replace('\u{2212}', "-").replace('’', "'"))
}

/// Every method that can fail leaves the cursor where it was.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    pub fn eat(&mut self, literal: &str) -> bool {
        self.need(literal).is_some()
    }

    pub fn need(&mut self, literal: &str) -> Option<()> {
        self.rest = self.rest.strip_prefix(literal)?;
        Some(())
    }

    pub fn eat_any(&mut self, characters: &str) -> bool {
        !self.take_while(|c| characters.contains(c)).is_empty()
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// A whole word that `meaning` knows.
    pub fn word<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        self.attempt(|s| meaning(s.take_while(char::is_alphabetic)))
    }

    /// One of `choices`, each of one or more whole words.
    pub fn keyword(&mut self, choices: &[&str]) -> bool {
        choices.iter().any(|choice| {
            self.attempt(|s| (s.eat(choice) && !s.rest.starts_with(char::is_alphabetic)).then_some(()))
                .is_some()
        })
    }

    /// Like [`Self::keyword`], after an optional space.
    pub fn next_keyword(&mut self, choices: &[&str]) -> bool {
        self.attempt(|s| {
            s.eat(" ");
            s.keyword(choices).then_some(())
        })
        .is_some()
    }

    /// Like [`Self::keyword`], and takes the space after it.
    pub fn phrase(&mut self, choices: &[&str]) -> bool {
        let is_found = self.keyword(choices);
        if is_found {
            self.eat(" ");
        }
        is_found
    }

    /// A whole run of digits, if it is of a fitting length.
    pub fn digits(&mut self, length: RangeInclusive<usize>) -> Option<&'a str> {
        self.attempt(|s| Some(s.take_while(|c| c.is_ascii_digit())).filter(|run| length.contains(&run.len())))
    }

    pub fn number<T: std::str::FromStr>(&mut self, length: RangeInclusive<usize>) -> Option<T> {
        self.attempt(|s| s.digits(length)?.parse().ok())
    }

    /// Succeeds unless what was just read runs on into a longer word, time or date.
    pub fn boundary(&self) -> Option<()> {
        let mut next = self.rest.chars();
        let runs_on = match next.next() {
            Some(':' | '/' | '.') => next.next().is_some_and(|c| c.is_ascii_digit()),
            Some(c) => c.is_alphanumeric(),
            None => false,
        };
        (!runs_on).then_some(())
    }
}

//! Walks tokens for the rules of the grammar.

use std::ops::RangeInclusive;
use std::str::FromStr;

use super::{Kind, Token};
use crate::language::lexicon::Meaning;

/// A position among tokens. Spaces are passed over unless a rule asks about them, and a method that
/// fails leaves the position as it was.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a [Token],
}

impl<'a> Cursor<'a> {
    /// Starts at the first of `tokens`.
    pub fn new(tokens: &'a [Token]) -> Self {
        Self { rest: tokens }
    }

    /// Returns the tokens that have not been taken.
    pub fn rest(&self) -> &'a [Token] {
        self.rest
    }

    /// Whether every token has been taken.
    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// Runs `rule`, and keeps the position that it reaches only if it matches.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let matched = rule(&mut ahead)?;
        *self = ahead;
        Some(matched)
    }

    pub fn would_match<T>(&self, rule: impl FnOnce(&mut Self) -> Option<T>) -> bool {
        let mut ahead = *self;
        rule(&mut ahead).is_some()
    }

    /// Takes the longest phrase here for whose meaning `select` returns a value.
    pub fn take_value<T>(&mut self, select: impl Fn(Meaning) -> Option<T>) -> Option<T> {
        let (value, length) = self
            .rest
            .first()?
            .meanings
            .iter()
            .filter(|&&(_, length)| length <= self.rest.len())
            .filter_map(|&(meaning, length)| Some((select(meaning)?, length)))
            .max_by_key(|&(_, length)| length)?;
        self.rest = &self.rest[length..];
        Some(value)
    }

    /// Takes a phrase that has one of `meanings`, if one comes next.
    pub fn take_any(&mut self, meanings: &[Meaning]) -> bool {
        self.take_if(|meaning| meanings.contains(&meaning))
    }

    /// Takes a phrase whose meaning `is_wanted`, if one comes next.
    pub fn take_if(&mut self, is_wanted: impl Fn(Meaning) -> bool) -> bool {
        self.take_value(|meaning| is_wanted(meaning).then_some(()))
            .is_some()
    }

    /// Takes a phrase that has `meaning`, if one comes next.
    pub fn take(&mut self, meaning: Meaning) -> bool {
        self.take_any(&[meaning])
    }

    /// Like [`Self::take`], for a phrase that a rule cannot do without.
    pub fn require(&mut self, meaning: Meaning) -> Option<()> {
        self.take(meaning).then_some(())
    }

    /// Whether a phrase that has one of `meanings` comes next.
    pub fn is_before(&self, meanings: &[Meaning]) -> bool {
        self.clone().take_any(meanings)
    }

    /// Whether a phrase that has `meaning` starts at any of the remaining tokens.
    pub fn has_later(&self, meaning: Meaning) -> bool {
        (0..self.rest.len()).any(|index| Self::new(&self.rest[index..]).take(meaning))
    }

    /// Takes the next token if it is `text`. This is for punctuation and the letters of ISO 8601,
    /// which no language changes.
    pub fn literal(&mut self, text: &str) -> Option<()> {
        self.take_token(|token| token.text == text).map(drop)
    }

    /// Like [`Self::literal`], with no space before the token.
    pub fn joined_literal(&mut self, text: &str) -> Option<()> {
        self.joined()?.literal(text)
    }

    /// Takes every next token that is one of the characters in `symbols`.
    pub fn skip_symbols(&mut self, symbols: &str) {
        while self
            .take_token(|token| token.is_symbol() && symbols.contains(&token.text))
            .is_some()
        {}
    }

    /// Whether there is a next token, with no space before it.
    pub fn is_joined(&self) -> bool {
        self.rest.first().is_some_and(|token| token.is_joined)
    }

    /// Returns the cursor only if no space comes next.
    pub fn joined(&mut self) -> Option<&mut Self> {
        self.is_joined().then_some(self)
    }

    /// Returns the cursor only if a space comes next.
    pub fn spaced(&mut self) -> Option<&mut Self> {
        (!self.is_joined()).then_some(self)
    }

    pub fn starts_with(&self, characters: &[char]) -> bool {
        self.rest
            .first()
            .is_some_and(|token| token.text.starts_with(characters))
    }

    /// Whether the next token starts with one of `characters`, and has no space before it.
    pub fn runs_into(&self, characters: &[char]) -> bool {
        self.is_joined() && self.starts_with(characters)
    }

    /// Takes a run of digits whose length is in `length`.
    pub fn digits(&mut self, length: RangeInclusive<usize>) -> Option<&'a str> {
        self.take_token(|token| token.kind == Kind::Digits && length.contains(&token.text.len()))
    }

    pub fn number<T: FromStr>(&mut self, length: RangeInclusive<usize>) -> Option<T> {
        self.attempt(|cursor| cursor.digits(length)?.parse().ok())
    }

    pub fn word(&mut self) -> Option<&'a str> {
        self.take_token(|token| token.kind == Kind::Letters)
    }

    /// Takes the tokens up to the next space, as long as all their characters are `allowed`.
    pub fn take_run(&mut self, allowed: impl Fn(char) -> bool) -> String {
        let mut run = String::new();
        while let Some(text) = self.take_token(|token| {
            (run.is_empty() || token.is_joined) && token.text.chars().all(&allowed)
        }) {
            run.push_str(text);
        }
        run
    }

    /// Succeeds unless what was just taken runs on into a longer word, time or date.
    pub fn boundary(&self) -> Option<()> {
        let runs_on = match self.rest {
            [next, ..] if !next.is_joined => false,
            [next, ..] if !next.is_symbol() => true,
            [_, after, ..] => {
                self.starts_with(&[':', '/', '.']) && after.is_joined && after.kind == Kind::Digits
            }
            _ => false,
        };
        (!runs_on).then_some(())
    }

    fn take_token(&mut self, is_wanted: impl FnOnce(&Token) -> bool) -> Option<&'a str> {
        let (first, rest) = self.rest.split_first()?;
        if !is_wanted(first) {
            return None;
        }
        self.rest = rest;
        Some(&first.text)
    }
}

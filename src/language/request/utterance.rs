//! A sentence as a list of words, each made of the tokens between two spaces.

use std::ops::Range;

use crate::language::lexicon::{IRREGULAR_PASTS, Meaning, Word};
use crate::language::tokens::{Token, tokenize_request};
use crate::util::text::fold_case;

const PUNCTUATION: &str = ",.;:!?\"“”…/()-–—*•";
/// What is left of a word must be this long, or `bus` would be `bu`.
const MIN_STEM_CHARS: usize = 3;

/// A sentence with its tokens.
pub struct Utterance<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// The tokens of each word, without the punctuation around it.
    words: Vec<Range<usize>>,
}

impl<'a> Utterance<'a> {
    pub fn new(text: &'a str) -> Self {
        let tokens = tokenize_request(text);
        let mut words = Vec::new();
        let mut start = 0;
        for chunk in tokens.chunk_by(|_, next| next.is_joined) {
            let is_content = |token: &Token| {
                !(PUNCTUATION.contains(&token.text) || token.text.starts_with(is_emoji_modifier))
            };
            if let Some((first, last)) = chunk
                .iter()
                .position(is_content)
                .zip(chunk.iter().rposition(is_content))
            {
                words.push(start + first..start + last + 1);
            }
            start += chunk.len();
        }
        Self {
            text,
            tokens,
            words,
        }
    }

    /// Returns the number of words.
    pub fn count(&self) -> usize {
        self.words.len()
    }

    /// Returns some words as they were typed.
    pub fn text(&self, words: Range<usize>) -> &'a str {
        if words.is_empty() {
            return "";
        }
        let (first, last) = (
            self.words[words.start].start,
            self.words[words.end - 1].end - 1,
        );
        &self.text[self.tokens[first].span.start..self.tokens[last].span.end]
    }

    /// Returns what was typed from the word `start` on, with its closing punctuation.
    pub fn text_from(&self, start: usize) -> &'a str {
        self.words.get(start).map_or("", |word| {
            self.text[self.tokens[word.start].span.start..].trim_end()
        })
    }

    /// Iterates over the end of each phrase that starts at the word `start` and means `word`, the
    /// longest first.
    pub fn ends_of(&self, word: Word, start: usize) -> impl Iterator<Item = usize> + use<> {
        let mut ends: Vec<usize> = self.words.get(start).map_or_else(Vec::new, |first| {
            self.tokens[first.start]
                .lengths_of(Meaning::Request(word))
                .filter_map(|length| {
                    Some(
                        start
                            + self.words[start..]
                                .iter()
                                .position(|last| last.end == first.start + length)?
                            + 1,
                    )
                })
                .collect()
        });
        ends.sort_unstable();
        ends.into_iter().rev()
    }

    /// Returns the end of the longest phrase at the word `start` that has one of these meanings.
    pub fn after(&self, words: &[Word], start: usize) -> Option<usize> {
        words
            .iter()
            .filter_map(|&word| self.ends_of(word, start).next())
            .max()
    }

    /// Passes over any number of phrases that have one of these meanings.
    pub fn skip(&self, words: &[Word], mut start: usize) -> usize {
        while let Some(end) = self.after(words, start) {
            start = end;
        }
        start
    }

    /// Returns the first word in `range` at which a phrase with one of these meanings starts.
    pub fn find(&self, words: &[Word], mut range: Range<usize>) -> Option<usize> {
        range.find(|&index| self.after(words, index).is_some())
    }

    /// Whether one of `marks` stands between the word `index` and the one before it.
    pub fn follows_mark(&self, index: usize, marks: &str) -> bool {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.words[before].end);
        let end = self
            .words
            .get(index)
            .map_or(self.tokens.len(), |word| word.start);
        self.tokens[start..end]
            .iter()
            .any(|token| marks.contains(&token.text))
    }

    /// Whether the word is a verb in the past tense.
    pub fn is_past_tense(&self, index: usize) -> bool {
        let word = fold_case(self.text(index..index + 1));
        let is_regular =
            word.ends_with("ed") && !word.ends_with("eed") && word.len() > "shed".len();
        is_regular || IRREGULAR_PASTS.iter().any(|(past, _)| *past == word)
    }

    /// Returns the words in `range` that tell titles apart, each without its ending. Phrases that
    /// have an `ignored` meaning are left out.
    pub fn stems(&self, range: Range<usize>, ignored: &[Word]) -> Vec<String> {
        let mut stems = Vec::new();
        let mut index = range.start;
        while index < range.end {
            let ends = ignored
                .iter()
                .chain(&[Word::Small, Word::Noun, Word::PluralNoun])
                .flat_map(|&word| self.ends_of(word, index));
            match ends.filter(|&end| end <= range.end).max() {
                Some(end) => index = end,
                None => {
                    let parts = self.tokens[self.words[index].clone()].iter();
                    let is_telling = |token: &&Token| {
                        !(token.text.starts_with(|c: char| c.is_ascii_punctuation())
                            || token.text == "s")
                    };
                    stems.extend(parts.filter(is_telling).map(|token| stem(&token.text)));
                    index += 1;
                }
            }
        }
        stems
    }
}

/// Whether the character gives an emoji its skin tone or its colour.
fn is_emoji_modifier(character: char) -> bool {
    matches!(character, '\u{1f3fb}'..='\u{1f3ff}' | '\u{fe0f}')
}

/// Cuts `pills`, `watering` and `paid` down to what they share with `pill`, `water` and `pay`.
fn stem(word: &str) -> String {
    fn cut<'a>(word: &'a str, endings: &[&str]) -> &'a str {
        let mut shorter = endings
            .iter()
            .filter_map(|ending| word.strip_suffix(ending));
        shorter
            .find(|stem| stem.chars().count() >= MIN_STEM_CHARS)
            .unwrap_or(word)
    }
    let word = IRREGULAR_PASTS
        .iter()
        .find(|(past, _)| *past == word)
        .map_or(word, |(_, verb)| verb);
    let singular = cut(word, &["ies", "s"]);
    let mut stem = cut(
        cut(cut(singular, &["ing", "ied", "ed"]), &["e", "y"]),
        &["s"],
    )
    .to_owned();
    let mut last_two = stem.chars().rev();
    if last_two
        .next()
        .is_some_and(|last| last.is_alphabetic() && last_two.next() == Some(last))
    {
        stem.pop();
    }
    stem
}

/// A title, as it is compared with what a person says.
pub struct Title {
    stems: Vec<String>,
    has_verb: bool,
}

impl Title {
    pub fn new(text: &str) -> Self {
        let title = Utterance::new(text);
        let stems = title.stems(0..title.count(), &[]);
        Self {
            has_verb: stems.len() > 1 && title.after(&[Word::Task], 0).is_some(),
            stems,
        }
    }

    /// Whether the title has every word of `name`, and that has any.
    pub fn has_all(&self, name: &Self) -> bool {
        !name.is_empty() && self.shared_with(name) == name.stems.len()
    }

    /// Whether the title `text` has every word of this name.
    pub fn is_in(&self, text: &str) -> bool {
        self.starts_in(text).all(|is_there| is_there) && Self::new(text).has_all(self)
    }

    /// Whether `text` may have one of these words. This spares a large store the reading of each title.
    pub fn may_share_with(&self, text: &str) -> bool {
        self.starts_in(text).any(|is_there| is_there)
    }

    /// Says for each word whether its start is in `text`.
    fn starts_in(&self, text: &str) -> impl Iterator<Item = bool> {
        let text = fold_case(text);
        self.stems.iter().map(move |stem| {
            text.contains(
                &stem[..stem
                    .char_indices()
                    .nth(MIN_STEM_CHARS)
                    .map_or(stem.len(), |(end, _)| end)],
            )
        })
    }

    /// Counts the words of `name` that the title has.
    pub fn shared_with(&self, name: &Self) -> usize {
        name.stems
            .iter()
            .filter(|stem| self.stems.contains(stem))
            .count()
    }

    /// Returns the title without the verb that opens it: `vet` for `call the vet`.
    pub fn subject(&self) -> Self {
        Self::of_stems(self.stems[usize::from(self.has_verb)..].to_vec())
    }

    /// Whether the title starts with a common verb.
    pub fn has_verb(&self) -> bool {
        self.has_verb
    }

    pub fn is_empty(&self) -> bool {
        self.stems.is_empty()
    }

    pub(super) fn of_stems(stems: Vec<String>) -> Self {
        Self {
            stems,
            has_verb: false,
        }
    }
}

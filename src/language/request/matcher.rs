//! Finds every way in which a pattern accounts for the words of an utterance.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use super::mention::MAX_TIME_WORDS;
use super::patterns::Item;
use super::utterance::Utterance;
use crate::language::lexicon::Word;
use crate::language::{Duration, Phrase, Span};
use crate::time::{Clock, Zone};

/// No title is named by more words than this.
const MAX_TARGET_WORDS: usize = 30;

/// What the open places of a pattern hold.
#[derive(Clone, Default)]
pub struct Slots {
    pub target: Range<usize>,
    pub text: Range<usize>,
    pub time: Option<Phrase>,
    pub length: Option<Duration>,
    pub days: Option<Span>,
    pub place: Option<Zone>,
}

pub struct Matcher<'a> {
    utterance: &'a Utterance<'a>,
    clock: &'a Clock,
    /// Many patterns ask whether the same words are a time.
    times: RefCell<HashMap<Range<usize>, Option<Phrase>>>,
}

impl<'a> Matcher<'a> {
    pub fn new(utterance: &'a Utterance<'a>, clock: &'a Clock) -> Self {
        Self {
            utterance,
            clock,
            times: RefCell::default(),
        }
    }

    /// Returns each match of `items` with the words from `start` to the end.
    pub fn matches(&self, items: &[Item], start: usize) -> Vec<Slots> {
        let mut found = Vec::new();
        self.extend(items, start, &Slots::default(), &mut found);
        found
    }

    fn extend(&self, items: &[Item], start: usize, slots: &Slots, found: &mut Vec<Slots>) {
        let utterance = self.utterance;
        let Some((&item, rest)) = items.split_first() else {
            found.extend(self.is_closing(start).then(|| slots.clone()));
            return;
        };
        let ends =
            |most: usize| (start + 1..=utterance.count().min(start.saturating_add(most))).rev();
        match item {
            Item::One(word) | Item::Maybe(word) | Item::Any(word) => {
                for end in utterance.ends_of(word, start) {
                    self.extend(
                        if matches!(item, Item::Any(_)) {
                            items
                        } else {
                            rest
                        },
                        end,
                        slots,
                        found,
                    );
                }
                if !matches!(item, Item::One(_)) {
                    self.extend(rest, start, slots, found);
                }
            }
            Item::Comma | Item::Colon => {
                if utterance.follows_mark(
                    start,
                    if matches!(item, Item::Colon) {
                        ":"
                    } else {
                        ",.;:-–—"
                    },
                ) {
                    self.extend(rest, start, slots, found);
                }
            }
            Item::Target | Item::PastTarget | Item::TargetInPast => {
                // The shortest target goes first, so that a time has all the words that it can.
                for end in std::iter::once(start).chain(ends(MAX_TARGET_WORDS).rev()) {
                    let fits = match item {
                        Item::PastTarget => end > start && utterance.is_past_tense(start),
                        Item::TargetInPast => end > start + 1 && utterance.is_past_tense(end - 1),
                        _ => true,
                    };
                    if fits {
                        self.extend(
                            rest,
                            end,
                            &Slots {
                                target: start..end,
                                ..slots.clone()
                            },
                            found,
                        );
                    }
                }
            }
            Item::Text => {
                for end in ends(usize::MAX) {
                    self.extend(
                        rest,
                        end,
                        &Slots {
                            text: start..end,
                            ..slots.clone()
                        },
                        found,
                    );
                }
            }
            _ => {
                for end in ends(MAX_TIME_WORDS) {
                    if let Some(slots) = self.fill(item, start..end, slots) {
                        self.extend(rest, end, &slots, found);
                    }
                }
                if matches!(item, Item::OldTime) {
                    self.extend(rest, start, slots, found);
                }
            }
        }
    }

    /// Returns `slots` with the value that `words` give to `item`, if they give one.
    fn fill(&self, item: Item, words: Range<usize>, slots: &Slots) -> Option<Slots> {
        let text = self.utterance.text(words.clone());
        let mut slots = slots.clone();
        match item {
            Item::Time => slots.time = Some(self.time(words)?),
            Item::Repeat => slots.time = Some(self.time(words).filter(Phrase::repeats)?),
            // A number alone would be part of a title, as in `took the 5`.
            Item::PastTime if text.parse::<u32>().is_ok() => return None,
            Item::PastTime => {
                slots.time = Some(
                    Phrase::parse_spoken(text, self.clock)
                        .filter(|time| time.latest_past(self.clock).is_some())?,
                )
            }
            Item::OldTime => _ = self.time(words)?,
            Item::Days => slots.days = Some(Span::parse_own(text, self.clock)?),
            Item::Length => slots.length = Some(Duration::parse_spoken(text)?),
            Item::Minutes => slots.length = Some(Duration::of_minutes(text.parse().ok()?)?),
            Item::Period => slots.length = Some(Duration::parse_period(text)?),
            Item::Place => slots.place = Some(self.clock.zones.by_place(text)?),
            _ => return None,
        }
        Some(slots)
    }

    pub fn time(&self, words: Range<usize>) -> Option<Phrase> {
        let parse = || {
            let text = self.utterance.text(words.clone());
            Phrase::parse_spoken(text, self.clock)
                .filter(|_| Duration::parse_spoken(text).is_none())
        };
        self.times
            .borrow_mut()
            .entry(words.clone())
            .or_insert_with(parse)
            .clone()
    }

    /// Whether the words from `start` on only close a request: a courtesy, the time that it replaces,
    /// or a reason.
    fn is_closing(&self, start: usize) -> bool {
        let (utterance, count) = (self.utterance, self.utterance.count());
        let is_old_time = |from: usize| {
            (from + 1..=count.min(from + MAX_TIME_WORDS))
                .any(|end| self.time(from..end).is_some() && self.is_closing(end))
        };
        let is_bare_instead = |end: usize| {
            utterance.after(&[Word::Negation], start).is_none() && self.is_closing(end)
        };
        start == count
            || utterance
                .ends_of(Word::Filler, start)
                .any(|end| self.is_closing(end))
            || utterance
                .ends_of(Word::Instead, start)
                .any(|end| is_old_time(end) || is_bare_instead(end))
            || utterance
                .after(&[Word::Because], start)
                .is_some_and(|end| end + 1 < count)
    }
}

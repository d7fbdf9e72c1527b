//! Which ticklers the words of a sentence speak of.

use super::utterance::{Word, Words};
use super::vocabulary::{EVERYTHING, PRONOUNS, REMINDER_NOUNS};
use crate::commands::naming::{named_by, stems};
use crate::language::Span;
use crate::model::Tickler;
use crate::time::Clock;

/// Some words of a title, a time, or both.
pub struct Mention {
    /// The words that may be in a title.
    pub words: String,
    pub span: Option<Span>,
    /// Whether the sentence says `all` or `everything`.
    pub is_all: bool,
    /// Whether the sentence says only `it` or `that`.
    pub is_pronoun: bool,
}

impl Mention {
    /// Reads the subject of a sentence. A word such as `lunch` or `monday` is a time only if no
    /// pending title has it.
    pub fn read(subject: &[Word], pending: &[&Tickler], clock: &Clock) -> Self {
        let bare = Words(subject).without(REMINDER_NOUNS);
        let is_pronoun = Words(&bare).is(PRONOUNS);
        let subject = if is_pronoun { Words(&[]) } else { Words(&bare) };
        let is_all = subject.starts_with(EVERYTHING);
        let subject = subject.after(EVERYTHING).unwrap_or(subject);
        let is_title = !named_by(&subject.text(), pending.iter().copied()).is_empty();
        let (span, words) = match subject.split_off_span(clock).filter(|_| !is_title) {
            Some((span, others)) => (Some(span), Words(&others).text()),
            None => (None, subject.text()),
        };
        Self {
            words,
            span,
            is_all,
            is_pronoun,
        }
    }

    /// Whether any word tells one title from another.
    pub fn has_words(&self) -> bool {
        !stems(&self.words).is_empty()
    }

    /// Returns the ticklers that have all the words, whatever their times.
    pub fn by_words<'a>(&self, pending: &[&'a Tickler]) -> Vec<&'a Tickler> {
        if self.has_words() {
            named_by(&self.words, pending.iter().copied())
        } else {
            pending.to_vec()
        }
    }

    /// Returns the ticklers that have all the words, and fall in the time.
    pub fn fitting<'a>(&self, pending: &[&'a Tickler], clock: &Clock) -> Vec<&'a Tickler> {
        let mut fitting = self.by_words(pending);
        fitting.retain(|tickler| {
            self.span
                .as_ref()
                .is_none_or(|span| !occurrences_in(tickler, span, clock).is_empty())
        });
        fitting
    }

    /// Returns the ticklers that have any of the words, those with the most first.
    pub fn near_misses<'a>(&self, pending: &[&'a Tickler]) -> Vec<&'a Tickler> {
        let wanted = stems(&self.words);
        let shared = |tickler: &Tickler| {
            stems(&tickler.content.title)
                .iter()
                .filter(|word| wanted.contains(word))
                .count()
        };
        let mut near: Vec<&Tickler> = pending
            .iter()
            .copied()
            .filter(|tickler| shared(tickler) > 0)
            .collect();
        near.sort_by_cached_key(|tickler| std::cmp::Reverse(shared(tickler)));
        near
    }
}

/// Returns the occurrences of `tickler` that fall in `span`. What is overdue counts as today's.
pub fn occurrences_in(tickler: &Tickler, span: &Span, clock: &Clock) -> Vec<Tickler> {
    let wall = |entry: &Tickler| Some(clock.local.wall(entry.timing.shown_due(clock).instant()?));
    let later = tickler
        .occurrences_from(span.start.at, clock.now)
        .take_while(|entry| wall(entry).is_some_and(|wall| wall.date() <= span.last_day()));
    let fits = |entry: &Tickler| {
        wall(entry).is_some_and(|wall| {
            let is_on_its_days = (span.start.date()..=span.last_day()).contains(&wall.date())
                || (wall.date() < clock.today() && span.start.date() == clock.today());
            (is_on_its_days || span.is_any_day)
                && (entry.timing.is_all_day(clock)
                    || span
                        .hours
                        .as_ref()
                        .is_none_or(|hours| hours.contains(&wall.time())))
        })
    };
    std::iter::once(tickler.clone())
        .chain(later)
        .filter(fits)
        .collect()
}

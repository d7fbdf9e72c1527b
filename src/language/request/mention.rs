//! The words by which a request names reminders.

use std::ops::Range;

use super::utterance::{Title, Utterance};
use crate::language::Span;
use crate::language::lexicon::Word::{self, *};
use crate::time::Clock;

/// No time in a request has more words than this.
pub(super) const MAX_TIME_WORDS: usize = 12;
/// The meanings that say something about the reminders, and are in no title.
const MARKS: [Word; 6] = [Alarm, List, All, Overdue, Series, Pronoun];

/// One way to divide a mention into words of a title and a time.
pub struct Naming {
    pub name: Title,
    pub span: Option<Span>,
}

/// What a request says about the reminders that it means.
#[derive(Default)]
pub struct Mention {
    /// The words as they were typed, which may be an id or a key.
    pub text: String,
    /// The place in a list, if that is all that the words give.
    pub number: Option<usize>,
    /// The ways to read the words, the most literal first. `lunch` is a time only if no title has it.
    pub namings: Vec<Naming>,
    /// Whether it has the word "reminder", or one that stands for it.
    pub has_noun: bool,
    pub is_pronoun: bool,
    /// Whether it means every reminder that fits, and not just one.
    pub is_plural: bool,
    pub is_overdue: bool,
    /// Whether it speaks of a series as a whole.
    pub is_series: bool,
    /// The mentions that `and` joins, if it has that word.
    pub parts: Vec<Mention>,
    pub except: Option<Box<Mention>>,
}

impl Mention {
    /// Reads `range`. Phrases with an `ignored` meaning name nothing.
    pub(super) fn read(
        utterance: &Utterance,
        mut range: Range<usize>,
        ignored: &[Word],
        clock: &Clock,
    ) -> Self {
        let within = |words: &[Word], range: &Range<usize>| utterance.find(words, range.clone());
        let except = within(&[Except], &range)
            .filter(|&index| within(&[All, PluralNoun], &(range.start..index)).is_some())
            .map(|index| {
                let rest = utterance.skip(&[Except], index).min(range.end)..range.end;
                range.end = index;
                Box::new(Self::read(utterance, rest, ignored, clock))
            });
        let has = |word: Word| within(&[word], &range).is_some();
        let ignored_or_marks = [ignored, &MARKS].concat();
        let plain = |range: Range<usize>| utterance.stems(range, &ignored_or_marks);

        let mut namings = Vec::new();
        let (literal, words) = (
            utterance.stems(range.clone(), ignored),
            plain(range.clone()),
        );
        if literal != words && (!words.is_empty() || has(Alarm)) {
            namings.push(Naming {
                name: Title::of_stems(literal),
                span: None,
            });
        }
        namings.push(Naming {
            name: Title::of_stems(words),
            span: None,
        });
        if let Some((span, place)) = longest_span(utterance, &range, clock) {
            let name = [plain(range.start..place.start), plain(place.end..range.end)].concat();
            namings.push(Naming {
                name: Title::of_stems(name),
                span: Some(span),
            });
        }

        // In `the alarm battery`, the alarm is a thing.
        let is_alarm = range.clone().any(|index| {
            utterance
                .after(&[Alarm], index)
                .is_some_and(|end| end >= range.end || utterance.after(&[Small], end).is_some())
        });
        let is_nameless = namings.last().is_some_and(|naming| naming.name.is_empty());
        let is_joint = |&index: &usize| {
            index > range.start
                && utterance
                    .ends_of(AndThen, index)
                    .any(|end| end == index + 1 && end < range.end)
        };
        let joints: Vec<usize> = range.clone().filter(is_joint).collect();
        let starts = std::iter::once(range.start).chain(joints.iter().map(|joint| joint + 1));
        let parts = starts
            .zip(joints.iter().copied().chain([range.end]))
            .filter(|_| !joints.is_empty());
        Self {
            text: utterance.text(range.clone()).to_owned(),
            number: utterance
                .text(range.clone())
                .trim_start_matches("number ")
                .trim_start_matches('#')
                .parse()
                .ok(),
            has_noun: has(Noun) || has(PluralNoun) || is_alarm || (has(List) && has(Definite)),
            is_pronoun: is_nameless && has(Pronoun) && namings.len() == 1,
            is_plural: has(All) || has(PluralNoun) || (has(List) && is_nameless && !has(Pronoun)),
            is_overdue: has(Overdue),
            is_series: has(Series),
            parts: parts
                .map(|(start, end)| Self::read(utterance, start..end, ignored, clock))
                .collect(),
            except,
            namings,
        }
    }

    /// Returns the reading that takes as much as it can for a time.
    pub fn loosest(&self) -> Option<&Naming> {
        self.namings.last()
    }

    /// Returns the time that the words may name.
    pub fn span(&self) -> Option<&Span> {
        self.loosest()?.span.as_ref()
    }

    /// Whether any word tells one title from another.
    pub fn has_name(&self) -> bool {
        self.loosest().is_some_and(|naming| !naming.name.is_empty())
    }

    /// Whether it leaves it to the conversation which reminder is meant.
    pub fn is_bare(&self) -> bool {
        !self.has_name() && self.span().is_none() && !self.is_plural && !self.is_overdue
    }
}

/// Finds the longest run of words that names some days or an hour.
fn longest_span(
    utterance: &Utterance,
    range: &Range<usize>,
    clock: &Clock,
) -> Option<(Span, Range<usize>)> {
    let lengths = (1..=range.len().min(MAX_TIME_WORDS)).rev();
    let mut runs = lengths.flat_map(|length| {
        (range.start..=range.end - length)
            .rev()
            .map(move |start| start..start + length)
    });
    runs.find_map(|run| {
        // The noun may part a time, as in `my 6pm reminder today`.
        let is_time = |&index: &usize| {
            index == run.start
                || index + 1 == run.end
                || utterance.after(&[Noun], index) != Some(index + 1)
        };
        let words: Vec<&str> = run
            .clone()
            .filter(is_time)
            .map(|index| utterance.text(index..index + 1))
            .collect();
        let text = words.join(" ").replace("'s", "").replace("’s", "");
        Some((Span::parse_own(&text, clock)?, run))
    })
}

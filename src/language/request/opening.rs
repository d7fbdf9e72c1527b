//! What the shape of a sentence says about whether it describes a new reminder.

use super::matcher::Matcher;
use super::mention::MAX_TIME_WORDS;
use super::utterance::Utterance;
use crate::language::Sentence;
use crate::language::lexicon::Word::*;
use crate::time::Clock;

/// `my early morning workout reminder` has so many words before its noun.
const MAX_WORDS_BEFORE_NOUN: usize = 7;

/// How a sentence that is no command presents itself.
pub struct Opening {
    /// It opens with words such as `remind me to` or `set a reminder`.
    pub asks_for_new: bool,
    /// It opens with a verb, as a thing to do does.
    pub is_task: bool,
    /// It reports, denies or doubts something, or speaks of a change.
    pub is_statement: bool,
    /// It speaks of a reminder that exists, in so many words.
    pub speaks_of_a_reminder: bool,
    /// It only adds to what came before, as `remind me an hour before` does.
    pub is_afterthought: bool,
}

impl Opening {
    pub fn of(text: &str, clock: &Clock) -> Self {
        let utterance = Utterance::new(text);
        let count = utterance.count();
        let start = utterance.skip(&[Filler, Polite, Wish], 0);
        let frame = Sentence::words_before_request(text, clock);
        let is_denied = frame.is_some_and(|frame| {
            utterance
                .find(
                    &[Negation],
                    frame.saturating_sub(3).min(count)..frame.min(count),
                )
                .is_some_and(|index| !utterance.follows_mark(index + 1, ",.;"))
        });
        let matcher = Matcher::new(&utterance, clock);
        let replaces_a_time = (0..count)
            .filter(|&index| utterance.after(&[Negation], index).is_none())
            .filter_map(|index| utterance.after(&[Instead], index))
            .any(|from| {
                from == count
                    || (from + 1..=count.min(from + MAX_TIME_WORDS))
                        .any(|end| matcher.time(from..end).is_some())
            });

        let noun = utterance.find(&[Noun, PluralNoun], 0..count).or_else(|| {
            let is_changed = |&alarm: &usize| {
                utterance
                    .find(&[Cancel, Remove, Snooze, Reschedule, Edit], 0..alarm)
                    .is_some()
            };
            utterance
                .find(&[Alarm], 0..count)
                .filter(is_changed)
                .filter(|&alarm| {
                    alarm + 1 == count || utterance.after(&[Small], alarm + 1).is_some()
                })
        });
        let is_existing = noun.is_some_and(|noun| {
            let before = noun.saturating_sub(MAX_WORDS_BEFORE_NOUN)..noun;
            let is_plural = utterance.after(&[PluralNoun], noun).is_some();
            match frame.filter(|&frame| frame <= noun) {
                // In `remind me to delete my reminders`, the noun is part of the title.
                Some(frame) if utterance.find(&[As], frame..noun).is_some() => {
                    utterance.after(&[Add], frame).is_some()
                        && !is_plural
                        && utterance.after(&[List], noun).is_none()
                }
                Some(frame) => {
                    let is_owned = (frame..noun).any(|index| {
                        ["my", "our", "all"]
                            .iter()
                            .any(|word| utterance.text(index..index + 1).eq_ignore_ascii_case(word))
                    });
                    is_owned
                        && utterance
                            .find(&[Small], frame + 2..noun.saturating_sub(1))
                            .is_none_or(|_| is_plural)
                        && !utterance
                            .text(noun.saturating_sub(2)..noun)
                            .eq_ignore_ascii_case("in my")
                        && !utterance
                            .text(noun.saturating_sub(2)..noun)
                            .eq_ignore_ascii_case("on my")
                }
                None if utterance.after(&[Task], start).is_some()
                    && utterance
                        .find(
                            &[Move, Edit, Cancel, Remove, Drop, Add, Show],
                            start..start + 1,
                        )
                        .is_none() =>
                {
                    false
                }
                None => {
                    is_plural
                        || utterance
                            .find(&[Definite, Move, Edit, Cancel, Remove, Drop], before)
                            .is_some()
                }
            }
        });
        // `I want the parcel reminder moved` opens just as a request for a new one does.
        let wants_a_change = utterance
            .after(&[Want], 0)
            .is_some_and(|end| utterance.after(&[Definite], end).is_some())
            && noun.is_some_and(|noun| utterance.find(&[Moved, Cancelled], noun..count).is_some());
        let speaks_of_a_reminder = is_existing || wants_a_change || is_denied || replaces_a_time;

        let has_object = start + 1 < count
            && utterance.after(&[Definite], start + 1).is_some()
            && !utterance.is_past_tense(start);
        let is_marked = |index| {
            utterance
                .after(&[Negation, Auxiliary, Hesitation, Definite], index)
                .is_some()
        };
        let is_task = utterance.after(&[Task], start) > utterance.after(&[Negation], start)
            || (has_object && !is_marked(start));
        let changes = [
            Negation, Auxiliary, Moved, Cancelled, Done, Cancel, Snooze, Reschedule, Skip, Move,
            Forgot,
        ];
        let is_past = start < count && utterance.is_past_tense(start);
        Self {
            asks_for_new: frame.is_some() && !speaks_of_a_reminder,
            is_task,
            is_afterthought: utterance
                .after(&[Hesitation, Negation, Instead, NagAbout], 0)
                .is_some()
                || (count > 0 && utterance.after(&[Before, Earlier], count - 1).is_some()),
            is_statement: !is_task && (is_past || utterance.find(&changes, start..count).is_some()),
            speaks_of_a_reminder,
        }
    }
}

/// Returns the ways to cut a text into a first request and the rest, at a line break or at a word
/// such as `and`.
pub fn clauses(text: &str) -> Vec<(&str, &str)> {
    let utterance = Utterance::new(text);
    let cut = |index: usize| {
        let next = utterance
            .after(&[AndThen], index)
            .or(utterance.follows_mark(index, ",;.").then_some(index))?;
        (next < utterance.count()).then(|| (utterance.text(0..index), utterance.text_from(next)))
    };
    (1..utterance.count()).filter_map(cut).collect()
}

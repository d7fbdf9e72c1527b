//! Decides a sentence that fits no tickler: it is a new reminder, or it is asked about.

use jiff::SignedDuration;

use super::binding::sharing_words;
use super::decision::{Act, Decision, Reading};
use super::memory::Choice;
use super::said::Kind;
use super::turn::Turn;
use super::words;
use crate::commands::naming::by_title;
use crate::language::{Change, Form, Instruction, Mention, Opening, Sentence, Title};
use crate::model::Tickler;

const MAX_NEAR_MISSES: usize = 3;
/// A statement may speak of a reminder that was finished or deleted this long ago.
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);

impl<'a> Turn<'a> {
    /// Decides a sentence that is no change to any tickler that there is.
    pub(super) fn without_target(&'a self, sentence: &str, readings: &[Reading]) -> Decision<'a> {
        let opening = Opening::of(sentence, self.clock());
        let with_nearest = |reading: &Reading| {
            let near = match reading.change.instruction {
                Instruction::Unclear | Instruction::Restore => Vec::new(),
                _ => self.candidates().near_misses(&reading.change.mention),
            };
            let choices = near.into_iter().take(MAX_NEAR_MISSES).map(|tickler| {
                self.choice(reading, &[tickler], reading.change.mention.span().is_some())
            });
            choices
                .chain(
                    reading
                        .change
                        .mention
                        .has_name()
                        .then(|| Choice::as_new(sentence)),
                )
                .collect::<Vec<_>>()
        };
        if let Some(reading) = readings
            .iter()
            .find(|reading| self.is_surely_a_change(reading.change, &opening))
        {
            return Decision::NotUnderstood(
                Kind::NotFound,
                words::none_found(&reading.change.mention) + words::NOTHING_CHANGED,
                with_nearest(reading),
            );
        }
        if opening.speaks_of_a_reminder {
            return Decision::NotUnderstood(
                Kind::InDoubt,
                words::UNCLEAR.to_owned(),
                vec![Choice::as_new(sentence)],
            );
        }
        let named = if opening.asks_for_new || opening.is_task {
            Vec::new()
        } else {
            self.spoken_of(sentence, opening.is_statement || !readings.is_empty())
        };
        let Some(first) = named.first() else {
            return self
                .answer_to_a_run(sentence, &opening)
                .unwrap_or_else(|| Decision::Certain(vec![Act::Add(sentence.to_owned())]));
        };
        let choices = match readings
            .iter()
            .find(|reading| reading.change.mention.has_name())
        {
            Some(reading) => with_nearest(reading),
            None => self
                .offer_to_move(sentence, first)
                .filter(|_| !opening.is_statement)
                .into_iter()
                .chain([Choice::as_new(sentence)])
                .collect(),
        };
        Decision::NotUnderstood(Kind::InDoubt, words::speaks_of(first), choices)
    }

    /// Whether a reading cannot be a new reminder. `cancel netflix on the 30th` can.
    fn is_surely_a_change(
        &self,
        Change {
            instruction,
            mention,
            form,
            ..
        }: &Change,
        opening: &Opening,
    ) -> bool {
        let is_dated = matches!(instruction, Instruction::Delete { .. } | Instruction::Skip)
            && is_dated_name(mention);
        let is_known = || {
            mention
                .loosest()
                .is_some_and(|naming| !by_title(&naming.name, &self.pending).is_empty())
        };
        match form {
            Form::Plain => mention.has_noun || !is_dated || is_known(),
            Form::Statement => (mention.has_noun || mention.is_bare()) && !opening.asks_for_new,
            _ => mention.is_pronoun,
        }
    }

    /// Returns the ticklers that a sentence speaks of. For a statement, one word of a title is enough.
    fn spoken_of(&'a self, sentence: &str, is_statement: bool) -> Vec<&'a Tickler> {
        let title = Sentence::parse(sentence, self.clock(), &|_| false)
            .map_or_else(|_| sentence.to_owned(), |read| read.title);
        let name = Title::new(&title);
        if !is_statement {
            // `gym tomorrow` is not about the series `pay for gym membership`.
            let mut named = by_title(&name, &self.pending);
            named.retain(|tickler| {
                tickler.series().is_none()
                    || name.has_all(&Title::new(&tickler.content.title).subject())
            });
            return named;
        }
        let mut named = sharing_words(&name, &self.pending);
        let is_recent = |tickler: &&Tickler| {
            tickler.is_pending() || self.clock().since(tickler.finished_at()) < RECENT
        };
        for others in [&self.finished[..], self.deleted().ticklers] {
            let has_subject =
                |tickler: &&Tickler| name.has_all(&Title::new(&tickler.content.title).subject());
            named.extend(
                sharing_words(&name, others)
                    .into_iter()
                    .filter(is_recent)
                    .filter(has_subject),
            );
        }
        named
    }
}

fn is_dated_name(mention: &Mention) -> bool {
    mention.has_name() && mention.span().is_some()
}

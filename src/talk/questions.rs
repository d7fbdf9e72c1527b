//! Answers a question about what is pending. Nothing here writes.

use super::mention::{Mention, occurrences_in};
use super::said::{Kind, Said};
use super::utterance::{Word, Words};
use super::vocabulary::{ALARM_NOUNS, QUESTION_WORDS};
use super::{utterance, words};
use crate::commands::Context;
use crate::error::Result;
use crate::model::Tickler;
use crate::notice::Notice;
use crate::render::Reply;

/// Lists what `subject` asks about: the occurrences in a time, the ticklers that have some words,
/// or all.
pub fn answer(context: &Context, subject: &[Word], pending: &[&Tickler]) -> Result<Reply<Said>> {
    let clock = &context.clock;
    let mut mention = Mention::read(subject, pending, clock);
    mention.words = Words(
        &Words(&Words(&utterance::split(&mention.words)).without(QUESTION_WORDS))
            .without(ALARM_NOUNS),
    )
    .text();
    let mut named = mention.by_words(pending);
    if named.is_empty() {
        named = mention.near_misses(pending);
    }
    let mut text = String::new();
    let listed = match &mention.span {
        None => named.into_iter().cloned().collect(),
        Some(span) => {
            let of = |ticklers: &[&Tickler]| -> Vec<Tickler> {
                ticklers
                    .iter()
                    .flat_map(|tickler| occurrences_in(tickler, span, clock))
                    .collect()
            };
            let mut entries = of(&named);
            // A word that is not understood must not make a full day look free.
            if entries.is_empty() && mention.has_words() {
                entries = of(pending);
                text = words::none_found(Some(&mention.words), true)
                    + " This is all that is due then:";
            }
            entries.sort_by_key(|entry| entry.shown_due(clock));
            entries
        }
    };
    let kind = if listed.is_empty() {
        Kind::NotFound
    } else {
        Kind::Listed
    };
    if listed.is_empty() {
        text = if mention.span.is_none() && !mention.has_words() {
            "Nothing is pending.".to_owned()
        } else {
            words::none_found(
                (mention.has_words() && mention.span.is_none()).then_some(&mention.words),
                mention.span.is_some(),
            )
        };
    }
    let guesses = mention
        .span
        .iter()
        .flat_map(|span| span.start.guesses.iter().copied().map(Notice::from));
    Ok(Said::from_reply(
        Reply::new(clock, (), listed).with_notices(guesses),
        kind,
        text,
    ))
}

//! Answers a question about what is pending. Nothing here writes.

use std::cmp::Reverse;

use jiff::SignedDuration;

use super::mention::{Mention, occurrences_in};
use super::said::{Kind, Said};
use super::utterance::{Word, Words};
use super::vocabulary::{ALARM_NOUNS, OVERDUE, QUESTION_WORDS};
use super::{utterance, words};
use crate::commands::Context;
use crate::model::{Outcome, Tickler};
use crate::render::{Reply, chat};
use crate::time::saturating_add;
use crate::util::error::Result;
use crate::util::notice::Notice;

const A_WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_DONE_NAMED: usize = 20;

/// Lists what `subject` asks about: the occurrences in a time, the ticklers that have some words,
/// or all.
pub fn answer(context: &Context, subject: &[Word], pending: &[&Tickler]) -> Result<Reply<Said>> {
    let clock = &context.clock;
    let subject_without = Words(subject).without(OVERDUE);
    let is_about_overdue = subject_without.len() < subject.len();
    let pending: Vec<&Tickler> = pending
        .iter()
        .copied()
        .filter(|tickler| !is_about_overdue || tickler.is_overdue(clock.now))
        .collect();
    let pending = &pending;
    let mut mention = Mention::read(&subject_without, pending, clock);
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
            entries.sort_by_key(|entry| entry.timing.shown_due(clock));
            entries
        }
    };
    let kind = if listed.is_empty() {
        Kind::NotFound
    } else {
        Kind::Listed
    };
    if listed.is_empty() {
        text = if is_about_overdue && pending.is_empty() {
            "Nothing is overdue.".to_owned()
        } else if mention.span.is_none() && !mention.has_words() {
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

/// Names what was completed in the last week.
pub fn look_back(context: &Context) -> Result<Reply<Said>> {
    let clock = &context.clock;
    let since = saturating_add(clock.now, -A_WEEK);
    let mut done = context
        .store
        .read_with_archive_since(since, clock)?
        .document
        .ticklers;
    done.retain(|tickler| {
        tickler.progress.state.outcome() == Some(Outcome::Done) && tickler.finished_at() >= since
    });
    done.sort_by_key(|tickler| Reverse(tickler.finished_at()));
    let line = |tickler: &Tickler| {
        format!(
            "\n{} {}",
            clock
                .local
                .wall(tickler.finished_at())
                .strftime("%a %-d %b %H:%M"),
            chat::title(tickler)
        )
    };
    let lines: String = done.iter().take(MAX_DONE_NAMED).map(line).collect();
    let text = format!("{} done in the last 7 days.{lines}", done.len());
    Ok(super::act::answer(context, Kind::Listed, text))
}

//! Answers a question. Nothing here changes the store.

use std::cmp::Reverse;

use jiff::ToSpan;

use super::binding::{Candidates, occurrences_in};
use super::memory::Choice;
use super::said::{Kind, Said};
use super::turn::Turn;
use super::words;
use crate::commands::naming::by_title;
use crate::language::{Mention, Question, Title};
use crate::model::{Outcome, Tickler};
use crate::render::{Reply, chat};
use crate::time::saturating_add;
use crate::util::error::Result;
use crate::util::notice::Notice;

const MAX_DONE_NAMED: usize = 20;
/// A question about the past that names no day looks back this many.
const LOOK_BACK_DAYS: i64 = 7;

pub fn answer(turn: &Turn, question: &Question) -> Result<Reply<Said>> {
    let mention = &question.mention;
    let reply = if question.is_about_past {
        look_back(turn, mention)?
    } else {
        look_ahead(turn, mention)
    };
    if question.may_be_new
        && mention.has_name()
        && turn.candidates().near_misses(mention).is_empty()
        && !question.is_about_past
    {
        return Ok(turn.offer(
            turn.answer(Kind::InDoubt, words::MAY_ASK),
            vec![Choice::as_new(turn.request.sentence)],
        ));
    }
    turn.remember(&reply, false);
    Ok(turn.offer(
        reply,
        Vec::from_iter(
            (question.may_be_new && !question.is_about_past && mention.has_name())
                .then(|| Choice::as_new(turn.request.sentence)),
        ),
    ))
}

/// Lists the occurrences in a time, the ticklers that have some words, or all.
fn look_ahead(turn: &Turn, mention: &Mention) -> Reply<Said> {
    let (clock, candidates) = (turn.clock(), turn.candidates());
    let binding = candidates.bind(mention);
    let span = if binding.ticklers.is_empty() {
        mention.span()
    } else {
        binding.span.as_ref()
    };
    let list = |ticklers: Vec<&Tickler>| -> Vec<Tickler> {
        let Some(span) = span else {
            return ticklers.into_iter().cloned().collect();
        };
        let mut entries: Vec<Tickler> = ticklers
            .iter()
            .flat_map(|tickler| occurrences_in(tickler, span, clock))
            .collect();
        entries.sort_by_key(|entry| entry.timing.shown_due(clock));
        entries
    };
    let it = turn.it().filter(|_| mention.is_pronoun);
    let (mut listed, mut text) = (list(binding.ticklers.clone()), String::new());
    if listed.is_empty() && mention.is_bare() {
        listed = list(it.map_or_else(|| turn.pending.iter().collect(), |it| vec![it]));
    } else if listed.is_empty() && mention.has_name() {
        listed = list(candidates.near_misses(mention));
        // A word that is not understood must not make a full day look free.
        if listed.is_empty() && span.is_some() {
            listed = list(turn.pending.iter().collect());
            text = words::none_found(mention) + " This is all that is due then:";
        }
    }
    if listed.is_empty() {
        text = match (mention.is_overdue, mention.has_name() || span.is_some()) {
            (true, false) => "Nothing is overdue.".to_owned(),
            (false, false) => "Nothing is pending.".to_owned(),
            _ => words::none_found(mention),
        };
    } else if let [only] = &listed[..] {
        text.extend(words::awaited(only, &turn.pending));
    }
    let kind = if listed.is_empty() {
        Kind::NotFound
    } else {
        Kind::Listed
    };
    let guesses = span
        .iter()
        .flat_map(|span| span.start.guesses.iter().copied().map(Notice::from));
    Said::from_reply(
        Reply::new(clock, (), listed).with_notices(guesses),
        kind,
        text,
    )
}

/// Says whether something was done, or names what was.
fn look_back(turn: &Turn, mention: &Mention) -> Result<Reply<Said>> {
    let clock = turn.clock();
    let since = saturating_add(
        clock.now,
        jiff::SignedDuration::from_hours(-24 * LOOK_BACK_DAYS),
    );
    let mut done = turn
        .context
        .store
        .read_with_archive_since(since, clock)?
        .document
        .ticklers;
    done.retain(|tickler| {
        tickler.progress.state.outcome() == Some(Outcome::Done) && tickler.finished_at() >= since
    });
    done.sort_by_key(|tickler| Reverse(tickler.finished_at()));
    let wall = |tickler: &Tickler| clock.local.wall(tickler.finished_at());
    let when = |tickler: &Tickler| match wall(tickler) {
        wall if wall.date() == clock.today() => wall.strftime("today at %H:%M").to_string(),
        wall => wall.strftime("on %a %-d %b at %H:%M").to_string(),
    };
    // A weekday in a question about the past is the last one.
    let day = mention
        .span()
        .filter(|span| span.days == 1)
        .map(|span| span.start.date());
    let day = day.map(|day| {
        if day > clock.today() {
            day.saturating_sub(1.week())
        } else {
            day
        }
    });

    let it = turn
        .it()
        .filter(|_| mention.is_bare() && (mention.is_pronoun || turn.is_reply()));
    let Some(naming) = mention
        .loosest()
        .filter(|_| mention.has_name() || it.is_some())
    else {
        done.retain(|tickler| day.is_none_or(|day| wall(tickler).date() == day));
        let lines: String = done
            .iter()
            .take(MAX_DONE_NAMED)
            .map(|tickler| {
                format!(
                    "\n{} {}",
                    wall(tickler).strftime("%a %-d %b %H:%M"),
                    chat::title(tickler)
                )
            })
            .collect();
        let days = day.map_or_else(
            || format!("in the last {LOOK_BACK_DAYS} days"),
            |day| day.strftime("on %a %-d %b").to_string(),
        );
        return Ok(turn.answer(Kind::Listed, format!("{} done {days}.{lines}", done.len())));
    };
    let named = |ticklers| {
        Some(by_title(&naming.name, ticklers))
            .filter(|named| !named.is_empty())
            .unwrap_or_else(|| {
                Candidates {
                    ticklers,
                    listed: &[],
                    clock,
                }
                .near_misses(mention)
            })
    };
    let pending = it.map_or_else(|| named(&turn.pending), |it| vec![it]);
    let last = named(&done)
        .into_iter()
        .find(|tickler| day.is_none_or(|day| wall(tickler).date() <= day));
    let is_open_today = pending.iter().any(|tickler| {
        tickler
            .due()
            .instant()
            .is_some_and(|due| clock.local.wall(due).date() <= clock.today())
    });
    let text = match last {
        Some(last)
            if day.map_or(!is_open_today, |day| wall(last).date() == day)
                && (naming.name.is_in(&last.content.title)
                    || naming.name.has_all(&Title::new(&last.content.title))) =>
        {
            format!("Yes: {} was done {}.", last.label(), when(last))
        }
        Some(last) => format!("{} was last done {}.", last.label(), when(last)),
        None if pending.is_empty() => {
            return Ok(turn.answer(Kind::NotFound, words::none_found(mention)));
        }
        None => format!("Not in the last {LOOK_BACK_DAYS} days. It is pending:"),
    };
    Ok(Said::from_reply(
        Reply::new(clock, (), pending.into_iter().cloned().collect()),
        Kind::Listed,
        text,
    ))
}

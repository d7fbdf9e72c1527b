//! The requests for a change that have a fixed form, and no verb that says so.

use super::intent::{Ambiguity, Change, Direction, Instruction, USUAL_SNOOZE, change, correction};
use super::utterance::{self, Words};
use super::vocabulary::*;
use crate::language::{Duration, Phrase};
use crate::time::Clock;

/// Reads a sentence of one of the forms. `words` are its words without any courtesies.
pub fn read(sentence: &str, words: Words, clock: &Clock) -> Option<Change> {
    let with_time = || {
        [day_off, new_rule, heads_up, nag]
            .into_iter()
            .find_map(|form| form(words, clock))
    };
    note(sentence).or_else(|| put_off(words)).or_else(with_time)
}

/// `add a note to the vet: bring the papers`.
fn note(sentence: &str) -> Option<Change> {
    let (opening, text) = sentence.split_once(": ")?;
    let opening = utterance::split(opening);
    let subject = Words(&opening).skip(LEAD_INS).after(NOTE_OPENINGS)?;
    Some(change(
        Instruction::Note(text.trim().to_owned()),
        subject,
        Ambiguity::Likely,
    ))
}

/// `not now`.
fn put_off(words: Words) -> Option<Change> {
    words.is(NOT_NOW).then_some(())?;
    let action = Instruction::MoveBy(Duration::parse(USUAL_SNOOZE).ok()?, Direction::Later);
    Some(change(action, words.before(0), Ambiguity::None))
}

/// `no gym this week`.
fn day_off(words: Words, clock: &Clock) -> Option<Change> {
    let subject = words
        .after(&["no"])
        .filter(|rest| !rest.starts_with(HESITATIONS) && !rest.starts_with(CORRECTIONS))?;
    let (_, others) = subject.split_off_span(clock)?;
    let is_plain = correction(words, clock).is_none() && words.find(REMINDER_NOUNS).is_none();
    (is_plain && (1..=2).contains(&others.len()))
        .then(|| change(Instruction::Skip, subject, Ambiguity::MayBeNew))
}

/// `make the rent monthly`.
fn new_rule(words: Words, clock: &Clock) -> Option<Change> {
    let rest = words
        .after(&["make the", "make my"])
        .filter(|rest| rest.find(REMINDER_NOUNS).is_none())?;
    (1..rest.len()).find_map(|index| {
        let time = rest.from(index).as_time(clock).filter(Phrase::repeats)?;
        Some(change(
            Instruction::MoveTo(time),
            rest.before(index),
            Ambiguity::MayBeNew,
        ))
    })
}

/// `remind me a day before the vet`.
fn heads_up(words: Words, clock: &Clock) -> Option<Change> {
    let rest = words.after(WARN_OPENINGS)?;
    let link = rest.find(&["before", "ahead of"])?;
    let subject = without_time(rest.from(link.end), clock)?;
    Some(change(
        Instruction::Warn(rest.before(link.start).as_duration()?),
        subject,
        Ambiguity::Likely,
    ))
}

/// `nag me about the vet every hour`.
fn nag(words: Words, clock: &Clock) -> Option<Change> {
    let rest = words.after(&["nag me about"])?;
    let link = rest.find(&["every"])?;
    let period = rest.from(link.end);
    let every = period
        .as_duration()
        .or_else(|| Duration::parse(&format!("1 {}", period.text())).ok())?;
    Some(change(
        Instruction::Nag(every),
        without_time(rest.before(link.start), clock)?,
        Ambiguity::Likely,
    ))
}

/// Words that have a time of their own describe a new reminder.
fn without_time<'a>(subject: Words<'a>, clock: &Clock) -> Option<Words<'a>> {
    subject.split_off_span(clock).is_none().then_some(subject)
}

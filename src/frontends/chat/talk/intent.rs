//! What a sentence asks for, as far as that can be told without the store.

use super::forms;
use super::utterance::{self, Word, Words};
use super::vocabulary::*;
use crate::commands::Delay;
use crate::language::{Duration, Phrase, Sentence};
use crate::time::Clock;
use crate::util::error::Field;

/// What a snooze with no time stands for.
pub(super) const USUAL_SNOOZE: &str = "1h";

/// `my early morning workout reminder` has so many words before its noun.
const MAX_WORDS_BEFORE_NOUN: usize = 7;

/// What a sentence asks for.
#[derive(Debug)]
pub enum Intent {
    /// The sentence asks for nothing.
    Chatter,
    Undo,
    /// One of the choices that were offered last, counted from 1.
    Pick(usize),
    New,
    /// The sentence is a time and no more.
    Time(Phrase),
    /// The sentence says which time was meant before.
    Correct(Phrase),
    /// The words are those of the question that may name a tickler or a time.
    Ask(Vec<Word>),
    /// The sentence asks what was finished lately.
    LookBack,
    /// The sentence ends like a question, and starts like none.
    MayAsk,
    Change(Change),
}

/// A sentence that asks for something to be done to a tickler.
#[derive(Debug)]
pub struct Change {
    pub action: Instruction,
    /// The words that say which tickler.
    pub subject: Vec<Word>,
    pub doubt: Ambiguity,
}

/// Whether a sentence that reads as a command could be something else.
#[derive(Clone, Debug, PartialEq)]
pub enum Ambiguity {
    /// It speaks of a reminder in so many words, or cannot be a thing to do.
    None,
    /// It is a thing to do if it names a time, or if a title has its verb too.
    WithTime { verb: String },
    /// It has a time, and reads just as well as a thing to do.
    MayBeNew,
    /// It is a command only if a title has all its words.
    Likely,
}

/// What is to be done.
#[derive(Debug)]
pub enum Instruction {
    MoveTo(Phrase),
    MoveBy(Duration, Direction),
    Delete,
    Complete,
    Skip,
    Pause {
        until: Option<Delay>,
    },
    Resume,
    Rename(String),
    Note(String),
    Warn(Duration),
    Nag(Duration),
    /// The sentence does not say what is to change, or not in a way that is understood.
    Unclear,
}

/// Which way a tickler is moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Later,
    Earlier,
    Either,
}

/// Reads a sentence.
pub fn read(sentence: &str, clock: &Clock) -> Intent {
    let all = utterance::split(sentence);
    let words = Words(&all).skip(LEAD_INS).skip_last(COURTESIES);
    if words.is_empty() || words.is(CHATTER) || !sentence.contains(char::is_alphanumeric) {
        return Intent::Chatter;
    }
    if words.skip(HESITATIONS).is(UNDO) || words.is(UNDO) {
        return Intent::Undo;
    }
    if let (1, Ok(number @ 1..=9)) = (words.len(), words.first().parse()) {
        return Intent::Pick(number);
    }
    if words.starts_with(PAST_QUESTIONS) {
        return Intent::LookBack;
    }
    if let Some(change) = forms::read(sentence, words, clock) {
        return Intent::Change(change);
    }
    if let Some(intent) = correction(words, clock).or_else(|| question(words, clock)) {
        return intent;
    }
    let opening = Sentence::words_before_request(&words.text(), clock);
    if let Some(intent) = about_a_reminder(words, opening, clock) {
        return intent;
    }
    if opening.is_some() {
        return instead(words, clock).unwrap_or(Intent::New);
    }
    match command(words.skip(HESITATIONS), clock) {
        Some(change) => Intent::Change(change),
        None if sentence.trim_end().ends_with('?') && words.len() == Words(&all).len() => {
            Intent::MayAsk
        }
        None => Intent::New,
    }
}

pub(super) fn change(action: Instruction, subject: Words, doubt: Ambiguity) -> Change {
    Change {
        action,
        subject: subject.0.to_vec(),
        doubt,
    }
}

/// `no, I meant next week`, `make that 5pm`, `friday instead`.
pub(super) fn correction(words: Words, clock: &Clock) -> Option<Intent> {
    let after_opening = words.skip(HESITATIONS).after(CORRECTIONS);
    let rest = after_opening.unwrap_or(words.skip(HESITATIONS));
    // In `not monday, tuesday`, the time that is meant comes last.
    let after_wrong = rest.after(&["not"]).and_then(|rest| {
        (1..rest.len()).find_map(|index| {
            rest.before(index).as_time(clock).and(
                rest.from(index)
                    .skip(&["but"])
                    .skip(CORRECTIONS)
                    .as_time(clock),
            )
        })
    });
    match after_wrong.or_else(|| without_aside(rest).as_time(clock)) {
        Some(time) if without_aside(rest).len() == words.len() => Some(Intent::Time(time)),
        Some(time) => Some(Intent::Correct(time)),
        None if words.skip(HESITATIONS).starts_with(&["i meant"]) => Some(Intent::Change(change(
            Instruction::Unclear,
            words.before(0),
            Ambiguity::None,
        ))),
        None => None,
    }
}

fn without_aside(words: Words) -> Words {
    words
        .find(ASIDES)
        .map_or(words, |aside| words.before(aside.start))
}

/// `what do I have tomorrow?`, `agenda for friday`.
fn question(words: Words, clock: &Clock) -> Option<Intent> {
    let is_listing = |rest: &Words| {
        rest.is_empty()
            || rest
                .split_off_span(clock)
                .is_some_and(|(_, others)| others.is_empty())
    };
    let rest = words
        .after(QUESTIONS)
        .or_else(|| words.after(LISTINGS).filter(is_listing))?;
    Some(Intent::Ask(rest.0.to_vec()))
}

/// `remind me at six instead`.
fn instead(words: Words, clock: &Clock) -> Option<Intent> {
    let found = words.find(&["instead", "rather than"])?;
    let rest = words.from(found.end).skip(&["of"]);
    // `oat milk instead of milk` changes no time.
    let old_time = (0..=rest.len())
        .rev()
        .find(|&length| rest.is_empty() || rest.before(length).as_time(clock).is_some())?;
    let request = [words.before(found.start).0, rest.from(old_time).0].concat();
    let request = Words(&request);
    if let Some(time) = request
        .after(&["remind me"])
        .and_then(|rest| rest.as_time(clock))
    {
        return Some(Intent::Correct(time));
    }
    let read = Sentence::parse(&request.text(), clock, &|_| false).ok()?;
    Some(Intent::Change(Change {
        action: Instruction::MoveTo(read.due?),
        subject: utterance::split(&read.title),
        doubt: Ambiguity::None,
    }))
}

/// Returns the first of some verbs, with its place.
fn find_verb(words: Words, verbs: &[&[(Verb, &[&str])]]) -> Option<(Verb, std::ops::Range<usize>)> {
    let found = verbs
        .iter()
        .copied()
        .flatten()
        .filter_map(|(verb, phrases)| Some((*verb, words.find(phrases)?)));
    found.min_by_key(|(_, place)| (place.start, std::cmp::Reverse(place.end)))
}

/// Reads a sentence that speaks of a reminder which exists. A request for a new one starts after
/// `opening` words, if there is one.
fn about_a_reminder(words: Words, opening: Option<usize>, clock: &Clock) -> Option<Intent> {
    if let Some(place) = words.find(STOP_REMINDING) {
        return Some(Intent::Change(change(
            Instruction::Delete,
            words.from(place.end).skip_last(&["anymore", "any more"]),
            Ambiguity::None,
        )));
    }
    let alarm = || {
        words.find(ALARM_NOUNS).filter(|noun| {
            let rest = words.from(noun.end);
            rest.is_empty() || rest.starts_with(AFTER_ALARM_NOUNS)
        })
    };
    let reminder = words.find(REMINDER_NOUNS);
    let noun = reminder.clone().or_else(alarm)?;
    let before = words.before(noun.start);
    let is_definite = before
        .from(noun.start.saturating_sub(MAX_WORDS_BEFORE_NOUN))
        .find(DEFINITE)
        .is_some();
    // `turn off the alarm at ten` is a thing to do.
    let verbs: &[_] = if reminder.is_some() || before.find(&["my", "all"]).is_some() {
        &[VERBS, VERBS_WITH_NOUN]
    } else {
        &[VERBS]
    };
    let verb_before = find_verb(before, verbs);
    let verb_after = find_verb(words.from(noun.end), &[VERBS_AFTER_NOUN])
        .filter(|_| reminder.is_some() && (is_definite || opening.is_none()));
    let asks_for_new = opening.is_some_and(|start| {
        start <= noun.start && !is_existing(before.from(start), words.from(noun.start).first())
    });
    let action = match (verb_before, verb_after) {
        // `set the dentist reminder to 5pm` moves one, and `set the reminder for 5pm to call Ann`
        // makes one.
        (Some((Verb::Move, place)), _) if asks_for_new => {
            let moved = moving(Verb::Move, words.from(place.end), clock);
            (is_definite
                && opening == Some(place.start)
                && moved.doubt == Ambiguity::None
                && !matches!(moved.action, Instruction::Unclear))
            .then_some(moved)?
        }
        (_, Some((verb, place))) if !asks_for_new || is_definite => {
            let rest = [
                words.before(noun.end + place.start).0,
                words.from(noun.end + place.end).0,
            ]
            .concat();
            with_verb(
                verb,
                Words(&rest).skip(&["i want", "i need", "i'd like", "i would like"]),
                clock,
            )
        }
        _ if asks_for_new => return None,
        (Some((Verb::Show, place)), _) => {
            return Some(Intent::Ask(words.from(place.end).0.to_vec()));
        }
        (Some((verb, place)), _) => with_verb(verb, words.from(place.end), clock),
        (None, _) if reminder.is_none() || words.starts_with(SENDING) => return None,
        (None, _)
            if words.starts_with(DEFINITE) || words.starts_with(&["remind me", "i need my"]) =>
        {
            return Some(Intent::Ask(words.0.to_vec()));
        }
        (None, _) if is_definite || words.from(noun.start).first().ends_with('s') => {
            change(Instruction::Unclear, words, Ambiguity::None)
        }
        (None, _) => return None,
    };
    let subject = Words(&action.subject).without(if reminder.is_some() {
        &["alert", "time", "times"]
    } else {
        ALARM_NOUNS
    });
    Some(Intent::Change(Change {
        action: action.action,
        subject,
        doubt: Ambiguity::None,
    }))
}

/// Whether words that start like a request for a new reminder lead to one that exists, as in `get
/// my reminders`.
fn is_existing(before_noun: Words, noun: &str) -> bool {
    let is_in_title = before_noun
        .find(&["to", "that", "in my", "on my"])
        .is_some();
    let is_owned = before_noun.find(OWNED).is_some()
        && (noun.ends_with('s') || !before_noun.starts_with(&["remind me"]));
    !is_in_title && (is_owned || before_noun.starts_with(&["make the"]))
}

/// Reads a command that has no word for a reminder: `move the vet to friday`, `paid the rent`.
fn command(words: Words, clock: &Clock) -> Option<Change> {
    if words.starts_with(NOT_COMMANDS) {
        return None;
    }
    let after_subject = words.skip(SUBJECTS);
    match find_verb(after_subject, &[VERBS]).filter(|(verb, place)| {
        place.start == 0 && (*verb == Verb::Complete || after_subject.len() == words.len())
    }) {
        Some((verb, place)) => {
            let change = with_verb(verb, after_subject.from(place.end), clock);
            let doubt = match change.doubt {
                Ambiguity::None
                    if matches!(
                        change.action,
                        Instruction::Delete
                            | Instruction::Complete
                            | Instruction::Skip
                            | Instruction::Resume
                            | Instruction::Unclear
                            | Instruction::Pause { until: None }
                    ) =>
                {
                    Ambiguity::WithTime {
                        verb: after_subject.first().to_owned(),
                    }
                }
                doubt => doubt,
            };
            Some(Change { doubt, ..change })
        }
        None => report(after_subject),
    }
}

/// `the laundry is done`, `watered the plants`.
fn report(words: Words) -> Option<Change> {
    if let Some(subject) = words.before_last(DONE_ENDINGS) {
        return Some(change(Instruction::Complete, subject, Ambiguity::Likely));
    }
    let irregular = IRREGULAR_PASTS
        .iter()
        .find(|(past, _)| *past == words.first());
    let verb = irregular.map(|(_, current)| *current).or_else(|| {
        Some(words.first()).filter(|verb| {
            verb.ends_with("ed") && !verb.ends_with("eed") && verb.len() > "shed".len()
        })
    })?;
    let subject = [utterance::split(verb), words.from(1).0.to_vec()].concat();
    Some(Change {
        action: Instruction::Complete,
        subject,
        doubt: Ambiguity::Likely,
    })
}

/// Reads the words that follow a verb.
fn with_verb(verb: Verb, rest: Words, clock: &Clock) -> Change {
    let sure = |action: Instruction, subject: Words| change(action, subject, Ambiguity::None);
    match verb {
        Verb::Move | Verb::Postpone => moving(verb, rest, clock),
        Verb::Delete => sure(Instruction::Delete, rest),
        Verb::Complete => sure(Instruction::Complete, rest.skip_last(DONE_ENDINGS)),
        Verb::Skip => sure(Instruction::Skip, rest),
        Verb::Resume => sure(Instruction::Resume, rest),
        Verb::Show => sure(Instruction::Unclear, rest),
        Verb::Rename => match rest
            .find(&["to", "as"])
            .filter(|link| link.end < rest.len())
        {
            Some(link) => sure(
                Instruction::Rename(rest.from(link.end).text()),
                rest.before(link.start),
            ),
            None => sure(Instruction::Unclear, rest),
        },
        Verb::Pause => {
            let end = (0..rest.len()).find_map(|index| {
                let words = rest.from(index);
                let until = || {
                    Some(Delay::Until {
                        phrase: Box::new(words.after(&["until", "till"])?.as_time(clock)?),
                        field: Field::Until,
                    })
                };
                Some((
                    index,
                    words
                        .after(&["for"])
                        .and_then(Words::as_duration)
                        .map(Delay::By)
                        .or_else(until)?,
                ))
            });
            let (index, until) = end.unzip();
            sure(
                Instruction::Pause { until },
                rest.before(index.unwrap_or(rest.len())),
            )
        }
    }
}

/// `the vet to friday 10am`, `dentist back an hour`, `the car at 5pm`.
fn moving(verb: Verb, rest: Words, clock: &Clock) -> Change {
    let rest = without_aside(rest);
    let first_split = |read: &dyn Fn(Words) -> Option<Instruction>| {
        (0..rest.len()).find_map(|index| {
            Some((
                read(rest.from(index))?,
                rest.before(index)
                    .skip_last(LATER)
                    .skip_last(EARLIER)
                    .skip_last(EITHER_WAY),
            ))
        })
    };
    let to_time = |words: Words| {
        let time = words.after(DESTINATIONS)?;
        let time = time.after(&["the same time", "same time"]).unwrap_or(time);
        Some(Instruction::MoveTo(time.as_time(clock)?))
    };
    if let Some((action, subject)) =
        first_split(&to_time).or_else(|| first_split(&|words| by_duration(verb, words)))
    {
        return change(action, subject, Ambiguity::None);
    }
    if let Some((action, subject)) = first_split(&|words| {
        Some(Instruction::MoveTo(words.as_time(clock).filter(|_| {
            words.len() > 1 || words.first().parse::<u32>().is_err()
        })?))
    }) {
        // `change the reminder for tomorrow` says which one, and not to when.
        if rest.find(REMINDER_NOUNS).is_none() || !rest.from(subject.len()).starts_with(&["for"]) {
            return change(
                action,
                subject,
                if subject.is(PRONOUNS) {
                    Ambiguity::None
                } else {
                    Ambiguity::MayBeNew
                },
            );
        }
    }
    let usual = Duration::parse(USUAL_SNOOZE)
        .ok()
        .filter(|_| verb == Verb::Postpone);
    change(
        usual.map_or(Instruction::Unclear, |duration| {
            Instruction::MoveBy(duration, Direction::Later)
        }),
        rest,
        Ambiguity::None,
    )
}

/// `back an hour`, `by two days`, `30 minutes earlier`.
fn by_duration(verb: Verb, words: Words) -> Option<Instruction> {
    let directions = [
        (LATER, Direction::Later),
        (EARLIER, Direction::Earlier),
        (EITHER_WAY, Direction::Either),
    ];
    let named = directions.into_iter().find_map(|(phrases, direction)| {
        Some((
            direction,
            words
                .after(phrases)
                .or_else(|| words.before_last(phrases))?,
        ))
    });
    let (direction, length) = named.unwrap_or((Direction::Later, words));
    let is_announced = named.is_some() || verb == Verb::Postpone || length.starts_with(&["by"]);
    let duration = length
        .skip(&["by", "for"])
        .as_duration()
        .filter(|_| is_announced)?;
    Some(Instruction::MoveBy(duration, direction))
}

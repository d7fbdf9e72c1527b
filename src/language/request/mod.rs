//! Reads what a person says in a conversation, as far as that can be done without the store.
//!
//! A request to change something must match one of the [`patterns`] from its first word to its last.
//! The words that name a reminder are accounted for later, when a title is found to have them all.

mod matcher;
mod mention;
mod opening;
mod patterns;
mod utterance;

use jiff::Timestamp;
use matcher::{Matcher, Slots};
pub use mention::Mention;
pub use opening::{Opening, clauses};
use patterns::{Intent, PATTERNS};
pub use utterance::Title;
use utterance::Utterance;

use super::lexicon::Word::{self, *};
use super::{Duration, Phrase, Span};
use crate::time::{Clock, Zone};

/// What a snooze with no time stands for, in minutes.
const USUAL_SNOOZE: u16 = 60;
/// A longer text asks for no change, and the limit keeps the matching quick.
const MAX_COMMAND_WORDS: usize = 80;

/// What an utterance asks for.
pub enum Request {
    Help,
    Thanks,
    Consent(bool),
    Undo,
    /// One of the choices that were offered last, counted from 1.
    Pick(usize),
    /// The zone that the person is in, which is `None` at home.
    Travel(Option<Zone>),
    Ask(Box<Question>),
    /// The changes that the words may ask for, the likeliest first. With none, or none that fits the
    /// store, they may describe a new reminder.
    Change(Vec<Change>),
}

/// A request that only reads.
pub struct Question {
    pub mention: Mention,
    /// Whether it asks what was done, and not what is pending.
    pub is_about_past: bool,
    /// Whether only its question mark makes it a question.
    pub may_be_new: bool,
}

/// One reading of a request to change reminders.
pub struct Change {
    pub instruction: Instruction,
    pub mention: Mention,
    pub form: Form,
    /// Words beside the instruction, which go into the log.
    pub note: Option<String>,
}

/// How plainly a pattern asks for a change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// It is nothing else, even if no reminder fits.
    Plain,
    /// It is a change if a reminder fits, and may otherwise describe a new one.
    Statement,
    /// It only suggests a change, unless it has the word "reminder" or says `it`.
    Hint,
    /// It is a change only in answer to a reminder.
    Reply,
    /// It is a change only with a time, and only to a series.
    DayOff,
    /// The last three are `Plain` if their target has the word "reminder", and otherwise no reading.
    NeedsNoun,
    /// The target must name a title too.
    NeedsName,
    /// The target must name a title too, and a single reminder.
    NeedsOwnNoun,
}

/// What is to be done.
#[derive(Clone)]
pub enum Instruction {
    MoveTo {
        time: Box<Phrase>,
        scope: Scope,
    },
    MoveBy(Duration, Direction),
    /// `is_by_name` is set for the verbs with which words of a title are enough to delete a one-off.
    Delete {
        is_by_name: bool,
    },
    /// `verb` is the one that was used, if a title's own verb must agree with it.
    Complete {
        at: Option<Timestamp>,
        verb: Option<String>,
    },
    Skip,
    Pause(PauseEnd),
    Resume,
    Restore,
    Rename(String),
    Note(String),
    Warn(Duration),
    Nag(Duration),
    StopNagging,
    /// The words do not say what is to change.
    Unclear,
}

/// What a new time is meant for.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Occurrence,
    Series,
    /// Whatever the conversation gave a time last.
    Correction,
    /// The reminder that has just rung.
    Answer,
    /// The time came with no other word, and means something only as an answer.
    Alone,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Later,
    /// Later, for the reminder that has just rung.
    Again,
    Earlier,
    Either,
}

#[derive(Clone)]
pub enum PauseEnd {
    /// The days of the mention, or else no end.
    Open,
    At(Box<Phrase>),
    After(Duration),
    Days(Box<Span>),
}

impl Request {
    pub fn parse(text: &str, clock: &Clock) -> Self {
        let utterance = Utterance::new(text);
        let count = utterance.count();
        let start = utterance.skip(&[Filler, Polite, Wish], 0);
        let is_all = |word: Word| {
            (0..=start).any(|from| {
                utterance
                    .ends_of(word, from)
                    .any(|end| utterance.skip(&[Filler], end) == count)
            })
        };
        let is_undo = utterance
            .ends_of(Undo, utterance.skip(&[Hesitation], start))
            .any(|end| end == count);
        let is_polite = utterance.find(&[Polite, Wish], 0..start).is_some();
        let has_question_mark = text.contains('?') && !is_polite;
        match (utterance.text(start..count).parse(), has_question_mark) {
            (Ok(number @ 1..=9), false) => return Self::Pick(number),
            (_, false) if is_undo || is_all(Undo) => return Self::Undo,
            (_, false) if is_all(Yes) || is_all(No) => return Self::Consent(is_all(Yes)),
            _ if is_all(Thanks) => return Self::Thanks,
            _ if is_all(Greeting) || (start == count && !is_all(Finish)) => return Self::Help,
            _ => {}
        }
        if let Some(question) = question(&utterance, has_question_mark, text, clock) {
            return Self::Ask(Box::new(question));
        }
        if has_question_mark || count > MAX_COMMAND_WORDS {
            return Self::Change(Vec::new());
        }
        changes(&utterance, clock)
    }
}

/// Reads `what do I have tomorrow?`, `show my reminders`, `agenda for friday` or `rent paid?`.
fn question(
    utterance: &Utterance,
    has_question_mark: bool,
    text: &str,
    clock: &Clock,
) -> Option<Question> {
    let count = utterance.count().min(MAX_COMMAND_WORDS);
    let lead = utterance.skip(&[Filler, Polite, Wish], 0);
    let read = |start: usize| {
        Mention::read(
            utterance,
            start.min(count)..count,
            &[Asking, Filler, Negation],
            clock,
        )
    };
    let opening = (0..=lead).find_map(|start| utterance.after(&[Asks, AsksAboutPast], start));
    let has_noun = utterance.find(&[Noun, PluralNoun], 0..count).is_some();
    let (mention, may_be_new) = match (
        opening,
        utterance
            .after(&[Show], lead)
            .filter(|&end| Some(end) >= utterance.after(&[Remove, Drop], lead)),
        utterance.after(&[Agenda], lead),
    ) {
        (Some(end), ..) => (read(end), false),
        (_, Some(end), _)
            if has_noun
                && Opening::of(text, clock).speaks_of_a_reminder
                && utterance.find(&[Off], end..count).is_none() =>
        {
            (read(end), false)
        }
        (.., Some(end))
            if !read(end).has_name() || utterance.after(&[PluralNoun], end - 1).is_some() =>
        {
            (read(lead), false)
        }
        _ if has_question_mark && !Opening::of(text, clock).asks_for_new => (read(lead), true),
        _ => return None,
    };
    let asks_if_done = (0..count).any(|index| {
        utterance.after(&[Done, Finish, Took], index).is_some()
            && (may_be_new || index + 2 >= count)
    });
    let is_past =
        (0..=lead).any(|start| utterance.after(&[AsksAboutPast], start).is_some()) && !has_noun;
    Some(Question {
        is_about_past: (is_past || asks_if_done) && !mention.is_overdue,
        mention,
        may_be_new,
    })
}

fn changes(utterance: &Utterance, clock: &Clock) -> Request {
    let matcher = Matcher::new(utterance, clock);
    let lead = utterance.skip(&[Filler, Polite, Wish], 0);
    // A command may follow its reason, as in `the picnic is off, so cancel it`.
    let after_reasons = (lead + 2..utterance.count())
        .filter(|&index| utterance.follows_mark(index, ",.;"))
        .filter_map(|index| utterance.after(&[Therefore], index))
        .map(|start| utterance.skip(&[Filler, Polite], start));
    let openings = std::iter::successors(Some(0), |&start| {
        utterance.after(&[Filler, Polite, Wish], start)
    });
    let mut starts: Vec<usize> = openings.collect();
    starts.reverse();
    starts.extend(after_reasons);

    let mut changes = Vec::new();
    for start in starts {
        for &(intent, form, items) in PATTERNS {
            for slots in matcher.matches(items, start) {
                if intent == Intent::Travel {
                    return Request::Travel(slots.place);
                }
                let mut change = change(utterance, intent, form, slots, clock);
                if let Some(change) = &mut change {
                    // `I need to cancel the vet` is a thing to do, and `it` in a reason is not ours.
                    let is_wish = utterance.find(&[Wish], 0..start.min(lead)).is_some()
                        && !change.mention.has_noun;
                    if is_wish {
                        change.form = Form::Hint;
                    }
                }
                changes.extend(change.filter(|change| start <= lead || !change.mention.is_bare()));
            }
        }
    }
    Request::Change(changes)
}

/// Builds the reading that one match gives, unless its target does not suit its pattern.
fn change(
    utterance: &Utterance,
    intent: Intent,
    form: Form,
    slots: Slots,
    clock: &Clock,
) -> Option<Change> {
    let mut mention = Mention::read(utterance, slots.target.clone(), &[], clock);
    let is_definite = utterance.find(&[Definite], slots.target.clone()).is_some();
    let is_existing = mention.has_noun
        && (is_definite || !Opening::of(utterance.text_from(0), clock).asks_for_new);
    let form = match form {
        Form::NeedsNoun => is_existing.then_some(Form::Plain)?,
        Form::NeedsName => (is_existing
            && mention.has_name()
            && !Opening::of(utterance.text_from(0), clock).asks_for_new)
            .then_some(Form::Plain)?,
        Form::NeedsOwnNoun => {
            let has_noun = utterance
                .find(&[Noun, Alarm], slots.target.clone())
                .is_some();
            (has_noun
                && utterance.after(&[Definite], slots.target.start).is_some()
                && mention.has_name())
            .then_some(Form::Plain)?
        }
        Form::DayOff => mention
            .span()
            .filter(|_| mention.has_name())
            .map(|_| form)?,
        form => form,
    };
    let text = || {
        if slots.text.end == utterance.count() {
            utterance.text_from(slots.text.start)
        } else {
            utterance.text(slots.text.clone())
        }
    };
    let move_to = |scope| {
        Some(Instruction::MoveTo {
            time: Box::new(slots.time.clone()?),
            scope,
        })
    };
    let move_by = |direction| {
        Some(Instruction::MoveBy(
            slots
                .length
                .clone()
                .or(Duration::of_minutes(USUAL_SNOOZE))?,
            direction,
        ))
    };
    let is_always = utterance.find(&[Always], 0..utterance.count()).is_some();
    let verb = || {
        (0..slots.target.start)
            .rev()
            .find(|&index| utterance.after(&[Took], index).is_some())
            .map(|index| utterance.text(index..index + 1).to_owned())
    };
    let at = || slots.time.as_ref()?.latest_past(clock);
    let instruction = match intent {
        Intent::MoveTo if mention.is_series => move_to(Scope::Series)?,
        Intent::MoveTo => move_to(Scope::Occurrence)?,
        Intent::MoveAlways => move_to(Scope::Series)?,
        Intent::Correct if is_always => move_to(Scope::Series)?,
        Intent::Correct => move_to(Scope::Correction)?,
        Intent::TimeAlone => move_to(Scope::Alone)?,
        Intent::AskAgain => move_to(Scope::Answer).or_else(|| move_by(Direction::Again))?,
        Intent::PutOff => move_by(Direction::Later)?,
        Intent::BringForward => move_by(Direction::Earlier)?,
        Intent::MoveEitherWay => move_by(Direction::Either)?,
        // A bare `stop` answers a nag, and must not end its series.
        Intent::Delete if slots.target.is_empty() => Instruction::StopNagging,
        Intent::Delete | Intent::DeleteByName => Instruction::Delete {
            is_by_name: intent == Intent::DeleteByName,
        },
        Intent::Complete => Instruction::Complete {
            at: at(),
            verb: None,
        },
        Intent::CompleteByVerb => Instruction::Complete {
            at: at(),
            verb: verb(),
        },
        Intent::SkipDays => Instruction::Skip,
        Intent::PauseUntil => Instruction::Pause(match (&slots.time, &slots.length) {
            (Some(time), _) => PauseEnd::At(Box::new(time.clone())),
            (_, Some(length)) => PauseEnd::After(length.clone()),
            _ => PauseEnd::Open,
        }),
        Intent::PauseAll => {
            mention.is_plural = true;
            Instruction::Pause(PauseEnd::Days(Box::new(slots.days.clone()?)))
        }
        Intent::Unpause => Instruction::Resume,
        Intent::Undelete => Instruction::Restore,
        Intent::Retitle => Instruction::Rename(text().trim_matches(['"', '“', '”']).to_owned()),
        Intent::Note => Instruction::Note(text().to_owned()),
        Intent::HeadsUp => {
            Instruction::Warn(slots.length.clone().filter(|_| mention.span().is_none())?)
        }
        Intent::Nag => Instruction::Nag(slots.length.clone().filter(|_| mention.span().is_none())?),
        Intent::Hush => Instruction::StopNagging,
        Intent::Unclear | Intent::Travel => Instruction::Unclear,
    };
    mention.has_noun |= utterance
        .find(&[StopReminding, List], 0..utterance.count())
        .is_some()
        && form == Form::Plain;
    let note = (form == Form::Reply).then(|| text().to_owned());
    Some(Change {
        instruction,
        mention,
        form,
        note,
    })
}

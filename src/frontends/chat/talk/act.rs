//! Decides what a sentence is about, and offers choices if that is in doubt.

use jiff::{SignedDuration, Timestamp};

use super::intent::{self, Ambiguity, Change, Direction, Instruction, Intent};
use super::memory::{Choice, Last, Memory, Offer, Reading};
use super::mention::Mention;
use super::said::{Kind, Said};
use super::{effects, questions, words};
use crate::commands::naming::stems;
use crate::commands::{Changes, Context, check_length};
use crate::language::{MAX_SENTENCE_CHARS, Phrase};
use crate::model;
use crate::model::{Tickler, TicklerId};
use crate::render::Reply;
use crate::time::Clock;
use crate::util::error::{Field, Result, WithField};
use crate::util::warning::Warning;

/// More choices than this are of no help.
const MAX_CHOICES: usize = 6;

/// A time that is said within this long after a reminder has come is meant for it.
const JUST_NOW: SignedDuration = SignedDuration::from_mins(10);

/// The times that are offered for a reminder which was given none.
const OFFERED_TIMES: [(&str, &str); 3] = [
    ("In an hour", "in an hour"),
    ("Tomorrow", "tomorrow morning"),
    ("Next week", "next week"),
];

/// Something that a person has said.
#[derive(Clone)]
pub struct Say<'a> {
    pub sentence: &'a str,
    /// What tells this conversation from the others.
    pub chat: &'a str,
    /// The id of a tickler that the sentence makes. The same sentence, read twice, then makes one.
    pub new_id: TicklerId,
    /// What a new tickler gets beside what the sentence says.
    pub changes: Changes,
    pub shown: Option<Shown>,
}

/// A reminder that the person has before them, and may mean by `it`.
#[derive(Clone)]
pub struct Shown {
    pub id: TicklerId,
    /// When it was sent. The message that is being replied to counts as the latest of all.
    pub at: Timestamp,
}

impl<'a> Say<'a> {
    /// Makes the request of a chat that shows no reminders.
    pub fn new(sentence: &'a str, chat: &'a str) -> Self {
        Self {
            sentence,
            chat,
            new_id: TicklerId::random(),
            changes: Changes::default(),
            shown: None,
        }
    }
}

/// Whether a sentence asks for a new reminder, whatever the store holds.
pub fn is_new_reminder(sentence: &str, clock: &Clock) -> bool {
    matches!(intent::read(sentence, clock), Intent::New)
}

/// Whether a sentence asks for a change to `it`, and names no other tickler.
pub fn is_about_it(sentence: &str, clock: &Clock) -> bool {
    match intent::read(sentence, clock) {
        Intent::Change(change) => {
            !matches!(change.action, Instruction::Unclear)
                && !Mention::read(&change.subject, &[], clock).has_words()
        }
        intent => matches!(intent, Intent::Correct(_)),
    }
}

/// Does what a sentence asks for, or says why not.
pub fn say(context: &Context, request: &Say) -> Result<Reply<Said>> {
    Turn::new(context, request)?.take(None)
}

/// Like [`say`], for a sentence that is known to describe a new reminder.
pub fn add(context: &Context, request: &Say) -> Result<Reply<Said>> {
    Turn::new(context, request)?.take(Some(&Reading::New))
}

/// Takes a choice, counted from 1, of the offer that has this id, or else of the chat's latest.
pub fn choose(
    context: &Context,
    request: &Say,
    offer: Option<&str>,
    number: usize,
) -> Result<Reply<Said>> {
    let memory = Memory::load(&context.store);
    let offer = memory.offer(request.chat, offer, context.clock.now);
    let Some((offer, choice)) =
        offer.and_then(|offer| Some((offer, offer.choices.get(number.checked_sub(1)?)?)))
    else {
        return Ok(answer(context, Kind::NotFound, words::NO_OFFER));
    };
    let request = Say {
        sentence: &choice.sentence,
        ..request.clone()
    };
    // "Tomorrow" counts from when it was said, but for the times that were offered.
    let is_offered_time = OFFERED_TIMES
        .iter()
        .any(|(label, _)| *label == choice.label);
    let then = if is_offered_time {
        context.clone()
    } else {
        context.at(offer.said_at)
    };
    let reply = Turn {
        when_said: &then,
        ..Turn::new(context, &request)?
    }
    .take(Some(&choice.reading))?;
    Memory::update(&context.store, |memory| memory.close_offer(&offer.id));
    Ok(reply)
}

/// Makes an answer that has changed nothing.
pub(super) fn answer(context: &Context, kind: Kind, text: impl Into<String>) -> Reply<Said> {
    Said::from_reply(
        Reply::new(&context.clock, (), Vec::new()),
        kind,
        text.into(),
    )
}

/// One sentence, and the store as it was when the sentence came.
struct Turn<'a> {
    context: &'a Context,
    when_said: &'a Context,
    request: &'a Say<'a>,
    pending: Vec<Tickler>,
    warnings: Vec<Warning>,
}

impl<'a> Turn<'a> {
    fn new(context: &'a Context, request: &'a Say) -> Result<Self> {
        check_length(request.sentence, MAX_SENTENCE_CHARS).with_field(Field::Sentence)?;
        let snapshot = context.store.read(&context.clock)?;
        let warnings = context.warnings(&snapshot);
        let mut pending: Vec<Tickler> = snapshot
            .document
            .ticklers
            .into_iter()
            .filter(Tickler::is_pending)
            .collect();
        model::sort(&mut pending);
        Ok(Self {
            context,
            when_said: context,
            request,
            pending,
            warnings,
        })
    }

    fn take(self, reading: Option<&Reading>) -> Result<Reply<Said>> {
        let context = self.context;
        let pending: Vec<&Tickler> = self.pending.iter().collect();
        let mut reply = match (
            intent::read(self.request.sentence, &self.when_said.clock),
            reading,
        ) {
            (_, Some(Reading::New)) | (Intent::New, _) => self.add()?,
            (Intent::Change(change), Some(Reading::About(ids))) => {
                let chosen: Vec<&Tickler> = pending
                    .iter()
                    .copied()
                    .filter(|tickler| ids.contains(&tickler.id))
                    .collect();
                if chosen.is_empty() {
                    answer(context, Kind::NotFound, words::NO_OFFER)
                } else {
                    self.apply(
                        &change,
                        &Mention::read(&change.subject, &pending, &self.when_said.clock),
                        &chosen,
                    )?
                }
            }
            (Intent::Change(change), None) => self.change(&change, &pending)?,
            (Intent::Chatter, _) => answer(context, Kind::Help, words::HELP),
            (Intent::Undo, _) => effects::undo(context)?,
            (Intent::Pick(number), _) => return choose(context, self.request, None, number),
            (Intent::Time(time), _) => match self
                .it()
                .filter(|(tickler, _)| tickler.timing.is_undated() || self.has_just_come(tickler))
            {
                Some((tickler, is_whole)) => self.move_to(tickler, &time, is_whole)?,
                None => answer(context, Kind::InDoubt, words::ONLY_A_TIME),
            },
            (Intent::Correct(time), _) => match self
                .last()
                .filter(|_| !self.is_reply())
                .or_else(|| self.it())
            {
                Some((tickler, is_whole)) => self.move_to(tickler, &time, is_whole)?,
                None => answer(context, Kind::NotFound, words::NOTHING_TO_CORRECT),
            },
            (Intent::LookBack, _) => questions::look_back(context)?,
            (Intent::Ask(subject), _) => questions::answer(context, &subject, &pending)?,
            (Intent::MayAsk, _) => self.offer(
                answer(context, Kind::InDoubt, words::MAY_ASK),
                vec![self.as_new()],
            ),
        };
        // A store that cannot be read whole must not pass for one that has no such reminder.
        if reply.warnings.is_empty() {
            reply.warnings = self.warnings;
        }
        Ok(reply)
    }

    fn is_reply(&self) -> bool {
        self.request
            .shown
            .as_ref()
            .is_some_and(|shown| shown.at == Timestamp::MAX)
    }

    /// Whether the person is replying to `tickler`, or has only just been sent it.
    fn has_just_come(&self, tickler: &Tickler) -> bool {
        self.request.shown.as_ref().is_some_and(|shown| {
            shown.id == tickler.id && self.when_said.clock.since(shown.at) < JUST_NOW
        })
    }

    fn find(&self, id: &TicklerId) -> Option<&Tickler> {
        self.pending.iter().find(|tickler| tickler.id == *id)
    }

    /// Returns what this chat made or moved last, and whether that was about all of a series.
    fn last(&self) -> Option<(&Tickler, bool)> {
        let last = Memory::load(&self.context.store)
            .last
            .remove(self.request.chat)?;
        Some((self.find(&last.id)?, last.is_whole))
    }

    /// Like [`Self::last`], unless a reminder has come since.
    fn it(&self) -> Option<(&Tickler, bool)> {
        let said_at = Memory::load(&self.context.store)
            .last
            .remove(self.request.chat)
            .map(|last| last.at);
        match self
            .request
            .shown
            .as_ref()
            .filter(|shown| Some(shown.at) > said_at)
        {
            Some(shown) => Some((self.find(&shown.id)?, false)),
            None => self.last(),
        }
    }

    fn remember(&self, reply: &Reply, is_whole: bool) {
        if let Some(tickler) = reply.ticklers.iter().find(|tickler| tickler.is_pending()) {
            let last = Last {
                id: tickler.id.clone(),
                at: self.context.clock.now,
                is_whole,
            };
            Memory::update(&self.context.store, |memory| {
                memory.set_last(self.request.chat, last)
            });
        }
    }

    fn add(&self) -> Result<Reply<Said>> {
        let reply = effects::add(self.when_said, self.request)?;
        self.remember(&reply, true);
        let undated = reply
            .ticklers
            .first()
            .filter(|tickler| tickler.timing.is_undated() && tickler.open_wait().is_none());
        let time = |(label, time): (&str, &str)| {
            Some(Choice {
                label: label.to_owned(),
                sentence: format!("move it to {time}"),
                reading: Reading::About(vec![undated?.id.clone()]),
            })
        };
        let choices = OFFERED_TIMES.into_iter().filter_map(time).collect();
        Ok(self.offer(reply, choices))
    }

    fn move_to(&self, tickler: &Tickler, time: &Phrase, is_whole: bool) -> Result<Reply<Said>> {
        let is_whole = is_whole || time.repeats();
        let reply = effects::move_to(self.when_said, tickler, time.clone(), is_whole)?;
        self.remember(&reply, is_whole);
        Ok(reply)
    }

    /// Carries out a command if there is no doubt about it.
    fn change(&self, change: &Change, pending: &[&Tickler]) -> Result<Reply<Said>> {
        let clock = &self.context.clock;
        let mention = Mention::read(&change.subject, pending, clock);
        let may_be_new = match &change.doubt {
            Ambiguity::None => false,
            Ambiguity::WithTime { .. } => mention.span.is_some() && mention.has_words(),
            Ambiguity::MayBeNew | Ambiguity::Likely => true,
        };
        let named = mention.by_words(pending);
        // `got the milk` may well speak of `buy milk`, and a thing to do is seldom put in the past.
        let is_report = matches!(change.action, Instruction::Complete)
            && change.doubt == Ambiguity::Likely
            && mention.span.is_none();
        if is_report && named.is_empty() && !mention.near_misses(pending).is_empty() {
            return Ok(self.none_fits(change, &mention, true, pending));
        }
        // `nag me about it every hour` has no words, and is no new reminder.
        let may_be_new = may_be_new
            && !(mention.is_pronoun
                && matches!(
                    change.action,
                    Instruction::Note(_) | Instruction::Warn(_) | Instruction::Nag(_)
                ));
        if may_be_new && (named.is_empty() || !mention.has_words()) {
            return self.add();
        }
        if matches!(change.action, Instruction::Unclear)
            && !named.is_empty()
            && change.doubt == Ambiguity::None
        {
            return Ok(answer(self.context, Kind::InDoubt, words::UNCLEAR));
        }
        let is_bare = !mention.has_words() && mention.span.is_none() && !mention.is_all;
        let mut fitting = mention.fitting(pending, clock);
        match &change.action {
            // `done` and `skip` alone are about what is due.
            Instruction::Complete | Instruction::Skip
                if is_bare && !self.is_reply() && !mention.is_pronoun =>
            {
                fitting.retain(|tickler| tickler.is_overdue(clock.now))
            }
            Instruction::Resume if is_bare => {
                fitting.retain(|tickler| tickler.timing.is_paused(clock.now))
            }
            _ if is_bare => fitting = self.it().map(|(tickler, _)| tickler).into_iter().collect(),
            _ => {}
        }
        if fitting.is_empty() {
            return Ok(self.none_fits(change, &mention, may_be_new, pending));
        }
        if matches!(change.action, Instruction::Unclear) {
            return Ok(self.offer(
                answer(self.context, Kind::InDoubt, words::UNCLEAR),
                vec![self.as_new()],
            ));
        }
        let is_also_new = reads_as_new(change, &mention, &fitting, clock);
        let is_harmless = matches!(
            change.action,
            Instruction::Pause { .. } | Instruction::Resume
        ) && (mention.is_all || is_bare);
        if !is_also_new && (fitting.len() == 1 || is_harmless) {
            return self.apply(change, &mention, &fitting);
        }
        let mut choices = self.choices(&change.action, mention.span.is_some(), &fitting);
        choices.extend(is_also_new.then(|| self.as_new()));
        Ok(self.offer(answer(self.context, Kind::InDoubt, words::WHICH), choices))
    }

    /// Says that nothing fits, and offers what comes nearest.
    fn none_fits(
        &self,
        change: &Change,
        mention: &Mention,
        may_be_new: bool,
        pending: &[&Tickler],
    ) -> Reply<Said> {
        let text = words::none_found(
            mention.has_words().then_some(&mention.words),
            mention.span.is_some(),
        );
        let mut near = mention.near_misses(pending);
        near.truncate(if matches!(change.action, Instruction::Unclear) {
            0
        } else {
            MAX_CHOICES / 2
        });
        let mut choices: Vec<Choice> = near
            .into_iter()
            .map(|tickler| {
                self.about(
                    words::choice(&change.action, tickler, &self.context.clock),
                    &[tickler],
                )
            })
            .collect();
        choices.extend(mention.has_words().then(|| self.as_new()));
        self.offer(
            answer(
                self.context,
                if may_be_new {
                    Kind::InDoubt
                } else {
                    Kind::NotFound
                },
                text + " Nothing was changed.",
            ),
            choices,
        )
    }

    fn choices(&self, action: &Instruction, has_time: bool, fitting: &[&Tickler]) -> Vec<Choice> {
        let one = |&tickler: &&Tickler| {
            let is_one_day =
                matches!(action, Instruction::Delete) && has_time && tickler.series().is_some();
            self.about(
                words::choice(
                    if is_one_day {
                        &Instruction::Skip
                    } else {
                        action
                    },
                    tickler,
                    &self.context.clock,
                ),
                &[tickler],
            )
        };
        let mut choices: Vec<Choice> = fitting.iter().take(MAX_CHOICES).map(one).collect();
        if fitting.len() > 1
            && matches!(
                action,
                Instruction::Delete
                    | Instruction::Complete
                    | Instruction::Pause { .. }
                    | Instruction::Resume
                    | Instruction::MoveTo(_)
                    | Instruction::MoveBy(..)
            )
        {
            choices.push(self.about(
                format!("{} all {}", words::verb(action), fitting.len()),
                fitting,
            ));
        }
        choices
    }

    fn about(&self, label: String, ticklers: &[&Tickler]) -> Choice {
        Choice {
            label,
            sentence: self.request.sentence.to_owned(),
            reading: Reading::About(ticklers.iter().map(|tickler| tickler.id.clone()).collect()),
        }
    }

    fn as_new(&self) -> Choice {
        Choice {
            label: words::AS_NEW.to_owned(),
            sentence: self.request.sentence.to_owned(),
            reading: Reading::New,
        }
    }

    fn offer(&self, mut reply: Reply<Said>, choices: Vec<Choice>) -> Reply<Said> {
        if !choices.is_empty() {
            let offer = Offer {
                id: TicklerId::random().short().to_owned(),
                chat: self.request.chat.to_owned(),
                said_at: self.when_said.clock.now,
                choices,
            };
            Memory::update(&self.context.store, |memory| {
                memory.add_offer(offer.clone())
            });
            reply.result.offer = Some(offer);
        }
        reply
    }

    /// Carries out a command on ticklers that are known to be meant.
    fn apply(
        &self,
        change: &Change,
        mention: &Mention,
        ticklers: &[&Tickler],
    ) -> Result<Reply<Said>> {
        let reply = match (&change.action, ticklers) {
            (Instruction::MoveTo(time), [only]) => return self.move_to(only, time, false),
            (Instruction::MoveBy(duration, Direction::Either), _) => {
                let way = |label: &str, word: &str| Choice {
                    sentence: format!("move it {} {word}", duration.as_typed()),
                    ..self.about(label.to_owned(), ticklers)
                };
                return Ok(self.offer(
                    answer(self.context, Kind::InDoubt, words::WHICH),
                    vec![way("Earlier", "earlier"), way("Later", "later")],
                ));
            }
            (action, _) => effects::apply(self.when_said, action, mention, ticklers)?,
        };
        if matches!(
            change.action,
            Instruction::MoveBy(..) | Instruction::Rename(_)
        ) {
            self.remember(&reply, false);
        }
        Ok(reply)
    }
}

/// Whether a command that fits some ticklers reads just as well as a thing to do.
fn reads_as_new(change: &Change, mention: &Mention, fitting: &[&Tickler], clock: &Clock) -> bool {
    let is_ahead = mention
        .span
        .as_ref()
        .is_some_and(|span| span.start.date() > clock.today());
    match (&change.doubt, &change.action) {
        (Ambiguity::MayBeNew, Instruction::Skip) => true,
        (Ambiguity::None, _) | (_, Instruction::Skip) => false,
        (_, Instruction::Delete)
            if mention.span.is_some()
                && fitting.iter().all(|tickler| tickler.series().is_some()) =>
        {
            false
        }
        _ if !mention.has_words() => false,
        (Ambiguity::MayBeNew, _) => true,
        (Ambiguity::Likely, _) => is_ahead,
        (Ambiguity::WithTime { verb }, Instruction::Complete) => {
            is_ahead || (["complete", "mark"].contains(&verb.as_str()) && has_verb(verb, fitting))
        }
        (Ambiguity::WithTime { verb }, _) => mention.span.is_some() || has_verb(verb, fitting),
    }
}

/// Whether a title has the verb itself, as `cancel netflix` does.
fn has_verb(verb: &str, ticklers: &[&Tickler]) -> bool {
    ticklers.iter().any(|tickler| {
        stems(verb)
            .iter()
            .all(|verb| stems(&tickler.content.title).contains(verb))
    })
}

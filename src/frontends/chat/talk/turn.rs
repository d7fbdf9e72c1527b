//! One turn of a conversation: what was said, what the chat remembers, and the answer.

use std::cell::OnceCell;

use jiff::{SignedDuration, Timestamp};

use super::binding::Candidates;
use super::decision::{Act, Decision, Order};
use super::memory::{Choice, Last, Memory, Offer, Plan};
use super::said::{Kind, Said};
use super::{effects, moves, questions, travel, words};
use crate::commands::{self, Changes, Context, check_length};
use crate::language::{Change, Instruction, MAX_SENTENCE_CHARS, Opening, Phrase, Request};
use crate::model::{self, Tickler, TicklerId};
use crate::render::Reply;
use crate::render::chat::MAX_LISTED;
use crate::time::Clock;
use crate::util::error::{Field, Result, WithField, inline_hints};
use crate::util::notice::Notice;
use crate::util::warning::Warning;

/// A time that is said within this long after a reminder has come is meant for it.
const JUST_NOW: SignedDuration = SignedDuration::from_mins(10);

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
    /// The question that a number answers, where it may not be the latest.
    pub question: Option<&'a str>,
    /// Whether the words come from somebody who may answer a run.
    pub may_answer_runs: bool,
    /// The message whose photo or file a new tickler is about.
    pub attachment: Option<u32>,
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
            question: None,
            may_answer_runs: false,
            attachment: None,
        }
    }
}

/// Whether a sentence asks for a new reminder, whatever the store holds.
pub fn is_new_reminder(sentence: &str, clock: &Clock) -> bool {
    matches!(Request::parse(sentence, clock), Request::Change(changes) if changes.is_empty())
        && !Opening::of(sentence, clock).speaks_of_a_reminder
}

/// Does what a sentence asks for, or says why not.
pub fn say(context: &Context, request: &Say) -> Result<Reply<Said>> {
    let parsed = Request::parse(checked_sentence(request)?, &context.clock.for_chat());
    let memory = Memory::load(&context.store);
    let open = memory
        .open_offer(request.chat, None, context.clock.now)
        .filter(|offer| offer.is_question)
        .cloned();
    match (&parsed, &open) {
        (&Request::Pick(number), _) => return take_choice(context, request, memory, number),
        (Request::Consent(true), Some(offer)) if offer.has_one_change() => {
            return take_choice(context, request, memory, 1);
        }
        _ => {}
    }
    let turn = Turn::new(context, request, memory)?;
    match (&parsed, &open) {
        (Request::Thanks | Request::Help, _) => {}
        (Request::Consent(false), Some(offer)) => {
            Memory::update(&context.store, |memory| memory.remove_offer(&offer.id));
        }
        _ => turn.close_offers(),
    }
    let reply = match parsed {
        Request::Help | Request::Pick(_) => turn.answer(Kind::Help, words::HELP),
        Request::Thanks => turn.answer(Kind::Acknowledged, words::WELCOME),
        Request::Consent(false) if open.is_some() => {
            turn.answer(Kind::Acknowledged, words::NOTHING_CHANGED.trim())
        }
        Request::Consent(_) => match turn.answer_to_a_run(
            request.sentence,
            &Opening::of(request.sentence, turn.clock()),
        ) {
            Some(decision) => turn.carry_out(decision)?,
            None => turn.answer(Kind::NotFound, words::NO_OFFER),
        },
        Request::Undo => effects::undo(&turn.context)?,
        Request::Travel(zone) => travel::set_zone(&turn, zone)?,
        Request::Ask(question) => questions::answer(&turn, &question)?,
        Request::Change(changes) => turn.carry_out(turn.decide(request.sentence, &changes))?,
    };
    Ok(turn.with_warnings(reply))
}

/// Like [`say`], for a sentence that is known to describe a new reminder.
pub fn add(context: &Context, request: &Say) -> Result<Reply<Said>> {
    checked_sentence(request)?;
    let turn = Turn::new(context, request, Memory::load(&context.store))?;
    turn.close_offers();
    Ok(turn.with_warnings(turn.add(request.sentence, request.new_id.clone())?))
}

/// Takes a choice, counted from 1, of the chat's open question.
pub fn choose(context: &Context, request: &Say, number: usize) -> Result<Reply<Said>> {
    checked_sentence(request)?;
    take_choice(context, request, Memory::load(&context.store), number)
}

fn checked_sentence<'a>(request: &Say<'a>) -> Result<&'a str> {
    check_length(request.sentence, MAX_SENTENCE_CHARS).with_field(Field::Sentence)?;
    Ok(request.sentence)
}

fn take_choice(
    context: &Context,
    request: &Say,
    memory: Memory,
    number: usize,
) -> Result<Reply<Said>> {
    let offer = memory
        .open_offer(request.chat, request.question, context.clock.now)
        .cloned();
    let Some((offer, choice)) = offer
        .as_ref()
        .and_then(|offer| Some((offer, offer.choices.get(number.checked_sub(1)?)?)))
    else {
        return Ok(Turn::new(context, request, memory)?.answer(Kind::NotFound, words::NO_OFFER));
    };
    // "Tomorrow" counts from when it was said.
    let said_at = if matches!(choice.plan, Plan::Add(_) | Plan::Change { .. }) {
        offer.said_at
    } else {
        context.clock.now
    };
    let turn = Turn::new(&context.at(said_at), request, memory)?;
    // The offer is removed first, so that only one of two simultaneous presses acts.
    if !Memory::update(&context.store, |memory| memory.remove_offer(&offer.id)) {
        return Ok(turn.answer(Kind::NotFound, words::NO_OFFER));
    }
    let reply = turn.follow(&choice.plan).inspect_err(|_| {
        Memory::update(&context.store, |memory| memory.add_offer(offer.clone()))
    })?;
    Ok(turn.with_warnings(reply))
}

/// One sentence, and the store as it was when the sentence came.
pub(super) struct Turn<'a> {
    /// Its clock is in the zone where the person is.
    pub context: Context,
    pub request: &'a Say<'a>,
    pub pending: Vec<Tickler>,
    pub finished: Vec<Tickler>,
    deleted: OnceCell<Vec<Tickler>>,
    memory: Memory,
    warnings: Vec<Warning>,
}

impl<'a> Turn<'a> {
    fn new(context: &Context, request: &'a Say, memory: Memory) -> Result<Self> {
        let context = context.for_chat();
        let snapshot = context.store.read(&context.clock)?;
        let warnings = context.warnings(&snapshot);
        let mut pending = snapshot.document.ticklers;
        let finished = pending
            .extract_if(.., |tickler| !tickler.is_pending())
            .collect();
        model::sort(&mut pending);
        Ok(Self {
            memory,
            context,
            request,
            pending,
            finished,
            deleted: OnceCell::new(),
            warnings,
        })
    }

    pub fn clock(&self) -> &Clock {
        &self.context.clock
    }

    pub fn candidates(&self) -> Candidates<'_> {
        let listed = self
            .memory
            .last
            .get(self.request.chat)
            .map_or(&[][..], |last| &last.listed);
        Candidates {
            ticklers: &self.pending,
            listed,
            clock: self.clock(),
        }
    }

    /// Returns the ticklers in the bin. One that cannot be read has none to offer.
    pub fn deleted(&self) -> Candidates<'_> {
        let ticklers = self
            .deleted
            .get_or_init(|| commands::deleted_ticklers(&self.context).unwrap_or_default());
        Candidates {
            ticklers,
            listed: &[],
            clock: self.clock(),
        }
    }

    /// Makes an answer that has changed nothing.
    pub fn answer(&self, kind: Kind, text: impl Into<String>) -> Reply<Said> {
        Said::from_reply(Reply::new(self.clock(), (), Vec::new()), kind, text.into())
    }

    /// A store that cannot be read whole must not pass for one that has no such reminder.
    fn with_warnings(&self, mut reply: Reply<Said>) -> Reply<Said> {
        if reply.warnings.is_empty() {
            reply.warnings.clone_from(&self.warnings);
        }
        reply
    }

    fn carry_out(&self, decision: Decision) -> Result<Reply<Said>> {
        match decision {
            Decision::Certain(acts) => {
                let ids = std::iter::successors(Some(self.request.new_id.clone()), |id| {
                    Some(TicklerId::derived(&format!("after {id}")))
                });
                self.in_one_change(acts.iter().zip(ids), |(act, id)| match act {
                    Act::Add(sentence) => self.add(sentence, id),
                    Act::Change(order) => effects::apply(self, order),
                })
            }
            Decision::Ambiguous(text, choices) => {
                Ok(self.offer(self.answer(Kind::InDoubt, text), choices))
            }
            Decision::NotUnderstood(kind, text, choices) => {
                Ok(self.offer(self.answer(kind, text), choices))
            }
        }
    }

    /// Does `act` for each item, so that one undo takes them all back. If one fails after another has
    /// been done, the answer says so.
    pub fn in_one_change<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        act: impl Fn(T) -> Result<Reply<Said>>,
    ) -> Result<Reply<Said>> {
        let mut items = items.into_iter();
        let Some(first) = items.next() else {
            return Ok(self.answer(Kind::NotFound, words::NO_OFFER));
        };
        let mut whole = act(first)?;
        let mut changes = Vec::from_iter(whole.change.clone());
        for item in items {
            match act(item) {
                Ok(reply) => {
                    changes.extend(reply.change.clone());
                    whole.result.text = format!("{}\n{}", whole.result.text, reply.result.text);
                    whole.result.offer = reply.result.offer.or(whole.result.offer);
                    whole.result.has_added |= reply.result.has_added;
                    whole.has_changed |= reply.has_changed;
                    whole.total += reply.total;
                    whole.ticklers.extend(reply.ticklers);
                    whole.notices.extend(reply.notices);
                }
                Err(error) => whole.notices.push(Notice::new(format!(
                    "One part was not done: {}.",
                    inline_hints(&error.cause().to_string())
                ))),
            }
        }
        whole.change = commands::join_changes(&self.context, &changes)?;
        Ok(whole)
    }

    fn follow(&self, plan: &Plan) -> Result<Reply<Said>> {
        let closed = || Ok(self.answer(Kind::NotFound, words::NO_OFFER));
        match plan {
            Plan::Add(sentence) => self.add(sentence, self.request.new_id.clone()),
            Plan::Change {
                sentence,
                reading,
                ids,
            } => {
                let Request::Change(changes) = Request::parse(sentence, self.clock()) else {
                    return closed();
                };
                let fits = |change: &&Change| {
                    change.mention.is_bare()
                        || self
                            .bind(change)
                            .ticklers
                            .iter()
                            .any(|tickler| ids.contains(&tickler.id))
                };
                let Some(change) =
                    reading.map_or_else(|| changes.iter().find(fits), |index| changes.get(index))
                else {
                    return closed();
                };
                let binding = self.bind(change);
                let span = if binding.ticklers.is_empty() {
                    change.mention.span().cloned()
                } else {
                    binding.span
                };
                let binned = if matches!(change.instruction, Instruction::Restore) {
                    self.deleted().ticklers
                } else {
                    &[]
                };
                let all = self.pending.iter().chain(binned);
                let ticklers: Vec<&Tickler> =
                    all.filter(|tickler| ids.contains(&tickler.id)).collect();
                if ticklers.is_empty() {
                    return closed();
                }
                effects::apply(
                    self,
                    &Order {
                        instruction: change.instruction.clone(),
                        ticklers,
                        span,
                        note: change.note.clone(),
                    },
                )
            }
            Plan::Move { id, date, time } => self.find(id).map_or_else(closed, |tickler| {
                moves::set_due(
                    self,
                    tickler,
                    Phrase::exactly(*date, *time, &self.clock().local),
                    true,
                    None,
                )
            }),
            Plan::Shift {
                id,
                length,
                is_earlier,
            } => self.find(id).map_or_else(closed, |tickler| {
                moves::shift(self, tickler, length, *is_earlier, None, None)
            }),
            Plan::Float(ids) => self
                .in_one_change(ids.iter().filter_map(|id| self.find(id)), |tickler| {
                    travel::follow(self, tickler)
                }),
            Plan::AnswerRun { run, text } => effects::answer_run(self, run, text),
        }
    }

    pub fn is_reply(&self) -> bool {
        self.request
            .shown
            .as_ref()
            .is_some_and(|shown| shown.at == Timestamp::MAX)
    }

    /// Whether the person is replying to `tickler`, or has only just been sent it.
    pub fn has_just_come(&self, tickler: &Tickler) -> bool {
        self.request
            .shown
            .as_ref()
            .is_some_and(|shown| shown.id == tickler.id && self.clock().since(shown.at) < JUST_NOW)
    }

    fn find(&self, id: &TicklerId) -> Option<&Tickler> {
        self.pending.iter().find(|tickler| tickler.id == *id)
    }

    /// Returns what this chat made, moved or asked about last.
    pub fn last(&self) -> Option<&Tickler> {
        self.find(self.memory.last.get(self.request.chat)?.id.as_ref()?)
    }

    /// Whether the chat's last turn gave the whole schedule of `tickler`, and not one occurrence's time.
    pub fn has_just_scheduled(&self, tickler: &Tickler) -> bool {
        !self.is_reply()
            && self
                .memory
                .last
                .get(self.request.chat)
                .is_some_and(|last| last.is_whole && last.id.as_ref() == Some(&tickler.id))
    }

    /// Like [`Self::last`], unless a reminder has come since.
    pub fn it(&self) -> Option<&Tickler> {
        let said_at = self.memory.last.get(self.request.chat).map(|last| last.at);
        match self
            .request
            .shown
            .as_ref()
            .filter(|shown| Some(shown.at) > said_at)
        {
            Some(shown) => self.find(&shown.id),
            None => self.last(),
        }
    }

    /// Takes note of what the chat has been shown, for a later `it` or number.
    pub fn remember(&self, reply: &Reply<Said>, is_whole: bool) {
        let pending: Vec<&Tickler> = reply
            .ticklers
            .iter()
            .filter(|tickler| tickler.is_pending())
            .collect();
        if let Some(first) = pending.first() {
            let listed = match reply.result.kind {
                Kind::Listed => pending
                    .iter()
                    .filter(|_| pending.len() <= MAX_LISTED)
                    .map(|tickler| tickler.id.clone())
                    .collect(),
                _ => self.candidates().listed.to_vec(),
            };
            let last = Last {
                id: (pending.len() == 1).then(|| first.id.clone()),
                at: self.clock().now,
                is_whole,
                listed,
            };
            Memory::update(&self.context.store, |memory| {
                memory.set_last(self.request.chat, last)
            });
        }
    }

    fn close_offers(&self) {
        if self
            .memory
            .open_offer(self.request.chat, None, self.clock().now)
            .is_some()
        {
            Memory::update(&self.context.store, |memory| {
                memory.close_offers(self.request.chat)
            });
        }
    }

    pub fn offer(&self, mut reply: Reply<Said>, choices: Vec<Choice>) -> Reply<Said> {
        if !choices.is_empty() {
            let offer = Offer {
                id: TicklerId::random().short().to_owned(),
                chat: self.request.chat.to_owned(),
                said_at: self.clock().now,
                sentence: self.request.sentence.to_owned(),
                is_question: reply.result.kind != Kind::Changed,
                is_closed: false,
                choices,
            };
            Memory::update(&self.context.store, |memory| {
                memory.add_offer(offer.clone())
            });
            reply.result.offer = Some(offer);
        }
        reply
    }
}

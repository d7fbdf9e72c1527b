//! What a person's answer does. It goes through the same commands as any other request. Each answer
//! can be applied twice without harm, since a crash before it is acknowledged brings it back.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::typed::Request;
use super::{typed, words};
use crate::commands;
use crate::commands::{
    Agenda, Changes, Complete, Context, Create, DEFAULT_AGENDA_DAYS, Delay, DueChange, Edit, List,
    Patch, SnoozeOptions, Targets, Undo,
};
use crate::delivery::buttons::Signer;
use crate::delivery::channels::words::is_reminder_of;
use crate::delivery::channels::{Answer, AnswerKind};
use crate::delivery::{Applied, Conversation};
use crate::error::Result;
use crate::model::{Channel, Outcome, Reference, Status, Tickler, TicklerId, Via};
use crate::render::Reply;
use crate::store::Transaction;
use crate::time::Clock;

/// An answer that is older than this is read as if it had been given now.
const MAX_ANSWER_AGE: SignedDuration = SignedDuration::from_hours(36);

/// A reminder that was sent later than this after an answer was given cannot be what it answers.
const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_secs(5);

impl Applied {
    fn unchanged(response: impl Into<String>) -> Self {
        Self {
            response: Some(response.into()),
            ..Self::default()
        }
    }

    fn from_reply<T>(reply: &Reply<T>, words: fn(&Reply<T>) -> String) -> Self {
        Self {
            response: Some(words(reply)),
            answered: None,
            has_changed: reply.has_changed,
        }
    }
}

/// How an answer names the reminder that it is about.
enum Reminder<'a> {
    Reference(Reference),
    /// The text of a message that has lost its buttons.
    Text(&'a str),
}

impl Reminder<'_> {
    fn is_about(&self, tickler: &Tickler, clock: &Clock) -> bool {
        match self {
            Self::Reference(reference) => *reference == tickler.reference(),
            Self::Text(text) => is_reminder_of(text, tickler, clock),
        }
    }
}

/// Carries out an answer. An error means that the store could not take it.
pub fn apply(conversation: &Conversation, answer: &Answer) -> Result<Applied> {
    let context = conversation.context.with_via(Via::Phone);
    // "Tomorrow" counts from when it was said, which may have been before this computer woke.
    let given_at = answer
        .given_at
        .filter(|&at| (SignedDuration::ZERO..MAX_ANSWER_AGE).contains(&context.clock.since(at)));
    let when_given = context.at(given_at.unwrap_or(context.clock.now));
    let handler = Handler {
        now: context,
        when_given,
        answered: conversation.answered,
        channel: conversation.channel,
    };
    handler
        .handle(answer, conversation.inbox)
        .or_else(|error| words::refusal(&error).map(Applied::unchanged).ok_or(error))
}

struct Handler<'a> {
    now: Context,
    when_given: Context,
    answered: &'a BTreeMap<Reference, Timestamp>,
    channel: &'a Channel,
}

impl Handler<'_> {
    fn handle(&self, answer: &Answer, inbox: &str) -> Result<Applied> {
        let verify = |data: &str| {
            Signer::for_store(&self.now.store)
                .map(|signer| signer.verify(data, &self.now.config.delivery.buttons))
        };
        match &answer.kind {
            AnswerKind::Press(data) => match verify(data)? {
                Some(press) => self.reply(
                    self.parse_reply(&press.words),
                    &Reminder::Reference(press.reference),
                ),
                None => Ok(Applied::default()),
            },
            AnswerKind::Reply {
                text,
                original_text,
                button_data,
            } => {
                let reminder = match button_data.as_deref().map(verify).transpose()?.flatten() {
                    Some(press) => Reminder::Reference(press.reference),
                    None => Reminder::Text(original_text),
                };
                self.reply(self.parse_reply(text), &reminder)
            }
            AnswerKind::Text {
                text,
                message_key,
                is_edit,
            } => {
                let message_id = TicklerId::derived(&format!("{inbox} {message_key}"));
                if text.trim().is_empty() {
                    Ok(Applied::unchanged(words::HELP))
                } else if !text.trim_start().starts_with('/') {
                    self.plain_text(text, *is_edit, message_id)
                } else if *is_edit {
                    Ok(Applied::unchanged(words::EDIT_IGNORED))
                } else {
                    self.command(
                        text,
                        TicklerId::derived(&format!("{inbox} {} {text}", answer.id)),
                    )
                }
            }
        }
    }

    /// Carries out a message that is neither a reply nor a command. `id` is that of the tickler it
    /// makes, or made.
    fn plain_text(&self, text: &str, is_edit: bool, id: TicklerId) -> Result<Applied> {
        match (typed::parse_answer(text, &self.when_given.clock), is_edit) {
            (Some(_), true) => Ok(Applied::unchanged(words::EDIT_IGNORED)),
            (Some(request), false) => self.answer_latest(request),
            (None, true) => self.change(text, id),
            (None, false) => self.add(text, id),
        }
    }

    fn parse_reply(&self, text: &str) -> Request {
        typed::parse_reply(text, &self.when_given.clock)
    }

    /// Adds the tickler that `sentence` describes. It gets `id`, so that a message which is read
    /// twice adds one.
    fn add(&self, sentence: &str, id: TicklerId) -> Result<Applied> {
        let changes = Changes {
            channel: Patch::Set(self.channel.clone().into()),
            ..Changes::default()
        };
        let changes = changes.with_sentence(sentence, &self.when_given)?;
        Ok(Applied::from_reply(
            &commands::create(&self.when_given, &Create { id, changes })?,
            words::added,
        ))
    }

    /// Changes the tickler that an edited message made, or adds it if the message made none.
    fn change(&self, sentence: &str, id: TicklerId) -> Result<Applied> {
        let changes = Changes {
            recur: Patch::Clear,
            ..Changes::default()
        };
        let changes = changes.with_sentence(sentence, &self.when_given)?;
        match commands::edit(
            &self.when_given,
            &Edit {
                target: id.to_string(),
                changes,
                due_change: DueChange::Replace,
            },
        ) {
            Err(error) if error.is_not_found() => self.add(sentence, id),
            result => Ok(Applied::from_reply(&result?, words::changed)),
        }
    }

    /// Applies `request` to the reminder that this channel sent last, of those that are still open.
    fn answer_latest(&self, request: Request) -> Result<Applied> {
        let given_at = self.when_given.clock.now;
        let snapshot = self.now.store.read(&self.now.clock)?;
        let open = snapshot.ticklers().iter().filter(|tickler| {
            tickler.channel == *self.channel
                && tickler.awaits_answer()
                && tickler.fires.last_at.is_some_and(|sent_at| {
                    tickler.due() <= sent_at && sent_at.duration_since(given_at) < CLOCK_TOLERANCE
                })
                && !self.answered.contains_key(&tickler.reference())
        });
        let Some(latest) = open.max_by_key(|tickler| tickler.fires.last_at) else {
            return Ok(Applied::unchanged(words::NOTHING_OPEN));
        };
        let mut applied = self.reply(request, &Reminder::Reference(latest.reference()))?;
        applied.response = applied
            .response
            .map(|response| words::about(latest, &response));
        Ok(applied)
    }

    /// Carries out a command such as `/add` or `/due`. A new tickler gets `new_id`.
    fn command(&self, text: &str, new_id: TicklerId) -> Result<Applied> {
        let text = text.trim();
        let (command, sentence) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        // In a group, a command may name its bot, as in `/due@my_bot`.
        let name = command.split('@').next().unwrap_or_default();
        let agenda = |days| {
            commands::agenda(
                &self.now,
                &Agenda {
                    days,
                    list: List::default(),
                },
                None,
            )
        };
        let complete = |target: &str| -> Result<Applied> {
            let request = Complete {
                targets: Targets::new(vec![target.trim().to_owned()])?,
                outcome: Outcome::Done,
                at: None,
                note: None,
            };
            let reply = commands::complete(&self.now, &request)?;
            Ok(Applied::from_reply(&reply, words::completed_by_name))
        };
        // Telegram makes a link of `/done_407b66c5`, so that a tap on it sends it.
        if let Some(id) = name.strip_prefix("/done_") {
            return complete(id);
        }
        Ok(match name.to_lowercase().as_str() {
            "/add" => self.add(sentence, new_id)?,
            "/done" if !sentence.trim().is_empty() => complete(sentence)?,
            "/done" => self.answer_latest(Request::Finish {
                outcome: Outcome::Done,
                note: None,
            })?,
            "/undo" => Applied::from_reply(
                &commands::undo(&self.now, Undo::LastOfPhone)?,
                words::undone,
            ),
            "/list" => {
                let mut request = List::default();
                request.filter.status = Some(Status::Pending);
                Applied::from_reply(&commands::list(&self.now, &request, None)?, words::pending)
            }
            "/due" => Applied::from_reply(&agenda(0)?, words::due),
            "/agenda" => Applied::from_reply(&agenda(DEFAULT_AGENDA_DAYS)?, words::agenda),
            _ => Applied::unchanged(words::HELP),
        })
    }

    /// Carries out a reply to a reminder.
    fn reply(&self, request: Request, reminder: &Reminder) -> Result<Applied> {
        let mut transaction = self.now.begin()?;
        let is_meant = |tickler: &Tickler| {
            tickler.can_be_answered() && reminder.is_about(tickler, &self.now.clock)
        };
        let mut found = transaction
            .document()
            .ticklers
            .iter()
            .find(|tickler| is_meant(tickler))
            .cloned();
        if found.is_none() && matches!(request, Request::Snooze(_)) {
            let archived = transaction.load_archived(is_meant)?;
            found = archived.last().and_then(|id| transaction.get(id)).cloned();
        }
        let Some(tickler) =
            found.filter(|tickler| !self.answered.contains_key(&tickler.reference()))
        else {
            return Ok(Applied::unchanged(words::STALE));
        };

        let reference = tickler.reference();
        let applied = match request {
            Request::Note(note) => {
                drop(transaction);
                let changes = Changes {
                    note: Some(note),
                    ..Changes::default()
                };
                let reply = commands::edit(&self.now, &Edit::new(tickler.id.to_string(), changes))?;
                // A note leaves the reminder open.
                return Ok(Applied::from_reply(&reply, words::noted));
            }

            Request::Finish { outcome, note } => Applied::from_reply(
                &commands::complete_found(
                    &self.now,
                    transaction,
                    vec![tickler],
                    outcome,
                    self.now.clock.now,
                    note.as_deref(),
                )?,
                words::completed,
            ),
            Request::Snooze(delay) => self.snooze(transaction, tickler, delay)?,
        };
        Ok(Applied {
            answered: Some(reference),
            ..applied
        })
    }

    fn snooze(
        &self,
        mut transaction: Transaction,
        mut tickler: Tickler,
        delay: Delay,
    ) -> Result<Applied> {
        if !tickler.is_pending() {
            tickler = as_one_off(tickler);
            if transaction.get(&tickler.id).is_some() {
                return Ok(Applied::unchanged(words::STALE));
            }
            transaction.put(tickler.clone());
        }
        // Whoever asks to hear of a tickler later must hear of it, so an exhausted nag gets one
        // fire back.
        if let Some(max) = tickler.nag_max() {
            tickler.fires.nag_count = tickler.fires.nag_count.min(max - 1);
        }
        let options = SnoozeOptions {
            delay,
            said_at: Some(self.when_given.clock.now),
            zone: None,
            note: None,
        };
        Ok(Applied::from_reply(
            &commands::snooze_found(&self.now, transaction, vec![tickler], &options)?,
            words::snoozed,
        ))
    }
}

/// Returns the one-off that brings back an occurrence whose series has gone on by itself.
fn as_one_off(occurrence: Tickler) -> Tickler {
    let mut one_off = Tickler {
        id: TicklerId::derived(&format!("again {}", occurrence.reference())),
        key: None,
        calendar_uid: None,
        snoozes: None,
        ..occurrence
    };
    one_off.end_series();
    one_off.postpone(one_off.schedule.due());
    one_off
}

//! What a person's answer does. It goes through the same commands as any other request. A crash
//! before an answer is acknowledged brings it back, so a new tickler gets its id from its message.

use jiff::{SignedDuration, Timestamp};

use super::reminder_answer::ReminderAnswer;
use super::replies::Reminder;
use super::responses;
use crate::commands::{
    self, Agenda, Changes, Complete, Context, DEFAULT_AGENDA_DAYS, DueChange, Edit, List, Patch,
    Targets, Undo,
};
use crate::features::delivery::buttons::{Press, Signer};
use crate::features::delivery::channels::compose::{is_a_reminder, question_footer};
use crate::features::delivery::channels::{Answer, AnswerKind, Button, Response};
use crate::features::delivery::{Applied, Conversation};
use crate::features::runs::{self, Decision, Run, questions};
use crate::frontends::arguments::sentence::add_sentence;
use crate::frontends::chat::talk::{self, Memory, Said, Say, Shown};
use crate::language::Request;
use crate::model::{Outcome, Reference, Status, Tickler, TicklerId, Via};
use crate::render::Reply;
use crate::store::Target;
use crate::util::error::Result;

/// An answer that is older than this is read as if it had been given now.
const MAX_ANSWER_AGE: SignedDuration = SignedDuration::from_hours(36);

impl Applied {
    pub(super) fn unchanged(text: impl Into<String>) -> Self {
        Self {
            response: Some(Response {
                text: text.into(),
                ..Response::default()
            }),
            ..Self::default()
        }
    }
}

/// Executes an answer. An error means that the store could not take it.
pub fn apply(conversation: &Conversation, answer: &Answer) -> Result<Applied> {
    let context = conversation.context.with_via(Via::Phone).for_chat();
    // "Tomorrow" counts from when it was said, which may have been before this computer woke.
    let given_at = answer
        .given_at
        .filter(|&at| (SignedDuration::ZERO..MAX_ANSWER_AGE).contains(&context.clock.since(at)));
    let when_given = context.at(given_at.unwrap_or(context.clock.now));
    let handler = Handler {
        now: context,
        when_given,
        conversation,
        answer,
    };
    handler.handle().or_else(|error| {
        responses::refusal(&error)
            .map(Applied::unchanged)
            .ok_or(error)
    })
}

/// One answer, and all that is needed to carry it out.
pub(super) struct Handler<'a> {
    pub now: Context,
    pub when_given: Context,
    pub conversation: &'a Conversation<'a>,
    answer: &'a Answer,
}

impl Handler<'_> {
    fn handle(&self) -> Result<Applied> {
        match &self.answer.kind {
            AnswerKind::Press(data) => self
                .verify(data)?
                .map_or(Ok(Applied::default()), |press| self.press(press)),
            AnswerKind::Reply {
                text,
                original_text,
                button_data,
            } => self.typed_reply(text, original_text, button_data.as_deref()),
            AnswerKind::ThumbsUp { receipt } => match self
                .conversation
                .receipts
                .get(receipt)
                .filter(|(reference, _)| !self.conversation.answered.contains_key(reference))
            {
                Some((reference, _)) => self.named_reply(ReminderAnswer::DONE, reference),
                None => Ok(Applied::default()),
            },
            AnswerKind::Unreadable => Ok(Applied::unchanged(responses::ONLY_TEXT)),
            AnswerKind::Forward { text, message_key } => {
                let id = TicklerId::derived(&format!("{} {message_key}", self.conversation.inbox));
                self.respond(&talk::add(&self.when_given, &self.request(text, id, None))?)
            }
            AnswerKind::Text {
                text,
                message_key,
                is_edit,
            } => {
                let id = TicklerId::derived(&format!("{} {message_key}", self.conversation.inbox));
                // Telegram may report a reaction, or a link's preview, as an edit.
                let is_old = self
                    .answer
                    .given_at
                    .is_some_and(|at| self.now.clock.since(at) >= MAX_ANSWER_AGE);
                if *is_edit
                    && Memory::load(&self.now.store)
                        .had_text(&id, text)
                        .unwrap_or(is_old)
                {
                    return Ok(Applied::default());
                }
                let applied = if *is_edit {
                    self.edited(text, &id)
                } else {
                    self.text(text, &id)
                };
                if !matches!(&applied, Err(error) if responses::refusal(error).is_none()) {
                    Memory::update(&self.now.store, |memory| memory.set_text(&id, text));
                }
                applied
            }
        }
    }

    fn verify(&self, data: &str) -> Result<Option<Press>> {
        Ok(Signer::for_store(&self.now.store)?.verify(data, &self.now.config.delivery.buttons))
    }

    /// Creates the response to a request that went through, with a button that takes it back.
    pub(super) fn confirm<T>(&self, reply: &Reply<T>, words: fn(&Reply<T>) -> String) -> Applied {
        let undo = reply.change.as_ref().and_then(|change| {
            Some(
                Signer::for_store(&self.now.store)
                    .ok()?
                    .buttons(&["undo"], change),
            )
        });
        Applied {
            response: Some(Response {
                text: words(reply),
                buttons: Vec::from_iter(undo),
                reminders: Vec::new(),
            }),
            answered: None,
            has_changed: reply.has_changed,
        }
    }

    fn press(&self, Press { words, reference }: Press) -> Result<Applied> {
        match words.as_str() {
            "allow" => self.answer_run(|run| run.reference() == reference, Decision::Allow),
            "always" => self.answer_run(|run| run.reference() == reference, Decision::Always),
            "deny" => self.answer_run(|run| run.reference() == reference, Decision::Deny),
            "undo" => Ok(self.confirm(
                &commands::undo(&self.now, Undo::Change(&reference))?,
                responses::undone,
            )),
            "each" => self.show_each(&reference),
            "each ignored" => self.show_each_ignored(&reference),
            "try tomorrow" => self.press(Press {
                words: "tomorrow".to_owned(),
                reference,
            }),
            "delete ignored" => self.reply(ReminderAnswer::Delete, &Reminder::Reference(reference)),
            "ok" => Ok(Applied::unchanged(responses::STILL_TO_RING)),
            "already done" => self.reply(ReminderAnswer::DONE, &Reminder::Reference(reference)),
            "choose" => {
                let (offer, number) = reference.split_once('-').unwrap_or_default();
                let request =
                    self.request("", TicklerId::derived(&format!("choice {reference}")), None);
                self.respond(&talk::choose(
                    &self.now,
                    &Say {
                        question: Some(offer),
                        ..request
                    },
                    number.parse().unwrap_or_default(),
                )?)
            }
            _ => self.reply(
                ReminderAnswer::of_reply(&words, &self.when_given.clock)
                    .unwrap_or(ReminderAnswer::Note(words)),
                &Reminder::Reference(reference),
            ),
        }
    }

    fn answer_run(&self, is_meant: impl Fn(&Run) -> bool, decision: Decision) -> Result<Applied> {
        if !self.conversation.takes_approvals {
            return Ok(Applied::default());
        }
        let Some(run) = questions::unanswered(&self.now).into_iter().find(is_meant) else {
            return Ok(Applied::unchanged(responses::NO_QUESTION));
        };
        let asks_permission = run
            .question()
            .is_some_and(|question| question.call.is_some());
        let decision = match decision {
            Decision::Text(text)
                if asks_permission
                    && matches!(
                        Request::parse(&text, &self.now.clock),
                        Request::Consent(true)
                    ) =>
            {
                Decision::Allow
            }
            other => other,
        };
        if decision.allows() && !runs::report::can_be_allowed_from_a_phone(&run) {
            return Ok(Applied::unchanged(responses::TOO_LONG_TO_ALLOW));
        }
        Ok(Applied::unchanged(
            questions::answer_run(&self.now, run, decision)?
                .result
                .words(),
        ))
    }

    /// Executes a reply to a question of a run, to a reminder, or to any other message.
    fn typed_reply(
        &self,
        text: &str,
        original: &str,
        button_data: Option<&str>,
    ) -> Result<Applied> {
        let clock = &self.when_given.clock;
        let last_line = original.lines().last().unwrap_or_default();
        if last_line.starts_with(&question_footer(&Reference::default())) {
            return self.answer_run(
                |run| question_footer(&run.reference()) == last_line,
                Decision::Text(text.to_owned()),
            );
        }
        let press = button_data
            .map(|data| self.verify(data))
            .transpose()?
            .flatten()
            .filter(|press| {
                !["undo", "choose", "each", "each ignored", "try tomorrow"]
                    .contains(&press.words.as_str())
            });
        let is_to_reminder = press.is_some() || is_a_reminder(original);
        let reminder = press.map_or(Reminder::Text(original), |press| {
            Reminder::Reference(press.reference)
        });
        let request = match ReminderAnswer::of_reply(text, clock) {
            Some(request) if is_to_reminder => return self.reply(request, &reminder),
            request => request,
        };
        let snapshot = self.now.store.read(clock)?;
        let is_named = |tickler: &&Tickler| {
            tickler.is_pending()
                && if is_to_reminder {
                    reminder.is_about(tickler, clock)
                } else {
                    original.contains(tickler.id.short())
                }
        };
        let shown = match snapshot
            .ticklers()
            .iter()
            .filter(is_named)
            .collect::<Vec<_>>()[..]
        {
            [only] => Some(only),
            _ => None,
        };
        match (shown, request) {
            (None, _) if is_to_reminder => Ok(Applied::unchanged(responses::STALE)),
            (Some(tickler), Some(request @ ReminderAnswer::Finish { .. })) => {
                self.named_reply(request, &tickler.reference())
            }
            _ => {
                let id = TicklerId::derived(&format!(
                    "{} {} {text}",
                    self.conversation.inbox, self.answer.id
                ));
                self.say(
                    text,
                    id,
                    shown.map(|tickler| Shown {
                        id: tickler.id.clone(),
                        at: Timestamp::MAX,
                    }),
                )
            }
        }
    }

    /// Executes a message that is not a reply. `id` is that of a tickler which it makes.
    fn text(&self, text: &str, id: &TicklerId) -> Result<Applied> {
        if text.trim_start().starts_with('/') {
            return self.command(
                text,
                TicklerId::derived(&format!(
                    "{} {} {text}",
                    self.conversation.inbox, self.answer.id
                )),
            );
        }
        if let Some(request) = ReminderAnswer::of_message(text, &self.when_given.clock) {
            return self.answer_latest(request);
        }
        let latest = self.open_reminders()?.into_iter().next();
        self.say(
            text,
            id.clone(),
            latest.and_then(|tickler| {
                Some(Shown {
                    at: tickler.progress.fires.last_at?,
                    id: tickler.id,
                })
            }),
        )
    }

    /// Changes the tickler that an edited message made. If the message made none, it may now.
    fn edited(&self, text: &str, id: &TicklerId) -> Result<Applied> {
        let clock = &self.when_given.clock;
        if text.trim_start().starts_with('/') || ReminderAnswer::of_message(text, clock).is_some() {
            return Ok(Applied::unchanged(responses::EDIT_IGNORED));
        }
        let store = &self.now.store;
        match store.find(&store.read(clock)?, Target::Id(id), clock) {
            Err(error) if error.is_not_found() && talk::is_new_reminder(text, clock) => {
                return self.say(text, id.clone(), None);
            }
            Err(error) if error.is_not_found() => {
                return Ok(Applied::unchanged(responses::EDIT_IGNORED));
            }
            found => found?,
        };
        let changes = add_sentence(
            Changes {
                recur: Patch::Clear,
                ..Changes::default()
            },
            text,
            &self.when_given,
        )?;
        Ok(self.confirm(
            &commands::edit(
                &self.when_given,
                &Edit {
                    target: id.to_string(),
                    changes,
                    due_change: DueChange::Replace,
                },
            )?,
            responses::changed,
        ))
    }

    fn request<'a>(
        &'a self,
        sentence: &'a str,
        new_id: TicklerId,
        shown: Option<Shown>,
    ) -> Say<'a> {
        let channel = self.conversation.channel;
        Say {
            sentence,
            chat: channel.name(),
            new_id,
            question: None,
            may_answer_runs: self.conversation.takes_approvals,
            attachment: self.answer.extras.attachment,
            changes: Changes {
                body: self.answer.extras.body().into(),
                channel: Patch::Set(channel.clone().into()),
                ..Changes::default()
            },
            shown,
        }
    }

    fn say(&self, sentence: &str, new_id: TicklerId, shown: Option<Shown>) -> Result<Applied> {
        self.respond(&talk::say(
            &self.when_given,
            &self.request(sentence, new_id, shown),
        )?)
    }

    /// Gives the interpreter's answer, with a button for each of its choices.
    fn respond(&self, reply: &Reply<Said>) -> Result<Applied> {
        let mut applied = self.confirm(reply, responses::said);
        if let (Some(offer), Some(response)) = (&reply.result.offer, &mut applied.response) {
            let signer = Signer::for_store(&self.now.store)?;
            let rows = offer
                .choices
                .iter()
                .zip(1..)
                .map(|(choice, number): (_, u32)| {
                    let buttons = signer.buttons(&["choose"], &format!("{}-{number}", offer.id));
                    buttons
                        .into_iter()
                        .map(|button| Button {
                            label: choice.label.clone(),
                            ..button
                        })
                        .collect()
                });
            response.buttons.splice(..0, rows);
        }
        Ok(applied)
    }

    /// Executes a command such as `/add` or `/due`. A new tickler gets `new_id`.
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
            Ok(self.confirm(
                &commands::complete(&self.now, &request)?,
                responses::completed_by_name,
            ))
        };
        // Telegram makes a link of `/done_407b66c5`, so that a tap on it sends it.
        if let Some(id) = name.strip_prefix("/done_") {
            return complete(id);
        }
        let has_words = !sentence.trim().is_empty();
        Ok(match name.to_lowercase().as_str() {
            "/add" if has_words => self.respond(&talk::add(
                &self.when_given,
                &self.request(sentence, new_id, None),
            )?)?,
            "/say" if has_words => self.say(sentence, new_id, None)?,
            "/delete" if has_words => {
                self.say(&format!("delete the reminder {sentence}"), new_id, None)?
            }
            "/done" if has_words => complete(sentence)?,
            "/done" => self.answer_latest(ReminderAnswer::DONE)?,
            "/undo" => self.confirm(
                &commands::undo(&self.now, Undo::LastOfPhone)?,
                responses::undone,
            ),
            "/list" => {
                let mut request = List::default();
                request.filter.status = Some(Status::Pending);
                self.confirm(
                    &commands::list(&self.now, &request, None)?,
                    responses::pending,
                )
            }
            "/due" => self.confirm(&agenda(0)?, responses::due),
            "/agenda" => self.confirm(&agenda(DEFAULT_AGENDA_DAYS)?, responses::agenda),
            _ => Applied::unchanged(responses::help()),
        })
    }
}

//! The Telegram channel.

mod bot;

use std::time::Duration;

pub use bot::{Bot, ChatMessage};
use bot::{CallbackQuery, User};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    Answer, AnswerHandler, AnswerKind, ChannelError, ChannelErrorKind, Inbox, Message, Pace,
    Sender, Service,
};
use crate::features::delivery::channels::compose::SizeLimit;
use crate::features::delivery::channels::telegram::bot::{Chat, Reaction};
use crate::features::delivery::channels::{Button, Extras, Response, SendError};
use crate::features::delivery::config::{ChatId, TelegramConfig};
use crate::render::chat::ListForm;
use crate::time::Clock;
use crate::util::digest::hash;
use crate::util::text::shorten;

const TEXT_LIMIT: SizeLimit = SizeLimit {
    max: 4096,
    size_of: char::len_utf16,
};

/// The pop-up that answers a press holds 200 characters.
const MAX_POPUP_UNITS: usize = 190;

/// The room that is kept for the outcome which a press adds to its message.
const OUTCOME_UNITS: usize = 600;

/// A chat takes one message a second, and a group twenty a minute.
const CHAT_PACE: Duration = Duration::from_secs(1);
const GROUP_PACE: Duration = Duration::from_secs(3);

/// One chat of one bot.
pub struct Telegram {
    bot: Bot,
    config: TelegramConfig,
}

impl Telegram {
    pub(super) fn new(config: &TelegramConfig) -> Self {
        Self {
            bot: Bot {
                api_url: config.api_url.clone(),
                token: config.token.clone(),
                timeout: config.timeout,
            },
            config: config.clone(),
        }
    }

    fn is_group(&self) -> bool {
        match self.config.chat {
            ChatId::Number(id) => id < 0,
            ChatId::Name(_) => true,
        }
    }

    /// Whether `message` is meant for this bot. In a group, that takes a command that names no
    /// other bot, or a reply to one of this bot's messages.
    fn is_addressee(&self, message: &ChatMessage) -> Result<bool, ChannelError> {
        if let Some(command) = message
            .text
            .split_whitespace()
            .next()
            .filter(|word| word.starts_with('/'))
        {
            let Some((_, named)) = command.split_once('@') else {
                return Ok(true);
            };
            return Ok(self
                .bot
                .identity()?
                .username
                .is_none_or(|ours| ours.eq_ignore_ascii_case(named)));
        }
        Ok(match message.reply_to_message.as_deref() {
            _ if !message.chat.is_group() => true,
            // In a group with topics, every message is a reply to the one that opened its topic,
            // which has no text.
            Some(original) if original.text.is_empty() => false,
            Some(original) if original.from.is_bot => {
                [0, original.from.id].contains(&self.bot.identity()?.id)
            }
            Some(original) => original.button_data().is_some(),
            None => false,
        })
    }

    fn handle_press(
        &self,
        update_id: i64,
        press: CallbackQuery,
        handler: &AnswerHandler,
    ) -> Result<(), SendError> {
        let message = &press.message;
        let answer = Answer {
            id: format!("{update_id} {}", press.id),
            sender: sender(&message.chat, message.topic(), &press.from),
            given_at: None,
            extras: Extras::default(),
            kind: AnswerKind::Press(press.data),
        };
        let Some(Response {
            text: outcome,
            buttons,
            ..
        }) = handler(answer)?
        else {
            return Ok(());
        };
        let popup = shorten(&outcome, MAX_POPUP_UNITS, char::len_utf16);
        self.confirm(
            "answerCallbackQuery",
            &json!({ "callback_query_id": press.id, "text": popup }),
        );

        let original = shorten(
            &message.text,
            TEXT_LIMIT.max - OUTCOME_UNITS,
            char::len_utf16,
        );
        let text = format!("{original}\n\n{outcome}");
        let mut edit = plain_text(message.chat.id.into(), None, text.trim_start(), &buttons);
        edit["message_id"] = message.message_id.into();
        self.confirm("editMessageText", &edit);
        Ok(())
    }

    fn handle_text(
        &self,
        update_id: i64,
        message: &ChatMessage,
        kind: AnswerKind,
        handler: &AnswerHandler,
    ) -> Result<(), SendError> {
        let given_at = message
            .date
            .and_then(|second| Timestamp::from_second(second).ok());
        let answer = Answer {
            id: format!(
                "{update_id} {} {}",
                message.chat.id,
                message.date.unwrap_or_default()
            ),
            sender: sender(&message.chat, message.topic(), &message.from),
            given_at,
            kind,
            extras: extras(message),
        };
        if let Some(response) = handler(answer)? {
            self.confirm(
                "sendMessage",
                &plain_text(
                    message.chat.id.into(),
                    message.topic(),
                    &response.text,
                    &response.buttons,
                ),
            );
        }
        Ok(())
    }

    fn handle_thumbs_up(
        &self,
        update_id: i64,
        reaction: &Reaction,
        handler: &AnswerHandler,
    ) -> Result<(), SendError> {
        let answer = Answer {
            id: format!(
                "{update_id} {} {}",
                reaction.chat.id,
                reaction.date.unwrap_or_default()
            ),
            sender: sender(&reaction.chat, None, &reaction.user),
            given_at: None,
            extras: Extras::default(),
            kind: AnswerKind::ThumbsUp {
                receipt: receipt(reaction.chat.id, reaction.message_id),
            },
        };
        if let Some(response) = handler(answer)? {
            self.confirm(
                "sendMessage",
                &plain_text(
                    reaction.chat.id.into(),
                    self.config.topic,
                    &response.text,
                    &response.buttons,
                ),
            );
        }
        Ok(())
    }

    /// Tells the person what their answer did. Telegram refuses this for a late press or an
    /// unchanged text, and the answer stands all the same.
    fn confirm(&self, method: &str, body: &Value) {
        let _ = self.bot.call(method, body);
    }
}

fn sender(chat: &Chat, topic: Option<i64>, user: &User) -> Sender {
    Sender {
        chat: chat.id.to_string(),
        chat_name: chat.username.as_ref().map(|name| format!("@{name}")),
        thread: topic.map(|topic| topic.to_string()),
        user: user.id.to_string(),
    }
}

fn receipt(chat: i64, message: i64) -> String {
    hash(&format!("{chat} {message}"))
}

fn answer_kind(message: &ChatMessage) -> AnswerKind {
    let text = message.text.clone();
    match &message.reply_to_message {
        _ if text.is_empty() => AnswerKind::Unreadable,
        _ if message.forward_origin.is_some() => AnswerKind::Forward {
            text,
            message_key: message_key(message),
        },
        Some(original) if !text.starts_with('/') && !original.text.is_empty() => {
            AnswerKind::Reply {
                text,
                original_text: original.text.clone(),
                button_data: original.button_data(),
            }
        }
        _ => text_kind(message, false),
    }
}

fn text_kind(message: &ChatMessage, is_edit: bool) -> AnswerKind {
    AnswerKind::Text {
        text: message.text.clone(),
        message_key: message_key(message),
        is_edit,
    }
}

fn message_key(message: &ChatMessage) -> String {
    format!(
        "{} {} {}",
        message.chat.id,
        message.message_id,
        message.date.unwrap_or_default()
    )
}

/// Gathers what a message has beside its text, and what the person's own message that it replies to has.
fn extras(message: &ChatMessage) -> Extras {
    let original = message
        .reply_to_message
        .as_deref()
        .filter(|original| !original.from.is_bot);
    let both = || std::iter::once(message).chain(original);
    Extras {
        links: both()
            .flat_map(|message| &message.entities)
            .filter_map(|entity| entity.url.clone())
            .collect(),
        quoted: original
            .map(|original| original.text.clone())
            .filter(|text| !text.is_empty()),
        attachment: both()
            .find(|message| message.has_attachment())
            .and_then(|message| message.message_id.try_into().ok()),
    }
}

/// Creates the body of a message. It has no `parse_mode`, or Telegram would reject a title with a
/// stray `_` or `<`. It has no preview, or Telegram would fetch a URL in the text.
fn plain_text(chat: Value, topic: Option<i64>, text: &str, buttons: &[Vec<Button>]) -> Value {
    let mut body = json!({
        "text": shorten(text, TEXT_LIMIT.max, TEXT_LIMIT.size_of),
        "link_preview_options": { "is_disabled": true },
    });
    body["chat_id"] = chat;
    if let Some(topic) = topic {
        body["message_thread_id"] = topic.into();
    }
    let key = |button: &Button| json!({ "text": button.label, "callback_data": button.data });
    let rows: Vec<Vec<Value>> = buttons
        .iter()
        .filter(|row| !row.is_empty())
        .map(|row| row.iter().map(key).collect())
        .collect();
    if !rows.is_empty() {
        body["reply_markup"] = json!({ "inline_keyboard": rows });
    }
    body
}

impl Service for Telegram {
    fn send(&self, message: &Message, clock: &Clock) -> Result<Option<String>, ChannelError> {
        let chat = match &self.config.chat {
            ChatId::Number(id) => json!(id),
            ChatId::Name(name) => json!(name),
        };
        let text = message.text(
            &message.tickler.content.title,
            TEXT_LIMIT,
            &clock.for_chat(),
        );
        let mut body = plain_text(
            chat,
            self.config.topic,
            &text,
            std::slice::from_ref(&message.buttons),
        );
        if let Some(original) = message.tickler.provenance.attachment {
            body["reply_parameters"] =
                json!({ "message_id": original, "allow_sending_without_reply": true });
        }
        let sent = self.bot.call("sendMessage", &body)?;
        let ids = sent["chat"]["id"]
            .as_i64()
            .zip(sent["message_id"].as_i64())
            .filter(|_| self.config.reads_replies);
        Ok(ids.map(|(chat, message)| receipt(chat, message)))
    }

    fn list_form(&self) -> Option<ListForm> {
        Some(if self.config.reads_replies {
            ListForm::WithCommands
        } else {
            ListForm::Plain
        })
    }

    fn pace(&self) -> Pace {
        Pace {
            after_success: if self.is_group() {
                GROUP_PACE
            } else {
                CHAT_PACE
            },
            after_failure: CHAT_PACE,
        }
    }

    fn takes_approvals(&self) -> bool {
        true
    }

    fn inbox(&self) -> Option<&dyn Inbox> {
        self.config.reads_replies.then_some(self)
    }
}

impl Inbox for Telegram {
    fn address(&self) -> String {
        self.bot.address()
    }

    fn accepts(&self, sender: &Sender) -> bool {
        let is_this_chat = match &self.config.chat {
            ChatId::Number(id) => id.to_string() == sender.chat,
            ChatId::Name(name) => sender
                .chat_name
                .as_ref()
                .is_some_and(|theirs| theirs.eq_ignore_ascii_case(name)),
        };
        let is_this_topic = match (self.config.topic, &sender.thread) {
            (Some(topic), Some(thread)) => topic.to_string() == *thread,
            _ => true,
        };
        let is_allowed = match &self.config.allowed_users {
            Some(users) => users.iter().any(|user| user.to_string() == sender.user),
            None => !self.is_group(),
        };
        is_this_chat && is_this_topic && is_allowed
    }

    fn accepts_nobody(&self) -> bool {
        self.is_group() && self.config.allowed_users.is_none()
    }

    /// Polls until a request returns nothing, because each request acknowledges the updates before
    /// it.
    fn listen(
        &self,
        _cursor: &mut Option<String>,
        waits: bool,
        handler: &AnswerHandler,
    ) -> Result<(), ChannelError> {
        let mut offset = None;
        loop {
            let updates = self.bot.updates(offset, waits)?;
            if updates.is_empty() {
                return Ok(());
            }
            for update in updates {
                let handled = match (update.callback_query, update.message, update.edited_message) {
                    (Some(press), ..) => self.handle_press(update.update_id, press, handler),
                    (None, Some(message), _)
                        if message.pinned_message.is_none() && self.is_addressee(&message)? =>
                    {
                        self.handle_text(update.update_id, &message, answer_kind(&message), handler)
                    }
                    // An edited reply is not applied again, since the first one has had its effect.
                    (None, None, Some(edited))
                        if !edited.chat.is_group()
                            && edited.reply_to_message.is_none()
                            && edited.forward_origin.is_none() =>
                    {
                        self.handle_text(
                            update.update_id,
                            &edited,
                            text_kind(&edited, true),
                            handler,
                        )
                    }
                    _ => match update.message_reaction.filter(Reaction::is_thumbs_up) {
                        Some(reaction) => {
                            self.handle_thumbs_up(update.update_id, &reaction, handler)
                        }
                        None => Ok(()),
                    },
                };
                handled.map_err(|cause| ChannelErrorKind::Unclear.because(cause))?;
                offset = Some(update.update_id.saturating_add(1));
            }
        }
    }
}

//! Telegram's Bot API.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::FailureKind::{ChannelDown, Failed, Pause};
use super::{Answer, Failure, Inbox, Message, Respond, Said, Sender, Service, USUAL_TIMEOUT, web};
use crate::settings::section::{clean_token, web_address};
use crate::settings::{Secret, Section};
use crate::support::error::Parsed;
use crate::support::text::shorten;
use crate::time::Clock;

pub const PUBLIC_API: &str = "https://api.telegram.org";
/// In UTF-16 units.
const LONGEST_TEXT: usize = 4096;
/// The most that the API allows, in seconds.
const LONG_POLL: u64 = 50;

pub struct Bot {
    pub api_url: String,
    pub token: Secret,
    pub timeout: Duration,
}

struct Telegram {
    bot: Bot,
    chat_id: String,
    topic: Option<i64>,
    has_replies: bool,
    allowed: Option<Vec<i64>>,
}

pub fn read(section: &Section) -> Parsed<Box<dyn Service>> {
    section.allow_only(&[
        "token",
        "token_env",
        "chat_id",
        "api_url",
        "replies",
        "allow",
        "topic",
        "timeout",
    ])?;
    let number =
        |value: &toml_edit::Value| value.as_integer().or_else(|| value.as_str()?.trim().parse().ok());
    let chat_id = section.required("chat_id", "a whole number, or \"@channelname\"", |value| {
        number(value)
            .map(|id| id.to_string())
            .or_else(|| Some(value.as_str()?.trim().to_owned()).filter(|id| id.starts_with('@')))
    })?;
    let api_url =
        section.optional("api_url", "an address that starts with https:// or http://", |value| {
            web_address(value.as_str()?)
        })?;
    let token = section
        .secret("token", clean_token)?
        .ok_or_else(|| section.complain(Some("token"), "it is missing; give token or token_env"))?;
    Ok(Box::new(Telegram {
        bot: Bot {
            api_url: api_url.unwrap_or_else(|| PUBLIC_API.to_owned()),
            token,
            timeout: section.timeout()?.unwrap_or(USUAL_TIMEOUT),
        },
        chat_id,
        topic: section.optional("topic", "a topic's number", number)?,
        has_replies: section.flag("replies")? == Some(true),
        allowed: section.optional("allow", "a list of user ids", |value| {
            value.as_array()?.iter().map(number).collect()
        })?,
    }))
}

impl Bot {
    fn address(&self) -> String {
        format!("{}/bot{}", self.api_url, self.token.reveal().unwrap_or_default())
    }

    /// Returns the method's result.
    pub fn call(&self, method: &str, body: &Value) -> Result<Value, Failure> {
        let timeout = self.timeout + Duration::from_secs(body["timeout"].as_u64().unwrap_or(0));
        let mut answer = web::call("POST", &format!("{}/{method}", self.address()), None, body, timeout)?;
        if answer.status == 200 && answer.body["ok"] == true {
            return Ok(answer.body["result"].take());
        }
        let (description, parameters) =
            (answer.body["description"].as_str().unwrap_or("it gave no reason"), &answer.body["parameters"]);
        let code = answer.body["error_code"]
            .as_u64()
            .filter(|_| answer.status == 200)
            .unwrap_or(answer.status.into());
        let down = |advice: &str| (ChannelDown, format!(". {advice}"));
        let (kind, advice) =
            match (code, parameters["retry_after"].as_i64(), parameters["migrate_to_chat_id"].as_i64()) {
                (_, Some(seconds), _) => (
                    Pause(SignedDuration::from_secs(seconds)),
                    format!(". Telegram asks for a pause of {seconds} s"),
                ),
                (_, _, Some(moved)) => {
                    down(&format!("The group has become a supergroup; set chat_id = {moved}"))
                }
                (401 | 404, ..) => down("Telegram does not know the token; check it with @BotFather"),
                (403, ..) => {
                    down("The bot is blocked or not in the chat; unblock it, add it, or send it /start")
                }
                (409, ..) => {
                    down("Another program, or a webhook, reads this bot; stop that, or use a bot of its own")
                }
                (400, ..) if description.contains("chat not found") => {
                    down("Check chat_id, and send the bot /start")
                }
                _ => (answer.kind(), String::new()),
            };
        Err(kind.because(format!("HTTP {code}: {description}{advice}")))
    }

    /// An `offset` confirms all before it. It is never kept for long: after an idle week, ids start anew.
    pub fn updates(&self, offset: Option<i64>, wait: bool) -> Result<Vec<Value>, Failure> {
        let mut body = json!({ "timeout": if wait { LONG_POLL } else { 0 }, "allowed_updates": ["message", "callback_query"] });
        offset.into_iter().for_each(|offset| body["offset"] = offset.into());
        let updates: Vec<Value> = serde_json::from_value(self.call("getUpdates", &body)?).unwrap_or_default();
        Ok(updates
            .into_iter()
            .filter(|update| update["update_id"].is_i64() && update["update_id"].as_i64() >= offset)
            .collect())
    }
}

/// No parse_mode: Telegram would reject a title with a stray `_` or `<`. No preview, or it would fetch a
/// body's URL.
fn plain_text(chat: &Value, text: &str) -> Value {
    json!({ "chat_id": chat, "text": shorten(text, LONGEST_TEXT, char::len_utf16), "link_preview_options": { "is_disabled": true } })
}

impl Telegram {
    fn is_group(&self) -> bool {
        self.chat_id.starts_with(['-', '@'])
    }

    /// What is said back is a courtesy. It fails for a late press or an unchanged text, and that is no fault.
    fn handle(&self, update: &Value, respond: &mut Respond) -> Parsed<()> {
        let press = &update["callback_query"];
        let message = if press.is_object() { &press["message"] } else { &update["message"] };
        let text = |message: &Value| message["text"].as_str().unwrap_or_default().to_owned();
        let (chat, original) = (&message["chat"], &message["reply_to_message"]);
        let sender = Sender {
            chat: chat["id"].as_i64().unwrap_or_default(),
            chat_name: format!("@{}", chat["username"].as_str().unwrap_or_default()),
            user: if press.is_object() { press } else { message }["from"]["id"].as_i64().unwrap_or_default(),
            topic: message["message_thread_id"].as_i64().filter(|_| message["is_topic_message"] == true),
        };
        let said = match press["data"].as_str() {
            Some(data) => Said::Press(data.to_owned()),
            None if original["text"].is_string() && !text(message).starts_with('/') => {
                let button = original["reply_markup"]["inline_keyboard"][0][0]["callback_data"]
                    .as_str()
                    .map(str::to_owned);
                Said::Reply { text: text(message), original: text(original), button }
            }
            None => Said::Text {
                text: text(message),
                id: format!("{} {} {}", update["update_id"], chat["id"], message["date"]),
            },
        };
        let said_at = message["date"]
            .as_i64()
            .filter(|_| !press.is_object())
            .and_then(|second| Timestamp::from_second(second).ok());
        let topic = sender.topic;
        let Some(outcome) = respond(&Answer { sender, said_at, said })? else { return Ok(()) };
        if press.is_object() {
            let _ = self.bot.call(
                "answerCallbackQuery",
                &json!({ "callback_query_id": press["id"], "text": shorten(&outcome, 190, char::len_utf16) }),
            );
            let kept = shorten(&text(message), LONGEST_TEXT - 600, char::len_utf16).into_owned();
            let mut edit = plain_text(&chat["id"], format!("{kept}\n\n{outcome}").trim_start());
            edit["message_id"] = message["message_id"].clone();
            let _ = self.bot.call("editMessageText", &edit);
        } else {
            let mut reply = plain_text(&chat["id"], &outcome);
            topic.into_iter().for_each(|topic| reply["message_thread_id"] = topic.into());
            let _ = self.bot.call("sendMessage", &reply);
        }
        Ok(())
    }
}

impl Service for Telegram {
    fn send(&self, message: &Message, clock: &Clock) -> Result<(), Failure> {
        let chat = self.chat_id.parse::<i64>().map_or_else(|_| json!(self.chat_id), Value::from);
        let mut body =
            plain_text(&chat, &message.compose(&message.tickler.title, clock, LONGEST_TEXT, char::len_utf16));
        self.topic.into_iter().for_each(|topic| body["message_thread_id"] = topic.into());
        if !message.buttons.is_empty() {
            let row: Vec<Value> = message
                .buttons
                .iter()
                .map(|(label, data)| json!({ "text": label, "callback_data": data }))
                .collect();
            body["reply_markup"] = json!({ "inline_keyboard": [row] });
        }
        self.bot.call("sendMessage", &body).map(drop)
    }

    fn secret(&self) -> Option<&Secret> {
        Some(&self.bot.token)
    }

    /// A chat takes one message a second, and a group twenty a minute.
    fn pace(&self, was_sent: bool) -> Duration {
        Duration::from_secs(if was_sent && self.is_group() { 3 } else { 1 })
    }

    fn inbox(&self) -> Option<&dyn Inbox> {
        self.has_replies.then_some(self)
    }
}

impl Inbox for Telegram {
    fn source(&self) -> String {
        self.bot.address()
    }

    fn hears(&self, sender: &Sender) -> bool {
        let is_the_chat =
            self.chat_id == sender.chat.to_string() || self.chat_id.eq_ignore_ascii_case(&sender.chat_name);
        let is_allowed =
            self.allowed.as_ref().map_or(!self.is_group(), |allowed| allowed.contains(&sender.user));
        is_the_chat && is_allowed && self.topic.zip(sender.topic).is_none_or(|(ours, its)| ours == its)
    }

    fn deafness(&self) -> Option<&'static str> {
        (self.is_group() && self.allowed.is_none())
            .then_some("a group's answers are heard only from the users in allow = [ID]")
    }

    /// Each request confirms what was handled before it, so it ends with one that brings nothing.
    fn listen(&self, _: &mut Option<String>, wait: bool, respond: &mut Respond) -> Result<(), Failure> {
        let mut offset = None;
        loop {
            let updates = self.bot.updates(offset, wait)?;
            if updates.is_empty() {
                return Ok(());
            }
            for update in updates {
                self.handle(&update, respond).map_err(|cause| Failed.because(cause))?;
                offset = update["update_id"].as_i64().map(|id| id.saturating_add(1));
            }
        }
    }
}

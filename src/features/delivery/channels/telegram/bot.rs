//! Telegram's Bot API: its requests, its refusals, and the updates that it returns.

use std::time::Duration;

use jiff::SignedDuration;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::config::Secret;
use crate::features::delivery::channels::web::{JsonRequest, JsonResponse};
use crate::features::delivery::channels::{
    ChannelError, ChannelErrorKind, SendError, TelegramError,
};

/// The longest that the API holds a request for updates open.
const LONG_POLL: Duration = Duration::from_secs(50);

/// A bot, and the server that it is reached through.
pub struct Bot {
    pub api_url: String,
    pub token: Secret,
    pub timeout: Duration,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    ok: bool,
    result: Value,
    error_code: Option<u64>,
    description: Option<String>,
    parameters: ResponseParameters,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResponseParameters {
    retry_after: Option<i64>,
    migrate_to_chat_id: Option<i64>,
}

/// Something that a person did. The types here have the names and fields of the API's own.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Update {
    pub update_id: i64,
    pub message: Option<ChatMessage>,
    pub edited_message: Option<ChatMessage>,
    pub callback_query: Option<CallbackQuery>,
    pub message_reaction: Option<Reaction>,
}

/// A change of one person's reactions to a message.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reaction {
    pub chat: Chat,
    pub message_id: i64,
    pub user: User,
    pub date: Option<i64>,
    old_reaction: Vec<Emoji>,
    new_reaction: Vec<Emoji>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Emoji {
    emoji: String,
}

impl Reaction {
    pub fn is_thumbs_up(&self) -> bool {
        let has = |all: &[Emoji]| all.iter().any(|reaction| reaction.emoji == "👍");
        has(&self.new_reaction) && !has(&self.old_reaction)
    }
}

/// A press of a button.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CallbackQuery {
    pub id: String,
    pub from: User,
    pub message: ChatMessage,
    pub data: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ChatMessage {
    pub message_id: i64,
    pub date: Option<i64>,
    pub chat: Chat,
    pub from: User,
    /// A photo or a file has its text as a caption.
    #[serde(alias = "caption")]
    pub text: String,
    pub message_thread_id: Option<i64>,
    pub is_topic_message: bool,
    pub reply_to_message: Option<Box<ChatMessage>>,
    #[serde(alias = "caption_entities")]
    pub entities: Vec<Entity>,
    pub forward_origin: Option<IgnoredAny>,
    pub pinned_message: Option<IgnoredAny>,
    photo: Option<IgnoredAny>,
    video: Option<IgnoredAny>,
    document: Option<IgnoredAny>,
    reply_markup: Keyboard,
}

/// Some words of a message that have a format or a link.
#[derive(Deserialize)]
pub struct Entity {
    pub url: Option<String>,
}

/// A private chat or a group.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Chat {
    pub id: i64,
    pub username: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub id: i64,
    pub is_bot: bool,
    pub username: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keyboard {
    inline_keyboard: Vec<Vec<KeyboardButton>>,
}

#[derive(Deserialize)]
struct KeyboardButton {
    callback_data: Option<String>,
}

impl Chat {
    pub fn is_group(&self) -> bool {
        self.id < 0
    }
}

impl ChatMessage {
    pub fn has_attachment(&self) -> bool {
        self.photo.or(self.video).or(self.document).is_some()
    }

    pub fn topic(&self) -> Option<i64> {
        self.message_thread_id.filter(|_| self.is_topic_message)
    }

    pub fn button_data(&self) -> Option<String> {
        self.reply_markup
            .inline_keyboard
            .first()?
            .first()?
            .callback_data
            .clone()
    }
}

impl Bot {
    /// Returns the address that the bot's methods are under. It holds the token.
    pub(super) fn address(&self) -> String {
        format!(
            "{}/bot{}",
            self.api_url,
            self.token.reveal().unwrap_or_default()
        )
    }

    pub fn call(&self, method: &str, body: &Value) -> Result<Value, ChannelError> {
        self.call_within(self.timeout, method, body)
    }

    pub fn identity(&self) -> Result<User, ChannelError> {
        Ok(User::deserialize(self.call("getMe", &json!({}))?).unwrap_or_default())
    }

    /// Returns the updates from `offset` on, which acknowledges all before it. An offset must not
    /// be kept for long, since ids start again after an idle week.
    pub fn updates(&self, offset: Option<i64>, waits: bool) -> Result<Vec<Update>, ChannelError> {
        let wait = if waits { LONG_POLL } else { Duration::ZERO };
        let mut body = json!({
            "timeout": wait.as_secs(),
            "allowed_updates": ["message", "edited_message", "callback_query", "message_reaction"],
        });
        if let Some(offset) = offset {
            body["offset"] = offset.into();
        }
        let result = self.call_within(self.timeout + wait, "getUpdates", &body)?;
        let updates = result
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(read_update);
        Ok(updates
            .filter(|update| Some(update.update_id) >= offset)
            .collect())
    }

    fn call_within(
        &self,
        timeout: Duration,
        method: &str,
        body: &Value,
    ) -> Result<Value, ChannelError> {
        let url = format!("{}/{method}", self.address());
        let request = JsonRequest {
            method: "POST",
            url: &url,
            authorization: None,
            timeout,
        };
        let response = request.send::<Response>(body)?;
        if response.status == 200 && response.body.ok {
            Ok(response.body.result)
        } else {
            Err(refusal(response))
        }
    }
}

/// Parses one update. An unknown shape yields an empty update, which must still be acknowledged or
/// it would block all later ones.
fn read_update(value: &Value) -> Option<Update> {
    let update_id = value["update_id"].as_i64()?;
    Some(Update {
        update_id,
        ..Update::deserialize(value).unwrap_or_default()
    })
}

fn refusal(response: JsonResponse<Response>) -> ChannelError {
    let code = match response.body.error_code {
        Some(code) if response.status == 200 => code,
        _ => response.status.into(),
    };
    let error = known_error(code, &response.body);
    let kind = match error {
        Some(TelegramError::PauseSeconds(seconds)) => {
            ChannelErrorKind::Pause(SignedDuration::from_secs(seconds))
        }
        Some(_) => ChannelErrorKind::ChannelDown,
        None => response.failure_kind(),
    };
    kind.because(SendError::Telegram {
        code,
        description: response.body.description,
        known: error,
    })
}

fn known_error(code: u64, response: &Response) -> Option<TelegramError> {
    if let Some(seconds) = response.parameters.retry_after {
        return Some(TelegramError::PauseSeconds(seconds));
    }
    if let Some(chat) = response.parameters.migrate_to_chat_id {
        return Some(TelegramError::MovedToChat(chat));
    }
    match code {
        401 | 404 => Some(TelegramError::UnknownToken),
        403 => Some(TelegramError::Blocked),
        409 => Some(TelegramError::ReadByAnotherProgram),
        // Telegram has no code of its own for an unknown chat.
        400 if response.description.as_deref()?.contains("chat not found") => {
            Some(TelegramError::UnknownChat)
        }
        _ => None,
    }
}

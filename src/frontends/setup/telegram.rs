//! `setup telegram`: takes a bot's token, and finds the chat in which the person starts the bot.

use std::time::{Duration, Instant};

use super::Reporter;
use super::error::SetupError;
use super::phone::{parse_address, show_link, write_channel};
use super::prompt::ask_secret;
use super::toml_settings::{read_config, set};
use crate::config::{Config, Secret, Timeout, Token};
use crate::features::delivery::channels::ChannelError;
use crate::features::delivery::channels::telegram::{Bot, ChatMessage};
use crate::features::delivery::config::TELEGRAM_API;
use crate::features::delivery::redact;
use crate::model::Channel;
use crate::util::digest::random_hex;
use crate::util::error::{Field, Result};

const CHANNEL: &str = "telegram:phone";
const CODE_CHARS: usize = 12;
const START_TIMEOUT: Duration = Duration::from_mins(10);

/// A server that does not hold a poll open is not asked more often than this.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// Asks for the token, waits for the person to start the bot, and writes the channel's table.
pub fn set_up(api_url: Option<&str>, config: &Config, report: Reporter) -> Result<Channel> {
    let api_url = parse_address(api_url, Field::ApiUrl)?;
    read_config(config)?;
    let question = "Make a bot with @BotFather in Telegram, and paste its token:";
    let token = Token::try_from(ask_secret(question, report)).map_err(|_| SetupError::NoToken)?;
    let token = token.as_ref();
    let bot = Bot {
        api_url: api_url.as_deref().unwrap_or(TELEGRAM_API).to_owned(),
        token: Secret::new(token),
        timeout: Timeout::default().0,
    };
    let cause_of = |error: ChannelError| redact(&error.cause, &[token.to_owned()]);

    let identity = bot
        .identity()
        .map_err(|error| SetupError::TokenRefused(cause_of(error)))?;
    let code = &random_hex()[..CODE_CHARS];
    let link = format!(
        "https://t.me/{}?start={code}",
        identity.username.unwrap_or_default()
    );
    report(&format!(
        "Open this link and press Start, or send /start {code} in a group that has the bot:"
    ));
    show_link(&link, report);
    let start = wait_for_start(&bot, code)
        .map_err(|error| SetupError::TelegramFailed(cause_of(error)))?
        .ok_or(SetupError::StartCodeTimedOut)?;

    write_channel(config, CHANNEL, report, |table| {
        for key in ["token_env", "api_url", "allow", "topic"] {
            table.remove(key);
        }
        set(table, "token", token);
        set(table, "chat_id", start.chat.id);
        set(table, "replies", true);
        if let Some(api_url) = &api_url {
            set(table, "api_url", api_url);
        }
        if start.chat.is_group() {
            set(table, "allow", toml_edit::Array::from_iter([start.from.id]));
        }
        if let Some(topic) = start.topic() {
            set(table, "topic", topic);
        }
    })
}

/// Returns the message that contains `code`, or `None` on timeout. Other messages to the bot are
/// ignored.
fn wait_for_start(bot: &Bot, code: &str) -> Result<Option<ChatMessage>, ChannelError> {
    let started = Instant::now();
    let mut offset = None;
    while started.elapsed() < START_TIMEOUT {
        for update in bot.updates(offset, true)? {
            offset = Some(update.update_id.saturating_add(1));
            if let Some(message) = update.message
                && message.text.starts_with("/start")
                && message.text.split_whitespace().nth(1) == Some(code)
            {
                // This acknowledges the message, so that `deliver` does not answer it later.
                bot.updates(offset, false)?;
                return Ok(Some(message));
            }
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(None)
}

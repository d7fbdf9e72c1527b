//! The Bot API's `sendMessage`.

use std::time::Duration;

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::route::{Failure, Reach};
use super::{http, message};
use crate::model::tickler::Tickler;
use crate::time::Clock;

/// Telegram asks for no more than one message a second to a chat.
pub const PACE: Duration = Duration::from_secs(1);
/// In UTF-16 units.
const LONGEST_TEXT: usize = 4096;

/// `bot` is the API's address with the token in it.
pub fn send(
    bot: &str,
    chat_id: &str,
    timeout: Duration,
    tickler: &Tickler,
    clock: &Clock,
) -> Result<(), Failure> {
    let chat_id = chat_id.parse::<i64>().map_or_else(|_| json!(chat_id), Value::from);
    // No parse_mode: Telegram would reject a title with a stray `_` or `<`.
    let text = message::compose(&tickler.title, tickler, clock, LONGEST_TEXT, char::len_utf16);
    let answer = http::post(
        &format!("{bot}/sendMessage"),
        None,
        &json!({ "chat_id": chat_id, "text": text }),
        timeout,
    )?;
    if answer.status == 200 && answer.body["ok"] == true {
        return Ok(());
    }
    let description = answer.body["description"].as_str().unwrap_or("it gave no reason");
    let parameters = &answer.body["parameters"];
    let code =
        answer.body["error_code"].as_u64().filter(|_| answer.status == 200).unwrap_or(answer.status.into());
    let (reach, advice) =
        match (code, parameters["retry_after"].as_i64(), parameters["migrate_to_chat_id"].as_i64()) {
            (_, Some(seconds), _) => (
                Reach::Pause(SignedDuration::from_secs(seconds)),
                format!(". Telegram asks for a pause of {seconds} s"),
            ),
            (_, _, Some(moved)) => {
                (Reach::Channel, format!(". The group has become a supergroup; set chat_id = {moved}"))
            }
            (401 | 404, ..) => {
                (Reach::Channel, ". Telegram does not know the token; check it with @BotFather".to_owned())
            }
            (403, ..) => (
                Reach::Channel,
                ". The bot is blocked or not in the chat; unblock it, add it, or send it /start".to_owned(),
            ),
            (400, ..) if description.contains("chat not found") => {
                (Reach::Channel, ". Check chat_id, and send the bot /start".to_owned())
            }
            _ => (answer.reach(), String::new()),
        };
    Err(reach.because(format!("HTTP {code}: {description}{advice}")))
}

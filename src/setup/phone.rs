//! Making a channel to a phone.

use std::io::{self, BufRead, IsTerminal, Read};
use std::time::{Duration, Instant};

use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use serde_json::{Value, json};
use toml_edit::TableLike;

use super::toml_settings::{edit_config, set, table};
use super::{Say, service};
use crate::channels::telegram::{Bot, PUBLIC_API};
use crate::channels::{Failure, Routes, USUAL_TIMEOUT, ntfy};
use crate::platform;
use crate::settings::section::{clean_token, web_address};
use crate::settings::{Config, Secret, Settings};
use crate::support::digest::random_hex;
use crate::support::error::{Error, Result};
use crate::support::text::quote;

const START_PATIENCE: Duration = Duration::from_secs(600);

fn address(flag: &str, given: &str) -> Result<String> {
    let problem = || format!("{} is no address; start it with https:// or http://", quote(given));
    web_address(given).ok_or_else(|| Error::input(flag, problem()))
}

/// One line, from a person or a pipe.
pub fn ask(question: &str, say: Say) -> String {
    if io::stdin().is_terminal() {
        say(question);
    }
    let mut line = String::new();
    let _ = io::stdin().lock().take(4096).read_line(&mut line);
    line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned()
}

/// As [`ask`], with nothing shown of what is typed.
pub fn ask_secret(question: &str, say: Say) -> String {
    platform::set_echo(false);
    let secret = ask(question, say);
    platform::set_echo(true);
    secret
}

fn show_link(link: &str, say: Say) {
    say(&format!("  {link}"));
    if let Ok(code) = QrCode::new(link) {
        // Most terminals are dark, and scanners read either way.
        let mut image = code.render::<Dense1x2>();
        image.dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build().lines().for_each(say);
    }
}

fn write_channel(config: &Config, name: &str, say: Say, fill: impl FnOnce(&mut dyn TableLike)) -> Result<()> {
    edit_config(config, say, |document| {
        fill(table(document, &["channels", name])?);
        // `--notify push` meant the only channel, and goes on meaning it.
        if let ([only], None) = (&config.channels[..], &config.delivery.default)
            && only.name != name
        {
            set(table(document, &["delivery"])?, "default", &only.name);
        }
        Ok(())
    })?;
    say(&format!("Reminders made with --notify {name} will go there."));
    if service::installed().is_none() {
        say("To have them sent as they come due, run: tickler setup service");
    }
    Ok(())
}

pub fn ntfy(server: Option<&str>, settings: &Settings, say: Say) -> Result<String> {
    let (name, config) = ("ntfy:phone", &settings.config);
    let server = server.map(|given| address("server", given)).transpose()?;
    let section = config.channels.iter().find(|section| section.name == name);
    let configured = |key: &str| section?.optional(key, "", |value| web_address(value.as_str()?)).ok()?;
    let server_of = |url: &str| url.rsplit_once('/').map(|(server, _)| server.to_owned());
    let known_server = configured("url").and_then(|url| server_of(&url));
    if server.is_some() && known_server.is_some() && server != known_server {
        return Err(config.blame(&format!("{name} is on another server; remove or rename its table first")));
    }
    let server = server.or(known_server).unwrap_or_else(|| ntfy::PUBLIC_SERVER.to_owned());
    let topic = |key: &str| configured(key).unwrap_or_else(|| format!("{server}/tickler-{}", random_hex()));
    let (url, reply_url) = (topic("url"), topic("reply_url"));
    write_channel(config, name, say, |channel| {
        set(channel, "url", &url);
        set(channel, "reply_url", &reply_url);
    })?;
    say(
        "In the ntfy app, subscribe to this topic. Whoever knows it can read your reminders and answer them.",
    );
    show_link(&url, say);
    Ok(name.to_owned())
}

pub fn telegram(api_url: Option<&str>, settings: &Settings, say: Say) -> Result<String> {
    let (name, config) = ("telegram:phone", &settings.config);
    let api_url = api_url.map(|given| address("api-url", given)).transpose()?;
    // Before the person is put to any trouble.
    edit_config(config, say, |_| Ok(()))?;
    let token = clean_token(&ask_secret("Make a bot with @BotFather in Telegram, and paste its token:", say))
        .ok_or_else(|| Error::Refused("stdin held no token; @BotFather in Telegram gives one".to_owned()))?;
    let bot = Bot {
        api_url: api_url.clone().unwrap_or_else(|| PUBLIC_API.to_owned()),
        token: Secret::known(&token),
        timeout: USUAL_TIMEOUT,
    };
    let explain = |failure: Failure| format!("{}. Nothing was changed", Routes::hide(&token, &failure.cause));
    let me = bot.call("getMe", &json!({})).map_err(|failure| Error::Refused(explain(failure)))?;
    let code = &random_hex()[..12];
    say(&format!("Open this link and press Start, or send /start {code} in a group that has the bot:"));
    show_link(&format!("https://t.me/{}?start={code}", me["username"].as_str().unwrap_or_default()), say);
    let start = wait_for_start(&bot, code).map_err(|failure| Error::Stopped(explain(failure)))?;
    let (chat, user, start) = start
        .and_then(|start| Some((start["chat"]["id"].as_i64()?, start["from"]["id"].as_i64(), start)))
        .ok_or_else(|| {
            Error::Stopped("the code did not arrive within ten minutes; run this again".to_owned())
        })?;
    write_channel(config, name, say, |channel| {
        ["token_env", "api_url", "allow", "topic"].iter().for_each(|key| _ = channel.remove(key));
        set(channel, "token", &token);
        set(channel, "chat_id", chat);
        set(channel, "replies", true);
        if let Some(api_url) = &api_url {
            set(channel, "api_url", api_url);
        }
        if chat < 0 {
            set(channel, "allow", toml_edit::Array::from_iter(user));
        }
        if let Some(topic) = start["message_thread_id"].as_i64().filter(|_| start["is_topic_message"] == true)
        {
            set(channel, "topic", topic);
        }
    })?;
    Ok(name.to_owned())
}

/// The message that carries `code`. Whoever else writes to the bot is passed over.
fn wait_for_start(bot: &Bot, code: &str) -> std::result::Result<Option<Value>, Failure> {
    let (deadline, mut offset) = (Instant::now() + START_PATIENCE, None);
    while Instant::now() < deadline {
        for mut update in bot.updates(offset, true)? {
            offset = update["update_id"].as_i64().map(|id| id + 1);
            let text = update["message"]["text"].as_str().unwrap_or_default();
            if text.starts_with("/start") && text.split_whitespace().nth(1) == Some(code) {
                bot.updates(offset, false)?;
                return Ok(Some(update["message"].take()));
            }
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(None)
}

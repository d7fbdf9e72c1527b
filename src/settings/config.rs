//! The channels in `config.toml`. Any value may be a secret, so no message here repeats one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use ureq::http::Uri;

use crate::model::channel::Channel;
use crate::support::error::{Error, Parsed, Result};
use crate::support::files;
use crate::support::text::quote;

const TELEGRAM_API: &str = "https://api.telegram.org";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Config {
    pub path: PathBuf,
    /// A mistake in one channel leaves the others usable.
    pub channels: BTreeMap<Channel, Parsed<Destination>>,
}

#[derive(Clone)]
pub struct Destination {
    pub service: Service,
    pub timeout: Duration,
}

#[derive(Clone)]
pub enum Service {
    Telegram { api_url: String, token: Token, chat_id: String },
    Ntfy { server: String, topic: String, token: Option<Token> },
    Command { argv: Vec<String> },
}

/// A variable that is not set matters only to the sender: an MCP server need not hold the token.
#[derive(Clone)]
pub struct Token(Parsed<String>);

impl Token {
    pub fn reveal(&self) -> Parsed<&str> {
        self.0.as_deref().map_err(Clone::clone)
    }
}

impl Destination {
    pub fn token(&self) -> Option<&Token> {
        match &self.service {
            Service::Telegram { token, .. } => Some(token),
            Service::Ntfy { token, .. } => token.as_ref(),
            Service::Command { .. } => None,
        }
    }
}

impl Config {
    pub fn load(real_store: &Path) -> Result<Self> {
        let (path, is_named) = super::config_path(real_store)?;
        let text = match files::open_if_present(&path)? {
            Some(file) => files::decode(files::read_bounded(&file, &path)?),
            None if is_named => Err("TICKLER_CONFIG names it, but there is no such file".to_owned()),
            None => Ok(String::new()),
        };
        let channels = text.and_then(|text| parse(&text)).map_err(|problem| Error::file(&path, problem))?;
        Ok(Self { path, channels })
    }

    pub fn get(&self, channel: &Channel) -> Option<Result<&Destination>> {
        Some(self.channels.get(channel)?.as_ref().map_err(|problem| Error::file(&self.path, problem)))
    }

    /// Each channel, with what keeps this process from sending to it, if anything does.
    pub fn senders(&self) -> impl Iterator<Item = (&Channel, Result<&Destination>)> {
        self.channels.iter().map(|(channel, destination)| {
            let ready = destination.as_ref().map_err(Clone::clone).and_then(|destination| {
                destination.token().map(Token::reveal).transpose().map(|_| destination)
            });
            (channel, ready.map_err(|problem| Error::file(&self.path, problem)))
        })
    }
}

type Value<'a> = Spanned<DeValue<'a>>;

fn parse(text: &str) -> Parsed<BTreeMap<Channel, Parsed<Destination>>> {
    let line = |offset: usize| files::line_at(text.as_bytes(), offset);
    // The parser's own report quotes the line, token and all.
    let root = DeTable::parse(text).map_err(|error| {
        let line = line(error.span().map_or(0, |span| span.start));
        let content = text.lines().nth(line - 1).unwrap_or_default();
        let key = content.split_once('=').map(|(key, _)| key.trim());
        let key = key.filter(|key| key.chars().all(|c| c.is_ascii_alphabetic() || c == '_'));
        let key = key.map(|key| format!(", key {key}")).unwrap_or_default();
        // Both come with text that was pasted from a web page, and look like the real thing.
        let pasted = match content.contains(['\u{a0}', '“', '”']) {
            true => "; it has a no-break space or curly quotes, so type it again",
            false => "",
        };
        format!("line {line}{key}: not valid TOML: {}{pasted}", error.message())
    })?;
    let mut channels = BTreeMap::new();
    for (key, value) in root.get_ref() {
        let Some(tables) =
            value.get_ref().as_table().filter(|_| key.get_ref().eq_ignore_ascii_case("channels"))
        else {
            let (line, key) = (line(key.span().start), quote(key.get_ref()));
            return Err(format!(
                "line {line}, key {key}: every setting belongs under a heading such as [channels.\"ntfy:phone\"]"
            ));
        };
        for (name, table) in tables {
            let section =
                Section { text, channel: Channel::named(name.get_ref()), offset: name.span().start, table };
            let destination = match channels.contains_key(&section.channel) {
                true => Err(section.complain(None, "it is defined twice")),
                false => section.destination(),
            };
            channels.insert(section.channel, destination);
        }
    }
    Ok(channels)
}

/// One channel's table.
struct Section<'a> {
    text: &'a str,
    channel: Channel,
    offset: usize,
    table: &'a Value<'a>,
}

impl Section<'_> {
    fn destination(&self) -> Parsed<Destination> {
        let kind = self.channel.name().split_once(':').filter(|(_, name)| !name.is_empty());
        let service = match kind.map(|(kind, _)| kind) {
            Some("telegram") => self.telegram(),
            Some("ntfy") => self.ntfy(),
            Some("command") => self.command(),
            _ => Err(self.complain(None, "name it telegram:NAME, ntfy:NAME or command:NAME")),
        }?;
        let timeout = self.optional("timeout", "a duration of up to an hour, such as \"30s\"", |value| {
            let length = crate::time::Duration::parse(value.as_str()?).ok()?.nominal().unsigned_abs();
            (length.as_secs() <= 3600).then_some(length)
        })?;
        Ok(Destination { service, timeout: timeout.unwrap_or(DEFAULT_TIMEOUT) })
    }

    fn telegram(&self) -> Parsed<Service> {
        self.allow_only(&["token", "token_env", "chat_id", "api_url", "timeout"])?;
        let chat_id =
            self.required("chat_id", "a whole number, or \"@channelname\"", |value| match value {
                DeValue::Integer(number) => {
                    Some(i64::from_str_radix(number.as_str(), number.radix()).ok()?.to_string())
                }
                _ => Some(value.as_str()?.trim().to_owned())
                    .filter(|id| id.parse::<i64>().is_ok() || id.starts_with('@')),
            })?;
        let api_url = self.optional("api_url", "an address that starts with https:// or http://", url)?;
        let token = self
            .token()?
            .ok_or_else(|| self.complain(Some("token"), "it is missing; give token or token_env"))?;
        Ok(Service::Telegram { api_url: api_url.unwrap_or_else(|| TELEGRAM_API.to_owned()), token, chat_id })
    }

    fn ntfy(&self) -> Parsed<Service> {
        self.allow_only(&["url", "token", "token_env", "timeout"])?;
        let (server, topic) =
            self.required("url", "a topic's address, such as \"https://ntfy.sh/my-topic\"", |value| {
                let url = url(value)?;
                let (server, topic) = url.rsplit_once('/').filter(|(server, _)| !server.ends_with('/'))?;
                let is_topic =
                    topic.len() <= 64 && topic.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
                is_topic.then(|| (format!("{server}/"), topic.to_owned()))
            })?;
        Ok(Service::Ntfy { server, topic, token: self.token()? })
    }

    fn command(&self) -> Parsed<Service> {
        self.allow_only(&["argv", "timeout"])?;
        let expected =
            "a list of strings, with a fixed program first, such as [\"notify-send\", \"--\", \"{title}\"]";
        let argv = self.required("argv", expected, |value| {
            let words = value.as_array()?.iter().map(|word| word.get_ref().as_str().map(str::to_owned));
            let mut argv = words.collect::<Option<Vec<String>>>()?;
            let program = argv.first_mut().filter(|program| !program.is_empty() && !program.contains('{'))?;
            *program = super::expand_home(Path::new(program)).ok()?.to_str()?.to_owned();
            Some(argv)
        })?;
        Ok(Service::Command { argv })
    }

    fn token(&self) -> Parsed<Option<Token>> {
        let literal = self.optional("token", "the token, in quotes and with no spaces", |value| {
            clean_token(value.as_str()?)
        })?;
        let variable =
            self.optional("token_env", "the name of a variable; a token itself goes in token", |value| {
                let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                // ntfy's tokens would pass for names, and a name is shown when it is not set.
                Some(value.as_str()?.trim())
                    .filter(is_name)
                    .filter(|name| !name.is_empty() && !name.starts_with("tk_"))
                    .map(str::to_owned)
            })?;
        match (literal, variable) {
            (Some(_), Some(_)) => Err(self.complain(Some("token_env"), "give token or token_env, not both")),
            (None, Some(name)) => {
                let token = super::variable(&name).and_then(|value| clean_token(value.to_str()?));
                let unset =
                    format!("the variable {name} holds no token here; set it where tickler deliver runs");
                Ok(Some(Token(token.ok_or_else(|| self.complain(Some("token_env"), &unset)))))
            }
            (literal, None) => Ok(literal.map(|token| Token(Ok(token)))),
        }
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &Value<'_>)> {
        self.table
            .get_ref()
            .as_table()
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.get_ref().as_ref(), value))
    }

    fn find(&self, key: &str) -> Option<&Value<'_>> {
        self.entries().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    fn allow_only(&self, keys: &[&str]) -> Parsed<()> {
        match self.entries().find(|(name, _)| !keys.iter().any(|key| key.eq_ignore_ascii_case(name))) {
            Some((name, _)) => {
                Err(self.complain(Some(name), &format!("there is no such key; use {}", keys.join(", "))))
            }
            None => Ok(()),
        }
    }

    fn optional<T>(
        &self,
        key: &str,
        expected: &str,
        read: impl FnOnce(&DeValue) -> Option<T>,
    ) -> Parsed<Option<T>> {
        let wrong = || self.complain(Some(key), &format!("it must be {expected}"));
        self.find(key).map(|value| read(value.get_ref()).ok_or_else(wrong)).transpose()
    }

    fn required<T>(&self, key: &str, expected: &str, read: impl FnOnce(&DeValue) -> Option<T>) -> Parsed<T> {
        self.optional(key, expected, read)?
            .ok_or_else(|| self.complain(Some(key), &format!("it is missing; give {expected}")))
    }

    fn complain(&self, key: Option<&str>, problem: &str) -> String {
        let offset = key.and_then(|key| self.find(key)).map_or(self.offset, |value| value.span().start);
        let key = key.map(|key| format!(", key {key}")).unwrap_or_default();
        format!(
            "line {}, channel {}{key}: {problem}",
            files::line_at(self.text.as_bytes(), offset),
            quote(self.channel.name())
        )
    }
}

fn clean_token(text: &str) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_graphic() && !"?#\"<>\\`".contains(c);
    Some(text.trim()).filter(|token| !token.is_empty() && token.chars().all(is_plain)).map(str::to_owned)
}

/// Without a slash at its end.
fn url(value: &DeValue) -> Option<String> {
    let text = value.as_str()?.trim().trim_end_matches('/');
    let uri: Uri = text.parse().ok()?;
    let is_web =
        matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some_and(|host| !host.is_empty());
    (is_web && !text.contains(['?', '#'])).then(|| text.to_owned())
}

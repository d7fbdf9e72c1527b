//! The channels that this process can send to.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::channels::{
    self, ChannelError, ChannelErrorKind, Pace, SendError, ServerLimits, Service,
};
use crate::fault::Fault;
use crate::model::Channel;
use crate::render::chat::ListForm;
use crate::settings::channels::ChannelConfig;
use crate::settings::{Config, ConfigError};
use crate::support::digest::hash;
use crate::support::text::{one_line, shorten_chars};

const MAX_CAUSE_CHARS: usize = 400;

/// Every configured channel, with its route or the reason why it has none.
#[derive(Default)]
pub struct Routes {
    here: BTreeMap<Channel, Result<Route, ConfigError>>,
    /// The channels that get no message from here: those of runs, and those that another machine
    /// sends to.
    elsewhere: BTreeSet<Channel>,
}

/// A channel that has all it needs to send.
#[derive(Clone)]
pub struct Route {
    pub service: Arc<dyn Service>,
    /// The tokens of all channels, since a program can print its whole environment.
    tokens: Arc<[String]>,
}

/// What the engine must know about a channel.
#[derive(Clone, Default)]
pub struct Capabilities {
    pub pace: Pace,
    pub daily_limit: Option<u32>,
    pub takes_foreign_text: bool,
    pub list_form: Option<ListForm>,
    /// The key of the channel's inbox, if answers are turned on.
    pub inbox: Option<String>,
    pub server: Option<ServerLimits>,
}

/// A failed request, whose cause is safe to print and to store.
#[derive(Clone, Debug)]
pub struct RedactedError {
    pub kind: ChannelErrorKind,
    pub cause: String,
}

impl Routes {
    /// Makes a route for each sound channel of `config` whose token this process has.
    pub fn new(config: &Config) -> Self {
        let tokens: Arc<[String]> = tokens_of(config).into();
        let mut routes = Self::default();
        for (channel, config) in &config.channels {
            let service = config.as_ref().map_err(Clone::clone).and_then(|config| {
                if let Some(secret) = config.secret() {
                    secret.reveal()?;
                }
                Ok(channels::service(config))
            });
            match service.transpose() {
                Some(service) => {
                    let route = service.map(|service| Route {
                        service,
                        tokens: Arc::clone(&tokens),
                    });
                    routes.here.insert(channel.clone(), route);
                }
                None => {
                    routes.elsewhere.insert(channel.clone());
                }
            }
        }
        routes
    }

    /// Whether `channel` is in the config, be it for this machine or for another.
    pub fn knows(&self, channel: &Channel) -> bool {
        self.here.contains_key(channel) || self.elsewhere.contains(channel)
    }

    /// Returns `None` if `channel` is not for this machine to send to.
    pub fn get(&self, channel: &Channel) -> Option<&Result<Route, ConfigError>> {
        self.here.get(channel)
    }

    /// Whether the config has no channel at all.
    pub fn is_empty(&self) -> bool {
        self.here.is_empty() && self.elsewhere.is_empty()
    }

    /// Iterates over the channels that can send.
    pub fn usable(&self) -> impl Iterator<Item = (&Channel, &Route)> {
        self.here
            .iter()
            .filter_map(|(channel, route)| Some((channel, route.as_ref().ok()?)))
    }

    /// Returns why each of the other channels cannot send.
    pub fn mistakes(&self) -> Vec<Fault> {
        self.here
            .values()
            .filter_map(|route| route.as_ref().err())
            .cloned()
            .map(Fault::from)
            .collect()
    }

    /// Describes each channel that can send.
    pub(super) fn capabilities(&self) -> BTreeMap<Channel, Capabilities> {
        self.usable()
            .map(|(channel, route)| (channel.clone(), route.capabilities()))
            .collect()
    }
}

impl Route {
    /// Makes a request of the service. Every failure leaves through here, where the tokens are
    /// taken out of it.
    pub fn call<T>(
        &self,
        request: impl FnOnce(&dyn Service) -> Result<T, ChannelError>,
    ) -> Result<T, RedactedError> {
        // Requests run on threads of their own, where a panic would leave the engine waiting for
        // ever.
        let result = catch_unwind(AssertUnwindSafe(|| request(&*self.service)))
            .unwrap_or_else(|_| Err(ChannelErrorKind::Unclear.because(SendError::Panic)));
        result.map_err(|error| RedactedError {
            kind: error.kind,
            cause: redact(&error.cause, &self.tokens),
        })
    }

    /// Returns a key that is the same for channels which share an inbox, and is safe to store.
    pub fn inbox_key(&self) -> Option<String> {
        Some(hash(&self.service.inbox()?.address()))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            pace: self.service.pace(),
            daily_limit: self.service.daily_limit(),
            takes_foreign_text: self.service.takes_foreign_text(),
            list_form: self.service.list_form(),
            inbox: self.inbox_key(),
            server: self.service.server().map(|server| server.limits()),
        }
    }
}

/// Returns the tokens of all channels, as far as this process has them.
pub fn tokens_of(config: &Config) -> Vec<String> {
    let secrets = config
        .channels
        .values()
        .flatten()
        .filter_map(ChannelConfig::secret);
    secrets
        .filter_map(|secret| secret.reveal().ok())
        .map(str::to_owned)
        .chain(config.github_tokens.iter().map(|(_, token)| token.clone()))
        .filter(|token| !token.is_empty())
        .collect()
}

/// Puts `error` into one short line that holds none of `tokens`.
pub fn redact(error: &SendError, tokens: &[String]) -> String {
    let text = without_tokens(&error.to_string(), tokens);
    one_line(&shorten_chars(text.trim(), MAX_CAUSE_CHARS)).into_owned()
}

/// Returns `text` with each of `tokens` hidden.
pub fn without_tokens(text: &str, tokens: &[String]) -> String {
    // A server that echoes a URL may have encoded the colon of a Telegram token, so the part after
    // the colon is hidden by itself too.
    let endings = tokens
        .iter()
        .filter_map(|token| token.rsplit(':').next())
        .filter(|ending| ending.len() > 3);
    let mut secrets: Vec<&str> = tokens.iter().map(String::as_str).chain(endings).collect();
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    secrets.into_iter().fold(text.to_owned(), |text, secret| {
        text.replace(secret, "[token]")
    })
}

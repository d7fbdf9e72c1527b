//! The channels that this process can send to.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::channels::{
    self, ChannelError, ChannelErrorKind, Pace, SendError, ServerLimits, Service,
};
use crate::config::secret::without_tokens;
use crate::config::{Config, ConfigError, Secret};
use crate::features::delivery::config::ServiceConfig;
use crate::model::Channel;
use crate::render::chat::ListForm;
use crate::util::digest::hash;
use crate::util::error::inline_hints;
use crate::util::text::{one_line, shorten_chars};
use crate::util::warning::Warning;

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
    /// Creates a route for each valid channel of `config` whose token this process has.
    pub fn new(config: &Config) -> Self {
        let tokens: Arc<[String]> = config.tokens.clone().into();
        let mut routes = Self::default();
        for (channel, table) in &config.channels {
            let route = match (table, config.channel::<ServiceConfig>(channel)) {
                (Err(error), _) => Err(error.clone()),
                (Ok(_), Some(service)) => {
                    service
                        .token()
                        .map(Secret::reveal)
                        .transpose()
                        .map(|_| Route {
                            service: channels::service(service),
                            tokens: Arc::clone(&tokens),
                        })
                }
                (Ok(_), None) => {
                    routes.elsewhere.insert(channel.clone());
                    continue;
                }
            };
            routes.here.insert(channel.clone(), route);
        }
        routes
    }

    /// Whether `channel` is in the config, whether for this machine or for another.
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
    pub fn mistakes(&self) -> Vec<Warning> {
        self.here
            .values()
            .filter_map(|route| route.as_ref().err())
            .cloned()
            .map(Warning::from)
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
    /// Sends a request to the service. Every failure leaves through here, where the tokens are
    /// taken out of it.
    pub fn call<T>(
        &self,
        request: impl FnOnce(&dyn Service) -> Result<T, ChannelError>,
    ) -> Result<T, RedactedError> {
        // Requests run on threads of their own, where a panic would leave the engine waiting
        // forever.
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

/// Puts `error` into one short line that holds none of `tokens`.
pub fn redact(error: &SendError, tokens: &[String]) -> String {
    let text = without_tokens(&inline_hints(&error.to_string()), tokens);
    one_line(&shorten_chars(text.trim(), MAX_CAUSE_CHARS)).into_owned()
}

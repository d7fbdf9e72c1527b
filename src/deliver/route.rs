//! One channel that can be sent to, and the ways in which a send fails.

use std::cmp::Reverse;

use jiff::SignedDuration;

use super::{command, ntfy, telegram};
use crate::model::channel::Channel;
use crate::model::tickler::Tickler;
use crate::settings::{Config, Destination, Service, Token};
use crate::support::text::{one_line, shorten};
use crate::time::Clock;

const LONGEST_CAUSE: usize = 400;

pub struct Failure {
    pub reach: Reach,
    pub cause: String,
}

/// What a failure says about the channel's other messages.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Nothing: this one was rejected.
    Message,
    /// It may be this one, or the service may be down.
    Unknown,
    /// They would all fail.
    Channel,
    /// The service wants no more for this long.
    Pause(SignedDuration),
}

impl Reach {
    pub fn because(self, cause: impl Into<String>) -> Failure {
        Failure { reach: self, cause: cause.into() }
    }
}

#[derive(Clone)]
pub struct Route {
    pub channel: Channel,
    pub destination: Destination,
    /// Every channel's, since a command can print its whole environment. The longest come first.
    secrets: Vec<String>,
}

impl Route {
    /// The usable channels, and what is wrong with the others.
    pub fn all(config: &Config) -> (Vec<Self>, Vec<String>) {
        let (mut routes, mut mistakes) = (Vec::new(), Vec::new());
        for (channel, destination) in config.senders() {
            match destination {
                Ok(destination) => routes.push(Self::new(channel, destination, config)),
                Err(error) => mistakes.push(error.to_string()),
            }
        }
        (routes, mistakes)
    }

    pub fn new(channel: &Channel, destination: &Destination, config: &Config) -> Self {
        let tokens = config.channels.values().flatten().filter_map(|each| each.token()?.reveal().ok());
        // An echoed URL may have the colon of a Telegram token encoded.
        let parts = tokens.flat_map(|token| [token, token.rsplit(':').next().unwrap_or(token)]);
        let mut secrets: Vec<String> = parts.filter(|part| !part.is_empty()).map(str::to_owned).collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self { channel: channel.clone(), destination: destination.clone(), secrets }
    }

    /// Every failure leaves through here, where the tokens are taken out of it.
    pub fn send(&self, tickler: &Tickler, clock: &Clock) -> Result<(), Failure> {
        let timeout = self.destination.timeout;
        let token = self
            .destination
            .token()
            .map(Token::reveal)
            .transpose()
            .map_err(|cause| Reach::Channel.because(cause))?;
        let sent = match &self.destination.service {
            Service::Telegram { api_url, chat_id, .. } => {
                let bot = format!("{api_url}/bot{}", token.unwrap_or_default());
                telegram::send(&bot, chat_id, timeout, tickler, clock)
            }
            Service::Ntfy { server, topic, .. } => ntfy::send(server, topic, token, timeout, tickler, clock),
            Service::Command { argv } => command::run(argv, timeout, tickler, clock),
        };
        sent.map_err(|Failure { reach, cause }| {
            let cause = self.secrets.iter().fold(cause, |cause, secret| cause.replace(secret, "[token]"));
            reach.because(one_line(&shorten(cause.trim(), LONGEST_CAUSE, |_| 1)))
        })
    }
}

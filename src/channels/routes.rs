//! The configured channels.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Failure, KINDS, Service};
use crate::model::channel::Channel;
use crate::settings::{Config, Section};
use crate::support::digest::hash;
use crate::support::error::{Error, Parsed, Result};
use crate::support::text::{one_line, shorten};

const LONGEST_CAUSE: usize = 400;

/// A mistake in one channel leaves the others usable.
#[derive(Default)]
pub struct Routes {
    path: PathBuf,
    routes: BTreeMap<Channel, Parsed<Route>>,
}

#[derive(Clone)]
pub struct Route {
    pub channel: Channel,
    pub service: Arc<dyn Service>,
    /// Every channel's, since a command can print its whole environment. The longest come first.
    secrets: Arc<[String]>,
}

fn service(section: &Section) -> Parsed<Box<dyn Service>> {
    let kind = section.name.split_once(':').filter(|(_, name)| !name.is_empty()).map(|(kind, _)| kind);
    let misnamed =
        || section.complain(None, &format!("name it {}:NAME", KINDS.map(|(kind, _)| kind).join(":NAME or ")));
    KINDS.iter().find(|(name, _)| Some(*name) == kind).ok_or_else(misnamed)?.1(section)
}

/// An echoed URL may have the colon of a Telegram token encoded.
fn forms(token: &str) -> [&str; 2] {
    [token, token.rsplit(':').next().filter(|end| end.len() > 3).unwrap_or(token)]
}

impl Routes {
    /// For a token that no channel has yet.
    pub fn hide(token: &str, text: &str) -> String {
        forms(token).iter().fold(text.to_owned(), |text, form| text.replace(form, "[token]"))
    }

    pub fn of(config: &Config) -> Self {
        let mut services = BTreeMap::new();
        for section in &config.channels {
            let channel = Channel::named(&section.name);
            let read = if services.contains_key(&channel) {
                Err(section.complain(None, "it is defined twice"))
            } else {
                service(section)
            };
            services.insert(channel, read);
        }
        let tokens = services.values().flatten().filter_map(|service| service.secret()?.reveal().ok());
        let mut secrets: Vec<String> = tokens.flat_map(forms).map(str::to_owned).collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        let secrets: Arc<[String]> = secrets.into();
        let route = |(channel, service): (Channel, Parsed<Box<dyn Service>>)| {
            (
                channel.clone(),
                service.map(|service| Route { channel, service: service.into(), secrets: secrets.clone() }),
            )
        };
        Self { path: config.path.clone(), routes: services.into_iter().map(route).collect() }
    }

    pub fn channels(&self) -> impl Iterator<Item = &Channel> {
        self.routes.keys()
    }

    pub fn get(&self, channel: &Channel) -> Option<Result<&Route>> {
        Some(self.routes.get(channel)?.as_ref().map_err(|problem| Error::file(&self.path, problem)))
    }

    /// Each channel, with what keeps this process from sending to it, if anything does.
    pub fn senders(&self) -> impl Iterator<Item = (&Channel, Result<&Route>)> {
        self.routes.iter().map(|(channel, route)| {
            let has_secret =
                |route: &Route| route.service.secret().map_or(Ok(()), |secret| secret.reveal().map(drop));
            let ready =
                route.as_ref().map_err(Clone::clone).and_then(|route| has_secret(route).map(|()| route));
            (channel, ready.map_err(|problem| Error::file(&self.path, problem)))
        })
    }

    pub fn usable(&self) -> impl Iterator<Item = &Route> {
        self.senders().filter_map(|(_, route)| route.ok())
    }

    pub fn mistakes(&self) -> Vec<String> {
        self.senders().filter_map(|(_, route)| Some(route.err()?.to_string())).collect()
    }
}

impl Route {
    /// Every failure leaves through here, where the tokens are taken out of it.
    pub fn run<T>(
        &self,
        work: impl FnOnce(&dyn Service) -> std::result::Result<T, Failure>,
    ) -> std::result::Result<T, Failure> {
        work(&*self.service).map_err(|Failure { kind, cause }| {
            let cause = self.secrets.iter().fold(cause, |cause, secret| cause.replace(secret, "[token]"));
            kind.because(one_line(&shorten(cause.trim(), LONGEST_CAUSE, |_| 1)))
        })
    }

    /// The same for channels that share an inbox, and safe to store.
    pub fn inbox_key(&self) -> Option<String> {
        Some(hash(&self.service.inbox()?.source()))
    }
}

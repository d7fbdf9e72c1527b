//! Which channel a name in a request stands for.

use std::path::PathBuf;

use super::Context;
use super::mark_sent::uses_poller;
use crate::error::{Error, Field, Result, WithField};
use crate::model::Channel;
use crate::settings::Config;
use crate::support::text::quote;

/// Returns the channel that `name` stands for. It must be known, since a misspelt channel would
/// take a reminder to nobody.
pub fn choose_channel(name: &str, field: Field, context: &Context) -> Result<Channel> {
    let config = &context.config;
    let mut channel = Channel::named(name);
    if channel.is_built_in() && !name.trim().is_empty() {
        return Ok(channel);
    }
    config.readable()?;
    if channel.is_default_alias() {
        channel = default_channel(config).with_field(field.clone())?;
    }
    match config.channels.get(&channel) {
        _ if channel == Channel::poller() => Ok(channel),
        Some(Ok(_)) => Ok(channel),
        Some(Err(mistake)) => Err(mistake.clone().into()),
        None => {
            let mut known = vec![Channel::Agent];
            known.extend(uses_poller(context).then(Channel::poller));
            known.extend(
                config
                    .channels
                    .keys()
                    .filter(|channel| !channel.is_built_in())
                    .cloned(),
            );
            let name = if channel.is_push() {
                channel.name()
            } else {
                name
            };
            Err(Error::input(
                field,
                ChannelChoiceError::UnknownChannel {
                    name: name.to_owned(),
                    known,
                    config: config.path.clone(),
                },
            ))
        }
    }
}

fn default_channel(config: &Config) -> Result<Channel, ChannelChoiceError> {
    config.push_channel().map_err(|channels| {
        if channels.is_empty() {
            return ChannelChoiceError::NoPushChannel;
        }
        ChannelChoiceError::AmbiguousPush {
            channels,
            config: config.path.clone(),
        }
    })
}

/// Why a name stands for no channel that the request can use.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ChannelChoiceError {
    #[error(
        "{} is not a channel; use one of {}, or add it to {}",
        quote(.name), channel_names(.known, ", "), .config.display()
    )]
    UnknownChannel {
        name: String,
        known: Vec<Channel>,
        config: PathBuf,
    },
    #[error("{} is not a configured channel; add it to {}", quote(.name), .config.display())]
    NotConfigured { name: String, config: PathBuf },
    #[error("no channel is set up to push to; `tickler setup ntfy` makes one")]
    NoPushChannel,
    #[error(
        "push could be {}; name one, or set default under [delivery] in {}",
        channel_names(.channels, " or "), .config.display()
    )]
    AmbiguousPush {
        channels: Vec<Channel>,
        config: PathBuf,
    },
    #[error("agent is no push channel; a plain check gives its ticklers")]
    AgentIsNotPushed,
}

fn channel_names(channels: &[Channel], separator: &str) -> String {
    channels
        .iter()
        .map(Channel::name)
        .collect::<Vec<_>>()
        .join(separator)
}

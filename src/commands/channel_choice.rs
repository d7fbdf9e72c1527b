//! Which channel a name in a request stands for.

use std::path::PathBuf;

use super::Context;
use super::mark_sent::uses_poller;
use crate::config::Config;
use crate::model::{Channel, Notify, Via};
use crate::util::error::{Error, Field, Result, WithField};
use crate::util::text::quote;

/// Returns who is reminded under `name`: a channel, or with `both`, the agent and the usual push.
pub fn choose_notify(name: &str, field: Field, context: &Context) -> Result<Notify> {
    if !name.trim().eq_ignore_ascii_case(Notify::BOTH) {
        return choose_channel(name, field, context).map(Notify::from);
    }
    let channel = match usual_push(context)? {
        Some(channel) => channel,
        None => choose_channel(Channel::DEFAULT_ALIAS, field.clone(), context)?,
    };
    if channel.is_run() {
        return Err(Error::input(field, ChannelChoiceError::NoPushChannel));
    }
    Ok(Notify {
        channel,
        is_both: true,
    })
}

/// Returns who is reminded when a request names no channel. A tickler created over MCP also goes to
/// the phone if `[add] notify` names one.
pub fn default_notify(is_sentence: bool, context: &Context) -> Result<Notify> {
    Ok(match (context.via, &context.config.add.notify) {
        (Via::Mcp, _) => usual_push(context)?.map_or_else(Notify::default, |channel| Notify {
            channel,
            is_both: true,
        }),
        (_, Some(name)) if is_sentence => choose_notify(name, Field::AddNotify, context)?,
        _ => Notify::default(),
    })
}

/// Returns the channel that `[add] notify` names, if that takes messages to a person.
fn usual_push(context: &Context) -> Result<Option<Channel>> {
    let Some(name) = &context.config.add.notify else {
        return Ok(None);
    };
    let name = if name.trim().eq_ignore_ascii_case(Notify::BOTH) {
        Channel::DEFAULT_ALIAS
    } else {
        name
    };
    Ok(Some(choose_channel(name, Field::AddNotify, context)?).filter(|channel| channel.is_push()))
}

/// Returns the channel that `name` stands for. It must be known, since a misspelled channel would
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
            let name = if !channel.is_agent() {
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
        "{} is not a channel\nhint: use one of {}, or add it to {}",
        quote(.name), channel_names(.known, ", "), .config.display()
    )]
    UnknownChannel {
        name: String,
        known: Vec<Channel>,
        config: PathBuf,
    },
    #[error("{} is not a configured channel\nhint: add it to {}", quote(.name), .config.display())]
    NotConfigured { name: String, config: PathBuf },
    #[error("no push channel is configured\nhint: run `tickler setup ntfy` to add one")]
    NoPushChannel,
    #[error(
        "push is ambiguous, and could be {}\n\
         hint: name one, or set default under [delivery] in {}",
        channel_names(.channels, " or "), .config.display()
    )]
    AmbiguousPush {
        channels: Vec<Channel>,
        config: PathBuf,
    },
    #[error("agent is not a push channel\nhint: use a plain check to get the agent's ticklers")]
    AgentIsNotPushed,
}

fn channel_names(channels: &[Channel], separator: &str) -> String {
    channels
        .iter()
        .map(Channel::name)
        .collect::<Vec<_>>()
        .join(separator)
}

//! Which channel a name in a request stands for.

use super::Context;
use super::claim::uses_poller;
use crate::error::{Error, Field, InputError, Result, WithField};
use crate::model::Channel;
use crate::settings::Config;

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
                InputError::UnknownChannel {
                    name: name.to_owned(),
                    known,
                    config: config.path.clone(),
                },
            ))
        }
    }
}

fn default_channel(config: &Config) -> Result<Channel, InputError> {
    config.push_channel().map_err(|channels| {
        if channels.is_empty() {
            return InputError::NoPushChannel;
        }
        InputError::AmbiguousPush {
            channels,
            config: config.path.clone(),
        }
    })
}

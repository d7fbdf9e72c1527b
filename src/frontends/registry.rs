//! Registers the features with the core, and builds the context of a request.

use super::chat;
use crate::commands::{Context, Features, config_tables};
use crate::config::{Config, Settings};
use crate::features::{agents, conditions, delivery, desktop, jobs, runs, sync};
use crate::model::Via;
use crate::util::error::Result;

/// Every feature that has hooks.
pub const FEATURES: Features = &[
    &delivery::Channels,
    &desktop::Desktop,
    &runs::Runs,
    &sync::Syncing,
    &conditions::Conditions,
    &jobs::Jobs,
    &agents::Agents,
    &chat::Chat,
];

/// Reads the config alone, for a request that needs no clock.
pub fn config() -> Result<Config> {
    Config::read(&config_tables(FEATURES))
}

pub fn settings() -> Result<Settings> {
    Settings::read(&config_tables(FEATURES))
}

pub fn context(via: Via) -> Result<Context> {
    Context::new(settings()?, FEATURES, via)
}

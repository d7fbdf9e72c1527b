//! The environment and `config.toml`. A request reads both once, as [`Settings`]. Code that needs a
//! variable of its own, such as a proxy's, asks [`environment`].

pub mod claude_settings;
mod delivery;
pub mod environment;
mod error;
mod file;
mod host_rules;
mod local_zone;
pub mod project;
mod reader;
pub mod scripts;
pub mod secret;
pub mod table;
pub mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use delivery::DeliveryConfig;
pub use environment::{Environment, EnvironmentError};
pub use error::{ConfigError, ConfigErrorKind};
pub use file::Config;
pub use reader::{ChannelConfig, KeyHelp, TableKind, TableReader};
pub use secret::{Secret, Token, Variables, is_github_token, tokens_path};
pub use table::{Table, parse_toml};
pub use values::{Timeout, WebAddress};

use crate::time::Clock;
use crate::util::error::Result;

/// All that one request needs from the environment and the config. It is read again for each
/// request, since a laptop may change zone while a server runs.
pub struct Settings {
    pub store: PathBuf,
    pub clock: Clock,
    pub config: Arc<Config>,
    pub environment: Environment,
}

impl Settings {
    /// Reads this process's environment, and the config that it points to.
    pub fn read(readers: &[&TableReader]) -> Result<Self> {
        let store = environment::store_path()?;
        let config = Config::for_store(&store, readers)?;
        let clock = environment::clock(&config)?;
        Ok(Self {
            store,
            clock,
            config: Arc::new(config),
            environment: Environment::read(),
        })
    }
}

impl Config {
    /// Reads the config alone, for a request that needs no clock.
    pub fn read(readers: &[&TableReader]) -> Result<Self> {
        Self::for_store(&environment::store_path()?, readers)
    }

    fn for_store(store: &Path, readers: &[&TableReader]) -> Result<Self> {
        Ok(match environment::path_variable("TICKLER_CONFIG")? {
            Some(path) => Self::load_named(path, readers),
            None => Self::load(environment::config_path_beside(store), readers),
        })
    }
}

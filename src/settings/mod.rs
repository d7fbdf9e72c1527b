//! The environment and `config.toml`. A request reads both once, as [`Settings`]. Code that needs a
//! variable of its own, such as a proxy's, asks [`environment`].

pub mod channels;
pub mod conditions;
mod config;
mod delivery;
pub mod environment;
mod error;
mod host_rules;
mod local_zone;
pub mod project;
mod run_channel;
mod scripts;
mod secret;
mod sync;
mod table;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use config::Config;
pub use delivery::DeliveryConfig;
pub use environment::{Environment, EnvironmentError};
pub use error::{ConfigError, ConfigErrorKind};
pub use run_channel::{RunConfig, RunFormat};
pub use secret::{Secret, Token, is_github_token, tokens_path};
pub use sync::{Login, SyncConfig};
pub use table::parse_toml;
pub use values::{Timeout, WebAddress, is_loopback, origin_of};

use crate::error::Result;
use crate::time::Clock;

/// All that one request needs from the environment and the config. It is read anew for each
/// request, since a laptop may change zone while a server runs.
pub struct Settings {
    pub store: PathBuf,
    pub clock: Clock,
    pub config: Arc<Config>,
    pub environment: Environment,
}

impl Settings {
    /// Reads this process's environment, and the config that it points to.
    pub fn read() -> Result<Self> {
        let store = environment::store_path()?;
        let config = Config::for_store(&store)?;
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
    pub fn read() -> Result<Self> {
        Self::for_store(&environment::store_path()?)
    }

    fn for_store(store: &Path) -> Result<Self> {
        Ok(match environment::path_variable("TICKLER_CONFIG")? {
            Some(path) => Self::load_named(path),
            None => Self::load(environment::config_path_beside(store)),
        })
    }
}

//! The environment and `config.toml`. Nothing else reads either.

pub mod config;
mod delivery;
pub mod environment;
mod host_rules;
mod local_zone;
pub mod project;
pub mod proxy;
pub mod section;

use std::path::PathBuf;
use std::sync::Arc;

use crate::support::error::Result;
use crate::time::Clock;
pub use config::Config;
pub use section::{Secret, Section};

/// All that one request needs to know of them. It is read anew for each: a laptop changes zone, and gets
/// new zone rules, while a server runs.
pub struct Settings {
    pub store: PathBuf,
    pub clock: Clock,
    pub config: Arc<Config>,
    pub surroundings: Surroundings,
}

#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// Where the Node program keeps its SQLite database.
    pub node_database: Option<PathBuf>,
    /// `None` if it has been removed.
    pub working_folder: Option<PathBuf>,
    /// Claude Code's, which stays put when its agent changes folder.
    pub project_folder: Option<PathBuf>,
    /// The conversation that this process belongs to.
    pub session: Option<String>,
}

impl Settings {
    pub fn read() -> Result<Self> {
        let store = environment::store_path()?;
        let (config_path, is_named) = environment::config_path(&store)?;
        let config = Config::load(config_path, is_named);
        let clock = Clock { day_parts: config.day_parts, ..environment::clock()? };
        Ok(Self { store, clock, config: Arc::new(config), surroundings: environment::surroundings() })
    }
}

//! What delivery registers with the core.

use super::config;
use crate::commands::Feature;
use crate::config::TableReader;

pub struct Channels;

impl Feature for Channels {
    fn config_tables(&self) -> &'static [TableReader] {
        config::READERS
    }
}

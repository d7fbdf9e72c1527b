//! Optional capabilities. Each directory has one feature's commands, config table, side files and
//! messages. The core reaches a feature only through [`Feature`](crate::commands::Feature).

pub mod agents;
pub mod conditions;
pub mod delivery;
pub mod desktop;
pub mod formats;
pub mod jobs;
pub mod runs;
pub mod sync;

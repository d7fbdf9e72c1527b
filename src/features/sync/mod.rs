//! Keeps the store in agreement with a list of tasks on a CalDAV server.
//!
//! One round reads the list, makes a [`plan`] from ours, theirs and what was last agreed, applies
//! it in one transaction, and then uploads what the list lacks. The store's lock is never held
//! while the network is waited for.

pub mod background;
pub mod caldav;
mod config;
pub mod deletions;
mod error;
mod feature;
mod list;
mod plan;
mod rewound;
mod round;
mod run;
mod server_view;
mod state;
pub mod status;
#[cfg(test)]
mod tests;
mod uploads;

pub use config::{Login, SyncConfig};
pub use feature::Syncing;
pub use round::SyncRequest;
pub use run::sync;

//! How ticklers reach agents without being asked for: hooks, and waking idle conversations.

pub mod arrivals;
mod command_line;
mod config;
mod cues;
mod feature;
pub mod hook;
mod hook_event;
mod kept_schedules;
pub mod messages;
mod schedules;
mod sessions;
mod usage_limit;
pub mod waiter;
pub mod wake;
pub mod watch;

pub use feature::Agents;

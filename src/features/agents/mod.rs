//! How ticklers reach agents without being asked for: hooks, and waking idle conversations.

pub mod arrivals;
mod client_process;
mod command_line;
mod config;
mod cues;
mod deny_rules;
mod feature;
pub mod hook;
mod hook_event;
mod kept_schedules;
pub mod messages;
mod schedules;
mod sessions;
mod shell;
mod usage_limit;
pub mod waiter;
pub mod wake;
pub mod watch;

pub use feature::Agents;

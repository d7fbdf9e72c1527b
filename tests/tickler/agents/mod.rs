//! Hooks, waking, and sharing work between agents.

mod arrivals;
mod clients;
pub mod cues;
#[cfg(unix)]
mod github;
mod hook;
mod shared_work;
mod waking;
mod watch;

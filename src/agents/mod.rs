//! How ticklers reach agents without being asked for: hooks, and waking idle conversations.

pub mod arrivals;
pub mod hook;
mod hook_event;
mod kept_schedules;
mod schedules;
mod sessions;
pub mod wake;
pub mod words;

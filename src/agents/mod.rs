//! How ticklers reach agents without being asked for: hooks, waking idle conversations, and
//! conditions.

pub mod arrivals;
pub mod conditions;
pub mod hook;
mod hook_event;
mod schedules;
mod sessions;
pub mod wake;

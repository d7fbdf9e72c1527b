//! The tickler and its rules. Nothing here reads a file, the environment or the time.

pub mod chain;
mod channel;
mod condition;
mod expiry;
mod firing;
mod heads_up;
pub mod invariants;
mod lease;
mod log;
mod pause;
mod priority;
mod recurrence;
mod run;
mod schedule;
mod sending;
mod state;
mod tickler;
pub mod time_effects;
mod trust;
mod via;

pub use channel::Channel;
pub use condition::Condition;
pub use firing::Fires;
pub use lease::Lease;
pub use log::{MAX_NOTE_CHARS, MAX_NOTES, Note};
pub use pause::Pause;
pub use priority::Priority;
pub use recurrence::{MAX_SLOTS_COUNTED, successor_id};
pub use run::{NOTHING_TO_REPORT, Run, RunOutcome};
pub use schedule::{Occurrence, Schedule};
pub use sending::ClaimObstacle;
pub use state::{Outcome, State, Status};
pub use tickler::{
    Bookkeeping, Key, Label, MAX_TITLE_CHARS, Origin, Snoozes, Source, Tickler, short_id, sort,
};
pub use via::Via;

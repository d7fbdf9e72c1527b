//! The tickler and its rules. Nothing here reads a file, the environment or the time.

mod channel;
mod firing;
pub mod invariants;
mod log;
mod recurrence;
mod schedule;
mod sending;
mod state;
mod tickler;
pub mod time_effects;
mod trust;
mod via;

pub use channel::Channel;
pub use firing::Fires;
pub use log::{MAX_NOTE_CHARS, MAX_NOTES, Note};
pub use recurrence::successor_id;
pub use schedule::{Occurrence, Schedule};
pub use sending::{ClaimObstacle, QuietHours};
pub use state::{Outcome, State, Status};
pub use tickler::{Bookkeeping, Condition, Key, Label, Origin, Source, Tickler, short_id, sort};
pub use via::Via;

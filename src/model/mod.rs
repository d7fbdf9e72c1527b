//! The tickler and its rules. Nothing here reads a file, the environment or the time.

pub mod chain;
mod channel;
mod claim;
mod condition;
pub mod dormancy;
mod due;
mod firing;
mod id;
pub mod invariants;
mod lapse;
mod log;
mod next_action;
mod pause;
mod priority;
mod project;
mod question;
mod recurrence;
mod run;
mod schedule;
mod sending;
mod state;
mod tickler;
pub mod time_effects;
mod trust;
mod via;
mod wrong_clock;

pub use channel::{Channel, Notify};
pub use claim::Claim;
pub use condition::{Condition, Cue, Wait};
pub use due::{Due, SOMEDAY};
pub use firing::Fires;
pub use id::{Arrival, AssignmentKey, ChangeId, Label, Reference, RunKey, TicklerId};
pub use log::{MAX_NOTE_CHARS, MAX_NOTES, Note};
pub use next_action::{Action, ActionKind, Escalation, Recipient};
pub use pause::Pause;
pub use priority::Priority;
pub use project::Project;
pub use question::{Decision, Exchange, Question, ToolCall};
pub use recurrence::MAX_SLOTS_COUNTED;
pub use run::{
    ASK, FAILED, LastLine, NOTHING_TO_REPORT, Prevention, Run, RunConversation, RunOutcome,
};
pub use schedule::{Occurrence, Schedule};
pub use sending::MarkError;
pub use state::{Outcome, State, Status};
pub use tickler::{Bookkeeping, Key, MAX_TITLE_CHARS, Origin, Snoozes, Source, Tickler, sort};
pub use via::Via;

//! Runs: starts an agent's program with a tickler as its prompt, and keeps what comes of it in
//! `<store>.runs/`. The engine of `deliver` decides when.

pub mod approval;
pub mod assignments;
pub mod budget;
mod config;
pub mod confinement;
mod error;
mod feature;
pub mod health;
pub mod launch;
pub mod listing;
pub mod manual;
mod output;
mod prompt;
mod question;
pub mod questions;
pub mod records;
pub mod report;
mod run;
mod sandbox;
pub mod scheduler;
pub mod settle;
mod state;
pub mod steps;
mod worktree;

pub use config::{RunChannels, RunConfig, RunFormat};
pub use error::{RunError, ScheduleRunError};
pub use feature::Runs;
pub use question::{Decision, Exchange, Question, ToolCall};
pub use run::{ASK, FAILED, LastLine, NOTHING_TO_REPORT, Run, RunConversation};
pub use sandbox::CODEX_PROFILE;
pub use state::{Ending, Prevention, RunEnd, RunOutcome, RunState};

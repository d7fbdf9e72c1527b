//! Runs: starts an agent's program with a tickler as its prompt, and keeps what comes of it in
//! `<store>.runs/`. The engine of `deliver` decides when.

pub mod approval;
pub mod assignments;
pub mod budget;
pub mod confinement;
mod error;
pub mod launch;
pub mod listing;
pub mod manual;
mod output;
mod prompt;
pub mod questions;
pub mod records;
pub mod settle;
pub mod words;

pub use error::{RunError, ScheduleRunError};

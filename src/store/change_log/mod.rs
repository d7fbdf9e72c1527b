//! What happened to the store, a line for each write, for `history` and `undo`.
//!
//! The log is never synced to disk and never read by a check. A crash may cost its last line, and
//! no reminder depends on it.

mod file;
mod revert;
mod step;

pub use revert::RevertError;
pub use step::{Change, Connection, Operation, Step};

//! What the CLI and the MCP server take, and how it is parsed into typed commands.
//!
//! Each struct here gives the flags of a command, the arguments of a tool, and that tool's schema.
//! A field's doc comment is what a model reads, and users pay for each word of it in every
//! conversation. Its `help` is what a person reads.
//!
//! The structs themselves have plain comments, because clap would show a doc comment in place of
//! its command's summary.

mod change;
mod clear;
mod error;
mod finish;
mod import;
mod pause;
mod query;
mod recur;
pub mod sentence;
mod snooze;
mod values;

pub use change::{DetailArgs, EditArgs};
pub use error::ArgumentError;
pub use finish::{CompleteArgs, TargetArgs};
pub use import::ImportArgs;
pub use pause::{PauseArgs, PauseScopeArgs};
pub use query::{AgendaArgs, CheckArgs, ListArgs, ScopeArgs};
pub use snooze::SnoozeArgs;
pub use values::parse_last_fire;

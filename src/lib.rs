//! The `tickler` program: an MCP server and a CLI over one JSON file of reminders.
//!
//! Its interface is its commands and its tools, so only the entry point is public. `AGENTS.md` has
//! a map of the modules, and `tests/tickler/project/layers.rs` enforces their layering.

mod commands;
mod config;
mod features;
mod frontends;
mod language;
mod model;
mod recur;
mod render;
mod store;
#[cfg(test)]
mod testing;
mod time;
mod util;

pub use frontends::cli::run;

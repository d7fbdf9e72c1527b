//! The `tickler` program: an MCP server and a CLI over one JSON file of reminders.
//!
//! Its interface is its commands and its tools. Only the entry point is public, since whatever is
//! public is promised for good.

mod channel;
mod cli;
mod deliver;
mod error;
mod files;
mod hook;
mod json;
mod mcp;
mod ops;
mod project;
mod recur;
mod render;
mod settings;
mod stdio;
mod store;
mod sync;
#[cfg(test)]
mod testing;
mod text;
mod tickler;
mod time;

pub use cli::run;

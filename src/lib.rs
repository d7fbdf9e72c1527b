//! The `tickler` program: an MCP server and a CLI over one JSON file of reminders.
//!
//! Its interface is its commands and its tools. Only the entry point is public, since whatever is
//! public is promised for good. `AGENTS.md` has a map of the modules.

mod agents;
mod arguments;
mod cli;
mod commands;
mod conditions;
mod delivery;
mod doctor;
mod error;
mod fault;
mod formats;
mod http;
mod jobs;
mod mcp;
mod model;
mod notice;
mod phone;
mod platform;
mod recur;
mod render;
mod review;
mod runs;
mod settings;
mod setup;
mod store;
mod support;
mod sync;
mod talk;
#[cfg(test)]
mod testing;
mod time;

pub use cli::run;

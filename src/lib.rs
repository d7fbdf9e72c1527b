//! The `tickler` program: an MCP server and a CLI over one JSON file of reminders.
//!
//! Its interface is its commands and its tools. Only the entry point is public, since whatever is
//! public is promised for good.

mod caldav;
mod channels;
mod cli;
mod conditions;
mod formats;
mod hook;
mod http;
mod mcp;
mod model;
mod ops;
mod platform;
mod recur;
mod render;
mod settings;
mod setup;
mod store;
mod support;
#[cfg(test)]
mod testing;
mod time;

pub use cli::run;

//! Tests of the built binary, from outside. They are one program, so that it is linked once.
//!
//! Tests marked `#[ignore]` need other programs; `.ci/run` or `.ci/cross` installs those and runs
//! them.
#![allow(
    clippy::unwrap_used,
    clippy::panic,
    reason = "helpers are test code too"
)]

mod agents;
mod chat;
mod commands;
mod conditions;
mod config;
mod delivery;
#[cfg(target_os = "linux")]
mod desktop;
mod formats;
mod jobs;
mod mcp;
mod project;
mod runs;
mod series;
mod setup;
mod store;
mod support;
mod sync;
mod wine;

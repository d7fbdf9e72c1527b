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
mod archive;
mod asking;
mod bin;
mod calendar_edges;
mod client_edges;
mod commands;
mod config;
mod crashes;
mod cues;
mod deliver;
mod deliver_edges;
mod deliver_watch;
mod digest;
#[cfg(target_os = "linux")]
mod docs;
mod edit;
mod hook;
mod jobs;
mod keeping_time;
mod life;
mod life_elsewhere;
mod limits;
mod mcp;
mod mcp_wire;
mod moves;
mod nags;
mod outside;
mod pauses;
mod phone;
mod plugin;
mod poller;
mod races;
mod ranges;
mod real_ntfy;
mod recap;
mod recipients;
mod release;
mod released_files;
mod requests;
mod runs;
mod sentences;
mod series;
mod setup;
mod shared_work;
mod silence;
mod store;
mod summary;
mod support;
mod sync;
mod sync_edges;
mod talk;
mod three_months;
mod transcripts;
mod transfer;
mod trusted_runs;
mod undo;
mod upgrade;
mod waking;
mod watch;
mod wine;

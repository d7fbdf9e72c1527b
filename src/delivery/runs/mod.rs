//! Runs: starts an agent's program with a tickler as its prompt, and keeps what comes of it. The
//! engine decides when.

mod launch;
mod manual;
mod output;
mod steps;

pub use manual::{run_now, try_channel};
#[cfg(test)]
pub use steps::ClaimedRun;
pub use steps::{Performed, gather, perform};

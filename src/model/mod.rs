//! The tickler and its rules. No files, and no environment.

pub mod channel;
pub mod tickler;

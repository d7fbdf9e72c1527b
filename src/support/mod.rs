//! Small things that every layer uses. Nothing here knows what a tickler is.

pub mod digest;
pub mod error;
pub mod files;
pub mod json;
pub mod mutex;
pub mod novelty;
pub mod process;
pub mod stdio;
pub mod text;

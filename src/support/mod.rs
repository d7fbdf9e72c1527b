//! Small things that every layer uses. Nothing here knows what a tickler is.

pub mod backoff;
pub mod digest;
pub mod files;
pub mod json;
pub mod mutex;
pub mod process;
pub mod stdio;
pub mod text;

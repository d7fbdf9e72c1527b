//! Small things that every layer uses. Nothing here knows what a tickler is.

pub mod error;
pub mod files;
pub mod json;
pub mod mutex;
pub mod stdio;
pub mod text;

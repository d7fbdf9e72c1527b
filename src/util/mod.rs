//! Errors, files, processes, HTTP, text and the platform. Nothing here knows about ticklers.

pub mod backoff;
pub mod digest;
pub mod env;
pub mod error;
pub mod files;
pub mod http;
pub mod json;
pub mod mutex;
pub mod notice;
pub mod platform;
pub mod process;
pub mod stdio;
pub mod text;
pub mod warning;

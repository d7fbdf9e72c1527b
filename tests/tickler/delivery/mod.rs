//! Sending messages and reading answers.

pub mod deliver;
mod digest;
mod isolation;
mod ntfy;
mod phone;
mod poller;
pub mod real_ntfy;
mod watching;

//! Requests in words.

mod requests;
mod sentences;
mod talk;

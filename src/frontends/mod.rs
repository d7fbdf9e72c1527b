//! The ways in which people and programs talk to tickler. A front end parses its input into a typed
//! request, runs a command, and presents the reply.

pub mod arguments;
mod chat;
pub mod cli;
pub mod doctor;
mod mcp;
pub mod registry;
mod review;
mod setup;

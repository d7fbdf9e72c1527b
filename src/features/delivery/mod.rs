//! `deliver`: reads answers, sends what is due, and only then records the send. A crash between the
//! last two repeats a message, and never loses one.
//!
//! The [`engine`] makes every decision and does no I/O. The [`driver`] reads the store, carries out
//! the engine's actions on [`channels`], and tells it how they ended.

pub mod access;
mod allowance;
mod answering;
pub mod buttons;
pub mod channels;
pub mod config;
mod config_warnings;
mod digest;
mod digest_command;
mod driver;
mod engine;
mod feature;
mod locks;
mod outbox;
mod passes;
mod recording;
mod result;
mod routes;
mod state;
mod unrecorded;
mod workers;

pub use answering::{Applied, Conversation, FrontEnd};
pub use config_warnings::config_warnings;
pub use digest_command::digest;
pub use feature::Channels;
pub use passes::{deliver_once, send_test, watch};
pub use result::{Delivered, sent_line};
pub use routes::{Routes, redact};
pub use state::DeliveryState;

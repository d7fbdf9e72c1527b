//! `deliver`: reads answers, sends what is due, and only then records the send. A crash between the
//! last two repeats a message, and never loses one.
//!
//! The [`engine`] makes every decision and does no I/O. The [`driver`] reads the store, carries out
//! the engine's actions on [`channels`], and tells it how they ended.

mod allowance;
mod answering;
pub mod buttons;
pub mod channels;
mod config_faults;
mod digest;
mod driver;
mod engine;
mod locks;
mod outbox;
mod passes;
mod recording;
mod result;
mod routes;
mod run_steps;
mod state;
mod unrecorded;
mod workers;

pub use answering::{Applied, Conversation, FrontEnd};
pub use config_faults::config_faults;
pub use passes::{deliver_once, send_test, watch};
pub use result::{Delivered, sent_line};
pub use routes::{Routes, redact, tokens_of, without_tokens};
pub use state::DeliveryState;

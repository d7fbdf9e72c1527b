//! `deliver`: reads answers, sends what is due, and only then records the send. A crash between the
//! last two repeats a message, and never loses one.
//!
//! The [`engine`] makes every decision and does no I/O. The [`driver`] reads the store, carries out
//! the engine's actions on [`channels`], and tells it how they ended.

mod answers;
mod buttons;
pub mod channels;
mod driver;
mod engine;
mod locks;
mod obstacles;
mod outbox;
mod passes;
mod recording;
mod routes;
mod runs;
mod state;
mod typed;
mod workers;

pub use obstacles::obstacles;
pub use passes::{deliver_once, send_test, watch};
pub use routes::{Routes, redact};
pub use runs::run_now;
pub use state::DeliveryState;

//! Desktop notifications. They are not a channel: ringing changes no tickler and uses up no fire.
//!
//! A [`ledger`] records what has rung on this machine, so that any number of processes ring once.
//! A notification's buttons work only while the process that showed it is alive. `deliver --watch`
//! therefore rings from a thread of its own, and every other process has a [`Bell`] start
//! `tickler ring`, which ends when its notifications have been closed.

mod bell;
mod config;
mod ledger;
// Only freedesktop has buttons and urgency.
#[cfg_attr(any(windows, target_os = "macos"), expect(dead_code))]
mod notification;
mod ringer;
#[cfg_attr(all(unix, not(target_os = "macos")), path = "freedesktop.rs")]
#[cfg_attr(not(all(unix, not(target_os = "macos"))), path = "native.rs")]
mod service;
mod test_ring;

pub use bell::Bell;
pub use config::{Desktop, is_in_sight, may_ring};
pub use ringer::{keep_ringing, ring};
pub use service::is_graphical_session;
pub use test_ring::{TestRing, ring_test};

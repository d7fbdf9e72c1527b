//! One interpreter for whatever a person says in a conversation: on Telegram, in the view's box, or
//! to `tickler say`. It goes by rules, in English.
//!
//! [`intent`] reads a sentence without looking at the store, [`mention`] finds the ticklers that it
//! speaks of, [`act`] offers choices if that is in doubt, and [`effects`] calls the command.

mod act;
mod effects;
mod forms;
mod intent;
mod memory;
mod mention;
mod questions;
mod said;
#[cfg(test)]
mod tests;
mod utterance;
mod vocabulary;
pub mod words;

pub use act::{Say, Shown, add, choose, is_about_it, is_new_reminder, say};
pub use memory::Memory;
pub use said::{Kind, Said};

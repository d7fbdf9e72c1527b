//! One interpreter for whatever a person says in a conversation: on Telegram, in the view's box, or
//! to `tickler say`. It goes by rules, in English.
//!
//! [`crate::language::Request`] reads the words, [`binding`] finds the ticklers that they name, and
//! [`decision`] settles whether that is certain. Only then does [`effects`] call a command.

mod adding;
mod binding;
mod decision;
mod effects;
mod lists;
mod memory;
mod moves;
mod questions;
mod said;
#[cfg(test)]
mod tests;
mod travel;
mod turn;
mod unbound;
pub mod words;

pub use memory::Memory;
pub use said::{Kind, Said};
pub use turn::{Say, Shown, add, choose, is_new_reminder, say};

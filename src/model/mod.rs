//! The tickler, a change to it, and the rules that hold among them. No files, and no environment.

pub mod change;
pub mod channel;
mod firing;
pub mod invariants;
pub mod occurrence;
pub mod passage;
pub mod reconcile;
pub mod tickler;
pub mod view;

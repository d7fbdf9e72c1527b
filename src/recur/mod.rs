//! What makes a tickler come back: a series of occurrences, and a nag within one occurrence.

mod nag;
mod pattern;
mod series;
#[cfg(test)]
mod tests;

pub use nag::Nag;
pub use pattern::{Pattern, PatternSpec};
pub use series::{Rule, Series};

//! Tests the conditions that ticklers wait for, and makes a tickler due when its condition holds.

mod probe;
mod results;
mod tester;

pub use probe::{Answer, probe};
pub use tester::ConditionTester;

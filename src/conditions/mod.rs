//! Conditions: reads those that a request gives, tests them, and makes a tickler due when its
//! condition holds.

mod error;
mod files;
mod probe;
pub mod request;
mod results;
pub mod state;
mod tester;

pub use error::ConditionError;
pub use probe::{Finding, probe};
pub use tester::ConditionTester;

//! Conditions: reads those that a request gives, tests them, and makes a tickler due when its
//! condition holds.

pub mod config;
mod error;
mod feature;
mod files;
mod github;
pub mod memo;
mod probe;
pub mod request;
mod results;
pub mod state;
mod tester;

pub use error::ConditionError;
pub use feature::Conditions;
pub use probe::{Finding, probe};
pub use tester::ConditionTester;

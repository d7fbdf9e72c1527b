//! What makes a tickler come back: a series of occurrences, and a nag within one occurrence.

mod nag;
mod pattern;
mod rrule;
mod series;
mod slot;
#[cfg(test)]
mod tests;

pub use nag::Nag;
pub use pattern::{Pattern, PatternSpec, weekday_code};
pub use rrule::Rrule;
pub use series::{Rule, Series, SeriesRecord};
pub use slot::Slot;

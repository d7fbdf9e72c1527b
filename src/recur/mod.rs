//! What makes a tickler come back: a series of occurrences, and a nag within one occurrence.

mod cron;
mod error;
mod from_words;
mod nag;
mod pattern;
mod rrule;
mod rule;
mod series;
mod slot;
mod spelling;
#[cfg(test)]
mod tests;

pub use cron::parse_cron;
pub use error::{DaysField, RuleError};
pub use nag::Nag;
pub use pattern::{Days, Frequency, Pattern, WORKDAYS};
pub use rrule::{CYCLE, MAX_RRULE_CHARS, MAX_RRULE_COUNT, Rrule};
pub use rule::{MAX_INTERVAL, Rule};
pub use series::{OnMiss, Series};
pub use slot::Slot;
pub use spelling::{parse_weekdays, weekday_code};

//! How a series repeats.

use super::{Days, Pattern, RuleError};
use crate::language::Duration;
use crate::time::Zone;

/// The largest number of periods between two occurrences.
pub const MAX_INTERVAL: i64 = 10_000;

/// How a series repeats, apart from when it starts and ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub pattern: Pattern,
    /// The series falls in every `interval`th hour, day, week, month or year.
    pub interval: i64,
    pub zone: Zone,
    /// Whether the interval counts from each completion, and not from the start.
    pub after_done: bool,
    /// How long before its slot an occurrence comes due.
    pub lead: Option<Duration>,
}

impl Rule {
    /// Builds a rule that counts from its start and has no lead. The interval is 1 by default.
    pub fn new(pattern: Pattern, interval: Option<i64>, zone: Zone) -> Result<Self, RuleError> {
        match interval.unwrap_or(1) {
            2.. if matches!(pattern, Pattern::Rrule(_)) => Err(RuleError::IntervalWithRrule),
            interval @ 1..=MAX_INTERVAL => Ok(Self {
                pattern,
                interval,
                zone,
                after_done: false,
                lead: None,
            }),
            interval => Err(RuleError::IntervalOutOfRange(interval)),
        }
    }

    /// Sets whether the rule counts from each completion, which a rule that names its days cannot.
    pub fn with_after_done(self, after_done: bool) -> Result<Self, RuleError> {
        if after_done && self.pattern.days() != Days::default() {
            return Err(RuleError::AfterDoneWithDays);
        }
        Ok(Self { after_done, ..self })
    }

    pub fn with_lead(self, lead: Option<Duration>) -> Self {
        Self { lead, ..self }
    }
}

//! How often an overdue tickler is shown or sent again.

use std::num::NonZeroU32;

use jiff::{SignedDuration, Timestamp};

use super::RuleError;
use crate::language::Duration;
use crate::time::Zone;
use crate::util::json::UnknownFields;

/// Makes an overdue tickler fire at intervals, up to `max` times.
#[derive(Clone, Debug, PartialEq)]
pub struct Nag {
    pub every: Duration,
    pub max: Option<NonZeroU32>,
    pub unknown: UnknownFields,
}

impl Nag {
    pub fn new(every: Duration, max: Option<NonZeroU32>) -> Self {
        Self {
            every,
            max,
            unknown: UnknownFields::default(),
        }
    }

    /// Checks a limit on the number of fires.
    pub fn check_max(max: i64) -> Result<NonZeroU32, RuleError> {
        u32::try_from(max)
            .ok()
            .and_then(NonZeroU32::new)
            .ok_or(RuleError::NagMaxOutOfRange(max))
    }

    /// Whether the two nags fire alike, however their intervals were written.
    pub fn is_equivalent_to(&self, other: &Self) -> bool {
        self.every.is_as_long_as(&other.every) && self.max == other.max
    }

    /// Returns the earliest time for the fire after `last`.
    ///
    /// That time is a little short of `every`, or a caller with the same period as the nag would
    /// miss every other fire by seconds. An agent's daily check keeps looser hours than a poller,
    /// and gets more slack.
    pub fn next_fire(&self, last: Timestamp, zone: &Zone, for_agent: bool) -> Timestamp {
        let every = self.every.nominal();
        let slack = if for_agent && every >= SignedDuration::from_hours(24) {
            SignedDuration::from_mins(30)
        } else {
            (every / 20).min(SignedDuration::from_secs(30))
        };
        self.every
            .after(last, zone)
            .and_then(|next| next.checked_sub(slack).ok())
            .unwrap_or(Timestamp::MAX)
    }
}

//! How often an overdue tickler speaks up again.

use std::num::NonZeroU32;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::support::error::{Blame, Error, Result};
use crate::support::json::Members;
use crate::time::{Duration, Zone};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Nag {
    pub every: Duration,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<NonZeroU32>,
    #[serde(flatten, skip_deserializing)]
    pub unknown: Members,
}

impl Nag {
    pub fn new(every: &str, max: Option<i64>) -> Result<Self> {
        let max = max.map(|max| {
            u32::try_from(max).ok().and_then(NonZeroU32::new).ok_or_else(|| {
                Error::input(
                    "nag.max",
                    format!("{max} is out of range; give 1 or more, or leave it out for no limit"),
                )
            })
        });
        Ok(Self {
            every: Duration::parse(every).blame("nag.every")?,
            max: max.transpose()?,
            unknown: Members::default(),
        })
    }

    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        self.every.is_as_long_as(&other.every) && self.max == other.max
    }

    /// The earliest that the fire after `last` may come. It is a little short of `every`, or a caller
    /// on the same period as the nag would miss every other fire by seconds. An agent's morning review
    /// keeps looser hours than a poller.
    pub fn next_fire(&self, last: Timestamp, zone: &Zone, for_agent: bool) -> Timestamp {
        let every = self.every.nominal();
        let grace = if for_agent && every >= SignedDuration::from_hours(24) {
            SignedDuration::from_mins(30)
        } else {
            (every / 20).min(SignedDuration::from_secs(30))
        };
        self.every.after(last, zone).and_then(|next| next.checked_sub(grace).ok()).unwrap_or(Timestamp::MAX)
    }
}

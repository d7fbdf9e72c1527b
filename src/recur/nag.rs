//! How often an overdue tickler speaks up again.

use jiff::{SignedDuration, Timestamp};

use crate::support::error::{Blame, Error, Result};
use crate::support::json::Unknown;
use crate::time::{Duration, Zone};

#[derive(Clone, Debug)]
pub struct Nag {
    pub every: Duration,
    pub max: Option<u32>,
    pub unknown: Unknown,
}

impl PartialEq for Nag {
    fn eq(&self, other: &Self) -> bool {
        (&self.every, self.max) == (&other.every, other.max)
    }
}

impl Nag {
    pub fn new(every: &str, max: Option<i64>) -> Result<Self> {
        let max = max.map(|max| {
            u32::try_from(max).ok().filter(|&max| max > 0).ok_or_else(|| {
                Error::input(
                    "nag.max",
                    format!("{max} is out of range; give 1 or more, or leave it out for no limit"),
                )
            })
        });
        Ok(Self {
            every: Duration::parse(every).blame("nag.every")?,
            max: max.transpose()?,
            unknown: Unknown::default(),
        })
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

//! A due, which may be no time at all.

use std::cmp::Ordering;

use jiff::Timestamp;

use crate::time::{Clock, Zone};

/// What is shown as the due of an undated tickler.
pub const SOMEDAY: &str = "someday";

/// When a tickler is due. `Someday` is later than every instant.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Due {
    At(Timestamp),
    Someday,
}

impl Due {
    /// Returns the instant, unless the due is `Someday`.
    pub fn instant(self) -> Option<Timestamp> {
        match self {
            Self::At(at) => Some(at),
            Self::Someday => None,
        }
    }

    /// Shows the due with no zone, and the start of a day as that day.
    pub fn show_briefly(self, clock: &Clock) -> String {
        self.instant()
            .map_or_else(|| SOMEDAY.to_owned(), |at| clock.day_or_time(at))
    }

    /// Shows the due in full: `Tue 2027-01-05 09:00 Europe/Berlin`, or `someday`.
    pub fn show(self, zone: &Zone) -> String {
        self.instant()
            .map_or_else(|| SOMEDAY.to_owned(), |at| zone.show(at))
    }
}

impl From<Timestamp> for Due {
    fn from(at: Timestamp) -> Self {
        Self::At(at)
    }
}

impl PartialEq<Timestamp> for Due {
    fn eq(&self, at: &Timestamp) -> bool {
        *self == Self::At(*at)
    }
}

impl PartialOrd<Timestamp> for Due {
    fn partial_cmp(&self, at: &Timestamp) -> Option<Ordering> {
        self.partial_cmp(&Self::At(*at))
    }
}

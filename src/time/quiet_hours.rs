//! The hours in which a phone should not ring unasked.

use jiff::Timestamp;
use jiff::civil::Time;

use super::Zone;

/// The hours in which only those messages are sent whose time somebody chose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum QuietHours {
    #[default]
    Never,
    /// The hours may run over midnight.
    Daily { from: Time, until: Time },
}

impl QuietHours {
    /// Returns the end of the quiet hours that `at` falls in, or `at` itself if it falls in none.
    pub fn delay(self, at: Timestamp, zone: &Zone) -> Timestamp {
        self.end_after(at, zone).map_or(at, |end| end.max(at))
    }

    fn end_after(self, at: Timestamp, zone: &Zone) -> Option<Timestamp> {
        let Self::Daily { from, until } = self else {
            return None;
        };
        let wall = zone.wall(at);
        let time = wall.time();
        let is_quiet = if from < until {
            from <= time && time < until
        } else {
            from <= time || time < until
        };
        if !is_quiet {
            return None;
        }
        let last_day = if time < until {
            wall.date()
        } else {
            wall.date().tomorrow().ok()?
        };
        zone.instant(last_day.to_datetime(until))
    }
}

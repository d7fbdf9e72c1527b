//! A service's daily message limit. Repeats are slowed down, so that first messages always have
//! room.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const DAY_SECONDS: i64 = 24 * 60 * 60;

/// How many messages a channel has had on one day. ntfy starts its count again at midnight in UTC.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct DayCount {
    /// Days since 1970.
    day: i64,
    count: u32,
}

impl DayCount {
    /// Returns how many messages there have been today.
    pub fn today(self, now: Timestamp) -> u32 {
        if self.day == now.as_second().div_euclid(DAY_SECONDS) {
            self.count
        } else {
            0
        }
    }

    pub fn add(&mut self, now: Timestamp) {
        *self = Self {
            day: now.as_second().div_euclid(DAY_SECONDS),
            count: self.today(now).saturating_add(1),
        };
    }

    /// Returns how many repeats may be sent now. They get three tenths of the limit at once, and
    /// another half in the course of the day.
    pub fn room_for_repeats(self, limit: Option<u32>, now: Timestamp) -> usize {
        let Some(limit) = limit.map(i64::from) else {
            return usize::MAX;
        };
        let share =
            limit * 3 / 10 + limit * now.as_second().rem_euclid(DAY_SECONDS) / (2 * DAY_SECONDS);
        usize::try_from(share - i64::from(self.today(now))).unwrap_or(0)
    }

    /// Whether there is room to clear a message that has been repeated. That doubles what a nag costs,
    /// so it stops long before repeats do.
    pub fn has_room_to_clear_repeated(self, limit: Option<u32>, now: Timestamp) -> bool {
        self.room_for_repeats(limit, now) > limit.unwrap_or(0) as usize / 4
    }

    /// Whether there is room for what only tidies up, such as a clear. That gives way to repeats.
    pub fn has_room_for_upkeep(self, limit: Option<u32>, now: Timestamp) -> bool {
        self.room_for_repeats(limit, now) > limit.unwrap_or(0) as usize / 25
    }
}

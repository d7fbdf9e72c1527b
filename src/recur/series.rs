//! A rule, anchored in time, and the slots that it gives.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};

use super::Pattern;
use crate::support::error::{Error, Result};
use crate::support::json::Unknown;
use crate::time::{When, Zone};

const LONGEST_INTERVAL: i64 = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub pattern: Pattern,
    pub interval: i64,
    pub zone: Zone,
}

impl Rule {
    pub fn new(pattern: Pattern, interval: Option<i64>, zone: Zone) -> Result<Self> {
        match interval.unwrap_or(1) {
            interval @ 1..=LONGEST_INTERVAL => Ok(Self { pattern, interval, zone }),
            other => Err(Error::input(
                "recur.interval",
                format!("{other} is out of range; give 1 to {LONGEST_INTERVAL}"),
            )),
        }
    }
}

/// The series as one occurrence knows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub rule: Rule,
    /// The first occurrence's wall time, as given. Every slot is worked out from it, so nothing drifts.
    pub start: DateTime,
    /// The first occurrence's instant, which the Node program's records have in place of `start`.
    pub anchor: Timestamp,
    /// The day that this occurrence was scheduled for. A snooze leaves it alone. It is a date, not an
    /// instant, so that new zone rules cannot turn it into a different slot.
    pub slot: Date,
    /// The last day that may hold a slot.
    pub ends: Option<Date>,
    pub auto_advance: bool,
    /// Shared by all occurrences. The Node program's records have none.
    pub id: Option<String>,
    pub unknown: Unknown,
}

impl Series {
    fn new(rule: Rule, start: DateTime, anchor: Timestamp) -> Self {
        Self {
            rule,
            start,
            anchor,
            slot: start.date(),
            ends: None,
            auto_advance: false,
            id: None,
            unknown: Unknown::default(),
        }
    }

    /// Anchors `rule` on the first day that fits it, from `first` on. `None` past the year 9999.
    pub fn begin(rule: Rule, first: &When) -> Option<Self> {
        let given = first.wall_in(&rule.zone);
        let unspaced = Self::new(Rule { interval: 1, ..rule.clone() }, given, first.at);
        let start = unspaced.dates_near(given.date()).next()?.to_datetime(given.time());
        let anchor = if start == given { first.at } else { rule.zone.instant(start)? };
        Some(Self::new(rule, start, anchor))
    }

    /// A stored series, with what the record lacks derived from what it has.
    pub fn resume(
        rule: Rule,
        start: Option<DateTime>,
        anchor: Option<Timestamp>,
        slot: Option<Date>,
        due: Timestamp,
    ) -> Self {
        let anchor = anchor.or_else(|| rule.zone.instant(start?)).unwrap_or(due);
        let start = start.unwrap_or_else(|| rule.zone.wall(anchor));
        let mut series = Self::new(rule, start, anchor);
        // A due that is not on a slot was snoozed, from the slot before it at the latest.
        let last_before_due = || {
            let dates = series.dates_near(series.rule.zone.wall(due).date());
            dates.take_while(|&date| series.instant_on(date).is_some_and(|at| at <= due)).last()
        };
        series.slot = slot.or_else(last_before_due).unwrap_or(series.slot);
        series
    }

    /// When this occurrence was scheduled, whatever snoozes followed.
    pub fn slot_wall(&self) -> DateTime {
        self.slot.to_datetime(self.start.time())
    }

    /// The pattern that keeps these days if the series starts again from this slot, which a short
    /// month may have moved.
    pub fn pattern_from_slot(&self) -> Pattern {
        match self.rule.pattern {
            Pattern::Monthly(None) if self.slot.day() != self.start.day() => {
                Pattern::Monthly(Some(self.start.day()))
            }
            _ => self.rule.pattern.clone(),
        }
    }

    /// The slots after both `now` and this occurrence's own, until the series ends.
    pub fn slots_after(&self, now: Timestamp) -> impl Iterator<Item = (Date, Timestamp)> {
        let after = self.instant_on(self.slot).map_or(now, |own| own.max(now));
        self.dates_near(self.rule.zone.wall(after).date())
            .take_while(|&date| self.ends.is_none_or(|ends| date <= ends))
            .map_while(|date| Some((date, self.instant_on(date)?)))
            .filter(move |&(_, at)| at > after)
    }

    fn instant_on(&self, date: Date) -> Option<Timestamp> {
        self.rule.zone.instant(date.to_datetime(self.start.time()))
    }

    /// The series' dates, from the last active period before the one that holds `date`. Starting
    /// early catches a slot that a clock change pushed over midnight.
    fn dates_near(&self, date: Date) -> impl Iterator<Item = Date> {
        let (Rule { pattern, interval, .. }, start) = (&self.rule, self.start.date());
        let first = (pattern.period_of(start, date).div_euclid(*interval) - 1).max(0);
        (first..)
            .map_while(move |n| pattern.dates_in(start, n * interval))
            .flatten()
            .filter(move |&date| date >= start)
    }

    /// For example `↻ weekly SU 07:00 America/Phoenix`. The zone is left out if it is `assumed`.
    pub fn describe(&self, assumed: Option<&Zone>) -> String {
        let Rule { pattern, interval, zone } = &self.rule;
        let mut text =
            format!("↻ {} {}", pattern.describe(*interval, self.start.date()), self.start.strftime("%H:%M"));
        if assumed != Some(zone) {
            text += &format!(" {}", zone.name());
        }
        if let Some(ends) = self.ends {
            text += &format!(" until {}", ends.strftime("%a %Y-%m-%d"));
        }
        if self.auto_advance {
            text += ", auto-advance";
        }
        text
    }
}

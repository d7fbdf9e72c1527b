//! What a phrase says about repeating, first as clauses and then tied to a present.

use jiff::civil::{Date, Time, Weekday};

use super::error::{PartKind, TimeErrorKind};
use super::parts::{ClockTime, Parts, set_once};
use super::{Duration, Guess};
use crate::time::{Unit, Zone};

/// One thing that a phrase says about repeating.
#[derive(Clone, Debug)]
pub enum Clause {
    /// `every 3 days`.
    Period(i16, Unit),
    /// `every` or `every other` before the days: the unit follows from them.
    Interval(i16),
    /// `every morning`: each day, unless other clauses pick the days.
    Always,
    Days(RepeatDays),
    ExceptDays(RepeatDays),
    ExceptDate(Box<Parts>),
    /// The `5pm` of `at 9am and 5pm`.
    FurtherTime(ClockTime),
    Start(Box<Parts>),
    End(End),
    AfterDone,
    /// `during work hours`, which rests at the weekend unless other clauses pick the days.
    OnWorkdays,
    Cycle(Cycle),
}

/// So many days with occurrences and then so many without, over and over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cycle {
    pub days_on: i16,
    pub days_off: i16,
}

#[derive(Clone, Debug)]
pub enum End {
    On(Box<Parts>),
    After(crate::time::Length),
    Count(u32),
}

/// The days that a repeat names. A negative number counts from the month's end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RepeatDays {
    pub weekdays: Vec<Weekday>,
    pub nth_weekdays: Vec<(i8, Weekday)>,
    pub month_days: Vec<i8>,
    /// Positions among the days of a month that are Monday to Friday.
    pub nth_workdays: Vec<i8>,
    pub months: Vec<i8>,
    /// Pairs of a month and a day. If there are any, only these of `months` and `month_days` are
    /// meant.
    pub dates: Vec<(i8, i8)>,
}

impl RepeatDays {
    /// Whether no day and no month is named.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether the days are counted within a month.
    pub fn is_by_month(&self) -> bool {
        !(self.month_days.is_empty()
            && self.nth_weekdays.is_empty()
            && self.nth_workdays.is_empty())
    }

    /// Returns each pair of a month and a day that is named.
    fn all_dates(&self) -> Vec<(i8, i8)> {
        if !self.dates.is_empty() {
            return self.dates.clone();
        }
        self.months
            .iter()
            .flat_map(|&month| self.month_days.iter().map(move |&day| (month, day)))
            .collect()
    }

    /// Adds the dates of `other`, as in `march 1 and april 2`, which does not fall on both days of
    /// both months.
    fn add_dates(&mut self, other: Self) -> Result<(), TimeErrorKind> {
        let (ours, theirs) = (self.all_dates(), other.all_dates());
        if ours.is_empty() || theirs.is_empty() {
            return Err(TimeErrorKind::RepeatDoesNotFit);
        }
        self.extend(other);
        self.dates = [ours, theirs].concat();
        for numbers in [&mut self.months, &mut self.month_days] {
            numbers.sort_unstable();
            numbers.dedup();
        }
        self.dates.sort_unstable();
        self.dates.dedup();
        if self.dates.len() == self.months.len() * self.month_days.len() {
            self.dates.clear();
        }
        Ok(())
    }

    pub fn extend(&mut self, other: Self) {
        self.nth_workdays.extend(other.nth_workdays);
        self.weekdays.extend(other.weekdays);
        self.weekdays
            .sort_by_key(|weekday| weekday.to_monday_zero_offset());
        self.weekdays.dedup();
        self.nth_weekdays.extend(other.nth_weekdays);
        self.month_days.extend(other.month_days);
        self.months.extend(other.months);
    }
}

/// All the clauses of one phrase.
#[derive(Clone, Debug, Default)]
pub struct Repeat {
    pub period: Option<(i16, Unit)>,
    pub interval: Option<i16>,
    pub days: RepeatDays,
    pub except_days: RepeatDays,
    pub except_dates: Vec<Parts>,
    pub further_times: Vec<ClockTime>,
    pub start: Option<Box<Parts>>,
    pub end: Option<End>,
    pub after_done: bool,
    pub is_on_workdays: bool,
    pub cycle: Option<Cycle>,
}

impl Repeat {
    /// Adds a clause, unless it contradicts an earlier one.
    pub fn add(&mut self, clause: Clause) -> Result<(), TimeErrorKind> {
        match clause {
            Clause::Period(count, unit) => {
                set_once(&mut self.period, (count, unit), PartKind::Repeat)?
            }
            Clause::Interval(count) => set_once(&mut self.interval, count, PartKind::Repeat)?,
            Clause::Always => {}
            Clause::Days(days) if !days.months.is_empty() && !self.days.months.is_empty() => {
                self.days.add_dates(days)?
            }
            Clause::OnWorkdays => self.is_on_workdays = true,
            Clause::Cycle(cycle) => set_once(&mut self.cycle, cycle, PartKind::Repeat)?,
            Clause::Days(days) => self.days.extend(days),
            Clause::ExceptDays(days) => self.except_days.extend(days),
            Clause::ExceptDate(parts) => self.except_dates.push(*parts),
            Clause::FurtherTime(time) => self.further_times.push(time),
            Clause::Start(parts) => set_once(&mut self.start, parts, PartKind::Start)?,
            Clause::End(end) => set_once(&mut self.end, end, PartKind::End)?,
            Clause::AfterDone => self.after_done = true,
        }
        Ok(())
    }
}

/// A repeat that is tied to a zone and a present. `recur` makes a rule of it.
#[derive(Clone, Debug)]
pub struct Recurrence {
    pub zone: Zone,
    pub interval: i16,
    pub unit: Unit,
    pub days: RepeatDays,
    /// The times of each day, in order. There are none for a whole day, or a rule that goes round
    /// the clock.
    pub times: Vec<Time>,
    /// No occurrence is before this wall time.
    pub earliest: jiff::civil::DateTime,
    pub except_dates: Vec<Date>,
    pub last_day: Option<Date>,
    pub count: Option<u32>,
    pub after_done: bool,
    pub cycle: Option<Cycle>,
    /// How long before each occurrence the user wants to hear of it.
    pub lead: Option<Duration>,
    pub guesses: Vec<Guess>,
}

impl Recurrence {
    /// Whether the occurrences have no time of day.
    pub fn is_all_day(&self) -> bool {
        self.times.is_empty() && self.unit >= Unit::Day
    }

    /// Whether the rule passes over periods, and the phrase does not settle which.
    pub fn has_open_phase(&self) -> bool {
        self.interval > 1 && self.unit >= Unit::Day && !self.days.is_empty()
    }
}

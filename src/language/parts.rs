//! The parts of a phrase, such as its day and its time of day. They are not yet tied to a present.

use jiff::civil::{Date, Time, Weekday};
use jiff::tz::Offset;

use super::error::{PartKind, TimeErrorKind};
use super::repeat::{Clause, Repeat};
use crate::time::{DayPart, Length, Zone};

#[derive(Clone, Debug)]
pub enum Part {
    Now,
    Someday,
    Shift(Shift),
    Day(Day),
    /// The day was written in digits alone, as programs write it.
    NumericDate,
    Year(i16),
    Weekday(Weekday, WhichWeekday),
    WeeksFromThis(i8),
    Time(ClockTime),
    /// The minutes that `a quarter to` adds to the time.
    MinutesFromHour(i8),
    DayPart(DayPart),
    Offset(Offset),
    Zone(Zone),
    /// A number that only the other parts can explain.
    LoneNumber(i8),
    /// The end of a range of hours, whose start is the time of day.
    RangeEnd(ClockTime),
    Repeat(Clause),
}

/// A day, in any of the ways to name one but by its weekday.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    Full(Date),
    /// The year is a part of its own, or else the next that fits.
    InYear {
        month: i8,
        day: i8,
    },
    InMonth(i8),
    FromToday(i8),
    Nth(NthDay, Month),
}

impl Day {
    pub const TODAY: Self = Self::FromToday(0);

    pub fn full(year: i16, month: i8, day: i8) -> Result<Self, TimeErrorKind> {
        calendar_date(year, month, day).map(Self::Full)
    }
}

/// Builds a date, or says why there is none.
pub fn calendar_date(year: i16, month: i8, day: i8) -> Result<Date, TimeErrorKind> {
    Date::new(year, month, day).map_err(|_| TimeErrorKind::NoSuchDate { year, month, day })
}

/// The `nth` of some days of a month, counted from the month's end if `nth` is negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NthDay {
    pub nth: i8,
    pub among: Among,
}

impl NthDay {
    /// Counts every day of the month.
    pub const fn of_all(nth: i8) -> Self {
        Self {
            nth,
            among: Among::AllDays,
        }
    }
}

/// The days that an [`NthDay`] counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Among {
    AllDays,
    /// Monday to Friday. Holidays are not known.
    Workdays,
    Weekday(Weekday),
}

/// The month that an [`NthDay`] is counted in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Month {
    Named(i8),
    FromThis(i8),
    /// The first month in which the day is still to come.
    Coming,
    InYear {
        month: i8,
        years_from_this: i8,
    },
}

/// Which of the coming days of that name a weekday means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WhichWeekday {
    /// The next such moment, which may be later today.
    Coming,
    /// Today, if today has that name.
    This,
    /// Never today.
    Next,
    /// The one after `Next`.
    AfterNext,
    /// The day stands for the weekend or the end of the week, which may have begun already.
    Period,
}

/// A time of day, along with how far its spelling settles the half of the day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClockTime {
    /// It has am or pm, or is in ISO 8601.
    Certain(Time),
    /// `5:30` is on the 24-hour clock, unless a part of the day says otherwise.
    Plain(Time),
    /// `05:30` is settled by its zero.
    Padded(Time),
    /// `5h30`.
    WithHourMark(Time),
    /// `at 5` is a guess, unless a part of the day settles it.
    BareHour(Time),
    /// `24:00`.
    EndOfDay,
    Midnight,
}

impl ClockTime {
    pub fn is_on_the_hour(self) -> bool {
        match self {
            Self::Certain(time)
            | Self::Plain(time)
            | Self::Padded(time)
            | Self::WithHourMark(time)
            | Self::BareHour(time) => time.minute() == 0,
            Self::EndOfDay | Self::Midnight => true,
        }
    }
}

/// A count forwards or backwards from another time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shift {
    pub step: Step,
    pub from: ShiftBase,
}

/// What a [`Shift`] counts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShiftBase {
    Now,
    RestOfPhrase,
}

/// How far a [`Shift`] goes. A negative count goes backwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Length(Length),
    /// Days from Monday to Friday. Holidays are not known.
    Workdays(i16),
    Weekdays(i16, Weekday),
}

/// All the parts of one phrase, each kind at most once.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    pub now: Option<()>,
    pub someday: Option<()>,
    pub shift: Option<Shift>,
    pub day: Option<Day>,
    pub has_numeric_date: bool,
    /// Whether the phrase is in a language whose speakers mean `5:30` on the 24-hour clock.
    pub has_24_hour_habit: bool,
    pub year: Option<i16>,
    pub weekday: Option<(Weekday, WhichWeekday)>,
    pub weeks_from_this: Option<i8>,
    pub time: Option<ClockTime>,
    pub minutes_from_hour: i8,
    pub day_part: Option<DayPart>,
    /// The part of the day that the other words of a sentence suggest, as `dinner` does.
    pub likely_day_part: Option<DayPart>,
    pub offset: Option<Offset>,
    pub zone: Option<Zone>,
    pub lone_number: Option<i8>,
    pub range_end: Option<ClockTime>,
    pub repeat: Option<Box<Repeat>>,
}

impl Parts {
    /// Adds a part, unless there is one of its kind already.
    pub fn add(&mut self, part: Part) -> Result<(), TimeErrorKind> {
        match part {
            Part::Now => set_once(&mut self.now, (), PartKind::Now)?,
            Part::Someday => set_once(&mut self.someday, (), PartKind::Day)?,
            Part::Shift(shift) => set_once(&mut self.shift, shift, PartKind::Length)?,
            Part::Day(day) => set_once(&mut self.day, day, PartKind::Day)?,
            Part::NumericDate => self.has_numeric_date = true,
            Part::Year(year) => set_once(&mut self.year, year, PartKind::Year)?,
            Part::Weekday(weekday, which) => {
                set_once(&mut self.weekday, (weekday, which), PartKind::Weekday)?
            }
            Part::WeeksFromThis(weeks) => {
                set_once(&mut self.weeks_from_this, weeks, PartKind::Week)?
            }
            Part::Time(time) => set_once(&mut self.time, time, PartKind::TimeOfDay)?,
            Part::MinutesFromHour(minutes) => self.minutes_from_hour = minutes,
            Part::DayPart(part) => set_once(&mut self.day_part, part, PartKind::DayPart)?,
            Part::Offset(offset) => set_once(&mut self.offset, offset, PartKind::Offset)?,
            Part::Zone(zone) => set_once(&mut self.zone, zone, PartKind::Zone)?,
            Part::LoneNumber(number) => self.lone_number = Some(number),
            Part::RangeEnd(end) => set_once(&mut self.range_end, end, PartKind::TimeOfDay)?,
            Part::Repeat(clause) => self.repeat.get_or_insert_default().add(clause)?,
        }
        Ok(())
    }

    /// Whether the parts name one day of one year, whatever the current time is.
    pub fn is_full_date(&self) -> bool {
        let has_date = match self.day {
            Some(Day::Full(_)) => true,
            Some(Day::InYear { .. }) => self.year.is_some(),
            _ => false,
        };
        has_date && self.shift.is_none()
    }

    /// Whether the parts give an hour, and nothing that says on which day.
    pub fn is_time_of_day_alone(&self) -> bool {
        let has_hour = self.time.is_some() || self.day_part.is_some();
        has_hour && !self.names_a_day() && self.shift.is_none() && self.repeat.is_none()
    }

    /// Whether any part says when it is. `someday` does not.
    pub fn names_a_time(&self) -> bool {
        self.names_a_day()
            || self.now.is_some()
            || self.shift.is_some()
            || self.year.is_some()
            || self.time.is_some()
            || self.day_part.is_some()
    }

    pub fn names_days(&self) -> bool {
        self.names_a_day() || self.repeat.is_some()
    }

    pub fn names_a_day(&self) -> bool {
        self.day.is_some() || self.weekday.is_some() || self.weeks_from_this.is_some()
    }
}

/// Fills `slot`, or refuses a second part of its kind.
pub fn set_once<T>(slot: &mut Option<T>, value: T, kind: PartKind) -> Result<(), TimeErrorKind> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(TimeErrorKind::Repeated(kind)),
    }
}

//! Why a text is not a time, a duration or a zone.

use jiff::civil::{Date, Weekday};
use jiff::tz::Offset;

use super::MAX_PHRASE_CHARS;
use crate::time::{LengthError, UnknownZone};
use crate::util::text::quote;

/// The kinds of part that a phrase may have once each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PartKind {
    Repeat,
    Start,
    End,
    Now,
    Length,
    Day,
    Year,
    Weekday,
    Week,
    TimeOfDay,
    DayPart,
    Offset,
    Zone,
}

/// A text that could not be read, and why.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TimeError {
    #[error(
        "cannot read {} as a time: {cause}\n\
         hint: a form that always works is \"2027-01-05 09:00\"",
        quote(.text)
    )]
    NotATime { text: String, cause: TimeErrorKind },
    #[error(
        "cannot read {} as a duration: {cause}\nhint: try 30m, 1h30m, 3d or \"2 weeks\"",
        quote(.text)
    )]
    NotADuration { text: String, cause: TimeErrorKind },
}

/// What is wrong with a time or a duration.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TimeErrorKind {
    #[error("it is empty")]
    Empty,
    #[error("it is longer than {MAX_PHRASE_CHARS} characters")]
    TooLong,
    #[error("someday is not a date\nhint: give a date, or leave it out")]
    Someday,
    #[error("it repeats, and only a due may repeat")]
    Repeats,
    #[error(
        "{} does not say on which days or at which times it repeats\n\
         hint: say \"every 2 weeks\", \"mondays and thursdays\" or \"daily at 9am and 9pm\"",
        quote(.0)
    )]
    UnclearRepeat(String),
    #[error("its days or hours do not fit how often it repeats")]
    RepeatDoesNotFit,
    #[error("it ends at an hour\nhint: say \"from 9am to 5pm\", or \"for 3 hours\"")]
    RangeWithoutStart,
    #[error("languages read it differently\nhint: set language under [times] in config.toml")]
    LanguagesDisagree,
    #[error(
        "{} is not understood\nhint: say \"in 3 days\", \"tomorrow 9am\" or \"Jan 5 17:00\"",
        quote(.0)
    )]
    NotUnderstood(String),
    #[error("it gives more than one {}", .0.name())]
    Repeated(PartKind),
    #[error(
        "{} means different zones to different people\nhint: name one such as America/Chicago",
        quote(.0)
    )]
    AmbiguousZone(String),
    #[error("{0}")]
    UnknownZone(UnknownZone),
    #[error("the UTC offset is out of range")]
    NoSuchOffset,
    #[error("{zone} does not have the offset {offset} at that time")]
    OffsetNotInZone { zone: String, offset: Offset },
    #[error("it is not a valid time of day")]
    NoSuchClockTime,
    #[error("with am or pm the hour runs from 1 to 12")]
    HourOutsideAmPm,
    #[error("the hour does not lie in that part of the day")]
    HourOutsideDayPart,
    #[error("the year {year} has no day {day} in month {month}")]
    NoSuchDate { year: i16, month: i8, day: i8 },
    #[error("the year {year} has no day {day}")]
    NoSuchDayOfYear { year: i16, day: i16 },
    #[error("the year {year} has no week {week}")]
    NoSuchWeek { year: i16, week: i8 },
    #[error("that month has no such day")]
    NoSuchDayInMonth,
    #[error("no year has a day {day} in month {month}")]
    NotInAnyYear { month: i8, day: i8 },
    #[error("no month has a day {day}")]
    NotInAnyMonth { day: i8 },
    #[error("the year needs all four digits")]
    ShortYear,
    #[error("a year needs a month and a day")]
    YearWithoutDate,
    #[error("the day and the month could be either way round\nhint: name the month")]
    AmbiguousDayAndMonth,
    #[error("{date} is a {:?}, not a {given:?}", .date.weekday())]
    WrongWeekday { date: Date, given: Weekday },
    #[error("\"this week\" is not a single day\nhint: add a weekday")]
    ThisWeekWithoutWeekday,
    #[error("it says both \"now\" and a time of day")]
    NowWithTimeOfDay,
    #[error("it says both \"someday\" and when")]
    SomedayWithTime,
    #[error("it is in the future\nhint: say \"monday\", \"last week\" or \"3 days\"")]
    NotInThePast,
    #[error("it counts from now and also names a day")]
    CountWithDay,
    #[error("it counts from now and also gives a time of day")]
    CountWithTimeOfDay,
    #[error("only whole days can be counted from another day\nhint: give that day a time")]
    HoursFromWholeDay,
    #[error("it names no day or time")]
    NoDayOrTime,
    #[error("it lies outside the years 1 to 9999")]
    OutOfRange,
    #[error("a stored time needs a day, a month and a year")]
    StoredTimeIsRelative,
    #[error("it can be read in two ways")]
    StoredTimeIsAmbiguous,

    #[error("it needs a number and a unit (m, h, d or w)")]
    NoNumberAndUnit,
    #[error(transparent)]
    Length(#[from] LengthError),
}

impl PartKind {
    fn name(self) -> &'static str {
        match self {
            Self::Now => "\"now\"",
            Self::Repeat => "rule of repeating",
            Self::Start => "start",
            Self::End => "end",
            Self::Length => "length of time",
            Self::Day => "day",
            Self::Year => "year",
            Self::Weekday => "weekday",
            Self::Week => "week",
            Self::TimeOfDay => "time of day",
            Self::DayPart => "part of the day",
            Self::Offset => "offset",
            Self::Zone => "zone",
        }
    }
}

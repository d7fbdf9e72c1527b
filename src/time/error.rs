//! Why a text is not a time, a duration or a zone.

use jiff::civil::{Date, Weekday};
use jiff::tz::Offset;

/// A text that could not be read, and the cause.
#[derive(Clone, Debug, PartialEq)]
pub enum TimeError {
    NotATime { text: String, cause: Cause },
    NotADuration { text: String, cause: Cause },
}

/// A name that is not in the zone database.
#[derive(Clone, Debug, PartialEq)]
pub struct UnknownZone(pub String);

/// What is wrong with a time or a duration.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Empty,
    TooLong,
    /// A repeat was given where only one time has a meaning.
    Repeats,
    /// The words, such as `biweekly`, do not settle when a repeat falls.
    UnclearRepeat(String),
    /// A repeat names days or hours that do not fit how often it falls.
    RepeatDoesNotFit,
    /// A repeat says at which hour it stops, and not at which it starts.
    RangeWithoutStart,
    /// The text has different readings in languages that are not the user's.
    LanguagesDisagree,
    /// No rule matches the text from here on.
    NotUnderstood(String),
    /// The same kind of part was given twice, as in `9am 10am`.
    Repeated(PartKind),
    AmbiguousZone(String),
    UnknownZone(UnknownZone),
    NoSuchOffset,
    /// The offset and the zone's name contradict each other.
    OffsetNotInZone {
        zone: String,
        offset: Offset,
    },
    NoSuchClockTime,
    HourOutsideAmPm,
    HourOutsideDayPart,
    NoSuchDate {
        year: i16,
        month: i8,
        day: i8,
    },
    NoSuchDayOfYear {
        year: i16,
        day: i16,
    },
    NoSuchWeek {
        year: i16,
        week: i8,
    },
    /// The month lacks the day that was picked from it, such as a fifth Friday.
    NoSuchDayInMonth,
    NotInAnyYear {
        month: i8,
        day: i8,
    },
    NotInAnyMonth {
        day: i8,
    },
    ShortYear,
    YearWithoutDate,
    AmbiguousDayAndMonth,
    WrongWeekday {
        date: Date,
        given: Weekday,
    },
    ThisWeekWithoutWeekday,
    NowWithTimeOfDay,
    /// `someday` stands beside a day, an hour or a repeat.
    SomedayWithTime,
    /// A time to look back to is still to come.
    NotInThePast,
    /// A count from now stands beside a named day, as in `tomorrow in 3 days`.
    CountWithDay,
    /// A count of hours from now stands beside a time of day.
    CountWithTimeOfDay,
    /// Hours are counted from a day that has no time, as in `2 hours after monday`.
    HoursFromWholeDay,
    NoDayOrTime,
    OutOfRange,
    /// A time in a file depends on the day when it is read.
    StoredTimeIsRelative,
    /// A time in a file can be read only with a guess.
    StoredTimeIsAmbiguous,
    NotPositive,
    NoNumberAndUnit,
    UnitsOutOfOrder,
    LengthTooLarge,
    FractionalMonths,
}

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

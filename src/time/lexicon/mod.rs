//! What words mean. A language is one file of data here, and the grammar sees only [`Meaning`]s.

mod english;

pub use english::ENGLISH;
use jiff::civil::Weekday;

use super::day_parts::DayPart;
use super::length::Unit;

/// The words of one language, in lower case. A word may have several meanings.
pub struct Lexicon {
    /// Each meaning, and the words or runs of words that have it.
    pub phrases: &'static [(Meaning, &'static [&'static str])],
    /// Names that may be cut short anywhere after their third letter.
    pub names: &'static [(Meaning, &'static str)],
}

/// What a word can mean in a time. `english.rs` shows each by example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    // Numbers.
    Cardinal(i8),
    /// A multiple of ten that a unit may follow.
    Tens(i8),
    Ordinal(i8),
    /// What turns digits into an ordinal.
    OrdinalSuffix,
    /// An amount of some unit, which is not a plain number.
    Amount(f64),
    /// What may stand between a fraction and its unit.
    OfOne,
    AndAHalf,
    /// The zero before the minutes of `three oh five`.
    LeadingZero,

    // Words that join parts, or lead up to one.
    /// What may open a phrase and changes nothing.
    Deadline,
    /// What softens a time and changes nothing.
    Hedge,
    At,
    On,
    The,
    Of,
    In,
    And,
    One,
    Over,

    // Counting from one time to another.
    Unit(Unit),
    Fortnight,
    Workday,
    NextWorkday,
    /// A weekday's name as it stands after a count.
    CountedWeekday(Weekday),
    /// What stands before a length that counts forwards.
    Within,
    /// What may stand directly before a length and changes nothing.
    Roughly,
    More,
    FromNow,
    /// What counts a length forwards from the time that follows.
    From,
    /// What counts a length backwards from the time that follows.
    Before,
    Ago,
    SameTime,
    /// What follows `SameTime` to say how far ahead it is.
    OneAhead(Unit),

    // Days.
    Now,
    DaysFromToday(i8),
    Weekday(Weekday),
    Month(i8),
    MonthsFromThis(i8),
    /// Whichever month next has the day.
    TheMonth,
    DayNoun,
    WeekNoun,
    MonthNoun,
    YearNoun,
    Weekend,
    This,
    Next,
    Following,
    Coming,
    Current,
    AfterNext,
    Last,
    StartOf,
    Early,
    MiddleOf,
    EndOf,
    EndOfWeek,
    EndOfMonth,
    EndOfYear,

    // Times of day.
    DayPart(DayPart),
    Tonight,
    FirstThing,
    Noon,
    Midnight,
    Am,
    /// A form of `Am` that is a word of its own unless it is joined to the hour.
    JoinedAm,
    Pm,
    OClock,
    Ish,
    Half,
    Quarter,
    Past,
    /// A form of `Past` that counts from a whole phrase when it follows a unit.
    AfterTheHour,
    To,
    /// A form of `To` that counts from a whole phrase when it follows a unit.
    BeforeTheHour,
    MinuteNoun,
    /// The letter between the hour and the minutes of `15h30`.
    HourMark,
    InThe,
    /// What shows, after a bare number, that the number is an hour.
    DayPartFollows,

    // Zones.
    LocalZone,
    Utc,
    /// A name that has this offset in hours in a mail header, and is ambiguous elsewhere.
    MailZone(i8),
    /// A word that ends like a zone's abbreviation, and is none.
    NotAZone,
    /// The last word of a zone's long name.
    TimeNoun,
}

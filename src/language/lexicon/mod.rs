//! What words mean. A language is one file of data here, and the grammar sees only [`Meaning`]s.

mod common;
mod dutch;
mod english;
mod french;
mod german;
mod italian;
mod portuguese;
mod requests;
mod spanish;

pub use common::COMMON;
pub use english::ENGLISH;
use jiff::civil::Weekday;
pub use requests::{IRREGULAR_PASTS, WORDS, Word};

use crate::time::{DayPart, Language, Unit};

impl Language {
    pub(super) fn lexicon(self) -> &'static Lexicon {
        match self {
            Self::English => &english::ENGLISH,
            Self::German => &german::GERMAN,
            Self::Spanish => &spanish::SPANISH,
            Self::French => &french::FRENCH,
            Self::Portuguese => &portuguese::PORTUGUESE,
            Self::Italian => &italian::ITALIAN,
            Self::Dutch => &dutch::DUTCH,
        }
    }
}

/// The words of one language, in lower case. They match with or without their accents. A word may
/// have several meanings.
pub struct Lexicon {
    /// Each meaning, and the words or runs of words that have it.
    pub phrases: &'static [(Meaning, &'static [&'static str])],
    /// Names that may be cut short anywhere after their third letter.
    pub names: &'static [(Meaning, &'static str)],
}

/// What a word can mean in a time. `english.rs` shows each by example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// A word of a request to change a reminder, which only `tokenize_request` looks up.
    Request(Word),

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
    /// What adds a part of one unit to an amount, as `and a half` does.
    AndFraction(f64),
    /// The zero before the minutes of `three oh five`.
    LeadingZero,
    /// The word between the tens and the units, as in Spanish `treinta y uno`.
    TensJoiner,
    /// A comma that stands for the decimal point.
    DecimalComma,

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
    /// A preposition that may stand before any part and changes nothing, as in Spanish `de hoy`.
    Link,

    // Words that matter only in a sentence.
    /// What asks for a reminder, and is no part of its title.
    Opening,
    /// An `Opening` that is an ordinary verb anywhere but at the start.
    OpeningAtStart,
    /// The verb of a request that names someone else, as in `remind Ann`.
    Remind,
    /// What may lead up to an opening and changes nothing, such as `can you` or an assistant's
    /// name.
    LeadIn,
    /// What may stand before or after a request.
    Courtesy,
    /// What may follow an opening and changes nothing.
    ForMe,
    /// The verb of `set a reminder`.
    Make,
    /// A `Make` that fits an alarm too.
    Set,
    /// A verb whose reminder goes to someone else, and so belongs to the title.
    Send,
    /// What may stand between `Make` and the noun and changes nothing.
    NewOne,
    ReminderNoun,
    /// A noun that stands for a reminder only after `Set`, or beside a `ReminderNoun`.
    AlarmNoun,
    /// The end of `add milk to my reminders`.
    ToReminders,
    /// What joins an opening to the thing to do.
    Infinitive,
    /// What joins an opening to a statement.
    That,
    /// What joins an opening to a subject.
    Topic,
    /// What shows that a noun follows.
    Determiner,
    /// A verb that has nothing left to say once the time after it is gone.
    Copula,
    /// What makes a day describe something, as in `monday's meeting`.
    Possessive,
    /// The preposition of a time that the thing to do is for, as in `pack for saturday`.
    Purpose,
    /// A word that shows which half of the day an hour is in.
    Suggests(DayPart),
    /// A word for something that comes back every year.
    YearlyEvent,

    // Options that a sentence may give.
    Nag,
    /// A `Nag` that may as well ask for a series.
    KeepReminding,
    UntilDone,
    Warn,
    Urgent,
    Not,
    When,
    PullRequest,
    WorkflowRun,
    Merged,
    Finished,
    Approved,
    Reviewed,
    Issue,
    Closed,
    Checks,
    Passed,
    /// `Finished`, said of several things.
    AllFinished,
    HasRelease,
    BeforeI,
    NextTimeOn,

    // Words beside a time, in a sentence.
    /// A word that cannot be what a number before it counts.
    Connective,
    /// A word that may change the meaning of a time after it, in a way that no rule reads.
    Qualifier,
    /// A word for a time that is also an ordinary word.
    Ordinary,

    /// An ordinary word that is one slip from a word of time, and is never corrected.
    NoSlip,
    /// A day whose date tickler does not know.
    Holiday,
    /// What opens a condition that tickler cannot test.
    If,
    /// What takes back the time before it.
    Correction,

    // Counting from one time to another.
    Unit(Unit),
    Fortnight,
    QuarterHour,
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
    /// What says that there is no date yet.
    Someday,
    DaysFromToday(i8),
    Weekday(Weekday),
    Month(i8),
    WeeksFromThis(i8),
    MonthsFromThis(i8),
    NextYear,
    /// Whichever month next has the day.
    TheMonth,
    DayNoun,
    WeekNoun,
    MonthNoun,
    YearNoun,
    Weekend,
    This,
    Next,
    /// A form of `Next` that follows its noun, as in French `lundi prochain`.
    NextBehind,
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
    /// What makes a number an hour, and may have minutes after it, as in German `9 Uhr 30`.
    HourWord,
    Half,
    /// So many minutes before the hour that follows, as in German `halb vier` and `dreiviertel
    /// acht`.
    ShortOfHour(i8),
    /// Half an hour after the hour that came before, as in Spanish `tres y media`.
    HalfAfter,
    /// What adds the minutes after it to the hour before it.
    PlusMinutes,
    /// What takes the minutes after it from the hour before it.
    MinusMinutes,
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
    /// Whichever zone the user is in at the time.
    FloatingZone,
    Utc,
    /// A name that has this offset in hours in a mail header, and is ambiguous elsewhere.
    MailZone(i8),
    /// A word that ends like a zone's abbreviation, and is none.
    NotAZone,
    /// The last word of a zone's long name.
    TimeNoun,
    /// What stands for this IANA zone directly after a time of day.
    ZoneName(&'static str),
    /// An abbreviation that several zones share.
    SharedZoneName,

    // Ranges.
    RangeStart,
    Through,

    // Repeats.
    Every,
    OncePer,
    Other,
    /// `Every` and `Other` in one word.
    Alternate,
    /// A whole rule in one word, such as `weekly`.
    Cadence(i16, Unit),
    /// A length that has a name of its own after `Every`.
    Period(i16, Unit),
    /// A rule that people read in two ways, or that does not say when it falls.
    UnclearCadence,
    EachWeekday(Weekday),
    EachWorkday,
    EachWeekend,
    EachDayPart(DayPart),
    /// What may stand before a rule and changes nothing.
    Repeating,
    Starting,
    Until,
    Lasting,
    Times,
    Twice,
    AtMost,
    Except,
    AfterDone,
    WorkHours,
    /// The day of each month, by its number, in `each month at the end`.
    EdgeOfMonth(i8),
    Then,
    /// The word after the days on which a cycle rests.
    Off,
}

impl Meaning {
    /// Whether this names days in the plural, which by itself says that they repeat.
    pub fn is_plural_days(self) -> bool {
        matches!(
            self,
            Self::EachWeekday(_) | Self::EachWorkday | Self::EachWeekend
        )
    }
}

//! Why a rule cannot be used.

/// What is wrong with the rule of a series, or with a nag.
#[derive(Clone, Debug, PartialEq)]
pub enum RuleError {
    /// A short form such as `weekly:MO` cannot be read.
    Shorthand(String),
    NoFrequency,
    UnknownFrequency(String),
    UnknownWeekday(String),
    NoWeekdays,
    MonthDayOutOfRange(i64),
    NthOutOfRange(i64),
    /// The field has no meaning with the frequency, which is given by its name.
    DoesNotFit {
        field: DaysField,
        frequency: &'static str,
    },
    NoRrule,
    Rrule {
        text: String,
        problem: RruleProblem,
    },
    IntervalOutOfRange(i64),
    IntervalWithRrule,
    AfterDoneWithDays,
    /// The rule names only dates that no year has.
    NeverFalls,
    /// Times with different minutes were asked of a rule that does not go by days.
    UnevenTimes,
    /// A count was asked of a rule that counts from each completion.
    CountAfterDone,
    /// The repeat in words and the fields of `recur` give different dates.
    WordsDisagree,
    /// A crontab line does not have five fields.
    CronShape(String),
    CronField {
        text: String,
        first: i8,
        last: i8,
    },
    NagMaxOutOfRange(i64),
}

/// The fields that pick a rule's days.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DaysField {
    Weekdays,
    MonthDay,
    Nth,
    Rrule,
}

/// What is wrong with an RFC 5545 rule.
#[derive(Clone, Debug, PartialEq)]
pub enum RruleProblem {
    TooLong,
    RepeatedPart(String),
    UnknownPart(String),
    /// The calendar library refused the rule, with this message.
    Invalid(String),
    FinerThanMinutely,
    NotGregorian,
    CountTooLarge,
}

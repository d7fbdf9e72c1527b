//! Why a rule cannot be used.

use super::{Frequency, MAX_INTERVAL, MAX_RRULE_CHARS, MAX_RRULE_COUNT};
use crate::util::error::{Error, Field};
use crate::util::text::quote;

/// The fields that pick a rule's days.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DaysField {
    Weekdays,
    MonthDay,
    Nth,
    Rrule,
}

/// What is wrong with the rule of a series, or with a nag.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RuleError {
    #[error(
        "cannot read {} as a rule\n\
         hint: write hourly, daily, weekdays, weekly:MO,WE, monthly:15, monthly:last, \
         monthly:2TU, yearly or RRULE:FREQ=...",
        quote(.0)
    )]
    Shorthand(String),
    #[error("it is missing\nhint: give hourly, daily, weekdays, weekly, monthly or yearly")]
    NoFrequency,
    #[error(
        "{} is not a frequency\n\
         hint: use hourly, daily, weekdays, weekly, monthly, yearly or rrule",
        quote(.0)
    )]
    UnknownFrequency(String),
    #[error("{} is not a weekday\nhint: {WEEKDAY_CODES}", quote(.0))]
    UnknownWeekday(String),
    #[error("the list is empty\nhint: {WEEKDAY_CODES}")]
    NoWeekdays,
    #[error("{0} is not a day of the month\nhint: give 1 to 31, where 31 is always the last day")]
    MonthDayOutOfRange(i64),
    #[error("{0} is out of range\nhint: give 1 to 5, or -1 for the last")]
    NthOutOfRange(i64),
    #[error(
        "it does not fit freq {frequency}\nhint: {}",
        advice(*.field, *.frequency == Frequency::Monthly.name())
    )]
    DoesNotFit {
        field: DaysField,
        frequency: &'static str,
    },
    #[error("it is missing\nhint: give one such as FREQ=WEEKLY;BYDAY=MO")]
    NoRrule,
    #[error(
        "cannot use {} as an RRULE: {error}\nhint: a valid one is FREQ=WEEKLY;BYDAY=MO,TH",
        quote(.text)
    )]
    Rrule { text: String, error: RruleError },
    #[error("{0} is out of range\nhint: give 1 to {MAX_INTERVAL}")]
    IntervalOutOfRange(i64),
    #[error("an RRULE has its own interval\nhint: write INTERVAL=2 in it")]
    IntervalWithRrule,
    #[error(
        "it counts from the day of completion, and this rule names days\n\
         hint: use plain daily, weekly, monthly or yearly with an interval"
    )]
    AfterDoneWithDays,
    #[error("it never occurs, since none of its months has such a day")]
    NeverFalls,
    #[error(
        "only a daily or weekly rule can have times with different minutes\n\
         hint: add one series for each time"
    )]
    UnevenTimes,
    #[error("one rule cannot fall on just those dates\nhint: make a series for each")]
    UnevenDates,
    #[error(
        "a series that counts from each completion cannot stop after a number of times\n\
         hint: say \"until\" and a day"
    )]
    CountAfterDone,
    #[error("it gives other dates than the repeat in words does\nhint: leave one of the two out")]
    WordsDisagree,
    #[error(
        "{} is not the five fields of a crontab line, such as \"*/15 9-17 * * 1-5\"",
        quote(.0)
    )]
    CronShape(String),
    #[error(
        "cron's {} is not a value, a range or a range with a step, from {first} to {last}",
        quote(.text)
    )]
    CronField { text: String, first: i8, last: i8 },
    #[error("{0} is out of range\nhint: give 1 or more, or leave it out for no limit")]
    NagMaxOutOfRange(i64),
}

/// What is wrong with an RFC 5545 rule.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RruleError {
    #[error("it is longer than {MAX_RRULE_CHARS} characters")]
    TooLong,
    #[error("it gives {0} twice")]
    RepeatedPart(String),
    #[error("{} is not a part of an RRULE", quote(.0))]
    UnknownPart(String),
    #[error("{0}")]
    Invalid(String),
    #[error("a series cannot repeat more often than every minute")]
    FinerThanMinutely,
    #[error("only the Gregorian calendar is known")]
    NotGregorian,
    #[error("COUNT is over {MAX_RRULE_COUNT}\nhint: leave it out")]
    CountTooLarge,
}

const WEEKDAY_CODES: &str = "use MO, TU, WE, TH, FR, SA or SU";

fn advice(field: DaysField, is_monthly: bool) -> &'static str {
    match field {
        DaysField::Rrule => "give it with freq rrule, and no days beside it",
        DaysField::Weekdays if is_monthly => "give it with nth and without byMonthDay",
        DaysField::Weekdays => "leave it out, or use weekly",
        DaysField::Nth if is_monthly => "give it with byWeekday and without byMonthDay",
        DaysField::Nth | DaysField::MonthDay => "leave it out, or use monthly",
    }
}

impl From<RuleError> for Error {
    fn from(error: RuleError) -> Self {
        let field = match &error {
            RuleError::Shorthand(_)
            | RuleError::CronShape(_)
            | RuleError::CronField { .. }
            | RuleError::WordsDisagree => Field::Recur,
            RuleError::NeverFalls
            | RuleError::UnevenTimes
            | RuleError::UnevenDates
            | RuleError::CountAfterDone => Field::Due,
            RuleError::NoFrequency | RuleError::UnknownFrequency(_) => Field::Frequency,
            RuleError::UnknownWeekday(_) | RuleError::NoWeekdays => Field::ByWeekday,
            RuleError::MonthDayOutOfRange(_) => Field::ByMonthDay,
            RuleError::NthOutOfRange(_) => Field::Nth,
            RuleError::NoRrule | RuleError::Rrule { .. } => Field::Rrule,
            RuleError::IntervalOutOfRange(_) | RuleError::IntervalWithRrule => Field::Interval,
            RuleError::AfterDoneWithDays => Field::AfterDone,
            RuleError::NagMaxOutOfRange(_) => Field::NagMax,
            RuleError::DoesNotFit { field, .. } => match field {
                DaysField::Weekdays => Field::ByWeekday,
                DaysField::MonthDay => Field::ByMonthDay,
                DaysField::Nth => Field::Nth,
                DaysField::Rrule => Field::Rrule,
            },
        };
        Self::input(field, error)
    }
}

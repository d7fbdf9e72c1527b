//! Why a rule cannot be used, in words.

use crate::recur::{
    DaysField, Frequency, MAX_INTERVAL, MAX_RRULE_CHARS, MAX_RRULE_COUNT, RruleProblem, RuleError,
};
use crate::support::text::quote;

const WEEKDAY_CODES: &str = "use MO, TU, WE, TH, FR, SA or SU";

/// Words the error.
pub fn rule_error(error: &RuleError) -> String {
    match error {
        RuleError::Shorthand(text) => format!(
            "cannot read {} as a rule; write hourly, daily, weekdays, weekly:MO,WE, monthly:15, \
             monthly:last, monthly:2TU, yearly or RRULE:FREQ=...",
            quote(text)
        ),
        RuleError::NoFrequency => {
            "it is missing; give hourly, daily, weekdays, weekly, monthly or yearly".into()
        }
        RuleError::UnknownFrequency(name) => format!(
            "{} is not a frequency; use hourly, daily, weekdays, weekly, monthly, yearly or rrule",
            quote(name)
        ),
        RuleError::UnknownWeekday(name) => {
            format!("{} is not a weekday; {WEEKDAY_CODES}", quote(name))
        }
        RuleError::NoWeekdays => format!("the list is empty; {WEEKDAY_CODES}"),
        RuleError::MonthDayOutOfRange(day) => format!(
            "{day} is not a day of the month; give 1 to 31, where 31 is always the last day"
        ),
        RuleError::NthOutOfRange(nth) => {
            format!("{nth} is out of range; give 1 to 5, or -1 for the last")
        }
        RuleError::DoesNotFit { field, frequency } => format!(
            "it does not fit freq {frequency}; {}",
            advice(*field, *frequency == Frequency::Monthly.name())
        ),
        RuleError::NoRrule => "it is missing; give one such as FREQ=WEEKLY;BYDAY=MO".into(),
        RuleError::Rrule { text, problem } => format!(
            "cannot use {} as an RRULE: {}. One that works is FREQ=WEEKLY;BYDAY=MO,TH",
            quote(text),
            rrule_problem(problem)
        ),
        RuleError::IntervalOutOfRange(interval) => {
            format!("{interval} is out of range; give 1 to {MAX_INTERVAL}")
        }
        RuleError::NeverFalls => "it never falls, since none of its months has such a day".into(),
        RuleError::UnevenTimes => "only a daily or weekly rule can have times with different \
                                   minutes; add one series for each time"
            .into(),
        RuleError::CountAfterDone => "a series that counts from each completion cannot stop after \
                                      a number of times; say \"until\" and a day"
            .into(),
        RuleError::WordsDisagree => {
            "it gives other dates than the repeat in words does; leave one of the two out".into()
        }
        RuleError::CronShape(text) => format!(
            "{} is not the five fields of a crontab line, such as \"*/15 9-17 * * 1-5\"",
            quote(text)
        ),
        RuleError::CronField { text, first, last } => format!(
            "cron's {} is not a value, a range or a range with a step, from {first} to {last}",
            quote(text)
        ),
        RuleError::IntervalWithRrule => "an RRULE has its own; write INTERVAL=2 in it".into(),
        RuleError::AfterDoneWithDays => "it counts from the day of completion, and this rule \
                                         names days; use plain daily, weekly, monthly or yearly \
                                         with an interval"
            .into(),
        RuleError::NagMaxOutOfRange(max) => {
            format!("{max} is out of range; give 1 or more, or leave it out for no limit")
        }
    }
}

fn advice(field: DaysField, is_monthly: bool) -> &'static str {
    match field {
        DaysField::Rrule => "give it with freq rrule, and no days beside it",
        DaysField::Weekdays if is_monthly => "give it with nth and without byMonthDay",
        DaysField::Weekdays => "leave it out, or use weekly",
        DaysField::Nth if is_monthly => "give it with byWeekday and without byMonthDay",
        DaysField::Nth | DaysField::MonthDay => "leave it out, or use monthly",
    }
}

fn rrule_problem(problem: &RruleProblem) -> String {
    match problem {
        RruleProblem::TooLong => format!("it is longer than {MAX_RRULE_CHARS} characters"),
        RruleProblem::RepeatedPart(name) => format!("it gives {name} twice"),
        RruleProblem::UnknownPart(part) => format!("{} is no part of one", quote(part)),
        RruleProblem::Invalid(message) => message.clone(),
        RruleProblem::FinerThanMinutely => "a series goes by minutes at the finest".into(),
        RruleProblem::NotGregorian => "only the Gregorian calendar is known".into(),
        RruleProblem::CountTooLarge => format!("COUNT is over {MAX_RRULE_COUNT}; leave it out"),
    }
}

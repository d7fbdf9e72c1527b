//! Converts a repeat that was given in words to a rule. It uses a plain pattern wherever one can
//! express the repeat.

use jiff::civil::{Date, Time};

use super::spelling::weekday_code;
use super::{CYCLE, Pattern, Rrule, Rule, RuleError, WORKDAYS};
use crate::language::{Recurrence, RepeatDays};
use crate::time::Unit;

/// A year that has every date.
const LEAP_YEAR: i16 = 2028;

impl Rule {
    /// Builds the rule that `recurrence` asks for. Its start and its end are left to the series,
    /// except for the count of an RRULE.
    pub fn from_recurrence(recurrence: &Recurrence) -> Result<Self, RuleError> {
        check_dates_exist(&recurrence.days.month_days, &recurrence.days.months)?;
        let zone = recurrence.zone.clone();
        let rule = match plain_pattern(recurrence) {
            Some(pattern) => Self::new(pattern, Some(recurrence.interval.into()), zone)?,
            None => Self::new(
                Pattern::Rrule(Box::new(Rrule::parse(&rrule_text(recurrence)?)?)),
                None,
                zone,
            )?,
        };
        rule.with_after_done(recurrence.after_done)
    }
}

/// Rejects days that none of `months` has, such as 30 February.
pub(super) fn check_dates_exist(month_days: &[i8], months: &[i8]) -> Result<(), RuleError> {
    let exists = |day: &i8| {
        months
            .iter()
            .any(|&month| Date::new(LEAP_YEAR, month, day.abs()).is_ok())
    };
    if month_days.is_empty() || months.is_empty() || month_days.iter().any(exists) {
        return Ok(());
    }
    Err(RuleError::NeverFalls)
}

fn plain_pattern(recurrence: &Recurrence) -> Option<Pattern> {
    let RepeatDays {
        weekdays,
        nth_weekdays,
        month_days,
        nth_workdays,
        months,
        ..
    } = &recurrence.days;
    if recurrence.times.len() > 1
        || recurrence.cycle.is_some()
        || !nth_workdays.is_empty()
        || !months.is_empty() && recurrence.unit != Unit::Year
    {
        return None;
    }
    let names_no_day = recurrence.days.is_empty();
    match (
        recurrence.unit,
        month_days.as_slice(),
        nth_weekdays.as_slice(),
    ) {
        // A plain series ends with a day, so only an RRULE can stop within one.
        (Unit::Hour, ..) if names_no_day && recurrence.count.is_none() => Some(Pattern::Hourly),
        (Unit::Day, ..) if names_no_day => Some(Pattern::Daily),
        (Unit::Day, [], []) if recurrence.interval == 1 => Some(Pattern::Weekly(weekdays.clone())),
        (Unit::Week, ..) => Some(Pattern::Weekly(weekdays.clone())),
        (Unit::Month, [], []) => Some(Pattern::Monthly(None)),
        (Unit::Month, [-1], []) => Some(Pattern::Monthly(Some(31))),
        (Unit::Month, &[day @ 1..=31], []) => Some(Pattern::Monthly(Some(day))),
        (Unit::Month, [], &[(nth, _), ..])
            if nth_weekdays.iter().all(|&(other, _)| other == nth) =>
        {
            Some(Pattern::MonthlyNth {
                nth,
                weekdays: nth_weekdays.iter().map(|&(_, weekday)| weekday).collect(),
            })
        }
        (Unit::Year, ..) if names_no_day => Some(Pattern::Yearly),
        (Unit::Year, [1..=31], []) if months.len() == 1 => Some(Pattern::Yearly),
        _ => None,
    }
}

fn rrule_text(recurrence: &Recurrence) -> Result<String, RuleError> {
    let days = &recurrence.days;
    let is_by_weekday =
        recurrence.unit == Unit::Week && recurrence.interval == 1 && !days.weekdays.is_empty();
    let frequency = match recurrence.unit {
        Unit::Second | Unit::Minute => "MINUTELY",
        Unit::Hour => "HOURLY",
        Unit::Day => "DAILY",
        Unit::Week if is_by_weekday => "DAILY",
        Unit::Week => "WEEKLY",
        Unit::Month => "MONTHLY",
        // A position is counted within the rule's period.
        Unit::Year if !days.nth_workdays.is_empty() && recurrence.interval == 1 => "MONTHLY",
        Unit::Year => "YEARLY",
    };
    let mut text = format!("FREQ={frequency}");
    push_part(
        &mut text,
        "INTERVAL",
        (recurrence.interval > 1).then_some(recurrence.interval),
    );
    push_part(&mut text, "BYMONTH", &days.months);
    push_part(&mut text, "BYMONTHDAY", &days.month_days);
    let named = if days.nth_workdays.is_empty() {
        &days.weekdays[..]
    } else {
        &WORKDAYS
    };
    let weekdays = named
        .iter()
        .map(|&weekday| weekday_code(weekday).to_owned());
    let nth_weekdays = days
        .nth_weekdays
        .iter()
        .map(|&(nth, weekday)| format!("{nth}{}", weekday_code(weekday)));
    push_part(&mut text, "BYDAY", weekdays.chain(nth_weekdays));
    let positions = day_positions(days)?;
    match recurrence.times.len() {
        0 | 1 => push_part(&mut text, "BYSETPOS", positions),
        _ if positions.is_empty() => {
            push_times(&mut text, &recurrence.times, frequency == "DAILY")?
        }
        _ => return Err(RuleError::UnevenTimes),
    }
    push_part(
        &mut text,
        CYCLE,
        recurrence
            .cycle
            .iter()
            .flat_map(|cycle| [cycle.days_on, cycle.days_off]),
    );
    push_part(&mut text, "COUNT", recurrence.count);
    Ok(text)
}

/// Returns the positions that pick the days which are meant from all that the rule's other parts
/// give.
fn day_positions(days: &RepeatDays) -> Result<Vec<i32>, RuleError> {
    if days.dates.is_empty() {
        return Ok(days.nth_workdays.iter().map(|&nth| nth.into()).collect());
    }
    let all = days
        .months
        .iter()
        .flat_map(|&month| days.month_days.iter().map(move |&day| (month, day)));
    let existing: Vec<(i8, i8)> = all
        .filter(|&(month, day)| Date::new(LEAP_YEAR, month, day).is_ok())
        .collect();
    // A position after 29 February would change from year to year.
    if existing.contains(&(2, 29)) || !days.dates.iter().all(|date| existing.contains(date)) {
        return Err(RuleError::UnevenDates);
    }
    let positions = existing
        .iter()
        .zip(1..)
        .filter(|(date, _)| days.dates.contains(date));
    Ok(positions.map(|(_, position)| position).collect())
}

/// Adds the times of day to an RRULE, which occurs at each of its minutes in each of its hours. A
/// daily rule can select among those by position.
fn push_times(text: &mut String, times: &[Time], is_daily: bool) -> Result<(), RuleError> {
    let distinct = |field: fn(Time) -> i8| -> std::collections::BTreeSet<i8> {
        times.iter().copied().map(field).collect()
    };
    let hours = distinct(Time::hour);
    let minutes = distinct(Time::minute);
    push_part(text, "BYHOUR", &hours);
    push_part(text, "BYMINUTE", &minutes);
    if hours.len() * minutes.len() == times.len() {
        return Ok(());
    }
    if !is_daily {
        return Err(RuleError::UnevenTimes);
    }
    let all = hours
        .iter()
        .flat_map(|&hour| minutes.iter().map(move |&minute| (hour, minute)));
    let positions = all.zip(1..).filter(|&(pair, _)| {
        times
            .iter()
            .any(|time| (time.hour(), time.minute()) == pair)
    });
    push_part(
        text,
        "BYSETPOS",
        positions.map(|(_, position): (_, u32)| position),
    );
    Ok(())
}

/// Adds a part to the text of an RRULE, unless it has no values.
pub(super) fn push_part(
    text: &mut String,
    name: &str,
    values: impl IntoIterator<Item = impl ToString>,
) {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    if !values.is_empty() {
        *text += &format!(";{name}={}", values.join(","));
    }
}

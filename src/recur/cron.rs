//! The five fields of a crontab line, by Vixie's rules and with Quartz's `#` and `L`, as an RRULE.

use std::collections::BTreeSet;

use jiff::civil::Weekday;

use super::RuleError;
use super::from_words::{check_dates_exist, push_part};
use super::rrule::{EITHER_DAY, MAX_RRULE_CHARS, Rrule};
use super::spelling::weekday_code;

const NICKNAMES: [(&str, &str); 7] = [
    ("@hourly", "0 * * * *"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@weekly", "0 0 * * 0"),
    ("@monthly", "0 0 1 * *"),
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
];

/// One of the five fields. `names` stand for the values from `first` on.
struct Field {
    first: i8,
    last: i8,
    names: &'static [&'static str],
}

const MINUTE: Field = Field {
    first: 0,
    last: 59,
    names: &[],
};
const HOUR: Field = Field {
    first: 0,
    last: 23,
    names: &[],
};
const DAY: Field = Field {
    first: 1,
    last: 31,
    names: &[],
};
const MONTH: Field = Field {
    first: 1,
    last: 12,
    names: &[
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
    ],
};
/// Both 0 and 7 are Sunday.
const WEEKDAY: Field = Field {
    first: 0,
    last: 7,
    names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
};

impl Field {
    fn parse(&self, text: &str) -> Result<Vec<i8>, RuleError> {
        let mut values = BTreeSet::new();
        for item in text.split(',') {
            values.extend(self.item(item).ok_or_else(|| RuleError::CronField {
                text: item.to_owned(),
                first: self.first,
                last: self.last,
            })?);
        }
        Ok(values.into_iter().collect())
    }

    /// Parses `5`, `1-5`, `*`, or a range with a step such as `*/15`.
    fn item(&self, text: &str) -> Option<impl Iterator<Item = i8> + use<>> {
        let (range, step) = match text.split_once('/') {
            Some((range, step)) => (
                range,
                Some(step.parse().ok().filter(|&step: &usize| step > 0)?),
            ),
            None => (text, None),
        };
        let (first, last) = match range.split_once('-') {
            Some((first, "sun")) if self.names.contains(&"sun") && first != "sun" => {
                (self.value(first)?, self.last)
            }
            Some((first, last)) => (self.value(first)?, self.value(last)?),
            None if range == "*" => (self.first, self.last),
            None if step.is_some() => return None,
            None => (self.value(range)?, self.value(range)?),
        };
        (first <= last).then(|| (first..=last).step_by(step.unwrap_or(1)))
    }

    fn value(&self, text: &str) -> Option<i8> {
        let named = (self.first..)
            .zip(self.names)
            .find(|(_, name)| **name == text);
        let value = named
            .map(|(value, _)| value)
            .or_else(|| text.parse().ok())?;
        (self.first..=self.last).contains(&value).then_some(value)
    }
}

/// Reads the days of the month. `L` is the last, and `L-2` is two days before it.
fn month_days(text: &str) -> Result<Vec<i8>, RuleError> {
    let mut days = BTreeSet::new();
    for item in text.split(',') {
        match item
            .strip_prefix("l-")
            .and_then(|before| before.parse::<i8>().ok())
        {
            Some(before @ 0..=30) => days.extend([-1 - before]),
            _ if item == "l" => days.extend([-1]),
            _ => days.extend(DAY.parse(item)?),
        }
    }
    Ok(days.into_iter().collect())
}

/// Reads the weekdays, each with its position in the month if it has one: `fri#2` is the second
/// Friday, and `5L` the last. Sunday is 0.
fn weekdays(text: &str) -> Result<Vec<(Option<i8>, i8)>, RuleError> {
    let mut weekdays = BTreeSet::new();
    for item in text.split(',') {
        let (name, nth) = match (item.split_once('#'), item.strip_suffix('l')) {
            (Some((name, nth @ ("1" | "2" | "3" | "4" | "5"))), _) => (name, nth.parse().ok()),
            (_, Some(name)) if !name.is_empty() => (name.trim_end_matches('#'), Some(-1)),
            _ => (item, None),
        };
        weekdays.extend(
            WEEKDAY
                .parse(name)?
                .into_iter()
                .map(|number| (nth, number % 7)),
        );
    }
    Ok(weekdays.into_iter().collect())
}

/// Reads a crontab line such as `*/15 9-17 * * 1-5`.
pub fn parse_cron(given: &str) -> Result<Rrule, RuleError> {
    let lower = given.trim().to_ascii_lowercase();
    let nickname = NICKNAMES.iter().find(|(name, _)| *name == lower);
    let line = nickname.map_or(lower.as_str(), |(_, line)| line);
    let fields: Vec<&str> = line.split_whitespace().take(6).collect();
    let (&[minute, hour, day, month, weekday], true) =
        (fields.as_slice(), line.len() <= MAX_RRULE_CHARS)
    else {
        return Err(RuleError::CronShape(given.to_owned()));
    };
    let restricted = |text: &str, field: Field| {
        if text == "*" {
            Ok(Vec::new())
        } else {
            field.parse(text)
        }
    };
    let days = if day == "*" {
        Vec::new()
    } else {
        month_days(day)?
    };
    let months = restricted(month, MONTH)?;
    let weekdays = if weekday == "*" {
        Vec::new()
    } else {
        weekdays(weekday)?
    };
    // If neither of the two day fields starts with a star, a day needs to match only one of them.
    let is_either_day = !day.starts_with('*') && !weekday.starts_with('*');
    if !is_either_day {
        check_dates_exist(&days, &months)?;
    }

    // A weekday's position is counted within the rule's period.
    let has_position = weekdays.iter().any(|(nth, _)| nth.is_some());
    let mut text = if has_position {
        "FREQ=MONTHLY"
    } else {
        "FREQ=DAILY"
    }
    .to_owned();
    push_part(&mut text, "BYMONTH", months);
    push_part(&mut text, "BYMONTHDAY", days);
    push_part(
        &mut text,
        "BYDAY",
        weekdays.into_iter().map(|(nth, number)| {
            let code = weekday_code(Weekday::Sunday.wrapping_add(number));
            nth.map_or_else(|| code.to_owned(), |nth| format!("{nth}{code}"))
        }),
    );
    push_part(&mut text, "BYHOUR", HOUR.parse(hour)?);
    push_part(&mut text, "BYMINUTE", MINUTE.parse(minute)?);
    push_part(&mut text, "BYSECOND", [0]);
    push_part(&mut text, EITHER_DAY, is_either_day.then_some("TRUE"));
    Rrule::parse(&text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn any_line_is_refused_or_names_its_hours(
            line in r"((\*|[0-9]{1,2}|[0-9]-[0-9]{1,3}|sun|feb|.{0,2})(/[0-9]{1,2}|,1)? ){4,6}",
        ) {
            if let Ok(rule) = parse_cron(&line) {
                prop_assert!(!rule.values("BYHOUR").is_empty());
            }
        }
    }
}

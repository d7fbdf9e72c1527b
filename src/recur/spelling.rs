//! How frequencies, weekdays and the short form of a rule are written, in arguments and in the
//! store.

use jiff::civil::Weekday;

use super::{Days, Frequency, Pattern, Rrule, RuleError};

const WEEKDAYS: [(Weekday, &str, &str); 7] = [
    (Weekday::Monday, "MO", "monday"),
    (Weekday::Tuesday, "TU", "tuesday"),
    (Weekday::Wednesday, "WE", "wednesday"),
    (Weekday::Thursday, "TH", "thursday"),
    (Weekday::Friday, "FR", "friday"),
    (Weekday::Saturday, "SA", "saturday"),
    (Weekday::Sunday, "SU", "sunday"),
];
/// A month that lacks a day uses its last, so day 31 is always the last.
const LAST_DAY: i64 = 31;

impl Frequency {
    /// Reads a frequency's name, in any letter case.
    pub fn parse(text: &str) -> Result<Self, RuleError> {
        Self::ALL
            .into_iter()
            .find(|frequency| frequency.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| RuleError::UnknownFrequency(text.to_owned()))
    }
}

impl Pattern {
    /// Reads the short form: `daily`, `weekly:MO,WE`, `monthly:15`, `monthly:last`, `monthly:-1FR`,
    /// `cron:0 9 * * 1` or an RRULE.
    pub fn parse(text: &str) -> Result<Self, RuleError> {
        let upper = text.trim().to_ascii_uppercase();
        if upper.starts_with("RRULE:") || upper.starts_with("FREQ=") {
            return Ok(Self::Rrule(Box::new(Rrule::parse(text)?)));
        }
        let Some((name, detail)) = text.split_once(':') else {
            return Self::new(Frequency::parse(text)?, Days::default());
        };
        let unreadable = || RuleError::Shorthand(text.to_owned());
        let detail = detail.trim();
        if name.trim().eq_ignore_ascii_case("cron") {
            return Ok(Self::Rrule(Box::new(super::parse_cron(detail)?)));
        }
        let frequency = Frequency::parse(name).map_err(|_| unreadable())?;
        let mut days = Days::default();
        match frequency {
            Frequency::Weekly => days.weekdays = Some(parse_weekdays(detail.split(','))?),
            Frequency::Monthly if detail.eq_ignore_ascii_case("last") => {
                days.month_day = Some(LAST_DAY)
            }
            Frequency::Monthly => {
                let (number, weekdays) =
                    detail.split_at(detail.find(char::is_alphabetic).unwrap_or(detail.len()));
                let number = number.trim().parse().map_err(|_| unreadable())?;
                if weekdays.is_empty() {
                    days.month_day = Some(number);
                } else {
                    days.nth = Some(number);
                    days.weekdays = Some(parse_weekdays(weekdays.split(','))?);
                }
            }
            _ => return Err(unreadable()),
        }
        Self::new(frequency, days)
    }
}

/// Reads weekdays by their codes or names, and returns them in order from Monday, each once.
pub fn parse_weekdays(
    names: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Vec<Weekday>, RuleError> {
    let mut weekdays = Vec::new();
    for name in names {
        weekdays.push(parse_weekday(name.as_ref())?);
    }
    if weekdays.is_empty() {
        return Err(RuleError::NoWeekdays);
    }
    weekdays.sort_by_key(|weekday| weekday.to_monday_zero_offset());
    weekdays.dedup();
    Ok(weekdays)
}

/// Takes the first two letters of a name, or more.
fn parse_weekday(text: &str) -> Result<Weekday, RuleError> {
    let start = text.trim().to_ascii_lowercase().replace("weds", "wed");
    let found = WEEKDAYS
        .iter()
        .find(|(_, _, name)| start.len() >= 2 && name.starts_with(&start));
    found
        .map(|&(weekday, ..)| weekday)
        .ok_or_else(|| RuleError::UnknownWeekday(text.to_owned()))
}

/// Returns the two letters that RFC 5545 has for a weekday.
pub fn weekday_code(weekday: Weekday) -> &'static str {
    let (_, code, _) = WEEKDAYS[weekday.to_monday_zero_offset() as usize];
    code
}

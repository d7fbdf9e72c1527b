//! Which days a series falls on.

use jiff::Span;
use jiff::civil::{Date, Weekday};

use super::rrule::Rrule;
use crate::support::error::{Blame, Error, Parsed, Result};
use crate::support::text::quote;
use crate::time::weekday_named;

const WORKDAYS: [Weekday; 5] =
    [Weekday::Monday, Weekday::Tuesday, Weekday::Wednesday, Weekday::Thursday, Weekday::Friday];

/// A day that is not given comes from the series' start, so it follows a new due.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// Elapsed hours, whatever the clocks do.
    Hourly,
    Daily,
    Weekly(Vec<Weekday>),
    Monthly(Option<i8>),
    /// Counted from the month's end if `nth` is negative.
    MonthlyNth {
        nth: i8,
        weekdays: Vec<Weekday>,
    },
    Yearly,
    Rrule(Box<Rrule>),
}

/// A pattern as the file and the MCP arguments spell it.
#[derive(Debug, Default, PartialEq)]
pub struct PatternSpec {
    pub freq: String,
    pub by_weekday: Option<Vec<String>>,
    pub by_month_day: Option<i64>,
    pub nth: Option<i64>,
    pub rrule: Option<String>,
}

impl PatternSpec {
    /// Reads the short form: `weekly:MO,WE`, `monthly:15`, `monthly:last`, `monthly:-1FR`.
    pub fn from_shorthand(text: &str) -> Parsed<Self> {
        if ["RRULE:", "FREQ="].iter().any(|start| text.trim().to_ascii_uppercase().starts_with(start)) {
            return Ok(Self { freq: "rrule".to_owned(), rrule: Some(text.to_owned()), ..Self::default() });
        }
        let (freq, detail) =
            text.split_once(':').map_or((text, None), |(freq, rest)| (freq, Some(rest.trim())));
        let mut spec = Self { freq: freq.trim().to_ascii_lowercase(), ..Self::default() };
        let unreadable = || {
            format!(
                "cannot read {} as a rule; write hourly, daily, weekdays, weekly:MO,WE, monthly:15, monthly:last, \
                 monthly:2TU, yearly or RRULE:FREQ=...",
                quote(text)
            )
        };
        let list = |days: &str| Some(days.split(',').map(str::to_owned).collect());
        match (spec.freq.as_str(), detail) {
            (_, None) => {}
            ("weekly", Some(days)) => spec.by_weekday = list(days),
            ("monthly", Some(day)) if day.eq_ignore_ascii_case("last") => spec.by_month_day = Some(31),
            ("monthly", Some(day)) => {
                let (number, days) = day.split_at(day.find(char::is_alphabetic).unwrap_or(day.len()));
                let number = Some(number.trim().parse().map_err(|_| unreadable())?);
                if days.is_empty() {
                    spec.by_month_day = number;
                } else {
                    (spec.nth, spec.by_weekday) = (number, list(days));
                }
            }
            _ => return Err(unreadable()),
        }
        Ok(spec)
    }

    /// A field that does not fit `freq` is refused: ignoring it would give a series that nobody asked for.
    pub fn parse(&self) -> Result<Pattern> {
        let weekdays = self.by_weekday.as_deref().map(parse_weekdays).transpose()?;
        let freq = self.freq.trim().to_ascii_lowercase();
        let misfit = |field: &str, mend: &str| {
            Err(Error::input(field, format!("it does not fit freq {freq}; {mend}")))
        };
        match (freq.as_str(), weekdays, self.by_month_day, self.nth) {
            ("rrule", None, None, None) => {
                let text = self.rrule.as_deref().ok_or_else(|| {
                    Error::input("recur.rrule", "it is missing; give one such as FREQ=WEEKLY;BYDAY=MO")
                })?;
                Ok(Pattern::Rrule(Box::new(Rrule::parse(text).blame("recur.rrule")?)))
            }
            _ if self.rrule.is_some() => {
                misfit("recur.rrule", "give it with freq rrule, and no days beside it")
            }
            ("hourly", None, None, None) => Ok(Pattern::Hourly),
            ("daily", None, None, None) => Ok(Pattern::Daily),
            ("yearly", None, None, None) => Ok(Pattern::Yearly),
            ("weekdays", None, None, None) => Ok(Pattern::Weekly(WORKDAYS.to_vec())),
            ("weekly", weekdays, None, None) => Ok(Pattern::Weekly(weekdays.unwrap_or_default())),
            ("monthly", None, None, None) => Ok(Pattern::Monthly(None)),
            ("monthly", None, Some(day @ 1..=31), None) => Ok(Pattern::Monthly(Some(day as i8))),
            ("monthly", None, Some(day), None) => Err(Error::input(
                "recur.byMonthDay",
                format!("{day} is not a day of the month; give 1 to 31, where 31 is always the last day"),
            )),
            ("monthly", Some(weekdays), None, Some(nth @ (-5..=-1 | 1..=5))) => {
                Ok(Pattern::MonthlyNth { nth: nth as i8, weekdays })
            }
            ("monthly", Some(_), None, Some(nth)) => Err(Error::input(
                "recur.nth",
                format!("{nth} is out of range; give 1 to 5, or -1 for the last"),
            )),
            ("monthly", Some(_), ..) => misfit("recur.byWeekday", "give it with nth and without byMonthDay"),
            ("monthly", None, ..) => misfit("recur.nth", "give it with byWeekday and without byMonthDay"),
            ("hourly" | "daily" | "weekly" | "weekdays" | "yearly" | "rrule", _, day, nth) => {
                match (day, nth) {
                    (Some(_), _) => misfit("recur.byMonthDay", "leave it out, or use monthly"),
                    (_, Some(_)) => misfit("recur.nth", "leave it out, or use monthly"),
                    _ => misfit("recur.byWeekday", "leave it out, or use weekly"),
                }
            }
            _ => Err(Error::input(
                "recur.freq",
                format!(
                    "{} is not a frequency; use hourly, daily, weekdays, weekly, monthly, yearly or rrule",
                    quote(&self.freq)
                ),
            )),
        }
    }
}

fn parse_weekdays(names: &[String]) -> Result<Vec<Weekday>> {
    let refuse =
        |cause: String| Error::input("recur.byWeekday", format!("{cause}; use MO, TU, WE, TH, FR, SA or SU"));
    let mut days = names
        .iter()
        .map(|name| {
            weekday_named(name.trim()).ok_or_else(|| refuse(format!("{} is not a weekday", quote(name))))
        })
        .collect::<Result<Vec<_>>>()?;
    days.sort_by_key(|day| day.to_monday_zero_offset());
    days.dedup();
    if days.is_empty() { Err(refuse("the list is empty".to_owned())) } else { Ok(days) }
}

pub fn weekday_code(day: Weekday) -> &'static str {
    ["MO", "TU", "WE", "TH", "FR", "SA", "SU"][day.to_monday_zero_offset() as usize]
}

fn codes(days: &[Weekday]) -> Vec<String> {
    days.iter().map(|&day| weekday_code(day).to_owned()).collect()
}

impl Pattern {
    /// The frequency, and the unit that its interval counts.
    fn names(&self) -> (&'static str, &'static str) {
        match self {
            Self::Hourly => ("hourly", "hours"),
            Self::Rrule(_) => ("rrule", ""),
            Self::Daily => ("daily", "days"),
            Self::Weekly(_) => ("weekly", "weeks"),
            Self::Monthly(_) | Self::MonthlyNth { .. } => ("monthly", "months"),
            Self::Yearly => ("yearly", "years"),
        }
    }

    pub fn freq(&self) -> &'static str {
        self.names().0
    }

    pub fn names_days(&self) -> bool {
        self.spec() != PatternSpec { freq: self.freq().to_owned(), ..PatternSpec::default() }
    }

    pub fn spec(&self) -> PatternSpec {
        let mut spec = PatternSpec { freq: self.freq().to_owned(), ..PatternSpec::default() };
        match self {
            Self::Weekly(days) if !days.is_empty() => spec.by_weekday = Some(codes(days)),
            Self::Monthly(day) => spec.by_month_day = day.map(i64::from),
            Self::MonthlyNth { nth, weekdays } => {
                (spec.nth, spec.by_weekday) = (Some((*nth).into()), Some(codes(weekdays)))
            }
            Self::Rrule(rule) => spec.rrule = Some(rule.text().to_owned()),
            _ => {}
        }
        spec
    }

    /// For example `weekly MO,WE` or `every 2 months 15`. With no `start`, it names no days.
    pub fn describe(&self, interval: i64, start: Option<Date>) -> String {
        let (freq, unit) = self.names();
        let cadence = if interval == 1 { freq.to_owned() } else { format!("every {interval} {unit}") };
        let Some(start) = start else { return cadence };
        let days = match self {
            Self::Hourly | Self::Daily => return cadence,
            Self::Rrule(rule) => return rule.text().to_owned(),
            Self::Weekly(days) if interval == 1 && *days == WORKDAYS => return "weekdays".to_owned(),
            Self::Weekly(days) if days.is_empty() => codes(&[start.weekday()]).concat(),
            Self::Weekly(days) => codes(days).join(","),
            Self::Monthly(day) => match day.unwrap_or(start.day()) {
                31 => "31/last".to_owned(),
                day => day.to_string(),
            },
            Self::MonthlyNth { nth, weekdays } => format!("{nth}{}", codes(weekdays).join(",")),
            Self::Yearly => start.strftime("%b %-d").to_string(),
        };
        format!("{cadence} {days}")
    }

    /// The number of the day, week, month or year that holds `date`, counted from `start`'s.
    /// Weeks are runs of seven days that begin on `start`.
    pub(super) fn period_of(&self, start: Date, date: Date) -> i64 {
        let days = start.duration_until(date).as_hours() / 24;
        let years = i64::from(date.year() - start.year());
        match self {
            Self::Daily | Self::Hourly | Self::Rrule(_) => days,
            Self::Weekly(_) => days.div_euclid(7),
            Self::Monthly(_) | Self::MonthlyNth { .. } => {
                years * 12 + i64::from(date.month() - start.month())
            }
            Self::Yearly => years,
        }
    }

    /// The dates of one period, in order. `None` past the year 9999, or if it does not go by dates.
    pub(super) fn dates_in(&self, start: Date, period: i64) -> Option<Vec<Date>> {
        let days_on = |days: i64| start.checked_add(Span::new().try_days(days).ok()?).ok();
        let month =
            |months: i64| start.first_of_month().checked_add(Span::new().try_months(months).ok()?).ok();
        let day_or_last =
            |month: Date, day: i8| month.with().day(day.min(month.days_in_month())).build().ok();
        let mut dates = match self {
            Self::Hourly | Self::Rrule(_) => return None,
            Self::Daily => vec![days_on(period)?],
            Self::Weekly(days) if days.is_empty() => vec![days_on(period * 7)?],
            Self::Weekly(days) => {
                let offsets = days.iter().map(|&day| i64::from(day.since(start.weekday())));
                offsets.map(|offset| days_on(period * 7 + offset)).collect::<Option<_>>()?
            }
            Self::Monthly(day) => vec![day_or_last(month(period)?, day.unwrap_or(start.day()))?],
            Self::MonthlyNth { nth, weekdays } => {
                let month = month(period)?;
                weekdays.iter().filter_map(|&day| month.nth_weekday_of_month(*nth, day).ok()).collect()
            }
            Self::Yearly => vec![day_or_last(month(period * 12)?, start.day())?],
        };
        dates.sort_unstable();
        Some(dates)
    }
}

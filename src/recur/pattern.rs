//! Which days a series falls on.

use jiff::Span;
use jiff::civil::{Date, Weekday};

use super::{DaysField, Rrule, RuleError};

/// Monday to Friday.
pub const WORKDAYS: [Weekday; 5] = [
    Weekday::Monday,
    Weekday::Tuesday,
    Weekday::Wednesday,
    Weekday::Thursday,
    Weekday::Friday,
];

/// The days of a series. A day that is not given comes from the series' start, so it follows a new
/// due.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// Counts elapsed hours, whatever the clocks do.
    Hourly,
    Daily,
    Weekly(Vec<Weekday>),
    Monthly(Option<i8>),
    /// Counts from the month's end if `nth` is negative.
    MonthlyNth {
        nth: i8,
        weekdays: Vec<Weekday>,
    },
    Yearly,
    Rrule(Box<Rrule>),
}

/// The first half of a pattern as arguments and the store give it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Frequency {
    Hourly,
    Daily,
    /// Short for weekly, from Monday to Friday.
    Weekdays,
    Weekly,
    Monthly,
    Yearly,
    Rrule,
}

impl Frequency {
    pub(super) const ALL: [Self; 7] = [
        Self::Hourly,
        Self::Daily,
        Self::Weekdays,
        Self::Weekly,
        Self::Monthly,
        Self::Yearly,
        Self::Rrule,
    ];

    /// Returns the name that arguments and the store use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hourly => "hourly",
            Self::Daily => "daily",
            Self::Weekdays => "weekdays",
            Self::Weekly => "weekly",
            Self::Monthly => "monthly",
            Self::Yearly => "yearly",
            Self::Rrule => "rrule",
        }
    }
}

/// The second half of a pattern as arguments and the store give it. [`Pattern::new`] checks it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Days {
    pub weekdays: Option<Vec<Weekday>>,
    pub month_day: Option<i64>,
    pub nth: Option<i64>,
    pub rrule: Option<Box<Rrule>>,
}

impl Pattern {
    /// Builds a pattern. A field that does not fit the frequency is refused, since ignoring it
    /// would give a series that nobody asked for.
    pub fn new(frequency: Frequency, days: Days) -> Result<Self, RuleError> {
        let does_not_fit = |field| {
            Err(RuleError::DoesNotFit {
                field,
                frequency: frequency.name(),
            })
        };
        let Days {
            weekdays,
            month_day,
            nth,
            rrule,
        } = days;
        match frequency {
            Frequency::Rrule if weekdays.is_none() && month_day.is_none() && nth.is_none() => {
                rrule.map(Self::Rrule).ok_or(RuleError::NoRrule)
            }
            _ if rrule.is_some() => does_not_fit(DaysField::Rrule),
            Frequency::Monthly => match (weekdays, month_day, nth) {
                (None, None, None) => Ok(Self::Monthly(None)),
                (None, Some(day @ 1..=31), None) => Ok(Self::Monthly(Some(day as i8))),
                (None, Some(day), None) => Err(RuleError::MonthDayOutOfRange(day)),
                (Some(weekdays), None, Some(nth @ (-5..=-1 | 1..=5))) => Ok(Self::MonthlyNth {
                    nth: nth as i8,
                    weekdays,
                }),
                (Some(_), None, Some(nth)) => Err(RuleError::NthOutOfRange(nth)),
                (Some(_), ..) => does_not_fit(DaysField::Weekdays),
                (None, ..) => does_not_fit(DaysField::Nth),
            },
            _ if month_day.is_some() => does_not_fit(DaysField::MonthDay),
            _ if nth.is_some() => does_not_fit(DaysField::Nth),
            Frequency::Weekly => Ok(Self::Weekly(weekdays.unwrap_or_default())),
            Frequency::Hourly if weekdays.is_none() => Ok(Self::Hourly),
            Frequency::Daily if weekdays.is_none() => Ok(Self::Daily),
            Frequency::Weekdays if weekdays.is_none() => Ok(Self::Weekly(WORKDAYS.to_vec())),
            Frequency::Yearly if weekdays.is_none() => Ok(Self::Yearly),
            _ => does_not_fit(DaysField::Weekdays),
        }
    }

    /// Returns the frequency that [`Self::new`] builds this pattern from.
    pub fn frequency(&self) -> Frequency {
        match self {
            Self::Hourly => Frequency::Hourly,
            Self::Daily => Frequency::Daily,
            Self::Weekly(_) => Frequency::Weekly,
            Self::Monthly(_) | Self::MonthlyNth { .. } => Frequency::Monthly,
            Self::Yearly => Frequency::Yearly,
            Self::Rrule(_) => Frequency::Rrule,
        }
    }

    /// Returns the days that [`Self::new`] builds this pattern from.
    pub fn days(&self) -> Days {
        let mut days = Days::default();
        match self {
            Self::Weekly(weekdays) if !weekdays.is_empty() => {
                days.weekdays = Some(weekdays.clone())
            }
            Self::Monthly(day) => days.month_day = day.map(i64::from),
            Self::MonthlyNth { nth, weekdays } => {
                days.nth = Some((*nth).into());
                days.weekdays = Some(weekdays.clone());
            }
            Self::Rrule(rule) => days.rrule = Some(rule.clone()),
            _ => {}
        }
        days
    }

    /// Returns the number of the day, week, month or year that holds `date`, counted from the one
    /// that holds `start`. A week is a run of seven days that begins on the weekday of `start`.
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

    /// Returns the dates of one period, in order. Returns `None` past the year 9999, and for a
    /// pattern that does not go by dates.
    pub(super) fn dates_in(&self, start: Date, period: i64) -> Option<Vec<Date>> {
        let mut dates = match self {
            Self::Hourly | Self::Rrule(_) => return None,
            Self::Daily => vec![add_days(start, period)?],
            Self::Weekly(weekdays) if weekdays.is_empty() => vec![add_days(start, period * 7)?],
            Self::Weekly(weekdays) => weekdays
                .iter()
                .map(|weekday| i64::from(weekday.since(start.weekday())))
                .map(|offset| add_days(start, period * 7 + offset))
                .collect::<Option<_>>()?,
            Self::Monthly(day) => vec![day_or_last(
                month_after(start, period)?,
                day.unwrap_or(start.day()),
            )?],
            Self::MonthlyNth { nth, weekdays } => {
                let month = month_after(start, period)?;
                weekdays
                    .iter()
                    .filter_map(|&weekday| month.nth_weekday_of_month(*nth, weekday).ok())
                    .collect()
            }
            Self::Yearly => vec![day_or_last(month_after(start, period * 12)?, start.day())?],
        };
        dates.sort_unstable();
        Some(dates)
    }
}

fn add_days(date: Date, days: i64) -> Option<Date> {
    date.checked_add(Span::new().try_days(days).ok()?).ok()
}

/// Returns the first day of the month that is so many `months` after that of `date`.
fn month_after(date: Date, months: i64) -> Option<Date> {
    date.first_of_month()
        .checked_add(Span::new().try_months(months).ok()?)
        .ok()
}

fn day_or_last(month: Date, day: i8) -> Option<Date> {
    month
        .with()
        .day(day.min(month.days_in_month()))
        .build()
        .ok()
}

//! A series' rule in whole words, which `--due` reads back as the same rule.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time, Weekday};

use crate::model::Tickler;
use crate::recur::{CYCLE, Pattern, Rrule, Series, WORKDAYS, parse_weekdays};
use crate::time::Clock;

const DATES_SHOWN: usize = 3;
const MAX_TIMES_LISTED: usize = 4;

const WORDED_PARTS: [&str; 11] = [
    CYCLE,
    "FREQ",
    "INTERVAL",
    "COUNT",
    "BYMONTH",
    "BYMONTHDAY",
    "BYDAY",
    "BYHOUR",
    "BYMINUTE",
    "BYSECOND",
    "BYSETPOS",
];

/// Returns the dues of a series' next three occurrences, starting with this one.
pub fn next_dues(tickler: &Tickler) -> Option<Vec<Timestamp>> {
    tickler.occurrence().filter(|_| tickler.is_pending())?;
    let due = tickler.due().instant()?;
    let later = tickler
        .later_occurrences(due)
        .filter_map(|later| later.due().instant());
    Some(
        std::iter::once(due)
            .chain(later)
            .take(DATES_SHOWN)
            .collect(),
    )
}

/// Describes the tickler's rule: `every 2 weeks on Thursday at 16:00`.
pub fn repeats(tickler: &Tickler) -> Option<String> {
    let occurrence = tickler.occurrence()?;
    let series = occurrence.series();
    let at = if occurrence.is_in_all_day_series() {
        String::new()
    } else {
        at_times(&[series.start.time()])
    };
    let mut text = match &series.rule.pattern {
        Pattern::Rrule(rule) => {
            rrule(rule, series, &at).unwrap_or_else(|| format!("by the rule {}", rule.text()))
        }
        Pattern::Hourly => every(series.rule.interval, "hour"),
        _ => plain(series) + &at,
    };
    if series.rule.after_done {
        text += " after done";
    }
    if let Some(ends) = series.ends {
        text += &format!(" until {ends}");
    }
    if series.rule.zone.is_floating() {
        text += " wherever I am";
    }
    Some(text)
}

/// Like [`repeats`], and names the zone of the rule's hour if that is not the reader's.
pub fn repeats_for_person(tickler: &Tickler, clock: &Clock) -> Option<String> {
    let occurrence = tickler.occurrence()?;
    let rule = &occurrence.series().rule;
    let has_foreign_hour = rule.zone.name() != clock.local.name()
        && !rule.zone.is_floating()
        && !occurrence.is_in_all_day_series()
        && rule.pattern != Pattern::Hourly;
    let zone = if has_foreign_hour {
        format!(" ({} time)", rule.zone.name())
    } else {
        String::new()
    };
    Some(repeats(tickler)? + &zone)
}

fn plain(series: &Series) -> String {
    let start = series.start.date();
    let (unit, days) = match &series.rule.pattern {
        Pattern::Weekly(weekdays) if series.rule.interval == 1 && *weekdays == WORKDAYS => {
            return "every weekday".to_owned();
        }
        Pattern::Weekly(weekdays) if weekdays.is_empty() => {
            ("week", weekday_list(&[start.weekday()]))
        }
        Pattern::Weekly(weekdays) => ("week", weekday_list(weekdays)),
        Pattern::Monthly(day) => match day.unwrap_or(start.day()) {
            31 => ("month", "the last day".to_owned()),
            day => ("month", format!("the {}", position(day))),
        },
        Pattern::MonthlyNth { nth, weekdays } => (
            "month",
            format!("the {} {}", position(*nth), weekday_list(weekdays)),
        ),
        Pattern::Yearly => ("year", start.strftime("%B %-d").to_string()),
        Pattern::Daily | Pattern::Hourly | Pattern::Rrule(_) => {
            return every(series.rule.interval, "day");
        }
    };
    let period = every(series.rule.interval, unit);
    if series.rule.after_done {
        period
    } else {
        format!("{period} on {days}")
    }
}

/// Returns `None` for a rule that has no words. `at` is the time of a rule that names none.
fn rrule(rule: &Rrule, series: &Series, at: &str) -> Option<String> {
    let mut names = rule
        .text()
        .split(';')
        .filter_map(|part| Some(part.split_once('=')?.0));
    let frequency = *rule.values("FREQ").first()?;
    if !names.all(|name| WORDED_PARTS.contains(&name)) {
        return None;
    }
    let unit = match frequency {
        "DAILY" => "day".to_owned(),
        other => other.strip_suffix("LY")?.to_lowercase(),
    };
    let interval = rule
        .values("INTERVAL")
        .first()
        .map_or(Some(1), |text| text.parse().ok())?;
    let has_times = !(rule.values("BYHOUR").is_empty() && rule.values("BYMINUTE").is_empty());
    let is_within_day = matches!(frequency, "HOURLY" | "MINUTELY");
    let days = match (rule.values("BYSETPOS").is_empty(), frequency) {
        (true, _) | (false, "DAILY") => rrule_days(rule)?,
        (false, "MONTHLY") if !has_times => nth_workdays(rule)?,
        (false, "YEARLY") if !has_times => dates_of_a_year(rule, series)?,
        _ => return None,
    };
    let mut text = match (has_times, is_within_day) {
        (true, true) => return None,
        (false, true) => every(interval, &unit) + &days,
        (false, false) => every(interval, &unit) + &days + at,
        (true, false) => {
            let times = times_of_first_day(rule, series)?;
            match even_step(&times).filter(|_| frequency == "DAILY" && interval == 1) {
                Some(step) => format!(
                    "{step} from {} to {}{days}",
                    clock(times[0]),
                    clock(times[times.len() - 1])
                ),
                None => every(interval, &unit) + &days + &at_times(&times),
            }
        }
    };
    if let [on, off, ..] = rule.values(CYCLE)[..] {
        text += &format!(" for {on} days then {off} days off");
    }
    if let Some(count) = rule.values("COUNT").first() {
        text += &format!(", {count} times");
    }
    Some(text)
}

fn rrule_days(rule: &Rrule) -> Option<String> {
    let month_days = numbers(rule, "BYMONTHDAY")?;
    let mut days: Vec<String> = month_days
        .iter()
        .map(|&day| format!("the {}", position(day)))
        .collect();
    if let (Some(last), Some(..0)) = (days.last_mut(), month_days.last()) {
        *last += " day";
    }
    for value in rule.values("BYDAY") {
        let (nth, code) = value.split_at_checked(value.len().checked_sub(2)?)?;
        let weekday = weekday_list(&parse_weekdays([code]).ok()?);
        days.push(match nth.parse() {
            _ if !month_days.is_empty() => return None,
            Ok(nth) => format!("the {} {weekday}", position(nth)),
            Err(_) => weekday,
        });
    }
    let text = if days.is_empty() {
        String::new()
    } else {
        format!(" on {}", list(days))
    };
    Some(text + &in_months(rule)?)
}

fn numbers(rule: &Rrule, name: &str) -> Option<Vec<i8>> {
    rule.values(name)
        .iter()
        .map(|text| text.parse().ok())
        .collect()
}

fn in_months(rule: &Rrule) -> Option<String> {
    let name = |month: i8| Some(Date::new(2000, month, 1).ok()?.strftime("%B").to_string());
    let names: Vec<String> = numbers(rule, "BYMONTH")?
        .into_iter()
        .map(name)
        .collect::<Option<_>>()?;
    Some(if names.is_empty() {
        String::new()
    } else {
        format!(" in {}", list(names))
    })
}

/// Formats a rule such as `on the last business day`.
fn nth_workdays(rule: &Rrule) -> Option<String> {
    if parse_weekdays(rule.values("BYDAY")).ok()? != WORKDAYS
        || !rule.values("BYMONTHDAY").is_empty()
    {
        return None;
    }
    let positions = numbers(rule, "BYSETPOS")?
        .into_iter()
        .map(position)
        .collect();
    Some(format!(
        " on the {} business day{}",
        list(positions),
        in_months(rule)?
    ))
}

/// Formats dates such as `on April 15 and October 31`.
fn dates_of_a_year(rule: &Rrule, series: &Series) -> Option<String> {
    let count = rule.values("BYSETPOS").len();
    let mut walls: Vec<DateTime> = rule
        .instances(series.start, series.start, &series.rule.zone)
        .take(count)
        .collect();
    walls.sort_by_key(|wall| (wall.month(), wall.day()));
    let dates = walls
        .iter()
        .map(|wall| wall.strftime("%B %-d").to_string())
        .collect();
    (walls.len() == count && rule.values("BYDAY").is_empty())
        .then(|| format!(" on {}", list(dates)))
}

/// Returns the times of the first day that the rule covers whole.
fn times_of_first_day(rule: &Rrule, series: &Series) -> Option<Vec<Time>> {
    let endless: Vec<&str> = rule
        .text()
        .split(';')
        .filter(|part| !part.starts_with("COUNT="))
        .collect();
    let from = series.start.date().tomorrow().ok()?.to_datetime(Time::MIN);
    let mut instances = Rrule::parse(&endless.join(";"))
        .ok()?
        .instances(series.start, from, &series.rule.zone)
        .skip_while(|&wall| wall < from)
        .peekable();
    let day = instances.peek()?.date();
    Some(
        instances
            .take_while(|wall| wall.date() == day)
            .map(DateTime::time)
            .collect(),
    )
}

/// Returns `every 2 hours`, if there are many times and they are evenly spaced.
fn even_step(times: &[Time]) -> Option<String> {
    let mut gaps = times
        .windows(2)
        .map(|pair| pair[0].duration_until(pair[1]).as_mins());
    let minutes = gaps.next()?;
    let is_even = times.len() > MAX_TIMES_LISTED && gaps.all(|gap| gap == minutes);
    is_even.then(|| {
        if minutes % 60 == 0 {
            every(minutes / 60, "hour")
        } else {
            every(minutes, "minute")
        }
    })
}

fn every(interval: i64, unit: &str) -> String {
    if interval == 1 {
        format!("every {unit}")
    } else {
        format!("every {interval} {unit}s")
    }
}

fn clock(time: Time) -> String {
    time.strftime("%H:%M").to_string()
}

fn at_times(times: &[Time]) -> String {
    format!(" at {}", list(times.iter().copied().map(clock).collect()))
}

fn weekday_list(weekdays: &[Weekday]) -> String {
    list(
        weekdays
            .iter()
            .map(|weekday| format!("{weekday:?}"))
            .collect(),
    )
}

/// Formats a position: `1st`, `last`, `2nd to last`.
fn position(nth: i8) -> String {
    let number = nth.unsigned_abs();
    let suffix = match number {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    match nth {
        -1 => "last".to_owned(),
        ..0 => format!("{number}{suffix} to last"),
        _ => format!("{number}{suffix}"),
    }
}

fn list(mut items: Vec<String>) -> String {
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

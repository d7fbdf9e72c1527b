//! Writes a series as a rule with exceptions.

use jiff::civil::{Time, Weekday};

use super::component::{Component, Property};
use super::times::{CalendarTime, utc_text};
use crate::model::Occurrence;
use crate::recur::{Pattern, Series, Slot, weekday_code};

/// Gives `item` the dates of a series from `occurrence` on. The first date goes in each property of
/// `date_names`. Returns `None` if the rule has no more dates.
pub fn write_dates(
    item: &mut Component,
    date_names: &[&str],
    occurrence: &Occurrence,
) -> Option<()> {
    let series = occurrence.series();
    let start = occurrence.slot_time()?;
    let without_exceptions = Series {
        extra: Vec::new(),
        except: Vec::new(),
        ..series.clone()
    };
    let first = without_exceptions.slots_from(start).next()?;
    for name in date_names {
        item.put(slot_property(name, first, occurrence)?);
    }
    item.set(
        "RRULE",
        rule_text(&without_exceptions, first, occurrence.all_day)?,
    );
    // An occurrence that an app changed without moving it is in both lists, and needs no mention.
    let is_in_both = |slot: &Slot| series.except.contains(slot) && series.extra.contains(slot);
    for (name, slots) in [("EXDATE", &series.except), ("RDATE", &series.extra)] {
        let coming = slots
            .iter()
            .filter(|slot| series.instant_of(**slot) >= Some(start) && !is_in_both(slot));
        item.properties
            .extend(coming.filter_map(|&slot| slot_property(name, slot, occurrence)));
    }
    Some(())
}

/// Returns the `TRIGGER` of an alarm that rings as each occurrence comes due.
pub fn lead_trigger(series: &Series) -> Property {
    match &series.rule.lead {
        None => Property::new("TRIGGER", "PT0S"),
        Some(lead) => super::alarms::trigger_before(lead.nominal(), lead.is_whole_days()),
    }
}

/// Returns `slot` as a property, in the form that the series of `occurrence` takes.
pub fn slot_property(name: &str, slot: Slot, occurrence: &Occurrence) -> Option<Property> {
    let series = occurrence.series();
    if series.rule.pattern == Pattern::Hourly {
        return Some(Property::new(name, utc_text(series.instant_of(slot)?)));
    }
    let wall = series.wall_of(slot);
    let is_date = occurrence.all_day && wall.time() == Time::MIN;
    Some(CalendarTime::new(wall, &series.rule.zone, is_date)?.to_property(name))
}

/// Returns the RRULE of `series` from its slot `first` on, with its end.
fn rule_text(series: &Series, first: Slot, all_day: bool) -> Option<String> {
    let rule = &series.rule;
    let text = match &rule.pattern {
        Pattern::Rrule(rrule) => rrule.text_from(series.start, series.wall_of(first), &rule.zone),
        pattern => format!(
            "FREQ={};INTERVAL={}{}",
            pattern.frequency().name().to_ascii_uppercase(),
            rule.interval,
            day_parts(series)
        ),
    };
    let Some(ends) = series.ends else {
        return Some(text);
    };
    // An RRULE may have only one limit, so the series' end replaces any that it has.
    let (limits, parts): (Vec<&str>, Vec<&str>) = text
        .split(';')
        .partition(|part| part.starts_with("COUNT=") || part.starts_with("UNTIL="));
    let last = if limits.is_empty() {
        ends.to_datetime(Time::MAX)
    } else {
        let last_slot = series
            .slots_following(first, series.instant_of(first)?)
            .last();
        series.wall_of(last_slot.unwrap_or(first))
    };
    let until = if all_day {
        last.strftime("%Y%m%d").to_string()
    } else {
        utc_text(rule.zone.instant(last)?)
    };
    Some(format!("{};UNTIL={until}", parts.join(";")))
}

/// Returns the parts of an RRULE that pick its days. An RRULE skips a month that lacks the day,
/// where ours falls on the last, and it counts weeks from `WKST`.
fn day_parts(series: &Series) -> String {
    let start = series.start.date();
    match &series.rule.pattern {
        Pattern::Weekly(weekdays) if !weekdays.is_empty() => format!(
            ";BYDAY={};WKST={}",
            weekday_list("", weekdays),
            weekday_code(start.weekday())
        ),
        Pattern::Monthly(day) => match day.unwrap_or(start.day()) {
            29 => ";BYMONTHDAY=28,29;BYSETPOS=-1".to_owned(),
            30 => ";BYMONTHDAY=28,29,30;BYSETPOS=-1".to_owned(),
            31 => ";BYMONTHDAY=-1".to_owned(),
            day => format!(";BYMONTHDAY={day}"),
        },
        Pattern::MonthlyNth { nth, weekdays } => {
            format!(";BYDAY={}", weekday_list(&nth.to_string(), weekdays))
        }
        Pattern::Yearly if start.month() == 2 && start.day() == 29 => {
            ";BYMONTH=2;BYMONTHDAY=-1".to_owned()
        }
        _ => String::new(),
    }
}

fn weekday_list(nth: &str, weekdays: &[Weekday]) -> String {
    weekdays
        .iter()
        .map(|&weekday| format!("{nth}{}", weekday_code(weekday)))
        .collect::<Vec<_>>()
        .join(",")
}

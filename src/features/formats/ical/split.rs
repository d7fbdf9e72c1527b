//! Splits an item that one series cannot hold. A series has one rule and one lead, so an occurrence
//! with its own alarm becomes a one-off, and a change to all later occurrences starts a new series.

use jiff::civil::{DateTime, Time, Weekday};

use super::alarms;
use super::component::Component;
use super::item::{Item, is_finished};
use super::recurrence_reader::{self, Override, Recurrence};
use super::times::{CalendarTime, TimeReader};
use crate::features::formats::imported::Collector;
use crate::recur::{Series, parse_weekdays, weekday_code};

/// How many occurrences of a moved series are compared with its new rule.
const MAX_COMPARED: usize = 1000;

/// An item that stands for part of another.
pub struct Part {
    uid: String,
    main: Component,
    overrides: Vec<Component>,
}

impl Part {
    pub fn as_item(&self) -> Item<'_> {
        Item {
            uid: self.uid.clone(),
            main: &self.main,
            overrides: self.overrides.iter().collect(),
        }
    }
}

/// Returns the parts of `item`, or `None` if one series can hold it.
pub fn parts(item: &Item, times: &TimeReader, collector: &mut Collector) -> Option<Vec<Part>> {
    item.overrides.first().filter(|_| !is_finished(item.main))?;
    let date = times.date_of(item.main).ok()??;
    let Recurrence {
        series,
        mut overrides,
    } = recurrence_reader::recurrence(item, &date, times, &mut Collector::default()).ok()??;
    overrides.sort_by_key(|change| change.original.map(|slot| series.wall_of(slot)));
    let is_range = |change: &&Override| item.is_event() && change.is_range();
    let has_range = overrides.iter().any(|change| is_range(&change));
    let lead_of = |component: &Component, date: &CalendarTime| {
        alarms::lead(component, date, times).map(|lead| lead.nominal())
    };
    let stands_alone = |change: &&Override| {
        let differs = |own: CalendarTime| {
            own.is_date != date.is_date
                || (!change.component.children.is_empty()
                    && lead_of(change.component, &own) != lead_of(item.main, &date))
        };
        !is_range(change)
            && !is_finished(change.component)
            && (has_range
                || times
                    .date_of(change.component)
                    .ok()
                    .flatten()
                    .is_some_and(differs))
    };
    let part_of = |change: &Override| {
        let mut main = change.component.clone();
        main.remove(&["RECURRENCE-ID", "RRULE", "RDATE", "EXDATE"]);
        if main.children.is_empty() {
            main.children.clone_from(&item.main.children);
        }
        if main.get("SUMMARY").is_none() {
            main.properties.extend(item.main.get("SUMMARY").cloned());
        }
        let uid = format!(
            "{} {}",
            item.uid,
            change.component.text("RECURRENCE-ID").unwrap_or_default()
        );
        Part {
            uid,
            main,
            overrides: Vec::new(),
        }
    };
    let mut parts: Vec<Part> = overrides.iter().filter(stands_alone).map(part_of).collect();
    let mut first = Part {
        uid: item.uid.clone(),
        main: item.main.clone(),
        overrides: Vec::new(),
    };
    if !has_range {
        parts.first()?;
        for change in &overrides {
            let mut component = change.component.clone();
            if stands_alone(&change) {
                component.set("STATUS", "CANCELLED");
            }
            first.overrides.push(component);
        }
        parts.insert(0, first);
        return Some(parts);
    }

    let mut remaining = series.clone();
    remaining.except.extend(
        overrides
            .iter()
            .filter(|change| !is_range(change))
            .filter_map(|change| change.original),
    );
    remaining
        .extra
        .retain(|slot| !remaining.except.contains(slot));
    let mut stretches = vec![(series.start, first)];
    stretches.extend(
        overrides
            .iter()
            .filter(is_range)
            .filter_map(|change| Some((series.wall_of(change.original?), part_of(change)))),
    );
    let ends: Vec<Option<DateTime>> = stretches
        .iter()
        .skip(1)
        .map(|(from, _)| Some(*from))
        .chain([None])
        .collect();
    let rule = item
        .main
        .text("RRULE")
        .unwrap_or_default()
        .to_ascii_uppercase();
    for ((from, mut part), end) in stretches.into_iter().zip(ends) {
        let stretch = Stretch {
            series: &remaining,
            rule: &rule,
            from,
            end: end.or(end_by_date(&rule, date.is_date)),
        };
        if !is_finished(&part.main) && stretch.write(&mut part, times, collector).is_some() {
            parts.push(part);
        }
    }
    Some(parts)
}

/// Returns the end of a timed rule whose `UNTIL` is a bare date. Calendars that write ranges mean the
/// start of that day.
fn end_by_date(rule: &str, is_all_day: bool) -> Option<DateTime> {
    let until = rule
        .split(';')
        .find_map(|part| part.strip_prefix("UNTIL="))?;
    super::times::parse_wall(until)
        .filter(|wall| !is_all_day && wall.time() == Time::MIN && !until.contains('T'))
}

/// The occurrences of a series from one change to the next.
struct Stretch<'a> {
    series: &'a Series,
    rule: &'a str,
    from: DateTime,
    end: Option<DateTime>,
}

impl Stretch<'_> {
    /// Gives `part` these occurrences, moved by as much as its start was. Returns `None` if there
    /// are none.
    fn write(&self, part: &mut Part, times: &TimeReader, collector: &mut Collector) -> Option<()> {
        let zone = &self.series.rule.zone;
        let start = times.date_of(&part.main).ok()??;
        let start = CalendarTime::new(start.wall_in(zone), zone, start.is_date)?;
        let shift = self.from.duration_until(start.wall);
        let wanted: Vec<DateTime> = walls(self.series, self.from)
            .take_while(|&wall| self.end.is_none_or(|end| wall < end))
            .filter_map(|wall| wall.checked_add(shift).ok())
            .collect();
        let last = *wanted.last()?;
        let mut rule = moved_rule(self.rule, (self.from.weekday(), start.wall.weekday()));
        let is_endless = wanted.len() == MAX_COMPARED
            && self.end.is_none()
            && !self.rule.contains("UNTIL=")
            && !self.rule.contains("COUNT=");
        if !is_endless {
            rule += &format!(";UNTIL={}", last.strftime("%Y%m%dT%H%M%S"));
        }
        part.main.remove(&["RDATE", "EXDATE"]);
        part.main.put(start.to_property("DTSTART"));
        part.main.set("RRULE", rule);

        let own = recurrence_reader::recurrence(&part.as_item(), &start, times, collector)
            .ok()
            .flatten();
        let given: Vec<DateTime> = own
            .iter()
            .flat_map(|own| walls(&own.series, start.wall))
            .take_while(|&wall| wall <= last)
            .collect();
        for (name, listed, other) in [("EXDATE", &given, &wanted), ("RDATE", &wanted, &given)] {
            let differing = listed
                .iter()
                .filter(|wall| other.binary_search(wall).is_err());
            let times = differing.filter_map(|&wall| CalendarTime::new(wall, zone, start.is_date));
            part.main
                .properties
                .extend(times.map(|time| time.to_property(name)));
        }
        if wanted.len() == MAX_COMPARED && !(is_endless && given.contains(&last)) {
            collector.add_simplification("series were moved from one occurrence on, which is followed for 1,000 occurrences.");
        }
        Some(())
    }
}

fn walls(series: &Series, from: DateTime) -> impl Iterator<Item = DateTime> {
    let slots = series
        .rule
        .zone
        .instant(from)
        .into_iter()
        .flat_map(|at| series.slots_from(at));
    slots.take(MAX_COMPARED).map(|slot| series.wall_of(slot))
}

/// Returns `rule` with no end, for a series whose first occurrence has moved between two weekdays.
fn moved_rule(rule: &str, (from, to): (Weekday, Weekday)) -> String {
    let parts = rule.split(';').filter_map(|part| {
        let (name, values) = part.split_once('=')?;
        match (name, parse_weekdays(values.split(','))) {
            ("UNTIL" | "COUNT", _) => None,
            // The new start implies a single value of these.
            ("BYMONTHDAY" | "BYHOUR" | "BYMINUTE", _) if values.parse::<u8>().is_ok() => None,
            ("BYDAY" | "WKST", Ok(days)) => {
                let moved = days
                    .into_iter()
                    .map(|day| weekday_code(day.wrapping_add(to.since(from))));
                Some(format!("{name}={}", moved.collect::<Vec<_>>().join(",")))
            }
            _ => Some(part.to_owned()),
        }
    });
    parts.collect::<Vec<_>>().join(";")
}

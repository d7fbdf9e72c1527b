//! Reads the rule and the exceptions of a task or an event.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::component::{Component, starts_with};
use super::item::{Item, is_finished, sequence_of};
use super::times::{CalendarTime, TimeReader};
use crate::features::formats::SkipReason;
use crate::features::formats::imported::Collector;
use crate::language::When;
use crate::recur::{Pattern, Rrule, Rule, Series, Slot};

/// Stands in for the rule of an item that only lists its further dates.
const SINGLE_OCCURRENCE: &str = "FREQ=DAILY;COUNT=1";

/// An item's rule with its listed dates and exceptions, and the changes to its occurrences.
pub struct Recurrence<'a> {
    pub series: Series,
    pub overrides: Vec<Override<'a>>,
}

/// A change to one occurrence, or to all from one on.
pub struct Override<'a> {
    pub component: &'a Component,
    pub original: Option<Slot>,
    current: Option<Slot>,
}

impl Override<'_> {
    pub fn is_range(&self) -> bool {
        self.component
            .get("RECURRENCE-ID")
            .is_some_and(|id| id.parameter("RANGE").is_some())
    }
}

/// Returns the item's series, unless it does not repeat. `date` is when it is first due.
pub fn series(
    item: &Item,
    date: &CalendarTime,
    times: &TimeReader,
    collector: &mut Collector,
) -> Result<Option<Series>, SkipReason> {
    let Some(Recurrence {
        mut series,
        overrides,
    }) = recurrence(item, date, times, collector)?
    else {
        return Ok(None);
    };
    if overrides.iter().any(Override::is_range) {
        collector.add_simplification(
            "changes to all later occurrences were applied to the first of them only.",
        );
    }
    series
        .except
        .extend(overrides.iter().filter_map(|change| change.original));
    series.extra.retain(|slot| !series.except.contains(slot));
    let open = overrides
        .iter()
        .filter(|change| !is_finished(change.component));
    series
        .extra
        .extend(open.filter_map(|change| change.current));
    Ok(Some(series))
}

/// Like [`series`], with the overrides not yet applied.
pub fn recurrence<'a>(
    item: &Item<'a>,
    date: &CalendarTime,
    times: &TimeReader,
    collector: &mut Collector,
) -> Result<Option<Recurrence<'a>>, SkipReason> {
    let main = item.main;
    let text = match (main.get("RRULE"), main.get("RDATE")) {
        (Some(rule), _) => &rule.value,
        (None, Some(_)) => SINGLE_OCCURRENCE,
        (None, None) => return Ok(None),
    };
    if main.all("RRULE").any(|other| other.value != text) || main.get("EXRULE").is_some() {
        collector.add_simplification(
            "series have a second RRULE or an EXRULE, which is not followed: only the dates of \
             the first RRULE come due.",
        );
    }
    let is_negative_count = |part: &&str| starts_with(part, "COUNT=-");
    let (counts, parts): (Vec<&str>, Vec<&str>) = text.split(';').partition(is_negative_count);
    if !counts.is_empty() {
        collector.add_simplification("series have a negative COUNT, which is ignored.");
    }
    let rule = Rrule::parse(&parts.join(";"))
        .and_then(|rrule| Rule::new(Pattern::Rrule(Box::new(rrule)), None, date.zone.clone()))
        .map_err(|_| SkipReason::UnsupportedRule)?;
    let begin = |wall: DateTime| Series::begin(rule.clone(), &When::from_wall(wall, &date.zone)?);
    let falls_on =
        |wall: DateTime| begin(wall).is_some_and(|(series, slot)| series.wall_of(slot) == wall);
    // By the standard, a task's rule gives its starts. Most apps let it give its dues.
    let start = times
        .get(main, "DTSTART")?
        .map_or(date.wall, |start| start.wall_in(&date.zone));
    let first = if falls_on(date.wall) || !falls_on(start) {
        date.wall
    } else {
        start
    };
    let Some((series, first_slot)) = begin(first) else {
        // An event whose rule ends before it starts never happens. A task is still to be done.
        let has_ended = item.is_event()
            && text.contains("UNTIL=")
            && Rrule::parse(text).is_ok_and(|rule| rule.until(&date.zone) < Some(first));
        return if has_ended {
            Err(SkipReason::EndedSeries)
        } else {
            Ok(None)
        };
    };

    let slots = SlotFinder {
        series: &series,
        start,
        first,
        is_all_day: date.is_date,
    };
    let mut except = Vec::new();
    let mut extra = Vec::new();
    for (name, list) in [("EXDATE", &mut except), ("RDATE", &mut extra)] {
        for property in main
            .all(name)
            .filter(|property| property.parameter(super::extras::DERIVED).is_none())
        {
            list.extend(
                times
                    .list(property)?
                    .iter()
                    .filter_map(|time| slots.by_start(time)),
            );
        }
    }
    // The item's own date is an occurrence even if the rule does not fall on it.
    extra.extend(series.slot_at(first).filter(|&slot| slot != first_slot));

    let mut overrides = Vec::new();
    for &component in &item.overrides {
        let original = times
            .get(component, "RECURRENCE-ID")?
            .and_then(|time| slots.by_start(&time));
        let current = match times.date_of(component)? {
            Some(time) => slots.by_due(&time),
            None => original,
        };
        // Thunderbird copies the rule into an override, and leaves that behind when the rule changes.
        let is_left_behind = component.get("RRULE").is_some()
            && sequence_of(component) < sequence_of(main)
            && original
                .is_some_and(|slot| !series.slots_on(series.wall_of(slot).date()).contains(&slot));
        if !is_left_behind && !original.is_some_and(|slot| except.contains(&slot)) {
            overrides.push(Override {
                component,
                original,
                current,
            });
        }
    }
    extra.retain(|slot| !except.contains(slot));
    Ok(Some(Recurrence {
        series: Series {
            except,
            extra,
            ..series
        },
        overrides,
    }))
}

/// Finds the slots that a calendar's times stand for.
struct SlotFinder<'a> {
    series: &'a Series,
    /// The item's `DTSTART`, by which its exceptions name occurrences.
    start: DateTime,
    /// The start of the series, which may be the item's due instead.
    first: DateTime,
    is_all_day: bool,
}

impl SlotFinder<'_> {
    fn by_start(&self, time: &CalendarTime) -> Option<Slot> {
        self.find(time, self.start.duration_until(self.first))
    }

    fn by_due(&self, time: &CalendarTime) -> Option<Slot> {
        self.find(time, SignedDuration::ZERO)
    }

    fn find(&self, time: &CalendarTime, shift: SignedDuration) -> Option<Slot> {
        let mut wall = time.wall_in(&self.series.rule.zone);
        if self.is_all_day && !time.is_date {
            // Exchange names a day by its midnight in the organiser's zone, which it may give in
            // UTC.
            let is_utc = time.zone.name() == "UTC";
            let within_day = time
                .wall
                .checked_add(SignedDuration::from_hours(if is_utc { 12 } else { 0 }))
                .ok()?;
            wall = within_day.date().into();
        }
        if time.is_date {
            wall = wall.date().to_datetime(self.start.time());
        }
        self.series.slot_at(wall.checked_add(shift).ok()?)
    }
}

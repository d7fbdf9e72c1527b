//! Reads the rule and the exceptions of a task or an event.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::item::{Item, is_finished};
use super::times::{CalendarTime, TimeReader};
use crate::features::formats::SkipReason;
use crate::features::formats::imported::Collector;
use crate::language::When;
use crate::recur::{Pattern, Rrule, Rule, Series, Slot};

/// Stands in for the rule of an item that only lists its further dates.
const SINGLE_OCCURRENCE: &str = "FREQ=DAILY;COUNT=1";

/// Returns the item's series, unless it does not repeat. `date` is when it is first due.
pub fn series(
    item: &Item,
    date: &CalendarTime,
    times: &TimeReader,
    collector: &mut Collector,
) -> Result<Option<Series>, SkipReason> {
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
    let rule = Rrule::parse(text)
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
        return Ok(None);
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

    let mut moved = Vec::new();
    for occurrence in &item.overrides {
        let original = times
            .get(occurrence, "RECURRENCE-ID")?
            .and_then(|time| slots.by_start(&time));
        let current = match times.date_of(occurrence)? {
            Some(time) => slots.by_due(&time),
            None => original,
        };
        except.extend(original);
        if !is_finished(occurrence) {
            moved.extend(current);
        }
        if occurrence
            .get("RECURRENCE-ID")
            .is_some_and(|id| id.parameter("RANGE").is_some())
        {
            collector.add_simplification(
                "changes to all later occurrences were applied to the first of them only.",
            );
        }
    }
    extra.retain(|slot| !except.contains(slot));
    extra.extend(moved);
    Ok(Some(Series {
        except,
        extra,
        ..series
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

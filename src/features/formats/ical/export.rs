//! Writes ticklers as a calendar for other apps.

use std::io::{self, Write};

use jiff::tz::Offset;

use super::component::{Component, Property, escape};
use super::task::written_time;
use super::times::{CalendarTime, DUE_AFTER_START, parse_wall, utc_text};
use super::{alarms, recurrence_writer};
use crate::model::{Occurrence, Tickler};
use crate::store::StoredInstant;
use crate::time::{Clock, Zone};
use crate::util::stdio::Sink;

/// What each tickler becomes in a calendar.
#[derive(Clone, Copy, PartialEq)]
pub enum ItemKind {
    Task,
    /// For calendars that show no tasks.
    Event,
}

/// Writes the pending `ticklers` as one calendar. An event needs a date, so the undated
/// ones can only be tasks.
pub fn write(
    ticklers: &[Tickler],
    kind: ItemKind,
    clock: &Clock,
    out: &mut Sink,
) -> io::Result<()> {
    let items = ticklers
        .iter()
        .filter(|tickler| kind == ItemKind::Task || !tickler.timing.is_undated())
        .map(|tickler| item(tickler, kind, clock));
    out.write_all(
        Component::calendar(items.collect(), clock.now)
            .to_text()
            .as_bytes(),
    )
}

fn item(tickler: &Tickler, kind: ItemKind, clock: &Clock) -> Component {
    let mut item = Component::new(match kind {
        ItemKind::Task => "VTODO",
        ItemKind::Event => "VEVENT",
    });
    item.set("UID", escape(&tickler.id));
    item.set("DTSTAMP", utc_text(clock.now));
    write_text(&mut item, tickler);
    if write_series(&mut item, tickler, kind).is_none() && !tickler.timing.is_undated() {
        write_one_off(&mut item, tickler, kind, clock);
    }
    super::extras::write(&mut item, tickler);
    item
}

/// Returns `None` if the tickler has no rule to write. No RRULE says "after completion", so such a
/// series goes out as its pending occurrence.
fn write_series(item: &mut Component, tickler: &Tickler, kind: ItemKind) -> Option<()> {
    let occurrence = tickler
        .occurrence()
        .filter(|occurrence| !occurrence.series().rule.after_done)?;
    recurrence_writer::write_dates(item, &["DTSTART"], occurrence)?;
    if kind == ItemKind::Task {
        item.properties.extend(due_after_start(item, occurrence));
    }
    item.children
        .push(alarms::with_trigger(recurrence_writer::lead_trigger(
            occurrence.series(),
        )));
    if let Some(until) = occurrence.snoozed_until() {
        item.set("X-MOZ-SNOOZE-TIME", utc_text(until));
        item.children.push(alarms::at(until));
    }
    Some(())
}

/// Returns the due of a repeating task. RFC 5545 requires it to be after the start, so it is one
/// second later. An all-day series gets no due, since it would be a whole day late.
fn due_after_start(item: &Component, occurrence: &Occurrence) -> Option<Property> {
    let start = item.get("DTSTART").filter(|start| !start.is_date())?;
    let zone = if start.value.ends_with('Z') {
        &Zone::fixed(Offset::UTC)
    } else {
        &occurrence.series().rule.zone
    };
    let due = CalendarTime::new(
        parse_wall(&start.value)?
            .checked_add(DUE_AFTER_START)
            .ok()?,
        zone,
        false,
    )?;
    Some(due.to_property("DUE"))
}

fn write_one_off(item: &mut Component, tickler: &Tickler, kind: ItemKind, clock: &Clock) {
    let (date_name, related) = match kind {
        ItemKind::Task => ("DUE", "END"),
        ItemKind::Event => ("DTSTART", "START"),
    };
    item.put(due_property(date_name, tickler, clock));
    // A date starts at a different instant in each zone, so its alarm must be relative.
    item.children.push(if tickler.timing.is_all_day(clock) {
        alarms::with_trigger(Property::new("TRIGGER", "PT0S").with("RELATED", related))
    } else {
        alarms::at(StoredInstant::from(tickler.due()).into())
    });
}

/// Gives `item` the tickler's title, body and tags.
pub fn write_text(item: &mut Component, tickler: &Tickler) {
    let tags: Vec<String> = tickler.content.tags.iter().map(|tag| escape(tag)).collect();
    item.set("SUMMARY", escape(&tickler.content.title));
    item.set("DESCRIPTION", escape(&tickler.content.body));
    item.set("CATEGORIES", tags.join(","));
}

/// Returns the tickler's due as a property: a date if it is all-day, and otherwise a time in UTC.
pub fn due_property(name: &str, tickler: &Tickler, clock: &Clock) -> Property {
    let day = tickler
        .timing
        .whole_day(clock)
        .and_then(|day| CalendarTime::new(day.into(), tickler.timing.zone(clock), true));
    match day {
        Some(day) => day.to_property(name),
        None => Property::new(name, written_time(tickler.due())),
    }
}

//! A tickler as a task or an event.

use jiff::SignedDuration;
use jiff::civil::Time;

use super::component::{Component, Property, escaped};
use super::moment::{Moment, utc_text};
use crate::model::tickler::Tickler;
use crate::recur::{Pattern, Series, Slot, weekday_code};
use crate::time::{Clock, later};

pub fn describe(item: &mut Component, tickler: &Tickler) {
    item.set("SUMMARY", escaped(&tickler.title));
    item.set("DESCRIPTION", escaped(&tickler.body));
    item.set("CATEGORIES", tickler.tags.iter().map(|tag| escaped(tag)).collect::<Vec<_>>().join(","));
}

pub fn due_as(name: &str, tickler: &Tickler, clock: &Clock) -> Property {
    let zone = tickler.zone(clock);
    match Moment::new(zone.wall(tickler.due), zone, true).filter(|_| tickler.is_all_day(clock)) {
        Some(day) => day.to_property(name),
        None => Property::new(name, utc_text(tickler.due)),
    }
}

pub fn alarm(trigger: Property) -> Component {
    let mut alarm = Component::new("VALARM");
    alarm.properties =
        vec![Property::new("ACTION", "DISPLAY"), Property::new("DESCRIPTION", "Reminder"), trigger];
    alarm
}

/// Apple's apps ring only for an absolute one.
pub fn alarm_at(at: jiff::Timestamp) -> Component {
    alarm(Property::new("TRIGGER", utc_text(at)).with("VALUE", "DATE-TIME"))
}

pub fn slot_as(name: &str, series: &Series, slot: Slot, is_all_day: bool) -> Option<Property> {
    if series.rule.pattern == Pattern::Hourly {
        return Some(Property::new(name, utc_text(series.instant_of(slot)?)));
    }
    let wall = series.wall_of(slot);
    Some(Moment::new(wall, &series.rule.zone, is_all_day && wall.time() == Time::MIN)?.to_property(name))
}

pub fn exported(tickler: &Tickler, as_event: bool, clock: &Clock) -> Component {
    let mut item = Component::new(if as_event { "VEVENT" } else { "VTODO" });
    item.set("UID", escaped(&tickler.id));
    item.set("DTSTAMP", utc_text(clock.now));
    describe(&mut item, tickler);
    let names: &[&str] = if as_event { &["DTSTART"] } else { &["DTSTART", "DUE"] };
    // No rule says "after completion", so such a series goes out as its pending occurrence.
    let place = tickler.place().filter(|(series, _)| !series.rule.after_done);
    if place.and_then(|(series, slot)| recur(&mut item, names, series, slot, tickler.all_day)).is_none() {
        item.put(due_as(names[names.len() - 1], tickler, clock));
        item.children.push(alarm_at(tickler.due));
        if tickler.is_all_day(clock) {
            item.children = vec![alarm(
                Property::new("TRIGGER", "PT0S").with("RELATED", if as_event { "START" } else { "END" }),
            )];
        }
    } else if tickler.is_snoozed() {
        item.set("X-MOZ-SNOOZE-TIME", utc_text(tickler.due));
        item.children.push(alarm_at(tickler.due));
    }
    item
}

/// Gives `item` the dates of `series` from `own` on. `None` if the rule has no more.
fn recur(item: &mut Component, names: &[&str], series: &Series, own: Slot, is_all_day: bool) -> Option<()> {
    let since = later(series.instant_of(own)?, SignedDuration::from_millis(-1));
    let ruled = Series { extra: Vec::new(), except: Vec::new(), ..series.clone() };
    let first = ruled.slots_after(since).next()?;
    for name in names {
        item.put(slot_as(name, series, first, is_all_day)?);
    }
    item.set("RRULE", rule_text(&ruled, first, is_all_day)?);
    for (name, slots) in [("EXDATE", &series.except), ("RDATE", &series.extra)] {
        // An occurrence that an app changed without moving it is in both.
        let coming = slots.iter().filter(|&&slot| series.instant_of(slot) > Some(since));
        let coming = coming.filter(|slot| !(series.except.contains(slot) && series.extra.contains(slot)));
        item.properties.extend(coming.filter_map(|&slot| slot_as(name, series, slot, is_all_day)));
    }
    let lead = series.rule.lead.as_ref().map(|lead| (lead.is_whole_days(), lead.nominal().as_secs()));
    let trigger = match lead {
        None => "PT0S".to_owned(),
        Some((true, seconds)) => format!("-P{}D", seconds / 86_400),
        Some((false, seconds)) => format!("-PT{seconds}S"),
    };
    item.children.push(alarm(Property::new("TRIGGER", trigger)));
    Some(())
}

/// An RRULE skips a month that lacks the day, where ours falls on its last, and counts weeks from `WKST`.
fn rule_text(series: &Series, first: Slot, is_all_day: bool) -> Option<String> {
    let (rule, start) = (&series.rule, series.start.date());
    let days = |days: &[jiff::civil::Weekday], nth: &str| {
        days.iter().map(|&day| format!("{nth}{}", weekday_code(day))).collect::<Vec<_>>().join(",")
    };
    let details = match &rule.pattern {
        Pattern::Weekly(chosen) if !chosen.is_empty() => {
            format!(";BYDAY={};WKST={}", days(chosen, ""), weekday_code(start.weekday()))
        }
        Pattern::Monthly(day) => match day.unwrap_or(start.day()) {
            29 => ";BYMONTHDAY=28,29;BYSETPOS=-1".to_owned(),
            30 => ";BYMONTHDAY=28,29,30;BYSETPOS=-1".to_owned(),
            31 => ";BYMONTHDAY=-1".to_owned(),
            day => format!(";BYMONTHDAY={day}"),
        },
        Pattern::MonthlyNth { nth, weekdays } => format!(";BYDAY={}", days(weekdays, &nth.to_string())),
        Pattern::Yearly if (start.month(), start.day()) == (2, 29) => ";BYMONTH=2;BYMONTHDAY=-1".to_owned(),
        _ => String::new(),
    };
    let text = match &rule.pattern {
        Pattern::Rrule(own) => own.text_from(series.start, series.wall_of(first), &rule.zone),
        other => format!("FREQ={};INTERVAL={}{details}", other.freq().to_ascii_uppercase(), rule.interval),
    };
    let Some(ends) = series.ends else { return Some(text) };
    let is_bound = |part: &&str| part.starts_with("COUNT=") || part.starts_with("UNTIL=");
    let last = if text.split(';').any(|part| is_bound(&part)) {
        series.wall_of(series.slots_following(first, series.instant_of(first)?).last().unwrap_or(first))
    } else {
        ends.to_datetime(Time::MAX)
    };
    let until =
        if is_all_day { last.strftime("%Y%m%d").to_string() } else { utc_text(rule.zone.instant(last)?) };
    let parts: Vec<&str> = text.split(';').filter(|part| !is_bound(part)).collect();
    Some(format!("{};UNTIL={until}", parts.join(";")))
}

/// Moves an app's repeating task, which is due at `was_due`, on to the slot of `tickler`, as apps do.
pub fn move_series_on(
    task: &mut Component,
    tickler: &Tickler,
    was_due: Option<jiff::Timestamp>,
) -> Option<()> {
    let (series, slot) = tickler.place()?;
    let names: &[&str] = if task.get("DTSTART").is_some() { &["DTSTART", "DUE"] } else { &["DUE"] };
    let mut moved = Component::default();
    task.remove(&["RRULE", "RDATE", "EXDATE", "DURATION", "X-MOZ-LASTACK"]);
    if recur(&mut moved, names, series, slot, tickler.all_day).is_none() {
        moved.properties.extend(names.iter().filter_map(|name| slot_as(name, series, slot, tickler.all_day)));
    }
    task.remove(names);
    task.properties.extend(moved.properties);
    let shift = was_due?.duration_until(series.instant_of(slot)?);
    for trigger in
        task.children.iter_mut().flat_map(|alarm| &mut alarm.properties).filter(|it| it.name == "TRIGGER")
    {
        if let Some(at) = crate::time::parse_instant(&trigger.value) {
            trigger.value = utc_text(later(at, shift));
        }
    }
    Some(())
}

//! Reading and writing the alarms of a task or an event.

use jiff::Timestamp;

use super::component::{Component, Property, escape};
use super::times::{CalendarTime, TimeReader, utc_text};
use crate::features::formats::SkipReason;
use crate::language::Duration;

/// Apple's apps write a time on this day for an alarm that has none.
const APPLE_PLACEHOLDER: &str = "19760401";

/// Thunderbird follows this with the start of an occurrence, in microseconds.
pub const OCCURRENCE_SNOOZE: &str = "X-MOZ-SNOOZE-TIME-";
const DESCRIPTION: &str = "Reminder";
const MINUTES_PER_DAY: i64 = 24 * 60;

type Result<T> = std::result::Result<T, SkipReason>;

/// Returns when each of an item's alarms rings, the earliest first. An unreadable one is left out.
pub fn all(item: &Component, times: &TimeReader) -> Vec<CalendarTime> {
    ringing_times(item, times, |_| true)
}

/// Returns the start of each occurrence that Thunderbird has snoozed, and until when.
pub fn snoozed_occurrences(item: &Component, times: &TimeReader) -> Vec<(Timestamp, Timestamp)> {
    let read = |property: &Property| {
        let microseconds = property
            .name
            .strip_prefix(OCCURRENCE_SNOOZE)?
            .parse()
            .ok()?;
        Some((
            Timestamp::from_microsecond(microseconds).ok()?,
            times.list(property).ok()?.first()?.at,
        ))
    };
    item.properties.iter().filter_map(read).collect()
}

pub fn snoozed_until(item: &Component, times: &TimeReader) -> Result<Option<CalendarTime>> {
    let by_alarm = earliest_of(item, times, is_snooze);
    Ok(times.get(item, "X-MOZ-SNOOZE-TIME")?.or(by_alarm))
}

/// Returns how long before its `date` a series' alarm rings.
pub fn lead(item: &Component, date: &CalendarTime, times: &TimeReader) -> Option<Duration> {
    let alarm = earliest_of(item, times, is_relative)
        .or_else(|| earliest_of(item, times, |alarm| !is_snooze(alarm)))?;
    length_before(&alarm, date)
}

/// Returns how long before `date` an alarm rings, unless it does not.
pub fn length_before(alarm: &CalendarTime, date: &CalendarTime) -> Option<Duration> {
    let minutes = alarm
        .wall_in(&date.zone)
        .duration_until(date.wall)
        .as_mins();
    let text = match minutes {
        ..=0 => return None,
        _ if date.is_date || minutes % MINUTES_PER_DAY == 0 => {
            format!("{}d", (minutes + MINUTES_PER_DAY - 1) / MINUTES_PER_DAY)
        }
        _ if minutes % 60 == 0 => format!("{}h", minutes / 60),
        _ if minutes > 60 => format!("{}h{}m", minutes / 60, minutes % 60),
        _ => format!("{minutes}m"),
    };
    Duration::parse(&text).ok()
}

fn earliest_of(
    item: &Component,
    times: &TimeReader,
    wanted: fn(&Component) -> bool,
) -> Option<CalendarTime> {
    ringing_times(item, times, wanted).into_iter().next()
}

fn ringing_times(
    item: &Component,
    times: &TimeReader,
    wanted: fn(&Component) -> bool,
) -> Vec<CalendarTime> {
    let mut ringing_times = Vec::new();
    for alarm in item
        .children
        .iter()
        .filter(|alarm| wanted(alarm) && alarm.get(super::extras::DERIVED).is_none())
    {
        ringing_times.extend(ringing_time(alarm, item, times).ok().flatten());
    }
    ringing_times.sort_by_key(|time| time.at);
    ringing_times.dedup_by_key(|time| time.at);
    ringing_times
}

/// Returns `None` for an alarm that is silent, or that rings at a place.
pub fn ringing_time(
    alarm: &Component,
    item: &Component,
    times: &TimeReader,
) -> Result<Option<CalendarTime>> {
    let rings_at_a_place = alarm
        .properties
        .iter()
        .any(|property| property.name.ends_with("PROXIMITY"));
    let Some(trigger) = alarm.get("TRIGGER") else {
        return Ok(None);
    };
    if alarm.has_value("ACTION", "NONE")
        || rings_at_a_place
        || trigger.value.starts_with(APPLE_PLACEHOLDER)
    {
        return Ok(None);
    }
    if !is_relative(alarm) {
        return times.get(alarm, "TRIGGER");
    }
    let start = times.get(item, "DTSTART")?;
    let end = times
        .get(item, "DUE")?
        .or(times.get(item, "DTEND")?)
        .or(times.end_by_duration(item)?);
    let base = if trigger.has_parameter("RELATED", "END") {
        end.or(start)
    } else {
        start.or(end)
    };
    base.map(|base| base.plus(&trigger.value).ok_or(SkipReason::UnreadableAlarm))
        .transpose()
}

/// Whether the alarm's trigger is a duration, and not a time.
fn is_relative(alarm: &Component) -> bool {
    alarm
        .get("TRIGGER")
        .is_some_and(|trigger| trigger.value.contains('P'))
}

/// Whether the alarm stands in for another that was snoozed, as RFC 9074 has it.
pub fn is_snooze(alarm: &Component) -> bool {
    alarm
        .all("RELATED-TO")
        .any(|link| link.has_parameter("RELTYPE", "SNOOZE"))
}

pub fn with_trigger(trigger: Property) -> Component {
    Component {
        properties: vec![
            Property::new("ACTION", "DISPLAY"),
            Property::new("DESCRIPTION", DESCRIPTION),
            trigger,
        ],
        ..Component::new("VALARM")
    }
}

/// Creates the `TRIGGER` of an alarm that rings `length` before its item. Whole days follow the
/// calendar.
pub fn trigger_before(length: jiff::SignedDuration, is_whole_days: bool) -> Property {
    let value = if is_whole_days {
        format!("-P{}D", length.as_hours() / 24)
    } else {
        format!("-PT{}S", length.as_secs())
    };
    Property::new("TRIGGER", value)
}

/// Creates an alarm for a fixed time. Apple's apps ring only for that kind.
pub fn at(time: Timestamp) -> Component {
    with_trigger(Property::new("TRIGGER", utc_text(time)).with("VALUE", "DATE-TIME"))
}

/// Like [`at`], for an alarm that takes the place of an earlier one of the task `uid`.
pub fn snooze(time: Timestamp, uid: &str) -> Component {
    let mut alarm = at(time);
    alarm.put(Property::new("RELATED-TO", escape(uid)).with("RELTYPE", "SNOOZE"));
    alarm
}

/// Whether `alarm` looks like one that [`at`] made.
pub fn is_ours(alarm: &Component) -> bool {
    alarm.has_value("DESCRIPTION", DESCRIPTION)
        && alarm.get("TRIGGER").is_some()
        && !is_relative(alarm)
}

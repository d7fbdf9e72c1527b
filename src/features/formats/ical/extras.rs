//! What an exported calendar says of a tickler beyond its text and its dates. Each thing goes into
//! iCalendar's own property where there is one, and otherwise into a property of ours that an
//! import reads back.

use jiff::Timestamp;

use super::alarms;
use super::component::{Component, Property, escape};
use super::recurrence_writer::slot_property;
use super::task::written_time;
use super::times::utc_text;
use crate::features::formats::imported::id_for;
use crate::language::Duration;
use crate::model::{Condition, MAX_SLOTS_COUNTED, Pause, Priority, Snoozes, Tickler, Wait};
use crate::recur::OnMiss;
use crate::store::StoredInstant;
use crate::time::{just_before, parse_instant};

/// Marks a task that was exported with no date on purpose.
pub const UNDATED: &str = "X-TICKLER-UNDATED";

/// Marks an `EXDATE` that stands for a pause, and an alarm that stands for a heads-up. An import
/// takes neither for what it seems.
pub const DERIVED: &str = "X-TICKLER-DERIVED";
const WARN: &str = "X-TICKLER-WARN";
const EXPIRES: &str = "X-TICKLER-EXPIRES";
const PAUSE: &str = "X-TICKLER-PAUSE";
const AFTER: &str = "X-TICKLER-AFTER";
const DELAY: &str = "X-TICKLER-DELAY";
const CATCH_UP: &str = "X-TICKLER-CATCH-UP";
const SNOOZES: &str = "X-TICKLER-SNOOZES";

/// Reads `PRIORITY`, in which 1 to 4 are high and 6 to 9 are low.
pub fn priority_of(item: &Component) -> Priority {
    match item
        .text("PRIORITY")
        .and_then(|text| text.trim().parse::<u8>().ok())
    {
        Some(1..=4) => Priority::High,
        Some(6..=9) => Priority::Low,
        _ => Priority::Normal,
    }
}

/// Sets `PRIORITY`. An app's own number stays if it means the same.
pub fn write_priority(item: &mut Component, priority: Priority) {
    if priority_of(item) != priority {
        item.set(
            "PRIORITY",
            match priority {
                Priority::High => "1",
                Priority::Normal => "",
                Priority::Low => "9",
            },
        );
    }
}

/// Adds the extras of `tickler` to an `item` that has its dates already.
pub fn write(item: &mut Component, tickler: &Tickler) {
    write_priority(item, tickler.content.priority);
    if tickler.timing.is_undated() {
        item.set(UNDATED, "TRUE");
    }
    for length in &tickler.timing.warn {
        item.properties
            .push(Property::new(WARN, escape(length.as_typed())));
    }
    if !tickler.timing.is_undated() {
        let alarms: Vec<Component> = tickler
            .timing
            .warn
            .iter()
            .map(|length| heads_up_alarm(length, item, tickler))
            .collect();
        item.children.extend(alarms);
    }
    if let Some(length) = &tickler.timing.expires {
        item.set(EXPIRES, escape(length.as_typed()));
    }
    if let Some(id) = tickler.awaited_id() {
        item.put(Property::new("RELATED-TO", escape(id)).with("RELTYPE", "DEPENDS-ON"));
        item.set(AFTER, escape(id));
        let delay = tickler
            .open_wait()
            .and_then(|condition| condition.delay.as_ref());
        item.set(
            DELAY,
            delay
                .map(|delay| escape(delay.as_typed()))
                .unwrap_or_default(),
        );
    }
    if tickler
        .series()
        .is_some_and(|series| series.on_miss == OnMiss::CatchUp)
    {
        item.set(CATCH_UP, "TRUE");
    }
    if let Some(snoozes) = &tickler.timing.snoozes {
        item.set(
            SNOOZES,
            format!("{}/{}", snoozes.count, written_time(snoozes.first_due)),
        );
    }
    for &pause in &tickler.timing.pauses {
        let until = pause.until.map(utc_text).unwrap_or_default();
        item.properties.push(Property::new(
            PAUSE,
            format!("{}/{until}", utc_text(pause.from)),
        ));
        if item.get("RRULE").is_some() {
            item.properties.extend(paused_slots(tickler, pause));
        }
    }
}

fn heads_up_alarm(length: &Duration, item: &Component, tickler: &Tickler) -> Component {
    let lead = tickler
        .series()
        .and_then(|series| series.rule.lead.as_ref());
    let before = lead.map_or(length.nominal(), |lead| lead.nominal() + length.nominal());
    let is_whole_days = length.is_whole_days() && lead.is_none_or(Duration::is_whole_days);
    let related = if item.get("DTSTART").is_some() {
        "START"
    } else {
        "END"
    };
    let mut alarm = alarms::with_trigger(
        alarms::trigger_before(before, is_whole_days).with("RELATED", related),
    );
    alarm.set(DERIVED, "TRUE");
    alarm
}

/// Returns an `EXDATE` for each slot that the series skips for `pause`.
fn paused_slots(tickler: &Tickler, pause: Pause) -> Vec<Property> {
    let (Some(occurrence), Some(until)) = (
        tickler
            .occurrence()
            .filter(|occurrence| occurrence.series().is_frequent()),
        pause.until,
    ) else {
        return Vec::new();
    };
    let series = occurrence.series();
    let start = just_before(pause.from);
    series
        .slots_after(start.max(occurrence.slot_time().unwrap_or(start)))
        .take(MAX_SLOTS_COUNTED)
        .take_while(|&slot| series.instant_of(slot).is_some_and(|at| at < until))
        .filter_map(|slot| Some(slot_property("EXDATE", slot, occurrence)?.with(DERIVED, "TRUE")))
        .collect()
}

/// Copies the extras of `item` to `tickler`. An unreadable extra is ignored, which can only make
/// the tickler ring more.
pub fn read(item: &Component, tickler: &mut Tickler) {
    let duration = |property: &Property| Duration::parse(&property.texts().join(",")).ok();
    tickler.set_apps_priority(priority_of(item));
    tickler
        .timing
        .warn
        .extend(item.all(WARN).filter_map(duration));
    tickler.timing.expires = item.get(EXPIRES).and_then(duration).map(Box::new);
    tickler.timing.pauses = item
        .all(PAUSE)
        .filter_map(|property| read_pause(property.value.trim()))
        .collect();
    match tickler.timing.occurrence_mut() {
        Some(occurrence) => occurrence.set_on_miss(
            occurrence
                .series()
                .on_miss
                .switch(OnMiss::CatchUp, item.has_value(CATCH_UP, "TRUE")),
        ),
        None => {
            let after = |uid: String| Wait {
                delay: item.get(DELAY).and_then(duration),
                ..Wait::new(Condition::Done(id_for(uid.trim())), None)
            };
            tickler.timing.wait = item.text(AFTER).map(after).map(Box::new);
        }
    }
    let scheduled_time = tickler
        .occurrence()
        .map(|occurrence| occurrence.scheduled_time());
    let snoozes = item
        .get(SNOOZES)
        .and_then(|property| read_snoozes(property.value.trim()));
    tickler.timing.snoozes = snoozes
        .filter(|snoozes| scheduled_time.is_none_or(|at| snoozes.first_due == at))
        .map(Box::new);
}

fn read_pause(text: &str) -> Option<Pause> {
    let (from, until) = text.split_once('/')?;
    let until: Option<Timestamp> = if until.is_empty() {
        None
    } else {
        Some(parse_instant(until)?)
    };
    Some(Pause {
        from: parse_instant(from)?,
        until,
    })
}

fn read_snoozes(text: &str) -> Option<Snoozes> {
    let (count, first_due) = text.split_once('/')?;
    Some(Snoozes {
        count: count.parse().ok()?,
        first_due: StoredInstant::from(parse_instant(first_due)?).into(),
    })
}

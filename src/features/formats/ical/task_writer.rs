//! Writes a tickler as a task on a shared list. Whatever an app has added to the task is kept.

use jiff::Timestamp;

use super::component::{Component, escape};
use super::item::is_finished;
use super::task::{
    RESTORE_MARK, Task, embed, is_in_apps_series, is_main_task, task_uid, written_time,
};
use super::times::{TimeReader, utc_text};
use super::{alarms, export, recurrence_writer};
use crate::model::{Due, Occurrence, Tickler};
use crate::time::{Clock, parse_instant, saturating_add};

const RECURRENCE_PROPERTIES: [&str; 5] = ["RRULE", "RDATE", "EXDATE", "DURATION", "X-MOZ-LASTACK"];

/// What a task is written over, or after.
#[derive(Clone, Copy, Default)]
pub struct TaskHistory<'a> {
    /// The task that the list has now.
    pub current: Option<&'a Task>,
    /// The task of the occurrence before, whose priority a new task takes over.
    pub predecessor: Option<&'a Task>,
    /// Whether the task is written because the server was restored from a backup.
    pub fixes_restore: bool,
}

impl Task {
    pub fn write(tickler: &Tickler, history: TaskHistory, clock: &Clock) -> String {
        let current = history.current;
        let mut task =
            current.map_or_else(|| Component::new("VTODO"), |current| current.main().clone());
        if current.is_none()
            && let Some(priority) = history
                .predecessor
                .and_then(|task| task.main().get("PRIORITY"))
        {
            task.put(priority.clone());
        }
        super::extras::write_priority(&mut task, tickler.content.priority);
        if history.fixes_restore {
            task.set(RESTORE_MARK, utc_text(clock.now));
        }
        let modified = utc_text(
            tickler
                .provenance
                .updated_at
                .or(tickler.provenance.created_at)
                .unwrap_or(clock.now),
        );
        task.set("UID", escape(task_uid(tickler)));
        task.set("DTSTAMP", &modified);
        task.set("LAST-MODIFIED", &modified);
        export::write_text(&mut task, tickler);
        if current.is_none() || is_finished(&task) == tickler.is_pending() {
            write_status(&mut task, tickler);
        }
        let mut overrides = Vec::new();
        match tickler.occurrence() {
            Some(occurrence) if is_in_apps_series(tickler) => {
                write_apps_series(&mut task, occurrence, current);
                overrides.extend(
                    components_of(current)
                        .filter(|child| child.name == "VTODO" && !is_main_task(child))
                        .cloned(),
                );
            }
            _ => write_one_off(&mut task, tickler, current, clock),
        }
        // The times that are embedded must be those that a reader will find, so the task is read
        // back.
        let read_back = Self::from_calendar(calendar(&task, &overrides, current, clock), clock);
        embed(
            &mut task,
            tickler,
            read_back.map(|task| task.times).unwrap_or_default(),
        );
        calendar(&task, &overrides, current, clock).to_text()
    }
}

fn components_of(task: Option<&Task>) -> impl Iterator<Item = &Component> {
    task.into_iter().flat_map(|task| &task.calendar.children)
}

/// Creates the task's calendar. It keeps those of the app's definitions of zones that we do not
/// write ourselves.
fn calendar(
    task: &Component,
    overrides: &[Component],
    current: Option<&Task>,
    clock: &Clock,
) -> Component {
    let mut calendar =
        Component::calendar([std::slice::from_ref(task), overrides].concat(), clock.now);
    let our_zones: Vec<String> = calendar
        .children
        .iter()
        .filter_map(|child| child.text("TZID"))
        .collect();
    let apps_zones = components_of(current).filter(|child| {
        child
            .text("TZID")
            .is_some_and(|name| !our_zones.contains(&name))
    });
    calendar.children.splice(..0, apps_zones.cloned());
    calendar
}

fn write_status(task: &mut Component, tickler: &Tickler) {
    task.set(
        "STATUS",
        if tickler.is_pending() {
            "NEEDS-ACTION"
        } else {
            "COMPLETED"
        },
    );
    task.set(
        "COMPLETED",
        tickler
            .progress
            .state
            .finished_at()
            .map(utc_text)
            .unwrap_or_default(),
    );
    task.set(
        "PERCENT-COMPLETE",
        if tickler.is_pending() { "" } else { "100" },
    );
}

fn write_apps_series(task: &mut Component, occurrence: &Occurrence, current: Option<&Task>) {
    let is_in_place = current
        .and_then(|current| current.visible.occurrence())
        .is_some_and(|shown| {
            let has_exceptions = occurrence.series().except.iter().all(|slot| {
                shown.series().except.contains(slot)
                    || occurrence.series().instant_of(*slot) < occurrence.slot_time()
            });
            has_exceptions
                && shown.slot() == occurrence.slot()
                && shown.series().rule == occurrence.series().rule
        });
    if !is_in_place {
        move_to_slot(task, occurrence);
        if let Some((date, slot_time)) = current
            .and_then(|current| current.date.instant())
            .zip(occurrence.slot_time())
        {
            move_alarms(task, date, slot_time);
        }
    }
    let until = occurrence.snoozed_until().map(utc_text).unwrap_or_default();
    task.properties
        .retain(|property| !property.name.starts_with(alarms::OCCURRENCE_SNOOZE));
    if let Some(start) = occurrence.slot_time() {
        task.set(
            &format!("{}{}", alarms::OCCURRENCE_SNOOZE, start.as_microsecond()),
            &until,
        );
    }
    task.set("X-MOZ-SNOOZE-TIME", until);
}

/// Moves a repeating task on to the slot of `occurrence`, as apps do.
fn move_to_slot(task: &mut Component, occurrence: &Occurrence) {
    let date_names: &[&str] = if task.get("DTSTART").is_some() {
        &["DTSTART", "DUE"]
    } else {
        &["DUE"]
    };
    task.remove(&RECURRENCE_PROPERTIES);
    if recurrence_writer::write_dates(task, date_names, occurrence).is_none() {
        // The rule has no more dates, so this last occurrence is written as a one-off.
        for name in date_names {
            if let Some(date) =
                recurrence_writer::slot_property(name, occurrence.slot(), occurrence)
            {
                task.put(date);
            }
        }
    }
}

/// Moves the alarms that have a fixed time by as much as the task has moved.
fn move_alarms(task: &mut Component, from: Timestamp, to: Timestamp) {
    let properties = task
        .children
        .iter_mut()
        .flat_map(|alarm| &mut alarm.properties);
    for trigger in properties.filter(|property| property.name == "TRIGGER") {
        if let Some(at) = parse_instant(&trigger.value) {
            trigger.value = utc_text(saturating_add(at, from.duration_until(to)));
        }
    }
}

fn write_one_off(task: &mut Component, tickler: &Tickler, current: Option<&Task>, clock: &Clock) {
    let has_moved = !current.is_some_and(|current| {
        current.visible.due() == tickler.due() && current.visible.series().is_none()
    });
    if let Some((current, due)) = current
        .filter(|current| keeps_deadline(current, tickler))
        .zip(tickler.due().instant())
    {
        if has_moved {
            move_alarm(task, current, due, clock);
        }
        return;
    }
    if has_moved {
        write_due(task, tickler, clock);
    }
    // A pushed tickler has no alarm, or the phone would ring twice.
    let comes_due = tickler.is_pending()
        && tickler
            .due()
            .instant()
            .is_some_and(|due| !tickler.timing.is_paused(due));
    let needs_alarm = comes_due && tickler.channel().is_agent();
    let was_made_by_app = tickler.provenance.creator == "calendar";
    if has_moved || (!needs_alarm && !was_made_by_app) {
        task.children
            .retain(|alarm| !is_for_old_due(alarm, current));
    }
    if needs_alarm && task.children.is_empty() {
        task.children
            .extend(tickler.ringing_time(clock).map(alarms::at));
    }
}

/// Whether the task has a deadline beside its alarm, so that a new due moves only the alarm. An
/// edit to a time past the deadline moves that too.
fn keeps_deadline(current: &Task, tickler: &Tickler) -> bool {
    let Some((rings_at, deadline)) = current.visible.due().instant().zip(current.date.instant())
    else {
        return false;
    };
    let task = current.main();
    let has_own_alarm = rings_at.duration_until(deadline).as_mins() > 0
        || task.children.iter().any(alarms::is_snooze);
    has_own_alarm
        && task.get("DUE").is_some()
        && current.visible.series().is_none()
        && tickler.series().is_none()
        && (tickler.timing.snoozes.is_some() || tickler.due() <= deadline)
}

/// Replaces the alarms that ring first, or before `due`, by one at `due`.
fn move_alarm(task: &mut Component, current: &Task, due: Timestamp, clock: &Clock) {
    let times = TimeReader::new(&current.calendar, clock, &clock.local);
    let is_replaced = |alarm: &Component| {
        alarms::ringing_time(alarm, current.main(), &times)
            .ok()
            .flatten()
            .is_some_and(|time| time.at <= due || current.visible.due() == time.at)
    };
    task.children
        .retain(|alarm| !is_replaced(alarm) && !alarms::is_snooze(alarm));
    task.remove(&["X-MOZ-SNOOZE-TIME"]);
    task.children.push(alarms::snooze(due, &current.uid));
}

fn write_due(task: &mut Component, tickler: &Tickler, clock: &Clock) {
    let due = export::due_property("DUE", tickler, clock);
    // A start must be of the due's kind, and before it. Dates in this form sort as text.
    let day = ..("20270105".len());
    if task.get("DTSTART").is_some_and(|start| {
        tickler.timing.is_undated()
            || start.is_date() != due.is_date()
            || start.value.get(day) >= due.value.get(day)
    }) {
        task.remove(&["DTSTART"]);
    }
    task.remove(&RECURRENCE_PROPERTIES);
    task.remove(&["X-MOZ-SNOOZE-TIME", "DUE"]);
    if !tickler.timing.is_undated() {
        task.put(due);
    }
}

fn is_for_old_due(alarm: &Component, current: Option<&Task>) -> bool {
    let rings_at = |due: Due| alarm.has_value("TRIGGER", &written_time(due));
    alarms::is_ours(alarm)
        || current.is_some_and(|current| rings_at(current.date) || rings_at(current.visible.due()))
}

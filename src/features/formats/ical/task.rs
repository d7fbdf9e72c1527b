//! A task on a shared list, which other apps edit too.
//!
//! Our whole record is embedded in one property of the task. Whatever the task shows differently
//! from that record is what an app has changed.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::component::Component;
use super::item::Item;
use super::item_reader::ItemReader;
use super::times::utc_text;
use crate::features::formats::SkipReason;
use crate::features::formats::imported::{Collector, ReadOptions, id_for};
use crate::model::{Due, Schedule, Tickler};
use crate::recur::Pattern;
use crate::store::{StoredAlone, StoredInstant, upgrade};
use crate::time::Clock;
use crate::util::notice::Notice;

const PROPERTY: &str = "X-TICKLER";

/// The property that holds the time when a machine wrote the task because the server had lost it.
pub(super) const RESTORE_MARK: &str = "X-TICKLER-MENDED";

/// One file of the list.
pub struct Task {
    pub uid: String,
    pub(super) calendar: Component,
    /// The task as any app sees it, without our record. It is due when the task rings.
    pub(super) visible: Tickler,
    /// The task's own date, which an alarm may come before.
    pub(super) date: Due,
    pub(super) times: WrittenTimes,
    /// What the task says beyond what a tickler can hold.
    pub simplified: Vec<Notice>,
}

/// A task's date and the time when it rings, in a form that is the same in every zone. A later
/// reading tells by them which of the two an app has moved.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(from = "[String; 2]", into = "[String; 2]")]
pub(super) struct WrittenTimes {
    pub date: String,
    pub alarm: String,
}

impl From<[String; 2]> for WrittenTimes {
    fn from([date, alarm]: [String; 2]) -> Self {
        Self { date, alarm }
    }
}

impl From<WrittenTimes> for [String; 2] {
    fn from(times: WrittenTimes) -> Self {
        [times.date, times.alarm]
    }
}

/// The content of our property: our record, and the times that the task had when it was written.
#[derive(Deserialize, Serialize)]
pub(super) struct Embedded<R> {
    pub record: R,
    pub dates: WrittenTimes,
    /// Whether the task was given the record's priority, so that an app has removed one that it
    /// lacks.
    #[serde(default, rename = "showsPriority")]
    pub shows_priority: bool,
}

impl Task {
    /// Parses one file, or says why it is left alone.
    pub fn parse(text: &str, clock: &Clock) -> Result<Self, SkipReason> {
        let calendar = Component::parse(text)
            .ok()
            .and_then(|calendars| calendars.into_iter().next());
        Self::from_calendar(calendar.ok_or(SkipReason::NotCalendar)?, clock)
    }

    pub(super) fn from_calendar(calendar: Component, clock: &Clock) -> Result<Self, SkipReason> {
        let item = Item::all_in(&calendar)
            .into_iter()
            .find(|item| is_main_task(item.main))
            .ok_or(SkipReason::NotATask)?;
        let reader = ItemReader::new(
            &calendar,
            ReadOptions {
                clock,
                zone: &clock.local,
                undated: Some(&Schedule::Undated),
                packs: false,
            },
        );
        let mut collector = Collector::default();
        let mut visible = reader.tickler(&item, &mut collector)?;
        if visible.series().is_some() || *visible.id != item.uid {
            visible.provenance.calendar_uid = Some(item.uid.clone());
        }
        if let Some(id) = visible.id_from_slot() {
            visible.id = id;
        }
        let date = reader
            .times
            .date_of(item.main)?
            .map_or(visible.due(), |date| date.at.into());
        let has_no_zone = item
            .main
            .get("DUE")
            .or(item.main.get("DTSTART"))
            .is_some_and(|date| date.parameter("TZID").is_none() && !date.value.ends_with('Z'));
        let date_text = if has_no_zone {
            clock
                .local
                .wall(StoredInstant::from(date).into())
                .to_string()
        } else {
            written_time(date)
        };
        let times = WrittenTimes {
            alarm: if date == visible.due() {
                date_text.clone()
            } else {
                written_time(visible.due())
            },
            date: date_text,
        };
        Ok(Self {
            uid: item.uid,
            calendar,
            visible,
            date,
            times,
            simplified: collector.finish().notices,
        })
    }

    /// Returns `Some` if the task has gone back to a version from before `earlier`, and with it our
    /// record of that version if the task holds one.
    ///
    /// Apps' clocks cannot be trusted, so a task without our record must also have an ETag that it
    /// has had before.
    pub fn rolled_back_from(
        &self,
        earlier: &Self,
        has_past_etag: bool,
        clock: &Clock,
    ) -> Option<Option<Tickler>> {
        let Some((ours, before)) = self.embedded(clock).zip(earlier.embedded(clock)) else {
            return (has_past_etag && self.visible.is_older_than(&earlier.visible)).then_some(None);
        };
        let is_same_or_earlier_occurrence = ours.record.id == before.record.id
            || ours.record.slot_time() < before.record.slot_time();
        (is_same_or_earlier_occurrence && ours.record.is_older_than(&before.record))
            .then_some(Some(ours.record))
    }

    /// Whether a machine has written this task to fix a restore, since it was `earlier`.
    pub fn has_new_restore_mark(&self, earlier: Option<&Self>) -> bool {
        let mark = |task: &Self| task.main().text(RESTORE_MARK);
        mark(self).is_some() && mark(self) != earlier.and_then(mark)
    }

    pub(super) fn main(&self) -> &Component {
        self.calendar
            .children
            .iter()
            .find(|child| is_main_task(child))
            .unwrap_or(&self.calendar)
    }

    /// Returns the record that is embedded in the task, if it is valid and belongs to this task.
    pub(super) fn embedded(&self, clock: &Clock) -> Option<Embedded<Tickler>> {
        let json = BASE64_STANDARD
            .decode(self.main().text(PROPERTY)?.trim())
            .ok()?;
        let Embedded::<&RawValue> {
            record,
            dates,
            shows_priority,
        } = serde_json::from_slice(&json).ok()?;
        let record = upgrade::read_alone(record.get(), clock).ok()?;
        // When an app copies a task, the copy has a UID of its own and our property too.
        (task_uid(&record) == self.uid).then_some(Embedded {
            record,
            dates,
            shows_priority,
        })
    }
}

/// Returns a due as [`WrittenTimes`] has it.
pub(super) fn written_time(due: Due) -> String {
    utc_text(StoredInstant::from(due).into())
}

pub(super) fn embed(task: &mut Component, tickler: &Tickler, dates: WrittenTimes) {
    let shared = tickler.without_local_details();
    let json = serde_json::to_vec(&Embedded {
        record: StoredAlone(&shared),
        dates,
        shows_priority: true,
    })
    .unwrap_or_default();
    task.set(PROPERTY, BASE64_STANDARD.encode(json));
}

/// Whether `component` is a task, and not a change to one of its occurrences.
pub(super) fn is_main_task(component: &Component) -> bool {
    component.name == "VTODO" && component.get("RECURRENCE-ID").is_none()
}

/// Whether `tickler` belongs to a series that an app made. Such a series stays one task with a
/// rule, whereas each of our own occurrences is a task.
pub(super) fn is_in_apps_series(tickler: &Tickler) -> bool {
    tickler.provenance.calendar_uid.is_some()
        && tickler
            .series()
            .is_some_and(|series| matches!(series.rule.pattern, Pattern::Rrule(_)))
}

pub fn task_uid(tickler: &Tickler) -> &str {
    tickler
        .provenance
        .calendar_uid
        .as_deref()
        .unwrap_or(&tickler.id)
}

/// Returns the name for a new file on the list. It differs for each version, since Nextcloud
/// refuses a name that is in its trash bin, and a tickler comes back from a deletion as a new
/// version.
pub fn file_name(tickler: &Tickler) -> String {
    let id = id_for(task_uid(tickler));
    match tickler.provenance.updated_at {
        Some(at) if Some(at) != tickler.provenance.created_at => {
            format!("{id}-{:x}.ics", at.as_millisecond())
        }
        _ => format!("{id}.ics"),
    }
}

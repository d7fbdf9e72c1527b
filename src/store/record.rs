//! A tickler as the file has it.
//!
//! A field that is added here is read, written, logged, undone, merged and synced with no further
//! code. It must be optional and left out when it is empty, since a server of an earlier release
//! may be running on the same file.

use std::borrow::Cow;
use std::ops::Not;

use serde::{Deserialize, Serialize, Serializer};
use serde_aux::serde_introspection::serde_introspect;

use super::instant::StoredInstant;
use super::markers::{DayRecord, EndRecord, LeaseRecord};
use super::series_record::{NagRecord, SeriesRecord};
use crate::error::RecordError;
use crate::model::{
    Bookkeeping, Channel, Condition, Fires, Key, Note, Occurrence, Origin, Outcome, Pause,
    Priority, Schedule, Snoozes, Source, State, Status, Tickler,
};
use crate::recur::Slot;
use crate::support::json::{JsonObject, UnknownFields};
use crate::time::{Duration, Zones};

/// Text that is borrowed from the tickler when it is written, and owned when it is read.
type Text<'a> = Cow<'a, str>;

/// One record of the store, in exactly our own spelling. `lenient` reads any other.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Record<'a> {
    /// Serialized first: the archive finds a line's id without parsing the line.
    id: Text<'a>,
    title: Text<'a>,
    #[serde(default)]
    body: Text<'a>,
    due: StoredInstant,
    #[serde(default)]
    tags: Cow<'a, [String]>,
    #[serde(default = "unknown_creator")]
    creator: Text<'a>,
    #[serde(default)]
    notify: Cow<'a, Channel>,
    #[serde(default)]
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_at: Option<StoredInstant>,
    completed_at: Option<StoredInstant>,
    pub(super) recur: Option<Box<SeriesRecord>>,
    pub(super) nag: Option<NagRecord>,
    last_fired_at: Option<StoredInstant>,
    #[serde(default)]
    nag_fire_count: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    slot: Option<Slot>,
    #[serde(skip_serializing_if = "Option::is_none")]
    series_id: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    due_as_typed: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_at: Option<StoredInstant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    edited_at: Option<StoredInstant>,
    #[serde(default, skip_serializing_if = "Not::not")]
    all_day: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    skipped: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    superseded: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    log: Vec<NoteRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<Cow<'a, Origin>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    when_folder: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    when_met_at: Option<StoredInstant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    escalated_for: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    came_by: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    imported_at: Option<StoredInstant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calendar_uid: Option<Text<'a>>,
    /// This is for people and other programs. The due alone decides whether a tickler is undated.
    #[serde(default, skip_serializing_if = "Not::not")]
    undated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    day: Option<Box<DayRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    delay: Option<Box<Duration>>,
    #[serde(rename = "if", skip_serializing_if = "Option::is_none")]
    precondition: Option<Text<'a>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    warn: Cow<'a, [Duration]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires: Option<Box<Duration>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pauses: Cow<'a, [Pause]>,
    #[serde(default, skip_serializing_if = "Priority::is_normal")]
    priority: Priority,
    #[serde(skip_serializing_if = "Option::is_none")]
    snooze_count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_due: Option<StoredInstant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ended: Option<Box<EndRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warned_at: Option<StoredInstant>,
    #[serde(default, skip_serializing_if = "Not::not")]
    miss_reported: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    claim: Option<Box<LeaseRecord>>,
    #[serde(flatten, skip_deserializing)]
    pub(super) unknown: Cow<'a, UnknownFields>,
}

/// A note as the file has it.
#[derive(Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NoteRecord<'a> {
    at: StoredInstant,
    text: Text<'a>,
}

impl NoteRecord<'_> {
    pub(super) fn at(&self) -> jiff::Timestamp {
        self.at.into()
    }
}

impl<'a> From<&'a Note> for NoteRecord<'a> {
    fn from(note: &'a Note) -> Self {
        Self {
            at: note.at.into(),
            text: Text::from(&note.text),
        }
    }
}

fn unknown_creator() -> Text<'static> {
    "unknown".into()
}

impl<'a> From<&'a Tickler> for Record<'a> {
    fn from(tickler: &'a Tickler) -> Self {
        let key = tickler.key.as_deref();
        let condition = tickler.condition.as_deref();
        let notes = tickler.log.iter().map(NoteRecord::from);
        let due = tickler.schedule.due().into();
        let mut record = Self {
            id: Text::from(&tickler.id),
            title: Text::from(&tickler.title),
            body: Text::from(&tickler.body),
            due,
            tags: Cow::from(&tickler.tags),
            creator: Text::from(&tickler.creator),
            notify: Cow::Borrowed(&tickler.channel),
            status: tickler.state.status(),
            created_at: tickler.created_at.map(Into::into),
            completed_at: tickler.state.finished_at().map(Into::into),
            recur: tickler.series().map(|series| Box::new(series.into())),
            nag: tickler.nag.as_deref().map(Into::into),
            last_fired_at: tickler.fires.last_at.map(Into::into),
            nag_fire_count: tickler.fires.nag_count,
            slot: tickler.occurrence().map(Occurrence::slot),
            series_id: tickler.series_id().map(Text::from),
            project: tickler.project.as_ref().map(Text::from),
            key: tickler.key_name().map(Text::from),
            due_as_typed: key.and_then(|key| key.due_as_typed.as_ref().map(Text::from)),
            updated_at: tickler.bookkeeping.updated_at.map(Into::into),
            edited_at: tickler
                .bookkeeping
                .edited_at
                .filter(|_| !tickler.is_pending())
                .map(Into::into),
            all_day: tickler.schedule.all_day(),
            skipped: tickler.state.is_skipped(),
            superseded: tickler.state.is_superseded(),
            log: notes.collect(),
            origin: tickler.origin.as_deref().map(Cow::Borrowed),
            when: tickler.condition_text().map(Text::from),
            when_folder: condition.and_then(|condition| condition.folder.as_ref().map(Text::from)),
            when_met_at: condition.and_then(|condition| condition.met_at.map(Into::into)),
            escalated_for: tickler.fires.escalated_for.as_ref().map(Text::from),
            came_by: tickler.bookkeeping.source,
            imported_at: tickler.bookkeeping.imported_at.map(Into::into),
            calendar_uid: tickler.calendar_uid.as_ref().map(Text::from),
            undated: tickler.is_undated(),
            day: tickler
                .schedule
                .own_date()
                .map(|date| Box::new(DayRecord { date, due })),
            delay: condition.and_then(|condition| condition.delay.clone().map(Box::new)),
            precondition: tickler.precondition.as_ref().map(Text::from),
            warn: Cow::from(&tickler.warn),
            expires: tickler.expires.clone(),
            pauses: Cow::from(&tickler.pauses),
            priority: tickler.priority,
            snooze_count: tickler.snoozes.as_ref().map(|snoozes| snoozes.count),
            first_due: tickler
                .snoozes
                .as_ref()
                .map(|snoozes| snoozes.first_due.into()),
            ended: None,
            warned_at: tickler.fires.warned_at.map(Into::into),
            miss_reported: tickler.fires.is_miss_reported,
            claim: tickler
                .fires
                .lease
                .as_ref()
                .map(|lease| Box::new(LeaseRecord::new(lease, due))),
            unknown: Cow::Borrowed(&tickler.unknown),
        };
        if let Some(outcome) = tickler.state.outcome()
            && record.state(&tickler.schedule) != tickler.state
        {
            record.ended = Some(Box::new(EndRecord {
                outcome,
                at: record.completed_at,
            }));
        }
        record
    }
}

impl Record<'_> {
    /// Checks the record and builds its tickler. A field that has no meaning beside the others,
    /// such as `skipped` on a pending tickler, is dropped.
    pub fn into_tickler(mut self, zones: &Zones) -> Result<Tickler, RecordError> {
        if self.id.trim().is_empty() {
            return Err(RecordError::Missing("id"));
        }
        let schedule = self.take_schedule(zones)?;
        let state = self.state(&schedule);
        let snoozes = self.snoozes(&schedule);
        let lease = self
            .claim
            .filter(|_| state == State::Pending)
            .and_then(|claim| claim.into_lease(self.due));
        let key = self.key.map(|name| Key {
            name: name.into_owned(),
            due_as_typed: self.due_as_typed.map(Cow::into_owned),
        });
        let condition = self.when.map(|text| Condition {
            text: text.into_owned(),
            folder: self.when_folder.map(Cow::into_owned),
            delay: self.delay.map(|delay| *delay),
            met_at: self.when_met_at.map(Into::into),
        });
        let notes = self.log.into_iter().map(|note| Note {
            at: note.at.into(),
            text: note.text.into_owned(),
        });
        Ok(Tickler {
            id: self.id.into_owned(),
            title: self.title.into_owned(),
            body: self.body.into_owned(),
            tags: self.tags.into_owned(),
            creator: self.creator.into_owned(),
            project: self
                .project
                .map(Cow::into_owned)
                .filter(|project| !project.trim().is_empty()),
            key: key.map(Box::new),
            schedule,
            condition: condition.map(Box::new),
            precondition: self.precondition.map(Cow::into_owned),
            warn: self.warn.into_owned(),
            expires: self.expires,
            pauses: self.pauses.into_owned(),
            priority: self.priority,
            snoozes: snoozes.map(Box::new),
            state,
            channel: self.notify.into_owned(),
            nag: self.nag.map(|nag| Box::new(nag.into())),
            fires: Fires {
                last_at: self.last_fired_at.map(Into::into),
                nag_count: self.nag_fire_count,
                escalated_for: self.escalated_for.map(Cow::into_owned),
                warned_at: self.warned_at.map(Into::into),
                is_miss_reported: self.miss_reported && state.outcome() == Some(Outcome::Missed),
                lease: lease.map(Box::new),
            },
            log: notes.collect(),
            created_at: self.created_at.map(Into::into),
            origin: self.origin.map(|origin| Box::new(origin.into_owned())),
            calendar_uid: self.calendar_uid.map(Cow::into_owned),
            bookkeeping: Bookkeeping {
                updated_at: self.updated_at.map(Into::into),
                edited_at: self.edited_at.map(Into::into),
                imported_at: self.imported_at.map(Into::into),
                source: self.came_by,
            },
            unknown: self.unknown.into_owned(),
        })
    }

    fn take_schedule(&mut self, zones: &Zones) -> Result<Schedule, RecordError> {
        let due = self.due.into();
        let Some(record) = self.recur.take() else {
            return Ok(
                match self
                    .day
                    .take()
                    .filter(|day| day.due == self.due && self.all_day)
                {
                    Some(day) => Schedule::Once {
                        at: due,
                        all_day: true,
                        date: Some(day.date),
                    },
                    None => Schedule::once(due, self.all_day),
                },
            );
        };
        let series = record
            .into_series(zones)
            .map_err(|problem| RecordError::InField("recur", Box::new(problem)))?;
        // The Node program's records name no slot.
        let slot = self.slot.unwrap_or_else(|| series.slot_before(due));
        let mut occurrence = Occurrence::new(series, slot, due);
        occurrence.series_id = self.series_id.take().map(Cow::into_owned);
        occurrence.all_day = self.all_day;
        Ok(Schedule::Series(Box::new(occurrence)))
    }

    /// An earlier release hands an occurrence's count on to its successor, which the first due then
    /// does not fit.
    fn snoozes(&self, schedule: &Schedule) -> Option<Snoozes> {
        let snoozes = Snoozes {
            count: self.snooze_count?,
            first_due: self.first_due?.into(),
        };
        match schedule {
            Schedule::Series(occurrence) if occurrence.scheduled_time() != snoozes.first_due => {
                None
            }
            _ => Some(snoozes),
        }
    }

    fn state(&self, schedule: &Schedule) -> State {
        let advanced_by_itself = || {
            let auto_advances = match schedule {
                Schedule::Series(occurrence) => occurrence.series().auto_advance,
                _ => false,
            };
            auto_advances && self.last_fired_at.is_some() && self.last_fired_at == self.completed_at
        };
        let outcome = match (self.status, &self.ended) {
            (Status::Pending, _) => return State::Pending,
            (Status::Done, Some(ended)) if ended.at == self.completed_at => ended.outcome,
            _ if self.superseded => Outcome::Superseded,
            _ if self.skipped => Outcome::Skipped,
            _ if advanced_by_itself() => Outcome::Unanswered,
            _ => Outcome::Done,
        };
        State::Finished {
            outcome,
            at: self.completed_at.map(Into::into),
        }
    }

    /// Returns the names of the fields that this release knows.
    pub(super) fn field_names() -> &'static [&'static str] {
        serde_introspect::<Record>()
    }

    /// Returns the record's fields, but for those that are null. An unknown field that has the name
    /// of one of ours is renamed with a `~`, since a name that comes twice would make the record
    /// unusable.
    pub(super) fn to_fields(&self) -> JsonObject {
        let mut fields = JsonObject::default();
        for (name, value) in JsonObject::of(self).iter() {
            match fields.get(name) {
                None => fields.set_raw(name, Some(value)),
                Some(_) => fields.set_raw(&format!("{name}~"), Some(value)),
            }
        }
        fields
    }
}

/// Serializes a tickler as the file has it.
pub struct Stored<'a>(pub &'a Tickler);

impl Serialize for Stored<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = Record::from(self.0);
        let may_clash = record
            .unknown
            .iter()
            .any(|(name, _)| Record::field_names().contains(&name));
        if may_clash {
            record.to_fields().serialize(serializer)
        } else {
            record.serialize(serializer)
        }
    }
}

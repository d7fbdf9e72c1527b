//! A tickler as the file has it.
//!
//! A field that is added here is read, written, logged, undone and synced with no further code.
//! It must be optional and left out when it is empty, so that stored records still open.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::ops::Not;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use serde::{Deserialize, Serialize, Serializer};
use serde_aux::serde_introspection::serde_introspect;
use serde_with::skip_serializing_none;

use super::upgrade::FORMAT_VERSION;
use super::{NagRecord, RecordError, SeriesRecord, StoredInstant};
use crate::language::Duration;
use crate::model::{
    Arrival, AssignmentKey, Channel, Claim, Condition, Content, Delivery, Fires, Key, Note, Notify,
    Occurrence, Origin, Outcome, Pause, Priority, Progress, Project, Provenance, Schedule, Snoozes,
    Source, State, Status, Tickler, TicklerId, Timing, Wait,
};
use crate::recur::Slot;
use crate::time::Zones;
use crate::util::json::{JsonObject, UnknownFields};

/// Text that is borrowed from the tickler when it is written, and owned when it is read.
type Text<'a> = Cow<'a, str>;

/// One record of the store, in exactly our own spelling. `lenient` reads any other.
#[skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Record<'a> {
    /// Serialized first: the archive finds a line's id without parsing the line.
    id: Cow<'a, TicklerId>,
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
    created_at: Option<StoredInstant>,
    #[serialize_always]
    completed_at: Option<StoredInstant>,
    #[serialize_always]
    pub(super) recur: Option<Box<SeriesRecord>>,
    #[serialize_always]
    pub(super) nag: Option<NagRecord>,
    #[serialize_always]
    last_fired_at: Option<StoredInstant>,
    #[serde(default)]
    nag_fire_count: u32,
    slot: Option<Slot>,
    series_id: Option<Cow<'a, TicklerId>>,
    project: Option<Text<'a>>,
    key: Option<Text<'a>>,
    due_as_typed: Option<Text<'a>>,
    updated_at: Option<StoredInstant>,
    edited_at: Option<StoredInstant>,
    #[serde(default, skip_serializing_if = "Not::not")]
    all_day: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    skipped: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    superseded: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    log: Vec<NoteRecord<'a>>,
    origin: Option<Cow<'a, Origin>>,
    when: Option<Cow<'a, Condition>>,
    #[serde(rename = "whenFolder")]
    when_dir: Option<Text<'a>>,
    #[serde(rename = "whenMainFolder")]
    when_main_dir: Option<Text<'a>>,
    when_met_at: Option<StoredInstant>,
    when_failed: Option<bool>,
    made_by_run: Option<Cow<'a, AssignmentKey>>,
    escalated_for: Option<Cow<'a, Arrival>>,
    came_by: Option<Source>,
    imported_at: Option<StoredInstant>,
    calendar_uid: Option<Text<'a>>,
    /// This is for people and other programs. The due alone decides whether a tickler is undated.
    #[serde(default, skip_serializing_if = "Not::not")]
    undated: bool,
    day: Option<DayRecord>,
    delay: Option<Box<Duration>>,
    #[serde(rename = "if")]
    precondition: Option<Cow<'a, Condition>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    warn: Cow<'a, [Duration]>,
    expires: Option<Box<Duration>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pauses: Cow<'a, [Pause]>,
    #[serde(default, skip_serializing_if = "Priority::is_normal")]
    priority: Priority,
    snooze_count: Option<u32>,
    first_due: Option<StoredInstant>,
    ended: Option<EndRecord>,
    warned_at: Option<StoredInstant>,
    #[serde(default, skip_serializing_if = "Not::not")]
    miss_reported: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    nag_stopped: bool,
    attachment: Option<u32>,
    claim: Option<Box<ClaimRecord>>,
    project_remote: Option<Text<'a>>,
    #[serde(default, skip_serializing_if = "Not::not")]
    both: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    counted: bool,
    passed_slots: Option<NonZeroU32>,
    unanswered_before: Option<NonZeroU32>,
    #[serde(default, skip_serializing_if = "Not::not")]
    priority_from_app: bool,
    /// Only a record that is stored by itself has this, since a store has one version for all.
    pub(super) format_version: Option<i64>,
    #[serde(flatten, skip_deserializing)]
    pub(super) unknown: Cow<'a, UnknownFields>,
}

/// The `day` field: the date that an all-day one-off was given.
#[derive(Deserialize, Serialize)]
struct DayRecord {
    date: Date,
}

/// The `ended` field: an outcome that the record's other fields do not show.
#[derive(Deserialize, Serialize)]
struct EndRecord {
    outcome: Outcome,
}

#[derive(Deserialize, Serialize)]
struct ClaimRecord {
    by: String,
    until: StoredInstant,
}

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
        let Tickler {
            id,
            content,
            timing,
            delivery,
            progress,
            provenance,
        } = tickler;
        let key = content.key.as_deref();
        let wait = timing.wait.as_deref();
        let notes = progress.log.iter().map(NoteRecord::from);
        Self {
            id: Cow::Borrowed(id),
            title: Text::from(&content.title),
            body: Text::from(&content.body),
            due: timing.schedule.due().into(),
            tags: Cow::from(&content.tags),
            creator: Text::from(&provenance.creator),
            notify: Cow::Borrowed(tickler.channel()),
            status: progress.state.status(),
            created_at: provenance.created_at.map(Into::into),
            completed_at: progress.state.finished_at().map(Into::into),
            recur: tickler.series().map(|series| Box::new(series.into())),
            nag: delivery.nag().map(Into::into),
            last_fired_at: progress.fires.last_at.map(Into::into),
            nag_fire_count: progress.fires.nag_count,
            slot: tickler.occurrence().map(Occurrence::slot),
            series_id: tickler.series_id().map(Cow::Borrowed),
            project: content
                .project
                .as_ref()
                .map(|project| Text::from(&project.name)),
            project_remote: content
                .project
                .as_ref()
                .and_then(|project| project.remote.as_ref().map(Text::from)),
            both: delivery.is_both(),
            counted: timing.is_due_counted,
            passed_slots: NonZeroU32::new(progress.passed_slots),
            unanswered_before: NonZeroU32::new(progress.unanswered_before),
            key: content.key_name().map(Text::from),
            due_as_typed: key.and_then(|key| key.due_as_typed.as_ref().map(Text::from)),
            updated_at: provenance.updated_at.map(Into::into),
            edited_at: provenance
                .edited_at
                .filter(|_| !tickler.is_pending())
                .map(Into::into),
            all_day: timing.schedule.all_day(),
            skipped: progress.state.is_skipped(),
            superseded: progress.state.is_superseded(),
            log: notes.collect(),
            origin: provenance.origin.as_deref().map(Cow::Borrowed),
            when: tickler.condition().map(Cow::Borrowed),
            when_dir: wait.and_then(|wait| wait.dir.as_ref().map(Text::from)),
            when_main_dir: wait.and_then(|wait| wait.main_dir.as_ref().map(Text::from)),
            when_failed: wait.and_then(|wait| wait.has_failed.then_some(true)),
            made_by_run: provenance.made_by_run.as_ref().map(Cow::Borrowed),
            when_met_at: wait.and_then(|wait| wait.met_at.map(Into::into)),
            escalated_for: progress.fires.escalated_for.as_ref().map(Cow::Borrowed),
            came_by: provenance.source,
            imported_at: provenance.imported_at.map(Into::into),
            calendar_uid: provenance.calendar_uid.as_ref().map(Text::from),
            undated: timing.is_undated(),
            day: timing.schedule.own_date().map(|date| DayRecord { date }),
            delay: wait.and_then(|wait| wait.delay.clone().map(Box::new)),
            precondition: delivery.precondition().map(Cow::Borrowed),
            warn: Cow::from(&timing.warn),
            expires: timing.expires.clone(),
            pauses: Cow::from(&timing.pauses),
            priority: content.priority,
            snooze_count: timing.snoozes.as_ref().map(|snoozes| snoozes.count),
            first_due: timing
                .snoozes
                .as_ref()
                .map(|snoozes| snoozes.first_due.into()),
            ended: progress
                .state
                .outcome()
                .filter(|outcome| {
                    !matches!(
                        outcome,
                        Outcome::Done | Outcome::Skipped | Outcome::Superseded
                    )
                })
                .map(|outcome| EndRecord { outcome }),
            warned_at: progress.fires.warned_at.map(Into::into),
            miss_reported: progress.fires.is_miss_reported,
            nag_stopped: progress.fires.is_nag_stopped,
            attachment: provenance.attachment,
            claim: progress.fires.claim.as_ref().map(|claim| {
                Box::new(ClaimRecord {
                    by: claim.holder.clone(),
                    until: claim.until.into(),
                })
            }),
            priority_from_app: provenance.has_apps_priority,
            format_version: None,
            unknown: Cow::Borrowed(&content.unknown),
        }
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
        let state = self.state();
        let snoozes = self
            .snooze_count
            .zip(self.first_due)
            .map(|(count, first_due)| Snoozes {
                count,
                first_due: first_due.into(),
            });
        let claim = self
            .claim
            .filter(|_| state == State::Pending)
            .map(|claim| Claim {
                holder: claim.by,
                until: claim.until.into(),
            });
        let key = self.key.map(|name| Key {
            name: name.into_owned(),
            due_as_typed: self.due_as_typed.map(Cow::into_owned),
        });
        let wait = self.when.map(|condition| Wait {
            condition: condition.into_owned(),
            dir: self.when_dir.map(Cow::into_owned),
            delay: self.delay.map(|delay| *delay),
            met_at: self.when_met_at.map(Into::into),
            main_dir: self.when_main_dir.map(Cow::into_owned),
            has_failed: self.when_failed == Some(true),
        });
        let notes = self.log.into_iter().map(|note| Note {
            at: note.at.into(),
            text: note.text.into_owned(),
        });
        let project = self
            .project
            .filter(|name| !name.trim().is_empty())
            .map(|name| Project {
                name: name.into_owned(),
                remote: self.project_remote.map(Cow::into_owned),
            });
        // An option that does not apply to the channel, which a merge or an editor can produce, is
        // kept as an unknown field.
        let mut unknown = self.unknown.into_owned();
        if let Some(nag) = self.nag.as_ref().filter(|_| self.notify.is_run()) {
            unknown.set("nag", nag);
        }
        if let Some(condition) = self.precondition.as_ref().filter(|_| !self.notify.is_run()) {
            unknown.set("if", condition);
        }
        Ok(Tickler {
            id: self.id.into_owned(),
            content: Content {
                title: self.title.into_owned(),
                body: self.body.into_owned(),
                tags: self.tags.into_owned(),
                project,
                key: key.map(Box::new),
                priority: self.priority,
                unknown,
            },
            timing: Timing {
                schedule,
                is_due_counted: self.counted,
                snoozes: snoozes.map(Box::new),
                wait: wait.map(Box::new),
                warn: self.warn.into_owned(),
                expires: self.expires,
                pauses: self.pauses.into_owned(),
            },
            delivery: Delivery::new(
                Notify {
                    channel: self.notify.into_owned(),
                    is_both: self.both,
                },
                self.nag.map(Into::into),
                self.precondition.map(Cow::into_owned),
            ),
            progress: Progress {
                state,
                fires: Fires {
                    last_at: self.last_fired_at.map(Into::into),
                    nag_count: self.nag_fire_count,
                    escalated_for: self.escalated_for.map(Cow::into_owned),
                    warned_at: self.warned_at.map(Into::into),
                    is_nag_stopped: self.nag_stopped,
                    is_miss_reported: self.miss_reported
                        && state.outcome() == Some(Outcome::Missed),
                    claim: claim.map(Box::new),
                },
                log: notes.collect(),
                passed_slots: self
                    .passed_slots
                    .filter(|_| state != State::Pending)
                    .map_or(0, NonZeroU32::get),
                unanswered_before: self.unanswered_before.map_or(0, NonZeroU32::get),
            },
            provenance: Provenance {
                creator: self.creator.into_owned(),
                created_at: self.created_at.map(Into::into),
                origin: self.origin.map(|origin| Box::new(origin.into_owned())),
                made_by_run: self.made_by_run.map(Cow::into_owned),
                attachment: self.attachment,
                calendar_uid: self.calendar_uid.map(Cow::into_owned),
                has_apps_priority: self.priority_from_app,

                updated_at: self.updated_at.map(Into::into),
                edited_at: self.edited_at.map(Into::into),
                imported_at: self.imported_at.map(Into::into),
                source: self.came_by,
                is_projected: false,
            },
        })
    }

    fn take_schedule(&mut self, zones: &Zones) -> Result<Schedule, RecordError> {
        let due: Timestamp = self.due.into();
        let Some(record) = self.recur.take() else {
            // A person who edits the due may leave the old day behind.
            let date = self
                .day
                .take()
                .map(|day| day.date)
                .filter(|&date| self.all_day && could_start_at(date, due));
            return Ok(match date {
                Some(_) => Schedule::Once {
                    at: due,
                    all_day: true,
                    date,
                },
                None => Schedule::once(self.due.into(), self.all_day),
            });
        };
        let last_zone = record.last_zone(zones);
        let mut series = record
            .into_series(zones)
            .map_err(|error| RecordError::InField("recur", Box::new(error)))?;
        let current_zone = last_zone
            .filter(|last| series.rule.zone.is_floating() && last.name() != series.rule.zone.name())
            .map(|last| std::mem::replace(&mut series.rule.zone, last));
        // A record that a person wrote may name no slot and no series.
        let slot = self.slot.unwrap_or_else(|| series.slot_before(due));
        let series_id = self.series_id.take().unwrap_or_else(|| self.id.clone());
        let mut occurrence = Occurrence::new(series_id.into_owned(), series, slot, due);
        occurrence.all_day = self.all_day;
        if let Some(zone) = current_zone {
            occurrence.travel_to(zone);
        }
        Ok(Schedule::Series(Box::new(occurrence)))
    }

    fn state(&self) -> State {
        let outcome = match (self.status, &self.ended) {
            (Status::Pending, _) => return State::Pending,
            (Status::Done, Some(ended)) => ended.outcome,
            _ if self.superseded => Outcome::Superseded,
            _ if self.skipped => Outcome::Skipped,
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

    /// Returns the record's fields, except for those that are null. An unknown field that has the
    /// name of one of ours is renamed with a `~`, since a name that comes twice would make the
    /// record unusable.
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

fn could_start_at(date: Date, at: Timestamp) -> bool {
    (-14..=12).contains(
        &DateTime::from(date)
            .duration_until(Offset::UTC.to_datetime(at))
            .as_hours(),
    )
}

pub struct Stored<'a>(pub &'a Tickler);

/// Serializes a tickler with the format's version, for a place other than a store's list.
pub struct StoredAlone<'a>(pub &'a Tickler);

impl Serialize for Stored<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_without_clash(&Record::from(self.0), serializer)
    }
}

impl Serialize for StoredAlone<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_without_clash(
            &Record {
                format_version: Some(FORMAT_VERSION),
                ..Record::from(self.0)
            },
            serializer,
        )
    }
}

fn serialize_without_clash<S: Serializer>(
    record: &Record,
    serializer: S,
) -> Result<S::Ok, S::Error> {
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

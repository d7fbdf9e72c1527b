//! The only code that knows the formats before the current one.
//!
//! A record is upgraded whenever it is read. A store names one version for all its records, and a
//! record that is stored anywhere else names its own. So only the live file is replaced, by one
//! rename, and no crash can leave a store half upgraded.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io;

use jiff::SignedDuration;

use super::disk::TempFile;
use super::{RecordError, SideFile, Store, change_log, fields, lenient};
use crate::model::{Occurrence, Outcome, Schedule, State, Tickler, TicklerId};
use crate::time::{Clock, saturating_add, system_time};
use crate::util::error::Result;
use crate::util::json::JsonObject;

pub const FORMAT_VERSION: i64 = 2;

/// The version of whatever names none, such as a file of the Node program.
const FIRST_VERSION: i64 = 1;
const OLD_FILE_KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

/// What takes a record from one version to the next.
struct Migration {
    /// Corrects a tickler that was read from `text` by the current rules.
    record: fn(&mut Tickler, text: &str, &mut Unlinked),
    /// Respells the few fields that one change has logged.
    fields: fn(&mut JsonObject),
}

/// The steps in their order, from [`FIRST_VERSION`] on.
const MIGRATIONS: [Migration; (FORMAT_VERSION - FIRST_VERSION) as usize] = [Migration {
    record: record_from_1,
    fields: fields_from_1,
}];

fn steps_from(version: Option<i64>) -> &'static [Migration] {
    let done = version.map_or(0, |version| version.saturating_sub(FIRST_VERSION).max(0));
    MIGRATIONS.get(done as usize..).unwrap_or_default()
}

/// Reads a record of any version. `version` is that of the store whose list it is in.
pub(super) fn read_record(
    text: &str,
    version: Option<i64>,
    unlinked: &mut Unlinked,
    clock: &Clock,
) -> Result<Tickler, RecordError> {
    let (mut tickler, own_version) = lenient::parse_record(text, clock)?;
    for step in steps_from(version.or(own_version)) {
        (step.record)(&mut tickler, text, unlinked);
    }
    Ok(tickler)
}

/// Reads a record of any version that was stored by itself.
pub fn read_alone(text: &str, clock: &Clock) -> Result<Tickler, RecordError> {
    read_record(text, None, &mut Unlinked::default(), clock)
}

/// Brings a line of the change log to the current version.
pub(super) fn upgrade_logged(logged: &mut change_log::Step, clock: &Clock) {
    let version = logged.version.replace(FORMAT_VERSION);
    for step in steps_from(version) {
        for change in &mut logged.changes {
            match (&mut change.before, &mut change.after) {
                (Some(before), Some(after)) => {
                    for side in [before, after] {
                        let mut fields = side.parse();
                        (step.fields)(&mut fields);
                        *side = (&fields).into();
                    }
                }
                (Some(whole), None) | (None, Some(whole)) => {
                    if let Ok(tickler) =
                        read_record(whole.text(), version, &mut Unlinked::default(), clock)
                    {
                        *whole = (&fields::of(&tickler)).into();
                    }
                }
                (None, None) => {}
            }
        }
    }
}

/// In version 1, these fields name the time that they are about, and count only while the record
/// still has that time. Each entry has the field, its member with that time, and the record's.
const MARKERS: [(&str, &str, &str); 3] = [
    ("day", "due", "due"),
    ("claim", "due", "due"),
    ("ended", "at", "completedAt"),
];

fn record_from_1(tickler: &mut Tickler, text: &str, unlinked: &mut Unlinked) {
    let is_plain = tickler.series().is_none()
        && tickler.timing.schedule.own_date().is_none()
        && tickler.progress.fires.claim.is_none()
        && matches!(tickler.progress.state.outcome(), None | Some(Outcome::Done));
    if is_plain {
        return;
    }
    let mut fields = JsonObject::parse(text).unwrap_or_default();
    fields.correct_case("seriesId");
    let [has_day, has_claim, has_ending] = MARKERS.map(|(name, member, time)| {
        fields
            .get(name)
            .and_then(JsonObject::parse)
            .is_some_and(|marker| {
                marker
                    .get(member)
                    .is_none_or(|marked| marked == fields.get(time).unwrap_or("null"))
            })
    });
    if let (Schedule::Once { date, .. }, false) = (&mut tickler.timing.schedule, has_day) {
        *date = None;
    }
    tickler.progress.fires.claim.take_if(|_| !has_claim);
    let has_advanced = tickler.timing.auto_advances()
        && tickler.progress.fires.last_at.is_some()
        && tickler.progress.fires.last_at == tickler.progress.state.finished_at();
    if let (State::Finished { outcome, .. }, false) = (&mut tickler.progress.state, has_ending) {
        *outcome = match *outcome {
            Outcome::Skipped | Outcome::Superseded => *outcome,
            _ if fields.get("skipped") == Some("true") => Outcome::Skipped,
            _ if has_advanced => Outcome::Unanswered,
            _ => Outcome::Done,
        };
    }
    if let Some(scheduled) = tickler.occurrence().map(Occurrence::scheduled_time) {
        // A successor may have been handed the count of the occurrence before it.
        tickler
            .timing
            .snoozes
            .take_if(|snoozes| snoozes.first_due != scheduled);
        if fields.get("seriesId").is_none_or(|id| id == "null") {
            unlinked.0.insert(tickler.id.clone());
        }
    }
}

fn fields_from_1(fields: &mut JsonObject) {
    for (name, member, _) in MARKERS {
        if let Some(mut marker) = fields.get(name).and_then(JsonObject::parse) {
            marker.remove(member);
            fields.set(name, &marker);
        }
    }
}

/// The ids of the occurrences that named no series. The Node program's belong together only by
/// being alike.
#[derive(Debug, Default)]
pub struct Unlinked(HashSet<TicklerId>);

impl Unlinked {
    /// Whether every record so far has named its series.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn contains(&self, id: &TicklerId) -> bool {
        self.0.contains(id)
    }

    /// Puts each of these among `ticklers` into the series of the latest occurrence that is like
    /// it. One of the `known` ticklers goes before any other.
    pub fn link(&self, ticklers: &mut [Tickler], known: &[Tickler]) {
        if self.is_empty() {
            return;
        }
        let mut by_text: HashMap<_, Vec<(bool, &Tickler)>> = HashMap::new();
        let mut first_ids = HashSet::new();
        for (is_known, other) in known
            .iter()
            .map(|other| (true, other))
            .chain(ticklers.iter().map(|other| (false, other)))
        {
            let Some(series_id) = other.series_id() else {
                continue;
            };
            by_text
                .entry(text_of(other))
                .or_default()
                .push((is_known, other));
            if !self.0.contains(&other.id) {
                first_ids.insert(series_id);
            }
        }
        for group in by_text.values_mut() {
            group.sort_by_cached_key(|(is_known, other)| {
                Reverse((*is_known, other.slot_time(), &other.id))
            });
        }
        let series_of = |tickler: &Tickler| {
            if !self.0.contains(&tickler.id) || first_ids.contains(&tickler.id) {
                return None;
            }
            let (_, latest) = by_text
                .get(&text_of(tickler))?
                .iter()
                .find(|(_, other)| other.id == tickler.id || are_alike(tickler, other))?;
            latest.series_id().cloned()
        };
        let series_ids: Vec<Option<TicklerId>> = ticklers.iter().map(series_of).collect();
        for (tickler, series_id) in ticklers.iter_mut().zip(series_ids) {
            if let Some((occurrence, series_id)) = tickler.timing.occurrence_mut().zip(series_id) {
                occurrence.series_id = series_id;
            }
        }
    }
}

fn text_of(tickler: &Tickler) -> (&str, &str, &str) {
    (
        &tickler.content.title,
        &tickler.content.body,
        tickler.channel().name(),
    )
}

/// Whether two occurrences with the same text are of one series.
fn are_alike(a: &Tickler, b: &Tickler) -> bool {
    a.occurrence()
        .zip(b.occurrence())
        .is_some_and(|(ours, theirs)| {
            let start_fits =
                ours.series().start == theirs.series().start || !(a.is_pending() && b.is_pending());
            start_fits && ours.series().rule == theirs.series().rule && ours.slot() != theirs.slot()
        })
}

impl Store {
    /// Returns where the file of version 1 is kept after the upgrade.
    pub fn old_file(&self) -> SideFile {
        self.side_file(".v1")
    }

    /// Keeps the live file if it is of an earlier `version` than it is about to be, and removes
    /// such a copy when it is old. The caller must hold the lock.
    pub(super) fn keep_old_file(&self, version: Option<i64>, clock: &Clock) -> Result<()> {
        let copy = self.old_file();
        match copy.modified() {
            Some(kept_at)
                if kept_at < system_time(saturating_add(clock.now, -OLD_FILE_KEPT_FOR)) =>
            {
                copy.remove()
            }
            None if !steps_from(version).is_empty() => {
                TempFile::write(copy.path(), Some(self.path()), |out| {
                    io::copy(&mut File::open(self.path())?, out).map(drop)
                })?
                .publish()?;
                copy.set_modified(system_time(clock.now))?;
                // Version 1 had temporary files whose names have no tag, and a list of what to wipe
                // from its log.
                for unused in [".new", ".bak.new", ".archive.jsonl.new", ".changes.forget"] {
                    self.side_file(unused).remove();
                }
            }
            Some(_) | None => {}
        }
        Ok(())
    }
}

//! What happened, a line for each write, for `history` and `undo`. It is never synced and never read by
//! a check: a crash may cost its last line, and no reminder hangs on it.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Not;
use std::path::PathBuf;

use arcstr::ArcStr;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::disk::{self, Draft};
use super::{SideFile, Store};
use crate::model::change::{FIRE_FIELDS, Via};
use crate::model::tickler::Tickler;
use crate::platform;
use crate::support::digest::hash;
use crate::support::error::{Error, Result};
use crate::support::files::{beside, if_present};
use crate::support::json::Members;
use crate::support::stdio::{buffered, json_line};
use crate::time::{stamp, stored};

const STEPS_KEPT: usize = 1000;
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
/// The file is trimmed each time that it has grown by this much.
const TRIM_EVERY: u64 = 128 << 10;
/// A step that makes more ticklers than this keeps only their outline.
const MOST_IN_FULL: usize = 100;

/// What one command changed.
#[derive(Deserialize, Serialize)]
pub struct Step {
    /// It comes first, so that the file's age can be told from its first bytes.
    #[serde(with = "stored")]
    pub at: Timestamp,
    pub via: Via,
    pub action: String,
    pub changes: Vec<Change>,
    /// Unusable records that it deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub discarded: Vec<Box<RawValue>>,
}

/// The fields of one record that changed. A side that is missing means that the record was not there.
#[derive(Default, Deserialize, Serialize)]
pub struct Change {
    pub id: String,
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Members>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Members>,
    /// In place of `after`, for one of very many that were made: the record's due and completion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<(i64, i64)>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub undone: bool,
}

impl Change {
    /// `None` for a fire alone.
    fn between(before: Option<&Tickler>, after: Option<&Tickler>, in_full: bool) -> Option<Self> {
        let named = after.or(before)?;
        let mut change = Self {
            id: named.id.clone(),
            title: named.title.clone(),
            series: named.series_id.clone(),
            ..Self::default()
        };
        if before.is_none() && !in_full {
            return Some(Self { outline: Some(outline_of(named)), ..change });
        }
        (change.before, change.after) = (before.map(Tickler::fields), after.map(Tickler::fields));
        if let (Some(old), Some(new), Some(before)) = (&mut change.before, &mut change.after, before) {
            let has_fired = named.last_fired_at > before.last_fired_at;
            let is_news = |name: &&str| {
                *name != "updatedAt"
                    && !(has_fired && FIRE_FIELDS.contains(name))
                    && old.get(name) != new.get(name)
            };
            let names: Vec<String> = old.names_with(new).filter(is_news).map(str::to_owned).collect();
            if names.iter().all(|name| FIRE_FIELDS.contains(&name.as_str()))
                && (has_fired || names.iter().all(|name| name == "escalatedFor"))
            {
                return None;
            }
            [old, new].into_iter().for_each(|side| side.retain(|name| names.iter().any(|its| its == name)));
        }
        Some(change)
    }

    pub fn is_creation(&self) -> bool {
        self.before.is_none() && !self.is_forgotten()
    }

    pub fn is_removal(&self) -> bool {
        self.after.is_none() && self.outline.is_none()
    }

    /// All that is left of it is that something was deleted.
    pub fn is_forgotten(&self) -> bool {
        self.id.is_empty()
    }
}

pub fn outline_of(tickler: &Tickler) -> (i64, i64) {
    (tickler.due.as_millisecond(), tickler.completed_at.map_or(0, |done| done.at().as_millisecond()))
}

impl Step {
    pub(super) fn new<'a>(
        at: Timestamp,
        via: Via,
        action: &str,
        pairs: impl ExactSizeIterator<Item = (Option<&'a Tickler>, Option<&'a Tickler>)>,
    ) -> Self {
        let in_full = pairs.len() <= MOST_IN_FULL;
        let changes = pairs.filter_map(|(before, after)| Change::between(before, after, in_full)).collect();
        Self { at, via, action: action.to_owned(), changes, discarded: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.discarded.is_empty()
    }

    /// Whether what it removed is to be forgotten at the next change.
    fn deletes_for_good(&self) -> bool {
        let removes = !self.discarded.is_empty() || self.changes.iter().any(Change::is_removal);
        removes && self.via.is_person_or_agent() && self.action != UNDO
    }
}

pub const UNDO: &str = "undo";

pub struct ChangeLog {
    path: PathBuf,
    store: PathBuf,
    /// While it exists, the log holds text that the next change must wipe. It lists those ids' hashes.
    to_forget: SideFile,
}

impl Store {
    pub fn change_log(&self) -> ChangeLog {
        let path = beside(self.path(), ".changes.jsonl");
        ChangeLog { path, store: self.path().to_owned(), to_forget: self.side_file(".changes.forget") }
    }
}

impl ChangeLog {
    /// Oldest first. A line that a crash tore is passed over.
    pub fn read(&self, now: Timestamp) -> Result<Vec<Step>> {
        let bytes =
            if_present(fs::read(&self.path)).map_err(Error::io("read", &self.path))?.unwrap_or_default();
        let lines = bytes.rsplit(|&byte| byte == b'\n');
        let steps = lines.filter_map(|line| serde_json::from_slice::<Step>(line).ok());
        let mut steps: Vec<Step> =
            steps.filter(|step| now.duration_since(step.at) <= KEPT_FOR).take(STEPS_KEPT).collect();
        steps.reverse();
        Ok(steps)
    }

    pub(super) fn rewrite(&self, steps: &[Step]) -> Result<()> {
        Draft::unsynced(&self.path, &self.store, |out| {
            steps.iter().try_for_each(|step| json_line(out, step))
        })?
        .publish()
    }

    /// To be called before the store is written, so that no crash leaves text behind for good.
    pub(super) fn announce(&self, step: &Step) -> Result<()> {
        if !step.deletes_for_good() {
            return Ok(());
        }
        let mut hashes: Vec<String> = self.to_forget.load().unwrap_or_default();
        hashes
            .extend(step.changes.iter().filter(|change| change.is_removal()).map(|change| hash(&change.id)));
        self.to_forget.save(&hashes)
    }

    /// `is_there` tells whether an id is in the store, which an undo may have brought it back to.
    pub(super) fn append(&self, step: &Step, is_there: impl Fn(&str) -> bool) -> Result<()> {
        if step.via.is_person_or_agent() && self.to_forget.path().exists() {
            self.forget(step, is_there)?;
        }
        if self.add_line(step).map_err(Error::io("write", &self.path))? {
            self.rewrite(&self.read(step.at)?)?;
        }
        Ok(())
    }

    fn forget(&self, step: &Step, is_there: impl Fn(&str) -> bool) -> Result<()> {
        let own: Vec<String> =
            step.changes.iter().filter(|change| change.is_removal()).map(|change| hash(&change.id)).collect();
        let mut hashes: std::collections::HashSet<String> = self.to_forget.load().unwrap_or_default();
        own.iter().for_each(|hash| _ = hashes.remove(hash));
        let mut steps = self.read(step.at)?;
        for old in &mut steps {
            let is_gone = |change: &Change| !is_there(&change.id) && hashes.contains(&hash(&change.id));
            let had_removal = !old.discarded.is_empty()
                || old.changes.iter().any(|change| change.is_removal() && is_gone(change));
            old.discarded.clear();
            old.changes.retain(|change| !is_gone(change));
            old.changes.extend(had_removal.then(Change::default));
        }
        steps.retain(|old| !old.is_empty());
        self.rewrite(&steps)?;
        if step.deletes_for_good() {
            return self.to_forget.save(&own);
        }
        self.to_forget.remove();
        Ok(())
    }

    /// Returns whether the file is due for a trim.
    fn add_line(&self, step: &Step) -> io::Result<bool> {
        let mut file = platform::private_file().create(true).truncate(false).open(&self.path)?;
        let (end, mut opening, mut last) = (file.metadata()?.len(), [0; 31], [b'\n']);
        if end == 0 {
            disk::imitate(&file, &self.store)?;
        } else {
            let _ = file.read(&mut opening)?;
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        buffered(&mut file, |out| {
            out.write_all(if last == [b'\n'] { b"" } else { b"\n" })?;
            json_line(out, step)
        })?;
        // A day's grace, or every write would trim the one line that has just expired.
        let expiry = crate::time::later(step.at, -KEPT_FOR - SignedDuration::from_hours(24));
        let is_stale = opening[..] < *format!("{{\"at\":\"{}", stamp(expiry)).as_bytes();
        Ok(end > 0 && (is_stale || file.metadata()?.len() / TRIM_EVERY > end / TRIM_EVERY))
    }
}

//! The side file that keeps each deleted tickler for 30 days.
//!
//! A tickler is put here before it leaves the store, so a crash may leave it in both. The store
//! then wins.

use std::collections::HashSet;
use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::{SideFile, Store, StoredAlone, StoredInstant, upgrade};
use crate::model::{Tickler, TicklerId};
use crate::time::{Clock, saturating_add, system_time};
use crate::util::error::{Error, Result};
use crate::util::files;
use crate::util::warning::Warning;

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

/// The bin of one store. Only a transaction writes to it.
pub struct Bin(SideFile);

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: TicklerId,
    deleted_at: StoredInstant,
    record: Box<RawValue>,
}

impl Store {
    pub fn bin(&self) -> Bin {
        Bin(self.side_file(".bin.json"))
    }
}

impl Bin {
    /// Returns what is in the bin, except for what is `live` again.
    pub fn ticklers(&self, live: &[Tickler], clock: &Clock) -> Result<Vec<Tickler>> {
        let live: HashSet<&TicklerId> = live.iter().map(|tickler| &tickler.id).collect();
        let entries = self.read()?.into_iter().filter(|entry| {
            !has_expired(entry.deleted_at.into(), clock) && !live.contains(&entry.id)
        });
        Ok(entries
            .filter_map(|entry| upgrade::read_alone(entry.record.get(), clock).ok())
            .collect())
    }

    /// Moves a file that cannot be parsed out of the way, so that it stops no deletion and a person can
    /// still recover what it holds.
    pub(super) fn set_aside_if_damaged(&self, clock: &Clock) -> Option<Warning> {
        let path = self.0.path();
        let bytes = fs::read(path).ok()?;
        if files::decode(&bytes).is_ok_and(|text| serde_json::from_str::<Vec<Entry>>(&text).is_ok())
        {
            return None;
        }
        let aside = files::with_suffix(path, &format!(".damaged-{}", clock.now.as_second()));
        fs::rename(path, &aside).ok()?;
        Some(Warning::new(format!(
            "The bin was damaged, so it was set aside as {} and a new one was started.",
            aside.display()
        )))
    }

    /// Adds ticklers that are about to be deleted.
    pub(super) fn add(&self, ticklers: &[&Tickler], clock: &Clock) -> Result<()> {
        if ticklers.is_empty() {
            return Ok(());
        }
        let ids: HashSet<&TicklerId> = ticklers.iter().map(|tickler| &tickler.id).collect();
        let mut entries = self.read()?;
        entries.retain(|entry| !ids.contains(&entry.id));
        entries.extend(ticklers.iter().filter_map(|&tickler| {
            Some(Entry {
                id: tickler.id.clone(),
                deleted_at: clock.now.into(),
                record: to_raw_value(&StoredAlone(tickler)).ok()?,
            })
        }));
        self.write(&entries)
    }

    /// Takes out the ticklers with these ids.
    pub(super) fn remove(&self, ids: &HashSet<TicklerId>) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let mut entries = self.read()?;
        entries.retain(|entry| !ids.contains(&entry.id));
        self.write(&entries)
    }

    /// Returns the ids of the ticklers whose time here is over. Until there is one, that costs one
    /// system call.
    pub(super) fn expired(&self, clock: &Clock) -> HashSet<TicklerId> {
        if self
            .0
            .modified()
            .is_none_or(|oldest| oldest >= system_time(saturating_add(clock.now, -KEPT_FOR)))
        {
            return HashSet::new();
        }
        // A damaged bin must not stop every change. A deletion sets it aside.
        self.read()
            .unwrap_or_default()
            .into_iter()
            .filter(|entry| has_expired(entry.deleted_at.into(), clock))
            .map(|entry| entry.id)
            .collect()
    }

    /// Reads the bin. A damaged file is an error, since overwriting it would lose what a person
    /// could still recover.
    fn read(&self) -> Result<Vec<Entry>> {
        let Some(text) = files::read_text(self.0.path())? else {
            return Ok(Vec::new());
        };
        serde_json::from_str(&text)
            .map_err(|error| Error::in_file(self.0.path(), DamagedBin(error)))
    }

    /// Writes the bin, and sets the file's time to that of its oldest entry.
    fn write(&self, entries: &[Entry]) -> Result<()> {
        let Some(oldest) = entries
            .iter()
            .map(|entry| Timestamp::from(entry.deleted_at))
            .min()
        else {
            self.0.remove();
            return Ok(());
        };
        self.0.save_durably(&entries)?;
        self.0.set_modified(system_time(oldest))
    }
}

fn has_expired(deleted_at: Timestamp, clock: &Clock) -> bool {
    clock.since(deleted_at) > KEPT_FOR
}

#[derive(Debug, thiserror::Error)]
#[error("the bin is damaged: {0}\nhint: fix the file; otherwise the next deletion sets it aside")]
struct DamagedBin(serde_json::Error);

//! Reading, appending to and trimming the change log's file.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use jiff::SignedDuration;

use super::step::{Change, Step};
use crate::error::Result;
use crate::model::TicklerId;
use crate::platform;
use crate::store::disk::{self, Draft};
use crate::store::location::Store;
use crate::store::side_file::SideFile;
use crate::store::upgrade::upgrade_logged;
use crate::support::digest::hash;
use crate::support::files::{Action, FileError, if_present, with_suffix};
use crate::support::stdio::{buffered, json_line};
use crate::time::{Clock, format_instant, saturating_add};

const MAX_STEPS: usize = 1000;
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Expired steps stay in the file this much longer, or every write would trim the one that has just
/// expired.
const TRIM_GRACE: SignedDuration = SignedDuration::from_hours(24);

/// A file of this size or more is also trimmed each time that it has doubled, so trimming costs
/// each write about its own size.
const TRIM_FROM_BYTES: u64 = 128 << 10;

/// The cap on the file. Only its newest step may be larger.
const MAX_BYTES: u64 = 8 << 20;

/// The change log of one store. Only a transaction writes to it.
pub struct ChangeLog {
    path: PathBuf,
    store: PathBuf,
    /// Lists the hashes of deleted ids whose text is still in the log, for the next change to
    /// wipe.
    to_forget: SideFile,
}

impl Store {
    /// Returns the store's change log.
    pub fn change_log(&self) -> ChangeLog {
        ChangeLog {
            path: with_suffix(self.path(), ".changes.jsonl"),
            store: self.path().to_owned(),
            to_forget: self.side_file(".changes.forget"),
        }
    }
}

impl ChangeLog {
    /// Returns the steps that have not expired, the oldest first. A line that a crash has torn is
    /// ignored.
    pub fn read(&self, clock: &Clock) -> Result<Vec<Step>> {
        let bytes = if_present(fs::read(&self.path))
            .map_err(FileError::io(Action::Read, &self.path))?
            .unwrap_or_default();
        let mut steps: Vec<Step> = bytes
            .rsplit(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice::<Step>(line).ok())
            .filter(|step| clock.since(step.at()) <= KEPT_FOR)
            .take(MAX_STEPS)
            .collect();
        steps.reverse();
        for step in &mut steps {
            upgrade_logged(step, clock);
        }
        Ok(steps)
    }

    pub(in crate::store) fn rewrite(&self, steps: &[Step]) -> Result<()> {
        let draft = Draft::write_unsynced(&self.path, &self.store, |out| {
            steps.iter().try_for_each(|step| json_line(out, step))
        })?;
        Ok(draft.publish()?)
    }

    /// Notes what `step` deletes. This comes before the store is written, so that no crash leaves
    /// deleted text in the log for good.
    pub(in crate::store) fn prepare(&self, step: &Step) -> Result<()> {
        if !step.deletes_for_good() {
            return Ok(());
        }
        let mut hashes: HashSet<String> = self.to_forget.load().unwrap_or_default();
        hashes.extend(removed_hashes(step));
        self.to_forget.save(&hashes)
    }

    /// Appends `step`. `is_in_store` tells whether an id is in the store, which an undo may have
    /// brought it back to.
    pub(in crate::store) fn append(
        &self,
        step: &Step,
        is_in_store: impl Fn(&TicklerId) -> bool,
        clock: &Clock,
    ) -> Result<()> {
        if step.via.is_person_or_agent() && self.to_forget.path().exists() {
            self.forget_earlier_deletions(step, is_in_store, clock)?;
        }
        let needs_trim = self
            .append_line(step)
            .map_err(FileError::io(Action::Write, &self.path))?;
        if needs_trim {
            let mut steps = self.read(clock)?;
            drop_oldest_over_cap(&mut steps);
            self.rewrite(&steps)?;
        }
        Ok(())
    }

    fn forget_earlier_deletions(
        &self,
        next: &Step,
        is_in_store: impl Fn(&TicklerId) -> bool,
        clock: &Clock,
    ) -> Result<()> {
        let deleted_now = removed_hashes(next);
        let listed: HashSet<String> = self.to_forget.load().unwrap_or_default();
        let deleted_earlier = &listed - &deleted_now;
        let is_gone = |change: &Change| {
            !is_in_store(&change.id) && deleted_earlier.contains(&hash(&change.id))
        };

        let mut steps = self.read(clock)?;
        for step in &mut steps {
            let was_deletion = !step.discarded.is_empty()
                || step
                    .changes
                    .iter()
                    .any(|change| change.is_removal() && is_gone(change));
            step.discarded.clear();
            step.changes.retain(|change| !is_gone(change));
            if was_deletion {
                step.changes.push(Change::default());
            }
        }
        steps.retain(|step| !step.is_empty());
        self.rewrite(&steps)?;

        if next.deletes_for_good() {
            return self.to_forget.save(&deleted_now);
        }
        self.to_forget.remove();
        Ok(())
    }

    /// Returns whether the file is due for a trim.
    fn append_line(&self, step: &Step) -> io::Result<bool> {
        let mut file = platform::private_file()
            .create(true)
            .truncate(false)
            .open(&self.path)?;
        let old_size = file.metadata()?.len();
        if old_size == 0 {
            disk::copy_permissions(&self.store, &file)?;
            buffered(&mut file, |out| json_line(out, step))?;
            return Ok(false);
        }
        // Lines start with their time, and times in UTC sort as text.
        let expiry = saturating_add(step.at(), -KEPT_FOR - TRIM_GRACE);
        let expired_opening = format!("{{\"at\":\"{}", format_instant(expiry));
        let mut opening = Vec::new();
        (&file)
            .take(expired_opening.len() as u64)
            .read_to_end(&mut opening)?;

        let mut last_byte = [0];
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last_byte)?;
        buffered(&mut file, |out| {
            if last_byte != *b"\n" {
                out.write_all(b"\n")?;
            }
            json_line(out, step)
        })?;
        let size = file.metadata()?.len();
        let has_grown =
            size > MAX_BYTES || (size >= TRIM_FROM_BYTES && size.ilog2() > old_size.ilog2());
        Ok(has_grown || opening < expired_opening.into_bytes())
    }
}

/// If `steps` are over the cap, keeps the newest of them that fill half of it. The next trim is
/// then far off.
fn drop_oldest_over_cap(steps: &mut Vec<Step>) {
    let sizes: Vec<u64> = steps
        .iter()
        .map(|step| serde_json::to_vec(step).map_or(0, |line| line.len() as u64 + 1))
        .collect();
    let mut total: u64 = sizes.iter().sum();
    if total <= MAX_BYTES {
        return;
    }
    let mut dropped = 0;
    while total > MAX_BYTES / 2 && dropped + 1 < steps.len() {
        total -= sizes[dropped];
        dropped += 1;
    }
    steps.drain(..dropped);
}

fn removed_hashes(step: &Step) -> HashSet<String> {
    step.changes
        .iter()
        .filter(|change| change.is_removal())
        .map(|change| hash(&change.id))
        .collect()
}

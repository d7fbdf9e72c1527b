//! Reading, appending to and trimming the change log's file.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::step::{Change, Step};
use crate::model::TicklerId;
use crate::store::disk::{self, TempFile};
use crate::store::location::Store;
use crate::store::upgrade::upgrade_logged;
use crate::time::{Clock, format_instant, saturating_add};
use crate::util::error::Result;
use crate::util::files::{FileError, FileOperation, if_present, with_suffix};
use crate::util::platform;
use crate::util::stdio::{buffered, json_line};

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
}

impl Store {
    pub fn change_log(&self) -> ChangeLog {
        ChangeLog {
            path: with_suffix(self.path(), ".changes.jsonl"),
            store: self.path().to_owned(),
        }
    }
}

impl ChangeLog {
    /// Returns the steps that have not expired, the oldest first. A line that a crash has torn is
    /// ignored.
    pub fn read(&self, clock: &Clock) -> Result<Vec<Step>> {
        let lines = || -> io::Result<Vec<Step>> {
            let mut steps = Vec::new();
            for line in BufReader::new(File::open(&self.path)?).split(b'\n') {
                steps.extend(serde_json::from_slice::<Step>(&line?).ok());
            }
            Ok(steps)
        };
        let mut steps = if_present(lines())
            .map_err(FileError::io(FileOperation::Read, &self.path))?
            .unwrap_or_default();
        steps.retain(|step| clock.since(step.at()) <= KEPT_FOR);
        steps.drain(..steps.len().saturating_sub(MAX_STEPS));
        for step in &mut steps {
            upgrade_logged(step, clock);
        }
        Ok(steps)
    }

    pub(in crate::store) fn rewrite(&self, steps: &[Step]) -> Result<()> {
        let temp_file = TempFile::write_unsynced(&self.path, &self.store, |out| {
            steps.iter().try_for_each(|step| json_line(out, step))
        })?;
        Ok(temp_file.publish()?)
    }

    /// Takes all that was logged of the ticklers with these ids out of the log. Only the fact of a
    /// deletion stays.
    pub(in crate::store) fn forget(&self, ids: &HashSet<TicklerId>, clock: &Clock) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let mut steps = self.read(clock)?;
        for step in &mut steps {
            let forgotten: Vec<Change> = step
                .changes
                .extract_if(.., |change| ids.contains(&change.id))
                .collect();
            if forgotten.iter().any(Change::is_removal) {
                step.changes.push(Change::default());
            }
        }
        steps.retain(|step| !step.is_empty());
        self.rewrite(&steps)
    }

    /// Appends `step`.
    pub(in crate::store) fn append(&self, step: Step<impl Serialize>, clock: &Clock) -> Result<()> {
        // A script that repeats a command all day must not push real changes out of the log.
        if step.unchanged.is_some() {
            let mut steps = self.read(clock)?;
            if steps
                .extract_if(.., |earlier| earlier.unchanged == step.unchanged)
                .count()
                > 0
            {
                self.rewrite(&steps)?;
            }
        }
        let needs_trim = self
            .append_line(&step)
            .map_err(FileError::io(FileOperation::Write, &self.path))?;
        if needs_trim {
            self.trim(step.at())?;
        }
        Ok(())
    }

    /// Drops the steps that have expired or are too many. If the rest exceed the cap, it keeps only
    /// the newest that fill half of it, so that the next trim is far off. No step is parsed.
    fn trim(&self, now: Timestamp) -> Result<()> {
        let read_error = || FileError::io(FileOperation::Read, &self.path);
        let file = File::open(&self.path).map_err(read_error())?;
        let (mut starts, end) =
            line_starts(&file, &opening_of(saturating_add(now, -KEPT_FOR))).map_err(read_error())?;
        starts.drain(..starts.len().saturating_sub(MAX_STEPS));
        let room = if starts.first().is_some_and(|start| end - start > MAX_BYTES) {
            MAX_BYTES / 2
        } else {
            MAX_BYTES
        };
        let start = starts
            .iter()
            .find(|&start| end - start <= room)
            .or(starts.last())
            .copied()
            .unwrap_or(end);
        if start == 0 {
            return Ok(());
        }
        // The closure takes the file and closes it, since Windows cannot replace a file that is open.
        let temp_file = TempFile::write_unsynced(&self.path, &self.store, move |out| {
            (&file).seek(SeekFrom::Start(start))?;
            io::copy(&mut &file, out).map(drop)
        })?;
        Ok(temp_file.publish()?)
    }

    /// Returns whether the file is due for a trim.
    fn append_line(&self, step: &Step<impl Serialize>) -> io::Result<bool> {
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
        let expired_opening = opening_of(saturating_add(step.at(), -KEPT_FOR - TRIM_GRACE));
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
        Ok(has_grown || opening < expired_opening)
    }
}

/// Returns how the line of a step at this time starts. Times in UTC sort as text.
fn opening_of(at: Timestamp) -> Vec<u8> {
    format!("{{\"at\":\"{}", format_instant(at)).into_bytes()
}

/// Returns the offset of each line whose opening is not before `oldest`, and that of the file's end.
fn line_starts(file: &File, oldest: &[u8]) -> io::Result<(Vec<u64>, u64)> {
    let (mut reader, mut starts, mut offset) = (BufReader::new(file), Vec::new(), 0);
    loop {
        let mut opening = Vec::new();
        let mut length = (&mut reader)
            .take(oldest.len() as u64)
            .read_until(b'\n', &mut opening)?;
        if length == 0 {
            return Ok((starts, offset));
        }
        if !opening.ends_with(b"\n") {
            length += reader.skip_until(b'\n')?;
        }
        starts.extend((opening[..] >= *oldest).then_some(offset));
        offset += length as u64;
    }
}

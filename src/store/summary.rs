//! The summary of the live file: how long each of its records is dormant. With it, a check parses
//! only the records that can matter to it.
//!
//! A summary is trusted only while a hash of all the file's bytes matches. So one that is stale,
//! damaged or missing costs time, and never a reminder.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::thread;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::{SideFile, Snapshot, Store};
use crate::error::Result;
use crate::model::{Tickler, dormancy};
use crate::support::files;
use crate::time::Clock;

/// A file with fewer records is parsed as fast as its summary is read. Unit tests have few, and are
/// to use the summary all the same.
const MIN_RECORDS: usize = if cfg!(test) { 2 } else { 50 };
/// How each record ends in a file that tickler has written. No JSON string can hold a line break.
const RECORD_END: &str = "\n    }";
/// The file is read through a buffer, since fresh memory for all of it costs more than the reading.
const BUFFER_BYTES: usize = 1 << 15;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    hash: u128,
    /// What is dormant now may not have been at an earlier time, which a clock can be set back to.
    written_at: Timestamp,
    /// Where the first record ends. That one is always read, so every other has a comma before it.
    start: usize,
    /// Each later record's length in bytes, with its comma, and the second until which it is
    /// dormant.
    records: Vec<(usize, i64)>,
}

impl Store {
    /// Like [`Self::read`], but it may leave out the ticklers that are dormant.
    pub fn read_active(&self, clock: &Clock) -> Result<Snapshot> {
        let summary = self
            .summary_file()
            .load::<Summary>()
            .filter(|summary| summary.written_at <= clock.now);
        match summary.and_then(|summary| {
            summary
                .active_text(File::open(self.path()).ok()?, clock.now)
                .ok()?
        }) {
            Some(text) => self.parse_existing(&text, clock),
            None => self.read(clock),
        }
    }

    /// Calls `write`, which is to make `text` the live file, and sums up its `ticklers` meanwhile.
    /// Done in turn, the two make a write a tenth slower.
    pub(super) fn write_with_summary<T>(
        &self,
        text: &[u8],
        ticklers: &[&Tickler],
        has_unusable: bool,
        clock: &Clock,
        write: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let file = self.summary_file();
        // The fault of an unusable record names its place among all the others.
        if ticklers.len() < MIN_RECORDS || has_unusable {
            file.remove();
            return write();
        }
        thread::scope(|scope| {
            // A summary that is not saved, or whose file is not written after all, fails its hash.
            let _ = thread::Builder::new().spawn_scoped(scope, || {
                Summary::of(text, ticklers, clock).map(|summary| file.overwrite(&summary))
            });
            write()
        })
    }

    fn summary_file(&self) -> SideFile {
        self.side_file(".summary")
    }
}

impl Summary {
    /// Returns `None` if a field that was kept as it was typed looks like the end of a record.
    fn of(text: &[u8], ticklers: &[&Tickler], clock: &Clock) -> Option<Self> {
        let ends: Vec<usize> = str::from_utf8(text)
            .ok()?
            .match_indices(RECORD_END)
            .map(|(start, _)| start + RECORD_END.len())
            .collect();
        if ends.len() != ticklers.len() {
            return None;
        }
        let lengths = ends.windows(2).map(|pair| pair[1] - pair[0]);
        let times = dormancy::dormant_until(ticklers, clock).into_iter().skip(1);
        let seconds = times.map(|until| until.unwrap_or(Timestamp::MIN).as_second());
        let mut summary = Self {
            hash: 0,
            written_at: clock.now,
            start: ends[0],
            records: lengths.zip(seconds).collect(),
        };
        let mut hasher = summary.hasher();
        hasher.write(text);
        summary.hash = hasher.finish_128();
        Some(summary)
    }

    /// The hash also covers the summary itself, and the release whose rules made it.
    fn hasher(&self) -> XxHash3_128 {
        let mut hasher = XxHash3_128::new();
        hasher.write(env!("CARGO_PKG_VERSION").as_bytes());
        hasher.write(&self.start.to_le_bytes());
        for (length, until) in &self.records {
            hasher.write(&length.to_le_bytes());
            hasher.write(&until.to_le_bytes());
        }
        hasher
    }

    /// Returns the text of `file` without its dormant records, or `None` if this is not its
    /// summary.
    fn active_text(&self, file: File, now: Timestamp) -> io::Result<Option<Vec<u8>>> {
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, file.take(files::MAX_BYTES));
        let mut hasher = self.hasher();
        let mut ranges = self.active_ranges(now).into_iter().peekable();
        let mut text = Vec::new();
        let mut start = 0;
        while let chunk = reader.fill_buf()?
            && !chunk.is_empty()
        {
            hasher.write(chunk);
            let end = start + chunk.len();
            while let Some(range) = ranges.peek().filter(|range| range.start < end) {
                text.extend(&chunk[range.start.max(start) - start..range.end.min(end) - start]);
                if ranges.next_if(|range| range.end <= end).is_none() {
                    break;
                }
            }
            reader.consume(end - start);
            start = end;
        }
        Ok((hasher.finish_128() == self.hash).then_some(text))
    }

    /// Returns the parts of the file that are to be parsed, in their order.
    fn active_ranges(&self, now: Timestamp) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        let (mut start, mut end) = (0, self.start);
        for &(length, until) in &self.records {
            let next = end.saturating_add(length);
            if now.as_second() < until {
                ranges.extend((start < end).then_some(start..end));
                start = next;
            }
            end = next;
        }
        ranges.push(start..usize::MAX);
        ranges
    }
}

//! The summary of the live file: how long each of its records is dormant. With it, a check parses
//! only the records that can matter to it.
//!
//! A summary is trusted only while a hash of all the file's bytes matches. So one that is stale,
//! damaged or missing costs time, and never a reminder.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::{SideFile, Snapshot, Store, lenient};
use crate::model::{Tickler, dormancy};
use crate::time::Clock;
use crate::util::error::Result;
use crate::util::files;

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
        self.read_active_by(clock.now, clock)
    }

    /// Like [`Self::read_active`], and also reads the ticklers that stop being dormant by `horizon`.
    pub fn read_active_by(&self, horizon: Timestamp, clock: &Clock) -> Result<Snapshot> {
        let summary = self
            .summary_file()
            .load::<Summary>()
            .filter(|summary| summary.written_at <= clock.now);
        match summary.and_then(|summary| {
            summary
                .active_text(File::open(self.path()).ok()?, horizon, clock)
                .ok()?
        }) {
            Some(text) => self.parse_existing(&text, clock),
            None => self.read(clock),
        }
    }

    /// Saves the summary of `text`, in which the records of `ticklers` end at the offsets `ends`.
    pub(super) fn save_summary(
        &self,
        text: &[u8],
        ticklers: &[&Tickler],
        ends: &[usize],
        clock: &Clock,
    ) {
        // Every check warns of a field that is ignored.
        let times = dormancy::dormant_until(ticklers, clock)
            .into_iter()
            .zip(ticklers)
            .skip(1)
            .map(|(until, tickler)| until.filter(|_| lenient::ignored_fields(tickler).is_empty()));
        let seconds = times.map(|until| until.unwrap_or(Timestamp::MIN).as_second());
        let mut summary = Summary {
            hash: 0,
            written_at: clock.now,
            start: ends.first().copied().unwrap_or_default(),
            records: ends
                .windows(2)
                .map(|pair| pair[1] - pair[0])
                .zip(seconds)
                .collect(),
        };
        let mut hasher = summary.hasher(clock);
        hasher.write(text);
        summary.hash = hasher.finish_128();
        // If saving fails, the old summary no longer matches the file and is ignored.
        let _ = self.summary_file().overwrite(&summary);
    }

    /// Whether the version that was last written on this machine had any tickler in it.
    pub(super) fn last_wrote_ticklers(&self) -> bool {
        self.summary_file()
            .load::<Summary>()
            .is_some_and(|summary| summary.start > 0)
    }

    fn summary_file(&self) -> SideFile {
        self.side_file(".summary")
    }
}

impl Summary {
    /// Starts the hash. Besides the file, it covers the summary itself, the release whose rules
    /// produced it, and the zone and hours that were used.
    fn hasher(&self, clock: &Clock) -> XxHash3_128 {
        let mut hasher = XxHash3_128::new();
        hasher.write(clock.settings().as_bytes());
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
    fn active_text(
        &self,
        file: File,
        horizon: Timestamp,
        clock: &Clock,
    ) -> io::Result<Option<Vec<u8>>> {
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, file.take(files::MAX_BYTES));
        let mut hasher = self.hasher(clock);
        let mut ranges = self.active_ranges(horizon).into_iter().peekable();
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

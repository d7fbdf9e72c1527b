//! What spares most requests the reading of the archive: where its recently finished ticklers start,
//! and whether a word could be one of its ids. The index is a cache, and is made again whenever it
//! does not fit the archive.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::time::SystemTime;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::archive::{self, Position};
use super::{Store, could_be_name};
use crate::time::Clock;

const FILE: &str = ".archive.index";
const LINES_BETWEEN_MARKS: usize = 250;

#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ArchiveIndex {
    /// The archive's size and time. Both stay the same when its directory is copied or restored.
    stamp: Option<(u64, SystemTime)>,
    /// Places in the archive, each with the latest time at which any tickler before it was finished.
    /// The last is at the archive's end.
    marks: Vec<(Position, Timestamp)>,
    /// Whether any id is not a UUID, and so could be mistaken for a name.
    has_name_like_id: bool,
}

fn stamp_of(metadata: &Metadata) -> Option<(u64, SystemTime)> {
    Some((metadata.len(), metadata.modified().ok()?))
}

impl ArchiveIndex {
    /// Reads the index, if it fits the archive as that now is. With no archive, the index is empty.
    pub fn load(store: &Store) -> Option<Self> {
        match store.archive_path().metadata() {
            Ok(metadata) => Self::load_for(store, &metadata),
            Err(_) => Some(Self::default()),
        }
    }

    /// Returns a place in `file` before which every tickler was finished earlier than `since`.
    pub fn start_for(store: &Store, file: &File, since: Timestamp, clock: &Clock) -> Position {
        let marks = Self::of(store, file, clock)
            .map(|index| index.marks)
            .unwrap_or_default();
        let earlier = marks.into_iter().take_while(|&(_, latest)| latest < since);
        earlier
            .last()
            .map(|(position, _)| position)
            .unwrap_or_default()
    }

    /// Whether `text` may be an archived tickler's id, or its start.
    pub fn may_have_id_like(store: &Store, text: &str, clock: &Clock) -> bool {
        let index = || Self::of(store, &File::open(store.archive_path()).ok()?, clock);
        !could_be_name(text) || index().is_none_or(|index| index.has_name_like_id)
    }

    /// Takes in the ticklers that have just been appended: the id of each, and when it was finished.
    pub fn extend<'a>(
        mut self,
        store: &Store,
        appended: impl Iterator<Item = (Cow<'a, str>, Timestamp)>,
    ) {
        let Ok(metadata) = store.archive_path().metadata() else {
            return;
        };
        let (mut end, mut latest) = self
            .marks
            .last()
            .copied()
            .unwrap_or((Position::default(), Timestamp::MIN));
        if let [.., (before, _), _] = self.marks[..]
            && end.line - before.line < LINES_BETWEEN_MARKS
        {
            self.marks.pop();
        }
        end.offset = metadata.len();
        for (id, finished_at) in appended {
            end.line += 1;
            latest = latest.max(finished_at);
            self.has_name_like_id |= could_be_name(&id);
        }
        self.marks.push((end, latest));
        self.stamp = stamp_of(&metadata);
        self.save(store);
    }

    fn load_for(store: &Store, archive: &Metadata) -> Option<Self> {
        let index: Self = store.side_file(FILE).load()?;
        (index.stamp == Some(stamp_of(archive)?)).then_some(index)
    }

    /// Returns the index of `file`, which is built if need be.
    fn of(store: &Store, file: &File, clock: &Clock) -> Option<Self> {
        let metadata = file.metadata().ok()?;
        Self::load_for(store, &metadata).or_else(|| Self::build(store, file, &metadata, clock))
    }

    fn build(store: &Store, file: &File, metadata: &Metadata, clock: &Clock) -> Option<Self> {
        let mut index = Self {
            stamp: stamp_of(metadata),
            ..Self::default()
        };
        let mut last_mark = (Position::default(), Timestamp::MIN);
        let scanned = archive::scan(file, clock, |end, tickler| {
            index.has_name_like_id |= tickler
                .as_ref()
                .is_some_and(|tickler| could_be_name(&tickler.id));
            // A line that cannot be read may be of any time, so it is never passed over.
            let finished_at = tickler.map_or(Timestamp::MAX, |tickler| tickler.finished_at());
            last_mark = (end, finished_at.max(last_mark.1));
            if end.line % LINES_BETWEEN_MARKS == 0 {
                index.marks.push(last_mark);
            }
        });
        scanned.ok()?;
        index.marks.push(last_mark);
        index.save(store);
        Some(index)
    }

    /// Saves the index. If the directory is read-only, the whole archive is read each time instead.
    fn save(&self, store: &Store) {
        let _ = store.side_file(FILE).save(self);
    }
}

//! Where in the archive the recently finished ticklers start, so that a recap costs the same
//! however long the history is. The index is a cache, and is made again whenever it does not fit
//! the archive.

use std::fs::File;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Store;
use super::archive::{self, Position};
use crate::model::Tickler;
use crate::time::Clock;
use crate::util::files::Revision;

const FILE: &str = ".archive.index";
const LINES_BETWEEN_MARKS: usize = 250;

/// Places in the archive, each with the latest time at which any tickler before it was finished.
#[derive(Deserialize, Serialize)]
pub struct ArchiveIndex {
    archive: Revision,
    /// The last mark is at the archive's end.
    marks: Vec<(Position, Timestamp)>,
}

impl ArchiveIndex {
    /// Reads the index, if there is one and it fits the archive as that now is.
    pub fn load(store: &Store) -> Option<Self> {
        let index: Self = store.side_file(FILE).load()?;
        (Some(index.archive) == Revision::of(&store.archive_path())).then_some(index)
    }

    /// Returns a place in `file` before which every tickler was finished earlier than `since`.
    pub fn start_for(store: &Store, file: &File, since: Timestamp, clock: &Clock) -> Position {
        let Ok(metadata) = file.metadata() else {
            return Position::default();
        };
        let revision = Revision::from(&metadata);
        let index = Self::load(store)
            .filter(|index| index.archive == revision)
            .unwrap_or_else(|| Self::build(store, file, revision, clock));
        let earlier = index
            .marks
            .into_iter()
            .take_while(|&(_, latest)| latest < since);
        earlier
            .last()
            .map(|(position, _)| position)
            .unwrap_or_default()
    }

    /// Takes in the `batch` that has just been appended.
    pub fn extend(mut self, store: &Store, batch: &[&Tickler]) {
        let (Ok(metadata), Some(&(end, latest))) =
            (store.archive_path().metadata(), self.marks.last())
        else {
            return;
        };
        let latest = batch
            .iter()
            .map(|tickler| tickler.finished_at())
            .fold(latest, Timestamp::max);
        if let [.., (before, _), _] = self.marks[..]
            && end.line - before.line < LINES_BETWEEN_MARKS
        {
            self.marks.pop();
        }
        let end = Position {
            offset: metadata.len(),
            line: end.line + batch.len(),
        };
        self.marks.push((end, latest));
        self.archive = Revision::from(&metadata);
        self.save(store);
    }

    fn build(store: &Store, file: &File, archive: Revision, clock: &Clock) -> Self {
        let mut index = Self {
            archive,
            marks: Vec::new(),
        };
        let mut last_mark = (Position::default(), Timestamp::MIN);
        let scanned = archive::scan(file, clock, |end, tickler| {
            // A line that cannot be read may be of any time, so it is never passed over.
            let finished_at = tickler.map_or(Timestamp::MAX, |tickler| tickler.finished_at());
            last_mark = (end, finished_at.max(last_mark.1));
            if end.line % LINES_BETWEEN_MARKS == 0 {
                index.marks.push(last_mark);
            }
        });
        if scanned.is_ok() {
            index.marks.push(last_mark);
            index.save(store);
        }
        index
    }

    /// Saves the index. If the directory is read-only, the whole archive is read each time instead.
    fn save(&self, store: &Store) {
        let _ = store.side_file(FILE).save(self);
    }
}

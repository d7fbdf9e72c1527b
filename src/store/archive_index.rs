//! How many ticklers the archive holds, remembered so that a first page need not read it all. It is only
//! a memo: when the archive has changed, it is counted again.

use std::fs::File;

use serde::{Deserialize, Serialize};

use super::{Store, archive};
use crate::model::tickler::Tickler;
use crate::support::files::Revision;
use crate::time::Clock;

#[derive(Deserialize, Serialize)]
struct Memo {
    archive: Revision,
    count: usize,
    /// The ids that were live too, which a crash can leave. They are not in the count.
    shadowed: Vec<String>,
}

/// `None` if the archive has a fault, which only a reading reports.
pub fn count(store: &Store, file: &File, live: &[Tickler], clock: &Clock) -> Option<usize> {
    let (memo_file, revision) = (store.side_file(".archive.count"), Revision::from(&file.metadata().ok()?));
    if let Some(memo) =
        memo_file.load::<Memo>().filter(|memo| memo.archive == revision && memo.shadowed.is_empty())
    {
        return Some(memo.count);
    }
    let history = archive::read(file, &store.archive_path(), live, clock, |_| true).ok()?;
    history.faults.is_empty().then_some(())?;
    let memo = Memo { archive: revision, count: history.ticklers.len(), shadowed: history.shadowed };
    // A store that cannot be written is merely counted each time.
    let _ = memo_file.save(&memo);
    Some(memo.count)
}

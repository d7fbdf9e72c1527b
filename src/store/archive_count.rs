//! How many ticklers the archive holds. The count is cached, so that the first page of a list need
//! not read the whole archive.

use std::fs::File;

use serde::{Deserialize, Serialize};

use super::archive::Position;
use super::{Store, archive};
use crate::model::{Tickler, TicklerId};
use crate::time::Clock;
use crate::util::files::Revision;

#[derive(Deserialize, Serialize)]
struct CachedCount {
    archive: Revision,
    count: usize,
    /// The ids that were in the live file too, and are not in the count. With any, the count
    /// depends on the live file and cannot be used again.
    shadowed: Vec<TicklerId>,
}

/// Counts the ticklers that are in the archive and not in `live`. Returns `None` if the archive has
/// a warning, so that the caller reads it and reports that.
pub fn count(store: &Store, file: &File, live: &[Tickler], clock: &Clock) -> Option<usize> {
    let cache = store.side_file(".archive.count");
    let revision = Revision::from(&file.metadata().ok()?);
    if let Some(cached) = cache.load::<CachedCount>()
        && cached.archive == revision
        && cached.shadowed.is_empty()
    {
        return Some(cached.count);
    }
    let archived = archive::read_as(
        |_, _| (),
        Position::default(),
        file,
        &store.archive_path(),
        live,
        clock,
        |_| true,
    )
    .ok()?;
    if !archived.warnings.is_empty() {
        return None;
    }
    let count = archived.ticklers.len();
    // In a directory that cannot be written to, the archive is simply counted each time.
    let _ = cache.save(&CachedCount {
        archive: revision,
        count,
        shadowed: archived.shadowed,
    });
    Some(count)
}

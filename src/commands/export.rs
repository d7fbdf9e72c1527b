//! `export`: everything, for a backup or for another program.

use super::context::Context;
use crate::error::Result;
use crate::fault::Fault;
use crate::store::Document;

/// Every tickler, the archive included.
pub struct Export {
    pub document: Document,
    /// What may make that less than everything.
    pub faults: Vec<Fault>,
    /// Whether the archive is known to be missing from it, so that it must not replace a backup.
    pub is_partial: bool,
}

/// Reads every tickler.
pub fn export(context: &Context) -> Result<Export> {
    let snapshot = context.store.read_with_archive(&context.clock, |_| true)?;
    let faults = context.faults(&snapshot);
    let is_partial = context.store.has_lost_archive(&snapshot.document);
    let mut document = snapshot.document;
    // These describe this machine's files.
    document.imported.clear();
    document.has_archive = false;
    Ok(Export {
        document,
        faults,
        is_partial,
    })
}

/// The error of an export that has been written, but lacks the archive.
#[derive(Debug, thiserror::Error)]
#[error("this export lacks the archive; do not let it replace a backup")]
pub struct PartialExport;

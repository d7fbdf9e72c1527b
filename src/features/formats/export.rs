//! `export`: everything, for a backup or for another program.

use super::ExportFormat;
use crate::commands::Context;
use crate::store::{Catalog, Document};
use crate::util::error::Result;
use crate::util::warning::Warning;

/// Every tickler, the archive included.
pub struct Export {
    /// All but the ticklers.
    pub document: Document,
    pub ticklers: Catalog,
    /// What may make that less than everything.
    pub warnings: Vec<Warning>,
    /// Whether the archive is known to be missing from it, so that it must not replace a backup.
    pub is_partial: bool,
}

pub fn export(context: &Context, format: ExportFormat) -> Result<Export> {
    let Context { store, clock, .. } = context;
    let (snapshot, mut ticklers) = match format {
        ExportFormat::Json => store.read_with_catalog(clock, |_| true)?,
        // A calendar has only what is pending.
        ExportFormat::Ics(_) => (store.read(clock)?, Catalog::of_packed(Vec::new(), clock)),
    };
    let warnings = context.warnings(&snapshot);
    let is_partial =
        matches!(format, ExportFormat::Json) && store.has_lost_archive(&snapshot.document);
    let mut document = snapshot.document;
    ticklers.extend(std::mem::take(&mut document.ticklers));
    // These describe this machine's files.
    document.imported.clear();
    document.has_archive = false;
    Ok(Export {
        document,
        ticklers,
        warnings,
        is_partial,
    })
}

/// The error of an export that has been written, but lacks the archive.
#[derive(Debug, thiserror::Error)]
#[error("this export lacks the archive\nhint: do not let it replace a backup")]
pub struct PartialExport;

//! `export`: everything, for a backup or for another program.

use super::context::Context;
use crate::error::Result;
use crate::fault::Fault;
use crate::store::Document;

/// Returns every tickler, the archive included, and the faults that may make that less than
/// everything.
pub fn export(context: &Context) -> Result<(Document, Vec<Fault>)> {
    let snapshot = context.store.read_with_archive(&context.clock, |_| true)?;
    let faults = context.faults(&snapshot);
    let mut document = snapshot.document;
    // The record of imports describes this machine's files.
    document.imported.clear();
    Ok((document, faults))
}

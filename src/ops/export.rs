//! `export`: everything, for a backup or for another program.

use super::Context;
use crate::formats::{self, Export};
use crate::support::error::{Blame, Result};

/// Also returns the faults. The text is written when the caller asks, so that a history is not held twice.
pub fn export(context: &Context, format: &str, as_events: bool) -> Result<(Export, Vec<String>)> {
    let writer = formats::writer(format, as_events).blame("format")?;
    let mut snapshot = context.store.read_with_history(&context.clock, |_| true)?;
    let faults = context.faults(&snapshot);
    // They describe this machine's files.
    snapshot.document.imported.clear();
    Ok((Export { document: snapshot.document, clock: context.clock.clone(), as_events, writer }, faults))
}

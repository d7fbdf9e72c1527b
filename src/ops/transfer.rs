//! `import` and `export`: moving in and out.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use super::{Context, Outcome, Reply};
use crate::model::tickler::Tickler;
use crate::store::node_database::{self, Fingerprint};
use crate::store::{Document, Snapshot, Store};
use crate::support::error::{Error, Result};
use crate::support::files;
use crate::support::text::shell_word;
use crate::time::Clock;

/// Everything, history and unusable records included, as one store.
pub fn export(context: &Context) -> Result<Snapshot> {
    let mut snapshot = context.store.read_with_history(&context.clock, |_| true)?;
    snapshot.faults = context.faults(&snapshot);
    // They describe this machine's files.
    snapshot.document.imported.clear();
    Ok(snapshot)
}

pub fn import(context: &Context, path: &Path, dry_run: bool) -> Result<Reply> {
    let Context { store, clock, .. } = context;
    let (source, fingerprint) = read_source(path, clock)?;
    let had_vanished = store.has_vanished();
    let mut faults: Vec<String> = (source.unusable.iter())
        .map(|record| {
            format!(
                "In {}, {} cannot be used, and is not imported: {}.",
                path.display(),
                record.name(),
                record.problem
            )
        })
        .collect();
    let (offered, mut fresh) = (source.ticklers.len(), source.ticklers);

    if dry_run {
        let live = store.read_even_if_vanished(clock)?;
        drop_known(&mut fresh, &live.document, context)?;
        faults.extend(live.faults);
    } else {
        let mut transaction = store.begin_even_if_vanished(clock)?;
        drop_known(&mut fresh, transaction.document(), context)?;
        if had_vanished || !fresh.is_empty() {
            transaction.document_mut().ticklers.extend_from_slice(&fresh);
        }
        if let Some(fingerprint) = fingerprint.filter(|state| !state.is_recorded_in(transaction.document())) {
            fingerprint.record_in(transaction.document_mut());
        }
        faults.extend(transaction.commit()?.faults);
    }
    let outcome = Outcome::Imported { source: path.to_owned(), known: offered - fresh.len(), dry_run };
    Ok(Reply::new(clock, outcome, fresh)
        .with_notes(left_behind(store, path, had_vanished))
        .with_faults(faults))
}

/// Known by its content, whatever its name.
fn read_source(path: &Path, clock: &Clock) -> Result<(Document, Option<Fingerprint>)> {
    let bytes = files::read_bounded(&File::open(path).map_err(Error::io("read", path))?, path)?;
    if bytes.starts_with(node_database::MAGIC) {
        drop(bytes);
        return node_database::read(path, clock).map(|(document, fingerprint)| (document, Some(fingerprint)));
    }
    let document = files::decode(bytes).and_then(|text| match text.trim() {
        "" => Err("it is empty".to_owned()),
        _ => Document::parse(&text, clock).map_err(|refusal| refusal.to_string()),
    });
    let mend = "Nothing was imported; give a JSON store or the Node program's SQLite database";
    Ok((document.map_err(|problem| Error::file(path, format!("{problem}. {mend}")))?, None))
}

fn drop_known(offered: &mut Vec<Tickler>, live: &Document, context: &Context) -> Result<()> {
    let usable = live.ticklers.iter().map(|tickler| &tickler.id);
    let ids = usable.chain(live.unusable.iter().filter_map(|record| record.id.as_ref()));
    let archived = context.store.archived(live, &context.clock, |_| true)?;
    let known: HashSet<&String> = ids.chain(archived.iter().map(|tickler| &tickler.id)).collect();
    offered.retain(|tickler| !known.contains(&tickler.id));
    Ok(())
}

/// Ticklers that the user may expect to have come along.
fn left_behind(store: &Store, source: &Path, had_vanished: bool) -> Vec<String> {
    let mut notes = Vec::new();
    let backup = store.backup_path();
    if had_vanished && std::path::absolute(source).is_ok_and(|source| source != backup) {
        notes.push(format!(
            "The store had vanished. If its backup holds more, run `tickler import {}` next: any other write replaces it.",
            shell_word(&backup.to_string_lossy())
        ));
    }
    let archive = Store::at(source).map(|source| source.archive_path());
    if let Some(archive) = archive.ok().filter(|archive| archive.exists() && *archive != store.archive_path())
    {
        notes.push(format!(
            "The finished ticklers in {} were not read. To move them too, import what `tickler export` prints for that store.",
            archive.display()
        ));
    }
    notes
}

//! `import`: adds what another store or another program has.

use std::collections::HashSet;
use std::path::Path;

use super::reply::Tally;
use super::request::Import;
use super::schedule::Scheduler;
use super::{Context, Outcome, Reply, merge};
use crate::formats::{self, Incoming, Source};
use crate::model::tickler::{Passage, Tickler};
use crate::store::{Fingerprint, Store, Transaction};
use crate::support::error::Result;
use crate::support::text::shell_path;
use crate::time::Stamp;

/// `bytes` are the content of `path`, which may be stdin's name.
pub fn import(context: &Context, path: &Path, bytes: Vec<u8>, request: &Import) -> Result<Reply> {
    let Context { store, clock, .. } = context;
    let mut scheduler = Scheduler::new(clock);
    let zone = scheduler.zone("tz", request.tz.as_deref())?.unwrap_or_else(|| clock.local.clone());
    let undated =
        request.undated.as_deref().map(|text| scheduler.read("undated", text, &zone)).transpose()?;
    let Incoming { document, mut fingerprint, notes } =
        formats::read(bytes, &Source { path, clock, zone, undated })?;
    let faults = document.describe_unusable(path, "It is not imported.");
    let had_vanished = store.has_vanished(clock);
    let mut notes = [scheduler.notes, notes, left_behind(store, path, had_vanished)].concat();

    let mut transaction =
        if request.dry_run { store.rehearse(clock)? } else { store.begin_even_if_vanished(clock)? };
    let archived = transaction.consult_archive(|_| true)?;
    let (source, dry_run) = (path.to_owned(), request.dry_run);
    let outcome = if request.merge {
        let copies: Vec<Fingerprint> =
            store.conflict_copies().iter().filter_map(|copy| Fingerprint::of(copy)).collect();
        if let Some(copy) =
            Fingerprint::of(path).filter(|it| copies.contains(it) && faults.is_empty() && !dry_run)
        {
            notes.push("The conflict copy is merged, and can be removed.".to_owned());
            fingerprint = Some(copy);
        }
        notes.extend(merge::merge(&mut transaction, document, archived, clock));
        Outcome::Merged { source, tally: Tally::of(transaction.changes()), dry_run }
    } else {
        let (known, differing) = add_new(&mut transaction, document.ticklers, context);
        let mend = "--merge takes the later version of each";
        notes.extend(
            (differing > 0)
                .then(|| format!("{differing} of those that are here differ from the file's; {mend}.")),
        );
        Outcome::Imported { source, known, dry_run }
    };
    let mut committed = if dry_run {
        transaction.abandon()
    } else {
        fingerprint.into_iter().for_each(|state| transaction.record_import(state));
        if had_vanished {
            transaction.touch();
        }
        transaction.commit(context.via, if request.merge { "merge" } else { "import" }, &mut [])?
    };
    let ticklers = committed.take_added(request.merge);
    Ok(context.conclude(committed, outcome, ticklers).with_notes(notes).with_faults(faults))
}

/// Returns how many were here already, and how many of those differ.
fn add_new(transaction: &mut Transaction, offered: Vec<Tickler>, context: &Context) -> (usize, usize) {
    let unusable: HashSet<String> =
        transaction.document().unusable.iter().filter_map(|record| record.id()).collect();
    let (mut known, mut differing) = (0, 0);
    transaction.reserve(offered.len());
    for mut tickler in offered {
        match transaction.get(&tickler.id) {
            Some(ours) => {
                known += 1;
                differing += usize::from(*ours != tickler && ours.content() != tickler.content());
            }
            None if unusable.contains(&tickler.id) => known += 1,
            None => {
                tickler.arrive(Passage::Import, None);
                tickler.imported_at = Some(Stamp::of(context.clock.now));
                transaction.adopt(tickler);
            }
        }
    }
    (known, differing)
}

/// Ticklers that the user may expect to have come along.
fn left_behind(store: &Store, source: &Path, had_vanished: bool) -> Vec<String> {
    let mut notes = Vec::new();
    let backup = store.backup_path();
    if had_vanished && std::path::absolute(source).is_ok_and(|source| source != backup) {
        notes.push(format!(
            "The store had vanished. If its backup holds more, run `tickler import {}` next: any other write replaces it.",
            shell_path(&backup)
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

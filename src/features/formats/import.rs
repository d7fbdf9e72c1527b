//! `import`: adds what another store or another program has.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::fmt::Formatter;
use std::path::{Path, PathBuf};

use crate::commands::{Context, Scheduler, Tally, merge_copy};
use crate::features::formats::{self, ReadOptions};
use crate::language::Phrase;
use crate::model::{Schedule, Source, Tickler, TicklerId};
use crate::render::{CommandResult, Reply, Text};
use crate::store::change_log::Operation;
use crate::store::{Catalog, Document, Fingerprint, Packed, Store, Transaction};
use crate::time::{Clock, Zone};
use crate::util::error::{Field, Result};
use crate::util::notice::Notice;
use crate::util::text::{one_line, shell_path};

#[derive(Debug, Default)]
pub struct Import {
    /// The file's path, which is `-` for stdin.
    pub path: PathBuf,
    /// Whether the file is another copy of this store, whose changes and deletions count.
    pub merge: bool,
    pub dry_run: bool,
    /// The due for items that have no date. Without it, they are left out.
    pub undated: Option<Phrase>,
    /// The zone of times that name none, if not the local one.
    pub zone: Option<Zone>,
}

/// The result of `import`. The reply's ticklers are those that were added, or that a merge changed.
pub struct Imported {
    source: PathBuf,
    dry_run: bool,
    effect: Effect,
    /// The added ticklers that went straight to the archive.
    archived: Catalog,
}

enum Effect {
    Added { already_here: usize },
    Merged(Tally),
}

impl CommandResult for Imported {
    fn catalog(&self) -> Option<&Catalog> {
        Some(&self.archived)
    }

    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        let source = self.source.to_string_lossy();
        let source = one_line(&source);
        match self.effect {
            Effect::Added { already_here } => {
                let verb = if self.dry_run {
                    "Would import"
                } else {
                    "Imported"
                };
                let total = text.reply.total;
                let pending = text
                    .reply
                    .ticklers
                    .iter()
                    .filter(|tickler| tickler.is_pending())
                    .count();
                writeln!(
                    out,
                    "{verb} {}, {pending} pending, from {source}; {} here already.",
                    text.counted(total, "tickler(s)"),
                    text.counted(already_here, "[was|were]")
                )
            }
            Effect::Merged(tally) => {
                let verb = if self.dry_run {
                    "Would merge"
                } else {
                    "Merged"
                };
                writeln!(out, "{verb} {source}: {tally}.")
            }
        }
    }
}

pub fn import(context: &Context, request: &Import, content: Vec<u8>) -> Result<Reply<Imported>> {
    let Context { store, clock, .. } = context;
    let path = &request.path;
    let mut scheduler = Scheduler::new(clock);
    let zone = request.zone.as_ref().unwrap_or(&clock.local);
    let undated = request
        .undated
        .as_ref()
        .map(|phrase| scheduler.resolve_due(phrase, zone, Field::Undated))
        .transpose()?;
    let undated = undated.map(|when| when.map_or(Schedule::Undated, |when| Schedule::at(&when)));
    let mut file = formats::read(
        content,
        path,
        &ReadOptions {
            clock,
            zone,
            undated: undated.as_ref(),
            packs: !request.merge,
        },
    )?;
    let warnings = file.document.unusable_warnings(path, true);
    let had_vanished = store.has_vanished(clock);
    let mut notices = [
        scheduler.notices,
        file.notices,
        left_behind(store, path, had_vanished),
    ]
    .concat();

    let mut transaction = if request.dry_run {
        store.begin_dry_run(clock)?
    } else {
        store.begin_even_if_vanished(clock)?
    };
    if had_vanished {
        transaction.force_write();
    }
    if let Some(fingerprint) = file.fingerprint {
        transaction.record_import(fingerprint);
    }
    file.document.unlinked.link(
        &mut file.document.ticklers,
        transaction.snapshot().ticklers(),
    );
    let dry_run = request.dry_run;
    let (operation, effect) = if request.merge {
        if warnings.is_empty()
            && !dry_run
            && let Some(copy) = as_conflict_copy(store, path)
        {
            transaction.record_import(copy);
            notices.push(Notice::new(
                "The conflict copy is merged, and can be removed.",
            ));
        }
        let archived_ids = transaction.load_archived(|_| true)?;
        notices.extend(merge_copy(
            context,
            &mut transaction,
            file.document,
            archived_ids,
        ));
        (
            Operation::Merge,
            Effect::Merged(Tally::of(transaction.changes())),
        )
    } else {
        let already_here = add_new(&mut transaction, file.document, &mut notices)?;
        (Operation::Import, Effect::Added { already_here })
    };
    context.before_commit(&mut transaction)?;
    let mut committed = transaction.commit(context.via, operation)?;
    let ticklers = committed.take_added(request.merge);
    let total = ticklers.len() + committed.packed.len();
    let archived = Catalog::of_packed(std::mem::take(&mut committed.packed), clock);
    let result = Imported {
        source: path.clone(),
        dry_run,
        effect,
        archived,
    };
    Ok(Reply {
        total,
        ..context.reply_to(committed, result, ticklers)
    }
    .with_notices(notices)
    .with_warnings(warnings))
}

/// Adds the ticklers whose ids are new, and returns how many were here already.
fn add_new(
    transaction: &mut Transaction,
    offered: Document,
    notices: &mut Vec<Notice>,
) -> Result<usize> {
    let Document {
        ticklers,
        mut packed,
        ..
    } = offered;
    let unusable_ids = transaction.document().unusable_ids();
    let (mut already_here, mut differing) = remove_known(&mut packed, &unusable_ids, transaction)?;
    transaction.load_archived_ids(&ticklers.iter().map(|tickler| &*tickler.id).collect())?;
    transaction.reserve(ticklers.len());
    for mut tickler in ticklers {
        if let Some(ours) = transaction.get(&tickler.id) {
            already_here += 1;
            differing += usize::from(!ours.has_same_content(&tickler));
        } else if unusable_ids.contains(&tickler.id) {
            already_here += 1;
        } else {
            mark_imported(&mut tickler, transaction.clock());
            transaction.adopt(tickler);
        }
    }
    transaction.adopt_packed(packed);
    if differing > 0 {
        notices.push(Notice::new(format!(
            "{differing} of those that are here differ from the file's; --merge takes the later \
             version of each."
        )));
    }
    Ok(already_here)
}

/// Removes the ticklers that are here already. Returns how many there were, and how many of those differ.
fn remove_known(
    packed: &mut Vec<Packed>,
    unusable_ids: &HashSet<TicklerId>,
    transaction: &Transaction,
) -> Result<(usize, usize)> {
    if packed.is_empty() {
        return Ok((0, 0));
    }
    let by_id: HashMap<Cow<str>, usize> = packed.iter().map(Packed::id).zip(0..).collect();
    // Whether each known tickler differs, by its index.
    let mut known: HashMap<usize, bool> = unusable_ids
        .iter()
        .filter_map(|id| Some((*by_id.get(&**id)?, false)))
        .collect();
    let mut compare = |ours: &Tickler| {
        if let Some(&index) = by_id.get(&*ours.id) {
            let theirs = packed[index].unpack(transaction.clock());
            known.insert(
                index,
                theirs.is_some_and(|theirs| !ours.has_same_content(&theirs)),
            );
        }
    };
    transaction
        .snapshot()
        .ticklers()
        .iter()
        .for_each(&mut compare);
    transaction.visit_archived(|id| by_id.contains_key(id), |ours| compare(&ours))?;
    let mut indices = 0..;
    packed.retain(|_| {
        indices
            .next()
            .is_some_and(|index| !known.contains_key(&index))
    });
    Ok((
        known.len(),
        known.values().filter(|&&differs| differs).count(),
    ))
}

pub(super) fn mark_imported(tickler: &mut Tickler, clock: &Clock) {
    tickler.mark_received(Source::Import, None);
    tickler.provenance.imported_at = Some(clock.now);
}

fn as_conflict_copy(store: &Store, path: &Path) -> Option<Fingerprint> {
    let file = Fingerprint::of(path)?;
    store
        .conflict_copies()
        .iter()
        .filter_map(|copy| Fingerprint::of(copy))
        .find(|copy| *copy == file)
}

/// Names the files that hold ticklers which the user may expect to have come along.
fn left_behind(store: &Store, source: &Path, had_vanished: bool) -> Vec<Notice> {
    let mut notices = Vec::new();
    let backup = store.backup_path();
    if had_vanished && std::path::absolute(source).is_ok_and(|source| source != backup) {
        notices.push(Notice::new(format!(
            "The store had vanished. If its backup holds more, run `tickler import {}` next: any \
             other write replaces it.",
            shell_path(&backup)
        )));
    }
    if let Ok(archive) = Store::at(source).map(|source| source.archive_path())
        && archive.exists()
        && archive != store.archive_path()
    {
        notices.push(Notice::new(format!(
            "The finished ticklers in {} were not read. To move them too, import what `tickler \
             export` prints for that store.",
            archive.display()
        )));
    }
    notices
}

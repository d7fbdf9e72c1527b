//! The one way to change the store. A transaction collects changes under the lock, until its
//! commit.

mod bulk;
mod commit;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use commit::Committed;
use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::value::RawValue;

use crate::model::invariants::KeyPriority;
use crate::model::{Tickler, TicklerId, time_effects};
use crate::store::archive::Position;
use crate::store::archive_index::ArchiveIndex;
use crate::store::change_log::{Connection, Step};
use crate::store::deletions::Deletions;
use crate::store::document::Document;
use crate::store::fingerprint::Fingerprint;
use crate::store::location::Store;
use crate::store::lock::Lock;
use crate::store::lookup::{self, Found, Target};
use crate::store::snapshot::Snapshot;
use crate::store::unusable::UnusableRecord;
use crate::store::{RecordError, archive};
use crate::time::Clock;
use crate::util::error::Result;
use crate::util::files::{self, Revision};
use crate::util::json::on_one_line;

/// The store under its lock, with changes that are not on disk yet. Dropping it discards them.
pub struct Transaction<'a> {
    store: &'a Store,
    clock: &'a Clock,
    /// The live file, with the changes so far.
    snapshot: Snapshot,
    /// Where each tickler is in the live file.
    positions: HashMap<TicklerId, usize>,
    /// The revision that the live file had when it was read.
    revision: Option<Revision>,
    /// The bytes that were read.
    buffer: Vec<u8>,
    /// The archived ticklers that have been looked up, by id.
    archived: HashMap<TicklerId, Tickler>,
    changes: StagedChanges,
    bulk: bulk::Bulk,
    /// The unusable records that were deleted.
    discarded: Vec<Box<RawValue>>,
    /// Whether the file must be written even if no tickler has changed.
    must_write: bool,
    /// The change log as it must be after the commit, if an undo has marked it.
    amended_log: Option<Vec<Step>>,
    key_priority: KeyPriority,
    connection: Option<Connection>,
    /// The ticklers that a person's command is about, whether or not it changes them.
    subjects: Option<Vec<TicklerId>>,
    /// The ids whose text is to stay in no file. While this is `None`, what is deleted goes to the
    /// bin.
    purged: Option<HashSet<TicklerId>>,
    skips_bin: bool,
    /// `None` in a dry run.
    lock: Option<Lock>,
}

/// The changed ticklers by id, in the order in which they were first changed.
type StagedChanges = IndexMap<TicklerId, StagedChange>;

struct StagedChange {
    before: Option<Box<Tickler>>,
    /// The tickler's index in the live file, unless it was removed.
    index: Option<usize>,
    /// Whether this version was written elsewhere, and so keeps the time of change that it has.
    is_adopted: bool,
    /// Whether the tickler was removed as derived data, which nobody deleted.
    is_discarded: bool,
}

impl Store {
    /// Locks and reads the store. Nothing is written until the transaction is committed.
    pub fn begin<'a>(&'a self, clock: &'a Clock) -> Result<Transaction<'a>> {
        let transaction = self.begin_even_if_vanished(clock)?;
        if !transaction.snapshot.has_content {
            self.ensure_not_vanished(clock)?;
        }
        Ok(transaction)
    }

    /// Like [`Self::begin`], but takes a store that has vanished for an empty one, so that an
    /// import can restore it.
    pub fn begin_even_if_vanished<'a>(&'a self, clock: &'a Clock) -> Result<Transaction<'a>> {
        self.ensure_can_be_created()?;
        let lock = Lock::acquire_for_writing(self.path())?;
        Transaction::new(self, clock, Some(lock))
    }

    /// Begins a transaction that takes no lock, and whose commit writes nothing.
    pub fn begin_dry_run<'a>(&'a self, clock: &'a Clock) -> Result<Transaction<'a>> {
        self.ensure_can_be_created()?;
        Transaction::new(self, clock, None)
    }

    /// Fails if the store is behind a symlink whose target directory is missing.
    fn ensure_can_be_created(&self) -> Result<()> {
        if self.has_dir() {
            Ok(())
        } else {
            self.ensure_no_dangling_link()
        }
    }
}

impl<'a> Transaction<'a> {
    fn new(store: &'a Store, clock: &'a Clock, lock: Option<Lock>) -> Result<Self> {
        let revision = Revision::of(store.path());
        let buffer = store.read_bytes()?;
        let snapshot = store.parse(&buffer, clock)?;
        Ok(Self {
            store,
            clock,
            positions: positions_in(snapshot.ticklers()),
            snapshot,
            revision,
            buffer,
            archived: HashMap::new(),
            changes: StagedChanges::default(),
            bulk: bulk::Bulk::default(),
            discarded: Vec::new(),
            must_write: false,
            amended_log: None,
            key_priority: KeyPriority::Holder,
            connection: None,
            subjects: None,
            purged: None,
            skips_bin: false,
            lock,
        })
    }

    pub fn clock(&self) -> &'a Clock {
        self.clock
    }

    /// Returns the live file, with the changes so far.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Returns the content of the live file, with the changes so far.
    pub fn document(&self) -> &Document {
        &self.snapshot.document
    }

    /// Returns a live tickler, or an archived one that has been looked up.
    pub fn get(&self, id: &TicklerId) -> Option<&Tickler> {
        match self.index_of(id) {
            Some(index) => Some(&self.document().ticklers[index]),
            None if self.changes.contains_key(id) => None,
            None => self.archived.get(id),
        }
    }

    /// Finds the record that `target` stands for, in the live file or in the archive.
    pub fn find(&mut self, target: Target) -> Result<Found> {
        let (Target::Id(text) | Target::IdOrName(text)) = target;
        if let Some(index) = self.index_of(&text.to_owned().into()) {
            return Ok(self.document().ticklers[index].clone().into());
        }
        let found = lookup::find(self.document(), target, |text, is_wanted| {
            if ArchiveIndex::may_have_id_like(self.store, text, self.clock) {
                self.read_archived_ids(is_wanted)
            } else {
                Ok(Vec::new())
            }
        })?;
        if let Found::Tickler(tickler) = &found
            && self.index_of(&tickler.id).is_none()
        {
            self.archived
                .insert(tickler.id.clone(), Tickler::clone(tickler));
        }
        Ok(found)
    }

    /// Brings the archived ticklers that are `wanted` within reach of [`Self::get`], and returns
    /// their ids.
    pub fn load_archived(&mut self, wanted: impl Fn(&Tickler) -> bool) -> Result<Vec<TicklerId>> {
        let mut ids = Vec::new();
        for tickler in self.read_archive(wanted)? {
            ids.push(tickler.id.clone());
            self.archived.insert(tickler.id.clone(), tickler);
        }
        Ok(ids)
    }

    /// Like [`Self::load_archived`], and quicker, since it goes by the ids alone.
    pub fn load_archived_ids(&mut self, ids: &HashSet<&str>) -> Result<()> {
        if !ids.is_empty() {
            let ticklers = self.read_archived_ids(&|id| ids.contains(id))?;
            self.archived.extend(
                ticklers
                    .into_iter()
                    .map(|tickler| (tickler.id.clone(), tickler)),
            );
        }
        Ok(())
    }

    /// Makes room for so many more ticklers.
    pub fn reserve(&mut self, additional: usize) {
        self.snapshot.document.ticklers.reserve_exact(additional);
        self.positions.reserve(additional);
        self.changes.reserve_exact(additional);
    }

    /// Adds `tickler`, or replaces the one that has its id.
    pub fn put(&mut self, tickler: Tickler) {
        self.insert(tickler, false);
    }

    /// Like [`Self::put`], for a version that was written elsewhere.
    pub fn adopt(&mut self, tickler: Tickler) {
        self.insert(tickler, true);
    }

    /// Like [`Self::put`], for a change that time made. That does not count as an edit.
    pub(super) fn derive(&mut self, tickler: Tickler) {
        let is_adopted = self
            .changes
            .get(&tickler.id)
            .is_none_or(|change| change.is_adopted || change.is_discarded);
        self.insert(tickler, is_adopted);
    }

    /// Applies to the changes so far what every read applies to the file.
    pub(super) fn apply_time_effects(&mut self) {
        let mut ticklers = self.document().ticklers.clone();
        let deleted_at = |id: &TicklerId| self.document().deleted.time_of(id);
        time_effects::apply(
            &mut ticklers,
            deleted_at,
            &self.store.sent_elsewhere,
            self.clock,
        );
        for tickler in ticklers {
            self.derive(tickler);
        }
    }

    /// Returns the live ticklers, and the archived ones that have been looked up.
    pub fn all(&self) -> Vec<&Tickler> {
        let archived = self
            .archived
            .values()
            .filter(|tickler| !self.changes.contains_key(&tickler.id));
        self.document().ticklers.iter().chain(archived).collect()
    }

    /// Deletes ticklers here and now.
    pub fn remove(&mut self, ids: &[TicklerId]) {
        self.remove_as_of(ids, Some(self.clock.now));
    }

    /// Follows deletions that were made elsewhere. They cover no later version than the one here.
    pub fn adopt_removal(&mut self, ids: &[TicklerId]) {
        self.remove_as_of(ids, Some(Timestamp::MIN));
    }

    /// Removes derived ticklers. They leave no record of a deletion, and do not go to the bin.
    pub(super) fn discard(&mut self, ids: &[TicklerId]) {
        self.remove_as_of(ids, None);
    }

    pub fn remove_unusable(&mut self, record: &UnusableRecord) {
        self.snapshot
            .document
            .unusable
            .retain(|other| other.position != record.position);
        self.discarded.push(on_one_line(&record.raw));
    }

    /// Puts a deleted unusable record back, at the end of the file.
    pub fn restore_unusable(&mut self, raw: Box<RawValue>) {
        let document = &mut self.snapshot.document;
        let position = document.ticklers.len() + document.unusable.len();
        document.unusable.push(UnusableRecord {
            position,
            error: Arc::new(RecordError::Restored),
            raw,
        });
        self.must_write = true;
    }

    /// Takes over another copy's record of deletions, except for those that a tickler here has
    /// outlived.
    pub fn merge_deletions(&mut self, theirs: &Deletions) {
        let Document {
            ticklers, deleted, ..
        } = &mut self.snapshot.document;
        let before = deleted.clone();
        deleted.merge(theirs);
        for tickler in ticklers {
            if !self.changes.contains_key(&tickler.id) && !deleted.covers(tickler) {
                deleted.remove(&tickler.id);
            }
        }
        self.must_write |= *deleted != before;
    }

    /// Settles a clash of keys by age, as a write must that other copies of the store make too.
    pub fn prefer_oldest_key_holder(&mut self) {
        self.key_priority = KeyPriority::Oldest;
    }

    /// Records that a file was imported as it now is.
    pub fn record_import(&mut self, file: Fingerprint) {
        self.must_write |= !self.document().has_imported(&file);
        self.snapshot
            .document
            .imported
            .insert(file.path, file.state);
    }

    /// Names the MCP connection that the changes come through, for the change log.
    pub fn set_connection(&mut self, connection: Option<Connection>) {
        self.connection = connection;
    }

    /// Names the ticklers that the command is about, so that the log shows it if none of them
    /// changes.
    pub fn set_subjects(&mut self, ticklers: &[Tickler]) {
        self.subjects = Some(ticklers.iter().map(|tickler| tickler.id.clone()).collect());
    }

    /// Deletes ticklers, and leaves their text neither in the bin, nor in the log, nor in the
    /// backup.
    pub fn purge(&mut self, ids: &[TicklerId]) {
        self.remove(ids);
        self.purged = Some(ids.iter().cloned().collect());
        self.must_write = true;
    }

    /// Keeps what is removed out of the bin.
    pub fn skip_bin(&mut self) {
        self.skips_bin = true;
    }

    /// Finds the deleted tickler that an id, its start, a key or words of a title stand for.
    pub fn find_in_bin(&self, target: &str) -> Result<Option<Tickler>> {
        let binned = self
            .store
            .bin()
            .ticklers(self.snapshot.ticklers(), self.clock)?;
        lookup::find_among(&binned, target)
    }

    pub fn forget_archive(&mut self) {
        self.must_write |= std::mem::take(&mut self.snapshot.document.has_archive);
    }

    /// Has the file written even if no tickler changes.
    pub fn force_write(&mut self) {
        self.must_write = true;
    }

    /// Replaces the change log at the commit.
    pub fn amend_log(&mut self, steps: Vec<Step>) {
        self.amended_log = Some(steps);
    }

    /// Iterates over each tickler that has changed so far, as it was before and as it is now.
    pub fn changes(&self) -> impl ExactSizeIterator<Item = (Option<&Tickler>, Option<&Tickler>)> {
        let ticklers = self.snapshot.ticklers();
        self.changes.values().map(|change| {
            (
                change.before.as_deref(),
                change.index.map(|index| &ticklers[index]),
            )
        })
    }

    fn index_of(&self, id: &TicklerId) -> Option<usize> {
        self.positions.get(id).copied()
    }

    fn read_archived_ids(&self, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Tickler>> {
        let path = self.store.archive_path();
        files::open_if_present(&path)?.map_or(Ok(Vec::new()), |file| {
            archive::with_ids(
                &file,
                &path,
                self.snapshot.ticklers(),
                self.clock,
                is_wanted,
            )
        })
    }

    fn read_archive(&self, wanted: impl Fn(&Tickler) -> bool) -> Result<Vec<Tickler>> {
        let path = self.store.archive_path();
        let Some(file) = files::open_if_present(&path)? else {
            return Ok(Vec::new());
        };
        Ok(archive::read(
            Position::default(),
            &file,
            &path,
            self.snapshot.ticklers(),
            self.clock,
            wanted,
        )?
        .ticklers)
    }

    fn insert(&mut self, tickler: Tickler, is_adopted: bool) {
        let current = self.get(&tickler.id);
        if current == Some(&tickler) {
            return;
        }
        let before = current.cloned();
        let id = tickler.id.clone();
        let ticklers = &mut self.snapshot.document.ticklers;
        let index = *self.positions.entry(id.clone()).or_insert(ticklers.len());
        match ticklers.get_mut(index) {
            Some(current) => *current = tickler,
            None => ticklers.push(tickler),
        }
        let change = self.change_of(id, before);
        change.index = Some(index);
        change.is_adopted = is_adopted;
    }

    /// Returns the staged change for `id`. A tickler that changes twice keeps its first `before`.
    fn change_of(&mut self, id: TicklerId, before: Option<Tickler>) -> &mut StagedChange {
        self.changes.entry(id).or_insert_with(|| StagedChange {
            before: before.map(Box::new),
            index: None,
            is_adopted: false,
            is_discarded: false,
        })
    }

    fn remove_as_of(&mut self, ids: &[TicklerId], at: Option<Timestamp>) {
        if ids.is_empty() {
            return;
        }
        for id in ids {
            let Some(tickler) = self.get(id).cloned() else {
                continue;
            };
            if let Some(at) = at {
                self.snapshot.document.deleted.add(&tickler, at);
            }
            self.change_of(id.clone(), Some(tickler)).is_discarded = at.is_none();
        }
        let removed: HashSet<&TicklerId> = ids.iter().collect();
        self.snapshot
            .document
            .ticklers
            .retain(|tickler| !removed.contains(&tickler.id));
        self.positions = positions_in(self.snapshot.ticklers());
        for (id, change) in &mut self.changes {
            change.index = self.positions.get(id).copied();
        }
    }
}

fn positions_in(ticklers: &[Tickler]) -> HashMap<TicklerId, usize> {
    ticklers
        .iter()
        .map(|tickler| tickler.id.clone())
        .zip(0..)
        .collect()
}

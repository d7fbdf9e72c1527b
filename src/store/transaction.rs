//! The one way to change the store. A write is a set of changes, each a record before and after; the
//! commit checks them, stamps them, puts them on disk and logs them.

use std::collections::{HashMap, HashSet};

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::value::RawValue;

use super::change_log::Step;
use super::places::Places;
use super::record::Unusable;
use super::{Deletions, Document, Fingerprint, Found, Lock, Snapshot, Store, Target, lookup};
use crate::model::change::Via;
use crate::model::invariants::{self, Precedence, Touched};
use crate::model::tickler::Tickler;
use crate::support::error::Result;
use crate::support::json::on_one_line;
use crate::time::{Clock, Stamp, later};

pub struct Transaction<'a> {
    store: &'a Store,
    clock: &'a Clock,
    snapshot: Snapshot,
    /// Where each live record is.
    places: Places,
    /// The archived records that were looked up.
    archived: HashMap<String, Tickler>,
    changes: Changes,
    discarded: Vec<Box<RawValue>>,
    /// Something besides the records has changed.
    is_touched: bool,
    /// The log as it must be once this is committed.
    amended_log: Option<Vec<Step>>,
    precedence: Precedence,
    _lock: Option<Lock>,
}

/// By id, in the order in which they were first touched.
type Changes = IndexMap<String, Begun, DefaultHashBuilder>;

struct Begun {
    before: Option<Box<Tickler>>,
    /// Where it is now, unless it was removed.
    place: Option<usize>,
    /// Its last version was written elsewhere, and keeps the time that it has from there.
    is_adopted: bool,
}

/// The store as a commit left it, along with what that moved to the archive.
pub struct Committed {
    pub snapshot: Snapshot,
    /// What had to be mended to keep the invariants.
    pub notes: Vec<String>,
    pub has_changed: bool,
    changes: Changes,
}

impl Committed {
    /// Takes the records that were added out of the snapshot, and `with_edited` those that were changed.
    pub fn take_added(&mut self, with_edited: bool) -> Vec<Tickler> {
        let mut ticklers = std::mem::take(&mut self.snapshot.document.ticklers);
        let mut is_wanted = vec![false; ticklers.len()];
        let wanted = self.changes.values().filter(|begun| with_edited || begun.before.is_none());
        wanted.filter_map(|begun| begun.place).for_each(|place| is_wanted[place] = true);
        let mut is_wanted = is_wanted.into_iter();
        ticklers.retain(|_| is_wanted.next() == Some(true));
        ticklers
    }
}

impl<'a> Transaction<'a> {
    pub(super) fn new(store: &'a Store, clock: &'a Clock, lock: Option<Lock>, snapshot: Snapshot) -> Self {
        Self {
            store,
            clock,
            places: Places::of(&snapshot.document.ticklers),
            snapshot,
            archived: HashMap::new(),
            changes: Changes::default(),
            discarded: Vec::new(),
            is_touched: false,
            amended_log: None,
            precedence: Precedence::Resident,
            _lock: lock,
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The live file, with the changes so far.
    pub fn document(&self) -> &Document {
        &self.snapshot.document
    }

    /// A live record, or an archived one that was looked up.
    pub fn get(&self, id: &str) -> Option<&Tickler> {
        match self.place_of(id) {
            Some(place) => Some(&self.document().ticklers[place]),
            None => self.archived.get(id).filter(|_| !self.changes.contains_key(id)),
        }
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        self.places.find(&self.document().ticklers, id)
    }

    /// In the archive too.
    pub fn find(&mut self, target: Target) -> Result<Found> {
        let live = self.document();
        let found = lookup::find(live, target, |wanted| self.store.archived(live, self.clock, wanted))?;
        if let Found::Tickler(tickler) = &found
            && self.place_of(&tickler.id).is_none()
        {
            self.archived.insert(tickler.id.clone(), (**tickler).clone());
        }
        Ok(found)
    }

    /// Brings the `wanted` records of the archive within reach of [`Self::get`], and returns their ids.
    pub fn consult_archive(&mut self, wanted: impl Fn(&Tickler) -> bool) -> Result<Vec<String>> {
        let found = self.store.archived(self.document(), self.clock, wanted)?;
        let ids = found.iter().map(|tickler| tickler.id.clone()).collect();
        self.archived.extend(found.into_iter().map(|tickler| (tickler.id.clone(), tickler)));
        Ok(ids)
    }

    /// Before many records are added, so that the tables are not moved again and again.
    pub fn reserve(&mut self, more: usize) {
        self.snapshot.document.ticklers.reserve_exact(more);
        self.places.reserve(&self.snapshot.document.ticklers, more);
        self.changes.reserve_exact(more);
    }

    /// Adds `tickler`, or replaces the record that has its id.
    pub fn put(&mut self, tickler: Tickler) {
        self.place(tickler, false);
    }

    /// As [`Self::put`], for a version that was written elsewhere.
    pub fn adopt(&mut self, tickler: Tickler) {
        self.place(tickler, true);
    }

    fn place(&mut self, tickler: Tickler, is_adopted: bool) {
        let present = self.get(&tickler.id);
        if present == Some(&tickler) {
            return;
        }
        let (before, known) = (present.cloned().map(Box::new), self.place_of(&tickler.id));
        let place = known.unwrap_or(self.document().ticklers.len());
        self.record_change(tickler.id.clone(), Begun { before, place: Some(place), is_adopted });
        let ticklers = &mut self.snapshot.document.ticklers;
        if known.is_some() {
            ticklers[place] = tickler;
        } else {
            ticklers.push(tickler);
            self.places.add(ticklers, place);
        }
    }

    /// A record that changes twice keeps its first `before`.
    fn record_change(&mut self, id: String, change: Begun) {
        let Begun { place, is_adopted, .. } = change;
        let begun = self.changes.entry(id).or_insert(change);
        (begun.place, begun.is_adopted) = (place, is_adopted);
    }

    /// Deletes them here and now.
    pub fn remove(&mut self, ids: &[String]) {
        self.remove_as_of(ids, self.clock.now);
    }

    /// Follows a deletion that was made elsewhere. Its mark covers no later version than the one here.
    pub fn follow_removal(&mut self, ids: &[String]) {
        self.remove_as_of(ids, Timestamp::MIN);
    }

    fn remove_as_of(&mut self, ids: &[String], at: Timestamp) {
        if ids.is_empty() {
            return;
        }
        for id in ids {
            let Some(tickler) = self.get(id).cloned() else { continue };
            self.snapshot.document.deleted.mark(&tickler, at);
            self.record_change(
                id.clone(),
                Begun { before: Some(Box::new(tickler)), place: None, is_adopted: false },
            );
        }
        let ids: HashSet<&String> = ids.iter().collect();
        self.snapshot.document.ticklers.retain(|tickler| !ids.contains(&tickler.id));
        self.places = Places::of(&self.document().ticklers);
        for (id, begun) in &mut self.changes {
            begun.place = self.places.find(&self.snapshot.document.ticklers, id);
        }
    }

    pub fn discard(&mut self, gone: &Unusable) {
        self.snapshot.document.unusable.retain(|record| record.position != gone.position);
        self.snapshot.faults.retain(|fault| !fault.contains(&gone.name()));
        self.discarded.push(on_one_line(&gone.raw));
    }

    pub fn restore_unusable(&mut self, raw: Box<RawValue>) {
        let document = &mut self.snapshot.document;
        let position = document.ticklers.len() + document.unusable.len();
        document.unusable.push(Unusable { position, problem: "it was restored as it was".into(), raw });
        self.is_touched = true;
    }

    /// Takes over another copy's marks, but for those of records that have outlived them.
    pub fn merge_deletions(&mut self, theirs: &Deletions) {
        let before = self.document().deleted.clone();
        self.snapshot.document.deleted.absorb(theirs);
        for tickler in &self.snapshot.document.ticklers {
            if !self.changes.contains_key(&tickler.id) && !self.snapshot.document.deleted.covers(tickler) {
                self.snapshot.document.deleted.lift(&tickler.id);
            }
        }
        self.is_touched |= before != self.document().deleted;
    }

    /// For a write that other copies of the store make too, and that must come out the same on all.
    pub fn among_equals(&mut self) {
        self.precedence = Precedence::Oldest;
    }

    pub fn record_import(&mut self, source: Fingerprint) {
        self.is_touched |= !source.is_recorded_in(self.document());
        let name =
            std::path::Path::new(&source.path).file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.snapshot.faults.retain(|fault| !fault.contains(&name));
        self.snapshot.document.imported.insert(source.path, source.state);
    }

    /// Has the file written even if no record changes.
    pub fn touch(&mut self) {
        self.is_touched = true;
    }

    pub fn amend_log(&mut self, steps: Vec<Step>) {
        self.amended_log = Some(steps);
    }

    /// Each record that has changed so far, before and after.
    pub fn changes(&self) -> impl ExactSizeIterator<Item = (Option<&Tickler>, Option<&Tickler>)> {
        let ticklers = &self.document().ticklers;
        self.changes
            .values()
            .map(|begun| (begun.before.as_deref(), begun.place.map(|place| &ticklers[place])))
    }

    /// Mends what the changes so far would break. The commit does this too.
    pub fn uphold_invariants(&mut self) -> Vec<String> {
        let mut notes = Vec::new();
        for rule in invariants::RULES {
            let pending = self.changes().filter_map(|(before, after)| {
                Some(Touched { before, after: after.filter(|it| it.is_pending())? })
            });
            let touched: Vec<Touched> = pending
                .filter(|it| it.before.is_none_or(|before| !before.differs_only_by_fires_from(it.after)))
                .collect();
            for mend in rule(&self.document().ticklers, &touched, self.precedence, self.clock.now) {
                self.put(mend.tickler);
                notes.push(mend.note);
            }
        }
        notes
    }

    fn stamp(&mut self) {
        let Document { ticklers, deleted, .. } = &mut self.snapshot.document;
        for (id, Begun { before, place, is_adopted }) in &self.changes {
            let Some(after) = place.map(|place| &mut ticklers[place]) else { continue };
            if !is_adopted && before.as_ref().is_none_or(|before| !before.differs_only_by_fires_from(after)) {
                let previous = before.as_ref().and_then(|before| before.updated_at).max(after.updated_at);
                after.stamp(self.clock.now, previous);
            }
            // What is there again must outlive its mark in other copies too.
            let is_covered = deleted.covers(after);
            if let Some(marked) = deleted.lift(id).filter(|_| is_covered) {
                after.updated_at =
                    Some(Stamp::of(later(marked, jiff::SignedDuration::from_millis(1)).max(self.clock.now)));
            }
        }
        deleted.expire(self.clock.now);
    }

    /// Writes what changed and releases the lock. `shown` is brought up to date with what was stored.
    pub fn commit(mut self, via: Via, action: &str, shown: &mut [Tickler]) -> Result<Committed> {
        let notes = self.uphold_invariants();
        let has_changed = !self.changes.is_empty() || !self.discarded.is_empty();
        let log = self.store.change_log();
        if !has_changed && !self.is_touched {
            self.amended_log.iter().try_for_each(|steps| log.rewrite(steps))?;
            return Ok(self.end(notes, has_changed));
        }
        self.stamp();
        for tickler in shown {
            if let Some(stored) = self.get(&tickler.id).filter(|stored| *stored != tickler) {
                tickler.clone_from(stored);
            }
        }
        let step = Step {
            discarded: self.discarded.clone(),
            ..Step::new(self.clock.now, via, action, self.changes())
        };
        let ids = |is_there: bool| {
            self.changes
                .iter()
                .filter(move |(_, begun)| begun.place.is_some() == is_there)
                .map(|(id, _)| id.as_str())
        };
        let removed: Vec<&str> = ids(false).collect();
        let revived: Vec<&str> = ids(true).filter(|id| self.archived.contains_key(*id)).collect();

        log.announce(&step)?;
        self.store.write(&mut self.snapshot, &removed, &revived, self.clock)?;
        let mut logged = self.amended_log.iter().try_for_each(|steps| log.rewrite(steps));
        if !step.is_empty() {
            logged = logged.and_then(|()| log.append(&step, |id| self.place_of(id).is_some()));
        }
        self.snapshot
            .faults
            .extend(logged.err().map(|error| format!("The change is saved, but cannot be undone: {error}.")));
        Ok(self.end(notes, has_changed))
    }

    /// For a dry run: what a commit would leave.
    pub fn abandon(mut self) -> Committed {
        let notes = self.uphold_invariants();
        self.end(notes, false)
    }

    fn end(self, notes: Vec<String>, has_changed: bool) -> Committed {
        Committed { snapshot: self.snapshot, notes, has_changed, changes: self.changes }
    }
}

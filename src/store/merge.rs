//! The one merge of two versions of a tickler, for sync and for import.
//!
//! It depends on nothing but its arguments, and not on which side is ours. It works on stored
//! fields, so that a new field needs no code here.

use std::collections::BTreeSet;

use super::fields::{
    FieldKind, Group, UPDATED_AT, {self},
};
use super::lenient;
use crate::model::{MAX_NOTES, Note, Status, Tickler};
use crate::time::Clock;
use crate::util::json::JsonObject;

/// Whether the two versions say the same, and have had the same fires.
pub fn are_in_step(a: &Tickler, b: &Tickler) -> bool {
    a.fires == b.fires && a.has_same_content(b)
}

/// Whether `a` was changed later than `b`. In a tie, finished beats pending, and then the text
/// decides.
pub fn is_later(a: &Tickler, b: &Tickler) -> bool {
    let rank = |tickler: &Tickler| (tickler.last_change(), tickler.state.status());
    let text = |tickler: &Tickler| fields::of(&tickler.content()).to_json();
    rank(a)
        .cmp(&rank(b))
        .then_with(|| text(a).cmp(&text(b)))
        .is_gt()
}

/// Merges two versions field by field. `base` is the version that both come from, if that is known.
///
/// A field that one side changed takes that side's value. If both changed it, the later value stays
/// and the other goes into the log, except that finished beats pending. Logs and fires are joined.
pub fn merge(base: Option<&Tickler>, ours: &Tickler, theirs: &Tickler, clock: &Clock) -> Tickler {
    let (earlier, later) = if is_later(theirs, ours) {
        (ours, theirs)
    } else {
        (theirs, ours)
    };
    let merge = Merge {
        base,
        earlier,
        later,
        base_fields: base.map(fields::of).unwrap_or_default(),
        earlier_fields: fields::of(earlier),
        later_fields: fields::of(later),
    };
    let (fields, conflicts) = merge.merge_fields();
    let mut merged = lenient::from_fields(fields, clock).unwrap_or_else(|_| later.clone());
    if ours.id == theirs.id {
        merged.fires = merge.join_fires(&merged).fires;
        merged.log = merge.join_logs(conflicts);
    }
    merged
}

/// Returns a base for two copies of a store, which keep no record of what they last agreed on. The
/// later version is taken to come from the earlier, but for the earlier one's notes and its newer
/// fires.
pub fn assumed_base(ours: &Tickler, theirs: &Tickler) -> Tickler {
    let (earlier, later) = if is_later(theirs, ours) {
        (ours, theirs)
    } else {
        (theirs, ours)
    };
    let mut base = match later.bookkeeping.edited_at {
        // One copy edited the occurrence, and the other then did nothing but finish it.
        Some(edited_at)
            if earlier.is_pending() && !later.is_pending() && edited_at < earlier.last_change() =>
        {
            Tickler {
                state: earlier.state,
                ..later.clone()
            }
        }
        _ => earlier.clone(),
    };
    base.log.clear();
    // A fire from before the later version may be one that the later version took back on purpose.
    if earlier.fires.last_at >= Some(later.last_change()) {
        base.fires = Default::default();
    }
    base
}

/// Returns `successor` with the edit that made `edited` out of `original`, which are two versions
/// of an earlier occurrence. A field that the successor has changed for itself stays.
pub fn pass_on_edit(
    original: &Tickler,
    edited: &Tickler,
    successor: &Tickler,
    clock: &Clock,
) -> Tickler {
    let old = fields::of(original);
    let new = fields::of(edited);
    let mut inherited = fields::of(successor);
    for name in old.names_with(&new) {
        if FieldKind::of(name) == FieldKind::Plain && inherited.get(name) == old.get(name) {
            inherited.set_raw(name, new.raw(name));
        }
    }
    let mut next = lenient::from_fields(inherited, clock).unwrap_or_else(|_| successor.clone());
    if next.nag != successor.nag || next.channel != successor.channel {
        next.reset_fires();
    }
    if edited.series() != original.series() && successor.series() == original.series() {
        let finished_at = original.finished_at();
        // A new rule may have moved the edited occurrence to a slot that is still to come.
        let has_moved_on =
            edited.slot_time() != original.slot_time() && edited.slot_time() > Some(finished_at);
        let model = if has_moved_on {
            Some(edited.clone())
        } else {
            edited.successor(finished_at)
        };
        match model {
            Some(model) => {
                next.schedule = model.schedule;
                next.reset_fires();
            }
            None => next.end_series(),
        }
    }
    if next.pauses != successor.pauses {
        next.skip_paused_slots();
    }
    if next != *successor {
        next.bookkeeping.source = next.bookkeeping.source.max(edited.bookkeeping.source);
    }
    next
}

#[derive(Clone, Copy, PartialEq)]
enum Winner {
    Earlier,
    Later,
    /// Both sides changed the field, and the earlier value is lost.
    LaterInConflict,
}

struct Merge<'a> {
    base: Option<&'a Tickler>,
    earlier: &'a Tickler,
    later: &'a Tickler,
    base_fields: JsonObject,
    earlier_fields: JsonObject,
    later_fields: JsonObject,
}

impl Merge<'_> {
    /// Returns the merged fields, and a note for each value that was lost.
    fn merge_fields(&self) -> (JsonObject, Vec<Note>) {
        let mut merged = self.later_fields.clone();
        let mut conflicts = Vec::new();
        for name in self.earlier_fields.names_with(&self.later_fields) {
            match self.winner(name) {
                Winner::Earlier => merged.set_raw(name, self.earlier_fields.raw(name)),
                Winner::Later => {}
                Winner::LaterInConflict => conflicts.extend(self.conflict_note(name)),
            }
        }
        let updated_at = self
            .later_fields
            .raw(UPDATED_AT)
            .or(self.earlier_fields.raw(UPDATED_AT));
        merged.set_raw(UPDATED_AT, updated_at);
        (merged, conflicts)
    }

    fn winner(&self, name: &str) -> Winner {
        let kind = FieldKind::of(name);
        let belongs_to_occurrence = !matches!(
            kind,
            FieldKind::Plain | FieldKind::Bookkeeping | FieldKind::InGroup(Group::Condition)
        );
        if belongs_to_occurrence && self.earlier.id != self.later.id {
            return self.current_occurrence();
        }
        if agree(&self.earlier_fields, &self.later_fields, name)
            || agree(&self.earlier_fields, &self.base_fields, name)
        {
            return Winner::Later;
        }
        if agree(&self.later_fields, &self.base_fields, name) {
            return Winner::Earlier;
        }
        match kind {
            FieldKind::InGroup(Group::State)
                if self.later.is_pending() && self.earlier.state.status() == Status::Done =>
            {
                Winner::Earlier
            }
            // What somebody said became of a tickler beats what became of it for want of that.
            FieldKind::InGroup(Group::State)
                if self.later.can_be_answered() && !self.earlier.can_be_answered() =>
            {
                Winner::Earlier
            }
            FieldKind::InGroup(Group::State) => Winner::Later,
            FieldKind::InGroup(_) | FieldKind::Plain => Winner::LaterInConflict,
            _ => Winner::Later,
        }
    }

    /// A series that an app made is one task, so its two versions may be different occurrences. The
    /// side that has moved on wins.
    fn current_occurrence(&self) -> Winner {
        match self.base {
            Some(base) if base.id == self.later.id => Winner::Earlier,
            Some(base) if base.id == self.earlier.id => Winner::Later,
            _ if self.earlier.slot_time() > self.later.slot_time() => Winner::Earlier,
            _ => Winner::Later,
        }
    }

    fn conflict_note(&self, name: &str) -> Option<Note> {
        if matches!(FieldKind::of(name), FieldKind::InGroup(group) if group.main_field() != name) {
            return None;
        }
        let lost = self.earlier_fields.get(name)?;
        let text = format!("Changed on two sides at once. The other {name}: {lost}");
        (self.later_fields.get(name) != Some(lost))
            .then(|| Note::new(self.later.last_change(), &text))
    }

    /// Returns the side whose fires count, with those of the other side added.
    fn join_fires(&self, merged: &Tickler) -> Tickler {
        let is_unchanged = |side: &Tickler| {
            self.base
                .is_some_and(|base| base.due() == side.due() && base.fires == side.fires)
        };
        let due_is_from_earlier =
            self.earlier.due() != self.later.due() && merged.due() == self.earlier.due();
        let has_same_due = self.earlier.due() == self.later.due();
        let (kept, other) = if due_is_from_earlier || (has_same_due && is_unchanged(self.later)) {
            (self.earlier, self.later)
        } else {
            (self.later, self.earlier)
        };
        let mut joined = kept.clone();
        if !is_unchanged(other) {
            joined.merge_fires(other);
        }
        joined
    }

    /// Returns every note of either side, but for those that one side took back.
    fn join_logs(&self, conflicts: Vec<Note>) -> Vec<Note> {
        let was_taken_back = |note: &Note| {
            let is_on_both_sides = self.earlier.log.contains(note) && self.later.log.contains(note);
            self.base.is_some_and(|base| base.log.contains(note)) && !is_on_both_sides
        };
        let mut log = self.later.log.clone();
        let added: BTreeSet<Note> = self
            .earlier
            .log
            .iter()
            .cloned()
            .chain(conflicts)
            .filter(|note| !log.contains(note))
            .collect();
        log.extend(added);
        log.retain(|note| !was_taken_back(note));
        log.sort_by_key(|note| note.at);
        log.split_off(log.len().saturating_sub(MAX_NOTES))
    }
}

/// Whether `a` and `b` have the same value for the field `name`, and for the rest of its group.
fn agree(a: &JsonObject, b: &JsonObject, name: &str) -> bool {
    match FieldKind::of(name) {
        group @ FieldKind::InGroup(_) => a
            .names_with(b)
            .filter(|other| FieldKind::of(other) == group)
            .all(|other| a.get(other) == b.get(other)),
        _ => a.get(name) == b.get(name),
    }
}

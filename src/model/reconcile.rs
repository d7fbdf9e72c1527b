//! What becomes of a record that two sides may have changed since they last agreed. It depends on nothing
//! but its arguments, and not on which side is ours.

use std::collections::BTreeSet;

use super::change::{BOOKKEEPING, FIRE_FIELDS};
use super::tickler::{LONGEST_NOTE, MOST_NOTES, Note, Tickler};
use crate::support::json::Members;
use crate::support::text::shorten;

/// Fields that make sense only together.
const GROUPS: [&[&str]; 4] = [
    &["status", "completedAt", "skipped", "superseded"],
    &["due", "allDay", "dueAsTyped"],
    &["recur", "slot", "seriesId", "calendarUid"],
    &["when", "whenMetAt"],
];
/// What tells one occurrence of an app's series from another.
const OCCURRENCE: [&str; 9] =
    ["id", "status", "due", "recur", "log", "createdAt", "lastFiredAt", "nagFireCount", "escalatedFor"];

fn have_same_fires(a: &Tickler, b: &Tickler) -> bool {
    (a.last_fired_at, a.nag_fire_count, &a.escalated_for)
        == (b.last_fired_at, b.nag_fire_count, &b.escalated_for)
}

/// Whether the two say the same, and have had the same fires.
pub fn agree(a: &Tickler, b: &Tickler) -> bool {
    a == b || (have_same_fires(a, b) && a.content() == b.content())
}

/// By its last change; in a tie done beats pending, and then the text decides.
pub fn is_later(a: &Tickler, b: &Tickler) -> bool {
    let rank = |tickler: &Tickler| (tickler.last_change(), tickler.status);
    rank(a).cmp(&rank(b)).then_with(|| a.content().to_json().cmp(&b.content().to_json())).is_gt()
}

/// The merged fields. `base` is what was last agreed, if anything was.
pub fn reconcile(base: Option<&Tickler>, ours: &Tickler, theirs: &Tickler) -> Members {
    let (earlier, later) = if is_later(theirs, ours) { (ours, theirs) } else { (theirs, ours) };
    let (old, early, mut merged) =
        (base.map(Tickler::fields).unwrap_or_default(), earlier.fields(), later.fields());
    let late = merged.clone();
    let occurrence = (ours.id != theirs.id).then(|| match base {
        Some(base) if base.id == later.id => &early,
        Some(base) if base.id == earlier.id => &late,
        _ if earlier.slot_instant() > later.slot_instant() => &early,
        _ => &late,
    });
    let mut lost = Vec::new();
    for name in early.names_with(&late) {
        let alone = [name];
        let group = GROUPS.iter().copied().find(|group| group.contains(&name)).unwrap_or(&alone);
        let same = |a: &Members, b: &Members| group.iter().all(|name| a.get(name) == b.get(name));
        let is_own = |name: &&str| {
            FIRE_FIELDS.contains(name) || BOOKKEEPING.contains(name) || ["log", "createdAt"].contains(name)
        };
        let winner = match occurrence {
            Some(side) if OCCURRENCE.contains(&group[0]) => side,
            _ if same(&early, &late) || same(&early, &old) => &late,
            _ if same(&late, &old) => &early,
            _ if group[0] == "status" => {
                if later.status < earlier.status {
                    &early
                } else {
                    &late
                }
            }
            _ => {
                let value = early
                    .get(name)
                    .filter(|_| name == group[0] && !is_own(&name) && early.get(name) != late.get(name));
                lost.extend(value.map(|value| format!("{name}: {value}")));
                &late
            }
        };
        merged.put(name, winner.raw(name));
    }
    merged.put("updatedAt", late.raw("updatedAt").or(early.raw("updatedAt")));
    if occurrence.is_none() {
        join_fires(&mut merged, base, earlier, later);
        let text = |value: &String| {
            shorten(&format!("Changed on two sides at once. The other {value}"), LONGEST_NOTE, |_| 1)
                .into_owned()
        };
        let conflicts = lost.iter().map(|value| Note { at: later.last_change(), text: text(value) });
        merged.set("log", &joined_log(base, earlier, later, conflicts));
    }
    merged
}

fn join_fires(merged: &mut Members, base: Option<&Tickler>, earlier: &Tickler, later: &Tickler) {
    let is_unchanged =
        |side: &Tickler| base.is_some_and(|base| base.due == side.due && have_same_fires(base, side));
    let has_earlier_due = earlier.due != later.due && merged.get("due") == earlier.fields().get("due");
    let (kept, other) =
        if has_earlier_due || is_unchanged(later) { (earlier, later) } else { (later, earlier) };
    let mut joined = kept.clone();
    if !is_unchanged(other) {
        joined.catch_up_with(other);
    }
    let fields = joined.fields();
    FIRE_FIELDS.iter().for_each(|name| merged.put(name, fields.raw(name)));
}

/// Every line of either, but for those that one side took back.
fn joined_log(
    base: Option<&Tickler>,
    a: &Tickler,
    b: &Tickler,
    more: impl Iterator<Item = Note>,
) -> Vec<Note> {
    let was_taken_back = |note: &Note| {
        base.is_some_and(|base| base.log.contains(note)) && !(a.log.contains(note) && b.log.contains(note))
    };
    let mut log: Vec<Note> = b.log.clone();
    let added: BTreeSet<Note> =
        a.log.iter().cloned().chain(more).filter(|note| !log.contains(note)).collect();
    log.extend(added);
    log.retain(|note| !was_taken_back(note));
    log.sort_by_key(|note| note.at);
    log.split_off(log.len().saturating_sub(MOST_NOTES))
}

//! A tickler as one occurrence of a series.

use jiff::Timestamp;
use jiff::civil::Time;

use super::tickler::Tickler;
use crate::recur::{Series, Slot};
use crate::support::digest::derived_id;
use crate::time::Stamp;

impl Tickler {
    /// Its series and its slot there, unless it is a one-off.
    pub fn place(&self) -> Option<(&Series, Slot)> {
        Some((self.series.as_deref()?, self.slot?))
    }

    pub fn slot_instant(&self) -> Option<Timestamp> {
        self.place().and_then(|(series, slot)| series.instant_of(slot))
    }

    pub fn is_snoozed(&self) -> bool {
        self.place().is_some_and(|(series, slot)| series.due_of(slot) != Some(self.due))
    }

    pub fn auto_advances(&self) -> bool {
        self.series.as_ref().is_some_and(|series| series.auto_advance)
    }

    /// A pushed series that was sent, and goes no further until someone completes this occurrence.
    pub fn stalls_its_series(&self) -> bool {
        self.is_pending() && self.notify.is_push() && self.series.is_some() && self.is_spent()
    }

    /// Takes `series` in place of the present one. It stays the same series, with the same unknown fields.
    pub fn start_series(&mut self, mut series: Series, slot: Slot) {
        if let Some(old) = self.series.take() {
            series.unknown = old.unknown;
        }
        self.series_id.get_or_insert_with(|| self.id.as_str().into());
        (self.series, self.slot) = (Some(Box::new(series)), Some(slot));
    }

    pub fn end_series(&mut self) {
        if self.series.take().is_some() {
            (self.slot, self.series_id) = (None, None);
        }
    }

    /// Itself as it would be on another slot of its series, with no fires used and no notes.
    pub fn occurrence(&self, slot: Slot) -> Option<Self> {
        let series = self.series.as_ref()?;
        let mut other = Self { slot: Some(slot), log: Vec::new(), escalated_for: None, ..self.clone() };
        other.series_id.get_or_insert_with(|| self.id.as_str().into());
        other.all_day &= series.start.time() == Time::MIN;
        other.postpone(series.due_of(slot)?);
        other.arm();
        Some(other)
    }

    /// The next occurrence, unless it is a one-off or its series has ended.
    pub fn successor(&self, now: Timestamp) -> Option<Self> {
        let (series, slot) = self.place()?;
        let mut next = self.occurrence(series.next_slot(slot, now)?)?;
        next.id = next.id_by_slot().unwrap_or_else(|| id_after(&self.id));
        (next.created_at, next.updated_at, next.imported_at) = (Some(Stamp::of(now)), None, None);
        next.unknown.put("createdAt", None);
        Some(next)
    }

    /// An app moves its one task on by itself, so machines can agree on an id only through the slot.
    pub fn id_by_slot(&self) -> Option<String> {
        let (series, slot) = self.place()?;
        Some(derived_id(&format!("{} on {}", self.calendar_uid.as_ref()?, series.wall_of(slot))))
    }

    /// Whether the two are occurrences of one series.
    pub fn shares_series_with(&self, other: &Self) -> bool {
        let (Some(ours), Some(theirs)) = (&self.series, &other.series) else { return false };
        match (&self.series_id, &other.series_id) {
            _ if self.id == other.id => false,
            (Some(ours), Some(theirs)) => ours == theirs,
            (None, Some(first)) if *first == self.id => true,
            (Some(first), None) if *first == other.id => true,
            // The Node program's occurrences are linked only by being alike.
            _ => {
                let alike =
                    (&self.title, &self.body, &self.notify) == (&other.title, &other.body, &other.notify);
                let same_start = ours.start == theirs.start || !(self.is_pending() && other.is_pending());
                alike && same_start && ours.rule == theirs.rule && self.slot != other.slot
            }
        }
    }

    /// Whether `other` carries on the series that this is an occurrence of.
    pub fn is_continued_by(&self, other: &Self) -> bool {
        let is_later = || !self.is_pending() || self.slot_instant() <= other.slot_instant();
        other.is_pending() && self.shares_series_with(other) && is_later()
    }
}

/// Derived, so that two copies of a store that complete one occurrence make the same successor.
pub fn id_after(id: &str) -> String {
    derived_id(&format!("after {id}"))
}

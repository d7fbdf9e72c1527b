//! The times in which nothing of a tickler is due, sent or run.
//!
//! A pause leaves the schedule alone and only defers the due, so that it can be ended early. The
//! one exception is a frequent series, whose occurrence moves on to the first slot after the pause.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Tickler;
use crate::model::Timing;
use crate::recur::Slot;

/// One pause. It includes its start, and not its end.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Pause {
    pub from: Timestamp,
    /// `None` if the pause lasts until it is resumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
}

impl Pause {
    pub fn covers(self, at: Timestamp) -> bool {
        self.from <= at && !self.is_over(at)
    }

    pub fn is_over(self, at: Timestamp) -> bool {
        self.until.is_some_and(|until| until <= at)
    }

    /// Whether the two pauses share a moment.
    pub fn overlaps(self, other: Self) -> bool {
        !self.is_over(other.from) && !other.is_over(self.from)
    }
}

impl Tickler {
    /// Returns the current pause of a pending tickler, or else its next one.
    pub fn next_pause(&self, now: Timestamp) -> Option<Pause> {
        let coming = self
            .timing
            .pauses
            .iter()
            .copied()
            .filter(|pause| self.is_pending() && !pause.is_over(now));
        coming.min_by_key(|pause| pause.from)
    }

    /// Returns the pause that keeps a pending tickler from coming due at its own time.
    pub fn holding_pause(&self, now: Timestamp) -> Option<Pause> {
        let own_time = self
            .timing
            .schedule
            .due()
            .instant()
            .map_or(now, |due| due.max(now));
        self.timing.pause_at(own_time).filter(|_| self.is_pending())
    }

    /// Adds a pause. It replaces each pause that it overlaps, from now on.
    pub fn pause(&mut self, pause: Pause, now: Timestamp) {
        self.end_pauses(|other| other.overlaps(pause), now);
        self.timing.forget_old_pauses(now);
        self.timing.pauses.push(pause);
        self.timing.pauses.sort_by_key(|pause| pause.from);
        self.skip_paused_slots();
    }

    /// Ends the pauses that `is_ended` picks: one that has begun ends now, and a later one is
    /// dropped. A series gets back the slots that were skipped for them, from now on.
    pub fn end_pauses(&mut self, is_ended: impl Fn(Pause) -> bool, now: Timestamp) {
        let ended: Vec<Pause> = self
            .timing
            .pauses
            .extract_if(.., |pause| !pause.is_over(now) && is_ended(*pause))
            .collect();
        for pause in ended.into_iter().rev() {
            if pause.from < now {
                self.timing.pauses.push(Pause {
                    until: Some(now),
                    ..pause
                });
            }
            self.return_to_skipped_slot(pause, now);
        }
        self.timing.pauses.sort_by_key(|pause| pause.from);
        self.skip_paused_slots();
    }

    /// Moves on from a slot that the end of a pause has given back, if an occurrence among `all`
    /// was finished early on it or after it.
    pub fn pass_finished_slots(&mut self, all: &[Self]) {
        let finished = all.iter().filter(|other| {
            !other.is_pending()
                && self.shares_series_with(other)
                && other.series().map(|series| &series.rule)
                    == self.series().map(|series| &series.rule)
        });
        let last = finished
            .filter_map(Self::slot_time)
            .max()
            .filter(|&last| Some(last) >= self.slot_time());
        if let Some(slot) = last.and_then(|last| self.timing.slot_after(last)) {
            self.move_to_slot(slot);
        }
    }

    /// Moves the occurrence of a frequent series to the first slot that is in no pause with an end.
    /// If the series has no such slot, the occurrence stays, and comes due when the pause ends.
    pub fn skip_paused_slots(&mut self) {
        if let Some(slot) = self
            .occurrence()
            .and_then(|occurrence| self.timing.unpaused_slot(occurrence.slot()))
        {
            self.move_to_slot(slot);
        }
    }

    /// Moves an occurrence back to a slot that was skipped for `pause`, if it is on the first slot
    /// after that pause.
    fn return_to_skipped_slot(&mut self, pause: Pause, now: Timestamp) {
        let (Some(occurrence), Some(until)) = (self.occurrence(), pause.until) else {
            return;
        };
        let series = occurrence.series();
        let first_from = |at: Timestamp| series.slots_from(at).next();
        let was_moved = series.is_frequent()
            && !self.timing.is_snoozed()
            && first_from(until).and_then(|slot| self.timing.unpaused_slot(slot))
                == Some(occurrence.slot());
        if let Some(slot) = first_from(pause.from.max(now)).filter(|_| was_moved) {
            self.move_to_slot(slot);
        }
    }

    /// Moves the occurrence to `slot`, keeping its id and its notes.
    fn move_to_slot(&mut self, slot: Slot) {
        if self
            .occurrence()
            .is_some_and(|occurrence| occurrence.slot() != slot)
            && let Some(moved) = self.on_slot(slot)
        {
            let log = std::mem::take(&mut self.progress.log);
            *self = moved;
            self.progress.log = log;
        }
    }
}

impl Timing {
    pub fn is_paused(&self, at: Timestamp) -> bool {
        self.pause_at(at).is_some()
    }

    /// Whether a pause holds the tickler back at its due, or at `now` if that has passed.
    pub fn is_paused_when_due(&self, now: Timestamp) -> bool {
        self.is_paused(self.due().instant().unwrap_or(Timestamp::MAX).max(now))
    }

    pub fn pause_at(&self, at: Timestamp) -> Option<Pause> {
        self.pauses.iter().copied().find(|pause| pause.covers(at))
    }

    /// Returns the first moment from `at` on that is in no pause, or `None` if a pause with no end
    /// comes first.
    pub fn after_pauses(&self, mut at: Timestamp) -> Option<Timestamp> {
        while let Some(pause) = self.pause_at(at) {
            at = pause.until?;
        }
        Some(at)
    }

    /// Drops the pauses that no longer have any effect.
    pub(super) fn forget_old_pauses(&mut self, now: Timestamp) {
        let earliest = self
            .schedule
            .due()
            .instant()
            .map_or(now, |due| due.min(now));
        self.pauses.retain(|pause| !pause.is_over(earliest));
    }

    /// Returns `slot`, or the first one after the pause that it is skipped for. Returns `None` if
    /// the series ends within that pause.
    pub(super) fn unpaused_slot(&self, mut slot: Slot) -> Option<Slot> {
        let series = self.series()?;
        while let Some(until) = self
            .pause_at(series.instant_of(slot)?)
            .and_then(|pause| pause.until)
            && series.is_frequent()
        {
            slot = series.slots_from(until).next()?;
        }
        Some(slot)
    }
}

//! How the occurrences of a series follow one another, and how they are known to belong together.

use jiff::Timestamp;

use super::{Occurrence, Outcome, Schedule, Tickler, TicklerId};
use crate::model::{AssignmentKey, Progress, Timing};
use crate::recur::{OnMiss, Series, Slot};
use crate::time::just_before;
use crate::util::digest::hash;

/// No more slots than this are counted as passed.
pub const MAX_SLOTS_COUNTED: usize = 100_000;

impl Tickler {
    /// Returns the key that a one-off's runs share, or those of a whole series.
    pub fn assignment(&self) -> AssignmentKey {
        hash(self.series_or_own_id()).into()
    }

    /// Returns the id that the tickler shares with the other occurrences of its series.
    pub fn series_id(&self) -> Option<&TicklerId> {
        Some(&self.occurrence()?.series_id)
    }

    /// Returns the id of the tickler's series. A one-off counts as a series of its own.
    pub fn series_or_own_id(&self) -> &TicklerId {
        self.series_id().unwrap_or(&self.id)
    }

    /// Makes the tickler the occurrence of `series` on `slot`, due at `due`. If it had a series,
    /// that one's id and unknown fields are kept.
    pub fn start_series(&mut self, mut series: Series, slot: Slot, due: Timestamp) {
        if let Some(old) = self.series() {
            series.unknown = old.unknown.clone();
        }
        let mut occurrence = Occurrence::new(self.series_or_own_id().clone(), series, slot, due);
        occurrence.all_day = self.timing.schedule.all_day();
        self.timing
            .snoozes
            .take_if(|snoozes| snoozes.first_due != occurrence.scheduled_time());
        self.timing.schedule = Schedule::Series(Box::new(occurrence));
    }

    /// Returns the tickler as it would be on another slot of its series: pending, with no fires and
    /// no notes.
    pub fn on_slot(&self, slot: Slot) -> Option<Self> {
        let occurrence = self.occurrence()?;
        let series = occurrence.series();
        let mut other = Self {
            progress: Progress::default(),
            ..self.clone()
        };
        other.timing.snoozes = None;
        other.timing.is_due_counted = false;
        other.start_series(series.clone(), slot, series.scheduled_time(slot)?);
        other
            .timing
            .schedule
            .set_all_day(occurrence.is_in_all_day_series(), &series.rule.zone);
        Some(other)
    }

    /// Returns the next occurrence after a completion at `completed_at`, unless the tickler is a
    /// one-off or its series has ended.
    pub fn successor(&self, completed_at: Timestamp) -> Option<Self> {
        let occurrence = self.occurrence()?;
        let series = occurrence.series();
        let counted_from = match self.progress.state.outcome() {
            // A skip is not a completion, so a series that counts from one must still move past
            // this slot.
            Some(Outcome::Skipped) if series.rule.after_done => {
                completed_at.max(occurrence.slot_time()?)
            }
            _ if series.rule.after_done => completed_at,
            // The slots after a missed one have their own time to expire in.
            Some(Outcome::Missed) => occurrence.slot_time()?,
            _ if self.timing.is_owed() => occurrence.slot_time()?,
            _ => completed_at,
        };
        self.successor_on(self.timing.slot_after(counted_from)?, completed_at)
    }

    /// Returns the occurrence on `slot` that follows this one, which was finished at
    /// `completed_at`.
    pub(super) fn successor_on(&self, slot: Slot, completed_at: Timestamp) -> Option<Self> {
        let mut next = self.on_slot(slot)?;
        next.timing.forget_old_pauses(completed_at);
        next.id = next.id_from_slot().unwrap_or_else(|| self.id.successor());
        next.provenance.created_at = Some(completed_at);
        next.provenance.updated_at = None;
        next.provenance.edited_at = None;
        next.provenance.imported_at = None;
        Some(next)
    }

    /// Iterates over the occurrences that follow this one if it is completed at `completed_at`, and
    /// each later one on time. They have this one's id.
    pub fn later_occurrences(&self, completed_at: Timestamp) -> impl Iterator<Item = Self> {
        let since = if self.timing.is_owed()
            && self
                .series()
                .is_some_and(|series| series.on_miss == OnMiss::CatchUp)
        {
            Timestamp::MIN
        } else {
            completed_at
        };
        self.occurrence()
            .into_iter()
            .flat_map(move |occurrence| {
                let series = occurrence.series();
                let skips_pauses = !self.timing.pauses.is_empty() && series.is_frequent();
                let is_skipped = move |slot: Slot| {
                    skips_pauses
                        && series
                            .instant_of(slot)
                            .and_then(|at| self.timing.pause_at(at))
                            .is_some_and(|pause| pause.until.is_some())
                };
                series
                    .slots_following(occurrence.slot(), since)
                    .filter(move |&slot| !is_skipped(slot))
                    .map_while(|slot| self.on_slot(slot))
            })
            .map(|mut later| {
                later.provenance.is_projected = true;
                later
            })
    }

    /// Like [`Self::later_occurrences`], for those that are due from `start` on if this one is
    /// dealt with at `now` or on time.
    pub fn occurrences_from(&self, start: Timestamp, now: Timestamp) -> impl Iterator<Item = Self> {
        let completed_at = self.due().instant().map_or(now, |due| due.max(now));
        // Fixed slots do not depend on those before them, which need not be computed.
        let since = if self.series().is_some_and(|series| series.rule.after_done) {
            completed_at
        } else {
            completed_at.max(just_before(start))
        };
        self.later_occurrences(since)
            .take(MAX_SLOTS_COUNTED)
            .skip_while(move |later| later.due() < start)
    }

    /// Returns the id of an occurrence of a series that an app made. The app moves its one task on
    /// by itself, so the slot is all that two machines can derive the same id from.
    pub fn id_from_slot(&self) -> Option<TicklerId> {
        let uid = self.provenance.calendar_uid.as_ref()?;
        let occurrence = self.occurrence()?;
        let wall = occurrence.series().wall_of(occurrence.slot());
        Some(TicklerId::derived(&format!("{uid} on {wall}")))
    }

    /// Whether the two are different occurrences of one series.
    pub fn shares_series_with(&self, other: &Self) -> bool {
        self.series_id().is_some() && self.series_id() == other.series_id() && self.id != other.id
    }

    /// Whether `other` is the pending occurrence that carries on this tickler's series.
    pub fn is_continued_by(&self, other: &Self) -> bool {
        other.is_pending()
            && self.shares_series_with(other)
            && (!self.is_pending() || self.slot_time() <= other.slot_time())
    }
}

impl Timing {
    /// Returns the instant of the slot if a lead makes the tickler come due before it.
    pub fn slot_time_after_lead(&self) -> Option<Timestamp> {
        self.series()?.rule.lead.as_ref()?;
        self.slot_time()
    }

    /// Whether the tickler is an occurrence that was moved from its scheduled time.
    pub fn is_snoozed(&self) -> bool {
        self.occurrence()
            .is_some_and(|occurrence| occurrence.snoozed_until().is_some())
    }

    /// Whether the tickler's series goes on without being completed.
    pub fn auto_advances(&self) -> bool {
        self.series()
            .is_some_and(|series| series.on_miss == OnMiss::AutoAdvance)
    }

    /// Iterates over the times of the series' later slots up to `end`, except for those in a pause.
    pub fn slots_passed_by(&self, end: Timestamp) -> impl Iterator<Item = Timestamp> {
        let fixed = self
            .series()
            .filter(|series| !series.rule.after_done)
            .zip(self.slot_time());
        fixed.into_iter().flat_map(move |(series, slot_time)| {
            let skips_pauses = !self.pauses.is_empty() && series.is_frequent();
            series
                .slots_after(slot_time)
                .take(MAX_SLOTS_COUNTED)
                .map_while(|slot| series.instant_of(slot))
                .take_while(move |&at| at <= end)
                .filter(move |&at| !(skips_pauses && self.is_paused(at)))
        })
    }

    pub fn count_slots_passed_by(&self, end: Timestamp) -> u32 {
        self.slots_passed_by(end).count() as u32
    }

    /// Makes the tickler a one-off with the same due.
    pub fn end_series(&mut self) {
        if let Schedule::Series(occurrence) = &self.schedule {
            self.schedule = Schedule::once(occurrence.due().into(), occurrence.all_day);
        }
    }

    /// Returns the first slot after `counted_from` that no pause skips.
    pub(super) fn slot_after(&self, counted_from: Timestamp) -> Option<Slot> {
        let occurrence = self.occurrence()?;
        self.unpaused_slot(
            occurrence
                .series()
                .next_slot(occurrence.slot(), counted_from)?,
        )
    }

    /// Whether each occurrence of the tickler's series is owed, and so stays until it is dealt
    /// with.
    pub fn is_owed(&self) -> bool {
        self.series().is_some_and(|series| match series.on_miss {
            OnMiss::CatchUp => true,
            OnMiss::PassOver => series.rule.after_done,
            OnMiss::AutoAdvance => false,
        })
    }
}

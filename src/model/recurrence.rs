//! How the occurrences of a series follow one another, and how they are known to belong together.

use jiff::Timestamp;

use super::TicklerId;
use super::firing::Fires;
use super::schedule::{Occurrence, Schedule};
use super::state::{Outcome, State};
use super::tickler::Tickler;
use crate::recur::{Series, Slot};
use crate::time::just_before;

/// No more slots than this are counted as passed.
pub const MAX_SLOTS_COUNTED: usize = 100_000;

impl Tickler {
    /// Returns the id that the tickler shares with the other occurrences of its series.
    pub fn series_id(&self) -> Option<&TicklerId> {
        Some(&self.occurrence()?.series_id)
    }

    /// Returns the instant of the tickler's slot, unless it is a one-off.
    pub fn slot_time(&self) -> Option<Timestamp> {
        self.occurrence()?.slot_time()
    }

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
        self.series().is_some_and(|series| series.auto_advance)
    }

    /// Whether the tickler's message still calls for an answer: it is pending, or was finished by
    /// nothing but that message.
    pub fn awaits_answer(&self) -> bool {
        matches!(self.state.outcome(), None | Some(Outcome::Unanswered))
    }

    /// Whether a person may still say what became of the tickler. That includes one that was
    /// missed, since they may have answered in time while this computer was off.
    pub fn can_be_answered(&self) -> bool {
        self.awaits_answer() || self.state.outcome() == Some(Outcome::Missed)
    }

    /// Iterates over the times of the series' later slots up to `end`, but for those in a pause.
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

    /// Counts what [`Self::slots_passed_by`] gives.
    pub fn count_slots_passed_by(&self, end: Timestamp) -> u32 {
        self.slots_passed_by(end).count() as u32
    }

    /// Makes the tickler the occurrence of `series` on `slot`, due at `due`. If it had a series,
    /// that one's id and unknown fields are kept.
    pub fn start_series(&mut self, mut series: Series, slot: Slot, due: Timestamp) {
        if let Some(old) = self.series() {
            series.unknown = old.unknown.clone();
        }
        let mut occurrence = Occurrence::new(
            self.series_id().unwrap_or(&self.id).clone(),
            series,
            slot,
            due,
        );
        occurrence.all_day = self.schedule.all_day();
        self.snoozes
            .take_if(|snoozes| snoozes.first_due != occurrence.scheduled_time());
        self.schedule = Schedule::Series(Box::new(occurrence));
    }

    /// Makes the tickler a one-off with the same due.
    pub fn end_series(&mut self) {
        if let Schedule::Series(occurrence) = &self.schedule {
            self.schedule = Schedule::once(occurrence.due().into(), occurrence.all_day);
        }
    }

    /// Returns the tickler as it would be on another slot of its series: pending, with no fires and
    /// no notes.
    pub fn on_slot(&self, slot: Slot) -> Option<Self> {
        let occurrence = self.occurrence()?;
        let series = occurrence.series();
        let mut other = Self {
            state: State::Pending,
            fires: Fires::default(),
            log: Vec::new(),
            snoozes: None,
            is_due_counted: false,
            passed_slots: 0,
            unanswered_before: 0,
            ..self.clone()
        };
        other.start_series(series.clone(), slot, series.scheduled_time(slot)?);
        other
            .schedule
            .set_all_day(occurrence.is_in_all_day_series(), &series.rule.zone);
        Some(other)
    }

    /// Returns the next occurrence after a completion at `completed_at`, unless the tickler is a
    /// one-off or its series has ended.
    pub fn successor(&self, completed_at: Timestamp) -> Option<Self> {
        let occurrence = self.occurrence()?;
        let series = occurrence.series();
        let counted_from = match self.state.outcome() {
            // A skip is no completion, so a series that counts from one must still move past this
            // slot.
            Some(Outcome::Skipped) if series.rule.after_done => {
                completed_at.max(occurrence.slot_time()?)
            }
            _ if series.rule.after_done => completed_at,
            // The slots after a missed one have their own time to expire in.
            Some(Outcome::Missed) => occurrence.slot_time()?,
            _ if self.is_owed() => occurrence.slot_time()?,
            _ => completed_at,
        };
        self.successor_on(self.slot_after(counted_from)?, completed_at)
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

    /// Returns the occurrence on `slot` that follows this one, which was finished at
    /// `completed_at`.
    pub(super) fn successor_on(&self, slot: Slot, completed_at: Timestamp) -> Option<Self> {
        let mut next = self.on_slot(slot)?;
        next.forget_old_pauses(completed_at);
        next.id = next.id_from_slot().unwrap_or_else(|| self.id.successor());
        next.created_at = Some(completed_at);
        next.bookkeeping.updated_at = None;
        next.bookkeeping.edited_at = None;
        next.bookkeeping.imported_at = None;
        Some(next)
    }

    /// Iterates over the occurrences that follow this one if it is completed at `completed_at`, and
    /// each later one on time. They have this one's id.
    pub fn later_occurrences(&self, completed_at: Timestamp) -> impl Iterator<Item = Self> {
        let since = if self.is_owed() && self.series().is_some_and(|series| series.catch_up) {
            Timestamp::MIN
        } else {
            completed_at
        };
        self.occurrence()
            .into_iter()
            .flat_map(move |occurrence| {
                let series = occurrence.series();
                let skips_pauses = !self.pauses.is_empty() && series.is_frequent();
                let is_skipped = move |slot: Slot| {
                    skips_pauses
                        && series
                            .instant_of(slot)
                            .and_then(|at| self.pause_at(at))
                            .is_some_and(|pause| pause.until.is_some())
                };
                series
                    .slots_following(occurrence.slot(), since)
                    .filter(move |&slot| !is_skipped(slot))
                    .map_while(|slot| self.on_slot(slot))
            })
            .map(|mut later| {
                later.bookkeeping.is_projected = true;
                later
            })
    }

    /// Like [`Self::later_occurrences`], for those that are due from `start` on if this one is
    /// dealt with at `now` or on time.
    pub fn occurrences_from(&self, start: Timestamp, now: Timestamp) -> impl Iterator<Item = Self> {
        let completed_at = self.due().instant().map_or(now, |due| due.max(now));
        // Fixed slots do not depend on those before them, which need not be worked out.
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
        let uid = self.calendar_uid.as_ref()?;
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

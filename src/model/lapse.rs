//! When an occurrence or a one-off ends by itself: it expires, or its series goes on without it.

use jiff::Timestamp;

use super::{Outcome, Tickler};
use crate::model::{Delivery, Provenance, State};
use crate::recur::Slot;
use crate::time::{Clock, just_before};

/// After downtime, this many occurrences of a series each get a record. The last of them counts the
/// rest.
const MAX_RECORDED_IN_A_ROW: usize = 31;

/// The end that a pending tickler comes to if nobody deals with it.
#[derive(Clone, Copy)]
pub struct Lapse {
    pub at: Timestamp,
    outcome: Outcome,
    /// Whether the tickler's own expiry ends it, and not the next slot.
    is_expiry: bool,
}

impl Tickler {
    /// Whether time alone finished the tickler. That is derived data, and never counts as an edit.
    pub fn has_lapsed(&self) -> bool {
        matches!(
            self.progress.state.outcome(),
            Some(Outcome::Missed | Outcome::Unanswered)
        )
    }

    /// Whether this occurrence lapsed but still counts as overdue. Next month's rent does not replace
    /// this month's, as tomorrow's pill replaces today's.
    pub fn is_still_open(&self) -> bool {
        self.has_lapsed()
            && self.timing.expires.is_none()
            && !self.timing.auto_advances()
            && self.series().is_some_and(|series| !series.is_frequent())
    }

    /// Whether the tickler still needs an answer: it is pending, or [still open](Self::is_still_open).
    pub fn is_outstanding(&self) -> bool {
        self.is_pending() || self.is_still_open()
    }

    /// Returns when somebody last created, changed or finished the tickler.
    pub fn last_edit(&self) -> Timestamp {
        let Provenance {
            created_at,
            updated_at,
            edited_at,
            ..
        } = self.provenance;
        if self.has_lapsed() && updated_at <= self.progress.state.finished_at() {
            return edited_at.or(created_at).unwrap_or(Timestamp::MIN);
        }
        self.last_change()
    }

    /// Whether somebody has changed the tickler since it was created.
    pub fn is_edited(&self) -> bool {
        Some(self.last_edit()) > self.provenance.created_at
    }

    /// Returns the tickler as it would be if it had not lapsed.
    pub fn before_lapse(&self) -> Self {
        let mut pending = self.clone();
        if self.has_lapsed() {
            pending.provenance.updated_at = self.is_edited().then(|| self.last_edit());
            pending.provenance.edited_at = None;
            pending.progress.state = State::Pending;
            pending.progress.passed_slots = 0;
            pending.progress.fires.is_miss_reported = false;
        }
        pending
    }

    /// Whether the tickler lapsed at another time than it would by this clock. A floating series does
    /// that on a machine in another zone.
    pub fn has_lapsed_by_another_clock(&self, clock: &Clock) -> bool {
        let mut pending = self.before_lapse();
        pending.provenance.updated_at = self.provenance.edited_at;
        let has_advanced = pending.timing.auto_advances() && pending.has_had_last_fire();
        self.has_lapsed()
            && !has_advanced
            && pending
                .lapse(clock)
                .is_none_or(|lapse| lapse.at != self.finished_at() || lapse.at > clock.now)
    }

    /// Whether this occurrence exists only because `earlier` lapsed, and nobody has answered it or
    /// changed when or where it rings.
    pub fn follows_lapse_of(&self, earlier: &Self) -> bool {
        let as_derived = || earlier.successor_on(self.occurrence()?.slot(), earlier.finished_at());
        earlier.has_lapsed()
            && self.progress.can_be_answered()
            && self.slot_time() > earlier.slot_time()
            && as_derived().is_some_and(|derived| {
                derived.timing == self.timing && derived.delivery == self.delivery
            })
    }

    /// Returns when a pending tickler expires, if it ever does. The time counts from when a person
    /// could first have heard of the tickler.
    pub fn expiry(&self, clock: &Clock) -> Option<Timestamp> {
        let expires = self.timing.expires.as_ref().filter(|_| self.is_pending())?;
        self.timing.after_pauses(self.due().instant()?)?;
        expires.after(self.first_send_time(clock)?, self.timing.zone(clock))
    }

    /// Returns how the tickler ends by itself. The next slot is looked for only once the tickler is
    /// due, since it cannot come before.
    pub fn lapse(&self, clock: &Clock) -> Option<Lapse> {
        let expiry = self.expiry(clock).map(|at| Lapse {
            at,
            outcome: Outcome::Missed,
            is_expiry: true,
        });
        let has_rung = self.progress.fires.last_at.is_some()
            || self.progress.fires.nag_count > 0
            || self.timing.snoozes.is_some();
        let next_slot = self.displacing_time(clock).map(|at| Lapse {
            at,
            outcome: if has_rung {
                Outcome::Unanswered
            } else {
                Outcome::Missed
            },
            is_expiry: false,
        });
        [expiry, next_slot]
            .into_iter()
            .flatten()
            .min_by_key(|lapse| lapse.at)
    }

    /// Whether the tickler gives way to the next slot of its series. An agent's occurrence that is
    /// still in every check does not.
    pub fn keeps_time(&self) -> bool {
        let has_fixed_slots = self.series().is_some_and(|series| !series.rule.after_done);
        self.is_pending()
            && has_fixed_slots
            && !self.timing.is_owed()
            && match self.delivery {
                Delivery::Push { .. } => true,
                Delivery::Agent { .. } => self.is_exhausted(),
                Delivery::Run { .. } => false,
            }
    }

    /// Returns the slot after all that has happened to the occurrence. Those that it was snoozed
    /// past, or made after, do not displace it.
    fn displacing_slot(&self) -> Option<Slot> {
        let since = [
            self.due().instant(),
            self.slot_time(),
            self.progress.fires.last_at,
            self.provenance.created_at,
        ]
        .into_iter()
        .flatten()
        .fold(self.last_change(), Timestamp::max);
        self.timing
            .unpaused_slot(self.series()?.slots_after(since).next()?)
    }

    fn displacing_time(&self, clock: &Clock) -> Option<Timestamp> {
        if !self.keeps_time() || self.due() > clock.now {
            return None;
        }
        self.timing
            .after_pauses(self.series()?.scheduled_time(self.displacing_slot()?)?)
    }

    /// Finishes a tickler that has lapsed, and returns the occurrences that follow it: those that
    /// have lapsed too, and then the pending one.
    pub(super) fn keep_time(&mut self, clock: &Clock) -> Vec<Self> {
        let mut later: Vec<Self> = Vec::new();
        loop {
            let is_last_recorded = later.len() + 1 == MAX_RECORDED_IN_A_ROW;
            let last = later.last_mut().unwrap_or(self);
            let Some(lapse) = last.lapse(clock).filter(|lapse| lapse.at <= clock.now) else {
                return later;
            };
            let slot = if lapse.is_expiry {
                last.slot_time().and_then(|at| last.timing.slot_after(at))
            } else {
                last.displacing_slot()
            };
            let slot = slot.map(|slot| {
                if is_last_recorded {
                    last.latest_slot_from(slot, clock)
                } else {
                    slot
                }
            });
            let next_time = slot.and_then(|slot| last.series()?.instant_of(slot));
            last.progress.passed_slots =
                next_time.map_or(0, |at| last.timing.count_slots_passed_by(just_before(at)));
            last.finish(lapse.outcome, lapse.at);
            last.provenance
                .mark_updated(lapse.at, last.provenance.updated_at);
            let Some(mut next) = slot.and_then(|slot| last.successor_on(slot, lapse.at)) else {
                return later;
            };
            next.progress.unanswered_before = last
                .progress
                .unanswered_before
                .saturating_add(last.progress.passed_slots)
                .saturating_add(1);
            later.push(next);
        }
    }

    /// Returns the last slot from `first` on whose time has come, or `first` if that is still to
    /// come.
    fn latest_slot_from(&self, first: Slot, clock: &Clock) -> Slot {
        let latest = || {
            let series = self.series().filter(|series| !series.rule.after_done)?;
            let has_come = |&slot: &Slot| {
                series
                    .scheduled_time(slot)
                    .is_some_and(|at| at <= clock.now)
            };
            series
                .slots_after(series.instant_of(first)?)
                .take_while(has_come)
                .last()
                .and_then(|slot| self.timing.unpaused_slot(slot))
        };
        latest().unwrap_or(first)
    }
}

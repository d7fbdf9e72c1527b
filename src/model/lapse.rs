//! When an occurrence or a one-off ends by itself: it expires, or its series goes on without it.

use jiff::Timestamp;

use super::{Channel, Outcome, Tickler};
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
    /// Returns when a pending tickler expires, if it ever does. The time counts from when a person
    /// could first have heard of the tickler.
    pub fn expiry(&self, clock: &Clock) -> Option<Timestamp> {
        let expires = self.expires.as_ref().filter(|_| self.is_pending())?;
        self.after_pauses(self.due().instant()?)?;
        expires.after(self.first_send_time(clock)?, self.zone(clock))
    }

    /// Returns how the tickler ends by itself. The next slot is looked for only once the tickler is
    /// due, since it cannot come before.
    pub fn lapse(&self, clock: &Clock) -> Option<Lapse> {
        let expiry = self.expiry(clock).map(|at| Lapse {
            at,
            outcome: Outcome::Missed,
            is_expiry: true,
        });
        let has_rung =
            self.fires.last_at.is_some() || self.fires.nag_count > 0 || self.snoozes.is_some();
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

    /// Whether each occurrence of the tickler's series is owed, and so stays until it is dealt
    /// with.
    pub fn is_owed(&self) -> bool {
        self.series().is_some_and(|series| {
            (series.catch_up || series.rule.after_done) && !series.auto_advance
        })
    }

    /// Whether the tickler gives way to the next slot of its series. An agent's occurrence that is
    /// still in every check does not.
    pub fn keeps_time(&self) -> bool {
        let has_fixed_slots = self.series().is_some_and(|series| !series.rule.after_done);
        self.is_pending()
            && has_fixed_slots
            && !self.is_owed()
            && match self.channel {
                Channel::Push(_) | Channel::Command(_) => true,
                Channel::Agent => self.is_exhausted(),
                Channel::Run(_) => false,
            }
    }

    /// Whether the tickler was missed, and no check has said so.
    pub fn is_unreported_miss(&self) -> bool {
        self.state.outcome() == Some(Outcome::Missed) && !self.fires.is_miss_reported
    }

    /// Returns the slot after all that has happened to the occurrence. Those that it was snoozed
    /// past, or made after, do not displace it.
    fn displacing_slot(&self) -> Option<Slot> {
        let since = [
            self.due().instant(),
            self.slot_time(),
            self.fires.last_at,
            self.created_at,
        ]
        .into_iter()
        .flatten()
        .fold(self.last_change(), Timestamp::max);
        self.unpaused_slot(self.series()?.slots_after(since).next()?)
    }

    fn displacing_time(&self, clock: &Clock) -> Option<Timestamp> {
        if !self.keeps_time() || self.due() > clock.now {
            return None;
        }
        self.after_pauses(self.series()?.scheduled_time(self.displacing_slot()?)?)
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
                last.slot_time().and_then(|at| last.slot_after(at))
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
            last.passed_slots =
                next_time.map_or(0, |at| last.count_slots_passed_by(just_before(at)));
            last.finish(lapse.outcome, lapse.at);
            last.mark_updated(lapse.at, last.bookkeeping.updated_at);
            let Some(mut next) = slot.and_then(|slot| last.successor_on(slot, lapse.at)) else {
                return later;
            };
            next.unanswered_before = last
                .unanswered_before
                .saturating_add(last.passed_slots)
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
                .and_then(|slot| self.unpaused_slot(slot))
        };
        latest().unwrap_or(first)
    }
}

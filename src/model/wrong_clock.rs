//! Undoes what happened to ticklers while the clock was ahead.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::{Fires, Outcome, State, Tickler, TicklerId};
use crate::recur::Slot;
use crate::time::{Clock, saturating_add};

/// What was recorded further ahead than this was recorded by a wrong clock.
const A_DAY: SignedDuration = SignedDuration::from_hours(24);

/// A lapse has the time at which it was due to happen, so it is never ahead by more than the clocks
/// of two machines differ.
const MAX_LAPSE_AHEAD: SignedDuration = SignedDuration::from_mins(10);

impl Tickler {
    fn has_lapsed_in_the_future(&self, clock: &Clock) -> bool {
        !self.is_pending()
            && self.progress.can_be_answered()
            && clock.since(self.finished_at()) < -MAX_LAPSE_AHEAD
    }

    fn has_fired_in_the_future(&self, clock: &Clock) -> bool {
        let was_escalated_early = self.progress.fires.escalated_for.is_some()
            && self.due() > saturating_add(clock.now, MAX_LAPSE_AHEAD)
            && self.progress.fires.escalated_for == Some(self.arrival());
        // The agent has been shown such a tickler again and again, and it really is due.
        let was_nagged_enough = self.channel().is_agent()
            && self.is_exhausted()
            && self.progress.fires.nag_count > 1
            && self.is_overdue(clock.now);
        // A run is never started twice.
        !self.channel().is_run()
            && !was_nagged_enough
            && (was_escalated_early
                || self
                    .progress
                    .fires
                    .last_at
                    .is_some_and(|at| clock.since(at) < -A_DAY))
    }

    fn was_made_in_the_future(&self, clock: &Clock) -> bool {
        self.provenance
            .created_at
            .is_some_and(|created| clock.since(created) < -A_DAY)
    }

    fn arm_again(&mut self, clock: &Clock) {
        if self.progress.fires.last_at > Some(clock.now) || self.due() > clock.now {
            self.progress.fires = Fires::default();
        }
        if !self.is_pending() {
            self.progress.state = State::Pending;
            self.progress.passed_slots = 0;
            // A series counts its next slot from the last change, which must not lie in the future.
            if self.series().is_some() {
                self.provenance.updated_at = self.provenance.edited_at.take();
            }
        }
    }
}

/// Re-arms every tickler that was sent, missed or exhausted in the future, and returns their
/// indices. In a series, the earliest such occurrence is re-armed and supersedes the later ones.
pub fn arm_again(ticklers: &mut [Tickler], clock: &Clock) -> Vec<usize> {
    let mut armed = Vec::new();
    let mut series: HashMap<TicklerId, Vec<usize>> = HashMap::new();
    for (index, tickler) in ticklers.iter().enumerate() {
        if tickler.is_pending() && tickler.has_fired_in_the_future(clock) {
            armed.push(index);
        } else if tickler.has_lapsed_in_the_future(clock) {
            match tickler.series_id() {
                Some(id) => _ = series.insert(id.clone(), Vec::new()),
                None => armed.push(index),
            }
        }
    }
    if !series.is_empty() {
        for (index, tickler) in ticklers
            .iter()
            .enumerate()
            .filter(|(_, tickler)| tickler.progress.state.outcome() != Some(Outcome::Superseded))
        {
            if let Some(occurrences) = tickler.series_id().and_then(|id| series.get_mut(id)) {
                occurrences.push(index);
            }
        }
    }
    for occurrences in series.into_values() {
        armed.extend(rewind(ticklers, occurrences, clock));
    }
    armed.retain(|&index| ticklers[index].progress.state.outcome() != Some(Outcome::Superseded));
    for &index in &armed {
        ticklers[index].arm_again(clock);
    }
    armed.sort_unstable();
    armed
}

/// Finds the earliest of the occurrences that lapsed in the future on the way to the pending one,
/// and finishes those after it. A series that was ended or answered since is left alone.
fn rewind(ticklers: &mut [Tickler], mut occurrences: Vec<usize>, clock: &Clock) -> Option<usize> {
    occurrences.sort_by_key(|&index| ticklers[index].slot_time());
    let (&last, earlier) = occurrences.split_last()?;
    let has_ended = !ticklers[last].is_pending()
        && ticklers[last]
            .slot_time()
            .and_then(|at| ticklers[last].timing.slot_after(at))
            .is_none();
    let was_used_up = has_ended && ticklers[last].has_lapsed_in_the_future(clock);
    if !ticklers[last].is_pending() && !was_used_up {
        return None;
    }
    let count = earlier
        .iter()
        .rev()
        .take_while(|&&index| ticklers[index].has_lapsed_in_the_future(clock))
        .count();
    let (&first, later) = occurrences[earlier.len() - count..].split_first()?;
    for &index in later {
        ticklers[index].finish(Outcome::Superseded, clock.now);
    }
    Some(first).filter(|&first| !ticklers[first].is_pending())
}

/// Reschedules a successor that was created while the clock was far ahead, and would otherwise stay
/// silent until then. It moves to the slot after the last one created with a correct clock.
pub fn reschedule(tickler: &Tickler, all: &[Tickler], clock: &Clock) -> Option<Tickler> {
    let series = tickler.series()?;
    let is_successor = tickler
        .series_id()
        .is_some_and(|first_id| *first_id != tickler.id);
    if !tickler.is_pending()
        || !is_successor
        || !tickler.was_made_in_the_future(clock)
        || tickler.timing.is_snoozed()
    {
        return None;
    }
    let last_valid_slot: Timestamp = all
        .iter()
        .filter(|other| tickler.shares_series_with(other) && !other.was_made_in_the_future(clock))
        .filter_map(Tickler::slot_time)
        .max()
        .unwrap_or(saturating_add(clock.now, -A_DAY));
    let slot = series.next_slot(Slot::Instant(last_valid_slot), last_valid_slot)?;
    if series.instant_of(slot) >= tickler.slot_time() {
        return None;
    }
    let mut corrected = tickler.on_slot(slot)?;
    corrected.provenance.created_at = Some(clock.now);
    corrected.progress.log.clone_from(&tickler.progress.log);
    Some(corrected)
}

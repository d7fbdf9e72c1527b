//! What the passing of time does to ticklers without anyone changing them. It is applied whenever
//! the store is read, and saved by the next write.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::chain::AwaitedTickler;
use super::{Condition, Due, Label, Note, Tickler, TicklerId, wrong_clock};
use crate::model::Channel;
use crate::time::Clock;

/// What [`apply`] did.
#[derive(Debug, Default)]
pub struct TimeEffects {
    /// The ticklers that a wrong clock had used up or scheduled too late, each with its due.
    pub corrected: Vec<(Label, Due)>,
    /// Whether a tickler has changed in a way that the file does not show yet.
    pub is_unsaved: bool,
    /// The next time at which applying this again would have another result.
    pub next_change: Option<Timestamp>,
}

impl TimeEffects {
    /// Records that reading the store at the time `at` may have another result.
    pub fn note_change_at(&mut self, at: Timestamp) {
        self.next_change = Some(self.next_change.map_or(at, |next| next.min(at)));
    }

    /// Returns whether the tickler has ended by itself. If not, the time when it may is noted.
    fn has_lapsed(&mut self, tickler: &Tickler, clock: &Clock) -> bool {
        if let Some(due) = tickler.due().instant().filter(|_| tickler.keeps_time()) {
            self.has_come(due, clock);
        }
        tickler
            .lapse(clock)
            .is_some_and(|lapse| self.has_come(lapse.at, clock))
    }

    /// Returns whether `at` has come. If not, it is noted as the time of a change.
    fn has_come(&mut self, at: Timestamp, clock: &Clock) -> bool {
        if at > clock.now {
            self.note_change_at(at);
        }
        at <= clock.now
    }
}

/// Corrects what a wrong clock scheduled, finishes what has lapsed, releases what waited for a
/// tickler that has ended, and notes each deadline that has come before its condition.
///
/// `deleted_at` returns when the tickler with an id was deleted. Nothing lapses on the channels that
/// are `sent_elsewhere`, since only their sender knows what has rung.
pub fn apply(
    ticklers: &mut Vec<Tickler>,
    deleted_at: impl Fn(&TicklerId) -> Option<Timestamp>,
    sent_elsewhere: &[Channel],
    clock: &Clock,
) -> TimeEffects {
    let armed = wrong_clock::arm_again(ticklers, clock);
    let mut effects = TimeEffects {
        corrected: armed
            .iter()
            .map(|&index| (ticklers[index].label(), ticklers[index].due()))
            .collect(),
        is_unsaved: !armed.is_empty(),
        next_change: None,
    };
    let mut waiting = Vec::new();
    let mut known = None;
    for index in 0..ticklers.len() {
        if let Some(corrected) = wrong_clock::reschedule(&ticklers[index], ticklers, clock) {
            effects.corrected.push((corrected.label(), corrected.due()));
            ticklers[index] = corrected;
        }
        if ticklers[index].open_wait().is_some() {
            waiting.push(index);
        } else if !sent_elsewhere.contains(ticklers[index].channel()) {
            expire(ticklers, index, &mut known, &mut effects, clock);
        }
    }
    effects.is_unsaved |= release(ticklers, &waiting, deleted_at, clock);
    for index in waiting {
        if let Some(deadline) = ticklers[index].deadline()
            && effects.has_come(deadline, clock)
        {
            effects.is_unsaved |= note_deadline(&mut ticklers[index], deadline);
        }
        if !sent_elsewhere.contains(ticklers[index].channel()) {
            expire(ticklers, index, &mut known, &mut effects, clock);
        }
    }
    effects
}

/// What tells whether a successor is there already. It is gathered once, when the first tickler
/// lapses.
struct Known {
    ids: HashSet<TicklerId>,
    /// The latest pending slot of each series.
    pending_slots: HashMap<TicklerId, Option<Timestamp>>,
}

impl Known {
    fn of(ticklers: &[Tickler]) -> Self {
        let mut pending_slots = HashMap::new();
        for tickler in ticklers.iter().filter(|tickler| tickler.is_pending()) {
            if let Some(id) = tickler.series_id() {
                let latest = pending_slots.entry(id.clone()).or_default();
                *latest = tickler.slot_time().max(*latest);
            }
        }
        Self {
            ids: ticklers.iter().map(|tickler| tickler.id.clone()).collect(),
            pending_slots,
        }
    }
}

/// Finishes the tickler at `index` if it has lapsed, and adds the occurrences that follow it.
fn expire(
    ticklers: &mut Vec<Tickler>,
    index: usize,
    known: &mut Option<Known>,
    effects: &mut TimeEffects,
    clock: &Clock,
) {
    if !effects.has_lapsed(&ticklers[index], clock) {
        return;
    }
    effects.is_unsaved = true;
    let known = known.get_or_insert_with(|| Known::of(ticklers));
    let tickler = &mut ticklers[index];
    let is_continued = tickler
        .series_id()
        .is_some_and(|id| known.pending_slots.get(id) > Some(&tickler.slot_time()));
    let later = tickler.keep_time(clock);
    for mut next in later.into_iter().filter(|_| !is_continued) {
        // Another copy of the store may have made that id, and finished it since.
        while !known.ids.insert(next.id.clone()) {
            next.id = next.id.successor();
        }
        effects.has_lapsed(&next, clock);
        ticklers.push(next);
    }
}

/// Releases the ticklers whose target expired or was finished in an editor, and returns whether
/// there were any. A normal write releases them itself.
fn release(
    ticklers: &mut [Tickler],
    waiting: &[usize],
    deleted_at: impl Fn(&TicklerId) -> Option<Timestamp>,
    clock: &Clock,
) -> bool {
    let mut by_id: Option<HashMap<&TicklerId, &Tickler>> = None;
    let mut released = Vec::new();
    for &index in waiting {
        let Some(id) = ticklers[index].awaited_id() else {
            continue;
        };
        let by_id = by_id.get_or_insert_with(|| {
            ticklers
                .iter()
                .map(|tickler| (&tickler.id, tickler))
                .collect()
        });
        let target = match by_id.get(id) {
            Some(target) => AwaitedTickler::Here(target),
            None => deleted_at(id).map_or(AwaitedTickler::Missing, AwaitedTickler::DeletedAt),
        };
        released.extend(
            ticklers[index]
                .released_by(target, clock)
                .map(|tickler| (index, tickler)),
        );
    }
    let has_released = !released.is_empty();
    for (index, tickler) in released {
        ticklers[index] = tickler;
    }
    has_released
}

/// Returns false if the log has the note already.
fn note_deadline(tickler: &mut Tickler, deadline: Timestamp) -> bool {
    let condition = tickler
        .condition()
        .map(Condition::to_string)
        .unwrap_or_default();
    let text = format!("The deadline came before the condition {condition} was met.");
    let is_new = !tickler.progress.log.contains(&Note::new(deadline, &text));
    if is_new {
        tickler.progress.add_note(deadline, &text);
    }
    is_new
}

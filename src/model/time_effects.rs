//! What the passing of time does to ticklers without anyone changing them. It is applied whenever
//! the store is read, and saved by the next write.

use jiff::{SignedDuration, Timestamp};

use super::log::Note;
use super::tickler::{Label, Tickler};
use crate::recur::Slot;
use crate::time::{Clock, saturating_add};

const A_DAY: SignedDuration = SignedDuration::from_hours(24);

/// What [`apply`] did.
#[derive(Debug, Default)]
pub struct TimeEffects {
    /// The ticklers that a wrong clock had scheduled too late, each with its corrected due.
    pub corrected: Vec<(Label, Timestamp)>,
    /// Whether a deadline was noted in a log, which the file does not show yet.
    pub is_unsaved: bool,
    /// The next time at which applying this again would have another result.
    pub next_change: Option<Timestamp>,
}

/// Corrects what a wrong clock scheduled, and notes each deadline that has come before its
/// condition.
pub fn apply(ticklers: &mut [Tickler], clock: &Clock) -> TimeEffects {
    let mut effects = TimeEffects::default();
    for index in 0..ticklers.len() {
        if let Some(corrected) = correct_wrong_clock(&ticklers[index], ticklers, clock) {
            effects.corrected.push((corrected.label(), corrected.due()));
            ticklers[index] = corrected;
        }
        match ticklers[index].deadline() {
            Some(deadline) if deadline > clock.now => {
                effects.next_change = Some(
                    effects
                        .next_change
                        .map_or(deadline, |next| next.min(deadline)),
                )
            }
            Some(deadline) => effects.is_unsaved |= note_deadline(&mut ticklers[index], deadline),
            None => {}
        }
    }
    effects
}

/// Returns false if the log has the note already.
fn note_deadline(tickler: &mut Tickler, deadline: Timestamp) -> bool {
    let condition = tickler.condition_text().unwrap_or_default();
    let text = format!("The deadline came before the condition {condition} was met.");
    let is_new = !tickler.log.contains(&Note::new(deadline, &text));
    if is_new {
        tickler.add_note(deadline, &text);
    }
    is_new
}

/// A successor that was made while the clock was years ahead would stay silent for those years.
/// This returns it on the slot after the last one that was made with a sound clock.
fn correct_wrong_clock(tickler: &Tickler, all: &[Tickler], clock: &Clock) -> Option<Tickler> {
    let series = tickler.series()?;
    let was_made_in_the_future = |tickler: &Tickler| {
        tickler
            .created_at
            .is_some_and(|created| clock.since(created) < -A_DAY)
    };
    let is_successor = tickler
        .series_id()
        .is_some_and(|first_id| first_id != tickler.id);
    if !tickler.is_pending()
        || !is_successor
        || !was_made_in_the_future(tickler)
        || tickler.is_snoozed()
    {
        return None;
    }
    let last_sound_slot = all
        .iter()
        .filter(|other| tickler.shares_series_with(other) && !was_made_in_the_future(other))
        .filter_map(Tickler::slot_time)
        .max()
        .unwrap_or(saturating_add(clock.now, -A_DAY));
    let slot = series.next_slot(Slot::Instant(last_sound_slot), last_sound_slot)?;
    if series.instant_of(slot) >= tickler.slot_time() {
        return None;
    }
    Some(Tickler {
        created_at: Some(clock.now),
        log: tickler.log.clone(),
        ..tickler.on_slot(slot)?
    })
}

//! What the passing of time does to records without anyone writing them. It is applied to every
//! reading, and saved by the next write.

use jiff::{SignedDuration, Timestamp};

use super::tickler::{Note, Tickler};
use crate::time::{Clock, Stamp, later};

const A_DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug, Default)]
pub struct Effects {
    pub notes: Vec<String>,
    /// A deadline was noted that the file does not show yet.
    pub is_unsaved: bool,
    /// When a reading of the same text would next differ.
    pub next: Option<Timestamp>,
}

pub fn apply(ticklers: &mut [Tickler], clock: &Clock) -> Effects {
    let mut effects = Effects::default();
    for index in 0..ticklers.len() {
        if let Some(mended) = from_a_wrong_clock(&ticklers[index], ticklers, clock) {
            let (name, due) = (mended.name(), clock.local.show(mended.due));
            effects.notes.push(format!(
                "{name} was scheduled while the clock was ahead of today's, so it is taken to be due {due}."
            ));
            ticklers[index] = mended;
        }
        let tickler = &mut ticklers[index];
        let Some(condition) = tickler.open_condition() else { continue };
        if tickler.due > clock.now {
            effects.next = Some(effects.next.map_or(tickler.due, |next| next.min(tickler.due)));
            continue;
        }
        let line = Note {
            at: tickler.due,
            text: format!("The deadline came before the condition {condition} was met."),
        };
        if !tickler.log.contains(&line) {
            tickler.add_note(line.at, &line.text);
            effects.is_unsaved = true;
        }
    }
    effects
}

/// A successor that was made while the clock was years ahead would stay silent for those years.
fn from_a_wrong_clock(tickler: &Tickler, all: &[Tickler], clock: &Clock) -> Option<Tickler> {
    let (series, slot) = tickler.place()?;
    let is_from_the_future =
        |its: &Tickler| its.created_at.is_some_and(|made| clock.since(made.at()) < -A_DAY);
    let is_successor = tickler.series_id.as_ref().is_some_and(|first| *first != tickler.id);
    if !(tickler.is_pending() && is_successor && is_from_the_future(tickler)) || tickler.is_snoozed() {
        return None;
    }
    let real = all.iter().filter(|other| tickler.shares_series_with(other) && !is_from_the_future(other));
    let last_real = real.filter_map(Tickler::slot_instant).max().unwrap_or(later(clock.now, -A_DAY));
    let proper = series.next_slot(crate::recur::Slot::Instant(last_real), last_real)?;
    if series.instant_of(proper) >= series.instant_of(slot) {
        return None;
    }
    Some(Tickler {
        created_at: Some(Stamp::of(clock.now)),
        log: tickler.log.clone(),
        ..tickler.occurrence(proper)?
    })
}

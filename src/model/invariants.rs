//! What holds among the ticklers after every write.
//!
//! Only the ticklers that a write touches are checked, so a store that breaks a rule already still
//! works.

use std::collections::{BTreeMap, HashMap};

use super::{Outcome, Tickler, TicklerId, chain};
use crate::time::Clock;
use crate::util::notice::Notice;
use crate::util::text::quote;

/// The invariants. Each is checked in a store in which those before it hold.
pub const INVARIANTS: [fn(&Write) -> Vec<Repair>; 4] = [
    no_circle,
    one_pending_occurrence,
    one_holder_of_each_key,
    no_end_before_the_slot,
];

/// A write that is about to be committed.
pub struct Write<'a> {
    /// Every live tickler, with the write's changes.
    pub all: &'a [Tickler],
    pub touched: Vec<Touched<'a>>,
    pub key_priority: KeyPriority,
    pub clock: &'a Clock,
}

/// A pending tickler that a write has added or changed.
pub struct Touched<'a> {
    pub before: Option<&'a Tickler>,
    pub after: &'a Tickler,
}

/// Which of two pending ticklers keeps a key that both have.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyPriority {
    /// The one that had the key before the write.
    Holder,
    /// The one that was made first. Every copy of the store comes to the same answer.
    Oldest,
}

/// A tickler as it must be for an invariant to hold, and why.
pub struct Repair {
    pub tickler: Tickler,
    pub notice: Notice,
}

impl Repair {
    fn new(tickler: Tickler, words: &str) -> Self {
        Self {
            notice: Notice::new(format!("{} {words}", tickler.label())),
            tickler,
        }
    }
}

/// Ensures that no tickler waits for itself. A request cannot create such a circle, but two
/// machines can each create half of one.
fn no_circle(write: &Write) -> Vec<Repair> {
    let circles = chain::in_circles(write.all.iter());
    let repair = |touched: &Touched| {
        let is_new_link =
            touched.before.and_then(Tickler::awaited_id) != touched.after.awaited_id();
        if !is_new_link || !circles.contains(&touched.after.id) {
            return None;
        }
        let mut tickler = touched.after.clone();
        tickler.meet_condition(
            write.clock.now,
            "It waited for a tickler that waits for it.",
            write.clock,
        );
        Some(Repair::new(
            tickler,
            "waited for a tickler that waits for it, and is due instead.",
        ))
    };
    write.touched.iter().filter_map(repair).collect()
}

/// Ensures that only the latest occurrence of a series is pending.
fn one_pending_occurrence(write: &Write) -> Vec<Repair> {
    let is_pending_occurrence =
        |tickler: &Tickler| tickler.is_pending() && tickler.series().is_some();
    let added: Vec<&Tickler> = write
        .touched
        .iter()
        .filter(|touched| {
            is_pending_occurrence(touched.after)
                && !touched.before.is_some_and(is_pending_occurrence)
        })
        .map(|touched| touched.after)
        .collect();
    if added.is_empty() {
        return Vec::new();
    }

    let mut by_series: BTreeMap<&TicklerId, Vec<&Tickler>> = added
        .iter()
        .filter_map(|tickler| Some((tickler.series_id()?, Vec::new())))
        .collect();
    for tickler in write.all.iter().filter(|tickler| tickler.is_pending()) {
        if let Some(rivals) = tickler.series_id().and_then(|id| by_series.get_mut(id)) {
            rivals.push(tickler);
        }
    }
    let superseded = by_series.into_values().flat_map(|mut rivals| {
        rivals.sort_by_key(|rival| (rival.slot_time(), rival.provenance.created_at, &rival.id));
        rivals.pop();
        rivals
    });
    superseded
        .cloned()
        .map(|mut tickler| {
            tickler.finish(Outcome::Superseded, write.clock.now);
            Repair::new(
                tickler,
                "is finished, since a later occurrence of its series is pending.",
            )
        })
        .collect()
}

/// Ensures that only one pending tickler in a project has a given key.
fn one_holder_of_each_key(write: &Write) -> Vec<Repair> {
    let claimants: Vec<&Tickler> = write
        .touched
        .iter()
        .filter(|touched| {
            touched.after.content.key.is_some()
                && touched.before.and_then(Tickler::scoped_key) != touched.after.scoped_key()
        })
        .map(|touched| touched.after)
        .collect();
    if claimants.is_empty() {
        return Vec::new();
    }

    let mut by_key: HashMap<_, Vec<&Tickler>> = HashMap::new();
    for tickler in write.all {
        if let Some(key) = tickler.scoped_key() {
            by_key.entry(key).or_default().push(tickler);
        }
    }
    let must_give_way = |tickler: &Tickler| {
        write.key_priority == KeyPriority::Holder
            && claimants.iter().any(|claimant| claimant.id == tickler.id)
    };
    let mut repairs = Vec::new();
    for key in claimants
        .iter()
        .filter_map(|claimant| claimant.scoped_key())
    {
        let Some(mut rivals) = by_key.remove(&key) else {
            continue;
        };
        rivals.sort_by_key(|rival| (must_give_way(rival), rival.provenance.created_at, &rival.id));
        let (name, ..) = key;
        for &loser in &rivals[1..] {
            let words = format!(
                "gave up the key {}, which {} has.",
                quote(name),
                rivals[0].label()
            );
            let mut tickler = loser.clone();
            tickler.content.key = None;
            repairs.push(Repair::new(tickler, &words));
        }
    }
    repairs
}

/// Ensures that a series does not end before its pending occurrence.
fn no_end_before_the_slot(write: &Write) -> Vec<Repair> {
    let repair = |touched: &Touched| {
        let occurrence = touched.after.occurrence()?;
        if occurrence.series().lasts_to(occurrence.slot()) {
            return None;
        }
        let mut tickler = touched.after.clone();
        tickler
            .timing
            .occurrence_mut()?
            .set_last_day(Some(occurrence.date()));
        let day = occurrence.date();
        let words = format!("lay past the end of its series, which now ends with it, on {day}.");
        Some(Repair::new(tickler, &words))
    };
    write.touched.iter().filter_map(repair).collect()
}

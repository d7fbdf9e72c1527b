//! What holds among the ticklers after every write.
//!
//! Only the ticklers that a write touches are checked, so a store that breaks a rule already still
//! works.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;

use super::chain;
use super::state::Outcome;
use super::tickler::{Label, Tickler};
use crate::time::Clock;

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

/// A tickler as it must be for an invariant to hold.
pub struct Repair {
    pub tickler: Tickler,
    pub reason: RepairReason,
}

/// What was changed in a tickler to keep an invariant.
#[derive(Clone, Debug)]
pub enum RepairReason {
    /// It was finished, since a later occurrence of its series is pending.
    Superseded,
    GaveUpKey {
        key: String,
        holder: Label,
    },
    /// It waited for itself through other ticklers, and was made due.
    CircleBroken,
    /// The series' last day was moved to that of its pending occurrence.
    EndMoved(Date),
}

/// No tickler waits for itself. A request for that is refused, but two machines can each make half
/// of a circle.
fn no_circle(write: &Write) -> Vec<Repair> {
    let repair = |touched: &Touched| {
        let is_new_link =
            touched.before.and_then(Tickler::awaited_id) != touched.after.awaited_id();
        if !is_new_link || !chain::waits_for_itself(touched.after, write.all) {
            return None;
        }
        let mut tickler = touched.after.clone();
        tickler.meet_condition(
            write.clock.now,
            "It waited for a tickler that waits for it.",
            write.clock,
        );
        Some(Repair {
            tickler,
            reason: RepairReason::CircleBroken,
        })
    };
    write.touched.iter().filter_map(repair).collect()
}

/// Of several pending occurrences of one series, only the latest stays pending.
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

    let mut by_series: HashMap<&str, Vec<&Tickler>> = HashMap::new();
    let mut by_title: HashMap<&str, Vec<&Tickler>> = HashMap::new();
    for tickler in write
        .all
        .iter()
        .filter(|tickler| is_pending_occurrence(tickler))
    {
        by_series
            .entry(series_key(tickler))
            .or_default()
            .push(tickler);
        by_title.entry(&tickler.title).or_default().push(tickler);
    }
    // Titles matter only where a record has no series id to be linked by.
    by_title.retain(|_, group| group.iter().any(|tickler| tickler.series_id().is_none()));

    let mut superseded: BTreeMap<&str, &Tickler> = BTreeMap::new();
    for tickler in added {
        let groups = [
            by_series.get(series_key(tickler)),
            by_title.get(tickler.title.as_str()),
        ];
        let mut rivals: Vec<&Tickler> = groups
            .into_iter()
            .flatten()
            .flatten()
            .copied()
            .filter(|other| tickler.shares_series_with(other))
            .collect();
        rivals.push(tickler);
        rivals.sort_by_key(|rival| (rival.slot_time(), rival.created_at, &rival.id));
        rivals.dedup_by_key(|rival| &rival.id);
        rivals.pop();
        superseded.extend(rivals.into_iter().map(|rival| (rival.id.as_str(), rival)));
    }
    superseded
        .into_values()
        .cloned()
        .map(|mut tickler| {
            tickler.finish(Outcome::Superseded, write.clock.now);
            Repair {
                tickler,
                reason: RepairReason::Superseded,
            }
        })
        .collect()
}

fn series_key(tickler: &Tickler) -> &str {
    tickler.series_id().unwrap_or(&tickler.id)
}

/// Of several pending ticklers with one key in one project, only one keeps the key.
fn one_holder_of_each_key(write: &Write) -> Vec<Repair> {
    let claimants: Vec<&Tickler> = write
        .touched
        .iter()
        .filter(|touched| {
            touched.after.key.is_some()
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
        rivals.sort_by_key(|rival| (must_give_way(rival), rival.created_at, &rival.id));
        let (name, _project) = key;
        for &loser in &rivals[1..] {
            repairs.push(Repair {
                tickler: Tickler {
                    key: None,
                    ..loser.clone()
                },
                reason: RepairReason::GaveUpKey {
                    key: name.to_owned(),
                    holder: rivals[0].label(),
                },
            });
        }
    }
    repairs
}

/// A series lasts at least to its pending occurrence.
fn no_end_before_the_slot(write: &Write) -> Vec<Repair> {
    let repair = |touched: &Touched| {
        let occurrence = touched.after.occurrence()?;
        if occurrence.series().lasts_to(occurrence.slot()) {
            return None;
        }
        let mut tickler = touched.after.clone();
        tickler
            .occurrence_mut()?
            .set_last_day(Some(occurrence.date()));
        Some(Repair {
            tickler,
            reason: RepairReason::EndMoved(occurrence.date()),
        })
    };
    write.touched.iter().filter_map(repair).collect()
}

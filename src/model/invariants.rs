//! What holds among the records after every write. Only what a write touches is judged, so a store that
//! breaks a rule already still works.

use std::collections::HashMap;

use jiff::Timestamp;

use super::tickler::Tickler;
use crate::support::text::quote;

/// Who keeps a key that two pending ticklers have.
#[derive(Clone, Copy, PartialEq)]
pub enum Precedence {
    Resident,
    /// For copies that must come to the same answer.
    Oldest,
}

/// A record as it must be, and why.
pub struct Mend {
    pub tickler: Tickler,
    pub note: String,
}

/// A pending record in a write, and what it was before, if it was there.
pub struct Touched<'a> {
    pub before: Option<&'a Tickler>,
    pub after: &'a Tickler,
}

type Rule = fn(&[Tickler], &[Touched], Precedence, Timestamp) -> Vec<Mend>;
/// Each is asked of a store in which those before it hold.
pub const RULES: [Rule; 3] = [one_pending_occurrence, one_holder_of_a_key, no_end_before_the_slot];

fn one_pending_occurrence(all: &[Tickler], touched: &[Touched], _: Precedence, now: Timestamp) -> Vec<Mend> {
    let is_new = |it: &&Touched| {
        it.after.series.is_some()
            && it.before.is_none_or(|before| !before.is_pending() || before.series.is_none())
    };
    let newcomers: Vec<&Tickler> = touched.iter().filter(is_new).map(|it| it.after).collect();
    if newcomers.is_empty() {
        return Vec::new();
    }
    let mut kin: HashMap<&str, Vec<&Tickler>> = HashMap::new();
    for tickler in all.iter().filter(|tickler| tickler.is_pending() && tickler.series.is_some()) {
        kin.entry(tickler.series_id.as_deref().unwrap_or(&tickler.id)).or_default().push(tickler);
    }
    // A record with no series id can be linked to any other of its title.
    let mut namesakes: HashMap<&str, Vec<&Tickler>> = HashMap::new();
    for tickler in kin.values().flatten() {
        namesakes.entry(&tickler.title).or_default().push(tickler);
    }
    namesakes.retain(|_, group| group.iter().any(|tickler| tickler.series_id.is_none()));

    let mut losers: HashMap<&str, &Tickler> = HashMap::new();
    for newcomer in newcomers {
        let family = kin.get(newcomer.series_id.as_deref().unwrap_or(&newcomer.id));
        let candidates = family.into_iter().chain(namesakes.get(newcomer.title.as_str())).flatten().copied();
        let mut rivals: Vec<&Tickler> =
            candidates.filter(|other| newcomer.shares_series_with(other)).chain([newcomer]).collect();
        rivals.sort_by_key(|tickler| (tickler.slot_instant(), tickler.created_at, &tickler.id));
        rivals.dedup_by_key(|tickler| &tickler.id);
        rivals.pop();
        losers.extend(rivals.into_iter().map(|loser| (loser.id.as_str(), loser)));
    }
    let mut mends: Vec<Mend> = (losers.into_values())
        .map(|loser| {
            let mut tickler = Tickler { superseded: true, ..loser.clone() };
            tickler.finish(now);
            Mend {
                tickler,
                note: format!(
                    "{} is finished, since a later occurrence of its series is pending.",
                    loser.name()
                ),
            }
        })
        .collect();
    mends.sort_by(|a, b| a.tickler.id.cmp(&b.tickler.id));
    mends
}

fn one_holder_of_a_key(
    all: &[Tickler],
    touched: &[Touched],
    precedence: Precedence,
    _: Timestamp,
) -> Vec<Mend> {
    let is_new = |it: &&Touched| {
        it.after.key.is_some() && it.before.and_then(Tickler::claim_to_key) != it.after.claim_to_key()
    };
    let newcomers: Vec<&Tickler> = touched.iter().filter(is_new).map(|it| it.after).collect();
    if newcomers.is_empty() {
        return Vec::new();
    }
    let mut holders: HashMap<_, Vec<&Tickler>> = HashMap::new();
    for tickler in all {
        if let Some(claim) = tickler.claim_to_key() {
            holders.entry(claim).or_default().push(tickler);
        }
    }
    let mut mends = Vec::new();
    for newcomer in &newcomers {
        let Some(mut rivals) = newcomer
            .claim_to_key()
            .and_then(|claim| holders.remove(&claim))
            .filter(|rivals| rivals.len() > 1)
        else {
            continue;
        };
        let yields = |tickler: &Tickler| {
            precedence == Precedence::Resident && newcomers.iter().any(|new| new.id == tickler.id)
        };
        rivals.sort_by_key(|tickler| (yields(tickler), tickler.created_at, &tickler.id));
        let (keeper, key) = (rivals[0].name(), quote(newcomer.key.as_deref().unwrap_or_default()));
        mends.extend(rivals[1..].iter().map(|&loser| Mend {
            tickler: Tickler { key: None, due_as_typed: None, ..loser.clone() },
            note: format!("{} gave up the key {key}, which {keeper} has.", loser.name()),
        }));
    }
    mends
}

fn no_end_before_the_slot(_: &[Tickler], touched: &[Touched], _: Precedence, _: Timestamp) -> Vec<Mend> {
    let mend = |Touched { after, .. }: &Touched| {
        let (series, slot) = after.place().filter(|(series, slot)| !series.lasts_to(*slot))?;
        let (day, mut tickler) = (series.wall_of(slot).date(), (*after).clone());
        tickler.series.as_mut()?.ends = Some(day);
        Some(Mend {
            tickler,
            note: format!(
                "The series of {} ended before its pending occurrence, and now ends with it, on {day}.",
                after.name()
            ),
        })
    };
    touched.iter().filter_map(mend).collect()
}

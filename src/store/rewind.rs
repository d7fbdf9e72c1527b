//! Takes back what time alone did to a copy of the store, where a person's change makes it wrong.
//!
//! Every read finishes what has lapsed, and adds the occurrences that follow. A copy that was out of
//! date did that to the wrong ticklers. So a merge or an undo first rewinds those lapses, then
//! applies what people did, and then lets time pass again.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;

use super::{Transaction, merge};
use crate::model::{Outcome, Tickler, TicklerId};

/// The lapses to take back in one copy of the store.
#[derive(Default)]
pub struct Rewind {
    /// The ticklers that are pending again, as they were before they lapsed.
    reopened: Vec<Tickler>,
    /// The occurrences that existed only because of a lapse.
    dropped: Vec<Tickler>,
    /// For each series whose dropped occurrences were edited, the last occurrence that stays and
    /// that occurrence with the edits.
    edits: Vec<(Tickler, Tickler)>,
    /// The reopened ticklers that the other copy has deleted.
    pub deleted: Vec<Tickler>,
}

/// What a merge knows about the copy that it compares with.
pub struct OtherCopy<'a, 'b> {
    pub ticklers: &'a [&'a Tickler],
    /// Returns the version of a tickler that both copies last had.
    pub base: &'a dyn Fn(&Tickler) -> Option<&'b Tickler>,
    /// Whether the other copy has deleted this version of a pending tickler.
    pub has_deleted: &'a dyn Fn(&Tickler) -> bool,
    /// Whether the other copy decides when this tickler lapses, and finds that it has not yet.
    pub rejects_lapse: &'a dyn Fn(&Tickler) -> bool,
}

impl Rewind {
    /// Finds the lapses among `ticklers` that the `other` copy shows to be wrong.
    pub fn for_merge(ticklers: &[&Tickler], other: &OtherCopy) -> Self {
        let comparison = Comparison::new(other);
        let mut rewind = Self::default();
        for chain in chains(ticklers) {
            match comparison.first_wrong(&chain) {
                Some((index, Flaw::Replaced)) => rewind.drop_after(&chain[index - 1..]),
                Some((index, flaw)) => {
                    rewind.reopen(&chain[index..]);
                    rewind
                        .deleted
                        .extend((flaw == Flaw::Deleted).then(|| chain[index].before_lapse()));
                }
                None => {}
            }
        }
        rewind
    }

    /// Finds the lapses of the ticklers that are `wanted`, unless a person has carried on from them.
    pub fn of_each(ticklers: &[&Tickler], wanted: impl Fn(&Tickler) -> bool) -> Self {
        let mut rewind = Self::default();
        for chain in chains(ticklers) {
            if let Some(index) = chain
                .iter()
                .position(|member| member.has_lapsed() && wanted(member))
            {
                rewind.reopen(&chain[index..]);
            }
        }
        rewind
    }

    fn reopen(&mut self, chain: &[&Tickler]) {
        self.reopened.push(chain[0].before_lapse());
        self.drop_after(chain);
    }

    fn drop_after(&mut self, chain: &[&Tickler]) {
        let (kept, later) = (chain[0], &chain[1..]);
        self.dropped.extend(later.iter().copied().cloned());
        if let Some(last) = later.iter().rfind(|member| member.is_edited()) {
            let mut edited = kept.clone();
            edited.content.clone_from(&last.content);
            edited.progress.log = later
                .iter()
                .flat_map(|member| member.progress.log.clone())
                .collect();
            edited.provenance.source = last.provenance.source;
            self.edits.push((kept.clone(), edited));
        }
    }

    /// Iterates over the occurrences that the rewind takes away.
    pub fn dropped(&self) -> impl Iterator<Item = &Tickler> {
        self.dropped.iter()
    }

    /// Rewinds a copy that is not our store.
    pub fn apply_to(&self, ticklers: &mut Vec<Tickler>) {
        let dropped: HashSet<&TicklerId> = self.dropped().map(|tickler| &tickler.id).collect();
        let reopened: HashMap<&TicklerId, &Tickler> = self
            .reopened
            .iter()
            .map(|tickler| (&tickler.id, tickler))
            .collect();
        ticklers.retain(|tickler| !dropped.contains(&tickler.id));
        for tickler in ticklers {
            if let Some(&pending) = reopened.get(&tickler.id) {
                tickler.clone_from(pending);
            }
        }
    }
}

impl Transaction<'_> {
    /// Rewinds our store. [`Self::let_time_pass`] must follow.
    pub fn rewind(&mut self, rewind: &Rewind) {
        self.discard(&Vec::from_iter(
            rewind.dropped().map(|tickler| tickler.id.clone()),
        ));
        for tickler in &rewind.reopened {
            self.adopt(tickler.clone());
        }
    }

    /// Finishes what has lapsed by now. What was sent of a dropped occurrence, and what a person
    /// wrote on it, goes to the occurrence that takes its place.
    pub fn let_time_pass(&mut self, rewinds: &[Rewind]) {
        self.apply_time_effects();
        for dropped in rewinds.iter().flat_map(|rewind| rewind.dropped()) {
            let is_same_arrival = |other: &&Tickler| {
                other.series_id() == dropped.series_id() && other.due() == dropped.due()
            };
            if let Some(mut current) = self
                .document()
                .ticklers
                .iter()
                .find(is_same_arrival)
                .cloned()
            {
                current.merge_fires(dropped);
                if current.has_lapsed()
                    && dropped.progress.state.outcome() == Some(Outcome::Unanswered)
                {
                    current.progress.state = dropped.progress.state;
                }
                self.derive(current);
            }
        }
        for (original, edited) in rewinds.iter().flat_map(|rewind| &rewind.edits) {
            let is_current = |other: &&Tickler| {
                other.is_pending()
                    && (other.id == original.id || other.shares_series_with(original))
            };
            if let Some(current) = self.document().ticklers.iter().find(is_current) {
                let mut next = merge::pass_on_edit(original, edited, current);
                next.progress.log.clone_from(&current.progress.log);
                next.progress.log.extend(
                    edited
                        .progress
                        .log
                        .iter()
                        .filter(|note| !current.progress.log.contains(note))
                        .cloned(),
                );
                self.put(next);
            }
        }
    }
}

/// Splits ticklers into chains. A chain is a one-off that has lapsed, or the last occurrences of a
/// series, each of which exists only because the one before it lapsed.
fn chains<'a>(ticklers: &[&'a Tickler]) -> Vec<Vec<&'a Tickler>> {
    let mut by_series: BTreeMap<&TicklerId, Vec<&Tickler>> = BTreeMap::new();
    let mut chains = Vec::new();
    for &tickler in ticklers
        .iter()
        .filter(|tickler| !tickler.progress.state.is_superseded())
    {
        match tickler.series_id() {
            Some(id) => by_series.entry(id).or_default().push(tickler),
            None => chains.extend(tickler.has_lapsed().then(|| vec![tickler])),
        }
    }
    for mut occurrences in by_series.into_values() {
        occurrences.sort_by_key(|tickler| {
            (
                tickler.is_pending(),
                tickler.provenance.created_at,
                tickler.slot_time(),
            )
        });
        let links = occurrences
            .windows(2)
            .rev()
            .take_while(|pair| pair[1].follows_lapse_of(pair[0]))
            .count();
        let chain = occurrences.split_off(occurrences.len() - links - 1);
        chains.extend(chain[0].has_lapsed().then_some(chain));
    }
    chains
}

/// Why a member of a chain cannot stay as it is.
#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    /// It lapsed although it had been changed, answered or reopened, or before its time.
    Disputed,
    Deleted,
    /// The other copy has carried on the series in its own way.
    Replaced,
}

struct Comparison<'a, 'b> {
    other: &'a OtherCopy<'a, 'b>,
    by_id: HashMap<&'a TicklerId, &'a Tickler>,
    /// The latest slot of each of the other copy's series.
    latest_slots: HashMap<&'a TicklerId, Option<Timestamp>>,
}

impl<'a, 'b> Comparison<'a, 'b> {
    fn new(other: &'a OtherCopy<'a, 'b>) -> Self {
        let mut latest_slots = HashMap::new();
        for tickler in other
            .ticklers
            .iter()
            .filter(|tickler| !tickler.progress.state.is_superseded())
        {
            if let Some(id) = tickler.series_id() {
                let latest = latest_slots.entry(id).or_default();
                *latest = tickler.slot_time().max(*latest);
            }
        }
        let by_id = other
            .ticklers
            .iter()
            .map(|&tickler| (&tickler.id, tickler))
            .collect();
        Self {
            other,
            by_id,
            latest_slots,
        }
    }

    fn version_of(&self, tickler: &Tickler) -> Option<&'a Tickler> {
        self.by_id.get(&tickler.id).copied()
    }

    fn first_wrong(&self, chain: &[&Tickler]) -> Option<(usize, Flaw)> {
        let is_shared = |member: &&Tickler| {
            (self.other.base)(member).is_some()
                || self.version_of(member).is_some_and(|version| {
                    version
                        .before_lapse()
                        .has_same_content(&member.before_lapse())
                })
        };
        let last_shared = chain.iter().rposition(is_shared).unwrap_or(0);
        let latest_slot = chain[0]
            .series_id()
            .and_then(|id| *self.latest_slots.get(id)?);
        chain.iter().enumerate().find_map(|(index, member)| {
            let is_new = index > last_shared;
            let flaw = if is_new && latest_slot >= member.slot_time() {
                Flaw::Replaced
            } else if latest_slot <= member.slot_time() && self.is_deleted(chain, index, is_new) {
                Flaw::Deleted
            } else if member.has_lapsed() && self.is_disputed(member, chain.get(index + 1).copied())
            {
                Flaw::Disputed
            } else {
                return None;
            };
            Some((index, flaw))
        })
    }

    /// Whether the other copy has ended the chain at `index`, and nobody has edited it since.
    fn is_deleted(&self, chain: &[&Tickler], index: usize, is_new: bool) -> bool {
        let member = chain[index];
        // A copy that has finished an occurrence has made the next, so it lacks that only if it was
        // deleted there.
        let lacks_successor = || {
            is_new
                && !member.is_edited()
                && self
                    .version_of(chain[index - 1])
                    .is_some_and(|earlier| !earlier.is_pending())
        };
        self.version_of(member).is_none()
            && ((self.other.has_deleted)(&member.before_lapse()) || lacks_successor())
            && !chain[index + 1..].iter().any(|later| later.is_edited())
    }

    fn is_disputed(&self, lapsed: &Tickler, next: Option<&Tickler>) -> bool {
        let version = self.version_of(lapsed);
        if version.is_none_or(Tickler::is_pending) && (self.other.rejects_lapse)(lapsed) {
            return true;
        }
        let Some(version) = version.filter(|version| !merge::are_in_step(lapsed, version)) else {
            return false;
        };
        // A late answer changes nothing that follows it.
        let has_same_next = next.is_some_and(|next| {
            self.version_of(next)
                .is_some_and(|theirs| theirs.slot_time() == next.slot_time())
        });
        if !version.is_pending() && has_same_next {
            return false;
        }
        let assumed = merge::assumed_base(lapsed, version);
        let merged = merge::merge(
            (self.other.base)(lapsed).or(Some(&assumed)),
            lapsed,
            version,
        )
        .without_local_details();
        !merged.has_lapsed()
            || merged.timing != lapsed.without_local_details().timing
            || merged.delivery != lapsed.delivery
    }
}

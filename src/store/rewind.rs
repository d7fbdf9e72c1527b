//! Takes back what time alone did to a copy of the store, where a person's change makes it wrong.
//!
//! Every read finishes what has lapsed, and adds the occurrences that follow. A copy that was out of
//! date did that to the wrong ticklers. So a merge or an undo first rewinds those lapses, then
//! applies what people did, and then lets time pass again.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;

use super::{Transaction, merge};
use crate::model::{Channel, Outcome, Tickler, TicklerId};

/// The lapses to take back in one copy of the store.
#[derive(Default)]
pub struct Rewind {
    /// The ticklers that are pending again, as they were before they lapsed.
    reopened: Vec<Tickler>,
    /// The lapsed occurrences whose successors gave way to those of the other copy.
    gave_way: Vec<TicklerId>,
    /// The occurrences that existed only because of a lapse.
    dropped: Vec<Tickler>,
    /// For each series whose dropped occurrences were edited, the last occurrence that stays and
    /// that occurrence with the edits.
    edits: Vec<(Tickler, Tickler)>,
    /// Versions that the merge must take as what both copies last had, so that a deletion holds.
    pub bases: Vec<Tickler>,
}

/// What a merge knows about the copy that it compares with.
pub struct OtherCopy<'a, 'b> {
    pub ticklers: &'a [&'a Tickler],
    /// Returns the version of a tickler that both copies last had.
    pub base: &'a dyn Fn(&Tickler) -> Option<&'b Tickler>,
    /// Whether the other copy has deleted this version of a pending tickler. The flag says that it is an
    /// untouched successor, which that copy must once have made too.
    pub has_deleted: &'a dyn Fn(&Tickler, bool) -> bool,
}

impl Rewind {
    /// Finds the lapses among `ticklers` that the `other` copy shows to be wrong.
    pub fn for_merge(ticklers: &[&Tickler], other: &OtherCopy) -> Self {
        let comparison = Comparison::new(other);
        let mut rewind = Self::default();
        for chain in chains(ticklers) {
            match comparison.first_wrong(&chain) {
                Some((index, Flaw::Replaced)) => {
                    rewind.gave_way.push(chain[index - 1].id.clone());
                    rewind.drop_after(&chain[index - 1..]);
                }
                // The lapse led to the occurrence that a person deleted, so it stands.
                Some((index, Flaw::Disputed))
                    if was_deleted_after(&chain) && comparison.is_only_reopened(chain[index]) =>
                {
                    rewind.bases.extend(
                        chain[index..]
                            .iter()
                            .filter_map(|member| comparison.version_of(member))
                            .cloned(),
                    );
                }
                Some((index, flaw)) => {
                    rewind.reopen(&chain[index..]);
                    rewind
                        .bases
                        .extend((flaw == Flaw::Deleted).then(|| chain[index].before_lapse()));
                }
                None => {}
            }
        }
        rewind
    }

    /// Finds the lapses in another copy that this machine would not have made. Only the machine that
    /// `sends` a tickler decides when it lapses.
    pub fn by_sender(
        theirs: &[Tickler],
        ours: &Transaction,
        sends: impl Fn(&Channel) -> bool,
    ) -> Self {
        let going_on: HashSet<&TicklerId> = theirs
            .iter()
            .filter(|tickler| tickler.is_pending())
            .filter_map(Tickler::series_id)
            .collect();
        let was_deleted = |lapsed: &Tickler| {
            lapsed.series_id().is_some_and(|id| !going_on.contains(id))
                && was_deleted_after(&[lapsed])
        };
        Self::of_each(&Vec::from_iter(theirs), |lapsed| {
            let is_news = ours.get(&lapsed.id).is_none_or(|own| {
                own.progress.can_be_answered()
                    && own.progress.state.finished_at() != lapsed.progress.state.finished_at()
            });
            is_news
                && !was_deleted(lapsed)
                && sends(lapsed.channel())
                && lapsed.has_lapsed_by_another_clock(ours.clock())
        })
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
        self.finish_lapses(rewinds);
        self.pass_on_dropped_edits(rewinds);
    }

    /// The first half of [`Self::let_time_pass`].
    pub fn finish_lapses(&mut self, rewinds: &[Rewind]) {
        // If both copies lost their successors, the lapse is made again so that the series goes on.
        for id in rewinds.iter().flat_map(|rewind| &rewind.gave_way) {
            let is_last = |lapsed: &&Tickler| {
                !self.all().iter().any(|other| {
                    other.shares_series_with(lapsed)
                        && (other.is_pending() || other.slot_time() > lapsed.slot_time())
                })
            };
            if let Some(lapsed) = self.get(id).filter(is_last) {
                self.derive(lapsed.before_lapse());
            }
        }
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
    }

    /// The second half of [`Self::let_time_pass`]. Edits of earlier occurrences must be passed on
    /// before it, since they are older.
    pub fn pass_on_dropped_edits(&mut self, rewinds: &[Rewind]) {
        for (original, edited) in rewinds.iter().flat_map(|rewind| &rewind.edits) {
            if let Some(mut current) = self.pass_on_edit(original, edited) {
                let notes = edited
                    .progress
                    .log
                    .iter()
                    .filter(|note| !current.progress.log.contains(note))
                    .cloned()
                    .collect::<Vec<_>>();
                current.progress.log.extend(notes);
                self.put(current);
            }
        }
    }

    /// Gives the edit that made `edited` out of `original` to the later occurrences of their series.
    /// Returns the pending one, as it then is.
    pub fn pass_on_edit(&mut self, original: &Tickler, edited: &Tickler) -> Option<Tickler> {
        let later = self.document().ticklers.iter().filter(|other| {
            other.series_id() == original.series_id()
                && (other.is_pending()
                    || (other.has_lapsed() && other.slot_time() > original.slot_time()))
        });
        let mut pending = None;
        for mut occurrence in later.cloned().collect::<Vec<_>>() {
            let mut next = merge::pass_on_edit(original, edited, &occurrence);
            if occurrence.is_pending() {
                if next.id == original.id {
                    next.progress.log = occurrence.progress.log;
                }
                self.put(next.clone());
                pending = Some(next);
            } else {
                // Otherwise a copy that has the edit would take this version for a change back.
                occurrence.content = next.content;
                occurrence.provenance.source = next.provenance.source;
                self.derive(occurrence);
            }
        }
        pending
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
        occurrences.sort_by_key(|tickler| (tickler.is_pending(), tickler.slot_time()));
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

/// Whether a chain stops although its series has more slots.
fn was_deleted_after(chain: &[&Tickler]) -> bool {
    chain.last().is_some_and(|last| {
        !last.is_pending() && last.later_occurrences(Timestamp::MIN).next().is_some()
    })
}

/// Why a member of a chain cannot stay as it is.
#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    /// It lapsed although it had been changed, answered or reopened.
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

    fn is_only_reopened(&self, lapsed: &Tickler) -> bool {
        self.version_of(lapsed).is_some_and(|version| {
            version.has_same_content(&lapsed.before_lapse())
                && version.last_edit() <= lapsed.last_edit()
        })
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
        // A chain with nothing pending may have been ended by a person.
        let goes_on = chain.last().is_some_and(|last| last.is_pending());
        chain.iter().enumerate().find_map(|(index, member)| {
            let is_new = index > last_shared;
            let flaw = if is_new && goes_on && latest_slot >= member.slot_time() {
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

        let is_successor = is_new
            && !member.is_edited()
            && self
                .version_of(chain[index - 1])
                .is_some_and(|earlier| !earlier.is_pending());
        self.version_of(member).is_none()
            && (self.other.has_deleted)(&member.before_lapse(), is_successor)
            && !chain[index + 1..].iter().any(|later| later.is_edited())
    }

    fn is_disputed(&self, lapsed: &Tickler, next: Option<&Tickler>) -> bool {
        let Some(version) = self
            .version_of(lapsed)
            .filter(|version| !merge::are_in_step(lapsed, version))
        else {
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

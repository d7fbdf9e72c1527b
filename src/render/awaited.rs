//! The titles of the ticklers that others wait for, since a `done:` condition stores only an id.

use std::collections::{BTreeMap, HashSet};

use crate::model::{Label, Tickler, TicklerId};

#[derive(Default)]
pub struct AwaitedTitles(BTreeMap<TicklerId, Label>);

impl AwaitedTitles {
    /// Returns a list without titles, which names each tickler by its short id.
    pub fn none() -> &'static Self {
        static NONE: AwaitedTitles = AwaitedTitles(BTreeMap::new());
        &NONE
    }

    /// Looks up the ticklers that `waiting` wait for, among `all`.
    pub fn of(waiting: &[Tickler], all: &[Tickler]) -> Self {
        let ids: HashSet<_> = waiting.iter().filter_map(Tickler::awaited_id).collect();
        let awaited = all.iter().filter(|other| ids.contains(&other.id));
        Self(
            awaited
                .map(|other| (other.id.clone(), other.label()))
                .collect(),
        )
    }

    /// Names the tickler that has `id`, with its title if that is known.
    pub fn name(&self, id: &TicklerId) -> String {
        self.0
            .get(id)
            .map_or_else(|| id.short().to_owned(), Label::to_string)
    }
}

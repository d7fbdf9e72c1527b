//! Finds the items of a list by their ids, without a copy of each id.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::model::tickler::Tickler;

/// Every call must be given the same list, which may only have grown.
#[derive(Default)]
pub struct Places {
    table: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

impl Places {
    pub fn of(list: &[Tickler]) -> Self {
        let mut places = Self::default();
        places.reserve(list, list.len());
        (0..list.len()).for_each(|place| _ = places.add(list, place));
        places
    }

    pub fn reserve(&mut self, list: &[Tickler], more: usize) {
        self.table.reserve(more, |&place| self.hasher.hash_one(list[place].id.as_str()));
    }

    pub fn find(&self, list: &[Tickler], id: &str) -> Option<usize> {
        self.table.find(self.hasher.hash_one(id), |&place| list[place].id == id).copied()
    }

    /// If its id has a place already, that one stays and is returned.
    pub fn add(&mut self, list: &[Tickler], place: usize) -> Option<usize> {
        let hash = |&place: &usize| self.hasher.hash_one(list[place].id.as_str());
        match self.table.entry(hash(&place), |&other| list[other].id == list[place].id, hash) {
            Entry::Occupied(earlier) => Some(*earlier.get()),
            Entry::Vacant(free) => {
                free.insert(place);
                None
            }
        }
    }
}

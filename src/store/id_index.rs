//! Finds ticklers in a list by their ids.
//!
//! The index holds positions and no copies of the ids. With a `HashMap<String, usize>`, the
//! benchmark is more than 5% slower.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::model::Tickler;

/// The position of each id in a list of ticklers. Every call must be given that same list.
#[derive(Default)]
pub struct IdIndex {
    positions: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

impl IdIndex {
    /// Indexes `list`, in which no id may come twice.
    pub fn of(list: &[Tickler]) -> Self {
        let mut index = Self::default();
        index.reserve(list, list.len());
        for position in 0..list.len() {
            index.insert(list, position);
        }
        index
    }

    /// Makes room for so many more ids.
    pub fn reserve(&mut self, list: &[Tickler], additional: usize) {
        self.positions.reserve(additional, |&position| {
            self.hasher.hash_one(list[position].id.as_str())
        });
    }

    /// Returns the position of the tickler with this id.
    pub fn find(&self, list: &[Tickler], id: &str) -> Option<usize> {
        self.positions
            .find(self.hasher.hash_one(id), |&position| {
                list[position].id == id
            })
            .copied()
    }

    /// Adds a tickler with a new id to the end of `list`, and returns its position.
    pub fn push(&mut self, list: &mut Vec<Tickler>, tickler: Tickler) -> usize {
        let position = list.len();
        list.push(tickler);
        self.insert(list, position);
        position
    }

    fn insert(&mut self, list: &[Tickler], position: usize) {
        let hash = |&position: &usize| self.hasher.hash_one(list[position].id.as_str());
        self.positions
            .insert_unique(hash(&position), position, hash);
    }
}
